"""Workbooks and the files of statistics packages, as a frame of cells under a row of names."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from core.errors import InputError, counted, listed
from core.spreadsheet import open_workbook
from core.tables.layout import SAMPLE_ROWS, Dialect, find_header
from core.tables.numbers import find_decimal, spelling

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

MOST_BYTES = 2**31
MOST_ROWS = 10_000_000
MOST_COLUMNS = 5_000
MOST_CELLS = 200_000_000


@dataclass(frozen=True, eq=False)
class Cells:
    names: list[str]
    frame: pd.DataFrame
    dialect: Dialect
    labels: dict[str, str] = field(default_factory=dict)
    value_labels: dict[str, dict[float, str]] = field(default_factory=dict)


def require_size(rows: int, columns: int) -> None:
    limits = {
        "rows": (rows, MOST_ROWS),
        "columns": (columns, MOST_COLUMNS),
        "cells": (rows * columns, MOST_CELLS),
    }
    for what, (found, most) in limits.items():
        if found > most:
            raise InputError(f"The table has at least {found:,} {what}, and the limit is {most:,}.")


def workbook(path: Path, dialect: Dialect) -> Cells:
    from python_calamine import SheetVisibleEnum

    book = open_workbook(path)
    if dialect.sheet not in (None, *book.sheet_names):
        raise InputError(
            f'{path.name} has no sheet "{dialect.sheet}". It has {listed(book.sheet_names)}.'
        )
    visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    wanted = [dialect.sheet] if dialect.sheet else visible or book.sheet_names
    merges = path.suffix.lower() != ".ods"  # calamine can't report the merged cells of these.
    sheets = (book.get_sheet_by_name(name, load_merged_cells=merges) for name in wanted)
    sheet = max(sheets, key=_filled_cells)
    require_size(sheet.total_height, sheet.total_width)
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    # Only downwards: a title that is merged across the sheet must not look like a row of names.
    for (top, left), (bottom, _) in (merges and sheet.merged_cell_ranges) or ():
        for row in rows[top + 1 : bottom + 1]:
            if left < len(row):
                row[left] = rows[top][left]

    dialect = replace(dialect, sheet=sheet.name, sheets=tuple(book.sheet_names))
    if others := [f'"{name}"' for name in wanted if name != sheet.name]:
        note = f'Only the fullest sheet, "{sheet.name}", was read, and not {listed(others, 4)}.'
        dialect = replace(dialect, notes=(note,))
    names, dialect = find_names([list(map(spelling, r)) for r in rows[:SAMPLE_ROWS]], dialect)
    body = rows[dialect.header :]
    texts = (spelling(cell) for row in body for cell in row)
    dialect = replace(dialect, decimal=dialect.decimal or find_decimal(texts, ","))
    frame = pd.DataFrame(body, dtype=object)
    return Cells(names, frame.mask(frame == "").infer_objects(), dialect)


def _filled_cells(sheet: "CalamineSheet") -> float:
    """Estimated from the first rows. Its size won't do: a note in a far corner makes it large."""
    rows = sheet.to_python(nrows=SAMPLE_ROWS)
    return sum(cell != "" for row in rows for cell in row) * sheet.height / max(1, len(rows))


def statistical(path: Path, dialect: Dialect) -> Cells:
    import pyreadstat

    read = pyreadstat.read_dta if path.suffix.lower() == ".dta" else pyreadstat.read_sav
    _, about = read(str(path), metadataonly=True)
    require_size(about.number_rows or 0, about.number_columns or 0)
    frame, about = read(str(path))
    labels = {name: label for name, label in about.column_names_to_labels.items() if label}
    return Cells(list(frame.columns), frame, dialect, labels, about.variable_value_labels)


def parquet(path: Path, dialect: Dialect) -> Cells:
    try:
        from pyarrow.parquet import read_metadata
    except ImportError:
        raise InputError("Reading Parquet needs one more package: pip install pyarrow") from None
    about = read_metadata(path)
    require_size(about.num_rows, about.num_columns)
    frame = pd.read_parquet(path)
    if any(frame.index.names):  # A named index is a variable, which pandas has set apart.
        frame = frame.reset_index(allow_duplicates=True)
    return Cells(list(map(str, frame.columns)), frame, dialect)


def find_names(rows: list[list[str]], dialect: Dialect) -> tuple[list[str], Dialect]:
    """The names over the columns, from the first rows of a sheet or a text."""
    header = find_header(rows) if dialect.header is None else dialect.header
    if not 0 <= header <= len(rows):
        raise InputError(f"There is no row {header} to take the names from.")
    notes = list(dialect.notes)
    if header:
        names = rows[header - 1]
        if titles := sum(any(map(str.strip, row)) for row in rows[: header - 1]):
            notes.append(f"Skipped {counted(titles, 'row')} above the names.")
    else:
        names = [f"V{k + 1}" for k in range(max(map(len, rows)))]
        notes.append("The file has no row of names, so the columns are called V1, V2...")
    return names, replace(dialect, header=header, notes=tuple(notes))
