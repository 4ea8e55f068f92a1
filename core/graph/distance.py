"""How far a graph is from a known truth, pair by pair."""

from collections import defaultdict
from typing import NamedTuple

from core.graph.graph import Edge, Graph, Mark, Pair


class Mistakes(NamedTuple):
    missing: int
    extra: int
    turned: float

    @property
    def wrong(self) -> float:
        """The structural Hamming distance."""
        return self.missing + self.extra + self.turned


def mistakes(found: Graph, truth: Graph) -> Mistakes:
    """The pairs whose link is missing, extra or turned. An open link is half turned.

    A `<->` in place of a true arrow is turned. A true `<->` may be shown, but is never missing.
    """
    shown, real = _by_pair(found), _by_pair(truth)
    causal = {edge.pair for edge in truth.edges if edge.mark is not Mark.BIDIRECTED}
    unlinked = (
        edges - real.get(pair, set()) for pair, edges in shown.items() if pair not in causal
    )
    return Mistakes(
        len(causal - shown.keys()),
        sum(map(bool, unlinked)),
        float(sum(_turn(shown[pair], real[pair]) for pair in causal & shown.keys())),
    )


def _by_pair(graph: Graph) -> dict[Pair, set[Edge]]:
    edges = defaultdict(set)
    for edge in graph.edges:
        edges[edge.pair].add(edge)
    return dict(edges)


def _turn(shown: set[Edge], real: set[Edge]) -> float:
    if any(edge.mark is not Mark.BIDIRECTED for edge in shown & real):
        return 0
    is_open = any(edge.mark not in (Mark.DIRECTED, Mark.BIDIRECTED) for edge in shown | real)
    return 0.5 if is_open else 1
