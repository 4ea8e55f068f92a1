"""A quick regression of Y on X under any adjustment set, to see how much each variable matters.

The table is read once, into a correlation matrix. After that, the sweep operator moves a variable
into or out of the regression without touching a row.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import accumulate, pairwise, starmap
from typing import NamedTuple

import numpy as np

from core.effects.cohort import canonical_order
from core.effects.effect import Z_95
from core.effects.options import EffectOptions, contrast_for, event_of, wanted_rows
from core.features import completed, correlation
from core.features.covariance import fit_normal
from core.features.screening import screened_rows
from core.identification import Query
from core.tables import Kind, Table

_RIDGE = 1e-7
"""Lets columns that repeat others enter together."""
LEAST_FREE = 1e-3
"""A set that leaves less than this share of X's variance allows no comparison at all."""
_KNOTS = 1 / 3, 2 / 3
_ROWS_A_BEND = 60
"""With fewer rows than this for each variable, bends would be mostly noise."""
_MOST_ROWS = 100_000
"""A longer table is thinned. That only adds noise to the stakes, and so errs towards asking."""


class QuickFit(NamedTuple):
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
    line: np.ndarray
    """The weights on X's features that give X itself, scaled so that a slope on it is an effect."""
    adjust: frozenset[str] = frozenset()

    @cached_property
    def reading(self) -> QuickFit | None:
        """None if the set leaves nothing to compare."""
        size = len(self.contrast) + 1
        return self._read(self.matrix[:size, :size], self._terms)

    def reading_toggled(self, name: str) -> QuickFit | None:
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

    def reduced_form(self, instrument: str, given: Iterable[str]) -> "Regression":
        """Of Y on an instrument, over the first stage that these covariates leave it.

        That stage is then held fixed, since the ratio goes wild under any set that weakens it.
        Nothing may be adjusted for yet.
        """
        own, y, swept = self.blocks[instrument], len(self.contrast), self.adjusting(given).matrix
        pulls = swept[own, :y] @ self.line
        weights = pulls / max(pulls @ np.linalg.solve(swept[own, own], pulls), 1e-300)
        others = [name for name in self.blocks if name != instrument]
        order = np.r_[own, y, *(self.blocks[name] for name in others)]
        ends = accumulate(map(self.width, others), initial=len(weights) + 1)
        blocks = dict(zip(others, starmap(slice, pairwise(ends)), strict=True))
        return replace(
            self, matrix=self.matrix[np.ix_(order, order)], blocks=blocks, contrast=weights
        )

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
        return replace(self, matrix=matrix, adjust=self.adjust ^ {name})

    def _read(self, corner: np.ndarray, terms: int) -> QuickFit | None:
        cause, tie = corner[:-1, :-1], corner[:-1, -1]
        if terms >= self.rows or cause.diagonal().min() < LEAST_FREE:
            return None
        inverse = np.linalg.inv(cause)
        residual = max(corner[-1, -1] - tie @ inverse @ tie, _RIDGE)
        variance = residual * (self.contrast @ inverse @ self.contrast) / (self.rows - terms)
        return QuickFit(
            float(self.contrast @ inverse @ tie),
            math.sqrt(variance),
            self.rows * math.log(residual),
        )


def screen(table: Table, query: Query, options: EffectOptions) -> Regression | None:
    """The regression that adjusts for nothing, or None if the rows allow no comparison."""
    x, y = table[query.x], table[query.y]
    studied = table.complete(query) & wanted_rows(table, options)
    rows = np.flatnonzero(studied)
    design = (*query, *options.design.columns)
    columns = (x, y, *(column for column in table.used if column.name not in design))
    # By content, so that the order of the rows has no say in which are kept, or in what fills gaps.
    names = tuple(sorted(column.name for column in columns))
    rows = canonical_order(table, names, rows)[:_MOST_ROWS] if len(rows) else rows
    x, y, *others = (replace(column, values=column.values[rows]) for column in columns)
    if not (x.varies and y.varies):
        return None
    covariates = [column for column in others if column.varies]
    cause, _, *filled = completed([x, y, *covariates], np.random.default_rng(0))

    event = event_of(y, options)
    outcome = y.values if event is None else 1.0 * (y.values == event)
    bends = len(rows) >= _ROWS_A_BEND * len(covariates)
    ends = np.array(contrast_for(table, query.x, options))
    if x.kind is Kind.CONTINUOUS:
        knots = _knots(x.values) if bends and _bends_help(x.values, outcome) else ()
        features, at_ends = _hinges(x.values, knots), np.array(_hinges(ends, knots))
        steps = np.eye(len(features))[0]
    else:
        features, at_ends = list(cause.T), 1.0 * (x.distinct[1:, None] == ends)
        steps = x.distinct[1:] - x.distinct[0]
    width, blocks = len(features), {}
    features.append(outcome)
    for column, block in zip(covariates, filled, strict=True):
        curved = bends and column.kind is Kind.CONTINUOUS
        own = _hinges(block[:, 0], _knots(block[:, 0])) if curved else list(block.T)
        blocks[column.name] = slice(len(features), len(features) + len(own))
        features += own

    covariance = fit_normal(features).covariance
    spread = np.sqrt(covariance.diagonal())
    contrast = (at_ends[:, 1] - at_ends[:, 0]) / spread[:width] * spread[width]
    if not contrast.any():
        return None
    line = steps * spread[:width] / (spread[width] * (ends[1] - ends[0]))
    matrix = correlation(covariance) + _RIDGE * np.eye(len(spread))
    return Regression(matrix, blocks, contrast, int(studied.sum()), line)


def _knots(values: np.ndarray) -> Sequence[float]:
    values = values[screened_rows(len(values))]
    return [k for k in np.unique(np.quantile(values, _KNOTS)) if values.min() < k < values.max()]


def _hinges(values: np.ndarray, knots: Sequence[float]) -> list[np.ndarray]:
    """A basis for lines that bend at the knots."""
    return [values, *(np.maximum(values, knot) for knot in knots)]


def _bends_help(cause: np.ndarray, outcome: np.ndarray) -> bool:
    """Whether BIC prefers a line that bends to a straight one."""
    covariance = correlation(fit_normal([*_hinges(cause, _knots(cause)), outcome]).covariance)

    def bic(terms: int) -> float:
        ties = covariance[:terms, -1]
        rest = 1 - ties @ np.linalg.pinv(covariance[:terms, :terms]) @ ties
        return len(cause) * math.log(max(rest, _RIDGE)) + terms * math.log(len(cause))

    return bic(len(covariance) - 1) < bic(1)
