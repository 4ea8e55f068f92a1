"""Columns as the numbers that a test regresses, for every kind of column and for curves."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Self

import numpy as np

from core.regression.basis import broken_line
from core.regression.encoding import encode, normal_scores, standardised
from core.regression.least_squares import orthonormal
from core.tables import Column, Kind

MOST_TESTED_LEVELS = 6
"""A category's rarer levels are tested together, as each level costs power."""
TESTED_PIECES = 3
"""A line in three pieces can be a trend, a U or a wave."""
MOST_KNOTS = 7
"""At the eighths, which leaves little of a smooth curve for a test to mistake for a link."""
ROWS_PER_TERM = 10
"""A regression gets no more flexible than its rows can support."""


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
        if self.is_number:
            return np.nan_to_num(broken_line(self.scores, TESTED_PIECES).T * ~self.gaps)
        levels, counts = np.unique(self.values[~self.gaps], return_counts=True)
        commonest = levels[np.argsort(-counts, kind="stable")[:MOST_TESTED_LEVELS], None]
        return np.vstack([np.nan_to_num(self.scores), self.values == commonest])

    def terms(self, knots: int) -> np.ndarray:
        """What it adds to a regression."""
        if not self.is_number:
            return _indicators(self.values)
        # The values themselves are there so that a straight relation is removed exactly.
        return np.vstack([standardised(self.values), broken_line(self.scores, knots + 1).T]).T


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
            terms.append(_indicators(cells))
    return orthonormal(np.vstack([term.T for term in terms]).T)


def _indicators(values: np.ndarray) -> np.ndarray:
    return encode([Column("", 1.0 * values, Kind.CATEGORICAL)], len(values))
