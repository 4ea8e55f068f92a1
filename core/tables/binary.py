"""Naming a binary file that was given in place of a table."""

import gzip
import re
import zlib
from contextlib import suppress
from pathlib import Path

from core.errors import InputError

_SAVE_AS_CSV = "Save the table as CSV in the program that made it."
_R = "a data file of R", 'In R, save the table with write.csv(table, "table.csv").'
_KINDS = {
    rb"(RD[XAB]\d\n)?[XB]\n[\0\2\3]": _R,
    rb"\x1f\x8b": ("packed with gzip", "Unpack it or, if it holds text, add .gz to its name."),
    rb"BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd": (
        "a packed archive, or a packed data file of R",
        "Unpack it or, in R, save the table with write.csv.",
    ),
    rb"PK\x03\x04": ("a zip archive", "Unpack it or, if it is a workbook, end its name in .xlsx."),
    rb"\xd0\xcf\x11\xe0": ("an Office document", "If it is a workbook, end its name in .xls."),
    rb"\$FL[23]": ("a data file of SPSS", "End its name in .sav."),
    rb"<stata_dta>": ("a data file of Stata", "End its name in .dta."),
    rb"HEADER RECORD\*{7}": ("a transport file of SAS", "End its name in .xpt."),
    rb"\0{12}\xc2\xea\x81\x60": ("a data file of SAS", "End its name in .sas7bdat."),
    rb"PAR1\x15": ("a Parquet file", "End its name in .parquet."),
    rb"ARROW1\0|FEA1[\0-\x08]": ("a Feather file", _SAVE_AS_CSV),
    rb"\x89HDF": ("an HDF5 file", _SAVE_AS_CSV),
    rb"MATLAB \d\.\d MAT": ("a data file of MATLAB", _SAVE_AS_CSV),
    rb"\x93NUMPY": ("an array of NumPy", _SAVE_AS_CSV),
    rb"\x80[\2-\5]": ("a Python pickle", _SAVE_AS_CSV),
    rb"SQLite format 3": ("an SQLite database", _SAVE_AS_CSV),
    rb"%PDF-": ("a PDF document", _SAVE_AS_CSV),
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": ("a picture", _SAVE_AS_CSV),
}
_START = 1024
_CONTROL = re.compile(rb"[\x01-\x08\x0e-\x19\x1c\x1d]")
_MOST_CONTROLS = 0.02
"""Of the bytes of a text. About 9% of random bytes are control characters."""


def refuse_binary(path: Path, start: bytes) -> None:
    """Go by the signature at the `start` of the file's content."""
    packed = b""
    with suppress(OSError, EOFError, zlib.error), gzip.open(path) as file:
        packed = file.read(_START)  # R packs its files with gzip.
    for signature, (kind, remedy) in _KINDS.items():
        if re.match(signature, start) or re.match(signature, packed):
            raise InputError(f"{path.name} is {kind}, and can't be read as it is. {remedy}")


def refuse_unknown_binary(path: Path, start: bytes) -> None:
    """Go by control characters. The bytes of UTF-16 can look like them, so its mark exempts it."""
    start = start[:_START]
    marked = start.startswith((b"\xff\xfe", b"\xfe\xff"))
    if not marked and len(_CONTROL.findall(start)) > _MOST_CONTROLS * len(start):
        raise InputError(
            f"{path.name} is a binary file, of a kind that Whichway doesn't read. {_SAVE_AS_CSV} "
            "If it is text in UTF-16 after all, say so (--encoding utf-16-le)."
        )
