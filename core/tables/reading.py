"""The one way from a file to a `Table`."""

import unicodedata
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

import pandas as pd

from core.errors import InputError
from core.files import require_readable
from core.progress import Progress, silent
from core.spreadsheet import unguarded
from core.tables import sources
from core.tables.baselines import with_baselines
from core.tables.codes import codes_by_column, for_columns, without
from core.tables.columns import to_column
from core.tables.dates import with_dates
from core.tables.delimited import delimited
from core.tables.headers import Header, split_headings
from core.tables.kinds import classified
from core.tables.layout import Dialect
from core.tables.numbers import MISSING
from core.tables.rows import data_rows, refuse_covariances, sum_rows
from core.tables.sentinels import with_suspect_zeros, without_sentinels
from core.tables.sheets import WORKBOOKS
from core.tables.table import Column, LeftOut, Table
from core.tables.tick_boxes import with_tick_boxes
from core.tables.units import with_unit_left_out

_SOURCES = {
    **dict.fromkeys(WORKBOOKS, sources.workbook),
    **dict.fromkeys(sources.STATISTICAL, sources.statistical),
    ".parquet": sources.parquet,
}
_LONGEST_LABEL = 40


def read_table(
    path: Path,
    dialect: Dialect | None = None,
    progress: Progress = silent,
    once_real: Collection[str] = (),
) -> tuple[Table, Dialect]:
    """The table, and how it was read. `once_real` is an earlier table's `not_missing`."""
    progress(f"Reading {path.name}", 0)
    told = dialect or Dialect()
    cells = _cells(path, replace(told, not_missing=(*told.not_missing, *once_real)))
    return _table(cells, path.name, told, progress, once_real)


def read_frame(frame: pd.DataFrame, dialect: Dialect) -> tuple[Table, Dialect]:
    """By the same rules as a file. The frame is left as it is, and shares no memory with it."""
    return _table(sources.data_frame(frame.copy(), dialect), "The DataFrame", dialect, silent, ())


def _table(
    cells: sources.Cells, source: str, told: Dialect, progress: Progress, once_real: Collection[str]
) -> tuple[Table, Dialect]:
    dialect, notes = cells.dialect, list(cells.dialect.notes)
    frame = data_rows(cells.frame, cells.names, notes)
    headings, frame = split_headings(cells.names, frame, notes)
    if frame.empty:
        raise InputError(f"{source} has no rows of data.")
    names = [heading.name for heading in headings]
    frame = with_baselines(frame, names, notes)
    positions = _named(names, frame, notes)
    carried = (entry for entry in for_columns(once_real, positions) if entry not in told.missing)
    dialect = replace(dialect, not_missing=tuple(dict.fromkeys([*told.not_missing, *carried])))

    remarks: list[str] = []
    columns = _values(frame, positions, dialect, remarks, progress)
    if sums := sum_rows(columns, notes):
        remarks.clear()  # Their labels are no longer categories, or typos among numbers.
        columns = _values(frame.drop(frame.index[sums]), positions, dialect, remarks, progress)
    refuse_covariances(columns, source)
    notes += remarks

    own = {name: headings[position] for name, position in positions.items()}
    columns = with_tick_boxes(columns, [heading.details for heading in own.values()], notes)
    table = _typed(columns, own, cells, dialect, notes)
    first = table.columns[0]
    unnamed = positions[first.name] == 0 and names[0].strip() in ("", "Unnamed: 0")
    if unnamed and not first.dates and len(first.distinct) == table.rows:
        table = table.edited(first.name, left_out=LeftOut.INDEX)
    return with_unit_left_out(table), replace(dialect, notes=tuple(notes))


def _cells(path: Path, dialect: Dialect) -> sources.Cells:
    require_readable(path, sources.MOST_BYTES)
    try:
        return _SOURCES.get(path.suffix.lower(), delimited)(path, replace(dialect, notes=()))
    except (InputError, MemoryError):
        raise
    except Exception as error:  # Each library has errors of its own for a damaged file.
        raise InputError(f"Can't read {path.name} as a table: {str(error).strip()}") from error


def _named(written: list[str], frame: pd.DataFrame, notes: list[str]) -> dict[str, int]:
    """A unique name for each column, and its position. Empty, unnamed columns are skipped."""
    positions: dict[str, int] = {}
    for position, text in enumerate(written):
        name = " ".join(unicodedata.normalize("NFC", unguarded(text)).split())
        if name or frame.iloc[:, position].notna().any():
            name = _unused_name(name or f"column {position + 1}", positions, written, notes)
            positions[name] = position
    return positions


def _unused_name(name: str, taken: Collection[str], written: list[str], notes: list[str]) -> str:
    name = "".join(filter(str.isprintable, name)) or "column"
    result, number = name, 1
    while result in taken or (number > 1 and result in written):
        number += 1
        result = f"{name} ({number})"
    if number > 1:
        notes.append(f'The name "{name}" is used more than once, so one is now "{result}".')
    return result


def _values(
    frame: pd.DataFrame,
    positions: dict[str, int],
    dialect: Dialect,
    notes: list[str],
    progress: Progress,
) -> list[Column]:
    """The columns, not yet classified, without the values that the user calls missing."""
    missing = codes_by_column(dialect.missing, positions)
    real = codes_by_column(dialect.not_missing, positions)
    columns = []
    for name, position in positions.items():
        progress("Checking the columns", position / frame.shape[1])
        absent = {*MISSING, *missing[name]}
        spared = {code.casefold() for code in real[name]}
        absent = {text for text in absent if text.casefold() not in spared}
        column = to_column(name, frame.iloc[:, position], dialect.decimal or ".", absent, notes)
        columns.append(without(column, missing[name]))
    return columns


def _typed(
    columns: list[Column],
    headings: Mapping[str, Header],
    cells: sources.Cells,
    dialect: Dialect,
    notes: list[str],
) -> Table:
    """Without codes for missing values, and with each column's labels and kind."""
    missing, real = (codes_by_column(e, headings) for e in (dialect.missing, dialect.not_missing))
    labels = {name: cells.value_labels.get(heading.name, {}) for name, heading in headings.items()}
    typed = []
    for column in without_sentinels(columns, missing, real, labels, notes):
        heading = headings[column.name]
        column = replace(with_dates(column, notes), description=heading.description)
        column = _labelled(column, cells.labels.get(heading.name, ""), labels[column.name])
        typed.append(classified(column))
    return with_suspect_zeros(Table(tuple(typed)), real)


def _labelled(column: Column, label: str, value_labels: Mapping[float, str]) -> Column:
    """With a statistics package's labels. Labels on only some values don't make categories."""
    if value_labels and not column.levels and set(column.distinct) <= value_labels.keys():
        levels = tuple(str(value_labels[value]) for value in column.distinct)
        if len(set(levels)) < len(levels):
            levels = tuple(f"{value_labels[value]} ({value:g})" for value in column.distinct)
        column = replace(column, values=column.codes(), levels=levels, suspects=())
    if not label:
        return column
    return replace(column, label=label if len(label) <= _LONGEST_LABEL else "", description=label)
