"""The replay buffer: the graphs that the policy learns from.

On dense tables the chains may visit a mode briefly and lose it. So beside their
history, the best graphs that any chain or scout has seen are kept, and replayed by their exact
density.
"""

import numpy as np

from agfn.density import ScoredGraphs

MOST_BEST = 8192
MOST_VISITED = 32_768
LEAST_OF_THE_BEST, MOST_OF_THE_BEST = 0.25, 0.8
"""Bounds on the best graphs' share of a replay, so that new modes and the tail both appear."""


class ReplayBuffer:
    def __init__(self, size: int, rng: np.random.Generator) -> None:
        self._rng = rng
        self._best = self._visited = ScoredGraphs(np.zeros((0, 3, size), np.int64), np.zeros(0))
        self._multipliers = rng.integers(2**63, size=3 * size) | 1
        self._coverage = 0.0
        """The share of the chains' latest visits that were to graphs among the best.
        It estimates the posterior mass of the best graphs (Good-Turing)."""

    def add(self, visited: ScoredGraphs) -> None:
        """Take in a stretch of a chain's visits."""
        self._coverage = float(np.isin(self._keys(visited), self._keys(self._best)).mean())
        self._visited = ScoredGraphs.joined(self._visited, visited).at(slice(-MOST_VISITED, None))
        self.add_candidates(visited)

    def add_candidates(self, seen: ScoredGraphs) -> None:
        """Take in graphs that need not be posterior draws. They can only join the best."""
        if len(self._best.graphs) == MOST_BEST:
            seen = seen.at(seen.log_densities > self._best.log_densities[-1])
        self._best = ScoredGraphs.joined(self._best, seen).best(MOST_BEST)

    def sample(self, count: int) -> ScoredGraphs:
        """Graphs about as the posterior would draw them, in random order."""
        share = min(max(self._coverage, LEAST_OF_THE_BEST), MOST_OF_THE_BEST)
        weights = np.exp(self._best.log_densities - self._best.log_densities[0])
        best = self._rng.choice(len(weights), round(share * count), p=weights / weights.sum())
        # The first quarter is burn-in.
        visits = len(self._visited.graphs)
        visited = self._rng.integers(visits // 4, visits, count - len(best))
        both = ScoredGraphs.joined(self._best.at(best), self._visited.at(visited))
        return both.at(self._rng.permutation(count))

    def _keys(self, scored: ScoredGraphs) -> np.ndarray:
        """A hash of each graph."""
        return scored.graphs.reshape(-1, len(self._multipliers)) @ self._multipliers
