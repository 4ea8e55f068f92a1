"""The window's end of a worker: a process that runs one job at a time, and can be stopped."""

import ctypes
import multiprocessing
import os
import queue
import sys
import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from typing import Any

from app.session.events import Post
from app.session.process import Channel, Fault, Message, serve

_SPAWN = multiprocessing.get_context("spawn")
_BELOW_NORMAL_PRIORITY_CLASS = 0x4000


@dataclass(eq=False)
class Job:
    function: Callable[..., Any]
    arguments: tuple[object, ...]
    listener: Callable[[Message, Any], None] = lambda message, payload: None
    cancelled: bool = False
    preparatory: bool = False


class Worker:
    """A worker process, started on first use, and the thread that talks to it."""

    def __init__(
        self, post: Post, grace: float, linger: float | None = None, niceness: int = 8
    ) -> None:
        """A cancelled job has `grace` seconds to stop before its process is killed.

        A process that has done some work ends after `linger` idle seconds, if that is given.
        """
        self._post = post
        self._grace, self._linger, self._niceness = grace, linger, niceness
        self._jobs: queue.SimpleQueue[Job | None] = queue.SimpleQueue()
        self._stop = _SPAWN.RawValue("b")
        self._worker: tuple[Any, Channel] | None = None
        self._prepared: set[object] = set()
        self._has_worked = self._closing = False
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def submit(self, job: Job) -> None:
        self._jobs.put(job)

    def do(self, function: Callable[..., None]) -> None:
        """Run a job whose result is not needed."""
        self.submit(Job(function, ()))

    def prepare(self, function: Callable[..., None], *arguments: Hashable) -> None:
        """Run a warm-up call, unless the present process has already run it."""
        if (function, arguments) not in self._prepared:
            self._prepared.add((function, arguments))
            self.submit(Job(function, arguments, preparatory=True))

    def close(self) -> None:
        self._closing = True
        self._jobs.put(None)
        if worker := self._worker:
            worker[0].kill()
        self._thread.join()

    def _deliver(self, job: Job, message: Message, payload: object) -> None:
        # This runs in the front's thread, so the result of a cancelled job can never slip through.
        if not job.cancelled and not self._closing:
            job.listener(message, payload)

    def _run(self) -> None:
        while (job := self._next()) and not self._closing:
            try:
                if not job.cancelled:
                    self._run_job(job)
            except Exception as error:
                # This thread must outlive any job, or all the others would hang.
                self._end_process()
                stopped = Fault("the worker stopped, perhaps for want of memory", "")
                fault = stopped if isinstance(error, EOFError | OSError) else Fault.of(error)
                self._post(partial(self._deliver, job, Message.FAILED, fault))
        self._end_process()

    def _next(self) -> Job | None:
        try:
            return self._jobs.get(timeout=self._linger if self._has_worked else None)
        except queue.Empty:
            self._end_process()
            return self._jobs.get()

    def _run_job(self, job: Job) -> None:
        channel = self._channel()
        self._has_worked |= not job.preparatory
        self._stop.value, deadline = False, float("inf")
        channel.send((job.function, job.arguments))
        while time.monotonic() < deadline and not self._closing:
            if job.cancelled and not self._stop.value:
                self._stop.value, deadline = True, time.monotonic() + self._grace
            if channel.connection.poll(0.05):
                message, payload = channel.receive()
                self._post(partial(self._deliver, job, message, payload))
                if message in (Message.DONE, Message.FAILED):
                    return
        self._end_process()

    def _channel(self) -> Channel:
        if self._worker is None:
            near, far = _SPAWN.Pipe()
            process = _SPAWN.Process(target=serve, args=(far, self._stop), daemon=True)
            process.start()
            far.close()
            # Set by the parent, so that it holds while the worker is still importing.
            if self._niceness:
                _lower_priority(process, self._niceness)
            self._worker = process, Channel(near)
            # Until the process takes its end of the pipe, Windows holds that open here. Were it to
            # die meanwhile, a message to it would block for ever.
            if near not in wait([near, process.sentinel]):
                raise EOFError
            near.recv()
        return self._worker[1]

    def _end_process(self) -> None:
        if worker := self._worker:
            self._worker, self._prepared, self._has_worked = None, set(), False
            worker[0].kill()
            worker[0].join()
            worker[1].connection.close()


def _lower_priority(process: BaseProcess, niceness: int) -> None:
    if sys.platform == "win32":
        handle = ctypes.c_void_p(process.sentinel)
        ctypes.windll.kernel32.SetPriorityClass(handle, _BELOW_NORMAL_PRIORITY_CLASS)
    elif process.pid:
        own = os.getpriority(os.PRIO_PROCESS, 0)
        os.setpriority(os.PRIO_PROCESS, process.pid, own + niceness)
