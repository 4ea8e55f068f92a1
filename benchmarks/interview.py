"""The Bayesian interview: what each strategy gains from ten answers, and how fast an answer
lands."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from agfn.belief import Belief
from agfn.effects import slopes
from agfn.evidence import gather
from agfn.plan import Plan, Recipe
from agfn.rehearsal import rehearse, wrong_pairs
from agfn.results import Strategy
from agfn.target import Target
from agfn.training import trained
from app.methods import bayesian
from app.study import Study
from app.study.opening import with_table
from benchmarks.harness import print_table, timed
from benchmarks.sampler import simulated
from core.identification import Query
from core.knowledge import Knowledge
from core.simulation import LinearModel, SimulatedExpert, ancestral_graph

ANSWERS = 10


def setting(size: int, seed: int) -> tuple[LinearModel, Belief]:
    model, table = simulated(size, 200 + seed)
    plan = Plan(size / 8, seed=seed, recipe=Recipe.CHAINS)
    return model, Belief(trained(Target.of(gather(table), Knowledge()), plan), ())


def course(
    model: LinearModel,
    belief: Belief,
    accuracy: float,
    seed: int,
    strategy: Strategy,
    query: Query | None = None,
) -> list[Belief]:
    truth = ancestral_graph(model.graph, belief.nodes)
    expert = SimulatedExpert(truth, accuracy, np.random.default_rng(seed))
    return list(islice(rehearse(belief, expert, strategy, query), ANSWERS + 1))


def structure(tables: int) -> Iterator[list[object]]:
    strategies = Strategy.INFORMATION_GAIN, Strategy.CROSS_ENTROPY, Strategy.RANDOM
    for size in 10, 20:
        wrong: dict[float, list[list[float]]] = {0.9: [], 0.7: []}
        for seed in range(tables):
            model, first = setting(size, seed)
            truth = ancestral_graph(model.graph, first.nodes)
            for accuracy, rows in wrong.items():
                ends = (course(model, first, accuracy, seed, s)[-1] for s in strategies)
                rows.append([wrong_pairs(belief, truth) for belief in (first, *ends)])
        for accuracy, rows in wrong.items():
            yield [size, accuracy, *np.mean(rows, axis=0)]


def effect(tables: int, size: int = 15) -> Iterator[list[object]]:
    """The query is a random pair that is linked in truth, in a random direction."""
    strategies = Strategy.QUERY_AIMED, Strategy.INFORMATION_GAIN
    errors = []
    for seed in range(tables):
        model, first = setting(size, seed)
        rng = np.random.default_rng(seed)
        for repeat, edge in enumerate(rng.permutation(model.graph.edges)[:3]):
            query = Query(*map(str, rng.permutation(edge[::2])))
            truth = model.total_effects()[tuple(map(model.graph.index.get, query))]
            courses = (course(model, first, 0.9, 3 * seed + repeat, s, query) for s in strategies)
            errors.append(
                [[b.weights @ abs(slopes(b.sampler, query)[0] - truth) for b in c] for c in courses]
            )
    for strategy, means in zip(strategies, np.mean(errors, axis=0), strict=True):
        yield [strategy, *means[[0, 1, 2, 3, 5, 10]]]


def latency(seconds: float) -> Iterator[list[object]]:
    model, table = simulated(25, 300)
    a, _, b = model.graph.edges[0]
    study = bayesian.with_belief(with_table(Study(), table).asking(Query(a, b)), Plan(seconds))
    expert = SimulatedExpert(
        ancestral_graph(model.graph, table.names), 0.9, np.random.default_rng(0)
    )
    outlook, first = timed(bayesian.outlook, study)
    times = []
    for _ in range(ANSWERS):
        study = study.answered(expert.answer(*outlook.questions[0].pair))
        outlook, took = timed(bayesian.outlook, study)
        times.append(took)
    yield [25, 1000 * first, 1000 * np.median(times), 1000 * max(times)]


def run(quick: bool) -> None:
    tables = 1 if quick else 30
    header = ["variables", "π", "before", "information gain", "cross-entropy", "random"]
    print_table(
        f"Expected wrong pairs after ten answers, {tables} tables", header, structure(tables)
    )
    header = ["strategy", *(f"{count} answers" for count in (0, 1, 2, 3, 5, 10))]
    print_table(f"Expected effect error, 15 variables, {tables} tables", header, effect(tables))
    header = ["variables", "first view, ms", "median answer, ms", "slowest answer, ms"]
    print_table("From an answer to the next question", header, latency(3 if quick else 20))
