"""The default belief on realistic tables: its graph, its calibration and its effect."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from agfn.posterior.belief import Belief
from agfn.posterior.results import Strategy
from agfn.posterior.simulation import certain_of, following, simulate_interview, wrong_pairs
from agfn.sampling.plan import Plan, Recipe
from app.methods import bayesian, deterministic
from app.study import Study
from app.study.opening import open_table
from benchmarks.harness import PUBLIC_DATA, print_table
from benchmarks.worlds import first_finding
from core.formats import read_graph
from core.graph import Graph
from core.graph.projection import ancestral_graph
from core.simulation import SimulatedExpert
from tests.experts import expert_on, study_of
from tests.worlds import COMPLETE, World

FIRST_SEED = 100
"""The constants were chosen on lower ones."""
COUNTS = 0, 10, 20, 40
ACCURACY = 0.9
MOST_QUESTIONS = 40
FIRST, REFRESH = Plan(2, recipe=Recipe.CHAINS), Plan(0.15, recipe=Recipe.CHAINS)


def believed(world: World, temperature: float | None = None) -> Study:
    with tempfile.TemporaryDirectory() as folder:
        study = study_of(world, Path(folder)).configured(temperature=temperature)
    return bayesian.with_belief(study, FIRST)


def course(study: Study, truth: Graph, seed: int) -> list[Belief]:
    """After each of `COUNTS` answers, to questions chosen by information gain."""
    expert = SimulatedExpert(truth, ACCURACY, np.random.default_rng(seed))
    ask = following(Strategy.INFORMATION_GAIN, None, expert)
    beliefs = simulate_interview(bayesian.belief(study), expert, ask, REFRESH)
    return [each for count, each in enumerate(islice(beliefs, COUNTS[-1] + 1)) if count in COUNTS]


def by_pair(table: np.ndarray) -> np.ndarray:
    return table[np.triu_indices(len(table), 1)]


def calibration_error(chances: np.ndarray, truths: np.ndarray) -> float:
    bins = np.minimum(10 * chances.ravel(), 9).astype(int)
    return float(np.abs(np.bincount(bins, (chances - truths).ravel())).sum() / bins.size)


def graph_rows(name: str, runs: Sequence[tuple[Graph, list[Belief]]]) -> Iterator[list[object]]:
    for step, count in enumerate(COUNTS):
        figures, chances, truths = [], [], []
        for truth, beliefs in runs:
            belief = beliefs[step]
            true, shown = (by_pair(certain_of(g, belief.nodes)) for g in (truth, belief.summary()))
            links = true[:, 1:].sum()
            # With no data, each link not asked about is wrong, and so is each wrong answer.
            alone = links * (1 - count / len(true)) + (1 - ACCURACY) * count
            wrong, found = (shown != true).any(axis=1).sum(), (shown * true)[:, 1:].sum()
            figures.append([wrong, found, wrong_pairs(belief, truth), alone])
            chances.append(by_pair(belief.probabilities))
            truths.append(true)
        error = calibration_error(np.concatenate(chances), np.concatenate(truths))
        yield [name, count, *np.mean(figures, axis=0), error]


def sachs(experts: int, samples: int = 4) -> Iterator[list[object]]:
    """Chance decides how the summary turns a link that the data leaves even, so seeds vary too."""
    study = open_table(PUBLIC_DATA / "tables" / "sachs.2005.continuous.txt")
    truth = read_graph(PUBLIC_DATA / "graphs" / "sachs.2005.ground.truth.graph.txt").graph
    seeded = (study.configured(seed=FIRST_SEED + k) for k in range(samples))
    studies = [bayesian.with_belief(each, replace(FIRST, seconds=5)) for each in seeded]
    courses = (course(studies[k % samples], truth, FIRST_SEED + k) for k in range(experts))
    yield from graph_rows("Sachs", [(truth, beliefs) for beliefs in courses])


def graphs(family: str, seeds: range, temperature: float | None = None) -> Iterator[list[object]]:
    runs = []
    for seed in seeds:
        world = World(family, seed)
        study = believed(world, temperature)
        truth = ancestral_graph(expert_on(world).truth, bayesian.belief(study).nodes)
        runs.append((truth, course(study, truth, seed)))
    yield from graph_rows(f"{family}, plain" if temperature else family, runs)


def last_intervals(world: World) -> tuple[int, tuple[float, float], tuple[float, float]]:
    """The Bayesian questions that a flawless expert is asked, and both methods' last intervals."""
    study, expert = believed(world), expert_on(world)
    *_, (answered, found) = deterministic.simulate(study, expert)
    other = first_finding(answered, found).range
    assert other is not None
    *_, (study, last) = islice(bayesian.simulate(study, expert, REFRESH), MOST_QUESTIONS + 1)
    effect = last.effect
    return len(study.log), effect.interval if effect.known else (np.nan, np.nan), other


def effects(family: str, seeds: range) -> list[object]:
    rows = []
    for seed in seeds:
        world = World(family, seed)
        asked, ours, theirs = last_intervals(world)
        covers = (low <= world.effect <= high for low, high in (ours, theirs))
        rows.append([asked, *covers, np.ptp(ours), np.ptp(theirs)])
    asked, covered, theirs_covered, width, their_width = np.nanmean(rows, axis=0)
    return [family, asked, covered, theirs_covered, width / their_width]


def run(quick: bool) -> None:
    families = ("curved",) if quick else COMPLETE
    seeds = range(FIRST_SEED, FIRST_SEED + (1 if quick else 12))

    def all_graphs() -> Iterator[list[object]]:
        if PUBLIC_DATA.is_dir() and not quick:
            yield from sachs(60)
        for family in families:
            yield from graphs(family, seeds)
        for family in () if quick else ("textbook", "curved"):
            yield from graphs(family, seeds, temperature=2)

    header = ["table", "answers", "wrong in the summary", "true links shown", "expected wrong"]
    print_table("Wrong pairs", [*header, "the expert alone", "calibration error"], all_graphs())
    seeds = range(FIRST_SEED, FIRST_SEED + (1 if quick else 20))
    header = ["family", "questions", "covers", "the deterministic covers", "ratio of the widths"]
    print_table("The effect", header, (effects(family, seeds) for family in families))
