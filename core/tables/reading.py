"""The one way from a file to a `Table`."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from core.errors import InputError
from core.files import require_readable
from core.progress import Progress, silent
from core.spreadsheet import unguarded
from core.tables import sources
from core.tables.columns import classified, to_column
from core.tables.layout import Reading
from core.tables.numbers import is_number
from core.tables.table import Column, Table

MOST_BYTES = 2**31
_SOURCES = {
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), sources.workbook),
    **dict.fromkeys((".dta", ".sav", ".zsav"), sources.statistical),
    ".parquet": sources.parquet,
}
_SUMMARY = re.compile(
    r"(grand )?(totals?|sum|mean|average|median|min|max|count|n|s[de]|st\w*\.? ?dev\w*|std):?",
    re.IGNORECASE,
)
_LONGEST_LABEL = 40


def read_table(
    path: Path, reading: Reading | None = None, progress: Progress = silent
) -> tuple[Table, Reading]:
    """The table, and how it was read."""
    source = _SOURCES.get(path.suffix.lower(), sources.delimited)
    require_readable(path, MOST_BYTES)
    progress(f"Reading {path.name}", 0)
    try:
        cells = source(path, reading or Reading())
    except (InputError, MemoryError):
        raise
    except Exception as error:  # Each library has errors of its own for a damaged file.
        raise InputError(f"Can't read {path.name} as a table: {str(error).strip()}") from error

    notes = list(cells.reading.notes)
    frame = _data_rows(cells.frame, cells.names, notes)
    if frame.empty:
        raise InputError(f"{path.name} has no rows of data.")
    columns: dict[str, Column] = {}
    for position, written in enumerate(cells.names):
        progress("Checking the columns", position / len(cells.names))
        series = frame.iloc[:, position]
        if cells.reading.missing:
            codes = [*cells.reading.missing, *pd.to_numeric(cells.reading.missing, errors="coerce")]
            series = series.mask(series.isin(codes))
        cleaned = " ".join(unguarded(written).split())
        if not cleaned and series.isna().all():
            continue
        name = _unused_name(cleaned or f"column {position + 1}", columns, cells.names, notes)
        column = to_column(name, series, cells.reading.decimal or ".", notes)
        column = _labelled(
            column, cells.labels.get(written, ""), cells.value_labels.get(written, {})
        )
        if position == 0 and cleaned in ("", "Unnamed: 0") and len(column.distinct) == len(frame):
            column = replace(column, left_out="it is the index of the rows")
        columns[name] = column
    return Table(tuple(columns.values())), replace(cells.reading, notes=tuple(notes))


def _data_rows(frame: pd.DataFrame, names: list[str], notes: list[str]) -> pd.DataFrame:
    """Without empty rows, repeats of the header, a row of units, and closing totals or remarks."""
    blank, repeated = np.ones(len(frame), bool), np.ones(len(frame), bool)
    for name, (_, cells) in zip(names, frame.items(), strict=False):
        if blank.any():
            blank &= cells.isna().to_numpy()
        if repeated.any() and name:
            repeated &= cells.dtype.kind not in "iuf" and cells.isin([name]).to_numpy()
    dropped = blank | (repeated & any(names))
    if dropped.any():
        frame = frame[~dropped]

    if len(frame) > 3:
        top, *below = (
            [is_number(str(cell)) for cell in row] for row in frame[:4].itertuples(index=False)
        )
        words = frame.iloc[0].notna() & (np.sum(below, axis=0) >= 2)
        if not any(top) and words.sum() >= 2:
            notes.append(
                "The row under the names holds words above numbers, such as units, and was dropped."
            )
            frame = frame[1:]

    end = len(frame)
    while end > max(1, len(frame) - 10):
        filled = [str(cell).strip() for cell in frame.iloc[end - 1].dropna()]
        first = filled[0] if filled else ""
        remark = len(filled) == 1 < frame.shape[1] and not is_number(first)
        # A word that occurs higher up is a category, however much it looks like a remark.
        if not (remark or _SUMMARY.fullmatch(first)) or frame[: end - 1].isin([first]).any(
            axis=None
        ):
            break
        notes.append(f'A row at the foot that starts "{first[:40]}" is not data, and was dropped.')
        end -= 1
    return frame.iloc[:end]


def _unused_name(name: str, taken: dict[str, Column], written: list[str], notes: list[str]) -> str:
    name = "".join(filter(str.isprintable, name)) or "column"
    result, number = name, 1
    while result in taken or (number > 1 and result in written):
        number += 1
        result = f"{name} ({number})"
    if number > 1:
        notes.append(f'The name "{name}" is used more than once, so one is now "{result}".')
    return result


def _labelled(column: Column, label: str, value_labels: dict[float, str]) -> Column:
    """With a statistics package's labels. Labels on only some values don't make categories."""
    if value_labels and not column.levels and set(column.distinct) <= value_labels.keys():
        levels = tuple(str(value_labels[value]) for value in column.distinct)
        column = classified(replace(column, values=column.codes(), levels=levels))
    return (
        replace(column, label=label if len(label) <= _LONGEST_LABEL else "", description=label)
        if label
        else column
    )
