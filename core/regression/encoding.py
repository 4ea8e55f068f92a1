"""Columns as plain numbers: a number as it is, and a category as indicators. A gap stays NaN."""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from core.tables import Column, Kind

_ROUNDING = 1e-12
"""Values that differ by less than this share of their size are the same."""


def features_of(column: Column) -> list[np.ndarray]:
    """The column itself, or an indicator for each category but the first."""
    if column.kind is Kind.CONTINUOUS or len(column.distinct) < 2:
        return [column.values]
    return [indicator(column, level) for level in column.distinct[1:]]


def indicator(column: Column, level: float) -> np.ndarray:
    return np.where(np.isnan(column.values), np.float32("nan"), column.values == level)


def owners(columns: Sequence[Column]) -> np.ndarray:
    """For each of the columns' features, the position of its column."""
    widths = [1 if c.kind is Kind.CONTINUOUS else max(len(c.distinct) - 1, 1) for c in columns]
    return np.repeat(np.arange(len(columns)), widths)


def encode(columns: Sequence[Column], rows: int) -> np.ndarray:
    """[row, feature], standardised."""
    matrix = np.empty((rows, len(owners(columns))))
    features = (feature for column in columns for feature in features_of(column))
    for position, feature in enumerate(features):
        matrix[:, position] = standardised(feature, np.nan)
    return matrix


def unit_of(values: np.ndarray) -> float:
    """A power of two near the largest value, so that dividing by it rounds nothing."""
    exponent = np.frexp(np.fmax.reduce(np.abs(values), axis=None, initial=0))[1]
    return float(np.ldexp(1.0, exponent - 1))


def standardised(values: np.ndarray, gap: float = 0.0) -> np.ndarray:
    """With mean 0 and variance 1 along the last axis. A constant becomes 0, and a gap `gap`."""
    size = np.fmax.reduce(np.abs(values), axis=-1, keepdims=True, initial=1e-300, dtype=float)
    seen, values = ~np.isnan(values), values / size  # Squares of 1e200 would overflow.
    mean = np.nansum(values, axis=-1, keepdims=True) / seen.sum(axis=-1, keepdims=True).clip(min=1)
    centred = np.where(seen, values - mean, 0)
    counted = seen.mean(axis=-1, keepdims=True).clip(min=1e-300) if np.isnan(gap) else 1
    spread = np.sqrt(centred.var(axis=-1, keepdims=True) / counted)
    return np.where(seen, centred / np.where(spread > _ROUNDING, spread, np.inf), gap)


def normal_scores(values: np.ndarray) -> np.ndarray:
    """The standard normal quantile of each value's mid-rank."""
    seen = ~np.isnan(values)
    _, position, counts = np.unique(values[seen], return_inverse=True, return_counts=True)
    shares = (counts.cumsum() - counts / 2) / seen.sum()
    scores = np.full(len(values), np.nan)
    scores[seen] = np.array(list(map(NormalDist().inv_cdf, shares.tolist())))[position]
    return scores
