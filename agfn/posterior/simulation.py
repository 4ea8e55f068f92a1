"""The Bayesian interview with a simulated expert."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from agfn.posterior.belief import ENOUGH_SAMPLES, Belief, replaces
from agfn.posterior.effects import Subject, graph_effects
from agfn.posterior.questions import rank_questions
from agfn.posterior.results import Strategy
from agfn.sampling.plan import Plan, Recipe
from agfn.sampling.training import trained
from agfn.space import pack, shares_by_relation
from core.graph import Graph
from core.interview.questions import (
    Question,
)
from core.simulation import SimulatedExpert

REFRESH = Plan(seconds=1, recipe=Recipe.CHAINS)

Interviewer = Callable[[Belief], Question | None]
"""Picks the next question, for as long as there is one."""


def following(
    strategy: Strategy | None, subject: Subject | None, expert: SimulatedExpert
) -> Interviewer:
    """Once no question would change the effect, it goes on to the rest of the graph."""
    seed = int(expert.rng.integers(2**31))

    def ask(belief: Belief) -> Question | None:
        by_graph = graph_effects(belief, subject) if subject else None
        questions = rank_questions(belief, strategy, by_graph, expert.accuracy, seed)
        aimed = by_graph and strategy in (None, Strategy.QUERY_AIMED)
        if aimed and not any(each.worthwhile for each in questions):
            questions = rank_questions(belief, confidence=expert.accuracy)
        return questions[0].question if questions else None

    return ask


def simulate_interview(
    belief: Belief, expert: SimulatedExpert, ask: Interviewer, refresh: Plan = REFRESH
) -> Iterator[Belief]:
    """The belief before any question, and after each.

    Nobody watches one run closely, so the sample is drawn again only once it has worn thin.
    """
    drawn = belief.ess
    yield belief
    while question := ask(belief):
        belief = Belief(belief.draws, (*belief.log, *expert.reply(question)))
        if belief.stale and belief.ess < min(ENOUGH_SAMPLES, drawn / 5):
            target = replace(belief.draws.target, answered=belief.answered)
            fresh = trained(target, refresh, belief.draws)
            if replaces(fresh, belief.draws, belief.log):
                belief = Belief(fresh, belief.log)
            drawn = belief.ess
        yield belief


def certain_of(graph: Graph, nodes: tuple[str, ...]) -> np.ndarray:
    """[a, b, relation]: the probabilities of a belief that holds this graph alone."""
    return shares_by_relation(pack(Graph.of(graph.edges, nodes))[None])


def wrong_pairs(belief: Belief, truth: Graph) -> float:
    """How many pairs a graph drawn from the belief is expected to get wrong."""
    right = (belief.probabilities * certain_of(truth, belief.nodes)).sum(axis=-1)
    return float(np.triu(1 - right, 1).sum())
