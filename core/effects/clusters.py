"""Noticing that a cause was given to whole groups, whose rows are then not independent."""

import numpy as np

from core.effects.cautions import PossibleClusters
from core.identification.query import Query
from core.tables import Column, Table

LEAST_CLUSTERS = 6
"""Fewer would not put three in each of two arms."""
FEW_CLUSTERS = 15
"""With fewer, a standard error is itself uncertain by a fifth or more."""
LARGEST_SHARE = 0.3
"""A group with more of the rows is a category, such as no cigarettes a day, and not a cluster."""
GLANCE = 2000
"""Most columns are ruled out by so many rows."""


def notice_clusters(table: Table, query: Query) -> PossibleClusters | None:
    """The coarsest grouping within which the cause never varies."""
    x = table[query.x]
    candidates = (column for column in table.columns if column.name not in query)
    found = filter(None, (_grouping(x, column) for column in candidates))
    return min(found, key=lambda each: (not each.assumed, each.groups), default=None)


def _grouping(x: Column, column: Column) -> PossibleClusters | None:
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
    # A cause that rises with a number may be a mere threshold on it, as a degree is on schooling.
    steps = np.diff(causes)
    threshold = not named and (steps.min() >= 0 or steps.max() <= 0)
    return PossibleClusters(x.name, column.name, len(sizes), assumed=not threshold)
