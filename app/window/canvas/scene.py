"""Keeps the items in step with a picture, touching only what changed, a slice of time at a go."""

import time
from collections.abc import Iterator

from PySide6.QtCore import QObject, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QPainterPath
from PySide6.QtWidgets import QGraphicsScene

from app.study import Layout
from app.window import theme
from app.window.canvas.edges import EdgeItem, along, detour
from app.window.canvas.nodes import FADED, NodeItem
from app.window.canvas.picture import Picture
from core.graph import Edge, Mark, Pair, Point

_SLICE = 0.02
_CROWDED = 15


class Scene(QGraphicsScene):
    settled = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        self.nodes: dict[str, NodeItem] = {}
        self.edges: dict[Edge, EdgeItem] = {}
        self._shown = Picture(), Layout(), theme.colours()
        self._routes: dict[Pair, tuple[Point, ...]] = {}
        self._spotlit: str | None = None
        self._steps: Iterator[None] = iter(())
        self._timer = QTimer(self, interval=0)
        self._timer.timeout.connect(self._work)

    @property
    def busy(self) -> bool:
        return self._timer.isActive()

    def show(self, picture: Picture, layout: Layout) -> None:
        _, old_layout, old_colours = self._shown
        if self._shown == (shown := (picture, layout, theme.colours())):
            return
        self._shown = shown
        if old_colours != theme.colours() or old_layout != layout:
            self.nodes, self.edges = {}, {}
            self.clear()
            self._routes = {(a, b): points for a, b, points in layout.routes}
        self._steps = self._update(picture, layout)
        self._timer.start()
        self._work()

    def move(self, name: str, place: QPointF) -> None:
        """Carry a node, and its edges with it, while it is dragged."""
        self.nodes[name].setPos(place)
        self._routes = {ends: points for ends, points in self._routes.items() if name not in ends}
        for edge, item in list(self.edges.items()):
            if name in edge.pair:
                self.removeItem(item)
                self.edges[edge] = EdgeItem(edge, item.look, self._path(edge))
                self.addItem(self.edges[edge])

    def spotlight(self, name: str | None) -> None:
        """In a crowded graph, let one node's edges stand out from the rest."""
        name = name if len(self.edges) >= _CROWDED else None
        if name != self._spotlit:
            self._spotlit = name
            for edge, item in self.edges.items():
                dim = name not in edge.pair if name else item.look.faded
                item.setOpacity(FADED if dim else 1)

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

    def _work(self) -> None:
        deadline = time.monotonic() + _SLICE
        for _ in self._steps:
            if time.monotonic() > deadline:
                return
        self._timer.stop()
        self.update()
        self.settled.emit()

    def _update(self, picture: Picture, layout: Layout) -> Iterator[None]:
        changed = {name for name, it in self.nodes.items() if picture.nodes.get(name) != it.look}
        for edge, item in list(self.edges.items()):
            # A node that changes may change its size, and so where its edges end.
            if picture.edges.get(edge) != item.look or changed & {edge.a, edge.b}:
                self.removeItem(self.edges.pop(edge))
                yield
        for name in changed:
            self.removeItem(self.nodes.pop(name))
            yield
        for name, look in picture.nodes.items():
            if name not in self.nodes and name in layout.positions:
                self.nodes[name] = NodeItem(name, look)
                self.nodes[name].setPos(*layout.positions[name])
                self.addItem(self.nodes[name])
                yield
        for edge, edge_look in picture.edges.items():
            if edge not in self.edges and edge.a in self.nodes and edge.b in self.nodes:
                self.edges[edge] = EdgeItem(edge, edge_look, self._path(edge), self.edges.values())
                self.addItem(self.edges[edge])
                yield

    def _path(self, edge: Edge) -> QPainterPath:
        a, mark, b = edge
        rivals = (Edge(a, Mark.DIRECTED, b), Edge(b, Mark.DIRECTED, a))
        doubled = mark is Mark.BIDIRECTED and any(rival in self._shown[0].edges for rival in rivals)
        if not doubled and (
            points := self._routes.get((a, b)) or self._routes.get((b, a), ())[::-1]
        ):
            return along(points)
        return detour(self.nodes[a].box, self.nodes[b].box, self._boxes_in, doubled)

    def _boxes_in(self, area: QRectF) -> list[QRectF]:
        found = self.items(area, Qt.ItemSelectionMode.IntersectsItemBoundingRect)
        return [item.box for item in found if isinstance(item, NodeItem)]
