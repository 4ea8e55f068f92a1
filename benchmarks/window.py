"""The window: how soon it shows, how long each action takes, and how long its event loop stalls."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from multiprocessing import active_children
from pathlib import Path
from threading import Event, Thread
from unittest.mock import patch

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QFileDialog

from app.reporting.diagnostics import BALANCE
from app.session.results import View
from app.study import Study
from app.study.opening import with_graph
from app.study.recovery import WorkingCopy
from app.window.main_window import MainWindow
from app.window.questionnaires import Preview
from benchmarks.harness import ROOT, print_table, timed
from benchmarks.inputs import INPUTS, Input
from core.formats import Document
from core.interview.timing import Timing
from core.knowledge.answers import Answer, Claim
from core.simulation import random_dag
from tests.app.window.driver import close, pause, settle, wait_until

SMALL = Input("sparse", 6, 300)
HUGE = Input("sparse", 30, 1_000_000)
"""It is spared the actions that would each fit the effect again."""
CHOOSING = 1
"""Seconds that the user spends in a file dialog. They are not counted."""
UNHURRIED = 8, 12
"""Seconds that a new user spends choosing a table, and then reading its graph."""
SHOW = """
import os, sys, app.__main__
from PySide6.QtWidgets import QMainWindow
QMainWindow.paintEvent = lambda window, event: print("shown", flush=True) or os._exit(0)
os.environ["WHICHWAY_HOME"] = sys.argv[1]
app.__main__.main([])
"""


class Stalls:
    """The longest gap between two ticks of a 5 ms timer."""

    def __init__(self) -> None:
        self.longest, self._last = 0.0, time.perf_counter()
        self._timer = QTimer(
            QApplication.instance(), interval=5, timerType=Qt.TimerType.PreciseTimer
        )
        self._timer.timeout.connect(self._tick)
        self._timer.start()

    def stop(self) -> float:
        """In milliseconds."""
        self._timer.stop()
        self._timer.deleteLater()
        return 1000 * self.longest

    def _tick(self) -> None:
        now = time.perf_counter()
        self.longest, self._last = max(self.longest, now - self._last), now


class Memory(Thread):
    """The peak, in megabytes, of this process and its workers, with shared pages counted once."""

    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.peak = self.now = 0.0
        self.done = Event()
        self.start()

    def run(self) -> None:
        while not self.done.wait(0.2):
            processes = [os.getpid(), *(child.pid for child in active_children())]
            with suppress(OSError):  # A worker has just ended.
                rollups = "".join(
                    Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in processes
                )
                total = sum(map(int, re.findall(r"^Pss: +(\d+)", rollups, re.MULTILINE)))
                self.now = total / 1024
                self.peak = max(self.peak, self.now)


class User:
    """Does all that the window offers on one table, and notes what each action takes."""

    def __init__(self, window: MainWindow, home: Path, table: Input) -> None:
        self.window, self.results, self.files = window, window.results, window.files
        self.folder = Path(tempfile.mkdtemp(dir=home))
        self.truth = table.write(self.folder)
        self.times: dict[str, str] = {}
        self._began = 0.0

    def step(self, name: str, act: Callable[[], object], done: Callable[[], object]) -> None:
        """From the action to its result. The stall also covers the background work after it."""
        stalls, self._began = Stalls(), time.perf_counter()
        act()
        pause(0)  # The results hear of the action.
        wait_until(lambda: self._check() or done())
        took = time.perf_counter() - self._began
        pause(0.25)
        self.times[name] = f"{took:.2f} s, {stalls.stop():.0f} ms"

    def with_file(self, name: str, act: Callable[[], object], file: str, done=lambda: True) -> None:
        def choose(*_: object) -> tuple[str, str]:
            pause(CHOOSING)
            self._began = time.perf_counter()
            return str(self.folder / file), ""

        with patch.multiple(QFileDialog, getSaveFileName=choose, getOpenFileName=choose):
            self.step(name, act, lambda: not self.files.tasks and done())
        assert (self.folder / file).exists(), self.window.message.text.text()

    def opening(self, name: str, act: Callable[[], object]) -> None:
        mark, results = self.window.session.mark()[0], self.results
        self.step(
            name,
            act,
            lambda: (
                mark != self.window.session.mark()[0]
                and results.interview.fresh
                and self.window.board.view.graph.nodes
                and results.study.layout.positions
            ),
        )

    def open(self) -> None:
        """As when a file is named on the command line, with no dialog to hide anything."""
        self.opening("open, to the graph", lambda: self.files.open(self.folder / "table.csv"))

    def pose(self) -> None:
        def choose() -> None:
            for role, name in enumerate(self.truth.query):
                self.window.query.choose(role, name)
            self.window.conversation.timeline.close()

        self.step("query, to the effect", choose, lambda: self.results.fits.fresh)

    def first_belief(self) -> None:
        results = self.results
        self.step("first belief", lambda: results.show(View.BAYESIAN), lambda: results.belief)

    def deterministic(self) -> None:
        window, results, step, truth = self.window, self.results, self.step, self.truth
        step("answer", self._answer, lambda: results.interview.fresh)
        step("undo", window.session.undo, lambda: results.interview.fresh)

        def sort() -> None:
            window.conversation.timeline.move(list(truth.earlier), Timing.EARLIER)
            window.conversation.timeline.move(list(truth.later), Timing.LATER)

        step("sort the variables, to the effect", sort, self._fitted)
        step("the final estimate", lambda: None, lambda: results.fits.finished)
        views = window.effect.views
        step("diagnostics", views[BALANCE].click, lambda: not window.effect.plot.task.busy)
        views[None].click()
        step("strengths", window.board.toggle_strengths, lambda: results.strengths.fresh)
        window.board.toggle_strengths()
        step("the list of analyses", window.query.show_analyses, lambda: results.overview.fresh)
        window.query.analyses.hide()
        step("tidy the layout", results.tidy, lambda: results.study.layout.positions)
        step("light or dark", window.toggle_theme, lambda: True)

    def bayesian(self) -> None:
        results, step = self.results, self.step
        self.first_belief()
        pause(4)
        step("Bayesian answer", self._answer, lambda: results.belief.is_for(results.study))
        step("compare", lambda: results.show(View.COMPARE), lambda: results.comparison.fresh)
        results.training.cancel()
        wait_until(lambda: results.fits.finished and not results.mixture.busy)

    def writing(self) -> None:
        exports, with_file = self.window.exports, self.with_file
        with_file("export the graph", exports.graph, "graph.dagitty")
        with_file("export the sampled graphs", exports.samples, "samples.csv")
        with_file("report, as PDF", exports.report, "report.pdf")
        with_file("save", self.files.save, "study.whichway")
        self.opening("reopen", lambda: self.files.open(self.folder / "study.whichway"))

    def recover(self) -> None:
        results, files = self.results, self.files
        copy = WorkingCopy(crashed := self.folder / "crashed", print)
        copy.keep(results.study)
        copy.supersede(self.folder / "nothing", results.study).result()  # It is then whole.
        self.opening("recover", lambda: files.recover(crashed))
        results.training.cancel()
        results.show(View.DETERMINISTIC)

    def carrying_on(self) -> None:
        window, results, files = self.window, self.results, self.files
        options = replace(results.study.options, by=self.truth.earlier[0])
        grouped = partial(window.session.edit, "", results.study.with_options(options))
        self.step("subgroups", grouped, self._grouped)
        window.session.undo()
        window.session.edit("", replace(results.study, log=()))
        self.with_file("write a questionnaire", window.questionnaires.send, "questions.xlsx")
        self.with_file("read it back", window.questionnaires.receive, "questions.xlsx")
        for preview in window.findChildren(Preview):
            preview.reject()
        own = partial(files.import_graph, False)
        self.with_file(
            "import a graph, to its routes", own, "truth.txt", lambda: results.routes.fresh
        )
        self.step("test that graph", lambda: None, lambda: results.graph_check.fresh)
        table = results.study.table
        attached = partial(self.with_file, "attach a new table", files.attach, "table.csv")
        attached(lambda: results.study.table is not table and results.interview.fresh)

    def _answer(self) -> None:
        said = {answer.pair for answer in self.results.study.answers}
        edges = sorted(self.truth.graph.edges, key=lambda edge: edge.pair in said)
        self.window.conversation.tell(Answer(edges[0].a, Claim.CAUSES, edges[0].b))

    def _fitted(self) -> bool:
        results = self.results
        return results.study.graph_is_current and results.interview.fresh and results.fits.fresh

    def _grouped(self) -> bool:
        fits = self.results.fits
        grouped = fits.current and any(effect.subgroups for effect in fits.current.effects)
        return self.results.interview.fresh and bool(grouped or fits.finished)

    def _check(self) -> None:
        for task in self.results.tasks:
            if task.error:
                raise task.error


def sweep(window: MainWindow, home: Path, table: Input) -> dict[str, str]:
    user = User(window, home, table)
    memory = Memory()
    user.open()
    user.pose()
    user.deterministic()
    before_the_belief = memory.now
    user.bayesian()
    user.writing()
    user.recover()
    if table != HUGE:
        user.carrying_on()
    memory.done.set()
    megabytes = {"memory, before any belief": before_the_belief, "peak memory": memory.peak}
    return user.times | {name: f"{size:,.0f} MB" for name, size in megabytes.items()}


def first_run(home: Path, choosing: float, reading: float) -> list[str]:
    """With an empty cache, which it leaves filled."""
    shutil.rmtree(os.environ["NUMBA_CACHE_DIR"], ignore_errors=True)
    user, memory = User(new_window(home), home, SMALL), Memory()
    pause(choosing)
    user.open()
    user.pose()
    pause(reading)
    user.first_belief()
    training = user.results.training
    wait_until(lambda: training.value.policy or not training.busy, step=0.1)
    memory.done.set()
    close(user.window)
    pace = f"chooses for {choosing} s, and reads for {reading} s"
    return [pace, *user.times.values(), f"{memory.peak:,.0f} MB"]


def new_window(home: Path) -> MainWindow:
    window = MainWindow(home)
    window.files.may_leave = lambda: True
    window.resize(1366, 768)
    window.show()
    window.results.pool.prepare_to_open()
    return window


def large_graph(window: MainWindow) -> list[object]:
    graph = random_dag(500, 700, np.random.default_rng(0))
    study = with_graph(Study(), Document(graph), as_cpdag=True)
    stalls, view = Stalls(), window.board.view
    took = timed(lambda: (window.session.open(study), settle(window)))[1]
    longest, rates = stalls.stop(), []
    for zoom in view.fit, lambda: view.reveal("V1"):
        zoom()
        start = time.perf_counter()
        for frame in range(60):
            view.horizontalScrollBar().setValue(
                view.horizontalScrollBar().value() + (-8, 8)[frame // 10 % 2]
            )
            QApplication.processEvents()
        rates.append(60 / (time.perf_counter() - start))
    return [took, longest, *rates]


def first_paint(home: str) -> list[object]:
    def seconds(*arguments: str) -> float:
        start = time.perf_counter()
        with subprocess.Popen(
            [sys.executable, "-c", *arguments], cwd=ROOT, stdout=subprocess.PIPE
        ) as process:
            process.stdout.readline()
            return time.perf_counter() - start

    shown, torch = np.median(
        [[seconds(SHOW, home), seconds("import torch; print(flush=True)")] for _ in range(7)],
        axis=0,
    )
    return [shown, torch, shown / torch]


def run(quick: bool) -> None:
    _application = QApplication.instance() or QApplication([])
    with tempfile.TemporaryDirectory() as home:
        header = ["window shown, s", "import torch, s", "ratio"]
        print_table("Start-up", header, [first_paint(home)])

        with patch.dict(os.environ, NUMBA_CACHE_DIR=f"{home}/cache"):
            paces = [(0, 0)] if quick else [(0, 0), UNHURRIED]
            header = ["the user", "open", "query", "first belief", "peak memory"]
            print_table("A first run", header, (first_run(Path(home), *pace) for pace in paces))

            # In one window, which has only just started when it gets the first table.
            window, tables = new_window(Path(home)), [SMALL] if quick else [SMALL, *INPUTS, HUGE]
            columns = [sweep(window, Path(home), table) for table in tables]
            close(window)
        rows = ([name, *(each.get(name, "") for each in columns)] for name in columns[0])
        header = ["action", *map(str, tables)]
        print_table("Time to the result, and the longest stall", header, rows)

        window = new_window(Path(home))
        header = ["seconds to lay out", "longest stall, ms", "frames a second, whole", "zoomed in"]
        print_table("A graph of 500 nodes", header, [large_graph(window)])
        close(window)
