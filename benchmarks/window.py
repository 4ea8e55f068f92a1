"""The window: how soon it shows, how long each action takes, and how long its event loop stalls."""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import active_children
from pathlib import Path
from threading import Event, Thread
from unittest.mock import patch

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QFileDialog

from app.cli.tables import write_table
from app.session.results import View
from app.study import Study
from app.study.opening import with_graph
from app.window.main_window import MainWindow
from benchmarks.harness import ROOT, print_table, timed
from core.formats import Document
from core.knowledge.answers import Answer, Claim
from core.simulation import LinearModel, random_dag
from tests.app.window.driver import close, pause, settle, wait_until

SIZES = {
    "5 × 300": (5, 300),
    "15 × 5,000": (15, 5000),
    "50 × 50,000": (50, 50_000),
    "30 × 1,000,000": (30, 1_000_000),
}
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
        self._timer = QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._timer.start()

    def _tick(self) -> None:
        now = time.perf_counter()
        self.longest, self._last = max(self.longest, now - self._last), now


class Memory(Thread):
    """The peak, in megabytes, of this process and its workers, with shared pages counted once."""

    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.peak, self.done = 0.0, Event()
        self.start()

    def run(self) -> None:
        while not self.done.wait(0.2):
            processes = [os.getpid(), *(child.pid for child in active_children())]
            with suppress(OSError):  # A worker has just ended.
                rollups = "".join(
                    Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in processes
                )
                total = sum(map(int, re.findall(r"^Pss: +(\d+)", rollups, re.MULTILINE)))
                self.peak = max(self.peak, total / 1024)


def step(act: Callable[[], object], done: Callable[[], object]) -> str:
    """From the action to its result. The stall also covers the background work after it."""
    stalls = Stalls()
    took = timed(lambda: (act(), wait_until(done, 300)))[1]
    pause(1)
    return f"{took:.2f} s, {1000 * stalls.longest:.0f} ms"


def actions(window: MainWindow, folder: Path, variables: int, rows: int) -> dict[str, str]:
    rng, results, files = np.random.default_rng(variables), window.results, window.files
    model = LinearModel.random(random_dag(variables, variables * 5 // 4, rng), rng)
    write_table(model.sample(rows, rng), folder / "table.csv")
    x, _, y = model.graph.edges[0]
    memory, times = Memory(), {}

    def opening(name: str) -> str:
        mark = window.session.mark()
        return step(
            lambda: files.open(folder / name),
            lambda: (
                mark != window.session.mark()
                and results.interview.fresh
                and results.study.layout.positions
            ),
        )

    def answer() -> None:
        a, _, b = model.graph.edges[len(results.study.answers)]
        window.conversation.tell(Answer(a, Claim.CAUSES, b))

    def writing(command: Callable[[], object], name: str) -> str:
        with patch.object(QFileDialog, "getSaveFileName", return_value=(str(folder / name), "")):
            return step(command, lambda: not files.tasks and (folder / name).exists())

    results.show(View.DETERMINISTIC)
    times["open, to the graph"] = opening("table.csv")
    times["query, to the effect"] = step(
        lambda: (window.query.choose(0, x), window.query.choose(1, y)),
        lambda: results.fits.fresh,
    )
    times["answer"] = step(answer, lambda: results.interview.fresh)
    times["undo"] = step(window.session.undo, lambda: results.interview.fresh)
    times["tidy the layout"] = step(results.tidy, lambda: results.study.layout.positions)
    times["first belief"] = step(
        lambda: results.show(View.BAYESIAN), lambda: results.posterior.value
    )
    pause(4)
    times["Bayesian answer"] = step(answer, lambda: results.posterior.value.is_for(results.study))
    times["compare"] = step(lambda: results.show(View.COMPARE), lambda: results.comparison.value)
    results.training.cancel()
    wait_until(lambda: results.fits.fresh)
    times["export the graph"] = writing(window.exports.graph, "graph.dagitty")
    times["report, as PDF"] = writing(window.exports.report, "report.pdf")
    times["save"] = writing(files.save, "study.whichway")
    times["reopen"] = opening("study.whichway")
    memory.done.set()
    return times | {"peak memory": f"{memory.peak:,.0f} MB"}


def sweep(folder: Path, sizes: dict[str, tuple[int, int]]) -> dict[str, dict[str, str]]:
    """In one window, which has only just started when it gets the first table."""
    window = new_window(folder)
    columns = {
        name: actions(window, Path(tempfile.mkdtemp(dir=folder)), *size)
        for name, size in sizes.items()
    }
    close(window)
    return columns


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
    longest, rates = stalls.longest, []
    for zoom in view.fit, lambda: view.reveal("V1"):
        zoom()
        start = time.perf_counter()
        for frame in range(60):
            view.horizontalScrollBar().setValue(
                view.horizontalScrollBar().value() + (-8, 8)[frame // 10 % 2]
            )
            QApplication.processEvents()
        rates.append(60 / (time.perf_counter() - start))
    return [took, 1000 * longest, *rates]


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

        # With a cache of its own, the first window must compile, and the second must not.
        with patch.dict(os.environ, NUMBA_CACHE_DIR=home):
            columns = sweep(Path(home), {"6 × 300, first run": (6, 300)})
            columns |= sweep(
                Path(home), {"6 × 300, just started": (6, 300)} | ({} if quick else SIZES)
            )
        rows = (
            [name, *(each[name] for each in columns.values())]
            for name in next(iter(columns.values()))
        )
        print_table("Time to the result, and the longest stall", ["action", *columns], rows)

        window = new_window(Path(home))
        header = ["seconds to lay out", "longest stall, ms", "frames a second, whole", "zoomed in"]
        print_table("A graph of 500 nodes", header, [large_graph(window)])
        close(window)
