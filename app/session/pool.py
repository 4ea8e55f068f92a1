"""A session's workers: which there are, how long each lives, and what it loads ahead of need."""

from app.session import jobs
from app.session.events import Post
from app.session.workers import Worker

LINGER = 2.0
"""Seconds. A library can't be unloaded, so a worker that is seldom needed ends after its work."""


class WorkerPool:
    """Separate workers, so that the next question never waits behind a fit or the sampler."""

    def __init__(self, post: Post) -> None:
        self.quick = Worker(post, grace=30)
        self.drawing = Worker(post, grace=5)
        self.heavy = Worker(post, grace=1.5)
        self.filing = Worker(post, grace=1.5, linger=LINGER)
        self.idle = Worker(post, grace=1.5, linger=LINGER, niceness=13)
        self.sampling = Worker(post, grace=30, linger=LINGER, niceness=13)

    def prepare_to_open(self) -> None:
        """Called while the user chooses a file."""
        self.prepare_to_read()
        self.heavy.prepare(jobs.preload, "core.discovery.search")
        self.quick.prepare(jobs.preload)
        self.drawing.prepare(jobs.preload)
        self.idle.do(jobs.compile_kernels)

    def prepare_to_read(self) -> None:
        self.filing.prepare(jobs.preload, "core.tables.reading")

    def prepare_to_write(self, *modules: str) -> None:
        self.filing.prepare(jobs.preload, *modules)

    def prepare_for_effects(self) -> None:
        """Called while the expert reads the first question."""
        self.heavy.prepare(jobs.preload, "core.effects.fitting")
        self.drawing.prepare(jobs.preload, "matplotlib.figure")

    def prepare_to_sample(self) -> None:
        self.sampling.prepare(jobs.load_sampler)

    def close(self) -> None:
        for worker in vars(self).values():
            worker.close()
