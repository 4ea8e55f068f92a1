"""Workbooks and the files of statistics packages, as a frame of cells under a row of names."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from core.errors import InputError, counted
from core.files import WhichEncoding
from core.tables.layout import SAMPLE_ROWS, Dialect, find_header, require_size
from core.tables.numbers import find_decimal, spelling
from core.tables.sheets import read_sheet

MOST_BYTES = 2**31
STATISTICAL = {
    ".dta": "read_dta",
    ".sav": "read_sav",
    ".zsav": "read_sav",
    ".xpt": "read_xport",
    ".sas7bdat": "read_sas7bdat",
}
"""The function of pyreadstat that reads each."""


@dataclass(frozen=True, eq=False)
class Cells:
    names: list[str]
    frame: pd.DataFrame
    dialect: Dialect
    labels: dict[str, str] = field(default_factory=dict)
    value_labels: dict[str, dict[float, str]] = field(default_factory=dict)


def workbook(path: Path, dialect: Dialect) -> Cells:
    rows, dialect = read_sheet(path, dialect)
    names, dialect = find_names([list(map(spelling, r)) for r in rows[:SAMPLE_ROWS]], dialect)
    body = rows[dialect.header :]
    texts = (spelling(cell) for row in body for cell in row)
    dialect = replace(dialect, decimal=dialect.decimal or find_decimal(texts, ","))
    frame = pd.DataFrame(body, dtype=object)
    return Cells(names, frame.mask(frame == "").infer_objects(), dialect)


def statistical(path: Path, dialect: Dialect) -> Cells:
    import pyreadstat

    read = getattr(pyreadstat, STATISTICAL[path.suffix.lower()])
    try:
        _, about = read(str(path), metadataonly=True, encoding=dialect.encoding)
        require_size(about.number_rows or 0, about.number_columns or 0)
        frame, about = read(str(path), encoding=dialect.encoding)
    except UnicodeError as error:  # SAS's transport files don't say which they have.
        raise WhichEncoding(
            f"The text in {path.name} is not in {dialect.encoding or 'UTF-8'}. "
            "Say which encoding it has (--encoding), such as cp1252."
        ) from error
    labels = {name: label for name, label in about.column_names_to_labels.items() if label}
    return Cells(list(frame.columns), frame, dialect, labels, about.variable_value_labels)


def parquet(path: Path, dialect: Dialect) -> Cells:
    try:
        from pyarrow.parquet import read_metadata
    except ImportError:
        raise InputError("Reading Parquet needs one more package: pip install pyarrow") from None
    about = read_metadata(path)
    require_size(about.num_rows, about.num_columns)
    return data_frame(pd.read_parquet(path), dialect)


def data_frame(frame: pd.DataFrame, dialect: Dialect) -> Cells:
    require_size(*frame.shape)
    # A named index is a variable, which pandas has set apart.
    frame = frame.reset_index(drop=not any(frame.index.names), allow_duplicates=True)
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
