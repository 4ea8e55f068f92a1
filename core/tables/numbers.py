"""Numbers as people write them: with either decimal mark, grouped digits, signs and units."""

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from core.errors import InputError

MISSING = (
    "",
    "NA",
    "N/A",
    "n/a",
    "na",
    "NaN",
    "nan",
    "NULL",
    "null",
    "#N/A",
    "<NA>",
    "*",
    "?",
    ".",
)
"""Spellings of a missing value in any column."""
MISSING_NUMBER = {"-", "--", "–", "—", "missing", "#div/0!", "#value!", "#num!", "#null!"}
"""Spellings of a missing value only among numbers, since elsewhere they can be categories."""

_DECORATION = re.compile(r"^[$€£]\s?|(?<=^-)[$€£]|\s?[%$€£]$|(?<=\d)[\s'’](?=\d{3})")
_HAS_MARK = re.compile(r"[.,]\d")
_DECISIVE = 1000
"""Once one decimal mark leads the other by this many cells, the rest needn't be read."""
_DEBIT = re.compile(r"\((.+)\)|(.+)-")
_SPELLINGS = {
    point: re.compile(
        rf"[+-]?(([1-9]\d{{0,2}}(\{group}\d{{3}})+|\d+)(\{point}\d*)?|\{point}\d+)([eE][+-]?\d+)?"
    )
    for point, group in (".,", ",.")
}
_AMOUNT = re.compile(
    r"(?P<sign>[<>]=?|[≤≥])? ?(?P<number>[+−-]?[\d.,]*\d)"
    r"(?P<plus>\+)?(?P<unit> (?![kK]$)[^\W\d_]| ?(?:°|[^\W\d_][^\W\d]|[gLl]\b|[^\W\d_]/)[\w/^.]*)?"
)
"""A single letter straight after a number is no unit, except g and l: 2b is a stage, 5k a sum."""


class Amount(NamedTuple):
    sign: str
    """It is "<" or ">" if the true value lies beyond the number, or else empty."""
    number: str
    unit: str


class WhichDecimal(InputError):
    """The file doesn't show whether its commas are decimal marks."""


def parse_number(cell: str, decimal: str) -> float | None:
    text = _DECORATION.sub("", unicodedata.normalize("NFKC", cell).strip().replace("−", "-"))
    if debit := _DEBIT.fullmatch(text):
        text = f"-{debit[1] or debit[2]}"
    if not _SPELLINGS[decimal].fullmatch(text):
        return None
    return float(text.replace(other_mark(decimal), "").replace(",", "."))


def split_amount(cell: str) -> Amount:
    """The parts of "<1.7", "90+" or "0.5 mg". Any other cell is returned whole, as the number."""
    if not (parts := _AMOUNT.fullmatch(cell)):
        return Amount("", cell, "")
    sign = ">" if parts["plus"] else (parts["sign"] or "")[:1].replace("≤", "<").replace("≥", ">")
    return Amount(sign, parts["number"], (parts["unit"] or "").strip())


def spelling(cell: object) -> str:
    """A cell as text, the same whether or not the parser took it for a number."""
    return f"{cell:.15g}" if isinstance(cell, float) else " ".join(str(cell).split())


def other_mark(decimal: str) -> str:
    return "," if decimal == "." else "."


def is_number(cell: str) -> bool:
    return any(parse_number(cell, decimal) is not None for decimal in _SPELLINGS)


def find_decimal(cells: Iterable[str], ambiguous: str) -> str:
    """The mark that more cells can only be read with.

    A cell such as "1,234" reads either way. If no cell decides, one that has any of the
    `ambiguous` marks is refused.
    """
    votes, doubtful, seen = 0, "", set()
    for cell in filter(_HAS_MARK.search, cells):
        if cell in seen:
            continue
        seen.add(cell)
        point, comma = parse_number(cell, "."), parse_number(cell, ",")
        votes += (comma is None) - (point is None)
        if None not in (point, comma) and any(mark in cell for mark in ambiguous):
            doubtful = doubtful or cell
        if abs(votes) == _DECISIVE:
            break
    if doubtful and not votes:
        raise WhichDecimal(
            f'"{doubtful.strip()}" could have a decimal mark or a thousands separator. '
            "Say which decimal mark the file uses (--decimal)."
        )
    return "," if votes < 0 else "."
