"""How a session notifies the window."""

from collections.abc import Callable

type Post = Callable[[Callable[[], None]], None]
"""Schedules a call in the window's event loop, from any thread."""


class Event[**P]:
    def __init__(self) -> None:
        self._listeners: list[Callable[P, object]] = []

    def connect(self, listener: Callable[P, object]) -> None:
        self._listeners.append(listener)

    def emit(self, *arguments: P.args, **options: P.kwargs) -> None:
        for listener in self._listeners:
            listener(*arguments, **options)
