"""What the searches for category scores, curves and interactions share.

They only propose features, and the score decides which links use them. So a false alarm costs
little but time, and a table of straight lines gets no more features than it has columns.
"""

import math

import numpy as np

from core.regression.encoding import standardised

SCREENED_ROWS = 10_000
"""Enough to show a term that explains a quarter of a percent of the variance."""
_RIDGE = 1e-4
_GOLDEN_RATIO = (1 + math.sqrt(5)) / 2


def screened_rows(rows: int, most: int = SCREENED_ROWS) -> np.ndarray | slice:
    """Evenly spread, but at no fixed step, which could pick one arm of an alternating design."""
    if rows <= most:
        return slice(None)
    return (np.arange(most) * _GOLDEN_RATIO % 1 * rows).astype(int)


def own_parts(features: np.ndarray) -> np.ndarray:
    """What the other standardised features [feature, row] leave unexplained of each one.

    A faint dependence shows more clearly there. With too few rows to tell, nothing is taken out.
    """
    size, rows = features.shape
    if rows < 3 * size:
        return features
    precision = np.linalg.inv(features @ features.T / rows + _RIDGE * np.eye(size))
    return standardised(precision @ features)


def critical_value(tests: float, freedom: int | np.ndarray = 1) -> np.ndarray:
    """About the largest of so many chi-squared statistics that chance gives, in most tables.

    The bound on a normal maximum is carried over by Wilson and Hilferty's cube root.
    """
    normal = math.sqrt(2 * math.log(max(tests, 20))) - 0.2
    variance = 2 / (9 * np.asarray(freedom))
    return freedom * (1 - variance + normal * np.sqrt(variance)) ** 3


def skewness(values: np.ndarray) -> float:
    """Its size, whichever the side."""
    seen = values[~np.isnan(values)]
    return abs(float((standardised(seen) ** 3).mean())) if len(seen) else 0.0
