"""Whether a way to estimate the effect is right in every graph that a diagram allows."""

from collections.abc import Collection

from core.errors import require_names
from core.graph import Diagram, Role, pair
from core.identification.obstacles import Flaw, InvisibleArrow, NotMeasured, OpenEdges
from core.identification.query import Query
from core.identification.readings import (
    beside_hidden_causes,
    invisible_start,
    readings,
    undirected_starts,
)


def flaw(diagram: Diagram, query: Query, adjust: Collection[str]) -> Flaw | None:
    """Why adjusting for these variables could bias the effect, if it could."""
    graph = diagram.causal_graph
    query.check(graph.nodes, "the graph")
    require_names(adjust, graph.nodes, "the graph")
    if absent := tuple(name for name in adjust if diagram.role(name) is Role.UNMEASURED):
        return NotMeasured(absent)
    if paths := undirected_starts(graph, query):
        return OpenEdges(tuple(pair(*path[:2]) for path in paths))
    if arrow := invisible_start(diagram, query):
        return InvisibleArrow(arrow)
    given = graph.bits(adjust)
    flaws = [criterion.flaw(given) for criterion in readings(diagram, query, given)]
    if not flaws or (any(flaws) and not all(flaws)):
        return OpenEdges(beside_hidden_causes(graph, graph.bits(query) | diagram.selected | given))
    return flaws[0]
