"""Passes a session's calls, from any thread, to Qt's event loop."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Qt, Signal


class EventLoop(QObject):
    _posted = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._posted.connect(self._run, Qt.ConnectionType.QueuedConnection)

    def post(self, call: Callable[[], None]) -> None:
        self._posted.emit(call)

    def _run(self, call: Callable[[], None]) -> None:
        call()
