"""The lanes that carry work to other processes."""

from dataclasses import replace
from multiprocessing import Pipe

import numpy as np

from app.methods import deterministic
from app.session.mapped import mapped
from app.session.process import Channel, Fault
from app.session.session import Session
from app.session.tasks import Task, Worker
from app.study import Study
from app.study.opening import with_table
from core.tables import Table
from tests.app.window.driver import wait_until


def test_a_study_can_be_read_while_it_is_being_sent():
    class Meddler:
        """Does what the window's thread may do at any moment: fill one of the study's caches."""

        def __reduce__(self):
            return str, (study.graph_inputs,)

    study = replace(Study(), title=Meddler())
    near, far = map(Channel, Pipe())
    near.send(study)
    assert far.receive().title == study.graph_inputs


def test_a_lane_reports_a_job_that_it_cannot_send_and_goes_on(qapp, coffee):
    lane = Worker(qapp, grace=1)
    task = Task(lane, lambda: None)
    task.run(lambda progress: None)
    wait_until(lambda: not task.busy, 30)
    assert isinstance(task.error, Fault)
    task.run(deterministic.learn, coffee)
    wait_until(lambda: not task.busy, 60)
    lane.close()
    assert task.value == deterministic.learn(coffee)


def test_a_large_table_travels_by_its_place_and_a_crash_leaves_no_copy(qapp, tmp_path):
    values = np.random.default_rng(0).normal(size=(3, 400_000))
    crashed = tmp_path / "gone.tables"
    study = mapped(with_table(Study(), Table.of(dict(zip("abc", values, strict=True)))), crashed)
    near, far = map(Channel, Pipe())
    near.send((study, study.table["b"].values[5:50:2]))  # Too much for a pipe would block here.
    again, part = far.receive()
    np.testing.assert_equal([column.values for column in again.table.columns], values)
    np.testing.assert_equal(part, values[1, 5:50:2])

    del study, again, near, far
    Session(tmp_path, qapp).close()
    assert not list(tmp_path.iterdir())
