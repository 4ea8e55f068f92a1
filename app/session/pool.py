"""A session's workers: which there are, and what each loads before it is needed."""

from typing import Any

from app.session import jobs
from app.session.events import Post
from app.session.tasks import Task
from app.session.workers import Worker


class Pool:
    """What follows an answer never waits behind a fit, a resampling or the sampler."""

    def __init__(self, post: Post) -> None:
        self.quick, self.drawing = Worker(post, grace=30), Worker(post, grace=5)
        self.heavy, self.filing = Worker(post, grace=1.5), Worker(post, grace=1.5)
        self.idle = Worker(post, grace=1.5, niceness=19)
        self.sampling = Worker(post, grace=30, niceness=13)
        self._first: list[tuple[Any, ...]] = [
            (self.filing, jobs.preload, "core.tables.reading"),
            (self.heavy, jobs.preload, "core.discovery.search"),
            (self.quick, jobs.preload),
            (self.drawing, jobs.preload, "pygraphviz"),
        ]
        self._later: list[tuple[Any, ...]] = [
            (self.heavy, jobs.preload, "core.effects.fitting"),
            (self.drawing, jobs.preload, "matplotlib.figure"),
            (self.sampling, jobs.compile_sampler),
        ]

    def prepare_to_open(self) -> None:
        """While the user chooses a file."""
        self._prepare(self._first)

    def prepare_for_answers(self) -> None:
        """While the expert reads the first question."""
        self._prepare(self._later)

    def close(self) -> None:
        for worker in self.quick, self.drawing, self.heavy, self.filing, self.idle, self.sampling:
            worker.close()

    def _prepare(self, errands: list[tuple[Any, ...]]) -> None:
        while errands:
            worker, *job = errands.pop(0)
            Task[None](worker, lambda: None).run(*job)
