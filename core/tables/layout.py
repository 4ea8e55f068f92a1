"""Where the table is in a file: its separator, its header and its decimal mark."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from core.errors import InputError
from core.spreadsheet import unguarded
from core.tables.numbers import MISSING, is_number

MOST_ROWS = 10_000_000
MOST_COLUMNS = 5_000
MOST_CELLS = 200_000_000
SAMPLE_ROWS = 300
SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}

Row = Sequence[str]


@dataclass(frozen=True)
class Dialect:
    """How to read a file. What is None is worked out, and filled in once the file is read."""

    separator: str | None = None
    decimal: str | None = None
    header: int | None = None
    """The row of names, counting from 1. It is 0 if there is none."""
    sheet: str | None = None
    missing: tuple[str, ...] = ()
    """More spellings of a missing value: "-999" in any column, or "glucose=0" in one."""
    sheets: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    """What was changed or dropped on the way in."""
    encoding: str | None = None
    not_missing: tuple[str, ...] = ()
    """Real values that would be taken for missing ones, written as in `missing`."""

    def describe(self) -> str:
        parts = [
            self.sheet and f'sheet "{self.sheet}"',
            self.encoding and f"text in {self.encoding}",
            self.separator and f"separated by {SEPARATORS.get(self.separator, self.separator)}",
            self.decimal and f"decimal {'comma' if self.decimal == ',' else 'point'}",
            self.header and f"names in row {self.header}",
        ]
        return ", ".join(part for part in parts if part) or "the file's own columns and types"


def require_size(rows: int, columns: int) -> None:
    limits = {
        "rows": (rows, MOST_ROWS),
        "columns": (columns, MOST_COLUMNS),
        "cells": (rows * columns, MOST_CELLS),
    }
    for what, (found, most) in limits.items():
        if found > most:
            raise InputError(f"The table has at least {found:,} {what}, and the limit is {most:,}.")


def rows_in(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    if separator == " ":
        lines = (" ".join(line.split()) for line in lines)
    try:
        yield from csv.reader(lines, delimiter=separator, skipinitialspace=True)
    except csv.Error as error:
        raise InputError(
            f"The file can't be split into cells. Is a quotation mark left open? ({error})"
        ) from error


def split(text: str, separator: str) -> list[list[str]]:
    return list(rows_in(io.StringIO(text, newline=None), separator))


def find_separator(text: str) -> str:
    """The one that cuts most rows into the same number of cells."""
    if declared := re.match(r'"?sep=(.)', text, re.IGNORECASE):
        return declared[1]

    def regular_rows(separator: str) -> float:
        widths = Counter(len(row) for row in split(text, separator) if len(row) > 1)
        # Spaces are in every sentence and after many commas, so they count for less.
        return max(widths.values(), default=0) * (0.4 if separator == " " else 1)

    return max(SEPARATORS, key=regular_rows)


def rows_of(text: str) -> list[list[str]]:
    """The rows that hold anything, in whichever dialect of CSV."""
    rows = (
        [unguarded(cell.strip()) for cell in row]
        for row in split(text, find_separator(text[:50_000]))
    )
    return [row for row in rows if any(row) and not row[0].lower().startswith("sep=")]


def find_header(rows: Sequence[Row]) -> int:
    """The number of the row of names, past any title, or 0 if the data starts without one."""
    filled = [[cell.strip() for cell in row if cell.strip()] for row in rows]
    widths = sorted(len(cells) for cells in filled if cells)
    if not widths:
        raise InputError("The file has no rows.")
    usual = widths[len(widths) // 2]
    best, most = 0, 0
    for number, cells in enumerate(filled, 1):
        if not best and number < len(rows) and _spans(rows[number - 1], rows[number]):
            return number
        # One name may be blank, over an index column.
        if len(cells) < max(min(2, usual), usual - 1) or cells[0].lower().startswith("sep="):
            continue
        numbers = sum(map(is_number, cells))
        if best and (numbers or number > best + 3):
            break
        if _is_data(rows[number - 1], rows[number:]):
            break
        if len(cells) > most and not cells[0].startswith("# "):
            best, most = number, len(cells) + (not rows[number - 1][0].strip())
    return best


def _spans(row: Row, under: Row) -> bool:
    """Whether a row's names stand over groups of columns, which the next row alone can't name."""
    pairs = [(a.strip(), b.strip()) for a, b in zip_longest(row, under, fillvalue="")]
    pairs = [pair for pair in pairs if any(pair)]
    upper, lower = [a for a, _ in pairs], [b for _, b in pairs]
    if all(upper) or not any(upper[2:]) or any(map(is_number, upper + lower)):
        return False
    return not all(lower[1:]) or len(set(lower)) < len(lower)


def _is_data(row: Row, below: Sequence[Row]) -> bool:
    """Whether its cells are like those under them: numbers, gaps, and words that recur."""
    numbers = [cell.strip() for cell in row if is_number(cell)]
    others = [other for other in below if other != row]  # A header may be repeated whole.
    recurring, unique = 0, []
    for k, cell in enumerate(row):
        if not is_number(cell) and cell.strip() not in MISSING:
            column = [other[k] for other in others if k < len(other)]
            if cell in column:
                recurring += 1
            else:
                unique.append(column)
    if not unique:
        return bool(recurring or (numbers and not _counts_up(numbers)))
    # A word that doesn't recur may be a rare value, but one above numbers is a column's name.
    over_numbers = any(any(map(is_number, column)) for column in unique)
    return bool(recurring) and recurring + len(numbers) > len(unique) and not over_numbers


def _counts_up(cells: Row) -> bool:
    """Whether the cells are 0, 1, 2 or a run of years, as names can be."""
    start = int(cells[0]) if cells[0].isdecimal() else 0
    return list(cells) == [str(start + step) for step in range(len(cells))]
