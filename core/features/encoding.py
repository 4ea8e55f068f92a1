"""Columns as plain numbers: a number as it is, and a category as indicators."""

from collections.abc import Sequence

import numpy as np

from core.features.covariance import impute
from core.tables import Column, Kind

FEW_NUMBERS = 0.2
"""Up to this share of the columns, to cut the numbers up is a lesser evil than to fit lines."""


def encode(column: Column) -> list[np.ndarray]:
    """A category has an indicator for each level but the first. A gap stays NaN."""
    if column.kind is Kind.CONTINUOUS or len(column.distinct) < 2:
        return [column.values]
    gaps = np.where(np.isnan(column.values), np.nan, 0).astype(np.float32)
    return [gaps + (column.values == level) for level in column.distinct[1:]]


def encode_all(columns: Sequence[Column]) -> tuple[list[np.ndarray], np.ndarray]:
    """The features of all the columns, and for each the position of its column."""
    blocks = [encode(column) for column in columns]
    owner = np.repeat(np.arange(len(columns)), [len(block) for block in blocks])
    return [feature for block in blocks for feature in block], owner


def completed(columns: Sequence[Column], rng: np.random.Generator | None) -> list[np.ndarray]:
    """For each column, its features as [row, feature], with each gap drawn given its row.

    The draws are normal, even for indicators. They keep the covariances right, which is all that a
    linear regression needs. Without `rng`, a gap gets its expected value.
    """
    features, owner = encode_all(columns)
    values = impute(features, rng)
    return [values[:, owner == position] for position in range(len(columns))]


def mostly_categories(columns: Sequence[Column]) -> bool:
    return sum(column.kind is Kind.CONTINUOUS for column in columns) <= FEW_NUMBERS * len(columns)


def discretised(columns: Sequence[Column], rng: np.random.Generator | None = None) -> np.ndarray:
    """[column, row]: each category's level, and each number's quarter.

    A gap gets its likeliest level, or a drawn one if there is an `rng`.
    """
    columns = [_quartered(c) if c.kind is Kind.CONTINUOUS else c for c in columns]
    if not any(column.missing for column in columns):
        return np.array([column.codes() for column in columns], np.uint8)
    chances = (np.c_[1 - block.sum(axis=1), block] for block in completed(columns, rng))
    return np.array([each.argmax(axis=1) for each in chances], np.uint8)


def _quartered(column: Column) -> Column:
    quartiles = np.nanquantile(column.values, [0.25, 0.5, 0.75])
    codes = np.where(np.isnan(column.values), np.nan, np.searchsorted(quartiles, column.values))
    return Column(column.name, codes, Kind.CATEGORICAL)
