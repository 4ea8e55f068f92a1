"""Each kind of table file, as a frame of cells under a row of names."""

import io
import warnings
import zipfile
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from core.errors import InputError, listed
from core.files import encoding_of
from core.tables.layout import SAMPLE_ROWS, Reading, find_header, find_separator, split
from core.tables.numbers import MISSING, find_decimal

MOST_ROWS = 10_000_000
MOST_COLUMNS = 5_000
MOST_CELLS = 200_000_000
MOST_UNPACKED = 2**30


@dataclass(frozen=True, eq=False)
class Cells:
    names: list[str]
    frame: pd.DataFrame
    reading: Reading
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


def delimited(path: Path, reading: Reading) -> Cells:
    encoding = encoding_of(path)
    with path.open(encoding=encoding) as file:
        head = "".join(file.readline(2**20) for _ in range(SAMPLE_ROWS))
    if "\0" in head:
        raise InputError(
            f"{path.name} is not a text file, nor a kind of table that Whichway reads."
        )
    separator = reading.separator or find_separator(head)
    rows = split(head, separator)
    names, reading = _names(rows, replace(reading, separator=separator))
    body = rows[reading.header :]
    width = max(map(len, [names, *body]))
    # Judged by the first rows, with room for error, so that a hopeless file is refused at once.
    require_size(path.stat().st_size * len(rows) // len(head.encode(encoding)) // 2, width)
    _require_regular(body, names, reading.header or 0)
    if len(names) == width - 1 and any(row[-1].strip() for row in body if len(row) == width):
        names = ["", *names]  # R writes no name over the row names.

    with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
        frame = pd.read_csv(
            path.resolve(),
            encoding=encoding,
            compression=None,
            sep=r"\s+" if separator == " " else separator,
            decimal=reading.decimal or ".",
            skiprows=reading.header,
            names=range(width),
            na_values=[*MISSING, *reading.missing],
            keep_default_na=False,
            skipinitialspace=True,
        )
    require_size(*frame.shape)
    return Cells([*names, *[""] * (width - len(names))], frame, reading)


def workbook(path: Path, reading: Reading) -> Cells:
    from python_calamine import CalamineWorkbook

    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MOST_UNPACKED:
                raise InputError(f"{path.name} unpacks to more than the limit of 1 GB.")
    book = CalamineWorkbook.from_filelike(io.BytesIO(path.read_bytes()))
    if reading.sheet not in (None, *book.sheet_names):
        raise InputError(
            f'{path.name} has no sheet "{reading.sheet}". It has {listed(book.sheet_names)}.'
        )
    wanted = [reading.sheet] if reading.sheet else book.sheet_names
    sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in wanted)
    sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
    require_size(sheet.total_height, sheet.total_width)
    rows = sheet.to_python(skip_empty_area=False)
    head = [
        [f"{c:.15g}" if isinstance(c, float) else str(c) for c in row] for row in rows[:SAMPLE_ROWS]
    ]
    names, reading = _names(
        head, replace(reading, sheet=sheet.name, sheets=tuple(book.sheet_names))
    )
    frame = pd.DataFrame(rows[reading.header :], dtype=object)
    return Cells(names, frame.mask(frame == "").infer_objects(), reading)


def statistical(path: Path, reading: Reading) -> Cells:
    import pyreadstat

    read = pyreadstat.read_dta if path.suffix.lower() == ".dta" else pyreadstat.read_sav
    _, about = read(str(path), metadataonly=True)
    require_size(about.number_rows or 0, about.number_columns or 0)
    frame, about = read(str(path))
    labels = {name: label for name, label in about.column_names_to_labels.items() if label}
    return Cells(list(frame.columns), frame, reading, labels, about.variable_value_labels)


def parquet(path: Path, reading: Reading) -> Cells:
    try:
        from pyarrow.parquet import read_metadata
    except ImportError:
        raise InputError("Reading Parquet needs one more package: pip install pyarrow") from None
    about = read_metadata(path)
    require_size(about.num_rows, about.num_columns)
    frame = pd.read_parquet(path)
    return Cells(list(map(str, frame.columns)), frame, reading)


def _names(rows: list[list[str]], reading: Reading) -> tuple[list[str], Reading]:
    header = find_header(rows) if reading.header is None else reading.header
    if not 0 <= header <= len(rows):
        raise InputError(f"There is no row {header} to take the names from.")
    cells = (cell for row in rows[header:] for cell in row[:100])
    decimal = reading.decimal or find_decimal(cells, ".," if reading.separator == ";" else ",")
    names = rows[header - 1] if header else [f"V{k + 1}" for k in range(max(map(len, rows)))]
    notes = () if header else ("The file has no row of names, so the columns are called V1, V2...",)
    return names, replace(reading, header=header, decimal=decimal, notes=notes)


def _require_regular(body: list[list[str]], names: list[str], before: int) -> None:
    """A row with cells beyond the others' has a stray separator, and would shift its values."""
    widths = [len(row) for row in body if any(row)]
    usual = max(len(names), sorted(widths)[len(widths) // 2] if widths else 0)
    for number, row in enumerate(body, before + 1):
        if any(cell.strip() for cell in row[min(usual, len(names) + 1) :]):
            raise InputError(
                f"Row {number} has {len(row)} cells, but there are {len(names)} names. "
                "A value that holds the separator must be in quotes."
            )
