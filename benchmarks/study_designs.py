"""Time to an event, repeated rows and counts: coverage, public tables, and speed."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from statsmodels.formula.api import logit

from app.methods import designs, deterministic
from app.study import Study
from app.study.designs import replying
from app.study.opening import open_table
from benchmarks.harness import PUBLIC_DATA, ROOT, print_table
from core.effects import Design, EffectOptions, TimeToEvent
from core.effects.effect import Effect
from core.effects.estimate import estimate, final_estimate
from core.identification import Query
from core.identification.estimand import BackDoor
from core.interview.assumptions import Assumptions
from core.interview.signs.sign import Timed
from core.knowledge.answers import parse_answers
from core.tables import Table
from core.tables.kinds import classified
from tests.experts import study_of
from tests.study_designs import HORIZON, Case, followed, panel, tallied, write
from tests.worlds import FAMILIES, World

FIRST_SEED = 2000
"""Nothing was tuned on these."""
RESAMPLES = 100
PEER_PYTHON = os.environ.get("WHICHWAY_PEER_PYTHON", sys.executable)
"""One that has lifelines."""
QUERY = Query("x", "y")
ROTTERDAM = "year", "age", "meno", "size", "grade", "nodes", "pgr", "er", "chemo"
SPLINES = (
    "hormon + meno + C(size) + grade + chemo + bs(year, df=4) + bs(age, df=4)"
    " + bs(np.log1p(nodes), df=4) + bs(np.log1p(pgr), df=4) + bs(np.log1p(er), df=4)"
)
KINDS: dict[str, tuple[Callable[[int], Case], bool]] = {
    "Counts": (tallied, False),
    "Repeated rows, clustered by default": (partial(panel, confounded=False), False),
    "Repeated rows, within units": (panel, True),
    "Time to an event": (partial(followed, rows=1000), False),
    "Time to an event, in 60 clinics": (partial(followed, rows=1000, clinics=60), False),
}
"""Each with whether the expert says that something lasting drives both."""


def from_the_file(path: Path, *, lasting: bool) -> Effect:
    """The first fit, once a simulated expert has said yes to each question on the design."""
    study = open_table(path).asking(QUERY)
    raised = Assumptions(designs.assumptions(study))
    for question in raised.revisable_design if lasting else raised.questions:
        reply = question.sign.remedies[0]
        study = replying(
            study, replace(reply, horizon=HORIZON) if isinstance(reply, Timed) else reply
        )
    said = (parse_answers(text, study.variables, "y") for text in ("* before x", "x before y"))
    study = deterministic.with_graph(study.answered(*(each for part in said for each in part)))
    return estimate(study.table, QUERY, deterministic.interview(study).estimand, study.options)


def coverage(seeds: range, folder: Path) -> Iterator[list[object]]:
    for name, (make, lasting) in KINDS.items():
        found = []
        for case in map(make, seeds):
            effect = from_the_file(write(case.columns, folder / "table.csv"), lasting=lasting)
            found.append([(effect.estimate, *effect.interval, case.truth)])
            if curves := effect.survival:
                gain = curves.restricted_mean
                found[-1].append((gain.value, *gain.interval, case.time_gained))
        measures = np.array([each[: min(map(len, found))] for each in found]).transpose(1, 2, 0)
        for title, (value, low, high, truth) in zip(
            (name, "… restricted mean"), measures, strict=False
        ):
            covered = np.mean((low <= truth) & (truth <= high))
            yield [title, f"{covered:.1%}", float(np.mean(value - truth) / value.std())]


def false_alarms(seeds: range, folder: Path) -> Iterator[list[object]]:
    for family in FAMILIES:
        studies = (study_of(World(family, seed), folder) for seed in seeds)
        yield [family, len(seeds), sum(bool(designs.assumptions(each)) for each in studies)]


def cox(frame: pd.DataFrame, folder: Path, *arguments: object) -> list[float]:
    frame.to_csv(path := folder / "cox.csv", index=False)
    command = [PEER_PYTHON, ROOT / "benchmarks" / "cox.py", path, *map(str, arguments)]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def public(folder: Path) -> Iterator[list[object]]:
    def opened(name: str) -> Study:
        return open_table(PUBLIC_DATA / "tables" / f"{name}.csv.gz")

    trial = EffectOptions(outcome=TimeToEvent(1, "days", 730))
    ours = final_estimate(opened("actg175").table, Query("treat", "cens"), BackDoor(), trial)
    yield ["ACTG 175", ours.estimate, ours.error, "Kaplan and Meier", -0.127, 0.022]

    within, controls = (
        EffectOptions(design=Design(unit="nr", period="year")),
        ("married", "expersq"),
    )
    ours = final_estimate(
        opened("wagepan").table, Query("union", "lwage"), BackDoor(controls), within
    )
    yield ["Wage panel", ours.estimate, ours.error, "Fixed effects", 0.080, 0.024]

    table, query = opened("rotterdam").table, Query("hormon", "death")
    options = EffectOptions(outcome=TimeToEvent(1, "dtime", 1825))
    ours = final_estimate(table, query, BackDoor(ROTTERDAM), options)
    frame = pd.DataFrame({c.name: c.values for c in table.columns})
    arguments = "hormon", "death", "dtime", 1825, SPLINES, RESAMPLES // 5
    name = f"Rotterdam, {ours.population}"
    yield [name, ours.estimate, ours.error, "Cox, everyone", *cox(frame, folder, *arguments)[:2]]
    # Nobody was treated in the first years, so some coefficients have no end, and that is harmless.
    treated = logit(SPLINES.replace("hormon +", "hormon ~"), frame)
    chances = treated.fit(disp=0, warn_convergence=False).predict()
    frame = frame.assign(share=chances * (1 - chances))
    yield [name, ours.estimate, ours.error, "Cox, overlap", *cox(frame, folder, *arguments)[:2]]


def speed(folder: Path) -> Iterator[list[object]]:
    """The peer's time is that of a few resamples, scaled to `RESAMPLES`."""
    options = EffectOptions(outcome=TimeToEvent(1, "months", HORIZON))
    for rows, timed_resamples in (300, 0), (3000, 20), (100_000, 2):
        columns = followed(FIRST_SEED, rows).columns
        others = np.random.default_rng(0).normal(size=(6, rows))
        columns |= {f"w{k}": values for k, values in enumerate(others)}
        names = tuple(name for name in columns if name not in (*QUERY, "months"))
        table = Table(tuple(map(classified, Table.of(columns).columns)))
        seconds = []
        for fit in estimate, final_estimate:
            start = time.process_time()
            fit(table, QUERY, BackDoor(names), options)
            seconds.append(time.process_time() - start)
        if timed_resamples:  # The first size only loads the libraries.
            arguments = "x", "y", "months", HORIZON, " + ".join(["x", *names]), timed_resamples
            peer = (RESAMPLES + 1) * cox(pd.DataFrame(columns), folder, *arguments)[2]
            yield [f"{rows:,}", *(peer / each for each in seconds), *seconds, peer]


def run(quick: bool) -> None:
    seeds = range(FIRST_SEED, FIRST_SEED + (10 if quick else 200))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        print_table("Coverage", ["Design", "Covers", "Bias, in errors"], coverage(seeds, folder))
        asked = false_alarms(seeds[: len(seeds) // 8], folder)
        print_table("Plain tables", ["Family", "Tables", "Asked about their design"], asked)
        header = ["Rows", "Times as fast, first", "final", "CPU s, first", "final", "lifelines"]
        print_table("Beside a bootstrapped Cox model", header, speed(folder))
        if PUBLIC_DATA.exists():
            header = ["Table", "Estimate", "Error", "Reference", "Estimate", "Error"]
            print_table("Public tables", header, public(folder))
