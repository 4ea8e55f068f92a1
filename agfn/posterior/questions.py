"""What each question is worth. A strategy gives a value for every pair: more is better."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from agfn.posterior.belief import Belief
from agfn.posterior.effort import about_the_graph, answer_chances, bits_told
from agfn.posterior.results import NO_EFFECT, RESTS_ON, GraphEffects, RankedQuestion, Strategy
from agfn.score.bic import scores
from agfn.space import HIDDEN, relations, sum_over_pairs, totals_by_relation
from core.errors import InputError
from core.graph import Pair, pair
from core.interview.questions import (
    ConfoundingQuestion,
    LinkQuestion,
    OrderQuestion,
)
from core.knowledge.answers import DEFAULT_CONFIDENCE, SIDE_CLAIMS, Answer, Claim

WORTH_A_SHARE, WORTH_BITS = 0.02, 0.05
"""A question is worthwhile if it removes so much of the effect's variance, or tells so much."""


@dataclass(frozen=True)
class _Setting:
    belief: Belief
    by_graph: GraphEffects | None
    confidence: float
    seed: int

    @cached_property
    def expert(self) -> np.ndarray:
        return answer_chances(self.confidence)

    @cached_property
    def surprises(self) -> np.ndarray:
        """Each whole graph's effect less their mean, in standard deviations of the effect.

        Sampling error counts towards those, so once it dominates, no question is worth much.
        """
        if self.by_graph is None:
            raise InputError("Query-aimed questions need a cause and an outcome.")
        estimates, known = self.by_graph.estimates, ~np.isnan(self.by_graph.estimates)
        if not known.any():
            return np.zeros(len(known))
        gaps = np.where(known, estimates - estimates[known].mean(), 0)
        variance = np.mean(gaps**2 + np.nan_to_num(self.by_graph.errors) ** 2)
        return gaps / np.sqrt(max(variance, 1e-300))

    def value_of(self, truth: np.ndarray) -> float:
        """The share of the effect's variance that is removed by a yes or a no.

        `truth` is the chance, in each whole graph, that yes is right.
        """
        yes = truth * self.confidence + (1 - truth) * (1 - self.confidence)
        return float(np.mean(yes * self.surprises) ** 2 / max(yes.mean() * (1 - yes.mean()), 1e-12))


def rank_questions(
    belief: Belief,
    strategy: Strategy | None = None,
    by_graph: GraphEffects | None = None,
    confidence: float = DEFAULT_CONFIDENCE,
    seed: int = 0,
    asked: Iterable[Answer] | None = None,
    *,
    checklists: bool = False,
) -> list[RankedQuestion]:
    """Those not yet `asked`, best first. The default aims at the effect, if there is one."""
    strategy = strategy or (Strategy.QUERY_AIMED if by_graph else Strategy.INFORMATION_GAIN)
    asked = tuple(belief.log if asked is None else asked)
    if strategy is Strategy.INFORMATION_GAIN and belief.witness:
        return about_the_graph(belief, confidence, asked, checklists=checklists)
    setting = _Setting(belief, by_graph, confidence, seed)
    values, bits = _STRATEGIES[strategy](setting), _information_gain(setting)
    aimed = strategy is Strategy.QUERY_AIMED
    worthwhile = values >= WORTH_A_SHARE if aimed else bits >= WORTH_BITS

    done = {answer.pair for answer in asked if answer.claim not in SIDE_CLAIMS}
    ranked: list[RankedQuestion] = []
    if aimed and by_graph:
        ranked += _about_order(setting, by_graph, {answer.pair for answer in asked})
        spoken = {answer.pair for answer in asked if answer.claim is not Claim.BEFORE}
        ranked += _about_confounding(setting, by_graph, spoken)
        # How X and Y are linked is what the study is for, and nothing to ask the expert.
        done.add(pair(*by_graph.query))
        done |= {pair(*q.pair) for q in ranked if isinstance(q.question, ConfoundingQuestion)}

    nodes, is_open = belief.nodes, belief.draws.target.allowed.sum(axis=-1) > 1
    for a, b in sorted(combinations(range(len(nodes)), 2), key=lambda ab: -bits[ab]):
        if is_open[a, b] and (ends := pair(nodes[a], nodes[b])) not in done:
            link = LinkQuestion(ends)
            ranked.append(RankedQuestion(link, float(values[a, b]), bool(worthwhile[a, b])))
    return sorted(ranked, key=lambda each: (not each.worthwhile and aimed, -each.value))


def _about_order(
    setting: _Setting, by_graph: GraphEffects, done: set[Pair]
) -> Iterator[RankedQuestion]:
    (x, y), none = by_graph.query, by_graph.verdicts == NO_EFFECT
    for name in (name for name in (y, *by_graph.variables) if name not in by_graph.timing):
        earlier = none
        if name != y:
            adjusted = by_graph.adjusted[:, by_graph.variables.index(name)]
            # Where there is no effect, there is no set, and the answer could be either.
            earlier = np.where(none, adjusted[~none].sum() / max(1, (~none).sum()), adjusted)
        if pair(name, x) not in done:
            value = setting.value_of(earlier)
            yield RankedQuestion(OrderQuestion(name, x), value, value >= WORTH_A_SHARE)


def _about_confounding(
    setting: _Setting, by_graph: GraphEffects, done: set[Pair]
) -> Iterator[RankedQuestion]:
    """Whatever its value: the data can't see one behind an arrow, and a bend can pass for one."""
    belief, (x, y) = setting.belief, by_graph.query
    heads = {name for name, share in by_graph.unvouched.items() if share >= RESTS_ON}
    for name in sorted(heads | {y}):
        ends = belief.nodes.index(x), belief.nodes.index(name)
        if pair(x, name) not in done and belief.draws.target.allowed[*ends, HIDDEN]:
            hidden = relations(belief.whole_graphs, *ends) == HIDDEN
            rested_on, value = name in heads or hidden.mean() >= RESTS_ON, setting.value_of(hidden)
            question = ConfoundingQuestion(x, name)
            yield RankedQuestion(question, value, bool(rested_on or value >= WORTH_A_SHARE))


def _information_gain(setting: _Setting) -> np.ndarray:
    """The mutual information between the answer and the graph, in bits."""
    return bits_told(setting.belief.probabilities, setting.expert)


def _query_aimed(setting: _Setting) -> np.ndarray:
    """The share of the effect's variance that the answer is expected to remove."""
    graphs, surprises = setting.belief.whole_graphs, setting.surprises
    shifts = totals_by_relation(graphs, surprises / len(graphs)) @ setting.expert
    chances = totals_by_relation(graphs, np.full(len(graphs), 1 / len(graphs))) @ setting.expert
    return (shifts**2 / chances.clip(min=1e-12)).sum(axis=-1)


def _cross_entropy(setting: _Setting) -> np.ndarray:
    """The poster's rule as its authors compute it: the expected log belief after the answer."""
    belief, target = setting.belief, setting.belief.draws.target
    first, which = belief.draws.distinct
    log_belief = scores(belief.graphs[first], target.evidence)[which] / target.temperature
    log_belief += sum_over_pairs(belief.graphs, belief.answered)
    log_belief -= belief.weights @ log_belief
    marginals = totals_by_relation(belief.graphs, belief.weights).clip(min=0)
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
