"""Noticing groups whose rows are not independent: units with several, or those given a cause."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from core.identification.query import Query
from core.tables import Column, LeftOut, Table
from core.tables.units import panel_of

LEAST_CLUSTERS = 6
"""Fewer would not put three in each of two arms."""
FEW_CLUSTERS = 15
"""With fewer, a standard error is itself uncertain by a fifth or more."""
LARGEST_SHARE = 0.3
"""A group with more of the rows is a category, such as no cigarettes a day, and not a cluster."""
GLANCE = 2000
"""Most columns are ruled out by so many rows."""


class Grouping(NamedTuple):
    column: str
    groups: int
    threshold: bool
    """Whether the cause rises or falls with the column, as a degree does with schooling."""


def usual_clusters(table: Table, query: Query, assigned: Iterable[str] = ()) -> str | None:
    """The `assigned_groups`, or else the table's unit."""
    if groups := assigned_groups(table, query, tuple(assigned)):
        return groups
    panel = panel_of(table)
    return panel.unit if panel and panel.unit not in query else None


def assigned_groups(table: Table, query: Query, assigned: tuple[str, ...]) -> str | None:
    """The coarsest groups that share X or another `assigned` variable, such as an instrument."""
    return _assigned_groups(table.columns, query, assigned)


@lru_cache(maxsize=2)
def _assigned_groups(
    columns: tuple[Column, ...], query: Query, assigned: tuple[str, ...]
) -> str | None:
    table = Table(columns)
    found = (each for name in (query.x, *assigned) for each in groupings(table, name, query))
    plain = [each for each in found if not each.threshold]
    return min(plain, key=lambda each: each.groups).column if plain else None


def groupings(table: Table, name: str, query: Query) -> list[Grouping]:
    """The columns within whose groups a variable never varies."""
    others = (c for c in table.columns if c.name not in (name, *query))
    candidates = (c for c in others if c.left_out not in (LeftOut.COUNTS, LeftOut.FOLLOW_UP))
    return list(filter(None, (_grouping(table[name], column) for column in candidates)))


def _grouping(x: Column, column: Column) -> Grouping | None:
    if column.missing or (column.values[:GLANCE] % 1).any():
        return None
    known = np.flatnonzero(~np.isnan(x.values))
    for rows in known[:GLANCE], known:
        _, first, group, sizes = np.unique(column.values[rows], True, True, True)
        causes = x.values[rows[first]]
        if (causes[group] != x.values[rows]).any():
            return None
    # Several groups have more than one row, and the average row shares its group with another.
    shared = (sizes > 1).sum() >= LEAST_CLUSTERS and sizes @ sizes >= 2 * len(known)
    if not shared or sizes.max() > LARGEST_SHARE * len(known):
        return None
    named = bool(column.levels or column.left_out)
    # Another spelling of the cause has as many values as the cause. So have groups that each got
    # their own dose, but those have names, and are many.
    if len(sizes) < 2 * len(x.distinct) and not (named and len(sizes) >= FEW_CLUSTERS):
        return None
    steps = np.diff(causes)
    threshold = not named and (steps.min() >= 0 or steps.max() <= 0)
    return Grouping(column.name, len(sizes), bool(threshold))
