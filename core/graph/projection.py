"""Taking unmeasured nodes out of a graph, and leaving what they imply between the others."""

from collections.abc import Collection, Iterable
from itertools import combinations

from core.errors import InputError, listed
from core.graph.bits import reach, union
from core.graph.graph import Graph, Mark
from core.graph.separation import Admg, Separators


def project(graph: Graph, latent: Collection[str]) -> Graph:
    """A path of arrows through latent nodes becomes `->`, and a latent common cause `<->`."""
    if unclear := [e for e in graph.marked(Mark.UNDIRECTED) if set(e.pair) & set(latent)]:
        raise InputError(f"An edge of an unmeasured variable needs a direction: {listed(unclear)}.")
    hidden, shown = graph.bits(latent), [name for name in graph.nodes if name not in latent]
    # Each node with the latent ones that reach it directly, or through other latent ones.
    sources = {name: reach(graph.bits([name]), graph.parents, hidden) for name in shown}
    edges: list[tuple[str, str, str]] = list(graph.marked(Mark.UNDIRECTED))
    edges += [
        (a, Mark.DIRECTED, b)
        for b in shown
        for a in graph.names(union(sources[b], graph.parents) & ~hidden)
    ]
    edges += [
        (a, Mark.BIDIRECTED, b)
        for a, b in combinations(shown, 2)
        if sources[b] & (sources[a] | union(sources[a], graph.spouses))
    ]
    return Graph.of(edges, shown)


def ancestral_graph(graph: Graph, measured: Iterable[str]) -> Graph:
    """The maximal ancestral graph of a graph with `->` and `<->`, over the measured variables."""
    nodes, edges = tuple(measured), []
    for a, b in combinations(nodes, 2):
        if inseparable(graph, a, b, graph.bits(nodes)):
            a, b = (b, a) if graph.leads_to(b, a) else (a, b)
            edges.append((a, Mark.DIRECTED if graph.leads_to(a, b) else Mark.BIDIRECTED, b))
    return Graph.of(edges, nodes)


def inseparable(graph: Graph, a: str, b: str, measured: int) -> bool:
    """Whether no measured variables separate the two.

    If any do, then their other measured ancestors do (Richardson and Spirtes).
    """
    ends = graph.bits([a]), graph.bits([b])
    return Separators.of(Admg.of(graph), *ends, allowed=measured).boundary() is None
