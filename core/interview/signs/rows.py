"""Signs that a row is not one case: it counts several, or it is one of several copies."""

import re
from collections.abc import Iterator

import numpy as np

from core.effects import EffectOptions
from core.effects.design import Pattern
from core.identification import Query
from core.interview.signs.sign import Counted, Sign
from core.tables import Column, Table
from core.tables.counts import counted_by, holds_counts
from core.tables.units import is_label

_NAMES_COUNTS = re.compile(
    r"_?(freq|frequency|f_?weight|counts?|n|num|number|total|cases|people|persons|users)_?"
    r"|(n|num|number_of|count)[\W_].*|.*[\W_](count|freq)",
    re.IGNORECASE,
)
_NAMES_IMPUTATIONS = re.compile(
    r"[\W_]*(imputations?|imp|mi_m|mi|mj)[\W_]*(no|num|number|id)?", re.I
)
_LEAST_FILLED = 0.5
"""Of all combinations of values, a cross-tabulation has at least this share."""
_ROWS_A_VALUE = 2


def signs(table: Table, query: Query, options: EffectOptions) -> Iterator[Sign]:
    others = [column for column in table.columns if column.name not in query]
    if not counted_by(table) and (counts := _counts(table, query, others)):
        yield Sign(Pattern.COUNTS, (counts.name,), (Counted(counts.name),))
    if stack := next(filter(_numbers_imputations, others), None):
        yield Sign.beyond_us(Pattern.IMPUTATIONS, stack.name)


def _counts(table: Table, query: Query, others: list[Column]) -> Column | None:
    """Whole numbers beside a list of different combinations of the other columns' values."""
    if _ROWS_A_VALUE * sum(len(table[name].distinct) for name in query) > 2 * table.rows:
        return None
    for column in reversed(others):
        if not (is_label(column) and holds_counts(column) and column.distinct[-1] > 1):
            continue
        keys = [each for each in table.used if each is not column]
        named = _NAMES_COUNTS.fullmatch(column.name)
        if not keys or any(_ROWS_A_VALUE * len(key.distinct) > table.rows for key in keys):
            continue
        combinations = np.sum([np.log(len(key.distinct)) for key in keys])
        crossed = table.rows >= _LEAST_FILLED * np.exp(min(combinations, 100))
        tallied = crossed and not column.left_out and 2 * len(column.distinct) > table.rows**0.5
        if (named or tallied) and _all_different(keys):
            return column
    return None


def _all_different(columns: list[Column]) -> bool:
    rows = np.nan_to_num([column.codes() for column in columns], nan=-1).T
    return len(np.unique(rows, axis=0)) == len(rows)


def _numbers_imputations(column: Column) -> bool:
    """It is so named, and its copies are of one size. The original may come first, at any size."""
    if not (_NAMES_IMPUTATIONS.fullmatch(column.name) and column.varies):
        return False
    sizes = np.unique(column.values, return_counts=True)[1]
    return bool(np.ptp(sizes[len(sizes) > 2 :]) == 0 and sizes[-1] > len(sizes) ** 0.5)
