"""Rows that are not data: empty ones, repeated headers, sums and remarks. All are reported."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache

import numpy as np
import pandas as pd

from core.errors import InputError, counted, listed
from core.tables.numbers import is_number
from core.tables.table import Column

_SUMMARY = re.compile(
    r"(grand )?(totals?|sum|mean|average|median|min|max|count|n|s[de]|st\w*\.? ?dev\w*|std):?",
    re.IGNORECASE,
)
_TOTAL = re.compile(r"total|\bsum|\bsom|gesamt|ergebnis|\ball\b|итог|合计|合計", re.IGNORECASE)
_LONGEST_FOOT = 10
_ROUNDING = 1e-3
"""A sum of rounded cells may differ from the rounded sum by this share."""


def data_rows(frame: pd.DataFrame, names: list[str], notes: list[str]) -> pd.DataFrame:
    """Without empty rows, repeats of the header, and closing totals or remarks."""
    frame = _without_empty_rows_and_headers(frame, names, notes)
    return _without_foot(frame, notes)


def _without_empty_rows_and_headers(
    frame: pd.DataFrame, names: list[str], notes: list[str]
) -> pd.DataFrame:
    empty, repeated = np.ones(len(frame), bool), np.full(len(frame), any(names))
    for name, (_, cells) in zip(names, frame.items(), strict=False):
        if empty.any():
            empty &= cells.isna().to_numpy()
        if repeated.any() and name:
            repeated &= cells.dtype.kind not in "iuf" and cells.isin([name]).to_numpy()
    if empty.any():
        notes.append(f"Skipped {counted(empty.sum(), 'row')} with no value in any column.")
    if repeated.any():
        notes.append(f"Skipped {counted(repeated.sum(), 'row')} in which the names are repeated.")
    return frame[~(empty | repeated)] if (empty | repeated).any() else frame


def _without_foot(frame: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    end = len(frame)
    while end > max(1, len(frame) - _LONGEST_FOOT):
        filled = [str(cell).strip() for cell in frame.iloc[end - 1].dropna()]
        first = filled[0] if filled else ""
        remark = len(filled) == 1 < frame.shape[1] and not is_number(first)
        if not (remark or _SUMMARY.fullmatch(first)):
            break
        # A word that occurs higher up is a category, however much it looks like a remark.
        if frame[: end - 1].isin([first]).any(axis=None):
            break
        notes.append(f'A row at the foot that starts "{first[:40]}" is not data, and was dropped.')
        end -= 1
    return frame.iloc[:end]


def sum_rows(columns: Sequence[Column], notes: list[str]) -> list[int]:
    """The rows that add up those since the last such row, or else all the others."""
    amounts = [column.values for column in columns if not column.levels]
    if not amounts or (rows := len(amounts[0])) < 4:
        return []
    labels = _total_labels(columns)
    unlabelled = np.flatnonzero(np.isnan(columns[0].values)).tolist()
    candidates = sorted({0, rows - 1, *labels, *unlabelled})
    cells = np.array([values[candidates] for values in amounts]).T
    above = np.zeros_like(cells)  # For each candidate, the sum of the rows above it.
    for k, column in enumerate(column for column in columns if not column.levels):
        filled = np.nan_to_num(column.values) if column.missing else column.values
        above[1:, k] = np.add.reduceat(filled, candidates)[:-1].cumsum()

    @cache
    def largest() -> np.ndarray:
        """The largest absolute value in each column, outside the candidate rows."""
        ordinary = (np.abs(np.delete(values, candidates)) for values in amounts)
        return np.array([np.fmax.reduce(sizes, initial=0) for sizes in ordinary])

    def is_sum(position: int, expected: np.ndarray) -> bool:
        row = cells[position]
        agree = (np.abs(row - expected) <= _ROUNDING * np.abs(row)) & (row != 0)
        if candidates[position] in labels:
            return bool(agree.any() and 2 * agree.sum() >= (np.abs(row) > 0).sum())
        if 2 * agree.sum() <= (np.abs(row) > 0).sum():
            return False
        # Small counts can add up by chance, so only fractions and very large sums are evidence.
        evidence = agree & ((row % 1 != 0) | (np.abs(row) > 2 * largest()))
        return bool(evidence.sum() >= 2)

    found = []
    start, dropped = np.zeros((2, len(amounts)))
    below_first = above[-1] + np.nan_to_num(cells[-1]) - np.nan_to_num(cells[0])
    for position, row in enumerate(candidates):
        sums = (above[position] - start, above[position] - dropped) if row else (below_first,)
        if any(is_sum(position, expected) for expected in sums):
            found.append(row)
            dropped = dropped + np.nan_to_num(cells[position])
            start = above[position] + np.nan_to_num(cells[position])
    # If most rows with a label are no sums, it is a category, as in "Total" knee replacement.
    bearing, summing = Counter(labels.values()), Counter(labels.get(row) for row in found)
    found = [r for r in found if r not in labels or 2 * summing[labels[r]] > bearing[labels[r]]]
    if found:
        places = dict.fromkeys(f'"{labels[r]}"' if r in labels else f"row {r + 1:,}" for r in found)
        notes.append(f"Dropped {counted(len(found), 'row')} of sums: {listed(places, 4)}.")
    return found


def _total_labels(columns: Sequence[Column]) -> dict[int, str]:
    """The rows that have a word such as "Subtotal" in one of the first columns."""
    labels = {}
    for column in columns[:3]:
        codes = [code for code, level in enumerate(column.levels) if _TOTAL.search(level)]
        for row in np.flatnonzero(np.isin(column.values, codes)).tolist():
            labels[row] = column.text(column.values[row])
    return labels


def refuse_covariances(columns: Sequence[Column], name: str) -> None:
    """Refuse a covariance matrix, whole or triangular, which Tetrad accepts in place of a table."""
    amounts = [column.values for column in columns if not column.levels]
    if len(amounts) < 3 or len(amounts) != len(amounts[0]):
        return
    matrix = np.array(amounts)
    mirrored = (matrix == matrix.T) | (np.isnan(matrix) != np.isnan(matrix.T))
    if mirrored.all() and (matrix.diagonal() > 0).all():
        raise InputError(
            f"{name} is a covariance or correlation matrix. Whichway needs the table that it came "
            "from, with a row for each case."
        )
