"""The lanes that carry work to other processes."""

from dataclasses import replace
from multiprocessing import Pipe

from app.methods import deterministic
from app.study import Study
from app.window.tasks import Lane, Task
from app.worker import Channel, Fault
from benchmarks.driver import wait_until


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
    lane = Lane(qapp, grace=1)
    task = Task(lane, lambda: None)
    task.run(lambda progress: None)
    wait_until(lambda: not task.busy, 30)
    assert isinstance(task.error, Fault)
    task.run(deterministic.learn, coffee)
    wait_until(lambda: not task.busy, 60)
    lane.close()
    assert task.value == deterministic.learn(coffee)
