"""A codebook: a table with a row for each variable, and its label, its description or both."""

from collections.abc import Collection
from pathlib import Path

from core.errors import InputError
from core.tables.names import same_names
from core.tables.sheets import read_rows

_NAMES = ("variable", "name", "variable name", "column", "field")
_FIELDS = ("label", "description")


def read_codebook(path: Path, columns: Collection[str]) -> dict[str, dict[str, str]]:
    """For each of the columns that it lists, the fields that it fills in."""
    rows = read_rows(path)
    for number, row in enumerate(rows[:10]):
        header = [cell.lower() for cell in row]
        if (key := next(filter(header.__contains__, _NAMES), None)) and {*header} & {*_FIELDS}:
            entries = [dict(zip(header, cells, strict=False)) for cells in rows[number + 1 :]]
            break
    else:
        raise InputError(
            f'{path.name} needs a column "variable", and a column "label" or "description".'
        )
    listed = {entry.get(key, ""): entry for entry in entries}
    spelled = same_names(listed, [name for name in columns if name not in listed])
    found = {
        name: {field: " ".join(entry[field].split()) for field in _FIELDS if entry.get(field)}
        for written, entry in listed.items()
        if (name := written if written in columns else spelled.get(written, "")) in columns
    }
    if not found:
        raise InputError(f"None of the variables in {path.name} is a column of the table.")
    return found
