"""From the cells of one column to its values: numbers, or codes that stand for levels."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from core.errors import counted, listed
from core.tables.kinds import MOST_CODES
from core.tables.levels import find_levels
from core.tables.numbers import (
    MISSING_NUMBER,
    other_mark,
    parse_number,
    spelling,
    split_amount,
)
from core.tables.table import Column, Limit

_CURRENCIES = "$€£"
_UNDETECTED = re.compile(
    r"< ?[a-z]+|blo?q|bdl|not detected|undetect(able|ed)|below .*(limit|detection).*",
    re.IGNORECASE,
)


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


def _from_text(
    name: str, cells: pd.Series, decimal: str, absent: set[str], notes: list[str]
) -> Column:
    """Numbers if nearly all cells are numbers, else levels. Each distinct cell is parsed once."""
    codes, uniques = pd.factorize(cells)
    distinct = uniques.tolist()
    counts = np.bincount(codes[codes >= 0], minlength=len(distinct))
    spellings = [spelling(cell) for cell in distinct]
    no_number = absent | MISSING_NUMBER
    blank = np.array([text.casefold() in no_number for text in spellings], bool)
    amounts = [split_amount(text) for text in spellings]

    def parse(mark: str) -> np.ndarray:
        pairs = zip(distinct, amounts, strict=True)
        parsed = [c if isinstance(c, float) else parse_number(a.number, mark) for c, a in pairs]
        return np.where(blank, np.nan, np.array(parsed, np.float64))

    numbers = parse(decimal)
    if np.isnan(numbers[~blank]).any():
        numbers = min(numbers, parse(other_mark(decimal)), key=lambda found: np.isnan(found).sum())
    # Beside a few numbers, as in "1, 2, 3+", other cells are levels. Among many, they are not.
    many = int(np.count_nonzero(~np.isnan(numbers))) > 2 * MOST_CODES
    remarks: list[str] = []
    numbers, units_differ = _in_one_unit(name, numbers, [a.unit for a in amounts], many, remarks)
    signs = np.array([amount.sign for amount in amounts], str)
    plain = ~np.isnan(numbers) & (signs == "")
    if many and plain.any():
        # With no number given, the smallest value that was detected estimates the limit.
        undetected = np.array([bool(_UNDETECTED.fullmatch(text)) for text in spellings]) & ~blank
        numbers[undetected] = numbers[plain].min()
        signs = np.where(undetected, "<", signs)
    else:
        numbers[~plain] = np.nan

    found = ~np.isnan(numbers)
    strays = ~found & ~blank
    share_of_typos = 0.25 if many and not units_differ else 0.02
    if not found.any() or counts[strays].sum() > share_of_typos * counts[found].sum():
        positions, levels = find_levels(name, spellings, counts, absent, notes)
        return Column(name, np.r_[positions, np.nan][codes], levels=levels)

    notes += remarks
    if strays.any():
        examples = listed((f'"{spellings[k]}"' for k in np.flatnonzero(strays)[:4]), 3)
        notes.append(
            f"{name} has {counted(counts[strays].sum(), 'cell')} with no number "
            f"({examples}), read as missing."
        )
    numbers = _on_one_scale(name, numbers, spellings, notes)
    limits = _limits(name, numbers, signs, counts, notes)
    return Column(name, np.r_[numbers, np.nan][codes], limits=limits)


def _in_one_unit(
    name: str, numbers: np.ndarray, units: list[str], many: bool, notes: list[str]
) -> tuple[np.ndarray, bool]:
    """The numbers, less those whose unit may not be the others', and whether there are any such."""
    with_unit = np.array(list(map(bool, units)), bool) & ~np.isnan(numbers)
    if not with_unit.any():
        return numbers, False
    bare = numbers[~with_unit & ~np.isnan(numbers)]
    written = [units[k] for k in np.flatnonzero(with_unit)]
    one_unit = len({unit.casefold().removesuffix("s") for unit in written}) == 1
    # Beside bare numbers near 0.5, "500 mg" shows that those are in another unit.
    typical = np.median(numbers[with_unit])
    one_scale = len(bare) <= 2 * MOST_CODES or bare.min() <= typical <= bare.max()
    if one_unit and one_scale and (many or len(bare)):
        notes.append(f'{name} has the unit "{written[0]}" after numbers, and is read without it.')
        return numbers, False
    return np.where(with_unit, np.nan, numbers), True


def _limits(
    name: str, numbers: np.ndarray, signs: np.ndarray, counts: np.ndarray, notes: list[str]
) -> tuple[Limit, ...]:
    cells = Counter[tuple[float, bool]]()
    for k in np.flatnonzero((signs != "") & ~np.isnan(numbers)):
        cells[float(numbers[k]), bool(signs[k] == "<")] += int(counts[k])
    limits = tuple(Limit(value, below, count) for (value, below), count in sorted(cells.items()))
    if limits:
        notes.append(f"{name} has {listed(limits, 4)}. Each is read as the limit itself.")
    return limits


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
