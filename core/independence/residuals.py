"""A test of conditional independence: is what the given variables leave of two others related?

It is the generalised covariance measure (Shah and Peters), on several aspects of each variable. A
mistake in one regression does no harm unless the other makes a matching one.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from core.independence.features import (
    MOST_KNOTS,
    ROWS_PER_TERM,
    Variable,
)
from core.regression.basis import broken_line, products
from core.regression.least_squares import orthonormal, partialled, whitening

FEWEST_SPARE_ROWS = 20
"""With fewer rows than this beyond the regression's terms, nothing is tested."""
MOST_BINS = 8


class Dependence(NamedTuple):
    p: float
    strength: float
    """The largest correlation between aspects of the two, less what chance would give: 0 to 1."""
    rows: int


@dataclass(frozen=True)
class Bin:
    """Rows with similar values of one variable, and what is left of the other in them."""

    value: float
    mean: float
    error: float


def with_index(basis: np.ndarray, variable: Variable) -> np.ndarray:
    """The basis, and curves in its prediction of the variable.

    Causes that add up and then pass a threshold, or any other curve, interact in just this way.
    """
    rows, terms = basis.shape
    if terms < 3 or terms + MOST_KNOTS > rows // ROWS_PER_TERM:
        return basis
    index = basis @ (basis.T @ variable.scores)
    curves = broken_line(index, MOST_KNOTS + 1)
    return np.hstack([basis, orthonormal(_unexplained(curves, basis), scale=rows)])


def dependence(a: Variable, b: Variable, basis: np.ndarray) -> Dependence | None:
    """None if there are too few rows, or the basis leaves nothing of one of the two."""
    basis = with_index(basis, a)
    left = _unexplained(np.vstack([a.aspects, b.aspects]).T, basis)
    rows, terms = basis.shape
    return _dependence(left.T @ left, len(a.aspects), rows, terms, left)


def rough_dependences(
    others: Sequence[Variable], b: Variable, basis: np.ndarray, rows: np.ndarray
) -> Iterator[Dependence | None]:
    """Roughly the `dependence` of each of many variables, which may have gaps, on one.

    It takes one pass over the `rows` for them all. It allows neither for uneven noise nor for the
    others' own indexes, so it can only tell which are far from failing.
    """
    terms, shared = basis.shape[1], np.vstack([basis.T, b.aspects])
    aspects = np.vstack([a.aspects for a in others])
    aspects = aspects if len(rows) == aspects.shape[1] else aspects.take(rows, axis=1)
    whole, ties, end = shared @ shared.T, aspects @ shared.T, 0
    for a in others:
        own = slice(end, end := end + len(a.aspects))
        lacking = shared[:, a.gaps[rows]]
        seen = whole - lacking @ lacking.T
        gram = np.block([[aspects[own] @ aspects[own].T, ties[own]], [ties[own].T, seen]])
        given = len(a.aspects) + np.arange(terms)
        left = partialled(gram, np.delete(np.arange(len(gram)), given), given)
        yield _dependence(left, len(a.aspects), len(rows) - lacking.shape[1], terms)


def _dependence(
    gram: np.ndarray, first: int, rows: int, terms: int, left: np.ndarray | None = None
) -> Dependence | None:
    """From the products of what is `left` of two variables' aspects, the `first` so many of one."""
    from scipy.special import chdtrc

    if (spare := rows - terms) < FEWEST_SPARE_ROWS:
        return None

    def related(a: slice, b: slice) -> tuple[np.ndarray, float]:
        """The correlations, and the p-value of there being none."""
        of_a, of_b = whitening(gram[a, a], rows), whitening(gram[b, b], rows)
        correlations = of_a.T @ gram[a, b] @ of_b
        if not correlations.size:
            return correlations, 1.0
        statistic = spare * np.sum(correlations**2)
        if left is not None:
            # Uneven noise misleads the first, and rare levels that never meet mislead the second.
            robust = _robust_statistic(left[:, a] @ of_a, left[:, b] @ of_b)
            statistic = min(statistic, spare / rows * robust)
        return correlations, float(chdtrc(correlations.size, statistic))

    whole, p_whole = related(slice(first), slice(first, None))
    if not whole.size:
        return None
    # Most dependence is a trend, which would drown among the curves if it had no test of its own.
    trend, p_trend = related(slice(1), slice(first, first + 1))
    explained = np.linalg.norm(whole, 2) ** 2 - whole.size / spare
    explained = max(explained, np.sum(trend**2) - 1 / spare, 0)
    return Dependence(min(2 * min(p_whole, p_trend), 1.0), float(np.sqrt(explained)), rows)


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


def _robust_statistic(a: np.ndarray, b: np.ndarray) -> float:
    """Chi-squared if two sets of residuals are uncorrelated, however uneven their noise."""
    return float(np.sum(orthonormal(products(a, b)).sum(axis=0) ** 2))
