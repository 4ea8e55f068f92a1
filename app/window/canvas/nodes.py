"""A variable on the canvas. Qt's own items do the painting, so Python is not in the draw loop."""

import re
from collections.abc import Iterable

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainterPath, QPen
from PySide6.QtWidgets import QGraphicsItem, QGraphicsPathItem, QGraphicsSimpleTextItem

from app.study import Study
from app.window import theme
from app.window.canvas.picture import NodeLook
from core.graph import Point, Role

_LINE_LETTERS = 18
_LEAST_WIDTH = 80
"""Enough for the name of any role."""


def font(pixels: int, *, bold: bool = False) -> QFont:
    result = QFont()
    result.setPixelSize(pixels)
    result.setBold(bold)
    # Hinted text doesn't scale with the zoom, and would spill out of its box.
    result.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return result


def node_size(title: str) -> Point:
    lines, metrics = _lines(title), QFontMetricsF(font(14))
    widest = max(map(metrics.horizontalAdvance, lines))
    return max(_LEAST_WIDTH, widest + 24), 22 + 17 * len(lines)


def node_sizes(study: Study, names: Iterable[str]) -> dict[str, Point]:
    return {name: node_size(study.label(name)) for name in names}


def caption(
    text: str, parent: QGraphicsItem, face: QFont, colour: str, centre: Point
) -> QGraphicsSimpleTextItem:
    item = QGraphicsSimpleTextItem(text, parent)
    item.setFont(face)
    item.setBrush(QColor(colour))
    box = item.boundingRect()
    item.setPos(centre[0] - box.width() / 2, centre[1] - box.height() / 2)
    return item


def tag(text: str, parent: QGraphicsItem, face: QFont, ink: str, fill: str, centre: Point) -> None:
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
        }.get(look.role, (c.window, c.edge))
        if look.vouched is False:  # Green is for what somebody has said.
            fill, line = c.window, c.muted
        width, height = node_size(look.title)
        self._box = QRectF(-width / 2, -height / 2, width, height)
        # By convention, what is conditioned on is boxed.
        outline, corner = QPainterPath(), 3 if look.role in ("adjust", Role.SELECTED) else 12
        outline.addRoundedRect(self._box, corner, corner)
        self.setPath(outline)
        self.setBrush(QColor(fill))
        border = Qt.PenStyle.DashLine if look.vouched is False else Qt.PenStyle.SolidLine
        border = Qt.PenStyle.DotLine if look.role == Role.UNMEASURED else border
        self.setPen(QPen(QColor(line), 2 if look.role else 1, border))
        self.setZValue(2)
        self.setOpacity(0.5 if look.role == "left out" else 1)
        # The role goes inside the box, where it can't hide an arrowhead.
        lines, lift = _lines(look.title), 6 * bool(look.role)
        for number, text in enumerate(lines):
            caption(text, self, font(14), c.text, (0, 17 * (number - (len(lines) - 1) / 2) - lift))
        if look.role:
            role = {True: f"✓ {look.role}", False: f"{look.role}?", None: look.role}[look.vouched]
            caption(role, self, font(10, bold=True), line, (0, height / 2 - 9))

    @property
    def box(self) -> QRectF:
        return self._box.translated(self.pos())


def _lines(title: str) -> list[str]:
    """Wrap a title to at most three lines, breaking between words however they are joined."""
    lines = re.findall(
        rf"\s*(.{{1,{_LINE_LETTERS}}}(?:$|(?=\s)|(?<=_)|(?<=[a-z])(?=[A-Z]))|.{{{_LINE_LETTERS}}})",
        title,
    )
    return [lines[0], lines[1][:-1] + "…", lines[-1]] if len(lines) > 3 else lines or [title]
