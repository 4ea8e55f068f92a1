"""The covariance of features that may have gaps, by expectation-maximisation.

Each step fills a gap with its expected value given the rest of its row, and adds back the variance
that this leaves out (Dempster, Laird and Rubin). The estimate is consistent if values are missing
at random: whether one is missing may depend on anything that was observed.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

CHUNK = 1 << 12
"""Rows taken at a time, so that memory stays flat however long the table is."""
MOST_STEPS = 50
TOLERANCE = 0.05
"""The steps end when no correlation moves by more than this share of its standard error."""
LEAST_RIDGE = 1e-6
"""Keeps the covariance invertible where some features determine another."""


class Normal(NamedTuple):
    mean: np.ndarray
    covariance: np.ndarray


class _Gaps(NamedTuple):
    """Some rows of a chunk that all lack the same number of features."""

    rows: np.ndarray
    pattern: np.ndarray
    """For each of those rows, its position in `lacking`."""
    lacking: np.ndarray
    """[pattern, k]: the features that are missing."""


def correlation(covariance: np.ndarray) -> np.ndarray:
    spread = np.sqrt(covariance.diagonal().clip(min=1e-300))
    return covariance / spread / spread[:, None]


def fit_normal(
    features: Sequence[np.ndarray], weights: np.ndarray | None = None, start: Normal | None = None
) -> Normal:
    """The maximum-likelihood mean and covariance, with rows weighted if `weights` are given."""
    rows = len(features[0])
    weights = np.ones(rows) if weights is None else weights
    gaps = [_find_gaps(block) for _, block in _chunks(features)] if _has_gaps(features) else []
    fit = start or _independent(features)
    for _ in range(MOST_STEPS):
        last, fit = fit, _step(features, weights, gaps, fit)
        change = np.abs(correlation(fit.covariance) - correlation(last.covariance)).max()
        if not gaps or change < TOLERANCE / math.sqrt(rows):
            break
    return fit


def impute(features: Sequence[np.ndarray], rng: np.random.Generator | None = None) -> np.ndarray:
    """[row, feature], with each gap drawn given the rest of its row, or at its mean if no `rng`."""
    values = np.array(features, np.float64).T
    if not _has_gaps(features):
        return values
    fit = fit_normal(features)
    precision = _precision(fit.covariance, len(values))
    for part, block in _chunks(features):
        block -= fit.mean
        for group, spread in _fill(block, _find_gaps(block), precision):
            if rng is not None:
                lacking = group.lacking[group.pattern]
                noise = rng.normal(size=(*lacking.shape, 1))
                roots = np.linalg.cholesky(spread)[group.pattern]
                block[group.rows[:, None], lacking] += (roots @ noise)[..., 0]
        values[part] = np.where(np.isnan(values[part]), block + fit.mean, values[part])
    return values


def observed_shares(features: Sequence[np.ndarray]) -> np.ndarray:
    """[a, b]: how much of a full table's information on that pair is in the rows that have both.

    Mostly that is the share of such rows. It is less where one feature hardly varies in them, as
    when it says whether the other was measured.
    """
    size = len(features)
    if not _has_gaps(features):
        return np.ones((size, size))
    mean, variances = _independent(features)
    counts, sums, squares = np.zeros((3, size, size))
    for _, block in _chunks(features):
        seen, centred = 1.0 - np.isnan(block), np.nan_to_num(block - mean)
        counts += seen.T @ seen
        sums += centred.T @ seen
        squares += (centred**2).T @ seen
    variation = (squares - sums**2 / counts.clip(min=1)) / variances.diagonal()[:, None]
    return np.minimum(counts, np.minimum(variation, variation.T)).clip(min=1) / len(features[0])


def _step(
    features: Sequence[np.ndarray], weights: np.ndarray, gaps: list[list[_Gaps]], fit: Normal
) -> Normal:
    size = len(features)
    sums, products = np.zeros(size), np.zeros((size, size))
    precision = _precision(fit.covariance, len(weights)) if gaps else products
    for number, (part, block) in enumerate(_chunks(features)):
        block -= fit.mean
        for group, spread in _fill(block, gaps[number], precision) if gaps else ():
            totals = np.bincount(group.pattern, weights[part][group.rows])
            cells = group.lacking[:, :, None] * size + group.lacking[:, None, :]
            left_out = np.bincount(cells.ravel(), (spread.T * totals).T.ravel(), size * size)
            products += left_out.reshape(size, size)
        sums += weights[part] @ block
        block *= np.sqrt(weights[part])[:, None]
        products += block.T @ block
    shift = sums / weights.sum()
    return Normal(fit.mean + shift, products / weights.sum() - np.outer(shift, shift))


def _fill(
    block: np.ndarray, gaps: list[_Gaps], precision: np.ndarray
) -> list[tuple[_Gaps, np.ndarray]]:
    """Put expected values in a centred block. Returns each pattern's conditional covariance."""
    block[np.isnan(block)] = 0
    spreads = []
    for group in gaps:
        spread = np.linalg.inv(precision[group.lacking[:, :, None], group.lacking[:, None, :]])
        lacking = group.lacking[group.pattern]
        pull = np.take_along_axis(block[group.rows] @ precision, lacking, axis=1)
        block[group.rows[:, None], lacking] = -(spread[group.pattern] @ pull[..., None])[..., 0]
        spreads.append((group, spread))
    return spreads


def _find_gaps(block: np.ndarray) -> list[_Gaps]:
    missing = np.isnan(block)
    counts = missing.sum(axis=1)
    groups = []
    for count in np.unique(counts[counts > 0]):
        rows = np.flatnonzero(counts == count)
        lacking = np.nonzero(missing[rows])[1].reshape(-1, count)
        patterns, pattern = np.unique(lacking, axis=0, return_inverse=True)
        groups.append(_Gaps(rows, pattern.ravel(), patterns))
    return groups


def _precision(covariance: np.ndarray, rows: int) -> np.ndarray:
    """The ridge is worth one row, so it fades as the table grows."""
    spread = np.sqrt(covariance.diagonal().clip(min=1e-300))
    ridge = max(1 / rows, LEAST_RIDGE) * np.eye(len(covariance))
    return np.linalg.inv(correlation(covariance) + ridge) / spread / spread[:, None]


def _independent(features: Sequence[np.ndarray]) -> Normal:
    samples = (feature[~np.isnan(feature)].astype(np.float64) for feature in features)
    means, variances = np.array([(s.mean(), s.var()) if len(s) else (0, 0) for s in samples]).T
    return Normal(means, np.diag(variances.clip(min=1e-300)))


def _has_gaps(features: Sequence[np.ndarray]) -> bool:
    return any(np.isnan(feature).any() for feature in features)


def _chunks(features: Sequence[np.ndarray]) -> Iterator[tuple[slice, np.ndarray]]:
    """Copies of the rows, as [row, feature]."""
    for start in range(0, len(features[0]), CHUNK):
        part = slice(start, start + CHUNK)
        yield part, np.array([feature[part] for feature in features], np.float64).T
