"""What crosses between a session and its workers."""

import gc
import pickle
import queue
from dataclasses import replace

import numpy as np

from app.session import workers
from app.session.mapped import mapped
from app.session.process import Channel, Message
from app.session.session import Session
from app.study import Study
from app.study.opening import with_table
from core.tables import Table


class Wire:
    """A pipe that never fills, so that sending too much fails a test and doesn't hang it."""

    def __init__(self):
        self.sent = []

    def send(self, message):
        self.send_bytes(pickle.dumps(message))

    def send_bytes(self, data):
        self.sent.append(bytes(data))

    def recv(self):
        return pickle.loads(self.sent.pop(0))


def test_a_study_can_be_read_while_it_is_being_sent():
    class Meddler:
        """Does what the window's thread may do at any moment: fill one of the study's caches."""

        def __reduce__(self):
            return str, (study.graph_inputs,)

    study = replace(Study(), title=Meddler())
    Channel(wire := Wire()).send(study)
    assert Channel(wire).receive().title == study.graph_inputs


def test_a_worker_that_dies_while_it_starts_fails_its_job_and_hangs_nothing(monkeypatch):
    monkeypatch.setattr(workers, "_lower_priority", lambda process, niceness: process.kill())
    worker, heard = workers.Worker(lambda call: call(), grace=1), queue.SimpleQueue()
    more_than_a_pipe_holds = bytes(2**22)
    worker.submit(workers.Job(len, (more_than_a_pipe_holds,), lambda news, _: heard.put(news)))
    assert heard.get() is Message.FAILED
    worker.close()


def test_a_large_table_travels_by_its_place_and_a_crash_leaves_no_copy(tmp_path):
    values = np.random.default_rng(0).normal(size=(3, 400_000))
    crashed = tmp_path / "gone.tables"
    study = mapped(with_table(Study(), Table.of(dict(zip("abc", values, strict=True)))), crashed)
    wire = Wire()
    Channel(wire).send((study, study.table["b"].values[5:50:2]))
    assert sum(map(len, wire.sent)) < 10_000
    again, part = Channel(wire).receive()
    np.testing.assert_equal([column.values for column in again.table.columns], values)
    np.testing.assert_equal(part, values[1, 5:50:2])

    del study, again, part
    gc.collect()  # Windows keeps a file while anything maps it.
    Session(tmp_path, print).close()
    assert not list(tmp_path.iterdir())
