"""The fitted model, given the true graph: are its intervals honest, and is it quick?

DoWhy runs in the Python that WHICHWAY_PEER_PYTHON names, or else in this one. Times are CPU time.
"""

import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from app.methods import what_if
from app.study import Study, Workspace
from app.study.opening import open_table, with_graph
from benchmarks.harness import PUBLIC_DATA, ROOT, print_table
from core.formats import Document, read_graph
from core.graph import Graph
from core.model.what_if import Response
from tests.worlds import FAMILIES, WORDS, World

FIRST_SEED = 100
"""The method was developed on lower ones."""
TRUTH_ROWS = 60_000
PEER_PYTHON = os.environ.get("WHICHWAY_PEER_PYTHON", sys.executable)


class Trial(NamedTuple):
    world: World
    study: Study
    settings: dict[int, float]

    @property
    def named(self) -> dict[str, float]:
        """The settings as the table codes them."""
        columns = {self.study.table[self.world.names[k]]: v for k, v in self.settings.items()}
        return {
            c.name: c.levels.index(WORDS[int(v)]) if c.levels else v for c, v in columns.items()
        }

    def truths(self, responses: list[Response]) -> Iterator[tuple[float, float]]:
        """For each, the true change and the variable's standard deviation."""
        both = np.array([self.world.population(each, TRUTH_ROWS) for each in ({}, self.settings)])
        for response in responses:
            values = both[..., self.world.names.index(response.name)]
            if (level := response.changes[0].level) is not None:
                values = values == WORDS.index(self.study.table[response.name].text(level))
            yield values[1].mean() - values[0].mean(), values[0].std()


def trials(world: World, folder: Path, counts: tuple[int, ...]) -> Iterator[Trial]:
    """Each sets so many variables that have effects, to values from the middle 80% of the rows."""
    world.write(folder)
    study = with_graph(open_table(folder / "table.csv"), read_graph(folder / "truth.txt"))
    causes = [k for k in range(world.unmeasured, world.size) if world.arrows[k].any()]
    for count in counts:
        nodes, shares = world.rng.choice(causes, count, False), world.rng.uniform(0.1, 0.9, count)
        values = [
            np.nanquantile(world.values[:, k], share, method="nearest")
            for k, share in zip(nodes, shares, strict=True)
        ]
        yield Trial(world, study, dict(zip(nodes.tolist(), values, strict=True)))


def model_of(study: Study) -> what_if.GraphModel:
    """With every variable fitted."""
    names = set(study.table.names) & set(study.given.graph.nodes)
    return what_if.graph_model(study, Workspace.DETERMINISTIC, names)


def coverage(family: str, worlds: int, folder: Path) -> list[object]:
    covered, errors, unknown = {1: [], 2: []}, [], 0
    for seed in range(FIRST_SEED, FIRST_SEED + worlds):
        some = list(trials(World(family, seed), folder, (1, 1, 2, 2)))
        model = model_of(some[0].study)
        for trial in some:
            reached = what_if.scenario(model, trial.named).reached
            known = [each for each in reached if not each.unknown]
            unknown += len(reached) - len(known)
            for response, (true, spread) in zip(known, trial.truths(known), strict=True):
                _, before, after, (low, high) = response.changes[0]
                covered[len(trial.settings)].append(low <= true <= high)
                errors.append((after - before - true) / spread)
    shares = (f"{np.mean(each):.0%} of {len(each)}" for each in covered.values())
    return [family, *shares, unknown, _root_mean_square(errors)]


