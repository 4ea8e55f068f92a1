"""A variable on the canvas. Qt's own items do the painting, so Python is not in the draw loop."""

from functools import cache

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainterPath, QPen
from PySide6.QtWidgets import QGraphicsItem, QGraphicsPathItem, QGraphicsSimpleTextItem

from app.methods.layout.labels import LINE_HEIGHT, TITLE_PIXELS, box_of, wrapped
from app.window import theme
from app.window.canvas.picture import NodeLook
from core.graph import Point, Role


def font(pixels: int, *, bold: bool = False) -> QFont:
    result = QFont()
    result.setPixelSize(pixels)
    result.setBold(bold)
    # Hinted text doesn't scale with the zoom, and would spill out of its box.
    result.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return result


def node_size(title: str) -> Point:
    return box_of(_lines(title), _width)


def caption(
    text: str, parent: QGraphicsItem, face: QFont, colour: str, centre: Point
) -> QGraphicsSimpleTextItem:
    item = QGraphicsSimpleTextItem(text, parent)
    item.setFont(face)
    item.setBrush(QColor(colour))
    box = item.boundingRect()
    item.setPos(centre[0] - box.width() / 2, centre[1] - box.height() / 2)
    return item


def tag(
    text: str, parent: QGraphicsItem, face: QFont, ink: str, fill: str, centre: Point
) -> QGraphicsPathItem:
    """Draw a short label on a rounded background."""
    pill = QGraphicsPathItem(parent)
    box = caption(text, pill, face, ink, centre).mapRectToParent(
        QFontMetricsF(face).boundingRect(QRectF(), 0, text)
    )
    outline = QPainterPath()
    outline.addRoundedRect(box.adjusted(-4, 0, 4, 0), box.height() / 2, box.height() / 2)
    pill.setPath(outline)
    pill.setBrush(QColor(fill))
    pill.setPen(Qt.PenStyle.NoPen)
    return pill


class NodeItem(QGraphicsPathItem):
    def __init__(self, name: str, look: NodeLook) -> None:
        super().__init__()
        self.name, self.look = name, look
        c = theme.colours()
        fill, line = {
            "cause": (c.accent_soft, c.accent),
            "outcome": (c.outcome_soft, c.outcome),
            "adjust": (c.expert_soft, c.expert),
            "instrument": (c.surface, c.accent),
            "mediator": (c.surface, c.accent),
            Role.UNMEASURED: (c.surface, c.hidden),
            Role.SELECTED: (c.warning_soft, c.muted),
            "before": (c.surface, c.expert),
            "after": (c.surface, c.expert),
        }.get(look.role, (c.surface, c.edge))
        if look.vouched is False:  # Green is for what somebody has said.
            fill, line = c.surface, c.muted
        role = {True: f"✓ {look.role}", False: f"{look.role}?", None: look.role}[look.vouched]
        remark = role if look.role else ""
        if look.note:
            remark, tint = look.note
            fill, line = getattr(c, f"{tint}_soft"), getattr(c, tint)
        width, height = node_size(look.title)
        self._box = QRectF(-width / 2, -height / 2, width, height)
        # By convention, what is conditioned on is boxed.
        outline, corner = QPainterPath(), 3 if look.role in ("adjust", Role.SELECTED) else 10
        outline.addRoundedRect(self._box, corner, corner)
        self.setPath(outline)
        self.setBrush(QColor(fill))
        border = Qt.PenStyle.DashLine if look.vouched is False else Qt.PenStyle.SolidLine
        border = Qt.PenStyle.DotLine if look.role == Role.UNMEASURED else border
        self.setPen(QPen(QColor(line), 1.6 if remark else 1, border))
        if look.lit:
            halo = QGraphicsPathItem(outline, self)
            halo.setPen(QPen(QColor(c.accent), 9))
            halo.setOpacity(0.35)
            halo.setFlag(self.GraphicsItemFlag.ItemStacksBehindParent)
        self.setZValue(2)
        self.setOpacity(0.5 if look.role == "left out" else 1)
        # The role goes inside the box, where it can't hide an arrowhead.
        lines, lift = _lines(look.title), 6 * bool(remark)
        for number, text in enumerate(lines):
            level = LINE_HEIGHT * (number - (len(lines) - 1) / 2) - lift
            caption(text, self, font(TITLE_PIXELS), c.text, (0, level))
        if QFontMetricsF(font(11)).horizontalAdvance(remark) > width:
            tag(remark, self, font(11), line, fill, (0, height / 2 - 6.5)).setPen(QColor(line))
        elif remark:
            caption(remark, self, font(11), line, (0, height / 2 - 8.5))

    @property
    def box(self) -> QRectF:
        return self._box.translated(self.pos())


def _width(text: str) -> float:
    return QFontMetricsF(font(TITLE_PIXELS)).horizontalAdvance(text)


@cache
def _lines(title: str) -> list[str]:
    return wrapped(title, _width)
