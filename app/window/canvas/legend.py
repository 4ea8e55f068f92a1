"""The kinds of edge that are on show, each drawn by the code that draws the edges."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QGraphicsScene, QWidget

from app.window import theme
from app.window.canvas.edges import EdgeItem
from app.window.canvas.picture import EdgeLook, Picture, Stroke
from app.window.canvas.scene import MOST_TAGS
from core.graph import Edge, Mark

_SAMPLE, _LINE = 40, 18
_MARKS = {Stroke.HIDDEN: Mark.BIDIRECTED} | dict.fromkeys(
    (Stroke.INFORMATIVE, Stroke.OPEN, Stroke.UNLIKELY, Stroke.ASKED, Stroke.CONTESTED),
    Mark.UNDIRECTED,
)
_TAGS = {Stroke.DISPUTED: "≠", Stroke.CONTESTED: "≠", Stroke.GUESS: "!", Stroke.ASKED: "?"}
_TIMINGS = {True: "✓ an expert said when it came", False: "dashed box: nobody has said when"}
_ROLES = {"adjust": "adjust: the estimate allows for it", "when": "when?: its timing matters"}
_LIT = "blue glow: being asked about"
_FAINTER = "fainter: weaker or less likely"
_IDLE = "fainter: does not carry the change"
_SHIFTING = "≈: its chance is still shifting"
_CHANCES = "%: the chance of a link"
_POINTING = "point at a variable for more"
_STRENGTH = "±0.00: how closely they go together, other causes aside"


class Legend(QWidget):
    def __init__(self) -> None:
        super().__init__(accessibleName="Legend", minimumHeight=_LINE)
        self.strokes: list[Stroke] = []
        self.notes: list[str] = []
        """Remarks in plain text, which have no sample edge."""

    def explain(self, picture: Picture, remarks: list[str]) -> None:
        present = {look.stroke for look in picture.edges.values()}
        self.strokes = [stroke for stroke in Stroke if stroke in present]
        nodes = picture.nodes.values()
        vouched, roles = {node.vouched for node in nodes}, {node.role for node in nodes}
        self.notes = [note for state, note in _TIMINGS.items() if state in vouched]
        self.notes += [note for role, note in _ROLES.items() if role in roles]
        self.notes += [_LIT] * any(node.lit for node in nodes)
        looks = picture.edges.values()
        if any(look.weight < 1 for look in looks):
            what_if = any(node.note and not node.lit for node in nodes)
            self.notes.append(_IDLE if what_if else _FAINTER)
        if any(look.text.endswith("%") for look in looks):
            self.notes.append(_CHANCES)
        if any(look.unsteady for look in looks):
            self.notes.append(_SHIFTING)
        if any(look.strength for look in looks):
            self.notes.append(_STRENGTH)
        if Stroke.UNLIKELY in present or sum(bool(look.text) for look in looks) > MOST_TAGS:
            self.notes.append(_POINTING)
        self.notes += remarks
        self.setAccessibleDescription(", ".join([*self.strokes, *self.notes]))
        self._take_room()
        self.update()

    def _places(self) -> list[QRectF]:
        places, x, y = [], 0, 0
        for entry in *self.strokes, *self.notes:
            sample = _SAMPLE if isinstance(entry, Stroke) else 0
            width = sample + self.fontMetrics().horizontalAdvance(entry) + 18
            if x and x + width > self.width():
                x, y = 0, y + _LINE
            places.append(QRectF(x, y, width, _LINE))
            x += width
        return places

    def _take_room(self) -> None:
        """Take at least two lines, or the graph would be resized as entries come and go."""
        self.setFixedHeight(int(max([2 * _LINE, *(place.bottom() for place in self._places())])))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._take_room()

    def paintEvent(self, event: QPaintEvent) -> None:
        scene, area = QGraphicsScene(), QRectF(self.rect())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(theme.colours().muted)
            places = self._places()
            for note, place in zip(self.notes, places[len(self.strokes) :], strict=True):
                painter.drawText(place.adjusted(5, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, note)
            for stroke, place in zip(self.strokes, places, strict=False):
                path = QPainterPath(QPointF(place.left() + 5, place.center().y()))
                path.lineTo(place.left() + _SAMPLE - 5, place.center().y())
                edge = Edge("", _MARKS.get(stroke, Mark.DIRECTED), "")
                scene.addItem(EdgeItem(edge, EdgeLook(stroke, text=_TAGS.get(stroke, "")), path))
                painter.drawText(
                    place.adjusted(_SAMPLE + 3, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, stroke
                )
            scene.render(painter, area, area)
