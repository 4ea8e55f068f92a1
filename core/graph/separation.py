"""Which paths a set of variables blocks, in an acyclic graph of `->` and `<->` edges."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

from core.graph.bits import components, members, reach, union
from core.graph.graph import Edge, Graph, Mark
from core.graph.paths import Path

MOST_PATH_SEARCHES = 300
"""Open paths can be exponentially many, and nobody reads more than a few."""


@dataclass(frozen=True, slots=True)
class Admg:
    """An acyclic directed mixed graph as bitsets, in which separation is m-separation."""

    nodes: tuple[str, ...]
    parents: Sequence[int]
    children: Sequence[int]
    spouses: Sequence[int]

    @classmethod
    def of(cls, graph: Graph) -> Self:
        return cls(graph.nodes, graph.parents, graph.children, graph.spouses)

    def ancestors(self, nodes: int) -> int:
        return reach(nodes, self.parents)

    def descendants(self, nodes: int) -> int:
        return reach(nodes, self.children)

    def without_arrows(self, tails: int, heads: int) -> Self:
        """The graph without any arrow from one of `tails` to one of `heads`."""
        parents, children = list(self.parents), list(self.children)
        for tail in members(tails):
            for head in members(children[tail] & heads):
                parents[head] &= ~tails
            children[tail] &= ~heads
        return replace(self, parents=parents, children=children)

    def connected(self, start: int, given: int) -> int:
        """The nodes that an open path joins to one of `start` (Shachter's Bayes ball)."""
        at_tail = new_tails = start
        at_head = new_heads = 0
        while new_tails or new_heads:
            downward = (new_tails | new_heads) & ~given
            upward = new_tails & ~given | new_heads & given
            new_tails = union(upward, self.parents) & ~at_tail
            new_heads = (union(downward, self.children) | union(upward, self.spouses)) & ~at_head
            at_tail |= new_tails
            at_head |= new_heads
        return at_tail | at_head

    def open_paths(self, start: int, goal: int, given: int) -> Iterator[Path]:
        """Paths between two nodes that `given` leaves open, a shortest first.

        Each further one is the shortest that avoids some edges of those before. That finds them
        all in a graph of the size that people draw, and stops early in a dense one.
        """
        if not self.connected(1 << start, given) >> goal & 1:
            return
        pending: list[frozenset[Edge]] = [frozenset()]
        found = set()
        for avoided in pending:
            path = self._shortest_open_path(start, goal, given, avoided)
            if path is None:
                continue
            # With edges avoided, the shortest way may double back, and then it is no path.
            if path not in found and len(set(path.nodes)) == len(path.nodes):
                found.add(path)
                yield path
            for edge in path.edges:
                if len(pending) < MOST_PATH_SEARCHES and avoided | {edge} not in pending:
                    pending.append(avoided | {edge})

    def moralised(self, within: int) -> list[int]:
        """Adjacency in which each district of an ancestral set forms a clique with its parents.

        Inside that set, separating two nodes there is the same as m-separating them here.
        """
        adjacent = [0] * len(self.nodes)
        for district in components(within, self.spouses):
            family = district | union(district, self.parents)
            for member in members(family):
                adjacent[member] |= family
        return adjacent

    def _shortest_open_path(
        self, start: int, goal: int, given: int, avoided: frozenset[Edge]
    ) -> Path | None:
        opened = self.ancestors(given)
        # A state is a node, and whether the path arrived there at an arrowhead.
        seen = {(start, False), (start, True)}
        pending = [(start, False, Path((self.nodes[start],)))]
        for node, at_head, path in pending:
            if node == goal:
                return path
            for edge, leaves_by_head, other, arrives_at_head in self._steps(node):
                is_collider = at_head and leaves_by_head
                is_open = opened >> node & 1 if is_collider else not given >> node & 1
                if is_open and edge not in avoided and (other, arrives_at_head) not in seen:
                    seen.add((other, arrives_at_head))
                    pending.append((other, arrives_at_head, path.extended(edge)))
        return None

    def _steps(self, node: int) -> Iterator[tuple[Edge, bool, int, bool]]:
        """For each edge of a node: (edge, arrowhead at the node, other node, arrowhead at that)."""
        name = self.nodes[node]
        for parent in members(self.parents[node]):
            yield Edge(self.nodes[parent], Mark.DIRECTED, name), True, parent, False
        for child in members(self.children[node]):
            yield Edge(name, Mark.DIRECTED, self.nodes[child]), False, child, True
        for spouse in members(self.spouses[node]):
            a, b = sorted((name, self.nodes[spouse]))
            yield Edge(a, Mark.BIDIRECTED, b), True, spouse, True


@dataclass(frozen=True, slots=True)
class Separators:
    """The sets of `allowed` nodes that, with some given ones, m-separate `near` from `far`.

    If any set does, so does one among their ancestors, where the question is one of cuts in the
    moral graph (van der Zander, Liśkiewicz and Textor). All the nodes are bitsets.
    """

    adjacent: Sequence[int]
    near: int
    far: int
    allowed: int
    passable: int
    """The nodes that no set can hold, so that they block nothing."""

    @classmethod
    def of(cls, graph: Admg, near: int, far: int, allowed: int, given: int = 0) -> Self:
        ancestors = graph.ancestors(near | far | given)
        allowed &= ancestors & ~(near | far | given)
        return cls(graph.moralised(ancestors), near, far, allowed, ancestors & ~allowed & ~given)

    def boundary(self) -> int | None:
        """The allowed nodes that come first on the paths from `near`, if any set separates."""
        return self._boundary(self.near)

    def nearest(self) -> int | None:
        """The minimal set that lies nearest to `near`."""
        return self._nearest(self.near)

    def minimal(self) -> Iterator[int]:
        """Every minimal set, nearest first, in polynomial time for each.

        Each one comes from a nearer one, by taking a member over to the near side (Kloks and
        Kratsch).
        """
        first = self.nearest()
        if first is None:
            return
        yield first
        pending, seen = [first], {first}
        for separator in pending:
            side = self._side(self.near, separator)
            for member in members(separator):
                found = self._nearest(side | 1 << member)
                if found is not None and found not in seen:
                    seen.add(found)
                    pending.append(found)
                    yield found

    def _boundary(self, side: int) -> int | None:
        side = reach(side, self.adjacent, self.passable)
        if side & self.far:
            return None
        return union(side, self.adjacent) & self.allowed & ~side

    def _nearest(self, side: int) -> int | None:
        boundary = self._boundary(side)
        if boundary is None:
            return None
        return boundary & union(self._side(self.far, boundary), self.adjacent)

    def _side(self, start: int, separator: int) -> int:
        return reach(start, self.adjacent, (self.allowed | self.passable) & ~separator)
