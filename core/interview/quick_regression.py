"""A quick regression of Y on X under any adjustment set, to rank the questions about variables.

It is a cached approximation of the final estimator: the same rows, weights, imputation and splines,
but additive and not cross-fitted. The table is read once, into a correlation matrix. After that,
the sweep operator moves a variable into or out of the regression without touching a row.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from itertools import accumulate, pairwise, starmap
from typing import NamedTuple

import numpy as np

from core.effects import EffectOptions, Scale
from core.effects.cohort import Cohort, select_cohort
from core.effects.dataset import FIXED
from core.effects.effect import Z_95
from core.effects.options import contrast_for, wanted_rows
from core.effects.preview import subsample
from core.errors import InputError
from core.features import correlation
from core.identification import Query
from core.interview.associations import Associations, associations
from core.regression.basis import Spline
from core.regression.encoding import owners
from core.regression.fixed_effects import demeaned
from core.regression.least_squares import coefficients, gram, residuals
from core.tables import Kind, Table

_RIDGE = 1e-7
"""Lets columns that repeat others enter together."""
_KNOTS = 4
"""At both ends and the terciles, so that a line can make a U or a wave."""
_ROWS_A_CURVE = 60
"""With fewer rows than this for each variable, 20 for each term, curves would be mostly noise."""
_MOST_ROWS = 100_000
"""A longer table is thinned. That only adds noise to the stakes, and so errs towards asking."""


class QuickFit(NamedTuple):
    """The effect under one adjustment set."""

    estimate: float
    error: float

    @property
    def interval(self) -> tuple[float, float]:
        return self.estimate - Z_95 * self.error, self.estimate + Z_95 * self.error


@dataclass(frozen=True, eq=False)
class QuickRegression:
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
    design_effect: float = 1.0
    """How many times the weights and clusters inflate the variance of the unadjusted slope."""
    associations: Associations = field(default_factory=Associations)
    """What else was found while the table was read."""

    @cached_property
    def fit(self) -> QuickFit | None:
        """None if the set leaves nothing to compare."""
        size = len(self.contrast) + 1
        return self._solved(self.matrix[:size, :size], self._terms)

    def fit_toggled(self, name: str) -> QuickFit | None:
        """The same as `toggled(name).fit`, at a small part of the cost."""
        size, block = len(self.contrast) + 1, self.blocks[name]
        ties = self.matrix[block, :size]
        corner = self.matrix[:size, :size] - ties.T @ np.linalg.solve(
            self.matrix[block, block], ties
        )
        change = -self.width(name) if name in self.adjust else self.width(name)
        return self._solved(corner, self._terms + change)

    def toggled(self, *names: str) -> "QuickRegression":
        """With each of these put in if it was out, and taken out if it was in."""
        return reduce(QuickRegression._swept, names, self)

    def adjusting(self, names: Iterable[str]) -> "QuickRegression":
        return self.toggled(*sorted(self.adjust ^ (self.blocks.keys() & set(names))))

    def reduced_form(self, instrument: str, given: Iterable[str]) -> "QuickRegression":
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

    def _swept(self, name: str) -> "QuickRegression":
        block = self.blocks[name]
        inverse = np.linalg.inv(self.matrix[block, block])
        slopes = inverse @ self.matrix[block]
        matrix = self.matrix - self.matrix[:, block] @ slopes
        matrix[block] = -slopes if name in self.adjust else slopes
        matrix[:, block] = matrix[block].T
        matrix[block, block] = -inverse
        return replace(self, matrix=matrix, adjust=self.adjust ^ {name})

    def _solved(self, corner: np.ndarray, terms: int) -> QuickFit | None:
        cause, tie = corner[:-1, :-1], corner[:-1, -1]
        if terms >= self.rows or cause.diagonal().min() < FIXED:
            return None
        inverse = np.linalg.inv(cause)
        residual = max(corner[-1, -1] - tie @ inverse @ tie, _RIDGE)
        variance = residual * (self.contrast @ inverse @ self.contrast) / (self.rows - terms)
        return QuickFit(
            float(self.contrast @ inverse @ tie),
            math.sqrt(self.design_effect * variance),
        )


def approximate(table: Table, query: Query, options: EffectOptions) -> QuickRegression | None:
    """The regression that adjusts for nothing, or None if the rows allow no comparison."""
    spoken_for = (*query, *options.reserved)
    names = tuple(column.name for column in table.used if column.name not in spoken_for)
    rows = int((table.complete(query) & wanted_rows(table, options)).sum())
    difference = replace(options.outcome, scale=Scale.DIFFERENCE)
    try:
        ends = np.array(contrast_for(table, query.x, options))
        found = associations(table, query, options)
        if rows > _MOST_ROWS:
            table, options = subsample(table, query, names, options, _MOST_ROWS)
        # It is for the final fit to refuse a contrast, a scale or a population.
        options = replace(options, contrast=None, outcome=difference, population=None)
        cohort = select_cohort(table, query, names, options).completed()
    except InputError:
        return None
    regression = _unadjusted(cohort, ends / cohort.x_unit, rows)
    blocks = {name: regression.blocks[name] for name in names if name in regression.blocks}
    regression = replace(regression, blocks=blocks, associations=found)
    return regression if regression.contrast.any() else None


def _unadjusted(cohort: Cohort, ends: np.ndarray, rows: int) -> QuickRegression:
    dataset, owner = cohort.dataset, owners(cohort.covariates)
    x, y, weights = dataset.x, np.nan_to_num(dataset.y), dataset.weights * dataset.observed
    curved = dataset.observed.sum() >= _ROWS_A_CURVE * len(cohort.covariates)
    shapes = [dataset.cause_terms, *([_curve(x)] if curved and not dataset.discrete else [])]

    def bic(cause: np.ndarray) -> float:
        squares = weights @ residuals(np.c_[np.ones(len(x)), cause], y, weights) ** 2
        return len(x) * math.log(max(squares, 1e-300)) + cause.shape[1] * math.log(len(x))

    shape = min(shapes, key=lambda each: bic(each(x)))
    features = [shape(x), y[:, None]]
    for position, column in enumerate(cohort.covariates):
        own = dataset.covariates[:, owner == position]
        is_curve = curved and column.kind is Kind.CONTINUOUS
        features.append(_curve(own[:, 0])(own[:, 0]) if is_curve else own)
    width, *stops = accumulate(each.shape[1] for each in features)
    names = (column.name for column in cohort.covariates)
    blocks = dict(zip(names, starmap(slice, pairwise(stops)), strict=True))

    terms = np.hstack(features)
    terms -= np.average(terms, axis=0, weights=weights)
    if dataset.fixed_effects:
        terms, rows = demeaned(terms, dataset.fixed_effects, weights), rows - dataset.units
    products = gram(terms, weights)
    # From correlations back to the table's units.
    units = cohort.y_unit * np.sqrt(products[width, width] / products.diagonal()[:width])
    contrast = np.diff(shape(ends), axis=0)[0] * units
    cause, outcome = terms[:, :width], terms[:, width]
    line = coefficients(cause, x, weights) / units / (ends[1] - ends[0] or 1)
    scores = cause @ (contrast / units) * residuals(cause, outcome, weights)
    inflation = dataset.design_effect(scores, weights)
    matrix = correlation(products) + _RIDGE * np.eye(len(products))
    return QuickRegression(matrix, blocks, contrast, rows, line, design_effect=inflation)


def _curve(values: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """A line in pieces, less the term that the constant repeats."""
    spline = Spline.at_quantiles(values, _KNOTS, degree=1)
    return lambda new: spline(new)[:, 1:]
