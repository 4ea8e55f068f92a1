"""The review of a whole graph, as a function of the study."""

from collections import Counter
from functools import partial

from app.methods.provenance import edge_sources
from app.study import Study
from core.discovery.support import Judge
from core.interview.interview import Interview
from core.interview.whole_graph import review
from core.knowledge.answers import ARROWS, Answer
from core.knowledge.orientation import Orientation


def reviewed(study: Study, state: Orientation) -> Interview:
    times = Counter((x.a, x.b) for x in study.log if isinstance(x, Answer) and x.claim in ARROWS)
    return review(
        state,
        edge_sources(study, state.graph, state.reasons),
        study.link_constraints,
        study.agreed,
        study.unknown_pairs,
        study.loops,
        {answer for answer in study.answers if times[answer.a, answer.b] > 1},
        partial(Judge.of(study.table).chances, state.graph) if study.table else None,
        study.require_start().remarks,
    )
