"""Columns as matrices of numbers, whatever their units."""

from collections.abc import Sequence

import numpy as np

from core.tables import Column, Kind


def unit_of(values: np.ndarray) -> float:
    """A power of two near the largest value, so that dividing by it rounds nothing."""
    exponent = np.frexp(np.nanmax(np.abs(values)))[1]
    return float(np.ldexp(1.0, exponent - 1))


def standardised(values: np.ndarray) -> np.ndarray:
    values = values / unit_of(values)
    return (values - np.nanmean(values)) / (np.nanstd(values) or 1)


def features_of(column: Column) -> list[np.ndarray]:
    """The column itself, or an indicator for each category but the first. Gaps stay NaN."""
    if column.kind is not Kind.CATEGORICAL:
        return [column.values]
    return [indicator(column, level) for level in column.distinct[1:]]


def indicator(column: Column, level: float) -> np.ndarray:
    return np.where(np.isnan(column.values), np.nan, column.values == level)


def encode(columns: Sequence[Column], rows: int) -> np.ndarray:
    """[row, feature], standardised."""
    matrix = np.empty((rows, len(owners(columns))))
    features = (feature for column in columns for feature in features_of(column))
    for position, feature in enumerate(features):
        matrix[:, position] = standardised(feature)
    return matrix


def owners(columns: Sequence[Column]) -> np.ndarray:
    """For each feature that `encode` gives, the position of its column."""
    widths = [len(c.distinct) - 1 if c.kind is Kind.CATEGORICAL else 1 for c in columns]
    return np.repeat(np.arange(len(columns)), widths)
