"""The unnormalised log density of a graph, in the form that compiled code takes."""

from typing import NamedTuple, Self

import numpy as np

from agfn.score.bic import edge_penalties
from agfn.space import NONE, sum_over_edges
from agfn.target import Target
from core.compiled import kernel


class Density(NamedTuple):
    """The sum of `prior` over a graph's edges, less `scale` times its districts' total cost."""

    scale: float
    prior: np.ndarray
    """[a, b, relation]: from the edge penalty and the answers. Minus infinity if forbidden."""

    @classmethod
    def of(cls, target: Target, likelihood: float = 1, penalty: float = 1) -> Self:
        """The target's own, or one that keeps only such shares of these two parts of the score."""
        rows = target.evidence.rows
        penalties = penalty * edge_penalties(target.evidence, rows)
        prior = target.answered - target.answered[..., [NONE]]
        prior[..., NONE + 1 :] -= penalties[..., None] / target.temperature
        return cls(likelihood * rows / target.temperature, np.where(target.allowed, prior, -np.inf))

    def logs(self, graphs: np.ndarray, costs: np.ndarray) -> np.ndarray:
        result = np.zeros(len(graphs))
        _fill_logs(self, np.ascontiguousarray(graphs), np.ascontiguousarray(costs), result)
        return result


@kernel
def log_density(density: Density, graph: np.ndarray, cost: float) -> float:
    return sum_over_edges(graph, density.prior) - density.scale * cost


@kernel
def _fill_logs(density: Density, graphs: np.ndarray, costs: np.ndarray, logs: np.ndarray) -> None:
    for k in range(len(graphs)):
        logs[k] = log_density(density, graphs[k], costs[k])
