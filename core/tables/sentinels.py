"""Finding sentinels: numbers that stand for a missing value, such as -999, or 9 after 1 to 5.

One that can mean nothing else is read as missing. One that could be a real value is kept among
its column's `suspects`.
"""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from core.errors import counted, listed
from core.tables.codes import blanked, numbers_in, option
from core.tables.table import Column, Table

_LENGTHS = range(2, 9)
_NINES = [9, *(10**digits - 1 for digits in _LENGTHS), 99.9, 999.9, 99.99, 999.99]
_LONG_NINES = [sign * code for code in _NINES if code >= 999 for sign in (1, -1)]
_BESIDE_NINES = [
    *(10**digits - less for digits in _LENGTHS for less in (2, 3, 4)),
    *(int(digit * digits) for digits in _LENGTHS for digit in "678"),
]
"""Surveys tell "don't know" and "refused" from "missing" by codes such as 98, 97 and 888."""
_HIGH = np.array([*_NINES, *_BESIDE_NINES, 7, 8])
_LOW = -np.array([*_NINES, *_BESIDE_NINES, *range(1, 9)])
_FAR = 3
"""A code is certain if its distance from the other values is this many times their range."""
_ODDS = 1000
"""Equal values beyond a gap are suspect if chance would give them less than once in this many."""
_CLEAR_OF_ZERO = 2.5
"""Zeros are suspect if mean / SD of the other values exceeds this: blood pressure, not income."""
_MANY = 10
"""A column needs more distinct values than this for its distribution to be judged."""
_NO_ANSWER = re.compile(
    r"refus|declin|do(n.?t| not) know|\bdk\b|missing|unknown|no (answer|response)|skip"
    r"|not (applicable|asked|ascertained|answered|stated|reported)|inapplicable|^n/?a$",
    re.IGNORECASE,
)


def without_sentinels(
    columns: Sequence[Column],
    missing: Mapping[str, Collection[str]],
    real: Mapping[str, Collection[str]],
    labels: Mapping[str, Mapping[float, str]],
    notes: list[str],
) -> list[Column]:
    """Read certain codes as missing, and mark possible ones as suspects.

    By column, `missing` and `real` are the user's word, and `labels` are the file's value labels.
    """
    spared = {c.name: [*numbers_in(real[c.name]), *(at.value for at in c.limits)] for c in columns}
    found = {c.name: _find_codes(c, labels[c.name], spared[c.name]) for c in columns}
    # A code is the table's if it is certain in one column, or suspect in two.
    doubted = Counter(code for _, suspects in found.values() for code in suspects)
    shared = {code for code, times in doubted.items() if times > 1}
    shared.update(*(certain for certain, _ in found.values()), *map(numbers_in, missing.values()))
    result = []
    for column in columns:
        certain, suspects = found[column.name]
        cleared = blanked(column, certain)
        if certain:
            rows = cleared.missing - column.missing
            notes.append(_note(column.name, certain, rows, labels[column.name]))
        suspects = sorted({*suspects, *_shared_codes(cleared, shared, spared[column.name])})
        result.append(replace(cleared, suspects=tuple(suspects)) if suspects else cleared)
    return result


def _note(name: str, codes: list[float], rows: int, labels: Mapping[float, str]) -> str:
    shown = listed(f'{c:.10g} ("{labels[c]}")' if c in labels else f"{c:.10g}" for c in codes)
    return (
        f"{name} has {shown} in {counted(rows, 'row')}, read as missing. "
        f"If it is a real value, say so: {option('--not-missing', f'{name}={codes[0]:.10g}')}"
    )


def with_suspect_zeros(table: Table, real: Mapping[str, Collection[str]]) -> Table:
    """Suspect zeros that lie apart from the rest of a measurement.

    If one column clearly uses 0 for missing, so may the others, and any gap above 0 is enough.
    """
    distances = {
        c.name: _distance_from_zero(c) for c in table.used if 0 not in numbers_in(real[c.name])
    }
    if max(distances.values(), default=0) > _CLEAR_OF_ZERO:
        for name in (name for name, distance in distances.items() if distance):
            table = table.edited(name, suspects=(0.0, *table[name].suspects))
    return table


def _find_codes(
    column: Column, labels: Mapping[float, str], spared: list[float]
) -> tuple[list[float], list[float]]:
    """The certain codes and the suspect ones, going by this column alone."""
    if column.levels:
        return [], []
    certain = [value for value, label in labels.items() if _NO_ANSWER.search(str(label))]
    certain = [value for value in certain if value in column.distinct and value not in spared]
    values = blanked(column, certain).values
    if not _may_have_codes(values):
        return certain, []
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    low = _run_of_codes(distinct, np.setdiff1d(_LOW, spared))
    high = len(distinct) - _run_of_codes(distinct[::-1], np.setdiff1d(_HIGH, spared))
    if len(rest := distinct[low:high]) < 2:
        return certain, []
    suspects = [code for code in _spikes(distinct, counts, _LONG_NINES) if code in rest]
    for part, edge in (slice(0, low), low), (slice(high, None), high - 1):
        codes, rows = distinct[part], int(counts[part].sum())
        # Surveys use 7 and 8 as codes only beside 9.
        if not len(codes) or (codes[0] > 0 and codes[-1] < 9):
            continue
        if _are_certain(codes, rows, rest):
            certain += codes.tolist()
        elif _are_suspect(codes, rows, rest, int(counts[edge])):
            suspects += codes.tolist()
    suspects += _negative_codes(np.setdiff1d(distinct, certain))
    return certain, [code for code in suspects if code not in spared]


