"""What type a column has, and whether it is a variable at all."""

import re
from dataclasses import replace

import numpy as np

from core.tables.numbers import is_number, split_amount
from core.tables.scales import natural_order
from core.tables.table import Column, Kind, LeftOut

MOST_CODES = 5
"""Consecutive whole numbers are taken for categories if there are at most this many."""
MOST_LEVELS = 60
_LONG_RUN = 100
"""This many evenly spaced numbers, each used once, are an identifier. Fewer may be doses."""

_NAMES_AN_IDENTIFIER = re.compile(
    r"(?i:(^|[\W_])(id|seqn|rownames)\W*$"
    r"|^(p|pt|u|hh|sub|subj|pat)id(no|num)?$"
    r"|^(patient|subject|participant|respondent|person|student|employee|customer|household"
    r"|record|case|serial)[\W_]*(id|no|nr|num|number|code)?\W*$)"
    r"|[a-z]{3}I[Dd]$"
)
_NAMES_A_POSTCODE = re.compile(r"(^|[\W_])(zip|post(al)?[\W_]?code|zip_?code|plz)5?$", re.I)
_NAMES_AN_INDEX = re.compile(r"column 1|Unnamed: 0(\.\d+)?|index|level_0|X|\.\.\.1")


def classified(column: Column) -> Column:
    """With its kind, its order if it has one, and the reason to leave it out if there is one."""
    values = column.values[~np.isnan(column.values)] if column.missing else column.values
    # Fractions in the first rows show a column to be continuous, which saves sorting all of it.
    first = np.unique(values[:1000])
    distinct = first if len(first) > MOST_CODES and (first % 1).any() else column.distinct
    whole = not (column.levels or column.dates) and not (distinct % 1).any()
    few = whole and 2 < len(distinct) <= len(values) // 5
    score = few and len(distinct) <= MOST_CODES and np.ptp(distinct) == len(distinct) - 1
    groups = few and len(distinct) <= MOST_LEVELS and names_an_identifier(column.name)

    kind = Kind.CONTINUOUS
    if len(distinct) == 2:
        kind = Kind.BINARY
    elif column.levels or score or groups:
        kind = Kind.CATEGORICAL
    left_out = _why_unusable(column, values, distinct, whole)
    column = replace(column, kind=kind, left_out=left_out, ordered=bool(score and not groups))
    if 2 <= len(column.levels) <= MOST_LEVELS and (order := natural_order(column.levels)):
        return column.reordered(order)
    return column


def names_an_identifier(name: str) -> bool:
    return bool(_NAMES_AN_IDENTIFIER.search(name))


def _why_unusable(column: Column, values: np.ndarray, distinct: np.ndarray, whole: bool) -> LeftOut:
    if len(distinct) < 2:
        return LeftOut.CONSTANT if len(distinct) else LeftOut.EMPTY
    if column.dates:
        return LeftOut.DATES
    if column.left_out is LeftOut.UNCLEAR_DATES:
        return column.left_out
    if column.levels and (reason := _why_no_categories(column.levels, len(values))):
        return reason
    if whole and (reason := _why_no_amounts(column.name, values, distinct)):
        return reason
    return LeftOut.MANY_GAPS if column.missing > len(values) else LeftOut.NO


def _why_no_categories(levels: tuple[str, ...], filled: int) -> LeftOut:
    amounts = [split_amount(level) for level in levels[:: 1 + len(levels) // MOST_LEVELS]]
    units = [amount.unit for amount in amounts if is_number(amount.number)]
    if len(units) > max(2 * MOST_CODES, len(amounts) / 2) and 1 < len(set(units)) <= MOST_CODES:
        return LeftOut.MIXED_UNITS
    if len(levels) <= min(MOST_LEVELS, max(2, filled // 2)):
        return LeftOut.NO
    if np.mean([level.count(" ") for level in levels[:MOST_LEVELS]]) >= 2:
        return LeftOut.FREE_TEXT
    return LeftOut.IDENTIFIER if len(levels) == filled else LeftOut.MANY_CATEGORIES


def _why_no_amounts(name: str, values: np.ndarray, distinct: np.ndarray) -> LeftOut:
    """Why whole numbers are no measurement: they are identifiers, postcodes or row numbers."""
    all_different = len(distinct) == len(values) > 2
    if names_an_identifier(name) and (all_different or len(distinct) > MOST_LEVELS):
        return LeftOut.IDENTIFIER
    if _NAMES_A_POSTCODE.search(name):
        return LeftOut.POSTCODES
    counting = np.mean(np.diff(values) == 1) if len(values) >= 10 else 0
    if counting == 1:
        return LeftOut.ROW_COUNT
    # Tables that were stacked keep their own row numbers, which start again in each.
    if counting > 0.8 and _NAMES_AN_INDEX.fullmatch(name):
        return LeftOut.INDEX
    if all_different and len(values) >= _LONG_RUN and "rank" not in name.lower():
        return LeftOut.IDENTIFIER if np.ptp(np.diff(distinct)) == 0 else LeftOut.NO
    return LeftOut.NO
