"""Rows that occur more than once, where chance can't explain it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.errors import InputError
from core.tables.counts import counted_by
from core.tables.table import Column, Table

_FEWEST_ROWS = 20
_FIRST_COLUMNS = 3
"""In most large tables, this many columns already make every row distinct."""
_NEAR_SHARE = 0.1
"""Chance makes more rows that differ in one column than rows that differ in none. Copying makes
hardly any, so repeats count as copies if near repeats are fewer than this share of them."""


def copied_rows(table: Table) -> int:
    """How many rows repeat an earlier one, or 0 if chance can explain them."""
    columns = table.used
    if len(columns) < 2 or counted_by(table):
        return 0
    if np.diff(np.sort(_row_keys(columns[:_FIRST_COLUMNS]))).all():
        return 0
    keys = _row_keys(columns)
    distinct, first, counts = np.unique(keys, return_index=True, return_counts=True)
    repeats = table.rows - len(distinct)
    if not repeats or len(distinct) < _FEWEST_ROWS:
        return 0
    # If every row occurs a multiple of k times, the table was pasted k times, unless it is a
    # balanced design, in which no column has many values.
    if np.gcd.reduce(counts) > 1 and max(len(c.distinct) for c in columns) >= _FEWEST_ROWS:
        return repeats
    for position, column in enumerate(columns):
        without_column = np.unique(distinct - _cell_keys(column.values[first], position))
        if len(distinct) - len(without_column) >= _NEAR_SHARE * (counts > 1).sum():
            return 0
    return repeats


def without_repeats(table: Table) -> Table:
    """The first of each set of rows that are the same in all the columns in use."""
    if name := counted_by(table):
        raise InputError(f"The rows are repeated as {name} says, so none is a copy.")
    first = np.sort(np.unique(_row_keys(table.used or table.columns), return_index=True)[1])
    return Table(tuple(replace(column, values=column.values[first]) for column in table.columns))


def _row_keys(columns: Sequence[Column]) -> np.ndarray:
    """A 64-bit hash of each row. It is a sum, so that a column can be taken out again."""
    keys = np.zeros(len(columns[0].values), np.uint64)
    for position, column in enumerate(columns):
        keys += _cell_keys(column.values, position)
    return keys


def _cell_keys(values: np.ndarray, position: int) -> np.ndarray:
    """SplitMix64's finaliser, on the bits of each value and its column's position."""
    keys = np.where(np.isnan(values), np.nan, values + 0.0).view(np.uint64) + np.uint64(position)
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
        keys = (keys ^ keys >> np.uint64(shift)) * np.uint64(factor)
    return keys ^ keys >> np.uint64(31)
