"""The sampler's result, as plain arrays that can be saved, and read without torch."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from agfn.rows import distinct
from agfn.target import Target

RUNS = 2
"""Independent runs. They share no graph, dart or policy, so their agreement is a check."""
BATCHES = 12
"""Consecutive stretches of each run, whose spread gives the standard errors."""


@dataclass(frozen=True)
class PolicyReport:
    """What the GFlowNet has contributed."""

    balance_steps: int
    """Steps of trajectory balance, over all runs."""
    accepted: float
    """The share of its latest proposals that the chains took."""
    error: float
    """The largest gap between its own pair probabilities and those of the chains' sample."""
    device: str


@dataclass(frozen=True, eq=False)
class Draws:
    target: Target
    graphs: np.ndarray  # [run, draw]: packed graphs from independent runs, each in the order drawn.
    spacing: int
    """The thinning: one state of the chains in this many is kept."""
    peaks: np.ndarray  # [run, peak]: a chain's last graph and other good ones, to resume from.
    curve: np.ndarray
    """A row for each round: seconds so far, the policy's loss, and the runs' disagreement."""
    finished: bool
    """Whether sampling stopped because the runs agreed."""
    policy: PolicyReport | None = None
    weights: tuple[dict[str, np.ndarray], ...] = ()
    """Of each run's policy, if it has had one."""
    searched: bool = True
    """Whether the scouts have looked long enough for modes that both runs may have missed."""

    @property
    def seconds(self) -> float:
        return float(self.curve[-1, 0])

    @property
    def disagreement(self) -> float:
        """The largest difference between the runs in any pair's probability."""
        return float(self.curve[-1, 2])

    @property
    def pooled(self) -> np.ndarray:
        """The graphs of all runs, one run after another."""
        return self.graphs.reshape(-1, *self.graphs.shape[2:])

    @cached_property
    def shares(self) -> np.ndarray:
        """[a, b, relation]: its share of the graphs."""
        from agfn.space import shares_by_relation

        return shares_by_relation(self.pooled)

    @cached_property
    def distinct(self) -> tuple[np.ndarray, np.ndarray]:
        """Over all runs: where each distinct graph first occurs, and which of them each draw is."""
        return distinct(self.pooled)


def disagreement(first: np.ndarray, second: np.ndarray) -> float:
    """The largest difference in any pair's probability, given two runs' weights by relation."""
    return float(gaps(first, second).max())


def gaps(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """[a, b]: the `disagreement` on each pair."""
    a, b = (run / run.sum(axis=-1, keepdims=True).clip(min=1e-300) for run in (first, second))
    return np.abs(a - b).max(axis=-1)


def standard_errors(batches: np.ndarray) -> np.ndarray:
    """[a, b]: the largest of its relations', by batch means of [batch, a, b, relation]."""
    weights = batches.sum(axis=-1, keepdims=True)
    misses = batches - weights * batches.sum(axis=0) / weights.sum(axis=0)
    variances = (misses**2).sum(axis=0) / weights.sum(axis=0) ** 2
    return np.sqrt(variances.max(axis=-1) * len(batches) / (len(batches) - 1))
