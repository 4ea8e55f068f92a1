"""Updates the scene's items to match a picture: only what changed, in short time slices."""

import time
from collections.abc import Iterator

import numpy as np
from PySide6.QtCore import (
    QEasingCurve,
    QObject,
    QPointF,
    QRectF,
    Qt,
    QTimer,
    QVariantAnimation,
    Signal,
)
from PySide6.QtGui import QPainterPath
from PySide6.QtWidgets import QGraphicsScene

from app.methods.layout.curves import curve, is_doubled
from app.methods.layout.lanes import Band, bands
from app.window import theme
from app.window.canvas.edges import EdgeItem
from app.window.canvas.nodes import NodeItem
from app.window.canvas.picture import Picture
from core.graph import Edge, Point

_SLICE = 0.02
MOST_TAGS = 12
"""With more, a link shows its tag only while one of its variables is in hand."""
_GLIDE_MILLISECONDS = 300
_MOST_GLIDING = 4
"""At most this many nodes are animated to new places. If more move, all are redrawn."""

type _Boxes = tuple[dict[str, int], np.ndarray]
"""The row of each node, in a table of boxes as `curve` takes them."""


class Scene(QGraphicsScene):
    settled = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        self.nodes: dict[str, NodeItem] = {}
        self.edges: dict[Edge, EdgeItem] = {}
        self._picture, self._colours = Picture(), theme.colours()
        self._places: dict[str, Point] = {}
        self._stale: set[Edge] = set()
        self._spotlit: str | None = None
        self._steps: Iterator[None] = iter(())
        self._timer = QTimer(self, interval=0)
        self._timer.timeout.connect(self._work)
        self._origins: dict[str, QPointF] = {}
        """The starting positions of the nodes that are being animated."""
        self._glide = QVariantAnimation(self, startValue=0.0, endValue=1.0)
        self._glide.setDuration(_GLIDE_MILLISECONDS)
        self._glide.setEasingCurve(QEasingCurve.Type.InOutQuad)
        self._glide.valueChanged.connect(self._redraw)
        self._glide.finished.connect(self._arrive)

    @property
    def busy(self) -> bool:
        return self._timer.isActive() or bool(self._origins)

    @property
    def has_lanes(self) -> bool:
        """Even empty ones, so that nothing shifts when the first is filled."""
        return bool(self._picture.lanes)

    @property
    def bands(self) -> list[Band]:
        return bands(self._picture.lanes, {n: (i.x(), i.y()) for n, i in self.nodes.items()})

    def show(self, picture: Picture, places: dict[str, Point]) -> None:
        if (self._picture, self._places, self._colours) == (picture, places, theme.colours()):
            return
        moved = {
            name: item.pos()
            for name, item in self.nodes.items()
            if name in places and item.pos() != QPointF(*places[name])
        }
        if self._colours != theme.colours() or len(moved) > _MOST_GLIDING:
            self.nodes, self.edges, self._origins, moved = {}, {}, {}, {}
            self.clear()
        set_out = any(places[name] != self._places.get(name) for name in moved)
        self._picture, self._places, self._colours = picture, places, theme.colours()
        if set_out:
            self._glide.stop()
            self._origins = moved
            self._glide.start()
        self._redraw()

    def move(self, name: str, place: QPointF) -> None:
        """Carry a node, and its edges with it, while it is dragged."""
        self.nodes[name].setPos(place)
        boxes = self._boxes()
        for edge, item in list(self.edges.items()):
            if name in edge.pair:
                self.removeItem(item)
                self.edges[edge] = EdgeItem(edge, item.look, self._path(edge, boxes))
                self.addItem(self.edges[edge])
        self._emphasise()

    def spotlight(self, name: str | None) -> None:
        """Take a variable in hand. Its links then show all that is known of them."""
        if name != self._spotlit:
            self._spotlit = name
            self._emphasise()

    def _emphasise(self) -> None:
        looks = self._picture.edges.values()
        spotlit = self._spotlit if self._spotlit in self.nodes else None
        lit = {name for name, look in self._picture.nodes.items() if look.lit}
        few_tags = sum(bool(look.text) for look in looks) <= MOST_TAGS
        few_unsteady = sum(look.unsteady for look in looks) <= MOST_TAGS
        for edge, item in self.edges.items():
            in_hand = spotlit in edge.pair if spotlit else lit == {*edge.pair}
            faded = bool(spotlit) and not in_hand and self._picture.crowded
            tagged = few_tags or (few_unsteady and item.look.unsteady)
            item.emphasise(in_hand=in_hand, tagged=tagged, faded=faded)

    def node_at(self, point: QPointF) -> str | None:
        return next((name for name, item in self.nodes.items() if item.box.contains(point)), None)

    def edge_at(self, point: QPointF, slack: float) -> Edge | None:
        """The nearest edge within `slack`, so that a thin line is easy to hit."""
        area = QRectF(point.x() - slack, point.y() - slack, 2 * slack, 2 * slack)
        found = self.items(area, Qt.ItemSelectionMode.IntersectsItemBoundingRect)
        near = {item.edge: item.distance_to(point) for item in found if isinstance(item, EdgeItem)}
        return min(
            (edge for edge in near if near[edge] <= 1.5 * slack), key=near.__getitem__, default=None
        )

    def _arrive(self) -> None:
        """Reroute the edges once the animation has ended."""
        self._origins = {}
        self._stale |= self.edges.keys()
        self._redraw()

    def _redraw(self) -> None:
        places = {name: QPointF(*at) for name, at in self._places.items()}
        for name in self._origins.keys() & places.keys():
            origin = self._origins[name]
            places[name] = origin + (places[name] - origin) * self._glide.currentValue()
        self._steps = self._update(self._picture, places)
        self._timer.start()
        self._work()

    def _work(self) -> None:
        deadline = time.monotonic() + _SLICE
        for _ in self._steps:
            if time.monotonic() > deadline:
                return
        self._timer.stop()
        self._emphasise()
        self.update()
        self.settled.emit()

    def _update(self, picture: Picture, places: dict[str, QPointF]) -> Iterator[None]:
        """Update in steps. It may be abandoned at any step, so `_stale` records what is left."""
        for name, node in list(self.nodes.items()):
            if picture.nodes.get(name) != node.look or places.get(name) != node.pos():
                # A node that changes may change its size, and so where its edges end.
                self._stale |= {edge for edge in self.edges if name in (edge.a, edge.b)}
                self.removeItem(self.nodes.pop(name))
                yield
        for name, look in picture.nodes.items():
            if name not in self.nodes and name in places:
                self.nodes[name] = node = NodeItem(name, look)
                node.setPos(places[name])
                self.addItem(node)
                kept = () if name in self._origins else self.edges.keys() - self._stale
                self._stale |= {e for e in kept if self.edges[e].path().intersects(node.box)}
                yield
        for edge, item in list(self.edges.items()):
            if edge in self._stale or picture.edges.get(edge) != item.look:
                self.removeItem(self.edges.pop(edge))
                yield
        self._stale = set()
        boxes = self._boxes()
        for edge, edge_look in picture.edges.items():
            if edge not in self.edges and edge.a in self.nodes and edge.b in self.nodes:
                self.edges[edge] = EdgeItem(edge, edge_look, self._path(edge, boxes), self._taken())
                self.addItem(self.edges[edge])
                yield

    def _boxes(self) -> _Boxes:
        boxes = (node.box for node in self.nodes.values())
        rows = [(*box.center().toTuple(), box.width() / 2, box.height() / 2) for box in boxes]
        return {name: row for row, name in enumerate(self.nodes)}, np.array(rows)

    def _path(self, edge: Edge, boxes: _Boxes) -> QPainterPath:
        (a, _, b), (row, table) = edge, boxes
        doubled = is_doubled(edge, self._picture.edges)
        others = np.delete(table, [row[a], row[b]], axis=0)
        start, *rest = (QPointF(*p) for p in curve(table[row[a]], table[row[b]], others, doubled))
        path = QPainterPath(start)
        path.cubicTo(*rest)
        return path

    def _taken(self) -> Iterator[QRectF]:
        yield from (node.box for node in self.nodes.values())
        yield from (edge.tag_box for edge in self.edges.values() if edge.tag_box.isValid())
