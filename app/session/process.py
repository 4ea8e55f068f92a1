"""The worker's end: the loop that runs in its process, and the channel to the window.

A job is a function that takes `progress`. If it returns an iterator, each item replaces the last.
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
from app.session.mapped import mapped_slice, slice_of
from core.errors import InputError
from core.tables import Column

_REPORT_INTERVAL = 0.1


class Message(Enum):
    PROGRESS = auto()
    RESULT = auto()
    DONE = auto()
    FAILED = auto()


class Fault(Exception):
    """A bug, as opposed to bad input. Its arguments are a summary and the traceback."""

    @classmethod
    def of(cls, error: BaseException) -> Fault:
        return cls(repr(error), "".join(traceback.format_exception(error)))


class _Stopped(BaseException):
    """Unwinds a job that is no longer wanted, past any `except Exception`."""


class _Pickler(pickle.Pickler):
    """Pickles a mapped column as its place in the file, and a dataclass from a copy of its fields.

    The copy is needed because the window's thread may fill cached properties meanwhile.
    """

    def reducer_override(self, value: object) -> Any:
        if hasattr(type(value), "__dataclass_fields__") and hasattr(value, "__dict__"):
            return object.__new__, (type(value),), vars(value).copy()
        if isinstance(value, np.ndarray) and (place := slice_of(value)):
            return mapped_slice, place
        return NotImplemented

    @classmethod
    def dumps(cls, value: object) -> memoryview:
        cls(file := io.BytesIO(), pickle.HIGHEST_PROTOCOL).dump(value)
        return file.getbuffer()


class Channel:
    """A pipe that sends each column and sampler once, in a message of its own.

    No message then holds the GIL for long, and the receiver keeps the same object with its caches.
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
            channel.send((Message.PROGRESS, (stage, share)))

    try:
        outcome = function(*arguments, progress=progress)
        for result in outcome if isinstance(outcome, Iterator) else [outcome]:
            channel.send((Message.RESULT, result))
    except _Stopped:
        pass
    except InputError as error:
        return channel.send((Message.FAILED, error))
    except Exception as error:
        return channel.send((Message.FAILED, Fault.of(error)))
    return channel.send((Message.DONE, None))
