"""The review of a whole graph, as a function of the study."""

from collections import Counter

from app.methods.provenance import edge_sources
from app.study import Study
from core.discovery.support import Judge
from core.interview.evidence import ArrowEvidence
from core.interview.interview import Interview
from core.interview.whole_graph import review
from core.knowledge.answers import ARROWS, Answer
from core.knowledge.orientation import Orientation


def reviewed(study: Study, state: Orientation) -> Interview:
    times = Counter((x.a, x.b) for x in study.log if isinstance(x, Answer) and x.claim in ARROWS)
    knowledge, remarks, chances = study.link_constraints, study.require_start().remarks, None
    if study.table:
        chances = ArrowEvidence(
            Judge.of(study.table), state.graph, knowledge, remarks.dropped
        ).chances
    return review(
        state,
        edge_sources(study, state.graph, state.reasons),
        knowledge,
        study.agreed,
        study.unknown_pairs,
        study.loops,
        {answer for answer in study.answers if times[answer.a, answer.b] > 1},
        chances,
        remarks,
    )
