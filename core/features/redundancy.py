"""Columns that others determine: copies, sums, differences and the last of some indicators."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from core.features.covariance import correlation, fit_normal
from core.features.encoding import encode_all, mostly_categories
from core.features.screening import screened_rows
from core.tables import Column, Kind, Table

SINGULAR = 1e-6
"""A feature repeats others if they leave less than this share of its variance unexplained."""
LEAST_WEIGHT = 3e-3
"""In standard units. Smaller weights in such a sum are rounding error."""


@dataclass(frozen=True)
class Redundancy:
    name: str
    sources: tuple[str, ...]
    """The columns that determine it. There are none if it is constant."""


def redundancies(table: Table, spare: Collection[str] = ()) -> tuple[Redundancy, ...]:
    """The columns in use that can be set aside with no loss, in the table's order.

    Of each group, the one with the most gaps goes, or else the last. None in `spare` does, unless
    it is constant.
    """
    columns = table.used
    keeps_groupings = mostly_categories(columns)
    ranked = sorted(columns, key=lambda column: (column.name not in spare, column.missing))
    sources: dict[str, tuple[str, ...]] = {c.name: () for c in columns if not c.varies}
    for column, suspects in dependencies([c for c in ranked if c.name not in sources]):
        if keeps_groupings and _is_grouping(column, suspects, spare):
            continue
        # A relation among the screened rows may be an accident of which rows those are.
        if column.name not in spare and _determine(suspects, column):
            sources[column.name] = tuple(c.name for c in columns if c in suspects)
    return tuple(Redundancy(c.name, sources[c.name]) for c in columns if c.name in sources)


def dependencies(
    columns: list[Column], tolerance: float = SINGULAR
) -> Iterator[tuple[Column, list[Column]]]:
    """Each column that seems a weighted sum of earlier ones, on some of the rows, with those."""
    return _dependencies(*_screened(columns), tolerance)


def _is_grouping(column: Column, sources: list[Column], spare: Collection[str]) -> bool:
    """Whether it merges the levels of one other category. Its links then say more than those of
    its source, since they say which distinctions matter."""
    if len(sources) != 1 or sources[0].name in spare:
        return False
    return len(column.distinct) < len(sources[0].distinct)


def _determine(sources: list[Column], column: Column) -> bool:
    group = [*sources, column]
    rows = np.flatnonzero(_complete(group))
    return any(found is column for found, _ in _dependencies(group, rows))


def _screened(columns: list[Column]) -> tuple[list[Column], np.ndarray]:
    """As many of the columns as leave enough complete rows to tell, and some of those rows."""
    kept: list[Column] = []
    complete, width = np.ones(len(columns[0].values) if columns else 0, bool), 0
    for column in columns:
        rows = complete & ~np.isnan(column.values)
        more = len(column.distinct) - 1 if column.kind is Kind.CATEGORICAL else 1
        if rows.sum() >= width + more + 3:
            kept.append(column)
            complete, width = rows, width + more
    return kept, np.flatnonzero(complete)[screened_rows(int(complete.sum()))]


def _dependencies(
    columns: Sequence[Column], rows: np.ndarray, tolerance: float = SINGULAR
) -> Iterator[tuple[Column, list[Column]]]:
    """Each column that earlier ones determine on these rows, with those that do."""
    if not columns:
        return
    features, owner = encode_all(columns)
    features = [feature[rows] for feature in features]
    constant = np.array([feature.min() == feature.max() for feature in features])
    rest = correlation(fit_normal(features).covariance)
    rest[constant], rest[:, constant] = 0, 0
    # Gaussian elimination. `weights` says how each feature's residual is made from the features.
    weights, new = np.eye(len(rest)), np.zeros(len(rest), bool)
    for k in range(len(rest)):
        if rest[k, k] >= tolerance:
            new[k], slopes = True, rest[k + 1 :, k] / rest[k, k]
            weights[k + 1 :] -= np.outer(slopes, weights[k])
            rest[k + 1 :, k + 1 :] -= np.outer(slopes, rest[k, k + 1 :])
    for position in sorted(set(owner) - set(owner[new])):
        used = (np.abs(weights[owner == position]) > LEAST_WEIGHT).any(axis=0)
        yield columns[position], [columns[k] for k in np.unique(owner[used]) if k != position]


def _complete(columns: Sequence[Column]) -> np.ndarray:
    return ~np.any([np.isnan(column.values) for column in columns], axis=0)
