"""The terms from which models are built: lines, splines, products and steps."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Self

import numpy as np

from core.regression.steps import Step

KNOTS = 5
"""At the quartiles and both ends: Harrell's advice is that more are seldom needed."""
MOST_INTERACTING = 10
"""Products are formed among so many inputs, those that matter most, which makes 45 terms."""
MOST_ARM_PRODUCTS = 200
"""A fit's time grows with the square of its terms."""
FREE, LINES, PRODUCTS, ARM_PRODUCTS, STEPS, SPLINES = range(6)
"""The groups of terms that share a penalty. From `SPLINES` on, each input has its own."""


@dataclass(frozen=True, eq=False)
class Spline:
    """B-splines, which add up to 1, and are flat beyond the outer knots."""

    knots: np.ndarray
    degree: int = 3

    @classmethod
    def at_quantiles(cls, values: np.ndarray, count: int, degree: int = 3) -> Self:
        """With so many knots from the least value to the greatest, or fewer where values tie."""
        seen = np.sort(values[~np.isnan(values)])
        places = np.linspace(0, len(seen) - 1, count if len(seen) else 0)
        return cls(np.unique(seen[places.round().astype(int)]), degree)

    @property
    def width(self) -> int:
        return len(self.knots) + self.degree - 1 if len(self.knots) > 1 else 0

    def __call__(self, values: np.ndarray) -> np.ndarray:
        """[row, term]. As sums of ramps they take one matrix product, and no search for pieces."""
        if not self.width:
            return np.zeros((len(values), 0))
        return (self._from_ramps @ self._ramps(values)).T

    def _ramps(self, values: np.ndarray) -> np.ndarray:
        """[ramp, row]: 1, and the powers of how far each value has come through each piece."""
        ramps = np.ones((1 + self.degree * (len(self.knots) - 1), len(values)))
        powers = ramps[1:].reshape(self.degree, len(self.knots) - 1, len(values))
        np.subtract(values, self.knots[:-1, None], out=powers[0])
        powers[0] /= np.diff(self.knots)[:, None]
        powers[0].clip(0, 1, out=powers[0])
        for d in range(1, self.degree):
            np.multiply(powers[d - 1], powers[0], out=powers[d])
        return ramps

    @cached_property
    def _from_ramps(self) -> np.ndarray:
        """[term, ramp], by Cox and de Boor's recursion on each piece's polynomial."""
        knots, pieces = np.pad(self.knots, self.degree, "edge"), len(self.knots) - 1
        starts, lengths = self.knots[:-1], np.diff(self.knots)
        terms = np.zeros((len(knots) - 1, self.degree + 1, pieces))  # [term, power, piece]
        terms[self.degree + np.arange(pieces), 0, np.arange(pieces)] = 1
        for d in range(1, self.degree + 1):
            left, spans = knots[:-d, None, None], (knots[d:] - knots[:-d])[:, None, None]
            times_x = (starts - left) * terms + lengths * np.roll(terms, 1, axis=1)
            rise = times_x / np.where(spans > 0, spans, 1)
            terms = rise[:-1] + (terms - rise)[1:]
        return np.c_[terms[:, 0, 0], terms[:, 1:].reshape(self.width, -1)]


def broken_line(values: np.ndarray, pieces: int) -> np.ndarray:
    """[row, term]: the values, and then terms that let their line turn between equal parts."""
    return np.vstack([values, Spline.at_quantiles(values, pieces + 1, 1)(values).T[1:-1]]).T


def products(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """[row, term]: each column of `a` times each of `b`."""
    return (a[:, :, None] * b[:, None, :]).reshape(len(a), a.shape[1] * b.shape[1])


@dataclass(frozen=True, eq=False)
class Basis:
    """The learner's terms. The last `arms` inputs are indicators of the cause's levels."""

    inputs: int
    arms: int
    splines: dict[int, Spline]
    pairs: tuple[tuple[int, int], ...] = ()
    steps: tuple[Step, ...] = ()

    @classmethod
    def additive(cls, inputs: np.ndarray, arms: int) -> Self:
        varied = [k for k, values in enumerate(inputs.T) if len(np.unique(values)) > KNOTS + 1]
        splines = {k: Spline.at_quantiles(inputs[:, k], KNOTS) for k in varied}
        return cls(inputs.shape[1], arms, splines)

    def interacting(self, ranked: list[int]) -> Self:
        """With the products of the foremost covariates, and of covariates and arms."""
        pairs = combinations(ranked[:MOST_INTERACTING], 2)
        with_arms = [(k, arm) for k in ranked for arm in range(len(ranked), self.inputs)]
        return replace(self, pairs=(*pairs, *with_arms[:MOST_ARM_PRODUCTS]))

    def with_steps(self, steps: list[Step]) -> Self:
        return replace(self, steps=tuple(dict.fromkeys([*self.steps, *steps])))

    def terms(self, inputs: np.ndarray) -> np.ndarray:
        """[row, term]: a constant, splines, inputs, products and steps. New terms come last."""
        columns = np.ascontiguousarray(inputs.T)  # Whole columns are copied several times faster.
        curves = [spline(columns[k]).T for k, spline in self.splines.items()]
        left, right = np.array(self.pairs, int).reshape(-1, 2).T
        steps = [np.all([cut.above(columns.T) for cut in step], axis=0) for step in self.steps]
        parts = [np.ones((1, len(inputs))), *curves, columns, columns[left] * columns[right]]
        parts += map(np.atleast_2d, steps)
        return np.concatenate(parts, out=np.empty((sum(map(len, parts)), len(inputs)))).T

    def groups(self) -> tuple[np.ndarray, np.ndarray]:
        """For each term, its group, and the one input that it is a function of, or −1."""
        covariates = self.inputs - self.arms
        terms = [(FREE, -1)]
        for k, spline in self.splines.items():
            terms += [(SPLINES + k, k)] * spline.width
        terms += [(LINES if k < covariates else FREE, k) for k in range(self.inputs)]
        terms += [(PRODUCTS if k < covariates else ARM_PRODUCTS, -1) for _, k in self.pairs]
        terms += [(STEPS, -1)] * len(self.steps)
        groups, sources = np.array(terms).T
        return groups, sources
