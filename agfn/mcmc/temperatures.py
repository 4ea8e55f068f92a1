"""The densities that parallel tempering runs on, from the target's own to ones that mix easily.

A hotter rung counts the table as fewer rows, so that edges can leave. Every temper of the target
is a rung. Beyond the last of them the edge penalty falls faster, so that the extra edges that
bridge two modes can come. The sparser the graph, the more of the penalty is kept, since stray edges
have more room to crowd it and make it slow to fit.
"""

import math
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from agfn.density import Density
from agfn.score.bic import edge_penalties
from agfn.space import edge_counts
from agfn.target import Target

HOTTEST_SCALE = 25
"""The chains mix well once the table counts as about 50 rows, at the default temperature."""
NARROWEST_SPAN, WIDEST_SPAN = 1.5, 3
"""The log of the ratio between the rows of the coldest rung and of the hottest."""
RUNGS_A_SPAN = 0.8
"""Times the root of the number of variables, since the log density spreads as that does."""
PENALTY_POWER = 0.7


class Temperatures(NamedTuple):
    scales: np.ndarray
    """[rung]: of its `Density`. The coldest is first."""
    priors: np.ndarray
    """[rung, a, b, relation]"""
    sampled: np.ndarray
    """[temper]: its rung."""

    @classmethod
    def of(cls, target: Target, typical: np.ndarray) -> Self:
        """`typical` is a packed graph that fits well."""
        tempers, size = [temper.rows for temper in target.tempers], typical.shape[-1]
        ladder = _rows_counted(tempers, target.temperature, size)
        sparsity = 1 - edge_counts(typical) / math.comb(size, 2)

        def density(rows: float) -> Density:
            if rows >= tempers[-1]:
                return Density.of(target, rows)
            kept = max((rows / tempers[-1]) ** PENALTY_POWER, sparsity)
            return Density.of(target, rows, kept * edge_penalties(target.evidence, tempers[-1]))

        scales, priors = map(np.array, zip(*map(density, ladder), strict=True))
        return cls(scales, priors, np.array([ladder.index(rows) for rows in tempers]))


def _rows_counted(tempers: list[float], temperature: float, size: int) -> list[float]:
    """By each rung. Even ratios make all neighbours swap about equally often."""
    span = math.log(tempers[0] / temperature / HOTTEST_SCALE)
    hottest = tempers[0] / math.exp(min(max(span, NARROWEST_SPAN), WIDEST_SPAN))
    stops = [*tempers, hottest] if hottest < tempers[-1] else tempers
    ladder = [tempers[0]]
    for colder, hotter in pairwise(stops):
        rungs = math.ceil(RUNGS_A_SPAN * math.sqrt(size) * math.log(colder / hotter) - 1)
        ladder += [*np.geomspace(colder, hotter, max(rungs, 1) + 1)[1:-1], hotter]
    return ladder
