"""The near side of long work. A `Task` keeps one result in step with its inputs."""

import multiprocessing
import os
import queue
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QObject, Signal

from app.worker import Channel, Fault, News, serve

T = TypeVar("T")
_SPAWN = multiprocessing.get_context("spawn")


@dataclass(eq=False)
class Job:
    function: Callable[..., Any]
    arguments: tuple[object, ...]
    listener: Callable[[News, Any], None]
    cancelled: bool = False


class Worker(QObject):
    """A worker process, started on first use, and the thread that talks to it."""

    _arrived = Signal(object, object, object)

    def __init__(self, parent: QObject, grace: float, niceness: int = 8) -> None:
        """A cancelled job has `grace` seconds to stop before its process is killed."""
        super().__init__(parent)
        self._grace, self._niceness = grace, niceness
        self._jobs: queue.SimpleQueue[Job | None] = queue.SimpleQueue()
        self._stop = _SPAWN.RawValue("b")
        self._worker: tuple[Any, Channel] | None = None
        self._closing = False
        self._arrived.connect(self._deliver)
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def submit(self, job: Job) -> None:
        self._jobs.put(job)

    def close(self) -> None:
        self._closing = True
        self._jobs.put(None)
        if worker := self._worker:
            worker[0].kill()
        self._thread.join()

    def _deliver(self, job: Job, news: News, payload: object) -> None:
        # This runs in the window's thread, so the result of a cancelled job can never slip through.
        if not job.cancelled and not self._closing:
            job.listener(news, payload)

    def _run(self) -> None:
        while (job := self._jobs.get()) and not self._closing:
            try:
                if not job.cancelled:
                    self._attend(job)
            except Exception as error:
                # This thread must outlive any job, or all the others would hang.
                self._retire()
                stopped = Fault("the worker stopped, perhaps for want of memory", "")
                fault = stopped if isinstance(error, EOFError | OSError) else Fault.of(error)
                self._arrived.emit(job, News.FAILED, fault)
        self._retire()

    def _attend(self, job: Job) -> None:
        channel = self._channel()
        self._stop.value, deadline = False, float("inf")
        channel.send((job.function, job.arguments))
        while time.monotonic() < deadline and not self._closing:
            if job.cancelled and not self._stop.value:
                self._stop.value, deadline = True, time.monotonic() + self._grace
            if channel.connection.poll(0.05):
                news, payload = channel.receive()
                self._arrived.emit(job, news, payload)
                if news in (News.DONE, News.FAILED):
                    return
        self._retire()

    def _channel(self) -> Channel:
        if self._worker is None:
            near, far = _SPAWN.Pipe()
            process = _SPAWN.Process(target=serve, args=(far, self._stop), daemon=True)
            process.start()
            far.close()
            # From here, so that the window comes first even while the worker is still importing.
            if hasattr(os, "setpriority") and process.pid:
                own = os.getpriority(os.PRIO_PROCESS, 0)
                os.setpriority(os.PRIO_PROCESS, process.pid, own + self._niceness)
            self._worker = process, Channel(near)
        return self._worker[1]

    def _retire(self) -> None:
        if worker := self._worker:
            self._worker = None
            worker[0].kill()
            worker[0].join()
            worker[1].connection.close()


class Task(Generic[T]):
    def __init__(
        self, lane: Worker, notify: Callable[[], None], then: Callable[[T], None] | None = None
    ) -> None:
        """`notify` is called on any change, and `then` with each result."""
        self._lane, self._notify, self._then = lane, notify, then
        self._key: object = None
        self._job: Job | None = None
        self.value: T | None = None
        """The latest result. It stays on show while the next one is on its way."""
        self.fresh = False
        """Whether `value` is for the inputs last asked for."""
        self.error: Exception | None = None
        self.progress = "", 0.0

    @property
    def busy(self) -> bool:
        return self._job is not None

    @property
    def stopped(self) -> bool:
        """Whether it was cancelled before it gave a result."""
        return self._key is not None and not (self.busy or self.fresh or self.error)

    @property
    def current(self) -> T | None:
        return self.value if self.fresh else None

    def want(self, key: object, function: Callable[..., Any], *arguments: object) -> None:
        """Run the job unless `key`, which stands for its inputs, is the same as last time."""
        if key != self._key:
            self.run(function, *arguments)
            self._key = key

    def run(self, function: Callable[..., Any], *arguments: object) -> None:
        self.cancel()
        self.fresh, self.error, self.progress = False, None, ("", 0.0)
        self._job = Job(function, arguments, self._hear)
        self._lane.submit(self._job)
        self._notify()

    def cancel(self) -> None:
        if self._job:
            self._job.cancelled, self._job = True, None
            self._notify()

    def reset(self) -> None:
        self.cancel()
        self._key, self.value, self.fresh, self.error = None, None, False, None

    def _hear(self, news: News, payload: Any) -> None:
        if news is News.PROGRESS:
            self.progress = payload
        elif news is News.RESULT:
            self.value, self.fresh = payload, True
            if self._then:
                self._then(payload)
        else:
            self._job, self.error = None, payload
            self.value = None if payload else self.value
        self._notify()
