"""The orientations of a graph's undirected edges that make a difference to one effect."""

from collections.abc import Iterator

from core.graph import Diagram, Edge, Graph, Mark, Pair, Role
from core.graph.bits import members, reach, union
from core.graph.equivalence import extend, find_cycle
from core.graph.meek import Pdag
from core.graph.paths import possibly_causal
from core.identification.adjustment import Criterion
from core.identification.query import Query

MOST_UNDECIDED = 6
"""The most undirected edges beside hidden causes to enumerate: k have up to 2^k orientations."""


def causal_paths(graph: Graph, query: Query) -> tuple[tuple[str, ...], ...]:
    """A possibly causal path from X to Y for each edge at X that starts one."""
    x, y = (graph.index[name] for name in query)
    if graph.parents[x] >> y & 1:
        return ()
    routes = possibly_causal(Pdag.of(graph), 1 << y, ~(graph.parents[x] | 1 << x))
    onward = graph.children[x] | graph.neighbours[x]
    return tuple(
        tuple(graph.nodes[node] for node in (x, *route))
        for first, route in routes.items()
        if onward >> first & 1
    )


def undirected_starts(graph: Graph, query: Query) -> tuple[tuple[str, ...], ...]:
    """The possibly causal paths that start undirected. While any does, no estimand exists."""
    neighbours = graph.names(graph.neighbours[graph.index[query.x]])
    if not neighbours:
        return ()
    return tuple(path for path in causal_paths(graph, query) if path[1] in neighbours)


def invisible_start(diagram: Diagram, query: Query) -> Edge | None:
    """An arrow of an ancestral graph that starts a causal path and may be confounded (Zhang)."""
    if not diagram.ancestral or diagram.role(query.x) is Role.RANDOMISED:
        return None
    graph = diagram.causal_graph
    for _, child, *_ in causal_paths(graph, query):
        head = graph.index[child]
        # It is visible if something that is apart from its head points into X, directly or
        # through a chain of colliders that are all parents of its head.
        chain = reach(graph.bits([query.x]), graph.spouses, graph.parents[head])
        witnesses = union(chain, graph.parents) | union(chain, graph.spouses)
        if not witnesses & ~graph.adjacent[head] & ~(1 << head):
            return Edge(query.x, Mark.DIRECTED, child)
    return None


def beside_hidden_causes(graph: Graph, bearing_on: int) -> tuple[Pair, ...]:
    """The undirected edges that meet a `<->` edge, among the possible ancestors of some nodes.

    Orienting one decides whether a collider is there. All other undirected edges leave the same
    independences whichever way they point, and so the same estimands.
    """
    ancestors = graph.possible_ancestors(bearing_on)
    confounded = graph.names(sum(1 << node for node in members(ancestors) if graph.spouses[node]))
    lines = graph.marked(Mark.UNDIRECTED)
    return tuple(edge.pair for edge in lines if edge.a in confounded or edge.b in confounded)


def both_ways(graph: Graph, a: str, b: str) -> Iterator[Graph]:
    """The graph with `a -> b` and with `b -> a`, and all that follows from each."""
    state = Pdag.of(graph)
    for tail, head in (a, b), (b, a):
        oriented = state.after((graph.index[tail], graph.index[head])).to_graph(graph)
        # Next to `<->` edges, Meek's rules can leave open an edge that has only one way to go.
        if not find_cycle(oriented):
            yield oriented


def orientations(diagram: Diagram, query: Query, involving: int = 0) -> tuple[Criterion, ...]:
    """One oriented graph for each class that agrees on all estimands, or none if too many do not.

    No possibly causal path may start undirected. `involving` holds the nodes, besides X and Y,
    that an estimand is to use.
    """
    graph = diagram.causal_graph
    bearing_on = graph.bits(query) | diagram.selected | involving
    if len(beside_hidden_causes(graph, bearing_on)) > MOST_UNDECIDED:
        return ()
    classes = _classes(graph, bearing_on)
    return tuple(Criterion.of(oriented(each), diagram, query) for each in classes)


def oriented(graph: Graph) -> Graph:
    """One consistent orientation of all the undirected edges."""
    return extend(graph)[0] if graph.marked(Mark.UNDIRECTED) else graph


def _classes(graph: Graph, bearing_on: int) -> Iterator[Graph]:
    pending = [graph]
    while pending:
        graph = pending.pop()
        if edges := beside_hidden_causes(graph, bearing_on):
            pending += both_ways(graph, *edges[0])
        else:
            yield graph
