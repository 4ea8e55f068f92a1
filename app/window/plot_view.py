"""A plot in the window. It is drawn in a worker, so matplotlib never stalls the event loop."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent, QPixmap, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from app.reporting.plots import Paper, Plot, render
from app.session.tasks import Task
from app.session.workers import Worker
from app.window import theme


class PlotView(QWidget):
    def __init__(self, worker: Worker, name: str, least_height: int = 170) -> None:
        super().__init__(accessibleName=name, minimumHeight=least_height)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.task = Task[bytes](worker, self._redraw, self._take)
        self.plot: Plot | None = None
        self._subject: object = None
        self._picture = QPixmap()
        self._resized = QTimer(self, singleShot=True, interval=80)
        self._resized.timeout.connect(self._redraw)

    def show_plot(self, draw: Callable[..., None], subject: object, *context: object) -> None:
        """Show `draw(subject, *context)`, or nothing if there is no subject.

        It is drawn again whenever the plot or its subject is another object.
        """
        self._subject = draw, subject
        self.plot = None if subject is None else partial(draw, subject, *context)
        self.setVisible(subject is not None)
        if subject is None:
            self._picture = QPixmap()
            self.task.reset()
        self._redraw()

    def _redraw(self) -> None:
        if self.plot and self.isVisible() and not self.task.busy:
            inches = self.width() / 96, self.height() / 96
            paper = Paper("png", inches, 96 * self.devicePixelRatioF(), theme.colours())
            self.task.want((self._subject, paper), render, self.plot, paper)

    def _take(self, png: bytes) -> None:
        self._picture.loadFromData(png)
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._resized.start()

    def showEvent(self, event: QShowEvent) -> None:
        self._resized.start()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            if self._picture.isNull():
                painter.setPen(theme.colours().muted)
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "Drawing…")
            else:
                painter.drawPixmap(self.rect(), self._picture)
