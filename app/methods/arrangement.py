"""Places for a few variables: those before the cause above it, and those after it below.

Unlike a layered layout, it can take in one more variable without moving any other. Each goes to the
free place on a grid where its links are clearest.
"""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from core.graph import Edge, Graph, Mark, Pair, Point
from core.identification import Query

_ROWS = 3
"""On each side of the cause."""
_ROW_GAP, _GAP, _STEP = 44, 22, 15
_LEAST_WIDTH, _PER_ROW = 570, 4
_SHORTEST_LINK = 80
"""A link that is any shorter has no room for its head and its label."""
_ELBOW_ROOM = 60
_SWEEPS = 3

# What each fault costs, in the length of link that it is worth adding to avoid it.
_WRONG_ORDER, _WRONG_SIDE = 100_000, 20_000
_THROUGH_NODE, _UPWARDS, _CROSSING, _LEVEL = 900, 500, 200, 80
_OUTSIDE, _CRAMPED, _CROWDED, _OFF_CENTRE = 60, 5, 2, 0.2
"""For each unit of distance."""


class Chronology(NamedTuple):
    known: frozenset[Pair] = frozenset()
    """In each (a, b), a came first, on somebody's word."""
    later: frozenset[str] = frozenset()
    """Those that are only thought to follow the cause."""


@dataclass(frozen=True)
class Arrangement:
    query: Query
    reach: Point
    """How far the rows go from the middle, sideways and up or down."""
    positions: dict[str, Point] = field(default_factory=dict)
    """The cause is at height 0."""
    known: frozenset[Pair] = frozenset()
    """The order that has been taken into account."""

    def moving(self, name: str, place: Point) -> Arrangement:
        return replace(self, positions=self.positions | {name: place})


def lay_out(graph: Graph, query: Query, sizes: dict[str, Point], order: Chronology) -> Arrangement:
    width, height = np.median([sizes[name] for name in graph.nodes], axis=0).tolist()
    reach = max(_LEAST_WIDTH, _PER_ROW * (width + _GAP)) / 2, _ROWS * (height + _ROW_GAP)
    # Set apart, so that a common cause's arrow to the outcome passes clear of the cause.
    ends = {query.x: (-0.3 * reach[0], 0.0), query.y: (0.4 * reach[0], 2 * reach[1] / _ROWS)}
    return extended(Arrangement(query, reach, ends), graph, sizes, order)


def extended(
    earlier: Arrangement, graph: Graph, sizes: dict[str, Point], order: Chronology
) -> Arrangement:
    """A variable keeps its place, unless that goes against something newly known of the order."""
    places = {name: at for name, at in earlier.positions.items() if name in graph.index}
    news = sorted(order.known - earlier.known)
    while broken := [
        p for p in news if places.keys() >= {*p} and places[p[0]][1] >= places[p[1]][1]
    ]:
        blamed = Counter(name for ends in broken for name in ends if name != earlier.query.x)
        del places[blamed.most_common(1)[0][0]]

    grid = _Grid(graph, earlier, sizes, order)
    free = [name for name in graph.nodes if name not in places]
    for name in free * _SWEEPS:
        places.pop(name, None)
        places[name] = grid.best_place(name, places)
    return replace(earlier, positions=places, known=order.known)


