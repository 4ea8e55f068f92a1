"""CSV that is safe to open in a spreadsheet, where a cell that starts with `=` would run."""

import csv
import io
import re
from collections.abc import Iterable

_RISKY = re.compile(r"'*[=+\-@\t\r]")
_MARKS = {"->", "--"}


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
