"""How a file is to be read."""

from functools import partial
from itertools import product

from PySide6.QtWidgets import QLineEdit, QWidget

from app.window.dialogs.general import form
from app.window.widgets import choice
from core.formats import Coding
from core.tables.layout import SEPARATORS, Dialect

_ENCODINGS = {
    "utf-8": "Unicode",
    "utf-16": "Unicode",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "cp874": "Thai",
    "cp932": "Japanese",
    "gb18030": "Simplified Chinese",
    "cp950": "Traditional Chinese",
    "cp949": "Korean",
    "mac-roman": "Old Macintosh",
}


def choose_coding(parent: QWidget) -> Coding | None:
    meanings = (
        "The row causes the column",
        "The column causes the row (pcalg's CPDAG)",
        "pcalg's PAG",
        "causal-learn's",
        "LiNGAM's weights",
    )
    coding = choice("", zip(meanings, Coding, strict=True))
    return form(
        parent,
        "Adjacency matrix",
        {"Coding": coding},
        lambda: coding.value,
        "Tools code a matrix in opposite ways.",
    )


def edit_dialect(parent: QWidget, dialect: Dialect, reason: str = "") -> Dialect | None:
    automatic = ("Work it out", None)
    separator = choice(
        "", [automatic, *((name.capitalize(), mark) for mark, name in SEPARATORS.items())]
    )
    decimal = choice("", [automatic, ("Point, as in 1,234.5", "."), ("Comma, as in 1.234,5", ",")])
    header = choice("", [automatic, ("There is none", 0), *((f"Row {k}", k) for k in range(1, 51))])
    sheet = choice("", [(name, name) for name in dialect.sheets])
    known = {dialect.encoding or "utf-8": "As it was read"} | _ENCODINGS
    encoding = choice("", [automatic, *((f"{use} ({name})", name) for name, use in known.items())])
    missing = QLineEdit("; ".join(dialect.missing), placeholderText="Such as -999; glucose=0")
    real = QLineEdit("; ".join(dialect.not_missing), placeholderText="Such as continent=NA")
    sheet.select(dialect.sheet)
    for field, value in (
        (separator, dialect.separator),
        (decimal, dialect.decimal),
        (header, dialect.header),
        (encoding, dialect.encoding),
    ):
        field.select(value)
    # Another sheet or separator needs the decimal mark and the header detected again.
    for source, field in product((sheet, separator), (decimal, header)):
        source.currentIndexChanged.connect(partial(lambda field, _: field.select(None), field))
    fields = {"Sheet": sheet} if dialect.sheets else {"Separator": separator, "Letters": encoding}
    return form(
        parent,
        "How to read the file",
        {
            **fields,
            "Decimal mark": decimal,
            "Row of names": header,
            "Also missing": missing,
            "Not missing": real,
        },
        lambda: Dialect(
            separator.value,
            decimal.value,
            header.value,
            sheet.value,
            missing=_entries(missing.text()),
            not_missing=_entries(real.text()),
            encoding=encoding.value,
        ),
        reason or f"It was read as {dialect.describe()}.",
    )


def _entries(text: str) -> tuple[str, ...]:
    """Split at semicolons, since a column's name may have spaces. Bare codes split at spaces."""
    parts = ([part.strip()] if "=" in part else part.split() for part in text.split(";"))
    return tuple(entry for entries in parts for entry in entries)
