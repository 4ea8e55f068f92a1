"""Signs that the cause follows a rule: a cutoff fixes it, or it switches on and stays on."""

from collections.abc import Iterator

import numpy as np

from core.effects import EffectOptions
from core.effects.clusters import groupings
from core.effects.design import Pattern
from core.identification import Query
from core.interview.signs.sign import ClusterBy, Confirm, Sign
from core.tables import Column, Kind, LeftOut, Table
from core.tables.units import Panel, panel_of

_GLANCE = 5000
_EXCEPTIONS = 0.02
"""Of the smaller group, this share may be on the wrong side of a cutoff."""
_LEAST_VALUES = 3
"""On each side. With fewer the column may be a dose, which is 0 for the untreated."""
_LEAST_ROWS = 15
"""On each side, so that chance can't sort the rows."""


def signs(table: Table, query: Query, options: EffectOptions) -> Iterator[Sign]:
    x, design = table[query.x], options.design
    if len(x.distinct) != 2:
        return
    # Rows are often numbered by group, so an identifier is no cutoff unless it names groups.
    grouped = [each.column for each in groupings(table, x.name, query) if each.threshold]
    for column in table.columns:
        measured = column.left_out in (LeftOut.NO, LeftOut.DATES) and column.kind is Kind.CONTINUOUS
        free = column.name not in (*query, *options.reserved)
        if free and measured and (cutoff := _cutoff(x, column)) is not None:
            clusters = [ClusterBy(column.name)] * (column.name in grouped)
            yield Sign(Pattern.CUTOFF, (column.name,), (Confirm(Pattern.CUTOFF), *clusters), cutoff)
    panel = Panel(design.unit, design.period) if design.period and design.unit else panel_of(table)
    if panel and panel.period and _is_staggered(x, table[panel.unit], table[panel.period]):
        yield Sign.beyond_us(Pattern.ADOPTION, panel.unit, panel.period)


def _cutoff(x: Column, column: Column) -> float | None:
    """The least value above it, if the cause is one thing below it and the other above."""
    step = 1 + len(x.values) // _GLANCE
    values, treated = column.values[::step], x.values[::step]
    known = ~np.isnan(values + treated)
    points, place = np.unique(values[known], return_inverse=True)
    ones, rows = np.bincount(place, treated[known] == x.distinct[1]), np.bincount(place)
    smaller = min(ones.sum(), rows.sum() - ones.sum())
    if len(points) < 2 * _LEAST_VALUES or smaller < _LEAST_ROWS:
        return None
    wrong = ones.cumsum() + (rows - ones).sum() - (rows - ones).cumsum()
    wrong = np.minimum(wrong, rows.sum() - wrong)
    below = int(wrong.argmin()) + 1
    sharp = wrong.min() <= _EXCEPTIONS * smaller
    return (
        float(points[below]) if sharp and min(below, len(points) - below) >= _LEAST_VALUES else None
    )


def _is_staggered(x: Column, unit: Column, period: Column) -> bool:
    """Whether the cause only ever changes one way, and in more than one period."""
    rows = np.flatnonzero(~np.isnan(x.values + unit.values + period.values))
    rows = rows[np.lexsort((period.values[rows], unit.values[rows]))]
    changes = np.diff(x.values[rows]) * (np.diff(unit.values[rows]) == 0)
    starts = np.unique(period.values[rows[1:]][changes != 0])
    return len(starts) > 1 and len(np.unique(changes[changes != 0])) == 1
