"""The densities that parallel tempering runs on, from the target's own to ones that mix easily.

A rung multiplies the log-likelihood by w ≤ 1, so that edges can leave, and the edge penalty by
max(w^0.7, sparsity), so that edges that bridge two modes can enter. The floor keeps a sparse graph
from filling with stray edges, which are slow to fit.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from agfn.density import Density
from agfn.space import edge_counts
from agfn.target import Target

HOTTEST_SCALE = 25
"""The chains mix well once the table counts as about 50 rows, at the default temperature."""
NARROWEST_SPAN, WIDEST_SPAN = 1.5, 3
"""The log of the ratio between the coldest rung's scale and the hottest's."""
RUNGS_A_SPAN = 0.65
"""Rungs = this · span · √variables, since the spread of the log density grows with that root."""
FEWEST_RUNGS = 4
PENALTY_POWER = 0.7


class Temperatures(NamedTuple):
    scales: np.ndarray  # [rung]: of its `Density`. The coldest is first.
    priors: np.ndarray  # [rung, a, b, relation]

    @classmethod
    def of(cls, target: Target, typical: np.ndarray) -> Self:
        """`typical` is a packed graph that fits well."""
        size = typical.shape[-1]
        span = math.log(target.evidence.rows / target.temperature / HOTTEST_SCALE)
        span = min(max(span, NARROWEST_SPAN), WIDEST_SPAN)
        height = max(FEWEST_RUNGS, round(RUNGS_A_SPAN * span * math.sqrt(size)))
        # Geometric spacing makes all neighbours swap about equally often.
        densities = [
            Density.of(target, weight, max(weight**PENALTY_POWER, sparsity(typical)))
            for weight in np.exp(-np.linspace(0, span, height))
        ]
        return cls.at(densities)

    @classmethod
    def at(cls, densities: list[Density]) -> Self:
        return cls(*map(np.array, zip(*densities, strict=True)))


def sparsity(graph: np.ndarray) -> float:
    """The share of a packed graph's pairs that have no link."""
    return float(1 - edge_counts(graph) / math.comb(graph.shape[-1], 2))