class _Grid:
    def __init__(
        self, graph: Graph, arrangement: Arrangement, sizes: dict[str, Point], order: Chronology
    ) -> None:
        self._order, self._arrangement = order, arrangement
        # What has no link in sight may yet be asked about, which draws a line to the cause.
        loose = [name for name, links in zip(graph.nodes, graph.adjacent, strict=True) if not links]
        x = arrangement.query.x
        self._edges = [*graph.edges, *(Edge(n, Mark.UNDIRECTED, x) for n in loose if n != x)]
        self._halves = {name: np.divide(sizes[name], 2) for name in graph.nodes}
        self._pitch = arrangement.reach[1] / _ROWS

    def best_place(self, name: str, places: dict[str, Point]) -> Point:
        points = self._free_points(name, places)
        excess = np.abs(points[:, 0]) + self._halves[name][0] - self._arrangement.reach[0]
        cost = _OUTSIDE * np.maximum(excess, 0) + _OFF_CENTRE * np.hypot(*points.T)
        for other, place in places.items():
            cost += _CROWDED * np.maximum(_ELBOW_ROOM - self._gaps(name, points, other, place), 0)
        cost += self._order_cost(name, points[:, 1], places) + self._link_cost(name, points, places)
        x, y = points[cost.argmin()].tolist()
        return x, y

    def _free_points(self, name: str, places: dict[str, Point]) -> np.ndarray:
        """[point, axis]. The grid reaches past all that is placed, so some point is free."""
        centres = np.array(list(places.values()))
        room = np.array([self._halves[other] for other in places]) + self._halves[name] + _GAP
        side = max(self._arrangement.reach[0], *(np.abs(centres[:, 0]) + room[:, 0])) + _STEP
        across = _STEP * np.arange(-(side // _STEP), side // _STEP + 1)
        down = [self._pitch * row for row in range(-_ROWS, _ROWS + 1) if row]
        points = np.stack(np.meshgrid(across, down), axis=-1).reshape(-1, 2)
        return points[~(np.abs(points[:, None] - centres) < room).all(axis=2).any(axis=1)]

    def _gaps(self, name: str, points: np.ndarray, other: str, place: Point) -> np.ndarray:
        """The distance between two boxes."""
        apart = np.abs(points - place) - self._halves[name] - self._halves[other]
        return np.hypot(*np.maximum(apart, 0).T)

    def _order_cost(self, name: str, heights: np.ndarray, places: dict[str, Point]) -> np.ndarray:
        cost = _WRONG_SIDE * ((heights > 0) != (name in self._order.later))
        for other, (_, height) in places.items():
            # Its side of the cause says more than its order beside any other.
            weight = _WRONG_ORDER * (len(places) if other == self._arrangement.query.x else 1)
            if (name, other) in self._order.known:
                cost += weight * (heights >= height)
            if (other, name) in self._order.known:
                cost += weight * (heights <= height)
        return cost

    def _link_cost(self, name: str, points: np.ndarray, places: dict[str, Point]) -> np.ndarray:
        """Of its own links, and of standing in the way of others."""
        edges = self._edges
        fixed = [(a, b) for a, _, b in edges if a in places and b in places]
        fixed += [self._arrangement.query] if places.keys() >= {*self._arrangement.query} else []
        starts, ends = (np.reshape([places[link[k]] for link in fixed], (-1, 2)) for k in (0, 1))
        candidates = points[:, None]
        cost = _THROUGH_NODE * _cuts(starts, ends, candidates, self._halves[name]).sum(axis=1)
        for a, mark, b in edges:
            other = b if a == name else a
            if name not in (a, b) or other not in places:
                continue
            there, rest = np.array(places[other]), [each for each in places if each != other]
            centres = np.reshape([places[each] for each in rest], (-1, 2))
            halves = np.reshape([self._halves[each] for each in rest], (-1, 2))
            steps = there - points if a == name else points - there
            gaps = self._gaps(name, points, other, places[other])
            cost = cost + np.hypot(*steps.T) + _CRAMPED * np.maximum(_SHORTEST_LINK - gaps, 0)
            cost += _LEVEL * (np.abs(steps[:, 1]) < self._pitch / 2)
            cost += _UPWARDS * (mark is Mark.DIRECTED) * (steps[:, 1] < 0)
            cost += _THROUGH_NODE * _cuts(candidates, there, centres, halves).sum(axis=1)
            cost += _CROSSING * _crosses(candidates, there, starts, ends).sum(axis=1)
        return cost


def _turn(a: np.ndarray, b: np.ndarray, c: np.ndarray) -> np.ndarray:
    """Its sign says on which side of the line from a to b the point c lies."""
    along, across = b - a, c - a
    return along[..., 0] * across[..., 1] - along[..., 1] * across[..., 0]


def _crosses(a: np.ndarray, b: np.ndarray, c: np.ndarray, d: np.ndarray) -> np.ndarray:
    """Whether the segments ab and cd cross. To share an end is not to."""
    return (_turn(a, b, c) * _turn(a, b, d) < -1) & (_turn(c, d, a) * _turn(c, d, b) < -1)


def _cuts(a: np.ndarray, b: np.ndarray, centre: np.ndarray, half: np.ndarray) -> np.ndarray:
    """Whether the segment ab touches or grazes a box: no axis separates the two."""
    span, half = np.abs(b - a), half + _GAP / 2
    level_with = (np.abs((a + b) / 2 - centre) < span / 2 + half).all(axis=-1)
    return level_with & (np.abs(_turn(a, b, centre)) < (span * half[..., ::-1]).sum(axis=-1))
