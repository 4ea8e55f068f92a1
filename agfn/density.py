"""The unnormalised log density of a graph, in the form that compiled code takes."""

from typing import NamedTuple, Self

import numpy as np

from agfn.rows import distinct
from agfn.score.bic import edge_penalties
from agfn.space import NONE, RELATIONS, edge_sums
from agfn.target import Target


class Density(NamedTuple):
    """log p(G) = Σ over G's edges of `prior` − `scale` · Σ over G's districts of their cost."""

    scale: float
    """Rows over temperature."""
    prior: np.ndarray
    """[a, b, relation]: from the edge penalty and the answers. Minus infinity if forbidden."""

    @classmethod
    def of(cls, target: Target, likelihood: float = 1, penalty: np.ndarray | float = 1) -> Self:
        """The target's density, with its log-likelihood and edge penalty times these factors.

        `penalty` may have one for each relation.
        """
        rows = target.evidence.rows
        penalties = penalty * edge_penalties(target.evidence, rows)[..., None]
        prior = target.answered - target.answered[..., [NONE]]
        prior -= (np.arange(RELATIONS) != NONE) * penalties / target.temperature
        return cls(likelihood * rows / target.temperature, np.where(target.allowed, prior, -np.inf))

    def sharpened(self, power: float) -> "Density":
        return Density(power * self.scale, power * self.prior)

    def logs(self, graphs: np.ndarray, costs: np.ndarray) -> np.ndarray:
        return edge_sums(graphs, self.prior) - self.scale * costs


class ScoredGraphs(NamedTuple):
    graphs: np.ndarray
    log_densities: np.ndarray

    @classmethod
    def joined(cls, *parts: "ScoredGraphs") -> Self:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def at(self, index: np.ndarray | slice) -> "ScoredGraphs":
        return ScoredGraphs(self.graphs[index], self.log_densities[index])

    def best(self, most: int) -> "ScoredGraphs":
        """The distinct graphs of greatest density, in that order."""
        first = distinct(self.graphs)[0]
        return self.at(first[np.argsort(-self.log_densities[first], kind="stable")[:most]])
