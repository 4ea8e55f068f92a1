"""A value so far from all the others of its column that it is most likely a slip of the keys."""

from dataclasses import replace

import numpy as np

from core.effects.cautions import WildValue
from core.tables import Column, Kind

WILD = 5
"""It lies beyond the rest by so many times their whole range. Even of lognormal values with σ = 1,
the greatest of 100 does so in under one table in 200."""
LEAST_OTHERS = 5
"""Among fewer distinct values, a far one is as likely a dose or a count as a slip."""


def wild_value(column: Column, rows: np.ndarray) -> WildValue | None:
    """Among these rows of the table."""
    if column.kind is not Kind.CONTINUOUS:
        return None
    values = column.values[rows]
    for sign in 1, -1:
        extreme = np.fmax.reduce(sign * values)
        rest = values[sign * values < extreme]
        if len(rest) < LEAST_OTHERS or (sign * values == extreme).sum() > 1:
            continue
        nearest = np.max(sign * rest)
        if (extreme - nearest) / WILD > np.ptp(rest) and len(np.unique(rest)) >= LEAST_OTHERS:
            row = rows[sign * values == extreme].item()
            return WildValue(column.name, row + 1, float(sign * extreme), float(sign * nearest))
    return None


def tamed(column: Column, wild: WildValue | None) -> Column:
    """With the wild value at the nearest other one (Winsor), so that it can't flatten a model."""
    if wild is None:
        return column
    return replace(
        column, values=np.where(column.values == wild.value, wild.nearest, column.values)
    )
