"""From the cells of one column to its values, its type, and whether it is worth using."""

import re
import unicodedata
from dataclasses import replace

import numpy as np
import pandas as pd

from core.errors import listed
from core.tables.numbers import MISSING, MISSING_NUMBER, other_mark, parse_number
from core.tables.scales import natural_order
from core.tables.table import Column, Kind

MOST_CODES = 5
"""Whole numbers without gaps are taken for categories if there are at most so many."""
MOST_LEVELS = 60

_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\\.?"
_DATE = re.compile(
    rf"\d{{1,4}}([-/.])\d{{1,2}}\1\d{{1,4}}\b|\d{{4}}-\d\d$|\d\d?:\d\d|"
    rf"\d\d?\w*[ .-]+{_MONTH}[ ,-]+\d+|{_MONTH}[ -]\d+",
    re.IGNORECASE,
)
_IDENTIFIER = re.compile(r"(?i:(^|[\W_])(id|seqn|rownames)\W*$)|[a-z]I[Dd]$")


def to_column(name: str, cells: pd.Series, decimal: str, notes: list[str]) -> Column:
    if cells.dtype.kind in "iuf":
        column = Column(name, cells.astype(np.float64).to_numpy())
    else:
        column = _from_text(name, cells, decimal, notes)
    if infinite := np.isinf(column.values).sum():
        notes.append(f"{name} has {infinite:,} infinite values, which are read as missing.")
        column = replace(column, values=np.where(np.isinf(column.values), np.nan, column.values))
    return classified(column)


def classified(column: Column) -> Column:
    values = column.values[~np.isnan(column.values)] if column.missing else column.values
    # Most columns show at a glance that they are measurements, which saves sorting them.
    glance = np.unique(values[:1000])
    whole = bool((glance % 1 == 0).all())
    distinct = column.distinct if whole or len(glance) <= 2 else glance
    coded = whole and 2 < len(distinct) <= min(MOST_CODES, len(values) // 5)

    kind = Kind.CONTINUOUS
    if len(distinct) == 2:
        kind = Kind.BINARY
    elif column.levels or (coded and np.ptp(distinct) == len(distinct) - 1):
        kind = Kind.CATEGORICAL
    left_out = _why_unusable(column, values, distinct, whole)
    ordered = kind is Kind.CATEGORICAL and not column.levels
    column = replace(column, kind=kind, left_out=left_out, ordered=ordered)
    if 2 <= len(column.levels) <= MOST_LEVELS and (order := natural_order(column.levels)):
        return column.reordered(order)
    return column


def _why_unusable(column: Column, values: np.ndarray, distinct: np.ndarray, whole: bool) -> str:
    all_different = len(distinct) == len(values) > 2
    if len(distinct) < 2:
        return "it is constant" if len(distinct) else "it is empty"
    if column.levels and all(_DATE.match(level) for level in column.levels[:MOST_LEVELS]):
        return "it holds dates or times"
    if column.levels and len(distinct) > min(MOST_LEVELS, max(2, len(values) // 2)):
        wordy = np.mean([level.count(" ") for level in column.levels[:MOST_LEVELS]]) >= 2
        return (
            "it is free text"
            if wordy
            else "it is an identifier"
            if all_different
            else "it has too many categories"
        )
    if (
        whole
        and _IDENTIFIER.search(column.name)
        and len(distinct) > min(MOST_LEVELS, len(values) - 1)
    ):
        return "it is an identifier"
    if whole and all_different and len(values) >= 10 and (np.diff(values) == 1).all():
        return "it only counts the rows"
    if column.missing > len(values):
        return f"{column.missing / len(column.values):.0%} of it is missing"
    return ""


def _from_text(name: str, cells: pd.Series, decimal: str, notes: list[str]) -> Column:
    """Each distinct spelling is looked at once."""
    codes, distinct = pd.factorize(cells)
    counts = np.bincount(codes[codes >= 0], minlength=len(distinct))
    spellings = [" ".join(str(cell).split()) for cell in distinct]
    absent = {spelling.casefold() for spelling in MISSING}

    def parse(mark: str) -> np.ndarray:
        ready = (int, float, np.number)
        numbers = (
            cell
            if isinstance(cell, ready) and not isinstance(cell, bool)
            else parse_number(text, mark)
            for cell, text in zip(distinct, spellings, strict=True)
        )
        return np.array(list(numbers), np.float64)

    numbers = parse(decimal)
    no_number = absent | MISSING_NUMBER
    blank = np.array([text.casefold() in no_number for text in spellings], bool)
    if np.isnan(numbers[~blank]).any():
        numbers = min(numbers, parse(other_mark(decimal)), key=lambda found: np.isnan(found).sum())
    strays = np.isnan(numbers) & ~blank
    found = ~np.isnan(numbers)
    # Words among many different numbers are slips. Beside a few, like "1, 2, 3+", they are levels.
    slips = (
        counts[strays].sum()
        <= (0.25 if found.sum() > 2 * MOST_CODES else 0.02) * counts[found].sum()
    )
    if found.any() and slips:
        if strays.any():
            examples = listed((f'"{spellings[k]}"' for k in np.flatnonzero(strays)[:4]), 3)
            notes.append(
                f"{name} has {counts[strays].sum():,} cells that are not numbers "
                f"({examples}), read as missing."
            )
        return Column(name, np.r_[numbers, np.nan][codes])

    # Spellings of one level are merged, under the commonest.
    keys = [None if text.casefold() in absent else _level_key(text) for text in spellings]
    if len(set(filter(None, keys))) == 1:  # Then case is all that tells them apart: AA, Aa and aa.
        keys = [key and text for key, text in zip(keys, spellings, strict=True)]
    shown = {keys[k]: spellings[k] for k in np.argsort(counts, kind="stable")}
    if merged := {
        text for key, text in zip(keys, spellings, strict=True) if key and text != shown[key]
    }:
        notes.append(
            f"In {name}, other spellings of a category were merged: {listed(sorted(merged), 4)}."
        )
    position = {key: float(k) for k, key in enumerate(sorted(filter(None, shown)))}
    values = np.array([*(position.get(key or "", np.nan) for key in keys), np.nan])
    return Column(name, values[codes], levels=tuple(shown[key] for key in position))


def _level_key(text: str) -> str:
    """The same whatever the letter case, the way that accents are coded, or a final full stop."""
    return unicodedata.normalize("NFKC", text).casefold().removesuffix(".")
