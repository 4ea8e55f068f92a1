"""Whole tables as features, with their gaps filled in, or as levels to be counted."""

from collections.abc import Sequence

import numpy as np

from core.features.covariance import impute
from core.regression.encoding import features_of, owners
from core.tables import Column, Kind

FEW_NUMBERS = 0.2
"""Up to this share of the columns, to cut the numbers up is a lesser evil than to fit lines."""


def encode_all(columns: Sequence[Column]) -> tuple[list[np.ndarray], np.ndarray]:
    """The features of all the columns, in their own units, and each one's column."""
    return [feature for column in columns for feature in features_of(column)], owners(columns)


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
