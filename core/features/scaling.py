"""Optimal scaling: a category as the few scores of its levels that matter to the other columns.

An ordered category's first score is its order. Every other score is a canonical direction of the
levels against the columns that they are related to, so a link pays for one parameter if one is
enough, and for as many as there are levels if it takes that.
"""

import numpy as np

from core.features.screening import critical_value
from core.tables import Column

RARE = 5
"""A level with fewer rows gets no score of its own, since so few would pass for a strong link."""


def contrasts(column: Column) -> np.ndarray:
    """[contrast, level]: uncorrelated scores of unit variance. The first is the order, if any."""
    codes = column.codes()
    counts = np.bincount(codes[~np.isnan(codes)].astype(int))
    commonest = np.argsort(-counts, kind="stable")
    own_score = commonest[: max(1, int((counts >= RARE).sum()))]
    candidates = list(np.eye(len(counts))[own_score])
    if column.ordered or len(counts) == 2:
        candidates.insert(0, np.arange(len(counts), dtype=float))

    shares, found = counts / counts.sum(), [np.ones(len(counts))]
    for scores in candidates[: max(1, len(own_score) - 1)]:
        for earlier in found:
            scores = scores - (scores * earlier) @ shares * earlier
        if (variance := scores**2 @ shares) > 1e-12:
            found.append(scores / np.sqrt(variance))
    return np.array(found[1:])


def scored(column: Column, scores: np.ndarray) -> list[np.ndarray]:
    """The column's values under each of these scores [score, level]. A gap stays NaN."""
    position = np.searchsorted(column.distinct, column.values)  # NaN sorts last.
    return [np.append(score, np.nan)[position] for score in scores]


def canonical_directions(
    ties: np.ndarray, partner: np.ndarray, tests: int, keep_first: bool
) -> np.ndarray:
    """[direction, contrast]: the combinations of a category's contrasts that others depend on.

    `ties` [contrast, feature] are z-statistics against other features, which are tested in the
    groups that `partner` gives.
    """
    rest = np.eye(len(ties))
    directions = []
    if keep_first:
        directions, rest = [rest[0]], rest[1:]
    while len(rest) and len(partner):
        left = rest @ ties
        statistics = np.bincount(partner, (left**2).sum(axis=0))
        freedom = len(rest) * np.bincount(partner).clip(min=1)
        related = (statistics > critical_value(tests, freedom))[partner]
        if not related.any():
            break
        rest = np.linalg.svd(left[:, related])[0].T @ rest
        directions.append(rest[0])
        rest = rest[1:]
    return np.array(directions)
