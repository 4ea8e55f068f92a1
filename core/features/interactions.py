"""The products of two features that a third column depends on."""

import numpy as np

from core.features.screening import critical_value, screened_rows

MOST_WORK = 10**10
"""Rows times features cubed. A wider table is screened on fewer rows."""
LEAST_ROWS = 500
"""On fewer rows than that, a wide table is not screened at all."""


def find_interactions(
    features: np.ndarray, targets: np.ndarray, owner: np.ndarray
) -> list[tuple[int, int]]:
    """Pairs of the standardised `features` [feature, row], strongest first and at most one each.

    `targets` are those features less what the others explain. The test allows for unequal
    variances, which products of skewed or rare columns always have.
    """
    size, rows = features.shape
    affordable = MOST_WORK // size**3
    if affordable < min(rows, LEAST_ROWS):
        return []
    some = screened_rows(rows, affordable)
    features, targets = features[:, some].astype(np.float32), targets[:, some].astype(np.float32)
    squares = targets**2
    threshold = critical_value(size**3 / 2)

    found = []
    for a in range(size):
        others = np.flatnonzero(owner > owner[a])
        products = features[others] * features[a]
        products -= products.mean(axis=1, keepdims=True)
        statistics = (products @ targets.T) ** 2 / (products**2 @ squares.T).clip(min=1e-9)
        statistics[(owner == owner[a]) | (owner == owner[others, None])] = 0
        best = statistics.max(axis=1)
        found += [(-z, a, int(b)) for z, b in zip(best, others, strict=True) if z > threshold]
    return [(a, b) for _, a, b in sorted(found)[:size]]
