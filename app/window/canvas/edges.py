"""An edge on the canvas. No two kinds differ by colour alone."""

from collections.abc import Iterable
from typing import NamedTuple

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainterPath, QPen, QPolygonF
from PySide6.QtWidgets import QGraphicsPathItem

from app.window import theme
from app.window.canvas.nodes import font, tag
from app.window.canvas.picture import EdgeLook, Stroke
from core.graph import Edge, Mark

_FAINT = 0.9


class _Style(NamedTuple):
    colour: str
    width: float
    dashes: tuple[float, ...] = ()
    hollow_head: bool = False
    opacity: float = 1


# What a person has vouched for is bold, and what only the data says is thin and faint.
_STYLES = {
    Stroke.EXPERT: _Style("expert", 2.1),
    Stroke.GIVEN: _Style("text", 1.8),
    Stroke.PROPAGATED: _Style("expert", 1.6, hollow_head=True),
    Stroke.TIMED: _Style("edge", 1.2, opacity=_FAINT),
    Stroke.DATA: _Style("edge", 1.2, hollow_head=True, opacity=_FAINT),
    Stroke.GUESS: _Style("warning", 1.4, (2, 3), hollow_head=True),
    Stroke.INFORMATIVE: _Style("accent", 2.4, (0.1, 2)),
    Stroke.OPEN: _Style("edge", 1.2, opacity=_FAINT),
    Stroke.LIKELY: _Style("edge", 1.5),
    Stroke.UNLIKELY: _Style("edge", 1.3, (0.5, 4)),
    Stroke.HIDDEN: _Style("hidden", 1.5, (4, 3)),
    Stroke.BIASING: _Style("warning", 2.6, (4, 1.6)),
    Stroke.ASSUMED: _Style("accent", 1.6, (5, 4), hollow_head=True),
    Stroke.SOUGHT: _Style("outcome", 1.6, (5, 4), hollow_head=True),
    Stroke.CONTESTED: _Style("outcome", 3, (2, 2)),
    Stroke.CYCLE: _Style("warning", 3.5),
    Stroke.AGREED: _Style("edge", 1.2, opacity=_FAINT),
    Stroke.DETERMINISTIC: _Style("accent", 1.5),
    Stroke.BAYESIAN: _Style("hidden", 1.7, (4, 2)),
    Stroke.DISPUTED: _Style("warning", 2),
    Stroke.ASKED: _Style("accent", 4),
    Stroke.LISTED: _Style("accent", 2, (3, 2.5)),
    Stroke.PREVIEW: _Style("outcome", 3.5, (2, 2), hollow_head=True),
}
_PROMINENT = Stroke.ASKED, Stroke.PREVIEW, Stroke.DISPUTED, Stroke.BIASING, Stroke.CYCLE
_FADED = 0.15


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
        colour, width = getattr(c, style.colour), look.width or style.width
        self._opacity = style.opacity * (0.3 + 0.7 * look.weight**1.5)
        pen = QPen(QColor(colour), width, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin)
        ends, size = QPainterPath(), 6.5 + 1.6 * width
        ends.setFillRule(Qt.FillRule.WindingFill)
        if edge.mark is not Mark.UNDIRECTED:
            ends.addPolygon(_head(path, size))
        if edge.mark is Mark.BIDIRECTED:
            ends.addPolygon(_head(path.toReversed(), size))
        marks = QGraphicsPathItem(ends, self)
        marks.setPen(QPen(QColor(colour), min(width, 1.6), j=Qt.PenJoinStyle.RoundJoin))
        marks.setBrush(QColor(c.surface if style.hollow_head else colour))
        if style.dashes:
            pen.setDashPattern(style.dashes)
        self.setPath(path)
        self.setPen(pen)
        # A tag lies with its edge, so that edge goes above those that would strike the tag out.
        self.setZValue((look.stroke in _PROMINENT) + bool(text) / 2 + self._opacity * width / 10)
        self.setOpacity(self._opacity)
        self._tag = None
        if text:
            middle, sign = self.tag_box.center(), len(text) == 1
            ink, fill = (c.on_accent, colour) if sign else (c.text, c.surface)
            self._tag = tag(text, self, font(12, bold=sign), ink, fill, middle.toTuple())
            self._tag.setFlag(self.GraphicsItemFlag.ItemIgnoresParentOpacity)

    def emphasise(self, *, in_hand: bool, tagged: bool, faded: bool) -> None:
        """A link that is merely possible shows only while one of its variables is `in_hand`."""
        self.setVisible(in_hand or self.look.stroke is not Stroke.UNLIKELY)
        self.setOpacity(self._opacity * (_FADED if faded else 1))
        if self._tag:
            self._tag.setVisible(not faded and (tagged or in_hand or bool(self.look.strength)))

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
