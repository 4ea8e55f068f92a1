"""What each pair is worth asking about. A strategy gives a value for every pair: more is better."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from agfn.posterior.belief import Belief
from agfn.posterior.effects import slopes
from agfn.posterior.results import Question, Strategy
from agfn.score.bic import scores
from agfn.space import sum_over_pairs, totals_by_relation
from core.errors import InputError
from core.graph import pair
from core.identification import Query
from core.knowledge.answers import DEFAULT_CONFIDENCE, Relation


@dataclass(frozen=True)
class _Setting:
    belief: Belief
    query: Query | None
    expert: np.ndarray
    """[truth, answer]: the chance of each answer."""
    seed: int


def rank_questions(
    belief: Belief,
    strategy: Strategy | None = None,
    query: Query | None = None,
    confidence: float = DEFAULT_CONFIDENCE,
    seed: int = 0,
) -> list[Question]:
    """The pairs not yet asked about, best first. The default aims at the query, if there is one."""
    strategy = strategy or (Strategy.QUERY_AIMED if query else Strategy.INFORMATION_GAIN)
    setting = _Setting(belief, query, answer_chances(confidence), seed)
    values, bits = _STRATEGIES[strategy](setting), _information_gain(setting)
    worthwhile = values >= 0.02 if strategy is Strategy.QUERY_AIMED else bits >= 0.05

    asked = {answer.pair for answer in belief.answers}
    is_open = belief.draws.target.allowed.sum(axis=-1) > 1
    nodes = belief.nodes
    pairs = sorted(combinations(range(len(nodes)), 2), key=lambda ab: (-values[ab], -bits[ab]))
    return [
        Question((nodes[a], nodes[b]), float(values[a, b]), bool(worthwhile[a, b]))
        for a, b in pairs
        if is_open[a, b] and pair(nodes[a], nodes[b]) not in asked
    ]


def answer_chances(confidence: float) -> np.ndarray:
    """[truth, answer], for an expert who is right with chance `confidence`."""
    return np.where(np.eye(len(Relation), dtype=bool), confidence, (1 - confidence) / 3)


def _information_gain(setting: _Setting) -> np.ndarray:
    """The mutual information between the answer and the graph, in bits."""

    def entropy(chances: np.ndarray) -> np.ndarray:
        return -(chances * np.log2(chances.clip(min=1e-300))).sum(axis=-1)

    answers = setting.belief.probabilities @ setting.expert
    return (entropy(answers) - entropy(setting.expert[0])).clip(min=0)


def _query_aimed(setting: _Setting) -> np.ndarray:
    """The share of the effect's variance that the answer is expected to remove.

    Sampling error counts towards that variance, so once it dominates, no question is worth much.
    """
    belief = setting.belief
    if setting.query is None:
        raise InputError("Query-aimed questions need a cause and an outcome.")
    fitted, resampled, _ = slopes(belief.draws, setting.query)
    mean = belief.weights @ fitted
    variance = belief.weights @ ((fitted - mean) ** 2 + (resampled - fitted) ** 2)
    shifts = totals_by_relation(belief.graphs, belief.weights * (fitted - mean)) @ setting.expert
    chances = (belief.probabilities @ setting.expert).clip(min=1e-12)
    return (shifts**2 / chances).sum(axis=-1) / max(variance, 1e-300)


def _cross_entropy(setting: _Setting) -> np.ndarray:
    """The poster's rule as its authors compute it: the expected log belief after the answer."""
    belief, target = setting.belief, setting.belief.draws.target
    first, which = belief.draws.distinct
    log_belief = scores(belief.graphs[first], target.evidence)[which] / target.temperature
    log_belief += sum_over_pairs(belief.graphs, belief.answered)
    log_belief -= belief.weights @ log_belief
    marginals = belief.probabilities
    reweighting = marginals[..., None] * setting.expert
    totals = totals_by_relation(belief.graphs, belief.weights * log_belief)
    expected = (totals[..., None] * reweighting).sum(axis=-2)
    expected /= (marginals[..., None] * reweighting).sum(axis=-2).clip(min=1e-300)
    return (expected * reweighting.sum(axis=-2)).sum(axis=-1)


def _random(setting: _Setting) -> np.ndarray:
    size = len(setting.belief.nodes)
    return np.random.default_rng(setting.seed).random((size, size))


_STRATEGIES: dict[Strategy, Callable[[_Setting], np.ndarray]] = {
    Strategy.QUERY_AIMED: _query_aimed,
    Strategy.INFORMATION_GAIN: _information_gain,
    Strategy.CROSS_ENTROPY: _cross_entropy,
    Strategy.RANDOM: _random,
}
