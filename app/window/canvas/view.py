"""Zooming, panning and pointing. Gestures are only signalled, and the board acts on them."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QLineF, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QFocusEvent,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPen,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QGraphicsLineItem, QGraphicsView, QToolTip

from app.methods.layout.lanes import GUTTER
from app.window import theme
from app.window.canvas.cursor import Cursor
from app.window.canvas.scene import Scene
from app.window.widgets import shorten, tip
from core.graph import Edge

_ZOOMS = 0.02, 4.0
_LARGEST_FIT = 1.5
_MARGIN = 6
_WRAPPED = Qt.TextFlag.TextWordWrap
_SLACK = 7
_PLACEHOLDER = "The graph appears here.\nThe panel on the right says what comes next."
_WAYS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}
_NUDGE = 20
_KEYS = "Arrow keys: variables. Space: their links. Enter: choose."


class GraphView(QGraphicsView):
    edge_clicked = Signal(object)
    node_clicked = Signal(str)
    node_moved = Signal(str, float, float)
    pointed = Signal(str)
    """A hint on the keys while the keyboard points at something, or else an empty text."""
    resized = Signal()
    space_chosen = Signal(float, float)
    """A double click on the background."""
    arrow_drawn = Signal(str, str)
    menu_wanted = Signal(object, object)
    """The node's name, edge or None that was clicked, and the position on the screen."""

    def __init__(self, name: str) -> None:
        super().__init__(accessibleName=name, accessibleDescription=_KEYS)
        self.graph = Scene(self)
        self.setScene(self.graph)
        self.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.setDragMode(QGraphicsView.DragMode.ScrollHandDrag)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSceneRect(-1e5, -1e5, 2e5, 2e5)
        self.setAcceptDrops(False)
        self.setInteractive(False)
        self.setMouseTracking(True)
        self.drawing = False
        """Whether dragging from a node draws an arrow, as it does with Shift held."""
        self.describe: Callable[[str | Edge], str] = str
        self.fitted = True
        """Whether the view keeps the whole graph in sight, as it does until the user moves it."""
        self.frame_area = QRectF()
        """An excerpt's whole room. It is kept in sight, so that a new node changes no zoom."""
        self.pointer = Cursor(self.graph)
        self._pressed = QPointF()
        self._held: tuple[str, QPointF] | None = None
        self._sketch: QGraphicsLineItem | None = None
        self.graph.settled.connect(self.refit)

    @property
    def room(self) -> QRect:
        """The part of the view that is for the graph."""
        return self.viewport().rect().adjusted(GUTTER * self.graph.has_lanes, 0, 0, 0)

    def fit(self) -> None:
        self.fitted, area = True, QRectF(self.frame_area)
        for item in *self.graph.nodes.values(), *self.graph.edges.values():
            area |= item.path().boundingRect().translated(item.pos())
        if not area.isEmpty():
            room = self.room
            area.adjust(-_MARGIN, -_MARGIN, _MARGIN, _MARGIN)
            scale = min(room.width() / area.width(), room.height() / area.height())
            self._scale_to(min(scale, _LARGEST_FIT))
            self.centerOn(area.center() - QPointF(room.left() / 2 / self.transform().m11(), 0))

    def zoom(self, factor: float) -> None:
        self.fitted = False
        self._scale_to(self.transform().m11() * factor)

    def reveal(self, *names: str) -> None:
        """Bring nodes to the middle, at a size that can be read."""
        area = QRectF()
        for name in self.graph.nodes.keys() & set(names):
            area |= self.graph.nodes[name].box
        if not area.isEmpty():
            room = self.viewport().rect()
            self.fitted = False
            self._scale_to(
                min(1, room.width() / (area.width() + 120), room.height() / (area.height() + 120))
            )
            self.centerOn(area.center())

    def refit(self) -> None:
        if self.fitted and not self._held:
            self.fit()

    def _scale_to(self, scale: float) -> None:
        factor = min(max(scale, _ZOOMS[0]), _ZOOMS[1]) / self.transform().m11()
        self.scale(factor, factor)

    def _under(self, place: QPointF) -> str | Edge | None:
        point = self.mapToScene(place.toPoint())
        return self.graph.node_at(point) or self.graph.edge_at(
            point, _SLACK / self.transform().m11()
        )

    def drawBackground(self, painter: QPainter, area: QRectF | QRect) -> None:
        """Draw the lanes of the timeline."""
        colours, boxes = theme.colours(), (node.box for node in self.graph.nodes.values())
        half = max((box.height() for box in boxes), default=0) / 2 + _MARGIN
        painter.save()
        painter.resetTransform()
        painter.setPen(colours.muted)
        for title, top, bottom in self.graph.bands:
            upper, lower = (self.mapFromScene(0, y).y() for y in (top - half, bottom + half))
            band = QRect(0, upper, self.viewport().width(), lower - upper)
            painter.fillRect(band, QColor(colours.window))
            words = " ".join(shorten(self, word, GUTTER - 4) for word in title.split())
            painter.drawText(QRect(5, upper + 3, GUTTER, band.height()), _WRAPPED, words)
        painter.restore()

    def drawForeground(self, painter: QPainter, area: QRectF | QRect) -> None:
        if self.hasFocus():
            self.pointer.paint(painter)
        if not self.graph.nodes:
            painter.resetTransform()
            painter.setPen(theme.colours().muted)
            painter.drawText(self.viewport().rect(), Qt.AlignmentFlag.AlignCenter, _PLACEHOLDER)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.resized.emit()
        self.refit()

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        if event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason):
            self.pointer.begin()
            self._follow_pointer()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() is not Qt.FocusReason.PopupFocusReason:
            self.point_at(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, node = Qt.Key(event.key()), self.pointer.node
        if key in _WAYS and node and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            place = self.graph.nodes[node].pos() + QPointF(*_WAYS[key]) * _NUDGE
            self.graph.move(node, place)
            self.node_moved.emit(node, place.x(), place.y())
        elif key in _WAYS:
            self.pointer.step(_WAYS[key])
        elif key is Qt.Key.Key_Space:
            self.pointer.next_link()
        elif key is Qt.Key.Key_Escape:
            self.pointer.point_at(None)
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if isinstance(target := self.pointer.target, Edge):
                self.edge_clicked.emit(target)
            else:
                self._open_menu_at_pointer()
        else:
            super().keyPressEvent(event)
            return
        self._follow_pointer()

    def point_at(self, name: str | None) -> None:
        self.pointer.point_at(name)
        self._follow_pointer()

    def _follow_pointer(self) -> None:
        target = self.pointer.target
        if target and not self.viewport().rect().contains(self.mapFromScene(self.pointer.place)):
            self.centerOn(self.pointer.place)
        self.setAccessibleDescription(f"{self.describe(target)}\n{_KEYS}" if target else _KEYS)
        self.pointed.emit(_KEYS if target else "")
        self.graph.spotlight(self.pointer.node)
        self.viewport().update()

    def _open_menu_at_pointer(self) -> None:
        place = self.viewport().mapToGlobal(self.mapFromScene(self.pointer.place))
        self.menu_wanted.emit(self.pointer.target, place)

    def wheelEvent(self, event: QWheelEvent) -> None:
        place = event.position().toPoint()
        before = self.mapToScene(place)
        self.zoom(1.0015 ** event.angleDelta().y())
        self.centerOn(
            self.mapToScene(self.viewport().rect().center()) + before - self.mapToScene(place)
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.point_at(None)
        self._pressed, point = event.position(), self.mapToScene(event.position().toPoint())
        name = self.graph.node_at(point)
        if name and event.button() == Qt.MouseButton.LeftButton:
            self._held = name, self.graph.nodes[name].pos() - point
            if self.drawing or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
                pen = QPen(QColor(theme.colours().expert), 3, Qt.PenStyle.DashLine)
                self._sketch = self.graph.addLine(QLineF(point, point), pen)
        else:
            super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and not self._under(event.position()):
            point = self.mapToScene(event.position().toPoint())
            self.space_chosen.emit(point.x(), point.y())
        else:
            super().mouseDoubleClickEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = self.mapToScene(event.position().toPoint())
        if self._sketch:
            self._sketch.setLine(QLineF(self._sketch.line().p1(), point))
        elif self._held and self._has_moved(event):
            self.graph.move(self._held[0], point + self._held[1])
        elif event.buttons():
            super().mouseMoveEvent(event)
            self.fitted &= not self._has_moved(event)
        else:
            self.graph.spotlight(self.graph.node_at(point))

    def leaveEvent(self, event: QEvent) -> None:
        self.graph.spotlight(None)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        (held, sketch), self._held, self._sketch = (self._held, self._sketch), None, None
        under = self._under(event.position())
        if held and sketch:
            self.graph.removeItem(sketch)
            if isinstance(under, str) and under != held[0]:
                self.arrow_drawn.emit(held[0], under)
        elif self._has_moved(event):
            self.fitted = False
            if held:
                place = self.graph.nodes[held[0]].pos()
                self.node_moved.emit(held[0], place.x(), place.y())
        elif under and event.button() == Qt.MouseButton.LeftButton:
            (self.node_clicked if isinstance(under, str) else self.edge_clicked).emit(under)

    def _has_moved(self, event: QMouseEvent) -> bool:
        return (event.position() - self._pressed).manhattanLength() > 4

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if event.reason() is QContextMenuEvent.Reason.Keyboard:
            self._open_menu_at_pointer()
        else:
            self.menu_wanted.emit(self._under(QPointF(event.pos())), event.globalPos())

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            under = self._under(QPointF(event.pos()))
            QToolTip.showText(event.globalPos(), tip(self.describe(under)) if under else "", self)
            return True
        return super().viewportEvent(event)
