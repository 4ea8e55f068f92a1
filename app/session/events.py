"""How a session tells a front what has happened."""

from collections.abc import Callable

type Post = Callable[[Callable[[], None]], None]
"""Has the front's own loop make a call soon. Any thread may use it."""


class Event[**P]:
    def __init__(self) -> None:
        self._listeners: list[Callable[P, object]] = []

    def connect(self, listener: Callable[P, object]) -> None:
        self._listeners.append(listener)

    def emit(self, *arguments: P.args, **options: P.kwargs) -> None:
        for listener in self._listeners:
            listener(*arguments, **options)
