"""Columns as the numbers that a test regresses, for every kind of column and for bends."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Self

import numpy as np

from core.design.screening import standardised
from core.design.transforms import normal_scores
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
    """A column's values in the rows of one test, none of which is missing."""

    values: np.ndarray
    is_number: bool
    scores: np.ndarray
    """Normal scores, which keep only the order, so that neither skew nor outliers matter."""

    @classmethod
    def of(cls, column: Column, rows: np.ndarray) -> Self:
        values = column.values[rows]
        return cls(values, column.kind is Kind.CONTINUOUS, normal_scores(values))

    def at(self, rows: np.ndarray) -> "Variable":
        return Variable(self.values[rows], self.is_number, self.scores[rows])

    def aspects(self) -> np.ndarray:
        """What is tested for dependence. The first is the trend, and the others are bends."""
        if self.is_number:
            return np.column_stack([self.scores, bends(self.scores)])
        return np.column_stack([self.scores, indicators(self.values, MOST_TESTED_LEVELS)])

    def terms(self, knots: int) -> np.ndarray:
        """What it adds to a regression."""
        if not self.is_number:
            return indicators(self.values)
        # The values themselves are there so that a straight relation is removed exactly.
        return np.column_stack([standardised(self.values), hinges(self.scores, knots)])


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
    return orthonormal(np.hstack(terms))


def bends(scores: np.ndarray) -> np.ndarray:
    """A U and a wave. Unlike powers, they give no great weight to a few extreme rows."""
    return np.column_stack([np.abs(scores), np.sin(2 * scores)])


def hinges(values: np.ndarray, knots: int) -> np.ndarray:
    """A basis of the lines that may bend at evenly spaced quantiles."""
    places = np.quantile(values, np.arange(1, knots + 1) / (knots + 1))
    return np.column_stack([values, np.maximum(values[:, None] - places, 0)])


def indicators(values: np.ndarray, most: int | None = None) -> np.ndarray:
    """One for each of the commonest levels."""
    levels, counts = np.unique(values, return_counts=True)
    commonest = levels[np.argsort(-counts, kind="stable")[:most]]
    return (values[:, None] == commonest).astype(float)


def orthonormal(matrix: np.ndarray, scale: float | None = None) -> np.ndarray:
    """A basis of the columns' span, without the directions that are negligible beside `scale`."""
    variances, directions = np.linalg.eigh(matrix.T @ matrix)
    kept = variances > NEGLIGIBLE * (variances[-1] if scale is None else scale)
    return matrix @ (directions[:, kept] / np.sqrt(variances[kept]))
