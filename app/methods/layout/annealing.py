"""Places for a graph's nodes on a grid that fills a room, by simulated annealing.

The energy is the length of the links, plus a price for each thing that is hard to read. Each step
draws one node's place given all the others (Gibbs sampling) while the temperature falls. A layered
layout takes what room it needs, and its labels then shrink. This one keeps to the room that it has.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from core.graph import Graph, Mark, Pair, Point

ROOM = 740, 510
"""A little less than the canvas on a screen of 1366 by 768 pixels."""
MOST_READABLE = 20
"""So many variables can be read at once in that room."""
_FULL_ROOM, _LEAST_ROOM = 12, 0.7
"""Fewer nodes than this take a share of the room, and so are shown larger."""
_GAP, _USUAL_ROW_GAP, _LEAST_ROW_GAP = 18, 40, 22
_VACANCY, _VACANCY_OF_AN_OVERVIEW = 1.15, 2.5
"""Places for each node. With none to spare, nothing could move and no link could pass."""
_SHORTEST_LINK = 36
"""A link that is any shorter has no room for its head and its label."""
_MOST_SWEEPS, _FEWEST_SWEEPS, _STEPS = 40, 12, 4000
_HOT, _COLD = 400, 20
_MOST_POINTS = 150
"""With more, the tables of crossings would be too large, and crossings are not counted."""

# What each fault costs, in the length of link that it is worth adding to avoid it.
_THROUGH_NODE, _UPWARDS, _CRAMPED, _CROSSING, _LEVEL = 500, 300, 300, 110, 70
_UNLIKELY_ORDER, _CROWDED, _ASTRAY = 500, 0.7, 12
# These two are for each degree of cooling, so that they hinder little at first and hold at the end.
_OVERLAP, _WRONG_ORDER = 700, 200
_OUTSIDE, _FORBIDDEN = 1e6, 1e9


class Chronology(NamedTuple):
    """In each (a, b), a came first, and is to be drawn higher."""

    known: frozenset[Pair] = frozenset()
    """On somebody's word. These outweigh all else."""
    likely: frozenset[Pair] = frozenset()


