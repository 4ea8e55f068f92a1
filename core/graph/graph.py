"""An immutable mixed graph, which serves as DAG, CPDAG and ancestral graph alike."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple, Self

from core.errors import InputError
from core.graph.bits import members, reach

Pair = tuple[str, str]
Point = tuple[float, float]
"""Where a node is drawn, with y growing downwards."""


def pair(a: str, b: str) -> Pair:
    """The key under which two variables are looked up, whichever is named first."""
    return (a, b) if a <= b else (b, a)


class Mark(StrEnum):
    DIRECTED = "->"
    UNDIRECTED = "--"
    BIDIRECTED = "<->"
    # Circle marks come from other tools' PAGs. They can be read and written, but not interviewed.
    CIRCLE_ARROW = "o->"
    CIRCLE_TAIL = "o--"
    CIRCLES = "o-o"

    @property
    def symmetric(self) -> bool:
        return self in (Mark.UNDIRECTED, Mark.BIDIRECTED, Mark.CIRCLES)


class Edge(NamedTuple):
    a: str
    mark: Mark
    b: str

    @classmethod
    def of(cls, a: str, mark: Mark, b: str) -> Self:
        """With the ends of a symmetric edge in sorted order, as a graph holds them."""
        return cls(b, mark, a) if mark.symmetric and b < a else cls(a, mark, b)

    def __str__(self) -> str:
        return " ".join(self)

    @property
    def pair(self) -> Pair:
        return pair(self.a, self.b)


@dataclass(frozen=True)
class Graph:
    """Named nodes and marked edges. Build one with `Graph.of`, which makes it canonical.

    A pair may hold both `->` and `<->`: a cause that is also confounded. The per-node properties
    are bitsets over the positions in `nodes`.
    """

    nodes: tuple[str, ...] = ()
    edges: tuple[Edge, ...] = ()

    @classmethod
    def of(cls, edges: Iterable[Iterable[str]] = (), nodes: Iterable[str] = ()) -> Self:
        """The graph of these `(a, mark, b)` triples, on `nodes` and then any others they name."""
        names = dict.fromkeys(nodes)
        canonical = set()
        for a, text, b in edges:
            if a == b:
                raise InputError(f'"{a}" has an edge to itself.')
            names.update({a: None, b: None})
            canonical.add(Edge.of(a, Mark(text), b))
        return cls(tuple(names), tuple(sorted(canonical)))

    @cached_property
    def index(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.nodes)}

    def bits(self, names: Iterable[str]) -> int:
        return sum({1 << self.index[name] for name in names})

    def names(self, bits: int) -> tuple[str, ...]:
        return tuple(self.nodes[position] for position in members(bits))

    def among(self, names: Iterable[str]) -> "Graph":
        """The subgraph on these nodes, in their order."""
        kept = dict.fromkeys(names)
        return Graph(tuple(kept), tuple(e for e in self.edges if e.a in kept and e.b in kept))

    def marked(self, *marks: Mark) -> tuple[Edge, ...]:
        return tuple(edge for edge in self.edges if edge.mark in marks)

    @cached_property
    def children(self) -> tuple[int, ...]:
        return self._bitsets((a, b) for a, _, b in self.marked(Mark.DIRECTED))

    @cached_property
    def parents(self) -> tuple[int, ...]:
        return self._bitsets((b, a) for a, _, b in self.marked(Mark.DIRECTED))

    @cached_property
    def neighbours(self) -> tuple[int, ...]:
        """The other ends of each node's undirected edges."""
        return self._both_ways(self.marked(Mark.UNDIRECTED))

    @cached_property
    def spouses(self) -> tuple[int, ...]:
        """The other ends of each node's bidirected edges."""
        return self._both_ways(self.marked(Mark.BIDIRECTED))

    @cached_property
    def adjacent(self) -> tuple[int, ...]:
        return self._both_ways(self.edges)

    def descendants(self, name: str) -> int:
        """A node, and all that its arrows lead to."""
        return reach(1 << self.index[name], self.children)

    def ancestors(self, name: str) -> int:
        """A node, and all whose arrows lead to it."""
        return reach(1 << self.index[name], self.parents)

    def possible_ancestors(self, nodes: int) -> int:
        """Some nodes, and all that would lead to one under some direction of the open links."""
        upward = [up | level for up, level in zip(self.parents, self.neighbours, strict=True)]
        return reach(nodes, upward)

    def leads_to(self, start: str, end: str) -> bool:
        """Whether a chain of arrows runs from one node to another."""
        return bool(self.descendants(start) >> self.index[end] & 1)

    def between(self, start: str, end: str) -> set[str]:
        """The nodes on all such chains, with their ends. It is empty if there is no chain."""
        return set(self.names(self.descendants(start) & self.ancestors(end)))

    def _both_ways(self, edges: Iterable[Edge]) -> tuple[int, ...]:
        return self._bitsets(step for a, _, b in edges for step in ((a, b), (b, a)))

    def _bitsets(self, steps: Iterable[Pair]) -> tuple[int, ...]:
        sets = [0] * len(self.nodes)
        for source, target in steps:
            sets[self.index[source]] |= 1 << self.index[target]
        return tuple(sets)
