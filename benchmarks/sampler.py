"""The sampler: accuracy against enumeration, agreement at scale, and the published baseline."""

from collections.abc import Iterator

import numpy as np
import torch

from agfn.gflownet.environment import Environment
from agfn.posterior.belief import Belief
from agfn.sampling.draws import Draws
from agfn.sampling.plan import Plan, Recipe
from agfn.sampling.training import train, trained
from agfn.score.bic import scores
from agfn.score.evidence import gather
from agfn.space import from_matrices
from agfn.target import Target
from benchmarks.harness import PUBLIC_DATA, print_table, timed
from core.knowledge.constraints import Knowledge
from core.simulation import LinearModel, random_dag, with_hidden_causes
from core.tables import Table
from core.tables.reading import read_table
from tests.notation import cases, table_with_covariance

REAL_TABLES = {
    "Auto MPG": "auto-mpg.data.mixed.max.3.categories.txt",
    "Red wine": "winequality-red.csv",
    "Sachs": "sachs.2005.continuous.txt",
}


def simulated(size: int, seed: int, hidden: bool = True) -> tuple[LinearModel, Table]:
    """500 rows from a graph with 1.25 arrows a variable, and a hidden cause for every five."""
    rng = np.random.default_rng(seed)
    graph = with_hidden_causes(random_dag(size, size * 5 // 4, rng), hidden * size // 5, rng)
    model = LinearModel.random(graph, rng)
    return model, model.sample(500, rng)


def case_target(case: dict) -> Target:
    table = table_with_covariance(case["nodes"], case["covariance"], case["rows"])
    return Target.of(gather(table), Knowledge())


def pair_error(case: dict, sampler: Draws) -> float:
    found = Belief(sampler, ()).probabilities
    return max(
        np.abs(found[tuple(map(case["nodes"].index, p["pair"]))] - exact).max()
        for p in case["pairs"]
        for exact in [[p["none"], p["->"], p["<-"], p["<->"]]]
    )


def reachable(size: int) -> np.ndarray:
    """Every graph that the masks allow, packed."""
    environment = Environment(np.ones((size, size, 4), bool), torch.device("cpu"))
    states, found = environment.start(1), []
    while len(states.arrows):
        found.append(from_matrices(states.arrows.bool().numpy(), states.hidden.bool().numpy()))
        rows, actions = environment.legal(states)[:, :-1].nonzero().T
        places = 1 << torch.arange(environment.stop)
        codes = (environment.taken(states.arrows, states.hidden).long() @ places)[rows] + places[
            actions
        ]
        first = np.unique(codes, return_index=True)[1]
        states = environment.step(states[rows[first]], actions[first])
    return np.concatenate(found)


def total_variation(sampler: Draws) -> float:
    first, which = sampler.distinct
    evidence, graphs = sampler.target.evidence, sampler.pooled
    normaliser = np.logaddexp.reduce(scores(reachable(len(evidence.nodes)), evidence) / 2)
    exact = np.exp(scores(graphs[first], evidence) / 2 - normaliser)
    return 1 - np.minimum(exact, np.bincount(which) / len(which)).sum()


def accuracy(seconds: float) -> Iterator[list[object]]:
    plans = {recipe.value: Plan(seconds, recipe=recipe) for recipe in Recipe}
    plans["policy, learned backward"] = Plan(seconds, recipe=Recipe.POLICY, learn_backward=True)
    for number, case in enumerate(cases("posterior")[1:4], 2):
        size = len(case["nodes"])
        for name, plan in plans.items():
            sampler = trained(case_target(case), plan)
            distance = total_variation(sampler) if size <= 5 else ""
            yield [number, size, name, sampler.seconds, pair_error(case, sampler), distance]


def time_to_accuracy() -> Iterator[list[object]]:
    for number, case in enumerate(cases("posterior")[1:4], 2):
        good = (s for s in train(case_target(case), Plan(25)) if pair_error(case, s) <= 0.05)
        yield [number, len(case["nodes"]), next(good).seconds]


def agreement(size: int, seconds: float, tables: int, recipe: Recipe) -> list[object]:
    gaps, times = [], []
    for seed in range(100, 100 + tables):
        target = Target.of(gather(simulated(size, seed)[1]), Knowledge())
        runs = [timed(trained, target, Plan(seconds, seed=k, recipe=recipe)) for k in (1, 2)]
        first, second = (Belief(sampler, ()).probabilities for sampler, _ in runs)
        gaps.append(np.abs(first - second).max())
        times += [took for _, took in runs]
    met = f"{sum(gap <= 0.1 for gap in gaps)} of {tables}"
    return [size, recipe, seconds, np.mean(times), met, np.median(gaps), max(gaps)]


def real_tables(seconds: float) -> Iterator[list[object]]:
    for name, file in REAL_TABLES.items():
        table = read_table(PUBLIC_DATA / "tables" / file)[0]
        belief = Belief(trained(Target.of(gather(table), Knowledge()), Plan(seconds)), ())
        shape = len(belief.nodes), table.rows, len(belief.summary().edges)
        yield [name, *shape, belief.draws.seconds, belief.disagreement, belief.ess]


def run(quick: bool) -> None:
    header = ["case", "variables", "recipe", "seconds", "largest pair error", "total variation"]
    print_table("Against the exact posterior", header, accuracy(2 if quick else 25))
    print_table(
        "The default's time to within 0.05", ["case", "variables", "seconds"], time_to_accuracy()
    )
    settings = [(20, 12, Recipe.GUIDED), (20, 12, Recipe.CHAINS), (30, 25, Recipe.GUIDED)]
    rows = (
        agreement(size, 3 if quick else seconds, 1 if quick else 10, recipe)
        for size, seconds, recipe in settings
    )
    header = ["variables", "recipe", "limit, s", "mean, s", "within 0.1", "median gap", "largest"]
    print_table("Two seeds on one table", header, rows)
    if PUBLIC_DATA.is_dir():
        header = ["table", "variables", "rows", "edges", "seconds", "gap", "effective draws"]
        print_table("Real tables", header, real_tables(2 if quick else 120))
