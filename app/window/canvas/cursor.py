"""What the keyboard points at on the canvas: a variable, or one of its links."""

import math

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPainterPathStroker, QPen

from app.window import theme
from app.window.canvas.scene import Scene
from core.graph import Edge, Point

_OFF_COURSE = 2
"""The weight of distance across an arrow key's direction, against distance along it."""


class Cursor:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._node: str | None = None
        self._link: Edge | None = None

    @property
    def node(self) -> str | None:
        return self._node if self._node in self._scene.nodes else None

    @property
    def target(self) -> str | Edge | None:
        return self._link if self._link in self._scene.edges else self.node

    @property
    def place(self) -> QPointF:
        if isinstance(target := self.target, Edge):
            return self._scene.edges[target].path().pointAtPercent(0.5)
        return self._scene.nodes[target].pos() if target else QPointF()

    def point_at(self, name: str | None) -> None:
        self._node, self._link = name, None

    def begin(self) -> None:
        """Start at the cause, or else at any variable."""
        nodes = self._scene.nodes
        causes = [name for name, item in nodes.items() if item.look.role == "cause"]
        self.point_at(next(iter([*causes, *nodes]), None))

    def step(self, way: Point) -> None:
        """Move to the nearest variable in that direction."""
        if self.node is None:
            self.begin()
            return
        here, distances = self._scene.nodes[self.node].pos(), {}
        for name, item in self._scene.nodes.items():
            x, y = (item.pos() - here).toTuple()
            ahead, aside = x * way[0] + y * way[1], x * way[1] - y * way[0]
            if ahead > 0:
                distances[name] = math.hypot(ahead, _OFF_COURSE * aside)
        self.point_at(min(distances, key=distances.__getitem__, default=self.node))

    def next_link(self) -> None:
        """Cycle through the variable's links, and then back to the variable."""
        if self.node is None:
            self.begin()
            return
        stops = [None, *sorted(edge for edge in self._scene.edges if self.node in edge.pair)]
        position = stops.index(self._link) if self._link in stops else 0
        self._link = stops[(position + 1) % len(stops)]

    def paint(self, painter: QPainter) -> None:
        outline = QPainterPath()
        if isinstance(target := self.target, Edge):
            stroker = QPainterPathStroker(QPen(Qt.GlobalColor.black, 14))
            outline = stroker.createStroke(self._scene.edges[target].path())
        elif target:
            outline.addRoundedRect(self._scene.nodes[target].box.adjusted(-5, -5, 5, 5), 8, 8)
        painter.strokePath(outline, QPen(QColor(theme.colours().text), 1.5))
