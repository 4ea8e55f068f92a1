"""A `Task` keeps one result in step with its inputs."""

from collections.abc import Callable
from typing import Any

from app.session.process import Message
from app.session.workers import Job, Worker


class Task[T]:
    def __init__(
        self, worker: Worker, notify: Callable[[], None], then: Callable[[T], None] | None = None
    ) -> None:
        """`notify` is called on any change, and `then` with each result."""
        self._worker, self._notify, self._then = worker, notify, then
        self._key: object = None
        self._subject: object = None
        self._job: Job | None = None
        self.value: T | None = None
        """The latest result. It stays on show while the next one is on its way."""
        self.fresh = False
        """Whether `value` is for the inputs last asked for."""
        self.finished = False
        """Whether the job for those inputs has run to its end, so that `value` is its last."""
        self.error: Exception | None = None
        self.progress = "", 0.0

    @property
    def busy(self) -> bool:
        return self._job is not None

    @property
    def started(self) -> bool:
        """Whether a job was started for the present inputs, whatever its outcome."""
        return self._key is not None

    @property
    def stopped(self) -> bool:
        """Whether it was cancelled before it gave a result."""
        return self.started and not (self.busy or self.fresh or self.error)

    @property
    def current(self) -> T | None:
        return self.value if self.fresh else None

    def keep_to(self, subject: object) -> None:
        """Reset when the subject changes, since the old result must not stay on show."""
        if subject != self._subject:
            self._subject = subject
            self.reset()

    def want(self, key: object, function: Callable[..., Any], *arguments: object) -> None:
        """Run the job unless `key`, which stands for its inputs, is the same as last time."""
        if key != self._key:
            self.run(function, *arguments)
            self._key = key

    def improve(self, key: object, function: Callable[..., Any], *arguments: object) -> None:
        """As `want`, but the present result stays current until the more precise one arrives."""
        fresh = self.fresh
        self.want(key, function, *arguments)
        self.fresh = fresh

    def run(self, function: Callable[..., Any], *arguments: object) -> None:
        self.cancel()
        self.fresh = self.finished = False
        self.error, self.progress = None, ("", 0.0)
        self._job = Job(function, arguments, self._receive)
        self._worker.submit(self._job)
        self._notify()

    def cancel(self) -> None:
        if self._job:
            self._job.cancelled, self._job = True, None
            self._notify()

    def expire(self) -> None:
        """Mark the result as stale, when the new inputs are not all known yet."""
        self.cancel()
        self._key = self.error = None
        self.fresh = self.finished = False

    def reset(self) -> None:
        self.expire()
        self.value = None

    def _receive(self, message: Message, payload: Any) -> None:
        if message is Message.PROGRESS:
            self.progress = payload
        elif message is Message.RESULT:
            self.value, self.fresh = payload, True
            if self._then:
                self._then(payload)
        else:
            self._job, self.error, self.finished = None, payload, payload is None
            self.value = None if payload else self.value
        self._notify()
