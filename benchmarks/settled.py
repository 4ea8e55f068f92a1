"""Whether a settled effect is right: from the raw file, in both workspaces, with slips too."""

import tempfile
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from joblib import Parallel, delayed

from app.methods import bayesian, deterministic
from app.methods.course import ENOUGH_DRAWS, REFRESH
from app.study import Study
from app.study.opening import open_table
from benchmarks.effects import SIMULATIONS
from benchmarks.harness import print_table
from benchmarks.worlds import MOST_QUESTIONS, first_finding, holds, interviewed
from core.graph import Graph, pair
from core.identification.estimand import NoEffect
from core.interview.summary import Span
from core.knowledge.answers import DEFAULT_CONFIDENCE
from core.spreadsheet import to_csv
from tests.designs import CONFOUNDERS, QUERY
from tests.experts import Chronicler, expert_on, study_of
from tests.worlds import COMPLETE, World

FIRST_SEED = 4000
"""The thresholds were set on seeds under 100."""
SLIPS = 0.1


class Ending(NamedTuple):
    interval: Span | None
    if_one_wrong: Span | None
    zero: bool
    settled: bool
    questions: int


def deterministic_ending(study: Study, expert: Chronicler) -> Ending:
    course = interviewed(study, expert)
    last = first_finding(*course[-1])
    zero = last.interview.estimand == NoEffect()
    return Ending(last.range, last.if_one_wrong, zero, last.settled, len(course) - 1)


def bayesian_ending(study: Study, expert: Chronicler) -> Ending:
    course = islice(bayesian.simulate(study, expert, REFRESH, ENOUGH_DRAWS), MOST_QUESTIONS + 1)
    asked, (_, last) = deque(enumerate(course), maxlen=1).pop()
    effect = last.effect if last.effect and last.effect.known else None
    zero = bool(effect and not effect.can_affect)
    return Ending(effect and effect.interval, last.if_one_wrong, zero, bool(effect), asked)


WORKSPACES = {"deterministic": deterministic_ending, "Bayesian": bayesian_ending}


def one_design(name: str, seed: int, ending: Callable[..., Ending]) -> list[float]:
    table, options, truth = SIMULATIONS[name](seed)
    if not table[QUERY.x].varies:  # All the clusters fell into one arm.
        return [np.nan, False, 0]
    cells = np.transpose([column.values for column in table.columns]).tolist()
    rows = [["" if np.isnan(cell) else cell for cell in row] for row in cells]
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "table.csv")).write_text(to_csv([table.names, *rows]))
        study = open_table(path).asking(QUERY).with_options(options)
    dates = dict.fromkeys(study.names, 0) | {"x": 1, "y": 2}
    arrows = [QUERY, *((cause, end) for cause in CONFOUNDERS.adjust for end in QUERY)]
    graph = Graph.of(((a, "->", b) for a, b in arrows), study.names)
    rng = np.random.default_rng(0)
    end = ending(study, Chronicler(graph, 1, rng, dates, confidence=DEFAULT_CONFIDENCE))
    return [holds(end.interval, truth) if end.interval else np.nan, end.settled, end.questions]


def designs(seeds: range, ending: Callable[..., Ending], jobs: int = -1) -> Iterator[list[object]]:
    for name in SIMULATIONS:
        runs = Parallel(jobs)(delayed(one_design)(name, seed, ending) for seed in seeds)
        covers, settled, questions = np.nanmean(runs, axis=0)
        yield [name, f"{covers:.1%}", f"{settled:.1%}", f"{questions:.1f}"]


def one_world(family: str, seed: int, ending: Callable[..., Ending]) -> list[float]:
    world = World(family, seed)
    with tempfile.TemporaryDirectory() as folder:
        study = deterministic.with_graph(study_of(world, Path(folder)))
    flawless, fallible = (
        replace(expert, confidence=DEFAULT_CONFIDENCE)
        for expert in (expert_on(world), expert_on(world, 1 - SLIPS, seed))
    )
    right, slipping = (ending(study, expert) for expert in (flawless, fallible))
    found = [
        holds(right.interval, world.effect),
        right.questions,
        holds(slipping.interval, world.effect),
        slipping.zero and world.effect != 0,
        slipping.questions,
        *(np.ptp(each.interval or 0) for each in (right, slipping)),
    ]
    # It never errs on whether X came before Y, which `if_one_wrong` holds fixed.
    stubborn = replace(fallible, persistent=True, seed=seed, sure_of={pair(*study.query)})
    return [*found, holds(ending(study, stubborn).if_one_wrong, world.effect)]


def slips(seeds: range, ending: Callable[..., Ending], jobs: int = -1) -> Iterator[list[object]]:
    every = []
    for family in (*COMPLETE, "all"):
        runs = every
        if family != "all":
            runs = Parallel(jobs)(delayed(one_world)(family, seed, ending) for seed in seeds)
            every += runs
        covers, asked, slipped, zeros, more, width, wider, stubborn = np.mean(runs, axis=0)
        shares = (f"{share:.1%}" for share in (slipped, zeros))
        yield [family, f"{covers:.1%}", asked, *shares, more, wider / width, f"{stubborn:.1%}"]


def run(quick: bool) -> None:
    seeds = range(FIRST_SEED, FIRST_SEED + (1 if quick else 200))
    for workspace, ending in WORKSPACES.items():
        header = ["design", "covers, if answered", "settled", "questions"]
        print_table(f"Designs, {workspace}", header, designs(seeds, ending))
        header = ["family", "covers", "questions", "covers, with slips", "false zeros", "questions"]
        header += ["width against no slips", "if one is wrong covers, errors persisting"]
        print_table(f"Worlds, {workspace}", header, slips(seeds, ending))
