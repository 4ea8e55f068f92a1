"""The plain posterior: what ten answers gain under each strategy, and how fast one lands."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from agfn.posterior.belief import Belief
from agfn.posterior.effort import answer_chances
from agfn.posterior.questions import rank_questions
from agfn.posterior.results import Strategy
from agfn.posterior.simulation import (
    Interviewer,
    certain_of,
    following,
    simulate_interview,
    wrong_pairs,
)
from agfn.sampling.plan import Plan, Recipe
from agfn.sampling.training import trained
from agfn.score.evidence import gather
from agfn.space import NONE, sum_over_pairs, totals_by_relation
from agfn.target import Target
from app.methods import bayesian, deterministic
from app.study import Study
from app.study.opening import with_table
from benchmarks.harness import print_table, timed
from benchmarks.sampler import simulated
from core.graph import Graph
from core.graph.projection import ancestral_graph
from core.identification import Query
from core.interview.questions import (
    Question,
)
from core.knowledge.constraints import Knowledge
from core.simulation import LinearModel, SimulatedExpert

ANSWERS = 10
MEASURES = ("expected", "expected, among unlinked pairs", "of the summary graph")


def setting(size: int, seed: int) -> tuple[LinearModel, Belief]:
    model, table = simulated(size, 200 + seed)
    plan = Plan(size / 8, seed=seed, recipe=Recipe.CHAINS)
    return model, Belief(trained(Target.of(gather(table), Knowledge()), plan), ())


def clairvoyant(expert: SimulatedExpert) -> Interviewer:
    """Knows the truth, and asks whatever will leave the fewest wrong pairs.

    No real strategy can do this. It shows how much is to be gained by choosing the questions.
    """
    errs = answer_chances(expert.accuracy)

    def ask(belief: Belief) -> Question:
        truth = certain_of(expert.truth, belief.nodes)
        wrong = sum_over_pairs(belief.graphs, 1 - truth)
        totals = (totals_by_relation(belief.graphs, belief.weights * w) @ errs for w in (wrong, 1))
        left = (np.divide(*totals) * (truth @ errs)).sum(axis=-1)
        unasked = (ranked.question for ranked in rank_questions(belief))
        return min(unasked, key=lambda each: left[tuple(map(belief.nodes.index, each.pair))])

    return ask


def course(
    model: LinearModel,
    belief: Belief,
    accuracy: float,
    seed: int,
    strategy: Strategy | None,
) -> list[Belief]:
    """Without a strategy, the interviewer is clairvoyant."""
    truth = ancestral_graph(model.graph, belief.nodes)
    expert = SimulatedExpert(truth, accuracy, np.random.default_rng(seed))
    ask = following(strategy, None, expert)
    return list(
        islice(
            simulate_interview(belief, expert, ask if strategy else clairvoyant(expert)),
            ANSWERS + 1,
        )
    )


def errors(belief: Belief, truth: Graph) -> tuple[float, float, float]:
    """As in `MEASURES`."""
    true = certain_of(truth, belief.nodes)
    stray = np.triu(true[..., NONE] * (1 - belief.probabilities[..., NONE]), 1).sum()
    summary = np.triu((certain_of(belief.summary(), belief.nodes) != true).any(axis=-1)).sum()
    return wrong_pairs(belief, truth), stray, summary


def structure(tables: int) -> Iterator[list[object]]:
    strategies = Strategy.INFORMATION_GAIN, Strategy.CROSS_ENTROPY, Strategy.RANDOM, None
    for size in 10, 20:
        wrong: dict[float, list[object]] = {0.9: [], 0.7: []}
        for seed in range(tables):
            model, first = setting(size, seed)
            truth = ancestral_graph(model.graph, first.nodes)
            for accuracy, rows in wrong.items():
                ends = (course(model, first, accuracy, seed, s)[-1] for s in strategies)
                rows.append([errors(belief, truth) for belief in (first, *ends)])
        for accuracy, rows in wrong.items():
            for measure, means in zip(MEASURES, np.mean(rows, axis=0).T, strict=True):
                yield [size, accuracy, measure, *means]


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
    tables = 1 if quick else 30
    askers = ["information gain", "cross-entropy", "random", "clairvoyant"]
    header = ["variables", "π", "wrong pairs", "before", *askers]
    print_table(f"After ten answers, {tables} tables", header, structure(tables))
    header = ["variables", "first view, ms", "median answer, ms", "slowest answer, ms"]
    print_table("From an answer to the next question", header, latency(3 if quick else 20))
