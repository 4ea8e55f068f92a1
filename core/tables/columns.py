"""From the cells of one column to its values: numbers, or codes that stand for levels."""

import unicodedata
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from core.errors import counted, listed
from core.tables.kinds import MOST_CODES
from core.tables.numbers import MISSING_NUMBER, other_mark, parse_number
from core.tables.table import Column

_ABBREVIATIONS = (
    {"y": "yes", "n": "no"},
    {"t": "true", "f": "false"},
    {"m": "male", "f": "female"},
)
_CURRENCIES = "$€£"


def to_column(
    name: str, cells: pd.Series, decimal: str, absent: Collection[str], notes: list[str]
) -> Column:
    """`absent` are the spellings of a missing value."""
    if cells.dtype.kind in "iuf":
        column = Column(name, cells.astype(np.float64).to_numpy())
    else:
        column = _from_text(name, cells, decimal, {text.casefold() for text in absent}, notes)
    if infinite := int(np.count_nonzero(np.isinf(column.values))):
        notes.append(f"{name} has {counted(infinite, 'infinite value')}, read as missing.")
        column = replace(column, values=np.where(np.isinf(column.values), np.nan, column.values))
    return column


def spelling(cell: object) -> str:
    """A cell as text, the same whether or not the parser took it for a number."""
    return f"{cell:.15g}" if isinstance(cell, float) else " ".join(str(cell).split())


def _from_text(
    name: str, cells: pd.Series, decimal: str, absent: set[str], notes: list[str]
) -> Column:
    """Numbers if nearly all cells are numbers, else levels. Each distinct cell is parsed once."""
    codes, distinct = pd.factorize(cells)
    counts = np.bincount(codes[codes >= 0], minlength=len(distinct))
    spellings = [spelling(cell) for cell in distinct]

    def parse(mark: str) -> np.ndarray:
        pairs = zip(distinct, spellings, strict=True)
        return np.array(
            [cell if isinstance(cell, float) else parse_number(text, mark) for cell, text in pairs],
            np.float64,
        )

    numbers = parse(decimal)
    no_number = absent | MISSING_NUMBER
    blank = np.array([text.casefold() in no_number for text in spellings], bool)
    if np.isnan(numbers[~blank]).any():
        numbers = min(numbers, parse(other_mark(decimal)), key=lambda found: np.isnan(found).sum())
    found = ~np.isnan(numbers)
    strays = ~found & ~blank
    # Words among many different numbers are typos. Beside a few, as in "1, 2, 3+", they are levels.
    share_of_typos = 0.25 if found.sum() > 2 * MOST_CODES else 0.02
    if not found.any() or counts[strays].sum() > share_of_typos * counts[found].sum():
        positions, levels = _levels(name, spellings, counts, absent, notes)
        return Column(name, np.r_[positions, np.nan][codes], levels=levels)

    if strays.any():
        examples = listed((f'"{spellings[k]}"' for k in np.flatnonzero(strays)[:4]), 3)
        notes.append(
            f"{name} has {counted(counts[strays].sum(), 'cell')} with no number "
            f"({examples}), read as missing."
        )
    return Column(name, np.r_[_on_one_scale(name, numbers, spellings, notes), np.nan][codes])


def _on_one_scale(
    name: str, numbers: np.ndarray, spellings: list[str], notes: list[str]
) -> np.ndarray:
    """Beside "50%", a bare 0.5 is 50%, and so is a bare 50."""
    written = "".join(spellings)
    if len(signs := [sign for sign in _CURRENCIES if sign in written]) > 1:
        notes.append(f"{name} mixes amounts in {listed(signs)}, which were not converted.")
    percent = np.array(["%" in text for text in spellings]) & ~np.isnan(numbers)
    bare = ~percent & (np.abs(numbers) > 0)
    if not percent.any() or not bare.any():
        return numbers
    shares = np.abs(numbers[bare]).max() <= 1 < np.abs(numbers[percent]).max()
    example = numbers[bare][0]
    notes.append(
        f"{name} has values with and without a % sign. All are read as percentages, "
        f"so {example:g} is {100 * example if shares else example:g}%."
    )
    return np.where(bare, 100 * numbers, numbers) if shares else numbers


def _levels(
    name: str, spellings: list[str], counts: np.ndarray, absent: set[str], notes: list[str]
) -> tuple[list[float], tuple[str, ...]]:
    """Each spelling's code, and the levels. A level takes the commonest of its spellings."""
    if "**" in spellings:  # Then one star is a rating, and not Tetrad's missing value.
        absent = absent - {"*"}
    keys = _level_keys([text for text in spellings if text.casefold() not in absent])
    commonest_last = sorted(zip(counts, spellings, strict=True))
    shown = {keys[text]: text for _, text in commonest_last if text in keys}
    if merged := sorted(text for text, key in keys.items() if text != shown[key]):
        notes.append(f"In {name}, other spellings of a category were merged: {listed(merged, 4)}.")
    code = {key: float(position) for position, key in enumerate(sorted(shown))}
    positions = [code[keys[text]] if text in keys else np.nan for text in spellings]
    # Composed, as a keyboard types them, so that the user can name a level.
    return positions, tuple(unicodedata.normalize("NFC", shown[key]) for key in code)


def _level_keys(spellings: list[str]) -> dict[str, str]:
    """The same whatever the letter case, the way that accents are coded, or a final full stop."""
    keys = {
        text: unicodedata.normalize("NFKC", text).casefold().removesuffix(".") for text in spellings
    }
    found = set(keys.values())
    if len(found) == 1:  # Then case is all that tells them apart: AA, Aa and aa.
        return {text: unicodedata.normalize("NFC", text) for text in spellings}
    for in_full in _ABBREVIATIONS:
        if found <= {*in_full, *in_full.values()}:
            return {text: in_full.get(key, key) for text, key in keys.items()}
    return keys
