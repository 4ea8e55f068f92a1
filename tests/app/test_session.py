"""Whole interviews through a session and its workers, with no window."""

import os
import queue
import time
from multiprocessing import active_children
from multiprocessing.connection import wait

import numpy as np
import pytest

from app.methods import deterministic
from app.session.conversation import Conversation
from app.session.process import Fault
from app.session.prompt import replies
from app.session.results import Results, View
from app.session.schedule import Schedule
from app.session.session import Session
from app.session.tasks import Task
from app.session.workers import Worker
from app.study import Origin, Start, Study
from core.interview.questions import LinkQuestion, OrderQuestion, RepeatQuestion
from core.knowledge.timeline import placement
from core.tables import Table
from tests.notation import graph


class Front:
    """The least that a front needs: a loop."""

    def __init__(self, folder):
        self.calls = queue.SimpleQueue()
        self.session = Session(folder, self.calls.put)
        self.results = Results(self.session, self.calls.put, lambda title: (80, 40))
        Schedule(self.results)
        self.conversation = Conversation(self.results)

    def wait(self, *tasks):
        results = self.results
        tasks = tasks or [task for task in results.tasks if task is not results.stability]
        while not self.calls.empty() or any(task.busy for task in tasks):
            self.calls.get(timeout=240)()
        return self.conversation.prompt()

    def press(self, key):
        self.conversation.reply(replies(self.conversation.prompt().question, str)[key - 1])
        return self.wait()


@pytest.fixture(scope="module")
def front(tmp_path_factory):
    yield (front := Front(tmp_path_factory.mktemp("session")))
    front.results.close()
    front.session.close()


def test_a_deterministic_interview_asks_what_the_command_line_asks(front, coffee):
    front.session.open(coffee)
    prompt, asked = front.wait(), []
    while prompt.question:
        study = deterministic.with_graph(front.session.study)
        assert prompt.question == deterministic.finding(study).questions[0]
        asked.append(prompt.question)
        prompt = front.press(1 if "daylight" in prompt.pair else 2)
    assert asked == [
        LinkQuestion(("coffee", "sleep")),
        *(OrderQuestion(v, "coffee") for v in ("alertness", "mistakes", "daylight")),
    ]
    assert prompt.title == "The effect is settled." and front.session.study.graph_is_current
    alone = deterministic.finding(front.session.study)
    assert front.results.finding.effect.interval == pytest.approx(alone.effect.interval)

    assert front.results.at_hand.finding.effect.interval == pytest.approx(alone.effect.interval)

    for _ in range(3):
        front.session.undo()
    assert front.results.at_hand.finding is None
    assert isinstance(front.wait().question, OrderQuestion)
    assert isinstance(front.press(1).question, RepeatQuestion)
    assert "table" in front.press(2).text
    zero = front.press(2)
    assert zero.title == "The effect is settled: it is zero."
    zero.offers[0][1]()
    assert front.session.study.query == ("alertness", "coffee")


def test_withdrawing_one_order_of_a_timeline_reopens_its_link(front):
    study = Study(given=Start(graph("a -- b"), Origin.IMPORTED))
    front.session.open(study.answered(placement("a", 1), placement("b", 2)))
    assert not front.wait().question
    front.conversation.withdraw(front.session.study.statements)
    assert front.wait().question == LinkQuestion(("a", "b"))


def test_a_bayesian_interview(front, coffee):
    front.session.open(coffee)
    front.results.show(View.BAYESIAN)
    question, before = front.wait().question, front.results.belief
    assert front.press(1).question != question
    after = front.results.belief
    assert after.effect.fits and after.effect.interval != before.effect.interval
    assert front.results.at_hand.conclusion.effect is after.effect
    front.session.undo()
    assert front.results.at_hand.conclusion is None

    # Its fits give way to the other workspace's, and are taken up again on coming back.
    while not front.results.mixture.busy:
        front.calls.get(timeout=300)()
    front.results.show(View.DETERMINISTIC)
    assert not front.results.mixture.busy
    front.results.show(View.BAYESIAN)
    front.wait()
    assert front.results.at_hand.conclusion.effect.fits


def test_a_worker_reports_a_job_that_it_cannot_send_and_goes_on(front, coffee):
    task = Task(front.results.pool.filing, lambda: None)
    task.run(lambda progress: None)
    front.wait(task)
    assert isinstance(task.error, Fault)
    task.run(deterministic.quick_regression, coffee)
    front.wait(task)
    assert task.value.fit == deterministic.quick_regression(coffee).fit


def pid(progress):
    return os.getpid()


def test_a_passing_worker_waits_for_its_work_and_ends_after_it(front):
    others, worker = set(active_children()), Worker(front.calls.put, grace=1, linger=0)
    worker.prepare(pid)
    while not (started := set(active_children()) - others):
        time.sleep(0.01)
    task, (process,) = Task(worker, lambda: None), started
    task.run(pid)
    front.wait(task)
    assert task.value == process.pid and wait([process.sentinel], timeout=240)
    worker.close()


def test_a_wide_table_shows_a_first_graph_while_the_search_goes_on(front):
    values = np.random.default_rng(0).normal(size=(80, 200))
    values[1] += values[0]
    front.session.open(Study(table=Table.of({f"V{k}": v for k, v in enumerate(values)})))
    while front.session.study.start is None:
        front.calls.get(timeout=240)()
    assert front.session.study.start.graph.edges and not front.session.study.graph_is_current
    front.wait(front.results.learning)
    assert front.session.study.graph_is_current
