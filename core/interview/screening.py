"""A quick regression of Y on X under any adjustment set, to see how much each variable matters.

The table is read once, into a correlation matrix. After that, the sweep operator moves a variable
into or out of the regression without touching a row.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np

from core.effects.options import EffectOptions, default_contrast
from core.effects.problem import Z_95
from core.identification import Query
from core.tables import Column, Kind, Table

_RIDGE = 1e-7
"""Lets columns that repeat others enter together."""
_LEAST_FREE = 1e-3
"""A set that leaves less than this share of X's variance allows no comparison at all."""
_KNOTS = 1 / 3, 2 / 3
_ROWS_A_BEND = 60
"""With fewer rows than this for each variable, bends would be mostly noise."""
_CHUNK = 1 << 16


class Reading(NamedTuple):
    """The effect under one adjustment set."""

    estimate: float
    error: float
    misfit: float
    """Minus twice the log-likelihood of Y, up to a constant."""

    @property
    def interval(self) -> tuple[float, float]:
        return self.estimate - Z_95 * self.error, self.estimate + Z_95 * self.error


@dataclass(frozen=True, eq=False)
class Regression:
    """Of Y on X and on the variables in `adjust`."""

    matrix: np.ndarray
    """Of X's features, Y, and then the covariates' features, swept on those of `adjust`."""
    blocks: dict[str, slice]
    """Each covariate's features."""
    contrast: np.ndarray
    """The weights on X's coefficients that give the effect, in Y's units."""
    rows: int
    adjust: frozenset[str] = frozenset()

    @cached_property
    def reading(self) -> Reading | None:
        """None if the set leaves nothing to compare."""
        size = len(self.contrast) + 1
        return self._read(self.matrix[:size, :size], self._terms)

    def reading_toggled(self, name: str) -> Reading | None:
        """The same as `toggled(name).reading`, at a small part of the cost."""
        size, block = len(self.contrast) + 1, self.blocks[name]
        ties = self.matrix[block, :size]
        corner = self.matrix[:size, :size] - ties.T @ np.linalg.solve(
            self.matrix[block, block], ties
        )
        change = -self.width(name) if name in self.adjust else self.width(name)
        return self._read(corner, self._terms + change)

    def toggled(self, *names: str) -> "Regression":
        """With each of these put in if it was out, and taken out if it was in."""
        return reduce(Regression._swept, names, self)

    def adjusting(self, names: Iterable[str]) -> "Regression":
        return self.toggled(*sorted(self.adjust ^ (self.blocks.keys() & set(names))))

    def width(self, name: str) -> int:
        return self.blocks[name].stop - self.blocks[name].start

    @cached_property
    def _terms(self) -> int:
        return 1 + len(self.contrast) + sum(map(self.width, self.adjust))

    def _swept(self, name: str) -> "Regression":
        block = self.blocks[name]
        inverse = np.linalg.inv(self.matrix[block, block])
        slopes = inverse @ self.matrix[block]
        matrix = self.matrix - self.matrix[:, block] @ slopes
        matrix[block] = -slopes if name in self.adjust else slopes
        matrix[:, block] = matrix[block].T
        matrix[block, block] = -inverse
        return Regression(matrix, self.blocks, self.contrast, self.rows, self.adjust ^ {name})

    def _read(self, corner: np.ndarray, terms: int) -> Reading | None:
        cause, tie = corner[:-1, :-1], corner[:-1, -1]
        if terms >= self.rows or cause.diagonal().min() < _LEAST_FREE:
            return None
        inverse = np.linalg.inv(cause)
        residual = max(corner[-1, -1] - tie @ inverse @ tie, _RIDGE)
        variance = residual * (self.contrast @ inverse @ self.contrast) / (self.rows - terms)
        return Reading(
            float(self.contrast @ inverse @ tie), math.sqrt(variance), self.rows * math.log(residual)
        )


def screen(x: Column, y: Column, covariates: Sequence[Column], contrast: Contrast) -> Regression:
    """The regression that adjusts for nothing. Covariates that never vary are left out of it."""
    keep = Table((x, y)).complete((x.name, y.name))
    rows = int(keep.sum())
    cause, outcome, *others = _completed([c.values[keep] for c in (x, y, *covariates)], (x, y, *covariates))
    bends = rows >= _ROWS_A_BEND * len(covariates)

    # The two ends of the contrast ride along as extra rows, to get the same features.
    shape = _features(x, np.r_[cause, contrast], bends=False)
    if bends and _bends_help(curve := _features(x, np.r_[cause, contrast], bends=True), outcome):
        shape = curve
    features, blocks = [*(feature[:-2] for feature in shape), outcome], {}
    for column, values in zip(covariates, others, strict=True):
        if own := _features(column, values, bends=bends):
            blocks[column.name] = slice(len(features), len(features) + len(own))
            features += own

    covariance = _covariance(features)
    spread = np.sqrt(covariance.diagonal().clip(min=1e-300))
    steps = np.array([float(feature[-1]) - float(feature[-2]) for feature in shape])
    unit = np.ptp(y.distinct) if y.kind is Kind.BINARY else 1
    return Regression(
        covariance / np.outer(spread, spread) + _RIDGE * np.eye(len(spread)),
        blocks,
        steps / spread[: len(shape)] * spread[len(shape)] / unit,
        rows,
    )


def _features(column: Column, values: np.ndarray, *, bends: bool) -> list[np.ndarray]:
    """Indicators for a category, and for a number, a line that may bend in two places."""
    if column.kind is not Kind.CONTINUOUS:
        return [values == level for level in np.unique(values)[1:]]
    low, high = values.min(), values.max()
    if low == high:
        return []
    knots = np.unique(np.quantile(values, _KNOTS)) if bends else []
    return [values, *(np.maximum(values, knot) for knot in knots if low < knot < high)]


def _bends_help(curve: list[np.ndarray], outcome: np.ndarray) -> bool:
    """By BIC, against the first feature alone."""
    covariance = _covariance([*(feature[:-2] for feature in curve), outcome])

    def misfit(count: int) -> float:
        ties = covariance[:count, -1]
        rest = covariance[-1, -1] - ties @ np.linalg.pinv(covariance[:count, :count]) @ ties
        return len(outcome) * math.log(max(rest, 1e-300)) + count * math.log(len(outcome))

    return misfit(len(curve)) < misfit(1)


def _covariance(features):
    return np.cov(np.array(features, float), bias=True)


def _completed(values, columns):
    rng = np.random.default_rng(0)
    gaps = [np.isnan(v) for v in values]
    values = [np.where(g, rng.choice(v[~g], len(v)), v) for v, g in zip(values, gaps)]
    for _ in range(3):
        for k, g in enumerate(gaps):
            if g.any():
                A = np.array([np.ones(len(g)), *(f for j, c in enumerate(columns) if j != k for f in _features(c, values[j], bends=False))], float).T
                p = A @ np.linalg.solve(A[~g].T @ A[~g] + 1e-3*np.eye(A.shape[1]), A[~g].T @ values[k][~g])
                o = np.argsort(p[~g])
                values[k][g] = values[k][~g][o][np.clip(np.searchsorted(p[~g][o], p[g]) + rng.integers(-2, 3, g.sum()), 0, len(o) - 1)]
    return values
