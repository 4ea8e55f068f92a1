"""Driving the window from a script, for screenshots and timings."""

import time
from collections.abc import Callable

from PySide6.QtCore import QEventLoop, QTimer

from app.window.main_window import MainWindow
from app.window.plot_view import PlotView

PATIENCE = 900
"""In seconds. It only ends a hang, so a busy machine with nothing compiled must never reach it."""
_MOMENT = 100
"""In milliseconds."""


def wait_until(
    condition: Callable[[], object], seconds: float = PATIENCE, step: float = 0.002
) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"Still waiting after {seconds} s.")
        pause(step)


def pause(seconds: float) -> None:
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()


def settle(window: MainWindow, *, training: bool = True, seconds: float = PATIENCE) -> None:
    """Wait until nothing is being computed or drawn."""

    def idle() -> bool:
        results, board = window.results, window.board
        tasks = [
            *window.files.tasks,
            *results.tasks,
            *(view.task for view in window.findChildren(PlotView)),
        ]
        busy = any(task.busy for task in tasks if training or task is not results.training)
        # A plot is redrawn, and the view moved, a moment after the change that calls for it.
        timers = (timer for timer in window.findChildren(QTimer) if timer.interval() < _MOMENT)
        pending = any(timer.isSingleShot() and timer.isActive() for timer in timers)
        return not (busy or pending or board.view.graph.busy)

    def lastingly_idle() -> bool:
        return idle() and not pause(0.02) and idle()

    wait_until(lastingly_idle, seconds, step=0.03)  # Looking often would slow the workers.


def close(window: MainWindow) -> None:
    """Without the question about unsaved work."""
    window.files.may_leave = lambda: True
    for task in list(window.files.tasks):
        task.cancel()
    window.close()
    window.deleteLater()
