"""Further rows of headings under the names: units, a survey's questions, or the options of one."""

from collections import Counter
from typing import NamedTuple

import pandas as pd

from core.errors import counted
from core.tables.numbers import is_number, spelling, split_amount

_MOST_EXTRA_ROWS = 3
_FEWEST_ROWS, _FEWEST_NUMBERED = 20, 4
_RARELY = 0.05
"""A new word is out of place in a column if under this share of its cells occur only once."""


class Header(NamedTuple):
    name: str
    details: tuple[str, ...]
    """The cells between the name and the data."""
    description: str


def split_headings(
    names: list[str], frame: pd.DataFrame, notes: list[str]
) -> tuple[list[Header], pd.DataFrame]:
    """Each column's heading, and the rows below the headings."""
    rows: list[list[str]] = []
    while len(rows) < _MOST_EXTRA_ROWS and len(frame) > 3 and _starts_with_headings(names, frame):
        rows.append(["" if pd.isna(cell) else spelling(cell) for cell in frame.iloc[0]])
        frame = frame[1:]
    if not rows:
        return [Header(name, (), "") for name in names], frame
    notes.append(f"Read {counted(len(rows), 'more row')} under the names as headings, not as data.")
    # A word over many columns, such as "Response", describes none. Nor does JSON for a program.
    uses = Counter(cell for row in rows for cell in row)
    headings = []
    for name, *cells in zip(_full_names(names, rows[0]), *rows, strict=False):
        own = (c for c in cells if uses[c] == 1 and not name.endswith(c) and c[0] not in "{[")
        worded = (c for c in own if not c.strip("()").isdigit())
        headings.append(Header(name, tuple(filter(None, cells)), next(worded, "")))
    return headings, frame


def _starts_with_headings(names: list[str], frame: pd.DataFrame) -> bool:
    """Whether the first row holds no measurement, and its words are unlike the cells below them."""
    top = {k: spelling(cell) for k, cell in enumerate(frame.iloc[0]) if not pd.isna(cell)}
    if _numbers_its_columns(top, frame):
        return True
    if any(is_number(split_amount(cell).number) for cell in top.values()):
        return False
    unlike = alike = 0
    for k, cell in top.items():
        below = frame.iloc[1:, k].dropna()
        counts, first = below.value_counts(), below[:_FEWEST_ROWS]
        if cell in counts.index:
            # A tick box holds its own heading or nothing, which tells neither way.
            alike += len(counts) > 1 or len(below) == len(frame) - 1
            unlike += len(counts) == 1 and k > 0 and not names[k].strip()
        elif 2 * sum(is_number(str(each)) for each in first) > max(2, len(first)):
            unlike += 1
        elif len(below) >= _FEWEST_ROWS:
            unlike += int((counts == 1).sum() < _RARELY * len(below))  # Good and Turing's estimate.
    return unlike >= 2 and unlike > 2 * alike


def _numbers_its_columns(top: dict[int, str], frame: pd.DataFrame) -> bool:
    """As 1, 2, 3 or (1), (2), (3). An identifier may start at 1 too, so two must be odd there."""
    counted_off = [str(k + 1) for k in range(max(frame.shape[1], _FEWEST_NUMBERED))]
    if [cell.strip("()[]") for cell in top.values()] != counted_off:
        return False
    below = (frame.iloc[1:, k].dropna().unique() for k in top)
    return sum(top[k] not in map(spelling, cells) for k, cells in enumerate(below)) >= 2


def _full_names(names: list[str], under: list[str]) -> list[str]:
    """A name with blanks to its right spans those columns, which the row under it tells apart."""
    blank = [not name.strip() and bool(cell) for name, cell in zip(names, under, strict=False)]
    full, group = [], ""
    for name, cell, unnamed, spans in zip(names, under, blank, [*blank[1:], False], strict=False):
        group = group if unnamed else name.strip()
        full.append(": ".join(filter(None, [group, cell])) if unnamed or spans else name)
    return full
