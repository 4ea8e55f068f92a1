"""The kinds of edge that are on show, each drawn by the code that draws the edges."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QGraphicsScene, QWidget

from app.window import theme
from app.window.canvas.edges import EdgeItem
from app.window.canvas.picture import EdgeLook, Picture, Stroke
from core.graph import Edge, Mark

_SAMPLE, _LINE = 40, 20
_MARKS = {Stroke.HIDDEN: Mark.BIDIRECTED} | dict.fromkeys(
    (Stroke.INFORMATIVE, Stroke.OPEN, Stroke.UNLIKELY, Stroke.ASKED), Mark.UNDIRECTED
)


class Legend(QWidget):
    def __init__(self) -> None:
        super().__init__(accessibleName="Legend", minimumHeight=_LINE)
        self.strokes: list[Stroke] = []

    def explain(self, *pictures: Picture) -> None:
        present = {look.stroke for picture in pictures for look in picture.edges.values()}
        self.strokes = [stroke for stroke in Stroke if stroke in present]
        self.setAccessibleDescription(", ".join(self.strokes))
        self._take_room()
        self.update()

    def _places(self) -> list[QRectF]:
        places, x, y = [], 0, 0
        for stroke in self.strokes:
            width = _SAMPLE + self.fontMetrics().horizontalAdvance(stroke) + 18
            if x and x + width > self.width():
                x, y = 0, y + _LINE
            places.append(QRectF(x, y, width, _LINE))
            x += width
        return places

    def _take_room(self) -> None:
        self.setFixedHeight(int(max((place.bottom() for place in self._places()), default=_LINE)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._take_room()

    def paintEvent(self, event: QPaintEvent) -> None:
        scene, area = QGraphicsScene(), QRectF(self.rect())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(theme.colours().muted)
            for stroke, place in zip(self.strokes, self._places(), strict=True):
                path = QPainterPath(QPointF(place.left() + 5, place.center().y()))
                path.lineTo(place.left() + _SAMPLE - 5, place.center().y())
                edge = Edge("", _MARKS.get(stroke, Mark.DIRECTED), "")
                scene.addItem(
                    EdgeItem(edge, EdgeLook(stroke, text="≠" * (stroke is Stroke.DISPUTED)), path)
                )
                painter.drawText(
                    place.adjusted(_SAMPLE + 3, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, stroke
                )
            scene.render(painter, area, area)
