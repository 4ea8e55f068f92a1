"""The cells of a workbook's sheet, and the rows of any small file that a spreadsheet can save."""

import unicodedata
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from core.errors import InputError, listed
from core.files import blocks, read_text, require_readable
from core.spreadsheet import open_workbook, unguarded
from core.tables.binary import refuse_binary
from core.tables.layout import SAMPLE_ROWS, Dialect, require_size, rows_of
from core.tables.numbers import spelling

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_MOST_BYTES = 2**24


def read_rows(path: Path) -> list[list[str]]:
    """The rows of a small workbook or delimited file that hold anything, as trimmed text.

    Titles and the header are among them, and rows may differ in length.
    """
    require_readable(path, _MOST_BYTES)
    if path.suffix.lower() not in WORKBOOKS:
        refuse_binary(path, next(blocks(path, _MOST_BYTES)))
        return _tidied(rows_of(read_text(path, _MOST_BYTES)))
    try:
        cells, _ = read_sheet(path, Dialect())
    except (InputError, MemoryError):
        raise
    except Exception as error:  # The library has an error of its own for each kind of damage.
        raise InputError(f"Can't read {path.name} as a workbook: {error}") from error
    return _tidied([[unguarded(spelling(cell)) for cell in row] for row in cells])


def _tidied(cells: list[list[str]]) -> list[list[str]]:
    """With spaces and accents as the names of a table's columns have them."""
    rows = ([unicodedata.normalize("NFC", spelling(cell)) for cell in row] for row in cells)
    return [row for row in rows if any(row)]


def read_sheet(path: Path, dialect: Dialect) -> tuple[list[list[Any]], Dialect]:
    """The sheet that the dialect names, or else the fullest visible one."""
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
    return rows, dialect


def _filled_cells(sheet: "CalamineSheet") -> float:
    """Estimated from the first rows. Its size won't do: a note in a far corner makes it large."""
    rows = sheet.to_python(nrows=SAMPLE_ROWS)
    return sum(cell != "" for row in rows for cell in row) * sheet.height / max(1, len(rows))
