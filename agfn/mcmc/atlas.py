"""The peaks that a run knows of: those under its own chains, and those that its scouts found."""

import numpy as np

from agfn.density import ScoredGraphs
from agfn.mcmc.darts import Darts

MOST_VISITED, MOST_SCOUTED = 3000, 500
FAR_BETTER = 4
"""Nats by which a scout must beat every peak that the chains have stood on, to fetch them over."""
NEAR_TOP, ARRIVALS = 2, 6
"""A landscape is easy once so many fresh scouts have come within so many nats of its top."""
BASE_TEMPERATURE = 5
"""Scouts set out from a peak with a chance proportional to its density to the power 1 / this."""


class Atlas:
    def __init__(self, known: ScoredGraphs) -> None:
        self.scouted = known
        self._visited = self._here = self._news = known.at(slice(1))
        self._highest_visited = known.log_densities[0]
        self._fresh = np.zeros(0)

    @property
    def is_easy(self) -> bool:
        """Whether fresh scouts keep finding the top, so that a higher one could hardly hide."""
        return bool(np.sum(self._fresh > self.scouted.log_densities.max() - NEAR_TOP) >= ARRIVALS)

    def add(self, visited: ScoredGraphs, fresh: ScoredGraphs, others: ScoredGraphs) -> None:
        """`fresh` are from scouts that knew nothing of the atlas."""
        self._here, self._news = visited, ScoredGraphs.joined(fresh, others, visited.at(slice(1)))
        self._fresh = np.r_[self._fresh, fresh.log_densities]
        self._highest_visited = max(self._highest_visited, visited.log_densities.max())
        self._visited = ScoredGraphs.joined(visited, self._visited).at(slice(MOST_VISITED))
        self.scouted = ScoredGraphs.joined(self._news, self.scouted).best(MOST_SCOUTED)

    def bases(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Peaks for scouts to set out from."""
        graphs, log_densities = self.scouted
        weights = np.exp((log_densities - log_densities.max()) / BASE_TEMPERATURE)
        return rng.choice(graphs, count, p=weights / weights.sum())

    def claim_far_better(self) -> np.ndarray | None:
        """A peak so high that the chains should start again from it. It then counts as visited."""
        best = self.scouted.log_densities.argmax()
        if self.scouted.log_densities[best] < self._highest_visited + FAR_BETTER:
            return None
        self._here = self.scouted.at(np.array([best]))
        self.count_as_visited()
        return self.scouted.graphs[best]

    def count_as_visited(self) -> None:
        self._highest_visited = self.scouted.log_densities.max()

    def darts(self, differences: int, rng: np.random.Generator) -> Darts:
        """From where the chains are, to anywhere that they or the scouts have been."""
        goals = self._here, self._visited, self._news, self.scouted
        each = 1 + differences // len(goals)
        others = np.concatenate([rng.choice(goal.graphs, each) for goal in goals])
        return Darts.between(
            rng.choice(self._here.graphs, len(others)), rng.permutation(others), rng
        )
