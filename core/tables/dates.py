"""Dates and times as numbers of days since 1970, so that time can be adjusted for."""

import re
import warnings
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from core.errors import counted, listed
from core.tables.kinds import MOST_CODES
from core.tables.table import Column, LeftOut

_MONTH = (
    "(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?"
    r"|oct(ober)?|nov(ember)?|dec(ember)?)\.?"
)
_DATE = re.compile(
    rf"\d{{1,4}}([-/.]) ?\d{{1,2}}\1 ?\d{{1,4}}(\b|T)|\d{{4}}-\d\d$|\d{{4}}年|(19|20)\d{{6}}[T ]\d|"
    r"(0?[1-9]|1[0-2])/(19|20)\d\d$|"
    rf"([a-z]+,? )?(\d\d?\w*[ ./-]*{_MONTH}[ ,/-]*\d+|{_MONTH}[ -]\d+)",
    re.IGNORECASE,
)
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d),?(.*)")
_TIME = re.compile(r"(\d\d?):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))? ?(?:([ap])\.?m\.?)?", re.IGNORECASE)
_RESPELLINGS = {
    r"(\d{4})年 ?(\d+)月 ?(\d+)日": r"\1-\2-\3 ",
    r"(\d{4})年 ?(\d+)月$": r"\1-\2",
    r"^([A-Za-z]+)-(\d\d)$": r"1-\1-\2",  # Spreadsheets write January 2024 as Jan-24.
}
_SAMPLE = 60
_LEAST_SHARE = 0.75
"""Of the cells, for a column to hold dates. The rest are words such as "unknown"."""
_MOST_YEARS_AHEAD = 10
"""A year of two digits that would lie further in the future is in the last century."""


def with_dates(column: Column, notes: list[str]) -> Column:
    """In days if it holds dates or times. If they can be read in two ways, it is left out."""
    if not column.levels:
        return _from_digits(column)
    filled = column.values[~np.isnan(column.values)]
    sample = [column.text(value) for value in filled[:: 1 + len(filled) // _SAMPLE]]
    if _share(sample, _DATE) >= _LEAST_SHARE:
        days = _days(column.levels)
    # A few values such as 1:10 are dilutions, or the fixed times of a design.
    elif _share(sample, _TIME) >= _LEAST_SHARE and len(column.levels) > 2 * MOST_CODES:
        days = np.array([_time_in_days(level) for level in column.levels])
    else:
        return column
    values = np.r_[days, np.nan][np.nan_to_num(column.values, nan=-1).astype(int)]
    unread = int(np.isnan(values).sum()) - column.missing
    if unread > (1 - _LEAST_SHARE) * len(filled):
        return replace(column, left_out=LeftOut.UNCLEAR_DATES)
    if unread:
        examples = listed((f'"{column.levels[k]}"' for k in np.flatnonzero(np.isnan(days))), 3)
        notes.append(
            f"{column.name} has {counted(unread, 'cell')} with no date ({examples}), "
            "read as missing."
        )
    return replace(column, values=values, levels=(), dates=True)


def _share(cells: Sequence[str], pattern: re.Pattern[str]) -> float:
    return sum(bool(pattern.match(cell)) for cell in cells) / len(cells)


def _from_digits(column: Column) -> Column:
    """Whole numbers are dates if every one is a day written as 20231231."""
    low, high = np.fmin.reduce(column.values), np.fmax.reduce(column.values)
    if not 1900_00_00 < low <= high < 2100_00_00 or (column.distinct % 1).any():
        return column
    digits = np.nan_to_num(column.values).astype(int).astype(str)
    moments = pd.to_datetime(digits, format="%Y%m%d", errors="coerce", utc=True)
    if moments.isna().sum() > column.missing:
        return column
    return replace(column, values=_since_1970(moments), dates=True, suspects=())


def _days(cells: Sequence[str]) -> np.ndarray:
    """NaN for a cell that is no date, or whose day can't be told from its month."""
    days = _since_1970(pd.to_datetime(list(cells), format="ISO8601", errors="coerce", utc=True))
    others = np.flatnonzero(np.isnan(days)).tolist()
    written = [cells[k] for k in others]
    texts = pd.Index(_with_year_first([c if _DATE.match(c) else "" for c in written]), dtype=str)
    for pattern, replacement in _RESPELLINGS.items():
        texts = texts.str.replace(pattern, replacement, regex=True)
    with warnings.catch_warnings(action="ignore"):  # Of the names of time zones, such as EST.
        moments = pd.to_datetime(texts, format="mixed", errors="coerce", utc=True)
    short = np.array([not re.search(r"\d{4}", cell) for cell in written], bool)
    too_late = short & (moments.year > pd.Timestamp.now().year + _MOST_YEARS_AHEAD)
    moments = moments.where(~too_late, moments - pd.DateOffset(years=100))
    days[others] = _since_1970(moments.where(moments.year > 1))  # "May 5" gets the year 1.
    return days


def _with_year_first(cells: list[str]) -> list[str]:
    """Rewrite 31/12/2023 and 12/31/23 as 2023-12-31, in the one order that fits the column.

    If no order fits, or more than one does, these cells are blanked.
    """
    matches = [_YEAR_LAST.match(cell) for cell in cells]
    if not (found := [match for match in matches if match]):
        return cells
    first, second, last = np.array([[int(match[k]) for k in (1, 3, 4)] for match in found]).T
    # Dates with dots have the day first in every country that writes them so.
    dotted = all(match[2] == "." for match in found)
    day_first = second.max() <= 12 and (first.max() > 12 or dotted or (first == second).all())
    month_first = first.max() <= 12 < second.max()
    # Years vary less than days, so 23-12-31 and 23-12-30 may well have the year first.
    year_first = second.max() <= 12 and last.max() <= 31 and len({*first}) < len({*last})

    def rewritten(match: re.Match[str]) -> str:
        if year_first or not (day_first or month_first):
            return ""
        day, month = (match[1], match[3]) if day_first else (match[3], match[1])
        return f"{match[4] if len(match[4]) == 4 else f'20{match[4]}'}-{month}-{day}{match[5]}"

    return [rewritten(match) if match else cell for cell, match in zip(cells, matches, strict=True)]


def _time_in_days(cell: str) -> float:
    if not (time := _TIME.fullmatch(cell)):
        return np.nan
    hours = int(time[1]) % 12 + 12 * (time[4].lower() == "p") if time[4] else int(time[1])
    return (3600 * hours + 60 * int(time[2]) + float(time[3] or 0)) / 86_400


def _since_1970(moments: pd.DatetimeIndex) -> np.ndarray:
    return (moments.tz_localize(None).to_numpy() - np.datetime64(0, "D")) / np.timedelta64(1, "D")
