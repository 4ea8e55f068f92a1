"""The far side of the window's long work: a process that runs one job at a time.

A job is a function that takes `progress`. If it returns an iterator, each item is a result that is
better than the last.
"""

import io
import multiprocessing
import os
import pickle
import signal
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import suppress
from enum import Enum, auto
from multiprocessing.connection import Connection
from typing import Any

import numpy as np

from agfn.sampling.draws import Draws
from app.session.mapped import place_of, stretch
from core.errors import InputError
from core.tables import Column

_REPORT_INTERVAL = 0.1


class News(Enum):
    PROGRESS = auto()
    RESULT = auto()
    DONE = auto()
    FAILED = auto()


class Fault(Exception):
    """An error that is Whichway's own. Its arguments are a summary and the traceback."""

    @classmethod
    def of(cls, error: BaseException) -> Fault:
        return cls(repr(error), "".join(traceback.format_exception(error)))


class _Stopped(BaseException):
    """Unwinds a job that is no longer wanted, past any `except Exception`."""


class _Pickler(pickle.Pickler):
    """Sends a mapped column by its place, and any record as it stands at one instant.

    The window's thread goes on reading the records, and so caching things in them, meanwhile.
    """

    def reducer_override(self, value: object) -> Any:
        if hasattr(type(value), "__dataclass_fields__") and hasattr(value, "__dict__"):
            return object.__new__, (type(value),), vars(value).copy()
        if isinstance(value, np.ndarray) and (place := place_of(value)):
            return stretch, place
        return NotImplemented

    @classmethod
    def dumps(cls, value: object) -> memoryview:
        cls(file := io.BytesIO(), pickle.HIGHEST_PROTOCOL).dump(value)
        return file.getbuffer()


class Channel:
    """A pipe that sends each column and sampler once, and by itself.

    So no single message holds the GIL for long, and the other side sees the same object again,
    which keeps its caches valid.
    """

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self._sent: dict[int, object] = {}
        self._received: dict[int, object] = {}

    def send(self, message: object) -> None:
        large: dict[int, object] = {}

        class Pickler(_Pickler):
            def persistent_id(self, value: object) -> int | None:
                if isinstance(value, Column | Draws):
                    large[id(value)] = value
                    return id(value)
                return None

        payload = bytes(Pickler.dumps(message))
        new = [key for key in large if key not in self._sent]
        self._sent = large or self._sent
        self.connection.send((list(self._sent), new, payload))
        for key in new:
            self.connection.send_bytes(_Pickler.dumps(large[key]))

    def receive(self) -> Any:
        keys, new, payload = self.connection.recv()
        self._received |= {key: self.connection.recv() for key in new}
        self._received = large = {key: self._received[key] for key in keys}

        class Unpickler(pickle.Unpickler):
            def persistent_load(self, key: int) -> object:
                return large[key]

        return Unpickler(io.BytesIO(payload)).load()


def serve(connection: Connection, stop: Any) -> None:
    """Run jobs until the window is gone. `stop.value` is set when the present one is not wanted."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    channel = Channel(connection)
    with suppress(EOFError, ConnectionError):
        connection.send("ready")
        while True:
            _run(channel, stop, *channel.receive())


def _end_with_parent() -> None:
    """A killed window can't stop its workers, and a long job wouldn't notice that it is gone."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(channel: Channel, stop: Any, function: Any, arguments: tuple[object, ...]) -> None:
    due = 0.0

    def progress(stage: str, share: float) -> None:
        nonlocal due
        if stop.value:
            raise _Stopped
        if time.monotonic() >= due:
            due = time.monotonic() + _REPORT_INTERVAL
            channel.send((News.PROGRESS, (stage, share)))

    try:
        outcome = function(*arguments, progress=progress)
        for result in outcome if isinstance(outcome, Iterator) else [outcome]:
            channel.send((News.RESULT, result))
    except _Stopped:
        pass
    except InputError as error:
        return channel.send((News.FAILED, error))
    except Exception as error:
        return channel.send((News.FAILED, Fault.of(error)))
    return channel.send((News.DONE, None))
