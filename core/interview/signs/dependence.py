"""Signs that rows resemble each other: those of one unit, or neighbours in time.

An interval suffers only if both the cause and the outcome do, beyond what the covariates explain.
With correlations ρ, its variance is 1 + (m − 1) ρx ρy times too small in groups of m (Moulton), and
about 1 + 2 ρx ρy times in a series.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from core.effects import EffectOptions, TimeToEvent
from core.effects.clusters import usual_clusters
from core.effects.design import Pattern
from core.identification import Query
from core.interview.signs.sign import ClusterBy, Sign, Within
from core.regression.basis import broken_line
from core.regression.encoding import encode, standardised
from core.regression.least_squares import residuals
from core.tables import Column, Kind, LeftOut, Table
from core.tables.counts import counted_by
from core.tables.table import MOST_CATEGORIES
from core.tables.units import intraclass_correlation, is_repeated, names_a_period, panel_of

_ROWS = 5000
_ROWS_A_TERM = 10
_MOST_TERMS = 100
_PIECES = 8
"""Of the broken line that follows a trend."""
_INFLATION = 1.3
"""A 95% interval whose variance is so many times too small still covers 91%."""
_CLEAR = 4
"""In standard errors."""
_LEAST_GROUPS = 30
"""A number with fewer values is more likely a measurement than a name."""
_UNEVEN = 0.6
"""Units are of like sizes. A measurement's values crowd at its mode and thin out in its tails."""
_LEAST_CORRELATION = 0.1
"""Less may be no more than what the covariates' straight lines miss."""
_NUMBERING = LeftOut.IDENTIFIER, LeftOut.INDEX, LeftOut.ROW_COUNT


def signs(table: Table, query: Query, options: EffectOptions) -> Iterator[Sign]:
    design, panel = options.design, panel_of(table)
    if design.unit or counted_by(table):
        return
    instruments = [name for name in table.names if name == options.instrument]
    if panel and not {*panel} & {*query} and design.cluster in (None, panel.unit):
        within = _within(table, query, options, *panel)
        yield from [Sign(Pattern.LASTING, (panel.unit,), within)] if within else ()
    elif design.cluster is None and not usual_clusters(table, query, instruments):
        if unit := _unit(table, query):
            within = _within(table, query, options, unit, None)
            yield Sign(Pattern.UNITS, (unit,), (ClusterBy(unit), *within))
        elif _is_series(table, query):
            yield Sign.beyond_us(Pattern.SERIES)


def _within(
    table: Table, query: Query, options: EffectOptions, unit: str, period: str | None
) -> tuple[Within, ...]:
    """That reply, if the units can be compared with themselves."""
    other = options.instrument or options.mediators or isinstance(options.outcome, TimeToEvent)
    fixed = np.isclose(intraclass_correlation(table[query.x].values, table[unit].values), 1)
    return () if other or fixed else (Within(unit, period),)


def _unexplained(table: Table, query: Query, rows: np.ndarray, *trends: Column) -> np.ndarray:
    """[row, X or Y]: what the other variables, and a curve in each trend, leave of the two."""
    others = [c for c in table.used if c.name not in query and c not in trends]
    terms = np.nan_to_num(encode([replace(c, values=c.values[rows]) for c in others], len(rows)))
    curves = [broken_line(standardised(each.values[rows]), _PIECES) for each in trends]
    most = min(_MOST_TERMS, len(rows) // _ROWS_A_TERM)
    both = np.array([standardised(table[name].values[rows]) for name in query]).T
    x, y = residuals(np.hstack([np.ones((len(rows), 1)), *curves, terms[:, :most]]), both).T
    return np.c_[x, residuals(x[:, None], y)]


def _unit(table: Table, query: Query) -> str | None:
    """A column of many groups, which no covariate can stand in for, and whose rows are alike."""
    complete = np.flatnonzero(table.complete(query))
    for column in table.columns:
        numbers = column.kind is Kind.CONTINUOUS and not (column.left_out or names_a_period(column))
        if column.name in query or not (numbers or len(column.levels) > MOST_CATEGORIES):
            continue
        if not is_repeated(column) or len(column.distinct) < _LEAST_GROUPS:
            continue
        rows = complete[~np.isnan(column.values[complete])]
        rows = rows[np.argsort(column.values[rows], kind="stable")[:_ROWS]]
        sizes = np.unique(groups := column.values[rows], return_counts=True)[1]
        if (
            len(sizes) < _LEAST_GROUPS
            or np.median(sizes) < 2
            or sizes.std() > _UNEVEN * sizes.mean()
        ):
            continue
        left, pairs = _unexplained(table, query, rows, column), float(sizes @ (sizes - 1) / 2)
        alike = [intraclass_correlation(each, groups) for each in left.T]
        if _matters(alike, 2 * pairs / len(rows), pairs):
            return column.name
    return None


def _is_series(table: Table, query: Query) -> bool:
    """In the order of a column of times, or else of the rows, unless that is another column's."""
    times = [c for c in table.columns if names_a_period(c) and not c.levels and c.varies]
    clock = next((c for c in times if 2 * len(c.distinct) > table.rows), None)
    rows = np.flatnonzero(table.complete(query))
    rows = (rows[np.argsort(clock.values[rows], kind="stable")] if clock else rows)[:_ROWS]
    if len(rows) < _ROWS_A_TERM * 3:
        return False
    counters = [c for c in table.columns if c.left_out is LeftOut.ROW_COUNT]
    left = _unexplained(
        table, query, rows, *(c for c in (*times, *counters) if c.name not in query)
    )
    alike = (left[1:] * left[:-1]).sum(axis=0) / (left**2).sum(axis=0).clip(min=1e-300)
    if not _matters(alike.tolist(), 2, len(rows)):
        return False
    return bool(clock) or not any(_orders_rows(c) for c in table.columns if c not in times)


def _matters(correlations: list[float], neighbours: float, pairs: float) -> bool:
    x, y = correlations
    clear = min(x, y) > max(_CLEAR / pairs**0.5, _LEAST_CORRELATION)
    return clear and 1 + neighbours * x * y > _INFLATION


def _orders_rows(column: Column) -> bool:
    """Whether the rows are sorted by it, or at least grouped."""
    if (
        column.left_out in _NUMBERING
        or not column.varies
        or 2 * column.missing > len(column.values)
    ):
        return False
    steps = np.diff(column.values[~np.isnan(column.values)])
    grouped = np.count_nonzero(steps) < len(column.distinct) < len(steps) / 2
    return bool(grouped or steps.min() >= 0 or steps.max() <= 0)
