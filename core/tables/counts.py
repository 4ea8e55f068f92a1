"""A table in which each row stands for so many identical ones."""

from dataclasses import replace

import numpy as np

from core.errors import InputError
from core.tables.kinds import classified
from core.tables.table import Column, LeftOut, Table

MOST_CELLS = 100_000_000
"""They take 800 MB."""


def holds_counts(column: Column) -> bool:
    values = column.distinct
    whole = len(values) > 0 and values[0] >= 0 and not (values % 1).any()
    return bool(whole and values[-1] > 0 and not (column.levels or column.dates))


def counted_by(table: Table) -> str | None:
    """The column by which the rows have been repeated, if they have."""
    return next((c.name for c in table.columns if c.left_out is LeftOut.COUNTS), None)


def expanded(table: Table, name: str) -> Table:
    """With each row as often as that column says, so that every method counts it so.

    A row without a count has none, as an empty cell of a cross-tabulation does.
    """
    if earlier := counted_by(table):
        raise InputError(f"The rows have already been repeated by {earlier}.")
    if not holds_counts(table[name]):
        raise InputError(f"Counts are whole numbers of 0 or more, and {name} is not.")
    counts = np.nan_to_num(table[name].values)
    if counts.sum() > (most := MOST_CELLS // len(table.columns)):
        raise InputError(
            f"{name} adds up to {counts.sum():,.0f} rows, and a table of "
            f"{len(table.columns)} columns can have {most:,}."
        )

    def repeated(column: Column) -> Column:
        column = replace(column, values=column.values.repeat(counts.astype(int)))
        if column.name == name:
            return replace(column, left_out=LeftOut.COUNTS)
        # In a short table, a category has too few rows for each level to be known for one.
        mistaken = column.left_out in (LeftOut.IDENTIFIER, LeftOut.MANY_CATEGORIES)
        return classified(column) if mistaken else column

    return Table(tuple(map(repeated, table.columns)))
