"""The window: how soon it shows, how long each action takes, and how long its event loop stalls."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication

from app.cli.tables import write_table
from app.study import Study
from app.study.opening import with_graph
from app.window.main_window import MainWindow
from app.window.results import View
from benchmarks.driver import close, pause, settle, wait_until
from benchmarks.harness import ROOT, print_table, timed
from core.answers import Claim
from core.formats import Document
from core.simulation import LinearModel, random_dag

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


def actions(window: MainWindow, folder: Path, variables: int, rows: int) -> Iterator[str]:
    rng, results = np.random.default_rng(variables), window.results
    model = LinearModel.random(random_dag(variables, variables * 5 // 4, rng), rng)
    write_table(model.sample(rows, rng), folder / "table.csv")
    x, _, y = model.graph.edges[0]
    before = results.study

    def step(act: Callable[[], object], done: Callable[[], object]) -> str:
        """From the action to its result. The stall also covers the background work after it."""
        stalls = Stalls()
        took = timed(lambda: (act(), wait_until(done, 300)))[1]
        pause(1)
        return f"{took:.2f} s, {1000 * stalls.longest:.0f} ms"

    def answer() -> None:
        a, _, b = model.graph.edges[len(results.study.answers)]
        window.card.record(a, Claim.CAUSES, b)

    results.show(View.DETERMINISTIC)
    yield step(
        lambda: window.files.open(folder / "table.csv"),
        lambda: (
            results.study.fingerprint != before.fingerprint
            and results.interview.fresh
            and results.study.layout.positions
        ),
    )
    yield step(
        lambda: (window.query.choose(0, x), window.query.choose(1, y)),
        lambda: results.analysis.fresh,
    )
    yield step(answer, lambda: results.interview.fresh)
    yield step(window.session.history.undo, lambda: results.interview.fresh)
    yield step(lambda: results.show(View.BAYESIAN), lambda: results.outlook.value)
    pause(4)
    yield step(answer, lambda: results.outlook.value.answers == results.study.answers)
    yield step(lambda: results.show(View.COMPARE), lambda: results.comparison)
    results.training.cancel()
    window.files.save_to(folder / "study.whichway")
    yield step(lambda: None, lambda: not window.files.tasks)


def large_graph(window: MainWindow) -> list[object]:
    graph = random_dag(500, 700, np.random.default_rng(0))
    window.results.show(View.DETERMINISTIC)
    stalls, view = Stalls(), window.board.view
    took = timed(
        lambda: (
            window.session.open(with_graph(Study(), Document(graph), as_cpdag=True)),
            settle(window),
        )
    )[1]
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
    with tempfile.TemporaryDirectory() as folder:
        print_table(
            "Start-up", ["window shown, s", "import torch, s", "ratio"], [first_paint(folder)]
        )
        _application = QApplication.instance() or QApplication([])
        window = MainWindow(Path(folder))
        window.files.may_leave = lambda: True
        window.resize(1366, 768)
        window.show()
        window.files.begin(None)
        sizes = (
            {"5 × 300, just started": SIZES["5 × 300"]}
            if quick
            else {"6 × 300, just started": (6, 300)} | SIZES
        )
        columns = [list(actions(window, Path(folder), *size)) for size in sizes.values()]
        names = (
            "open, to the graph",
            "query, to the effect",
            "answer",
            "undo",
            "first belief",
            "Bayesian answer",
            "compare",
            "save",
        )
        print_table(
            "Time to the result, and the longest stall",
            ["action", *sizes],
            zip(names, *columns, strict=True),
        )
        header = ["seconds to lay out", "longest stall, ms", "frames a second, whole", "zoomed in"]
        print_table("A graph of 500 nodes", header, [large_graph(window)])
        close(window)