def anneal(
    graph: Graph, box: Point, order: Chronology, fixed: dict[str, Point]
) -> dict[str, Point]:
    """A place for every node, each of which fits in `box`. The `fixed` ones stay where they are."""
    free = [k for k, name in enumerate(graph.nodes) if name not in fixed]
    if not free:
        return fixed
    # Nodes that have equally many known predecessors are taken to be one stage.
    stages = np.unique(_matrix(graph, order.known).sum(axis=0), return_counts=True)[1]
    grid, spare = _grid(stages, len(free), box, list(fixed.values()))
    points = np.concatenate([grid, spare, np.reshape(list(fixed.values()), (-1, 2))])
    open_points, rng = len(grid) + len(spare), np.random.default_rng(0)
    at = rng.integers(len(grid), size=len(graph.nodes))
    at[[graph.index[name] for name in fixed]] = np.arange(open_points, len(points))
    energy = _Energy(graph, box, order, points.astype(np.float32), at)
    outside = _OUTSIDE * (np.arange(open_points) >= len(grid))

    sweeps = int(np.clip(_STEPS // len(free), _FEWEST_SWEEPS, _MOST_SWEEPS))
    for temperature in *np.geomspace(_HOT, _COLD, sweeps), 0, 0:
        for node in rng.permutation(free):
            cost = energy.of_moving(node, temperature)[:open_points] + outside
            # The least of these is a draw in proportion to exp(-cost / temperature).
            energy.move(node, np.argmin(cost - temperature * rng.gumbel(size=open_points)))
    return {name: (x, y) for name, (x, y) in zip(graph.nodes, points[at].tolist(), strict=True)}


def _grid(
    stages: np.ndarray, free: int, box: Point, fixed: list[Point]
) -> tuple[np.ndarray, np.ndarray]:
    """[point, axis], for the room and for the rows below it that take what does not fit.

    The room is centred on the origin, unless it must move or grow to hold the fixed points. The
    points are half a node apart, so that rows can be staggered and links pass between nodes.
    `stages` holds the number of nodes in each, since each needs rows of its own.
    """
    count = stages.sum()
    room = np.multiply(ROOM, np.clip(np.sqrt(count / _FULL_ROOM), _LEAST_ROOM, 1))
    pitch = np.add(box, (_GAP, _LEAST_ROW_GAP))
    vacancy = _VACANCY if count <= MOST_READABLE else _VACANCY_OF_AN_OVERVIEW
    while np.prod((room - box) // pitch + 1) < vacancy * count:
        room *= 1.04
    reach, middle = (room - box) / 2, np.zeros(2)
    if fixed:
        low, high = np.min(fixed, axis=0), np.max(fixed, axis=0)
        reach = np.maximum(reach, (high - low) / 2)
        middle = np.clip(0, high - reach, low + reach)
    columns, most_rows = ((room - box) // pitch + 1).astype(int)
    usual_rows = (room[1] - box[1]) // (box[1] + _USUAL_ROW_GAP) + 1
    rows = int(min(most_rows, max(usual_rows, np.ceil(_VACANCY * stages / columns).sum())))
    across = middle[0] + reach[0] * np.linspace(
        -1, 1, int((room[0] - box[0]) // (pitch[0] / 2)) + 1
    )
    down = middle[1] + reach[1] * np.linspace(-1, 1, rows)
    below = down[-1] + pitch[1] * np.arange(1, 2 + (2 * free // columns if fixed else 0))
    grid, spare = (
        np.stack(np.meshgrid(across, ys), axis=-1).reshape(-1, 2) for ys in (down, below)
    )
    return grid, spare


class _Energy:
    def __init__(
        self, graph: Graph, box: Point, order: Chronology, points: np.ndarray, at: np.ndarray
    ) -> None:
        """`at` holds the number of each node's point, and `move` keeps it up to date."""
        self._at, count = at, len(graph.nodes)
        links = [(graph.index[a], graph.index[b]) for a, _, b in graph.edges]
        self._links = np.reshape(links, (-1, 2)).astype(int)
        arrows = _matrix(graph, [(a, b) for a, _, b in graph.marked(Mark.DIRECTED)])
        self._linked = _matrix(graph, [edge.pair for edge in graph.edges])
        self._linked |= self._linked.T
        self._known = _matrix(graph, order.known)
        self._leaning = _UPWARDS * arrows + _UNLIKELY_ORDER * _matrix(graph, order.likely)

        # Each table is [from one point, to another].
        dx, dy = (axis - axis[:, None] for axis in points.T)
        length, level = np.hypot(dx, dy), np.abs(dy) < box[1]
        gap = np.hypot(np.maximum(np.abs(dx) - box[0], 0), np.maximum(np.abs(dy) - box[1], 0))
        self._link = length + _CRAMPED * (gap < _SHORTEST_LINK) + _LEVEL * level
        # One for two places that are level, and more the further the first is below the second.
        self._backwards = (dy < box[1]) * (1 - dy / ROOM[1] * 2).clip(1, 3)
        self._overlap = (np.abs(dx) < box[0] + _GAP - 1) & (np.abs(dy) < box[1] + _GAP)
        even_spacing = np.sqrt(np.prod(np.maximum(np.ptp(points, axis=0), 1)) / max(count, 6))
        self._crowding = _CROWDED * np.maximum(even_spacing - length, 0)
        # Links draw their ends together, so a node with many pushes the others away harder.
        self._bulk = np.sqrt(1 + self._linked.sum(0))
        self._overlaps, self._crowd = self._overlap[at].sum(0), self._bulk @ self._crowding[at]
        self._astray = _ASTRAY * _beyond_own_rows(self._known, points[:, 1])
        self._clutter = _Clutter(points, box) if len(points) <= _MOST_POINTS else None

    def move(self, node: int, point: np.intp) -> None:
        for sign, place in (-1, self._at[node]), (1, point):
            self._overlaps += sign * self._overlap[place]
            self._crowd += sign * self._bulk[node] * self._crowding[place]
        self._at[node] = point

    def of_moving(self, node: int, temperature: float) -> np.ndarray:
        """[point]: the energy with the node there, up to a constant."""
        at, cooling = self._at, _HOT / max(temperature, _COLD)
        overlap = _OVERLAP * cooling if temperature else _FORBIDDEN
        partners = at[self._linked[node]]
        cost = overlap * (self._overlaps - self._overlap[at[node]])
        cost += self._bulk[node] * (self._crowd - self._bulk[node] * self._crowding[at[node]])
        cost += self._link[partners].sum(0) + self._astray[node]
        for backwards, known, leaning in (
            (self._backwards, self._known[:, node], self._leaning[:, node]),
            (self._backwards.T, self._known[node], self._leaning[node]),
        ):
            weights = leaning + _WRONG_ORDER * cooling * known
            others = weights.nonzero()[0]
            cost += weights[others] @ backwards[at[others]]
        if self._clutter:
            rest = at[self._links[(self._links != node).all(axis=1)]]
            cost += self._clutter.cost(partners, np.delete(at, node), rest)
        return cost


def _beyond_own_rows(known: np.ndarray, heights: np.ndarray) -> np.ndarray:
    """[node, point]: how far it intrudes on the share of the height that others need.

    No one node can move the border between two stages, so it would freeze wherever it began.
    """
    top, span = heights.min(), min(np.ptp(heights), ROOM[1])
    above, below = (span * known.mean(axis)[:, None] for axis in (0, 1))
    return np.maximum(top + above - heights, heights - (top + span - below)).clip(0)


class _Clutter:
    """Links that cross, or that run through a node. Each table is [start, end, a third point]."""

    def __init__(self, points: np.ndarray, box: Point) -> None:
        dx, dy = (axis - axis[:, None] for axis in points.T)
        turn = dx[:, :, None] * dy[:, None, :] - dy[:, :, None] * dx[:, None, :]
        self._side = np.sign(turn.round(-1)).astype(np.int8)
        # A line meets a box unless one of the two axes or the line's own normal separates them.
        self._cuts = np.abs(turn) < (np.abs(dx) * box[1] / 2 + np.abs(dy) * box[0] / 2)[..., None]
        for step, half in (dx, box[0] / 2), (dy, box[1] / 2):
            from_middle = np.abs(step[:, None, :] - step[..., None] / 2)
            self._cuts &= from_middle < np.abs(step[..., None]) / 2 + half
        each = np.arange(len(points))
        self._cuts[each, :, each] = self._cuts[:, each, each] = False

    def cost(self, partners: np.ndarray, nodes: np.ndarray, links: np.ndarray) -> np.ndarray:
        """[point]: of a node there that is linked to `partners`, among other nodes and links."""
        starts, ends = links.T
        cuts = self._cuts[starts, ends].sum(0) + self._cuts[partners][:, :, nodes].sum((0, 2))
        # Two links cross if each has its ends on opposite sides of the other.
        partner = partners[:, None]
        own = self._side[partner, starts] * self._side[partner, ends] < 0
        theirs = self._side[starts, ends] * self._side[starts, ends, partner][..., None] < 0
        return _THROUGH_NODE * cuts + _CROSSING * (own & theirs).sum((0, 1))


def _matrix(graph: Graph, pairs: Iterable[Pair]) -> np.ndarray:
    matrix = np.zeros((len(graph.nodes),) * 2, bool)
    for a, b in pairs:
        matrix[graph.index[a], graph.index[b]] = True
    return matrix
