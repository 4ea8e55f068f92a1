"""Each edge of the deterministic graph, with where it came from and how firm it is."""

from collections import defaultdict
from typing import NamedTuple

from app.methods.provenance import edge_sources
from app.reporting.phrases.answers import quoted
from app.reporting.phrases.vouching import signatures
from app.reporting.phrases.wording import joined, spell
from app.study import Study
from core.errors import listed
from core.features import Moments
from core.features.strength import strengths
from core.graph import Edge, Mark, Pair
from core.knowledge.orientation import Orientation, Reason, Source
from core.knowledge.provenance import EdgeSource, Provenance, stated_by

_SIGNS = {1: "positive", -1: "negative", 0: ""}


class EdgeRow(NamedTuple):
    edge: Edge
    sign: str
    strength: float | None
    stability: float | None
    """The share of resamples in which the search links the pair, if the study holds them."""
    provenance: Provenance
    reason: str


def edge_rows(study: Study, state: Orientation, moments: Moments | None = None) -> list[EdgeRow]:
    """Those at the cause or the outcome first, then the confirmed, and then the strongest."""
    if study.table and not moments:
        moments = Moments.of(study.table, {*(study.query or ()), *study.constraints.randomised})
    start = study.require_start()
    found = strengths(moments, state.graph) if moments else {}
    sources = edge_sources(study, state.graph, state.reasons)
    linked: dict[Pair, float] = defaultdict(float)
    for edge, share in start.stability:
        linked[edge.pair] += share

    def row(edge: Edge) -> EdgeRow:
        reason, strength = state.reasons.get(edge), found.get(edge)
        return EdgeRow(
            edge,
            _SIGNS[strength.sign] if strength else "",
            strength.correlation if strength else None,
            round(linked[edge.pair], 2) if start.stability else None,
            sources[edge],
            why_drawn(study, edge, sources[edge], reason),
        )

    def prominence(row: EdgeRow) -> tuple[bool, bool, float]:
        at_query = not {*row.edge.pair}.isdisjoint(study.query or ())
        return at_query, row.provenance.confirmed, row.strength or 0

    return sorted(map(row, state.graph.edges), key=prominence, reverse=True)


def why_drawn(study: Study, edge: Edge, provenance: Provenance, reason: Reason | None) -> str:
    """Who says that the link is there, and what gave it its direction."""
    if provenance.source is EdgeSource.EXPERT:
        answers = [x for x in study.agreed if x.pair == edge.pair and edge in stated_by(x)]
        notes = dict.fromkeys(f"“{x.note}”" for x in answers if x.note)
        doubt = "" if provenance.confirmed else f"Only that {quoted(tuple(answers), study.label)}."
        return joined(f"{signatures(answers)}.", doubt, *notes)
    if provenance.source is EdgeSource.GIVEN:
        return "It is in the analyst's own graph or rules."
    link = "The link is vouched for" if provenance.confirmed else "Linked in the table"
    return f"{link}; {_direction(study, edge, reason)}."


def _direction(study: Study, edge: Edge, reason: Reason | None) -> str:
    if edge.mark is Mark.UNDIRECTED:
        return "nothing says which way"
    if edge.mark is Mark.DIRECTED and not study.link_constraints.allows(edge.b, edge.a):
        return "directed by what was said"
    if reason and reason.premises:
        return f"this way because of {listed(spell(each, study.label) for each in reason.premises)}"
    if reason and reason.source is Source.ORDER:
        return "the other way would go back in time"
    if reason and reason.source is Source.GUESS:
        return "the direction is a guess"
    return "directed by the table too"
