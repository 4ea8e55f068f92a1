"""The way of a link between two boxes: straight if that is clear, or else the flattest curve."""

from collections.abc import Collection
from itertools import product

import numpy as np

from app.methods.layout.annealing import ROOM
from core.graph import Edge, Mark

_LONGEST = 1.35
"""A curve's length, as a multiple of the distance between its ends. It may rather cross a box."""
_BENDS = (0, 22, -22, 44, -44, 70, -70, 100, -100, 135, -135)
_CURVES = np.array(
    sorted(product(_BENDS, _BENDS), key=lambda b: abs(b[0]) + abs(b[1]) + 1.5 * abs(b[0] - b[1]))
)
"""[curve, control point]: how far it lies off the straight line. The plainest come first."""
_T = np.linspace(0, 1, 40)[:, None]
_BERNSTEIN = np.hstack([(1 - _T) ** 3, 3 * _T * (1 - _T) ** 2, 3 * _T**2 * (1 - _T), _T**3])
_CLEARANCE, _STANDOFF = 5, 3
_SPREAD = 220
"""A link that runs this far sideways ends near the corner of its box."""


def curve(start: np.ndarray, end: np.ndarray, others: np.ndarray, apart: bool) -> np.ndarray:
    """[point, axis]: the control points of a cubic Bézier curve. `apart` rules out a line.

    Each box is its centre's x and y, and then half its width and half its height.
    """
    line = _controls(start, end, _CURVES[:1])
    if not (apart or _hits(line, others)[0]):
        return line[0]
    controls = _controls(start, end, _CURVES[int(apart) :])
    points, boxes = _BERNSTEIN @ controls, np.vstack([start, end, others])
    length = np.linalg.norm(np.diff(points, axis=1), axis=2).sum(axis=1)
    too_long = length > _LONGEST * np.linalg.norm(controls[:, 3] - controls[:, 0], axis=1)
    # A curve that left both the room and the boxes' area would make the labels shrink.
    low, high = _corners(boxes)
    low, high = low.min(axis=0), high.max(axis=0)
    outside = (np.abs(2 * points - low - high) > np.maximum(high - low, ROOM)).any(axis=(1, 2))
    return controls[np.lexsort((_hits(controls, others), outside, too_long))[0]]


def is_doubled(edge: Edge, edges: Collection[Edge]) -> bool:
    """Whether it is a hidden cause beside an arrow, which it must then be kept apart from."""
    a, mark, b = edge
    arrows = Edge(a, Mark.DIRECTED, b), Edge(b, Mark.DIRECTED, a)
    return mark is Mark.BIDIRECTED and any(arrow in edges for arrow in arrows)


def _controls(start: np.ndarray, end: np.ndarray, bends: np.ndarray) -> np.ndarray:
    """[curve, point, axis]"""
    step = end[:2] - start[:2]
    sideways = step[::-1] * (-1, 1) / (np.hypot(*step) or 1)
    first, second = (bends[:, k, None] * sideways for k in (0, 1))
    leaving = _border(start, step / 3 + first, step)
    arriving = _border(end, -step / 3 + second, -step)
    # From the borders, or the control points of close neighbours would lie inside their boxes.
    third = (arriving - leaving) / 3
    shorter = np.linalg.norm(3 * third, axis=1, keepdims=True) / (np.hypot(*step) or 1)
    inner = leaving + third + shorter * first, arriving - third + shorter * second
    return np.stack([leaving, *inner, arriving], axis=1)


def _border(box: np.ndarray, ways: np.ndarray, towards: np.ndarray) -> np.ndarray:
    """Where lines in these directions leave the box.

    They start off its centre, on the side of the link's other end, so that heads don't pile up.
    """
    offset = np.array([0.7 * box[2] * np.tanh(towards[0] / _SPREAD), 0])
    room = box[2:] + _STANDOFF - np.sign(ways) * offset
    reach = (np.abs(ways) / room).max(axis=1, keepdims=True)
    return box[:2] + offset + ways / np.maximum(reach, 1e-9)


def _corners(boxes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    centres, halves = boxes[:, :2], boxes[:, 2:] + _CLEARANCE
    return centres - halves, centres + halves


def _hits(controls: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """[curve]: how many of the boxes it touches."""
    x, y = np.moveaxis(_BERNSTEIN @ controls, 2, 0)[..., None]
    low, high = _corners(boxes)
    near = (low < (x.max(), y.max())).all(axis=1) & (high > (x.min(), y.min())).all(axis=1)
    (left, top), (right, bottom) = low[near].T, high[near].T
    return ((left < x) & (x < right) & (top < y) & (y < bottom)).any(axis=1).sum(axis=1)
