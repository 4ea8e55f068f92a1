"""The review of a whole graph, as a function of the study."""

from collections import Counter
from collections.abc import Collection
from functools import lru_cache, partial

from app.methods.provenance import edge_sources
from app.study import Study
from core.discovery.support import Judge
from core.graph import Graph
from core.interview.interview import Interview
from core.interview.whole_graph import review
from core.knowledge.answers import ARROWS, Answer
from core.knowledge.orientation import Orientation
from core.tables import Column, Table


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
        partial(_chances, _judge(study.table.used), state.graph) if study.table else None,
    )


def _chances(judge: Judge, graph: Graph, effect: str, names: Collection[str]) -> dict[str, float]:
    missed = judge.missed(effect, graph, names)
    return {name: missed[name] / (missed[name] + 10) if name in missed else 0.5 for name in names}


@lru_cache(maxsize=1)
def _judge(columns: tuple[Column, ...]) -> Judge:
    """It remembers its fits, and one answer changes the causes of few variables."""
    return Judge.of(Table(columns))