def _shared_codes(column: Column, shared: Collection[float], spared: list[float]) -> list[float]:
    """Other columns' codes, where they lie at either end of this one, or are unusually common."""
    codes = np.intersect1d([*shared], [*_LOW, *_HIGH])
    if column.levels or not len(codes) or not np.isin(column.values, codes).any():
        return []
    distinct, counts = np.unique(column.values[~np.isnan(column.values)], return_counts=True)
    found = _spikes(distinct, counts, codes)
    low = distinct[: _leading(distinct, _LOW)]
    high = distinct[::-1][: _leading(distinct[::-1], _HIGH)]
    # Negative codes come in sets, from -1 down. High ones may adjoin real values: 7, 8 and 9.
    if np.isin(low, codes).any():
        found += low.tolist()
    found += np.intersect1d(high, codes).tolist()
    return [code for code in found if code not in spared]


def _may_have_codes(values: np.ndarray) -> bool:
    """A check of the extremes, which rules out most columns without sorting them."""
    ends = np.fmin.reduce(values), np.fmax.reduce(values)
    within = [code for code in _LONG_NINES if ends[0] < code < ends[1]]
    return bool(np.isin(ends, [*_HIGH, *_LOW]).any() or np.isin(values, within).any())


def _leading(distinct: np.ndarray, codes: np.ndarray) -> int:
    """How many of the first values are among the codes. The last value is never counted."""
    return int(np.argmin(np.r_[np.isin(distinct[:-1], codes), False]))


def _run_of_codes(distinct: np.ndarray, codes: np.ndarray) -> int:
    """How many of the first values could be codes, up to the widest gap after any of them."""
    run = _leading(distinct, codes)
    # Cut at the innermost wide gap, so that a real 8 or -1 is not grouped with a distant 99.
    spread = np.ptp(distinct[run:])
    gaps = np.abs(np.diff(distinct[: run + 1]))
    if (far := np.flatnonzero(gaps > _FAR * spread)).size:
        return int(far[-1]) + 1
    return int(np.argmax(gaps)) + 1 if run else 0


def _gap(codes: np.ndarray, rest: np.ndarray) -> float:
    return float(max(rest[0] - codes[-1], codes[0] - rest[-1]))


def _are_certain(codes: np.ndarray, rows: int, rest: np.ndarray) -> bool:
    nines = np.isin(np.abs(codes), _NINES).any()
    if nines and codes[-1] < 0 <= rest[0] and rows > 1:
        return True
    unmistakable = np.abs(codes).min() > 900 or (nines and rows > 1)
    return bool(unmistakable and _gap(codes, rest) > _FAR * np.ptp(rest))


def _are_suspect(codes: np.ndarray, rows: int, rest: np.ndarray, edge: int) -> bool:
    """`edge` is the number of rows with the real value that lies nearest to the codes."""
    only_negatives = codes[-1] < 0 <= rest[0] and len(rest) > _MANY
    gap = _gap(codes, rest)
    return bool(only_negatives or gap > _FAR * np.ptp(rest) or _is_apart(gap, rows, rest, edge))


def _is_apart(gap: float, rows: int, rest: np.ndarray, edge: int = 0) -> bool:
    """Whether a gap of k usual steps is too empty for chance.

    All the rows fall on its last step with chance k ** -rows. And a tail that halved at each step
    would put m = edge * (1 - 2 ** (1 - k)) rows inside it, which is empty with chance exp(-m).
    """
    steps = gap / np.median(np.diff(rest))
    if steps < 2:
        return False
    return bool(rows * np.log(steps) + edge * (1 - 2 ** (1 - steps)) > np.log(_ODDS))


def _negative_codes(distinct: np.ndarray) -> list[float]:
    """Small negative codes that adjoin a wide range of amounts, as -1 and -2 among incomes."""
    negative = distinct[distinct < 0]
    if len(distinct) <= _MANY or not len(negative) or not np.isin(negative, _LOW).all():
        return []
    return negative.tolist() if distinct[-1] > _MANY * -negative[0] else []


def _spikes(distinct: np.ndarray, counts: np.ndarray, codes: ArrayLike) -> list[float]:
    """The codes that are far commoner than their neighbours, as 999 among incomes."""
    spikes = []
    for k in np.flatnonzero(np.isin(distinct, codes)).tolist() if len(distinct) > _MANY else ():
        around = np.delete(counts[max(0, k - _MANY) : k + _MANY + 1], min(k, _MANY))
        if counts[k] >= 5 * around.max():
            spikes.append(float(distinct[k]))
    return spikes


def _distance_from_zero(column: Column) -> float:
    """Mean / SD of the positive values, if a gap separates them from several zeros. Else 0."""
    if column.levels or np.fmin.reduce(column.values) != 0:
        return 0
    zeros = int((column.values == 0).sum())
    if zeros < 3 or len(column.distinct) <= _MANY:
        return 0
    if not _is_apart(column.distinct[1], zeros, column.distinct[1:]):
        return 0
    rest = column.values[column.values > 0]
    rest = rest / column.distinct[-1]  # So that squares can't overflow.
    return float(rest.mean() / rest.std())
