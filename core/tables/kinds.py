"""What type a column has, and whether it is a variable at all."""

import re
from dataclasses import replace

import numpy as np

from core.tables.scales import natural_order
from core.tables.table import Column, Kind

MOST_CODES = 5
"""Consecutive whole numbers are taken for categories if there are at most this many."""
MOST_LEVELS = 60
INDEX = "it is the index of the rows"
_IDENTIFIER = "it is an identifier"
_DATES = "it holds dates or times"
_LONG_RUN = 100
"""This many evenly spaced numbers, each used once, are an identifier. Fewer may be doses."""

_MONTH = (
    "(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?"
    r"|oct(ober)?|nov(ember)?|dec(ember)?)\.?"
)
_DATE = re.compile(
    rf"\d{{1,4}}([-/.]) ?\d{{1,2}}\1 ?\d{{1,4}}(\b|T)|\d{{4}}-\d\d$|\d{{4}}年|"
    rf"([a-z]+,? )?(\d\d?\w*[ ./-]*{_MONTH}[ ,/-]*\d+|{_MONTH}[ -]\d+)",
    re.IGNORECASE,
)
_TIME = re.compile(r"\d\d?:[0-5]\d\b")
_NAMES_AN_IDENTIFIER = re.compile(
    r"(?i:(^|[\W_])(id|seqn|rownames)\W*$"
    r"|^(p|u|hh|sub|subj|pat)id$"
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
    whole = not column.levels and not (distinct % 1).any()
    few = whole and 2 < len(distinct) <= len(values) // 5
    score = few and len(distinct) <= MOST_CODES and np.ptp(distinct) == len(distinct) - 1
    groups = few and len(distinct) <= MOST_LEVELS and bool(_NAMES_AN_IDENTIFIER.search(column.name))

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


def _why_unusable(column: Column, values: np.ndarray, distinct: np.ndarray, whole: bool) -> str:
    if len(distinct) < 2:
        return "it is constant" if len(distinct) else "it is empty"
    if column.levels and (reason := _why_no_categories(column.levels, len(values))):
        return reason
    if whole and (reason := _why_no_amounts(column.name, values, distinct)):
        return reason
    if column.missing > len(values):
        return f"{column.missing / len(column.values):.0%} of it is missing"
    return ""


def _why_no_categories(levels: tuple[str, ...], filled: int) -> str:
    sample = levels[:MOST_LEVELS]
    if all(map(_DATE.match, sample)):
        return _DATES
    # A few values such as 1:10 are dilutions, or the fixed times of a design.
    if len(levels) > 2 * MOST_CODES and all(map(_TIME.match, sample)):
        return _DATES
    if len(levels) <= min(MOST_LEVELS, max(2, filled // 2)):
        return ""
    if np.mean([level.count(" ") for level in sample]) >= 2:
        return "it is free text"
    return _IDENTIFIER if len(levels) == filled else "it has too many categories"


def _why_no_amounts(name: str, values: np.ndarray, distinct: np.ndarray) -> str:
    """Why whole numbers are no measurement: they are identifiers, postcodes or row numbers."""
    all_different = len(distinct) == len(values) > 2
    if _NAMES_AN_IDENTIFIER.search(name) and (all_different or len(distinct) > MOST_LEVELS):
        return _IDENTIFIER
    if _NAMES_A_POSTCODE.search(name):
        return "it holds postcodes"
    if _are_dates(distinct):
        return _DATES
    counting = np.mean(np.diff(values) == 1) if len(values) >= 10 else 0
    if counting == 1:
        return "it only counts the rows"
    # Tables that were stacked keep their own row numbers, which start again in each.
    if counting > 0.8 and _NAMES_AN_INDEX.fullmatch(name):
        return INDEX
    if all_different and len(values) >= _LONG_RUN and "rank" not in name.lower():
        return _IDENTIFIER if np.ptp(np.diff(distinct)) == 0 else ""
    return ""


def _are_dates(distinct: np.ndarray) -> bool:
    """Whether all are days written as in 20231231."""
    if distinct[0] < 1900_00_00 or distinct[-1] > 2100_00_00:
        return False
    months, days = distinct // 100 % 100, distinct % 100
    return bool(((months >= 1) & (months <= 12) & (days >= 1) & (days <= 31)).all())
