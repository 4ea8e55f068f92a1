"""A growing set of arrows, in which no path is a cycle or runs from later to earlier."""

from collections.abc import Iterable, Iterator
from copy import deepcopy
from functools import reduce
from operator import or_

from core.graph import Edge, Graph, Mark, Pair
from core.graph.bits import leads, members, reach


class Arrows:
    def __init__(self, nodes: tuple[str, ...], order: Iterable[Pair]) -> None:
        """In each (a, b) of `order`, no path may lead from b to a."""
        self._nodes, self._index = nodes, Graph(nodes).index
        self._earlier = [0] * len(nodes)
        for a, b in order:
            self._earlier[self._index[b]] |= 1 << self._index[a]
        self._ordered = any(self._earlier)
        self._parents, self._children = [0] * len(nodes), [0] * len(nodes)
        self.pairs: set[Pair] = set()

    def add(self, arrow: Edge) -> bool:
        """Whether the arrow is possible, and so was added."""
        a, b = self._index[arrow.a], self._index[arrow.b]
        if leads(1 << b, 1 << a, self._children, self._parents) or self.breaks(arrow):
            return False
        self._children[a] |= 1 << b
        self._parents[b] |= 1 << a
        self.pairs.add(arrow.pair)
        return True

    def possible(self) -> Iterator[Pair]:
        """Each (cause, effect) whose arrow could be added next."""
        below = [reach(1 << node, self._children) for node in range(len(self._nodes))]
        for node, cause in enumerate(self._nodes):
            above = reach(1 << node, self._parents)
            barred = reduce(or_, (self._earlier[late] for late in members(above)), above)
            effects = zip(self._nodes, below, strict=True)
            yield from ((cause, effect) for effect, onward in effects if not onward & barred)

    def breaks(self, arrow: Edge) -> Pair | None:
        """An earlier and a later variable that the arrow would join the wrong way round."""
        if not self._ordered:
            return None
        below = reach(1 << self._index[arrow.b], self._children)
        for late in members(reach(1 << self._index[arrow.a], self._parents)):
            for early in members(self._earlier[late] & below):
                return self._nodes[early], self._nodes[late]
        return None

    def first_against_order(self, graph: Graph) -> Edge | None:
        """An arrow that a graph has beyond these, or a way to direct a line, that is impossible."""
        if not self._ordered:
            return None
        trial = deepcopy(self)
        for arrow in graph.marked(Mark.DIRECTED):
            if arrow.pair not in self.pairs and not trial.add(arrow):
                return arrow
        lines = graph.marked(Mark.UNDIRECTED)
        ways = (
            Edge(a, Mark.DIRECTED, b) for line in lines for a, b in (line.pair, line.pair[::-1])
        )
        return next((way for way in ways if trial.breaks(way)), None)
