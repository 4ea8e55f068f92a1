"""Each column as the terms of a flexible fit, prepared once for all the fits that use it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from core.features.covariance import impute
from core.features.screening import SCREENED_ROWS
from core.features.transforms import choose_transforms, transformed
from core.regression.basis import Spline
from core.regression.encoding import indicator, normal_scores, standardised
from core.regression.least_squares import orthonormal
from core.tables import Column, Kind, Transform

MOST_CELLS, LEAST_ROWS = 250_000, 2000
"""A wide table is thinned further than `SCREENED_ROWS`, so that its fits stay quick."""
KNOTS = 9
MOST_LEVELS = 12
"""A category's rarer levels are taken together."""
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class ColumnTerms(NamedTuple):
    """Each is [row, term], and standardised."""

    lines: np.ndarray
    """A number, or a category's indicators."""
    bends: np.ndarray
    """What a quadratic spline adds to the line."""
    factors: np.ndarray
    """For products. They are bounded, so that no outlier can pass for an interaction."""
    trial: np.ndarray
    """The few terms by which it is tried as a further cause."""
    seen: np.ndarray | slice
    """The rows that have no gap."""


def terms_of(columns: Sequence[Column]) -> dict[str, ColumnTerms]:
    """For each column that varies. A gap is filled by a draw, given the rest of its row."""
    columns = sorted((column for column in columns if column.varies), key=lambda c: c.name)
    if not columns:
        return {}
    rows, transforms = _thinned(columns), choose_transforms(columns)
    features = [_features(c, rows, transforms.get(c.name, Transform.NONE)) for c in columns]
    filled = impute([each for own in features for each in own], np.random.default_rng(0))
    parts = np.split(filled.T, np.cumsum([len(own) for own in features])[:-1])
    return {
        column.name: _terms(column, standardised(np.ascontiguousarray(part)).T, seen)
        for column, part in zip(columns, parts, strict=True)
        if (seen := ~np.isnan(column.values[rows])).any()
    }


def _thinned(columns: Sequence[Column]) -> np.ndarray:
    """Rows chosen by a hash of their content, so that their order in the file can't matter."""
    keys = np.zeros(len(columns[0].values), np.uint64)
    for column in columns:
        keys = keys * _MIXER + np.nan_to_num(column.values, nan=np.pi).view(np.uint64)
        keys ^= keys >> np.uint64(32)
    most = min(len(keys), SCREENED_ROWS, max(MOST_CELLS // len(columns), LEAST_ROWS))
    return np.argsort(keys)[np.linspace(0, len(keys) - 1, most).round().astype(int)]


def _features(column: Column, rows: np.ndarray, transform: Transform) -> list[np.ndarray]:
    if column.kind is Kind.CONTINUOUS or column.ordered:
        return [transformed(column.values[rows], transform)]
    levels, counts = np.unique(column.values[~np.isnan(column.values)], return_counts=True)
    commonest = levels[np.argsort(-counts, kind="stable")[: min(len(levels) - 1, MOST_LEVELS)]]
    return [indicator(column, level)[rows] for level in commonest]


def _terms(column: Column, lines: np.ndarray, seen: np.ndarray) -> ColumnTerms:
    rows = seen if column.missing else slice(None)
    if not (column.kind is Kind.CONTINUOUS or column.ordered):
        return ColumnTerms(lines, lines[:, :0], lines[:, :2], lines, rows)
    line, count = lines[:, 0], len(lines)
    curves = Spline.at_quantiles(line, KNOTS, 2)(line)
    curves -= curves.mean(axis=0) + lines * (line @ curves) / count
    level = np.tanh(normal_scores(line) / 2)
    factors = standardised(np.array([level, level**2])).T
    bends = orthonormal(curves, count) * np.sqrt(count)
    return ColumnTerms(lines, bends, factors, np.vstack([line, factors.T]).T, rows)
