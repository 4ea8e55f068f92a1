"""Opening a workbook, and writing CSV in which a spreadsheet finds no formula to run."""

import csv
import io
import re
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from core.errors import InputError

if TYPE_CHECKING:
    from python_calamine import CalamineWorkbook

MOST_UNPACKED = 2**30
_RISKY = re.compile(r"'*[=+\-@\t\r]")
_MARKS = {"->", "--"}


def open_workbook(path: Path) -> "CalamineWorkbook":
    """By its content, whatever its name ends in."""
    from python_calamine import CalamineWorkbook

    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MOST_UNPACKED:
                raise InputError(f"{path.name} unpacks to more than the limit of 1 GB.")
    return CalamineWorkbook.from_filelike(io.BytesIO(path.read_bytes()))


def to_csv(rows: Iterable[Iterable[object]]) -> str:
    def guarded(cell: object) -> object:
        risky = isinstance(cell, str) and _RISKY.match(cell) and cell not in _MARKS
        return f"'{cell}" if risky else cell

    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(guarded, row) for row in rows)
    return text.getvalue()


def unguarded(cell: str) -> str:
    """A cell as it was before `to_csv`."""
    return cell[1:] if cell.startswith("'") and _RISKY.match(cell) else cell
