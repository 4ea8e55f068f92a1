"""Taking out a mean for each level of some factors, without a column for each level."""

from collections.abc import Sequence

import numpy as np

_TOLERANCE = 1e-15
"""It stops once the levels' means hold less than this share of the sum of squares."""
_ABSORBED = 1e-10
"""What keeps less than this share has only rounding error left."""


def demeaned(terms: np.ndarray, factors: Sequence[np.ndarray], weights: np.ndarray) -> np.ndarray:
    """[row, term]: the residuals of each term on the indicators of all the factors' levels.

    A factor has each row's level, numbered from 0. The method is conjugate gradients, which takes
    one step for one factor, and two for a balanced panel.
    """
    totals = [np.bincount(levels, weights).clip(min=1e-300) for levels in factors]

    def means(values: np.ndarray) -> np.ndarray:
        """For each row, the sum over the factors of its level's mean."""
        pairs = zip(factors, totals, strict=True)
        return np.sum([(np.bincount(f, weights * values) / total)[f] for f, total in pairs], axis=0)

    def residuals(left: np.ndarray) -> np.ndarray:
        whole, direction, last = weights @ left**2, np.zeros(len(left)), np.inf
        for _ in range(sum(map(len, totals))):
            gradient = means(left)
            if (size := weights @ (left * gradient)) <= _TOLERANCE * whole:
                break
            direction, last = gradient + size / last * direction, size
            left = left - size / (weights @ direction**2) * direction
        return left * (weights @ left**2 > _ABSORBED * whole)

    return np.array([residuals(np.ascontiguousarray(term)) for term in terms.T]).T
