"""An edge on the canvas. No two kinds differ by colour alone."""

import math
from collections.abc import Callable, Iterable
from itertools import permutations
from typing import NamedTuple

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainterPath, QPen, QPolygonF
from PySide6.QtWidgets import QGraphicsPathItem

from app.window import theme
from app.window.canvas.nodes import font, tag
from app.window.canvas.picture import EdgeLook, Stroke
from core.graph import Edge, Mark, Point

_BENDS = (0, 30, -30, 60, -60, 100, -100, 150, -150, 210, -210)
_CURVES = [(bend, bend) for bend in _BENDS] + list(permutations(_BENDS, 2))
"""How far each control point lies off the straight line: arcs first, and then lopsided curves."""
_FEW = 16
"""With more nodes than this, trying every curve would stall the window."""


class _Style(NamedTuple):
    colour: str
    width: float
    dashes: tuple[float, ...] = ()
    hollow_head: bool = False
    dotted_tail: bool = False


_STYLES = {
    Stroke.DATA: _Style("edge", 1.4),
    Stroke.GIVEN: _Style("text", 2),
    Stroke.EXPERT: _Style("expert", 3, dotted_tail=True),
    Stroke.TIMED: _Style("edge", 1.4, dotted_tail=True),
    Stroke.PROPAGATED: _Style("expert", 1.8, hollow_head=True),
    Stroke.GUESS: _Style("warning", 1.4, (2, 3), hollow_head=True),
    Stroke.INFORMATIVE: _Style("accent", 3, (0.1, 2)),
    Stroke.OPEN: _Style("edge", 1.4),
    Stroke.LIKELY: _Style("edge", 3),
    Stroke.UNLIKELY: _Style("edge", 1.3, (0.5, 4)),
    Stroke.HIDDEN: _Style("hidden", 2.2, (3, 3)),
    Stroke.BIASING: _Style("warning", 3, (4, 1.6)),
    Stroke.ASSUMED: _Style("accent", 1.6, (5, 4), hollow_head=True),
    Stroke.SOUGHT: _Style("outcome", 1.6, (5, 4), hollow_head=True),
    Stroke.CONTESTED: _Style("outcome", 3, (2, 2)),
    Stroke.DISPUTED: _Style("warning", 3),
    Stroke.ASKED: _Style("accent", 4.5),
    Stroke.PREVIEW: _Style("outcome", 3.5, (2, 2), hollow_head=True),
}


def along(points: tuple[Point, ...]) -> QPainterPath:
    """The curve with these Bézier control points."""
    first, *rest = (QPointF(*point) for point in points)
    path = QPainterPath(first)
    for controls in zip(rest[::3], rest[1::3], rest[2::3], strict=False):
        path.cubicTo(*controls)
    return path


def detour(
    start: QRectF, end: QRectF, obstacles: Callable[[QRectF], list[QRectF]], apart: bool
) -> QPainterPath:
    """The flattest curve between two boxes that misses the others. `apart` rules out a line."""
    line = QLineF(start.center(), end.center())
    sideways = QPointF(-line.dy(), line.dx()) / (line.length() or 1)
    near = obstacles(start.united(end).adjusted(-160, -160, 160, 160))
    others = [box.adjusted(-5, -5, 5, 5) for box in near if box not in (start, end)]
    best, fewest = QPainterPath(), math.inf
    curves = _CURVES if len(others) <= _FEW else _CURVES[: len(_BENDS)]
    # Between close neighbours, a straight line has no room for its head and its label.
    close = QLineF(_border(start, end.center()), _border(end, start.center())).length() < 30
    for first, second in curves[3 if close else int(apart) :]:
        leaving = line.pointAt(1 / 3) + sideways * first
        arriving = line.pointAt(2 / 3) + sideways * second
        path = QPainterPath(_border(start, leaving))
        path.cubicTo(leaving, arriving, _border(end, arriving))
        # A path is tested as a filled shape, so it is traced back along itself to enclose nothing.
        traced = QPainterPath(path)
        traced.connectPath(path.toReversed())
        if (hits := sum(map(traced.intersects, others))) < fewest:
            best, fewest = path, hits
        if not hits:
            break
    return best


def _border(box: QRectF, towards: QPointF) -> QPointF:
    step = towards - box.center()
    reach = max(abs(step.x()) / (box.width() / 2 + 4), abs(step.y()) / (box.height() / 2 + 4))
    return box.center() + step / max(reach, 1)


class EdgeItem(QGraphicsPathItem):
    def __init__(
        self, edge: Edge, look: EdgeLook, path: QPainterPath, taken: Iterable[QRectF] = ()
    ) -> None:
        """The path runs from the first node to the second. Its tag avoids the `taken` areas."""
        super().__init__()
        self.edge, self.look = edge, look
        text = " ".join(filter(None, (look.text, look.strength)))
        self.tag_box = _clear_place(path, text, list(taken)) if text else QRectF()
        style, c = _STYLES[look.stroke], theme.colours()
        colour, width = getattr(c, style.colour), look.width or max(0.8, style.width * look.weight)
        pen = QPen(QColor(colour), width, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin)
        ends, size = QPainterPath(), 7 + 1.6 * width
        ends.setFillRule(Qt.FillRule.WindingFill)
        if edge.mark is not Mark.UNDIRECTED:
            ends.addPolygon(_head(path, size))
        if edge.mark is Mark.BIDIRECTED:
            ends.addPolygon(_head(path.toReversed(), size))
        elif style.dotted_tail:
            ends.addEllipse(path.pointAtPercent(0), 3.5, 3.5)
        marks = QGraphicsPathItem(ends, self)
        marks.setPen(QPen(QColor(colour), min(width, 1.6), j=Qt.PenJoinStyle.RoundJoin))
        marks.setBrush(QColor(c.surface if style.hollow_head else colour))
        if style.dashes:
            pen.setDashPattern(style.dashes)
        self.setPath(path)
        self.setPen(pen)
        prominent = look.stroke in (Stroke.ASKED, Stroke.PREVIEW, Stroke.DISPUTED, Stroke.BIASING)
        self.setZValue(prominent + bool(text) / 2)
        if text:
            middle, sign = self.tag_box.center(), len(text) == 1
            ink, fill = (c.on_accent, colour) if sign else (c.text, c.surface)
            tag(
                text, self, font(13 if sign else 12, bold=sign), ink, fill, (middle.x(), middle.y())
            )

    def distance_to(self, point: QPointF) -> float:
        path = self.path()
        return min(QLineF(path.pointAtPercent(step / 60), point).length() for step in range(61))


def _clear_place(path: QPainterPath, text: str, taken: list[QRectF]) -> QRectF:
    box = QFontMetricsF(font(12)).boundingRect(text).adjusted(-4, 0, 4, 0)
    shares = 0.5, 0.38, 0.62, 0.27, 0.73, 0.18
    places = [box.translated(path.pointAtPercent(share) - box.center()) for share in shares]
    return min(places, key=lambda place: sum(map(place.intersects, taken)))


def _head(path: QPainterPath, size: float) -> QPolygonF:
    tip = path.pointAtPercent(1)
    back = QLineF(tip, path.pointAtPercent(max(0, 1 - size / (path.length() or 1)))).unitVector()
    along, across = (
        QPointF(back.dx(), back.dy()) * size,
        QPointF(-back.dy(), back.dx()) * size * 0.42,
    )
    tip -= along * 0.2
    return QPolygonF([tip, tip + along + across, tip + along - across, tip])
