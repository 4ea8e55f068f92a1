"""The unnormalised log density of a graph, in the form that compiled code takes."""

from typing import NamedTuple, Self

import numpy as np

from agfn.score.bic import edge_penalties
from agfn.space import NONE, edge_sums, sum_over_edges
from agfn.target import Target
from core.compiled import kernel


class Density(NamedTuple):
    """log p(G) = Σ over G's edges of `prior` − `scale` · Σ over G's districts of their cost."""

    scale: float
    """Rows over temperature."""
    prior: np.ndarray
    """[a, b, relation]: from the edge penalty and the answers. Minus infinity if forbidden."""

    @classmethod
    def of(cls, target: Target, likelihood: float = 1, penalty: float = 1) -> Self:
        """The target's density, with its log-likelihood and edge penalty times these factors."""
        rows = target.evidence.rows
        penalties = penalty * edge_penalties(target.evidence, rows)
        prior = target.answered - target.answered[..., [NONE]]
        prior[..., NONE + 1 :] -= penalties[..., None] / target.temperature
        return cls(likelihood * rows / target.temperature, np.where(target.allowed, prior, -np.inf))

    def logs(self, graphs: np.ndarray, costs: np.ndarray) -> np.ndarray:
        return edge_sums(graphs, self.prior) - self.scale * costs


@kernel
def log_density(density: Density, graph: np.ndarray, cost: float) -> float:
    return sum_over_edges(graph, density.prior) - density.scale * cost
