"""The Bayesian interview with a simulated expert."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from agfn.belief import ENOUGH_SAMPLES, Belief, replaces
from agfn.plan import Plan, Recipe
from agfn.questions import rank_questions
from agfn.results import Strategy
from agfn.training import trained
from core.answers import relation_in
from core.graph import Graph
from core.identification import Query
from core.simulation import SimulatedExpert

REFRESH = Plan(seconds=1, recipe=Recipe.CHAINS)


def rehearse(
    belief: Belief, expert: SimulatedExpert, strategy: Strategy | None, query: Query | None
) -> Iterator[Belief]:
    """The belief before any question, and after each, for as long as there are pairs to ask.

    Nobody watches one run closely, so the sample is drawn again only once it has worn thin.
    """
    seed = int(expert.rng.integers(2**31))
    drawn = belief.ess
    yield belief
    while questions := rank_questions(belief, strategy, query, expert.accuracy, seed):
        belief = Belief(belief.sampler, (*belief.answers, expert.answer(*questions[0].pair)))
        if belief.stale and belief.ess < min(ENOUGH_SAMPLES, drawn / 5):
            target = replace(belief.sampler.target, answered=belief.answered)
            fresh = trained(target, REFRESH, belief.sampler)
            if replaces(fresh, belief.sampler, belief.answers):
                belief = Belief(fresh, belief.answers)
            drawn = belief.ess
        yield belief


def wrong_pairs(belief: Belief, truth: Graph) -> float:
    """How many pairs a graph drawn from the belief is expected to get wrong."""
    pairs = combinations(enumerate(belief.nodes), 2)
    chances = belief.probabilities
    return float(sum(1 - chances[i, j, relation_in(truth, a, b)] for (i, a), (j, b) in pairs))
