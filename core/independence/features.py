"""Columns as the numbers that a test regresses, for every kind of column and for bends."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Self

import numpy as np

from core.features.screening import standardised
from core.features.transforms import normal_scores
from core.tables import Column, Kind

MOST_TESTED_LEVELS = 6
"""A category's rarer levels are tested together, as each level costs power."""
MOST_KNOTS = 7
ROWS_PER_TERM = 10
"""A regression gets no more flexible than its rows can support."""
NEGLIGIBLE = 1e-9
"""As a share of the largest variance, below which a direction is rounding error."""


@dataclass(frozen=True, eq=False)
class Variable:
    """A column's values in some rows. Those that a regression uses have no gap."""

    values: np.ndarray
    is_number: bool
    scores: np.ndarray
    """Normal scores, which keep only the order, so that neither skew nor outliers matter."""

    @classmethod
    def of(cls, column: Column, rows: np.ndarray) -> Self:
        values = column.values[rows]
        return cls(values, column.kind is Kind.CONTINUOUS, normal_scores(values))

    def at(self, rows: np.ndarray) -> "Variable":
        """In some rows, which are in order."""
        if len(rows) == len(self.values):
            return self
        return Variable(self.values[rows], self.is_number, self.scores[rows])

    @cached_property
    def gaps(self) -> np.ndarray:
        return np.isnan(self.values)

    @cached_property
    def aspects(self) -> np.ndarray:
        """[aspect, row]: what is tested for dependence, the trend first. It is 0 in a gap."""
        curves = (
            bends(self.scores) if self.is_number else indicators(self.values, MOST_TESTED_LEVELS)
        )
        return np.nan_to_num(np.array([self.scores, *curves.T]), copy=False)

    def terms(self, knots: int) -> np.ndarray:
        """What it adds to a regression."""
        if not self.is_number:
            return indicators(self.values)
        # The values themselves are there so that a straight relation is removed exactly.
        return np.vstack([standardised(self.values), hinges(self.scores, knots).T]).T


def regressors(given: Sequence[Variable], rows: int) -> np.ndarray:
    """An orthonormal basis for functions of the variables: a constant, curves and interactions."""
    budget = rows // ROWS_PER_TERM
    knots = int(np.clip(budget // (2 * len(given) or 1) - 2, 0, MOST_KNOTS))
    terms = [np.ones((rows, 1)), *(variable.terms(knots) for variable in given)]
    pairs = list(combinations(given, 2))
    if sum(term.shape[1] for term in terms) + len(pairs) <= budget:
        terms += [(a.scores * b.scores)[:, None] for a, b in pairs]
    categories = [variable.values for variable in given if not variable.is_number]
    if len(categories) > 1:
        cells = np.unique(np.column_stack(categories), axis=0, return_inverse=True)[1]
        if cells.max() <= budget:
            terms.append(indicators(cells))
    return orthonormal(np.vstack([term.T for term in terms]).T)


def bends(scores: np.ndarray) -> np.ndarray:
    """A U and a wave. Unlike powers, they give no great weight to a few extreme rows."""
    return np.column_stack([np.abs(scores), np.sin(2 * scores)])


def hinges(values: np.ndarray, knots: int) -> np.ndarray:
    """A basis of the lines that may bend at evenly spaced quantiles."""
    places = np.quantile(np.sort(values), np.arange(1, knots + 1) / (knots + 1))
    return np.vstack([values, np.maximum(values - places[:, None], 0)]).T


def indicators(values: np.ndarray, most: int | None = None) -> np.ndarray:
    """One for each of the commonest levels."""
    levels, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    commonest = levels[np.argsort(-counts, kind="stable")[:most]]
    return (values[:, None] == commonest).astype(float)


def orthonormal(matrix: np.ndarray, scale: float | None = None) -> np.ndarray:
    """A basis of the columns' span, without the directions that are negligible beside `scale`."""
    return (whitening(matrix.T @ matrix, scale).T @ matrix.T).T  # Each column stays in one piece.


def whitening(gram: np.ndarray, scale: float | None = None) -> np.ndarray:
    """The combinations of some columns that make `orthonormal`'s basis."""
    variances, directions = np.linalg.eigh(gram)
    kept = variances > NEGLIGIBLE * (variances[-1] if scale is None else scale)
    return directions[:, kept] / np.sqrt(variances[kept])
