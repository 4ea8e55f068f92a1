"""Paths, and which of them may be causal in a partially directed graph."""

from dataclasses import dataclass

from core.graph.bits import members
from core.graph.graph import Edge, Mark
from core.graph.meek import Pdag

Positions = tuple[int, ...]
"""A path as the positions of its nodes."""


@dataclass(frozen=True)
class Path:
    nodes: tuple[str, ...]
    edges: tuple[Edge, ...] = ()
    """As the graph holds them, whichever way the path runs along them."""

    def extended(self, edge: Edge) -> "Path":
        """With one more edge at its last node."""
        onward = edge.b if edge.a == self.nodes[-1] else edge.a
        return Path((*self.nodes, onward), (*self.edges, edge))

    @property
    def signs(self) -> tuple[str, ...]:
        """Each edge's mark as it is read along the path, where an arrow may be `<-`."""
        return tuple(
            "<-" if edge.mark is Mark.DIRECTED and edge.b == node else edge.mark.value
            for node, edge in zip(self.nodes, self.edges, strict=False)
        )

    def __str__(self) -> str:
        steps = (f"{sign} {node}" for sign, node in zip(self.signs, self.nodes[1:], strict=True))
        return " ".join((self.nodes[0], *steps))


def possibly_causal(graph: Pdag, targets: int, through: int) -> dict[int, Positions]:
    """For each node that may cause one of `targets`, a shortest route there by way of `through`.

    A route is possibly causal when no later node on it has an arrow into any earlier one. In a
    graph closed under Meek's rules, it is enough to search routes without shortcuts, and to check
    their own edges (Perković, Kalisch and Maathuis).
    """
    routes: dict[int, Positions] = {target: (target,) for target in members(targets)}
    queue = [(route, -1) for route in routes.values()]
    tried: dict[int, int] = {}
    for route, no_shortcut in queue:
        node = route[0]
        done = tried.get(node, targets)
        steps = (graph.parents[node] | graph.neighbours[node]) & no_shortcut & ~done
        tried[node] = done | steps
        apart = ~(graph.adjacent[node] | 1 << node)
        for earlier in members(steps):
            longer = (earlier, *route)
            routes.setdefault(earlier, longer)
            if through >> earlier & 1:
                queue.append((longer, apart))
    return routes
