"""The terms from which a flexible model is built: lines, bends, products and steps."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Self

import numpy as np
from scipy.interpolate import BSpline

from core.effects.dataset import CHUNK
from core.effects.steps import Step

Features = Callable[[np.ndarray], np.ndarray]

KNOTS = 5
MOST_INTERACTING = 10
"""Products are formed among so many covariates: those that matter most."""
MOST_ARM_PRODUCTS = 200
FREE, LINES, PRODUCTS, ARM_PRODUCTS, STEPS, BENDS = range(6)
"""The groups of terms that share a penalty. From `BENDS` on, each covariate has its own."""


def spline(values: np.ndarray, knots: int) -> Features:
    """A basis for smooth functions of one variable, with knots at its quantiles."""
    return spline_through(np.unique(quantile_knots(values, knots)), degree=3)


def quantile_knots(values: np.ndarray, count: int) -> np.ndarray:
    """From the least value to the greatest. Rows come in random order, so the first will do."""
    inner = np.quantile(values[:CHUNK], np.linspace(0, 1, count)[1:-1])
    return np.r_[values.min(), inner, values.max()][:count]


def spline_through(knots: np.ndarray, degree: int) -> Features:
    """B-splines, which are flat beyond the outer knots."""
    if len(knots) < 2:
        return lambda new: np.zeros((len(new), 0))
    basis = BSpline(np.pad(knots, degree, "edge"), np.eye(len(knots) + degree - 1), degree)
    return lambda new: basis(new.clip(knots[0], knots[-1]))


@dataclass(frozen=True, eq=False)
class Basis:
    """Turns inputs into terms. The last `arms` inputs are indicators of the cause's levels."""

    inputs: int
    arms: int
    bends: dict[int, Features]
    pairs: tuple[tuple[int, int], ...] = ()
    steps: tuple[Step, ...] = ()

    @classmethod
    def additive(cls, inputs: np.ndarray, arms: int) -> Self:
        varied = [k for k, values in enumerate(inputs.T) if len(np.unique(values)) > KNOTS + 1]
        return cls(inputs.shape[1], arms, {k: spline(inputs[:, k], KNOTS) for k in varied})

    def interacting(self, ranked: list[int]) -> Self:
        """With the products of the foremost covariates, and of covariates and arms."""
        pairs = combinations(ranked[:MOST_INTERACTING], 2)
        with_arms = [(k, arm) for k in ranked for arm in range(len(ranked), self.inputs)]
        return replace(self, pairs=(*pairs, *with_arms[:MOST_ARM_PRODUCTS]))

    def with_steps(self, steps: list[Step]) -> Self:
        return replace(self, steps=tuple(dict.fromkeys([*self.steps, *steps])))

    def terms(self, inputs: np.ndarray) -> np.ndarray:
        """[row, term]: a constant, bends, inputs, products and steps. New terms come last."""
        columns = np.ascontiguousarray(inputs.T)  # Whole columns are copied several times faster.
        bends = [bend(columns[k]).T for k, bend in self.bends.items()]
        left, right = np.array(self.pairs, int).reshape(-1, 2).T
        products = columns[left] * columns[right]
        steps = [np.all([cut.above(columns.T) for cut in step], axis=0) for step in self.steps]
        parts = [np.ones((1, len(inputs))), *bends, columns, products, *map(np.atleast_2d, steps)]
        return np.concatenate(parts, out=np.empty((sum(map(len, parts)), len(inputs)))).T

    def layout(self) -> tuple[np.ndarray, np.ndarray]:
        """For each term, its group, and the one input that it is a function of, or −1."""
        covariates = self.inputs - self.arms
        terms = [(FREE, -1)]
        for k, bend in self.bends.items():
            terms += [(BENDS + k, k)] * bend(np.zeros(1)).shape[1]
        terms += [(LINES if k < covariates else FREE, k) for k in range(self.inputs)]
        terms += [(PRODUCTS if k < covariates else ARM_PRODUCTS, -1) for _, k in self.pairs]
        terms += [(STEPS, -1)] * len(self.steps)
        groups, sources = np.array(terms).T
        return groups, sources
