"""Each edge of the deterministic graph, with where it came from and how firm it is."""

from collections import defaultdict
from typing import NamedTuple

from app.methods import deterministic
from app.study import Origin, Study
from core.features import Moments
from core.features.strength import strengths
from core.graph import Edge, Pair
from core.knowledge.orientation import Source
from core.progress import Progress, silent

_SOURCES = {
    Source.DATA: "data",
    Source.KNOWLEDGE: "knowledge",
    Source.EXPERT: "expert",
    Source.PROPAGATED: "Meek's rules",
    Source.ORDER: "order",
    Source.GUESS: "guess",
}
_MOST_RESAMPLED = 1_000_000
"""Cells. Resampling more can take minutes."""
_SIGNS = {1: "positive", -1: "negative", 0: ""}


class EdgeRow(NamedTuple):
    edge: Edge
    source: str
    """Of its direction, or of the link if it has none."""
    sign: str
    strength: float | None
    stability: float | None
    """The share of resamples in which the search links the pair, either way round."""


def edge_rows(
    study: Study, progress: Progress = silent, moments: Moments | None = None, *, thorough: bool
) -> list[EdgeRow]:
    """Those at the cause or the outcome first, and then the strongest.

    Unless it is to be `thorough`, a large table has the stability only if the study holds it.
    """
    state = deterministic.resolve(study)
    if study.table and not moments:
        moments = Moments.of(study.table, {*(study.query or ()), *study.constraints.randomised})
    if thorough or not (study.table and study.table.rows * len(study.table.used) > _MOST_RESAMPLED):
        study = deterministic.with_stability(study, progress, moments)
    start = study.require_start()
    found = strengths(moments, state.graph) if moments else {}
    linked: dict[Pair, float] = defaultdict(float)
    for edge, share in start.stability:
        linked[edge.pair] += share
    origin = "data" if start.origin is Origin.LEARNED else str(start.origin)

    def row(edge: Edge) -> EdgeRow:
        reason, strength = state.reasons.get(edge), found.get(edge)
        source = _SOURCES.get(reason.source, origin) if reason else origin
        return EdgeRow(
            edge,
            "not ruled out" if reason and reason.precautionary else source,
            _SIGNS[strength.sign] if strength else "",
            strength.correlation if strength else None,
            round(linked[edge.pair], 2) if start.stability else None,
        )

    def prominence(row: EdgeRow) -> tuple[bool, float]:
        return not {*row.edge.pair}.isdisjoint(study.query or ()), row.strength or 0

    return sorted(map(row, state.graph.edges), key=prominence, reverse=True)
