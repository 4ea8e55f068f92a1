"""How often one workbook settles the effect, with a simulated expert who knows the dates."""

import tempfile
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from app.methods import deterministic
from app.methods.batch import questions_to_send
from app.study import Study
from app.study.opening import open_table
from benchmarks.harness import print_table
from benchmarks.worlds import AFTER_1971, FIRST_SEED, TABLES, calendar, interviewed
from core.identification import Query
from core.interview.questions import (
    Question,
)
from core.simulation import SimulatedExpert
from tests.experts import expert_on, study_of
from tests.worlds import COMPLETE, World


def questions_left(study: Study, questions: Iterable[Question], expert: SimulatedExpert) -> int:
    """Those that an interview still needs, once these have been answered."""
    answered = study.answered(*(x for q in questions for x in expert.reply(q)))
    return len(interviewed(answered, expert)) - 1


def one_study(study: Study, expert: SimulatedExpert) -> list[float]:
    study = deterministic.with_graph(study)
    start = time.process_time()
    batch = questions_to_send(study)
    seconds = time.process_time() - start
    left = questions_left(study, batch, expert)
    open_now = deterministic.interview(study).questions
    return [
        len(batch),
        left == 0,
        left,
        len(open_now),
        questions_left(study, open_now, expert) == 0,
        seconds,
    ]


def summary(name: str, runs: list[list[float]]) -> list[object]:
    size, settled, left, open_now, settled_by_open, seconds = np.transpose(runs)
    return [
        name,
        size.mean(),
        f"{settled.sum():.0f} of {len(runs)}",
        int(left.max()),
        open_now.mean(),
        f"{settled_by_open.sum():.0f} of {len(runs)}",
        seconds.mean(),
    ]


def rows(quick: bool, folder: Path) -> Iterator[list[object]]:
    for size, count in (14, 1 if quick else 10), (40, 1 if quick else 4):
        seeds = range(FIRST_SEED, FIRST_SEED + count)
        worlds = (World(family, seed, size) for family in COMPLETE for seed in seeds)
        runs = [one_study(study_of(world, folder), expert_on(world)) for world in worlds]
        yield summary(f"{size} variables", runs)
    if TABLES.is_dir():
        study = open_table(TABLES / "nhefs.csv").asking(Query("qsmk", "wt82_71"))
        yield summary("NHEFS, raw", [one_study(study, calendar(study, "qsmk", AFTER_1971))])


def run(quick: bool) -> None:
    header = ["tables", "questions", "settled", "most left to ask"]
    header += ["open questions", "settled by those", "processor seconds"]
    with tempfile.TemporaryDirectory() as folder:
        print_table("One workbook", header, rows(quick, Path(folder)))
