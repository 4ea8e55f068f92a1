"""Meek's four rules, on a mutable bitset copy of a partially directed graph."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from core.graph.bits import members, renumber
from core.graph.graph import Graph, Mark

Arrow = tuple[int, int]


class Forced(NamedTuple):
    """An arrow that had to follow, by which rule, and from which arrows."""

    arrow: Arrow
    rule: int
    premises: tuple[Arrow, ...]


@dataclass(slots=True)
class Pdag:
    """The `->` and `--` edges of a graph. It must have a consistent DAG to be propagated."""

    parents: list[int]
    children: list[int]
    neighbours: list[int]
    adjacent: list[int]
    shielded: list[int]
    """Adjacent, or joined by `<->`. The data can't show a collider between two such nodes."""

    @classmethod
    def of(cls, graph: Graph) -> Self:
        sets = graph.parents, graph.children, graph.neighbours
        adjacent = [up | down | level for up, down, level in zip(*sets, strict=True)]
        return cls(
            list(graph.parents),
            list(graph.children),
            list(graph.neighbours),
            adjacent,
            list(graph.adjacent),
        )

    def copy(self) -> "Pdag":
        return Pdag(
            self.parents[:], self.children[:], self.neighbours[:], self.adjacent, self.shielded
        )

    def induced(self, nodes: Sequence[int]) -> "Pdag":
        """The subgraph on `nodes`, renumbered by their positions in it."""
        sets = self.parents, self.children, self.neighbours, self.adjacent, self.shielded
        return Pdag(*([renumber(each[node], nodes) for node in nodes] for each in sets))

    def to_graph(self, original: Graph) -> Graph:
        """With the nodes and the `<->` edges of the graph that it came from."""
        nodes = original.nodes
        arrows = [(nodes[a], Mark.DIRECTED, nodes[b]) for a, b in self.arrows()]
        lines = [(nodes[a], Mark.UNDIRECTED, nodes[b]) for a, b in self.lines()]
        return Graph.of([*arrows, *lines, *original.marked(Mark.BIDIRECTED)], nodes)

    def arrows(self) -> list[Arrow]:
        return [(a, b) for a, heads in enumerate(self.children) for b in members(heads)]

    def lines(self) -> list[Arrow]:
        """The undirected edges, each once."""
        return [(a, b) for a, ends in enumerate(self.neighbours) for b in members(ends >> a << a)]

    def direct(self, a: int, b: int) -> None:
        """Make `a -> b` of an undirected edge, and nothing more."""
        self.neighbours[a] &= ~(1 << b)
        self.neighbours[b] &= ~(1 << a)
        self.children[a] |= 1 << b
        self.parents[b] |= 1 << a

    def after(self, *arrows: Arrow) -> "Pdag":
        """A copy with these undirected edges oriented, and all that follows."""
        result = self.copy()
        for arrow in arrows:
            result.direct(*arrow)
        result.propagate(arrows)
        return result

    def propagate(self, arrows: Iterable[Arrow]) -> list[Forced]:
        """Orient all that follows from these new arrows, and say why, in order."""
        forced = []
        queue = list(arrows)
        for a, b in queue:
            for step in self._implied_by(a, b):
                tail, head = step.arrow
                if self.neighbours[tail] >> head & 1:
                    self.direct(tail, head)
                    queue.append(step.arrow)
                    forced.append(step)
        return forced

    def _implied_by(self, a: int, b: int) -> Iterator[Forced]:
        """Each rule that has the new `a -> b` as a premise. Only a new arrow can make one apply."""
        parents, children, neighbours = self.parents, self.children, self.neighbours
        apart_a, apart_b = ~(self.shielded[a] | 1 << a), ~(self.shielded[b] | 1 << b)
        new = (a, b)
        for c in members(neighbours[b] & apart_a):
            yield Forced((b, c), 1, (new,))
        for c in members(neighbours[a] & children[b]):
            yield Forced((a, c), 2, (new, (b, c)))
        for c in members(neighbours[b] & parents[a]):
            yield Forced((c, b), 2, ((c, a), new))
        for d in members(neighbours[b] & ~apart_a):
            if neighbours[a] >> d & 1:
                for c in members(neighbours[d] & parents[b] & apart_a):
                    yield Forced((d, b), 3, (new, (c, b)))
            for c in members(neighbours[d] & parents[a] & apart_b):
                yield Forced((d, b), 4, ((c, a), new))
        if shared := neighbours[a] & ~apart_b:
            for c in members(children[b] & apart_a):
                for d in members(shared & neighbours[c]):
                    yield Forced((d, c), 4, (new, (b, c)))
