"""How a file is to be read."""

from functools import partial
from itertools import product

from PySide6.QtWidgets import QLineEdit, QWidget

from app.window.dialogs.general import form
from app.window.widgets import choice
from core.formats import Coding
from core.tables.layout import SEPARATORS, Reading


def choose_coding(parent: QWidget) -> Coding | None:
    meanings = (
        "The row causes the column",
        "The column causes the row (pcalg's CPDAG)",
        "pcalg's PAG",
        "causal-learn's",
    )
    coding = choice("", zip(meanings, Coding, strict=True))
    return form(
        parent,
        "Adjacency matrix",
        {"Coding": coding},
        lambda: coding.value,
        "Tools code a matrix in opposite ways.",
    )


def edit_reading(parent: QWidget, reading: Reading, reason: str = "") -> Reading | None:
    automatic = ("Work it out", None)
    separator = choice(
        "", [automatic, *((name.capitalize(), mark) for mark, name in SEPARATORS.items())]
    )
    decimal = choice("", [automatic, ("Point, as in 1,234.5", "."), ("Comma, as in 1.234,5", ",")])
    header = choice("", [automatic, ("There is none", 0), *((f"Row {k}", k) for k in range(1, 51))])
    sheet = choice("", [(name, name) for name in reading.sheets])
    missing = QLineEdit(
        " ".join(reading.missing), placeholderText="Such as -999, with spaces between"
    )
    sheet.select(reading.sheet)
    for field, value in (
        (separator, reading.separator),
        (decimal, reading.decimal),
        (header, reading.header),
    ):
        field.select(value)
    # What held for one sheet or separator says nothing of another.
    for source, field in product((sheet, separator), (decimal, header)):
        source.currentIndexChanged.connect(partial(lambda field, _: field.select(None), field))
    fields = {"Sheet": sheet} if reading.sheets else {"Separator": separator}
    return form(
        parent,
        "How to read the file",
        {**fields, "Decimal mark": decimal, "Row of names": header, "Also missing": missing},
        lambda: Reading(
            separator.value, decimal.value, header.value, sheet.value, tuple(missing.text().split())
        ),
        reason or f"It was read as {reading.describe()}.",
    )
