"""The course of an interview: what a method holds as the expert's judgements add up."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from agfn.posterior.results import Strategy
from agfn.sampling.plan import Plan, Recipe
from app.methods import bayesian, bayesian_effect, deterministic
from app.methods.bayesian import Posterior
from app.methods.simulated_review import simulated_review
from app.study import Origin, Start, Study, Workspace
from core.effects import Estimator, Scale
from core.effects.estimate import estimate
from core.errors import InputError
from core.graph import Graph
from core.identification.estimand import BackDoor, Estimand, NoEffect
from core.interview.assumptions import Assumptions
from core.interview.interview import Interview
from core.interview.quick_regression import QuickFit, QuickRegression
from core.interview.summary import Span, Summary, WeightedEstimand
from core.simulation import SimulatedExpert

type Method = Workspace | Strategy
"""A strategy stands for the Bayesian workspace, asking by it about one pair at a time."""

REFRESH = Plan(0.1, recipe=Recipe.CHAINS, cores=2, repeatable=True)
"""One round of the chains. It is the same work on any machine, so a seed fixes the result."""
ENOUGH_DRAWS = 30
"""A share of so many has a standard error under 0.1, enough to pick a pair's likeliest relation."""


class Reported(NamedTuple):
    value: float
    interval: Span


class Held(NamedTuple):
    """The graph that a method would export, and its effect if it has one."""

    study: Study
    graph: Graph
    effect: Reported | None = None
    assumptions: Assumptions = Assumptions()


def course(method: Method, study: Study, expert: SimulatedExpert, budget: int) -> Iterator[Held]:
    """After 0, 1, ... `budget` judgements, each of which is one answer in the log.

    A checklist tells once it is handed in, and the last is cut short. An answer that is refused
    still costs a judgement. A method that has nothing more to ask stays where it is.
    """
    cards = by_cards(method, study, expert)
    yield (held := next(cards))
    while budget and (after := next(cards, None)):
        logged = len(held.study.log)
        cost = max(1, len(after.study.log) - logged)
        if cost > budget:
            cut = replace(held.study, log=after.study.log[: logged + budget])
            after, cost = next(by_cards(method, cut.asking(after.study.query), expert)), budget
        yield from [held] * (cost - 1)
        budget -= cost
        yield (held := after if after.study.query else after._replace(effect=held.effect))
    yield from [held] * budget


def by_cards(method: Method, study: Study, expert: SimulatedExpert) -> Iterator[Held]:
    """Before any card, and after each. Once any effect is settled, it goes on to the graph."""
    for held in _workspace(method, study, expert):
        yield held
    whole = held.study.asking(None)
    # The belief of a wide table holds only what is near the query, and so can't go on without it.
    if study.query and whole.sampler_inputs == held.study.sampler_inputs:
        yield from islice(_workspace(method, whole, expert), 1, None)


def without_data(study: Study) -> Held:
    """What the answers come to by themselves."""
    bare = Study(given=Start(Graph(study.variables), Origin.DRAWN), log=study.log)
    return Held(study, deterministic.resolve(replace(bare, knowledge=study.knowledge)).graph)


def held_by_deterministic(study: Study, now: Interview, regression: QuickRegression | None) -> Held:
    """Until the effect is settled, its interval spans all that further answers could lead to."""
    summary = _quick_summary(study, now.estimands, regression)
    effect = None
    if span := summary.range:
        values = summary.values[: 1 if now.estimand else None, 0]
        known = values[~np.isnan(values)]
        effect = Reported(float(known.mean()), span) if len(known) else None
    return Held(study, now.state.graph, effect, now.assumptions)


def held_by_bayesian(study: Study, now: Posterior, regression: QuickRegression | None) -> Held:
    estimands = bayesian_effect.weighted(now.by_graph) if now.by_graph else ()
    summary = _quick_summary(study, estimands, regression)
    effect = Reported(summary.mean, summary.interval) if summary.known else None
    return Held(study, now.summary, effect, now.assumptions)


def quick_fit(study: Study, estimand: Estimand, regression: QuickRegression) -> QuickFit | None:
    """Both methods and the truth are fitted alike, so that they differ only in their estimands."""
    if isinstance(estimand, NoEffect):
        return QuickFit(0, 0)
    if isinstance(estimand, BackDoor):
        return regression.adjusting(estimand.adjust).fit
    outcome = replace(study.options.outcome, scale=Scale.DIFFERENCE)
    options = replace(study.options, estimator=Estimator.LINEAR, outcome=outcome)
    try:
        effect = _estimate(study.require_table(), study.require_query(), estimand, options)
    except InputError:
        return None
    return QuickFit(effect.estimate, effect.error)


_estimate = lru_cache(maxsize=16)(estimate)


def _workspace(method: Method, study: Study, expert: SimulatedExpert) -> Iterator[Held]:
    regression = deterministic.quick_regression(study)
    if method is not Workspace.DETERMINISTIC:
        alone = isinstance(method, Strategy)
        study = study.configured(strategy=method) if alone else study
        steps = bayesian.simulate(study, expert, REFRESH, ENOUGH_DRAWS, pair_by_pair=alone)
        for each, posterior in steps:
            yield held_by_bayesian(each, posterior, regression)
    elif study.reviews_graph:
        for each, review in simulated_review(study, expert):
            yield Held(each, review.state.graph, None, review.assumptions)
    else:
        for each, finding in deterministic.simulate(study, expert, regression):
            yield held_by_deterministic(each, finding.interview, regression)


def _quick_summary(
    study: Study, estimands: Sequence[WeightedEstimand], regression: QuickRegression | None
) -> Summary:
    def fitted(each: WeightedEstimand) -> WeightedEstimand:
        if each.quick_fit or not (each.estimand and regression):
            return each
        return each._replace(quick_fit=quick_fit(study, each.estimand, regression))

    return Summary.of([*map(fitted, estimands)], None, Scale.DIFFERENCE)
