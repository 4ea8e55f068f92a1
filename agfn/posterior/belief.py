"""The belief: the sampler's graphs, weighted by the answers that have come since it drew them."""

from collections.abc import Iterable
from functools import cached_property
from itertools import combinations, pairwise

import numpy as np

from agfn.sampling.draws import Draws, disagreement
from agfn.space import (
    NONE,
    is_ancestral_at,
    set_relation,
    sum_over_pairs,
    totals_by_relation,
    unpack,
)
from agfn.target import log_likelihoods
from core.graph import Graph
from core.knowledge.answers import Answer
from core.knowledge.log import standing

AGREEMENT = 0.05
"""Independent runs agree when no pair's probability differs by more."""
ENOUGH_SAMPLES = 400
AMPLE_SAMPLES = 4000
"""With so many, a probability is within 0.02 nearly always."""
_BATCHES_A_RUN = 8


class Belief:
    def __init__(self, sampler: Draws, log: Iterable[Answer]) -> None:
        self.draws = sampler
        self.nodes = sampler.target.evidence.nodes
        self.answers = tuple(x for x in standing(log) if {x.a, x.b} <= set(self.nodes))
        self.answered = log_likelihoods(self.nodes, self.answers)
        self.graphs = sampler.pooled

        self._news = news = self.answered - sampler.target.answered
        log_weights = sum_over_pairs(self.graphs, news)
        weights = np.exp(log_weights - log_weights.max())
        self.weights = weights / weights.sum()
        # Graphs that were never drawn weigh about as much as one that was, and the new answers may
        # favour them as much as they can favour any graph.
        utmost = np.triu(np.where(sampler.target.allowed, news, -np.inf).max(axis=-1), 1).sum()
        lead = np.clip(utmost - log_weights.max() - np.log(weights.sum()), -50, 50)
        self.unseen = float(1 / (1 + np.exp(-lead)))
        """The share of the belief that may lie outside the sample."""

    @cached_property
    def _batches(self) -> np.ndarray:
        """[batch, a, b, relation]: the weight in consecutive stretches of each run."""
        edges = np.linspace(0, len(self.graphs), 2 * _BATCHES_A_RUN + 1).astype(int)
        return np.array(
            [totals_by_relation(self.graphs[i:j], self.weights[i:j]) for i, j in pairwise(edges)]
        ).clip(min=0)

    @cached_property
    def probabilities(self) -> np.ndarray:
        """[a, b, relation], with a guess at the share that the sample may have missed."""
        likely = np.where(self.draws.target.allowed, self.answered, -np.inf)
        vague = np.exp(likely - likely.max(axis=-1, keepdims=True))
        vague /= vague.sum(axis=-1, keepdims=True)
        # An answer can upset its own pair in full, and the other links of its two variables in
        # part. Elsewhere, the sample as it was drawn is a far better guide than none.
        touched = self._news.any(axis=(1, 2))
        near = (touched[:, None] | touched) & (self.draws.shares[..., NONE] < 0.95)
        upset = np.maximum(self._news.any(axis=-1), 0.5 * near)[..., None]
        beyond = upset * vague + (1 - upset) * self.draws.shares
        return (1 - self.unseen) * self._batches.sum(axis=0) + self.unseen * beyond

    @cached_property
    def disagreement(self) -> float:
        """The largest difference between the independent runs in any pair's probability."""
        runs = self._batches.reshape(2, _BATCHES_A_RUN, *self._batches.shape[1:]).sum(axis=1)
        return max(disagreement(*runs), self.draws.disagreement)

    @cached_property
    def ess(self) -> float:
        """How many independent draws the sample is worth, given its weights and its stickiness."""
        shares = self._batches.sum(axis=0)
        misses = self._batches - shares * self._batches.sum(axis=-1, keepdims=True)
        by_batches = (shares * (1 - shares)).sum() / max((misses**2).sum(), 1e-300)
        by_weights = 1 / (self.weights @ self.weights)
        return float(max(1, min(by_weights, by_batches or by_weights, 1 / self.unseen)))

    @property
    def converged(self) -> bool:
        return self.disagreement <= AGREEMENT and self.ess >= ENOUGH_SAMPLES

    @property
    def stale(self) -> bool:
        """Whether the answers have moved so far from the sample that it should be drawn again."""
        moved = not np.array_equal(self.answered, self.draws.target.answered)
        return moved and (self.unseen > 0.01 or self.ess < AMPLE_SAMPLES)

    def summary(self) -> Graph:
        """Each pair that is probably linked, in its likeliest way that stays ancestral."""
        chances = self.probabilities
        graph = np.zeros_like(self.graphs[0])
        linked = [ab for ab in combinations(range(len(self.nodes)), 2) if chances[ab][NONE] < 0.5]
        for a, b in sorted(linked, key=lambda ab: -chances[ab][NONE + 1 :].max()):
            # Where the data can't tell an arrow from a hidden cause, the arrow wins.
            ways = 1 + np.argsort([0, 0, AGREEMENT] - chances[a, b, NONE + 1 :], kind="stable")
            for way in [*ways[chances[a, b, ways] > 0], NONE]:
                set_relation(graph, a, b, way)
                if is_ancestral_at(graph, int(np.int64(1) << a | np.int64(1) << b)):
                    break
        return unpack(graph, self.nodes)

    def likeliest(self, most: int) -> list[tuple[float, Graph]]:
        """The distinct graphs of greatest probability."""
        first, which = self.draws.distinct
        shares = np.bincount(which, self.weights) * (1 - self.unseen)
        best = np.argsort(-shares, kind="stable")[:most]
        return [
            (float(shares[k]), unpack(self.graphs[first[k]], self.nodes)) for k in best if shares[k]
        ]

    def credences(self) -> dict[Answer, float]:
        """The chance that each answer is true, now that it has been given."""
        index, chances = self.nodes.index, self.probabilities
        return {
            x: float(chances[index(x.a), index(x.b), [*x.relations]].sum()) for x in self.answers
        }


def replaces(new: Draws, old: Draws, log: Iterable[Answer]) -> bool:
    """A fresh run starts small. Until it has caught up, the old sample reweighted is the better."""
    log = tuple(log)
    return new.finished or Belief(new, log).ess >= Belief(old, log).ess
