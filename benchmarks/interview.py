"""The plain posterior: what ten answers gain under each strategy, and how fast one lands."""

from collections import deque
from collections.abc import Iterator

import numpy as np

from agfn.posterior.results import Strategy
from agfn.sampling.plan import Plan
from agfn.target import DEFAULT_TEMPERATURE
from app.methods import bayesian, deterministic
from app.methods.trial import Measure, Terms, trials
from app.methods.truth import Truth
from app.study import Study
from app.study.opening import with_table
from benchmarks.harness import print_table, timed
from benchmarks.sampler import simulated
from core.graph.projection import ancestral_graph
from core.identification import Query
from core.simulation import SimulatedExpert

ANSWERS = 10
STRATEGIES = Strategy.INFORMATION_GAIN, Strategy.CROSS_ENTROPY, Strategy.RANDOM


def by_strategy(size: int, accuracy: float, seed: int) -> list[float]:
    """The wrong pairs before any answer, and after the last under each strategy."""
    model, table = simulated(size, seed)
    study = with_table(Study(), table).configured(temperature=DEFAULT_TEMPERATURE, seed=seed)
    terms = Terms(accuracy, runs=1, judgements=ANSWERS, seconds=size / 40, methods=STRATEGIES)
    trial = deque(trials(study, Truth.of(model.graph, study), terms)).pop()
    means = [curves[Measure.WRONG][0] for curves in trial.curves.values()]
    return [means[0][0], *(each[-1] for each in means)]


def structure(tables: int) -> Iterator[list[object]]:
    for size in 10, 20:
        for accuracy in 0.9, 0.7:
            wrong = [by_strategy(size, accuracy, 200 + seed) for seed in range(tables)]
            yield [size, accuracy, *np.mean(wrong, axis=0)]


def latency(seconds: float) -> Iterator[list[object]]:
    model, table = simulated(25, 300)
    a, _, b = model.graph.edges[0]
    study = bayesian.with_belief(with_table(Study(), table).asking(Query(a, b)), Plan(seconds))
    expert = SimulatedExpert(
        ancestral_graph(model.graph, table.names), 0.9, np.random.default_rng(0)
    )
    regression = deterministic.quick_regression(study)
    posterior, first = timed(bayesian.posterior, study, 0.9, regression)
    times = []
    for _ in range(ANSWERS):
        study = study.answered(*expert.reply(posterior.questions[0].question))
        posterior, took = timed(bayesian.posterior, study, 0.9, regression)
        times.append(took)
    yield [25, 1000 * first, 1000 * np.median(times), 1000 * max(times)]


def run(quick: bool) -> None:
    tables = 1 if quick else 10
    header = ["variables", "π", "before", *STRATEGIES]
    print_table(f"Wrong pairs after ten answers, {tables} tables", header, structure(tables))
    header = ["variables", "first view, ms", "median answer, ms", "slowest answer, ms"]
    print_table("From an answer to the next question", header, latency(3 if quick else 20))
