"""The sampler: accuracy against enumeration, convergence, and what the policy adds."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from agfn.posterior.belief import AGREEMENT, Belief
from agfn.sampling.draws import Draws, disagreement
from agfn.sampling.plan import Plan, Recipe
from agfn.sampling.training import train, trained
from agfn.score.bic import scores
from agfn.score.evidence import gather
from agfn.target import Target
from benchmarks.harness import PUBLIC_DATA, print_table
from core.knowledge.constraints import Knowledge
from core.simulation import LinearModel, random_dag, with_hidden_causes
from core.tables import Table
from tests.notation import cases
from tests.posteriors import case_target, every_graph, pair_error

NHEFS = "qsmk wt82_71 sex race age education smokeintensity smokeyrs exercise active wt71"
REAL_TABLES = {
    "Sachs": ("sachs.2005.continuous.txt", ""),
    "Red wine": ("winequality-red.csv", ""),
    "NHEFS": ("nhefs.csv", NHEFS),
    "Pima": ("pima-diabetes.txt", ""),
}
"""Each one's file, and its columns if not all."""
SEEDS = range(100, 105)
LEVELS = 0.25, 0.1, 0.05
"""Of the gap between two seeds."""


def simulated(size: int, seed: int, hidden: bool = True) -> tuple[LinearModel, Table]:
    """500 rows from a graph with 1.25 arrows a variable, and a hidden cause for every five."""
    rng = np.random.default_rng(seed)
    graph = with_hidden_causes(random_dag(size, size * 5 // 4, rng), hidden * size // 5, rng)
    model = LinearModel.random(graph, rng)
    return model, model.sample(500, rng)


def simulated_target(size: int, seed: int = SEEDS[0]) -> Target:
    return Target.of(gather(simulated(size, seed)[1]), Knowledge())


def real_target(name: str, temperature: float | None = None) -> Target:
    """As the application makes it. Only this needs more than numpy, numba and torch."""
    from app.methods import bayesian
    from app.study import Study
    from core.tables.reading import read_table

    file, columns = REAL_TABLES[name]
    table = read_table(PUBLIC_DATA / "tables" / file)[0]
    if columns:
        table = Table(tuple(table[column] for column in columns.split()))
    return bayesian.target(Study(table=table).configured(temperature=temperature))


def convergence(name: str, target: Target, seconds: float, seeds: Sequence[int]) -> list[object]:
    runs = [trained(target, Plan(seconds, "cpu", seed)) for seed in seeds]
    # The first round from which the runs stay within the agreement that "converged" asks for.
    apart = [np.flatnonzero(np.r_[1, draws.curve[:, -1]] > AGREEMENT)[-1] for draws in runs]
    times = [np.r_[draws.curve[:, 0], np.inf][k] for draws, k in zip(runs, apart, strict=True)]
    converged = sum(Belief(draws, ()).converged for draws in runs)
    gap = max(disagreement(a.shares, b.shares) for a, b in combinations(runs, 2))
    accepted = np.mean([draws.policy.accepted for draws in runs])
    figures = np.median(times), np.median([draws.seconds for draws in runs]), gap, accepted
    return [name, target.evidence.rows, f"{converged} of {len(runs)}", *figures]


def total_variation(draws: Draws) -> float:
    first, which = draws.distinct
    evidence = draws.target.evidence
    normaliser = np.logaddexp.reduce(scores(every_graph(len(evidence.nodes)), evidence) / 2)
    exact = np.exp(scores(draws.pooled[first], evidence) / 2 - normaliser)
    return 1 - np.minimum(exact, np.bincount(which) / len(which)).sum()


def accuracy(seconds: float) -> Iterator[list[object]]:
    for number, case in enumerate(cases("posterior")[1:4], 2):
        size = len(case["nodes"])
        for recipe in Recipe:
            draws = trained(case_target(case), Plan(seconds, "cpu", SEEDS[0], recipe))
            distance = total_variation(draws) if size <= 5 else ""
            yield [number, size, recipe, draws.seconds, pair_error(case, draws.pooled), distance]


def policy_alone(size: int, seconds: float, seeds: Sequence[int]) -> list[object]:
    errors = []
    for seed in seeds:
        target = simulated_target(size, seed)
        belief = trained(target, Plan(seconds, "cpu", seed + 1))
        own = trained(target, Plan(seconds, "cpu", seed, Recipe.POLICY))
        errors.append(disagreement(own.shares, belief.shares))
    return [size, seconds, np.median(errors), max(errors)]


class History(NamedTuple):
    """A sampler's pair probabilities after each round."""

    seconds: np.ndarray
    shares: np.ndarray
    mean_log_density: float
    """Of its last sample. It is lower where a heavy mode was missed."""

    def at(self, seconds: float) -> np.ndarray:
        return self.shares[max(0, np.searchsorted(self.seconds, seconds, "right") - 1)]


def history(target: Target, plan: Plan) -> History:
    seconds, shares = [], []
    for draws in train(target, plan):
        seconds.append(draws.seconds)
        shares.append(draws.shares)
    mean_log_density = (
        scores(draws.pooled[::20].copy(), target.evidence).mean() / target.temperature
    )
    return History(np.array(seconds), np.array(shares), mean_log_density)


def gaps_at(histories: Sequence[History], seconds: float) -> list[float]:
    """Of each pair of seeds."""
    return [disagreement(*pair) for pair in combinations((c.at(seconds) for c in histories), 2)]


def time_to_agree(histories: Sequence[History], level: float, summary: Callable) -> float:
    """The time after which that summary of the seeds' gaps stays within the level."""
    since = np.inf
    for moment in np.sort(np.concatenate([each.seconds for each in histories]))[::-1]:
        if summary(gaps_at(histories, moment)) > level:
            break
        since = moment
    return since


def race(name: str, target: Target, seconds: float, seeds: Sequence[int]) -> Iterator[list[object]]:
    for recipe in Recipe.GUIDED, Recipe.CHAINS:
        histories = [history(target, Plan(seconds, "cpu", seed, recipe)) for seed in seeds]
        row: list[object] = [name, seconds, recipe]
        for summary in np.median, max:
            row += [time_to_agree(histories, level, summary) for level in LEVELS]
            row.append(summary(gaps_at(histories, seconds)))
        yield [*row, f"{np.mean([each.mean_log_density for each in histories]):.1f}"]


def races(quick: bool) -> Iterator[list[object]]:
    seeds = SEEDS[:2] if quick else SEEDS
    for size, seconds in ((10, 4),) if quick else ((10, 6), (20, 12), (30, 16)):
        yield from race(f"{size} simulated", simulated_target(size), seconds, seeds)
    for name, seconds in (("Sachs", 8), ("Red wine", 20)) * (PUBLIC_DATA.is_dir() and not quick):
        yield from race(name, real_target(name, temperature=2), seconds, seeds)


def run(quick: bool) -> None:
    header = ["case", "variables", "recipe", "seconds", "largest pair error", "total variation"]
    print_table("Against the exact posterior", header, accuracy(1 if quick else 4))
    settings = [(10, 5, SEEDS[:1])] if quick else [(10, 5, SEEDS[:3]), (20, 20, SEEDS[:3])]
    header = ["variables", "seconds", "median gap", "largest"]
    print_table("The policy alone", header, (policy_alone(*each) for each in settings))
    if PUBLIC_DATA.is_dir():
        names, seeds = (["Sachs"], SEEDS[:2]) if quick else (REAL_TABLES, SEEDS)
        rows = (convergence(name, real_target(name), 10 if quick else 30, seeds) for name in names)
        header = ["table", "rows counted", "converged", "after, s", "stopped, s"]
        print_table("The default", [*header, "largest gap of two seeds", "accepted"], rows)
    header = ["table", "limit, s", "recipe"]
    for pair in "median pair", "worst pair":
        header += [*(f"{pair} within {level}, s" for level in LEVELS), "its last gap"]
    header.append("mean log density")
    print_table("Time until two seeds agree", header, races(quick))
