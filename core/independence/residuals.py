"""A test of conditional independence: is what the given variables leave of two others related?

It is the generalised covariance measure (Shah and Peters), on several aspects of each variable. A
mistake in one regression does no harm unless the other makes a matching one.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from core.independence.features import (
    MOST_KNOTS,
    ROWS_PER_TERM,
    Variable,
    bends,
    hinges,
    orthonormal,
)

FEWEST_SPARE_ROWS = 20
"""With fewer rows than this beyond the regression's terms, nothing is tested."""
MOST_BINS = 8


class Dependence(NamedTuple):
    p: float
    strength: float
    """The largest correlation between aspects of the two, less what chance would give: 0 to 1."""


@dataclass(frozen=True)
class Bin:
    """Rows with similar values of one variable, and what is left of the other in them."""

    value: float
    mean: float
    error: float


def with_index(basis: np.ndarray, variable: Variable) -> np.ndarray:
    """The basis, and curves in its prediction of the variable.

    Causes that add up and then pass a threshold, or any other bend, interact in just this way.
    """
    rows, terms = basis.shape
    if terms < 3 or terms + MOST_KNOTS > rows // ROWS_PER_TERM:
        return basis
    index = basis @ (basis.T @ variable.scores)
    curves = np.hstack([hinges(index, MOST_KNOTS), bends(index)])
    return np.hstack([basis, orthonormal(_unexplained(curves, basis), scale=rows)])


def dependence(a: Variable, b: Variable, basis: np.ndarray) -> Dependence | None:
    """None if there are too few rows, or the basis leaves nothing of one of the two."""
    rows, terms = basis.shape
    spare = rows - terms
    if spare < FEWEST_SPARE_ROWS:
        return None
    left_a, left_b = (_unexplained(variable.aspects(), basis) for variable in (a, b))
    whole_a, whole_b = orthonormal(left_a, rows), orthonormal(left_b, rows)
    if not (whole_a.size and whole_b.size):
        return None
    trend_a, trend_b = orthonormal(left_a[:, :1], rows), orthonormal(left_b[:, :1], rows)
    # Most dependence is a trend, which would drown among the bends if it had no test of its own.
    p = 2 * min(_p_value(trend_a, trend_b, spare), _p_value(whole_a, whole_b, spare))
    correlations = whole_a.T @ whole_b
    explained = np.linalg.norm(correlations, 2) ** 2 - correlations.size / spare
    explained = max(explained, np.sum((trend_a.T @ trend_b) ** 2) - 1 / spare, 0)
    return Dependence(min(p, 1.0), float(np.sqrt(explained)))


def profile(a: Variable, outcome: np.ndarray, basis: np.ndarray) -> tuple[Bin, ...]:
    """What the basis leaves of an outcome, along `a`. Under independence, each mean is zero."""
    left = _unexplained(outcome, basis)
    groups = a.values
    if a.is_number and len(np.unique(groups)) > MOST_BINS:
        groups = np.digitize(a.values, np.quantile(a.values, np.arange(1, MOST_BINS) / MOST_BINS))
    labels, counts = np.unique(groups, return_counts=True)
    shown = np.sort(labels[np.argsort(-counts, kind="stable")[:MOST_BINS]])
    return tuple(
        Bin(
            float(np.median(a.values[rows])),
            float(left[rows].mean()),
            float(left[rows].std() / np.sqrt(rows.sum())),
        )
        for rows in (groups == label for label in shown)
    )


def _unexplained(values: np.ndarray, basis: np.ndarray) -> np.ndarray:
    return values - basis @ (basis.T @ values)


def _p_value(a: np.ndarray, b: np.ndarray, spare: int) -> float:
    """That two orthonormal sets of residuals are uncorrelated."""
    from scipy.special import chdtrc

    if not (a.size and b.size):
        return 1.0
    products = (a[:, :, None] * b[:, None, :]).reshape(len(a), -1)
    sums = products.sum(axis=0)
    classical = spare * sums @ sums
    robust = spare / len(a) * sums @ np.linalg.lstsq(products.T @ products, sums)[0]
    # Uneven noise misleads the first, and rare levels that never meet mislead the second.
    return float(chdtrc(len(sums), min(classical, robust)))