def beside_dowhy(family: str, worlds: int, folder: Path) -> list[object]:
    seconds, errors = np.zeros(2), []
    for seed in range(FIRST_SEED, FIRST_SEED + worlds):
        (trial,) = trials(World(family, seed), folder, (2,))
        table, arrows = trial.study.table, [(a, b) for a, _, b in trial.study.given.graph.edges]
        settings = {n: table[n].text(v) if table[n].levels else v for n, v in trial.named.items()}
        task = {"table": str(folder / "table.csv"), "arrows": arrows, "settings": settings}
        command = [PEER_PYTHON, "-I", ROOT / "benchmarks" / "gcm.py"]
        theirs = json.loads(subprocess.check_output(command, input=json.dumps(task), text=True))
        start = time.process_time()
        reached = what_if.scenario(model_of(trial.study), trial.named).reached
        seconds += time.process_time() - start, theirs["seconds"]
        numbers = [each for each in reached if each.name in theirs["changes"]]
        for response, (true, spread) in zip(numbers, trial.truths(numbers), strict=True):
            ours = response.changes[0].after - response.changes[0].before
            errors.append((np.array([ours, theirs["changes"][response.name]]) - true) / spread)
    sizes = map(_root_mean_square, np.transpose(errors))
    return [family, *seconds / worlds, seconds[1] / seconds[0], len(errors), *sizes]


def slider(family: str, worlds: int, folder: Path) -> list[object]:
    """Each variable of a table of 20 is set in turn."""
    seconds = []
    for seed in range(FIRST_SEED, FIRST_SEED + worlds):
        (trial,) = trials(World(family, seed, 20), folder, (1,))
        model = model_of(trial.study)
        for name in model.settable:
            settings, start = {name: trial.study.table[name].typical_pair[1]}, time.process_time()
            what_if.scenario(model, settings)
            seconds.append(time.process_time() - start)
    return [family, float(np.median(seconds)), max(seconds)]


def light_tunnel() -> Iterator[list[object]]:
    """Against the run in which red was really set higher. The response is not quite a line."""
    known = PUBLIC_DATA / "known"
    with (known / "light_tunnel.truth.csv").open() as file:
        graph = Graph.of((row["from"], "->", row["to"]) for row in csv.DictReader(file))
    study = with_graph(open_table(known / "light_tunnel.csv.gz"), Document(graph))
    model, red = what_if.graph_model(study, Workspace.DETERMINISTIC, ["red"]), study.table["red"]
    raised = pd.read_csv(known / "light_tunnel.interventions.csv.gz").query("experiment=='red_mid'")
    real = (raised.ir_1.mean() - study.table["ir_1"].values.mean()) / (
        raised.red.mean() - red.values.mean()
    )
    for shares in (0.25, 0.75), (0.1, 0.9):
        ends = np.quantile(red.values, shares)
        scenarios = (what_if.scenario(model, {"red": end}) for end in ends)
        means = [r.changes[0].after for each in scenarios for r in each.reached if r.name == "ir_1"]
        ours = (np.diff(means) / np.diff(ends)).item()
        yield ["{:g} to {:g}".format(*ends), ours, real, f"{ours / real - 1:+.1%}"]


def _root_mean_square(values: list[float]) -> float:
    return float(np.sqrt(np.mean(np.square(values))))


def run(quick: bool) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        print_table(
            "Changes that the 95% interval covers",
            ("family", "one set", "two set", "unknown", "error, in standard deviations"),
            (coverage(family, 3 if quick else 20, folder) for family in FAMILIES),
        )
        print_table(
            "Seconds for one move of a slider, at 20 variables",
            ("family", "median", "most"),
            (slider(family, 1 if quick else 3, folder) for family in ("weak", "mixed", "curved")),
        )
        if not subprocess.run([PEER_PYTHON, "-c", "import dowhy"], capture_output=True).returncode:
            print_table(
                "Fitting every variable, and one what-if",
                ("family", "seconds", "DoWhy's", "ratio", "changes", "error", "DoWhy's"),
                (beside_dowhy(family, 1 if quick else 3, folder) for family in FAMILIES[:4]),
            )
    if PUBLIC_DATA.exists():
        print_table("Red's slope on ir_1", ("red", "ours", "real", "gap"), light_tunnel())
