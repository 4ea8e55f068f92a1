"""Tables in which one unit, such as a patient or a firm, has several rows."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from core.tables.kinds import names_an_identifier
from core.tables.table import Column, Kind, LeftOut, Table

LEAST_UNITS = 10
LEAST_REPEATS = 1.2
"""Rows that the average row shares its unit with, itself included. Fewer are stray duplicates."""
_LARGEST_SHARE = 0.3
"""A group with more of the rows is a category, such as no cigarettes a day."""
_SURPRISE = 20
"""A unit and a period are a key if no rows share both, where so many pairs would by chance."""
_GLANCE = 2000
_NAMES_A_PERIOD = re.compile(
    r"(.*[\W_])?(year|yr|wave|visit|period|round|quarter|month|week|day|date|time|occasion"
    r"|session|timepoint)([\W_]?(no|nr|num|number|id))?|t",
    re.IGNORECASE,
)


class Panel(NamedTuple):
    unit: str
    period: str | None
    """What tells a unit's rows apart, if a column does."""


def names_a_period(column: Column) -> bool:
    return column.dates or bool(_NAMES_A_PERIOD.fullmatch(column.name))


def panel_of(table: Table) -> Panel | None:
    """The unit, where it is plain: a repeated identifier, or what has one row in each period."""
    return _panel_of(table.columns)


@lru_cache(maxsize=2)
def _panel_of(columns: tuple[Column, ...]) -> Panel | None:
    if any(column.left_out is LeftOut.COUNTS for column in columns):
        return None
    periods = [c for c in columns if names_a_period(c) and (c.dates or is_label(c))]
    named = [c for c in columns if names_an_identifier(c.name) and c not in periods]
    # Beside a period, any column may be the unit. A named one goes first, and the finest of those.
    others = [c for c in columns if c not in (*named, *periods)] if periods else []
    for group in named, others:
        for unit in sorted(filter(is_repeated, group), key=lambda c: -len(c.distinct)):
            period = next(_keyed_by(unit, periods), None)
            if period or group is named:
                return Panel(unit.name, period)
    return None


def is_label(column: Column) -> bool:
    """Whether its values could name groups. The first rows rule out most that can't."""
    return not np.nan_to_num(column.values[:_GLANCE] % 1).any()


def is_repeated(column: Column) -> bool:
    """Whether it could name units that have several rows each."""
    if column.kind is Kind.BINARY or not is_label(column) or len(column.distinct) < LEAST_UNITS:
        return False
    sizes = np.unique(column.values[~np.isnan(column.values)], return_counts=True)[1]
    rows = len(column.values)
    return bool(sizes @ sizes >= LEAST_REPEATS * rows and sizes.max() <= _LARGEST_SHARE * rows)


def _keyed_by(unit: Column, periods: list[Column]) -> Iterator[str]:
    for period in periods:
        known = ~np.isnan(unit.values + period.values)
        units, times = (each.codes()[known].astype(int) for each in (unit, period))
        sizes, shares = np.bincount(units), np.bincount(times) / max(len(times), 1)
        expected = sizes @ (sizes - 1) / 2 * (shares @ shares)
        if expected >= _SURPRISE and len(np.unique(units * len(shares) + times)) == len(units):
            yield period.name


def with_unit_left_out(table: Table) -> Table:
    """The number of a unit is no measurement, whatever its column is called."""
    panel = panel_of(table)
    if panel and (unit := table[panel.unit]).kind is Kind.CONTINUOUS and not unit.left_out:
        return table.edited(panel.unit, left_out=LeftOut.IDENTIFIER)
    return table


def intraclass_correlation(values: np.ndarray, groups: np.ndarray) -> float:
    """Between two rows of one group, by the analysis of variance. Gaps are skipped."""
    known = ~np.isnan(values + groups)
    values, groups = values[known], np.unique(groups[known], return_inverse=True)[1]
    sizes = np.bincount(groups)
    if not 1 < len(sizes) < len(values) or not values.var():
        return 0.0
    means = np.bincount(groups, values) / sizes
    within = np.sum((values - means[groups]) ** 2) / (len(values) - len(sizes))
    between = sizes @ (means - values.mean()) ** 2 / (len(sizes) - 1)
    typical = (len(values) - sizes @ sizes / len(values)) / (len(sizes) - 1)
    return max(0.0, float((between - within) / (between + (typical - 1) * within)))
