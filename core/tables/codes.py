"""Numbers that stand for a missing value, such as -999, or 99 on a scale of 1 to 5.

A code that can mean nothing else is read as missing. One that could be a real value is kept as a
column's `suspects`, on which no result may rest until the user has said which it is.
"""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

import numpy as np

from core.errors import InputError, counted, listed, require_names
from core.tables.kinds import classified
from core.tables.names import same_names
from core.tables.numbers import parse_number
from core.tables.table import Column, LeftOut, Table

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


class WhichCode(InputError):
    """A result would rest on values that may only stand for missing ones."""


def codes_by_column(entries: Iterable[str], names: Collection[str]) -> dict[str, list[str]]:
    """From entries such as "-999", which holds for every column, and "glucose=0"."""
    codes: dict[str, list[str]] = {name: [] for name in names}
    for entry in entries:
        name, _, code = entry.rpartition("=")
        require_names([name] if name else [], names, "the table")
        for each in [name] if name else names:
            codes[each].append(code.strip())
    return codes


def for_columns(entries: Iterable[str], names: Collection[str]) -> list[str]:
    """Those of another table's entries that apply to these columns, in their spelling."""
    parts = [entry.rpartition("=") for entry in entries]
    spelled = same_names((name for name, _, _ in parts if name), names)
    respelled = ((spelled.get(name, name), mark, code) for name, mark, code in parts)
    return ["".join(entry) for entry in respelled if entry[0] in ("", *names)]


def with_codes(table: Table, missing: Collection[str] = (), real: Collection[str] = ()) -> Table:
    """Apply the user's choice of which codes are missing values and which are real ones."""
    absent, present = codes_by_column(missing, table.names), codes_by_column(real, table.names)
    for entry in real:
        name, _, code = entry.rpartition("=")
        holders = [table[name]] if name else table.columns
        if all(without(column, [code]) is column for column in holders):
            raise InputError(
                f"The table no longer has {entry}. To get it back, read the table's file again."
            )
    columns = []
    for column in table.columns:
        settled = _numbers([*absent[column.name], *present[column.name]])
        suspects = tuple(value for value in column.suspects if value not in settled)
        changed = without(column, absent[column.name])
        if changed is not column:
            changed = _reclassified(changed)
        columns.append(
            changed if suspects == column.suspects else replace(changed, suspects=suspects)
        )
    return Table(tuple(columns))


def without(column: Column, codes: Collection[str]) -> Column:
    """The column with these values as missing, or the very same one if none of them occurs."""
    if not column.levels:
        return _blanked(column, _numbers(codes))
    kept = [level for level in column.levels if level not in codes]
    if len(kept) == len(column.levels):
        return column
    moved = column.reordered([*kept, *(level for level in column.levels if level in codes)])
    values = np.where(moved.values < len(kept), moved.values, np.nan)
    return replace(moved, values=values, levels=tuple(kept), ordered=column.ordered)


def without_certain_codes(
    column: Column, real: Collection[str], labels: Mapping[float, str], notes: list[str]
) -> Column:
    """Read certain codes as missing, and mark possible ones as suspects. `real` are exempt."""
    if column.levels:
        return column
    spared = [*_numbers(real), *(limit.value for limit in column.limits)]
    certain = [value for value, label in labels.items() if _NO_ANSWER.search(str(label))]
    certain = [value for value in certain if value in column.distinct and value not in spared]
    found, suspects = _find_codes(_blanked(column, certain).values, spared)
    if not (certain := certain + found):
        return replace(column, suspects=suspects) if suspects else column
    result = replace(_blanked(column, certain), suspects=suspects)
    shown = listed(
        f'{code:.10g} ("{labels[code]}")' if code in labels else f"{code:.10g}" for code in certain
    )
    entry = f"{column.name}={certain[0]:.10g}"
    notes.append(
        f"{column.name} has {shown} in {counted(result.missing - column.missing, 'row')}, "
        "read as missing. "
        f"If it is a real value, say so: {_option('--not-missing', entry)}"
    )
    return result


def with_suspect_zeros(table: Table, real: Mapping[str, Collection[str]]) -> Table:
    """Suspect zeros that lie apart from the rest of a measurement.

    If one column clearly uses 0 for missing, so may the others, and any gap above 0 is enough.
    """
    distances = {
        c.name: _distance_from_zero(c) for c in table.used if 0 not in _numbers(real[c.name])
    }
    if max(distances.values(), default=0) > _CLEAR_OF_ZERO:
        for name in (name for name, distance in distances.items() if distance):
            table = table.edited(name, suspects=(0.0, *table[name].suspects))
    return table


def suspicion(column: Column) -> str:
    """What is odd about a column's suspects."""
    odd = np.isin(column.values, column.suspects)
    low, high = np.nanmin(column.values[~odd]), np.nanmax(column.values[~odd])
    return (
        f"{column.name} has {listed(f'{code:.10g}' for code in column.suspects)} in "
        f"{counted(int(odd.sum()), 'row')}, which may stand for a missing value: "
        f"the rest run from {low:.6g} to {high:.6g}."
    )


def entries(column: Column) -> list[str]:
    """Its suspects, as `with_codes` takes them."""
    return [f"{column.name}={code:.10g}" for code in column.suspects]


def remedy(columns: Iterable[Column]) -> str:
    options = (_option("--missing", entry) for column in columns for entry in entries(column))
    return f"If so, give {' '.join(options)}. For a real value, give --not-missing instead."


def require_plain(table: Table, query: Collection[str], adjusted: Collection[str] = ()) -> None:
    """Refuse to estimate an effect from values that may be codes.

    In a column that is only adjusted for, zeros pass: they are too mild to swamp the other values,
    and mark their rows much as an indicator of missingness would.
    """
    doubted = [column for column in table.columns if column.suspects]
    columns = [c for c in doubted if c.name in query or (c.name in adjusted and any(c.suspects))]
    if columns:
        error = WhichCode(" ".join(["There can be no estimate yet.", *map(suspicion, columns)]))
        error.add_note(remedy(columns))  # For the command line. The window has buttons.
        raise error


def _option(flag: str, entry: str) -> str:
    return f"{flag} {entry}" if re.fullmatch(r"[\w.=-]+", entry) else f'{flag} "{entry}"'


def _numbers(codes: Iterable[str]) -> list[float]:
    parsed = (parse_number(code, mark) for code in codes for mark in ("." if "." in code else ","))
    return [number for number in parsed if number is not None]


def _blanked(column: Column, codes: list[float]) -> Column:
    if not codes or not (coded := np.isin(column.values, codes)).any():
        return column
    return replace(column, values=np.where(coded, np.nan, column.values))


def _reclassified(column: Column) -> Column:
    """Classify again after values were removed, keeping the user's order and choice to omit it."""
    fresh = classified(column)
    if column.levels:
        fresh = replace(fresh.reordered(column.levels), ordered=column.ordered or fresh.ordered)
    chosen = column.left_out is LeftOut.BY_CHOICE
    return replace(fresh, left_out=column.left_out) if chosen else fresh


def _find_codes(values: np.ndarray, spared: list[float]) -> tuple[list[float], tuple[float, ...]]:
    """The certain codes and the suspect ones."""
    if not _may_have_codes(values):
        return [], ()
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    low = _run_of_codes(distinct, np.setdiff1d(_LOW, spared))
    high = _run_of_codes(distinct[::-1], np.setdiff1d(_HIGH, spared))
    rest = distinct[low : len(distinct) - high]
    if len(rest) < 2:
        return [], ()
    certain, suspects = [], []
    for part in slice(0, low), slice(len(distinct) - high, None):
        codes, rows = distinct[part], int(counts[part].sum())
        # Surveys use 7 and 8 as codes only beside 9.
        if not len(codes) or (codes[0] > 0 and codes[-1] < 9):
            continue
        if _are_certain(codes, rows, rest):
            certain += codes.tolist()
        elif _are_suspect(codes, rows, rest):
            suspects += codes.tolist()
    suspects += [code for code in _spikes(distinct, counts) if code in rest and code not in spared]
    return certain, tuple(suspects)


def _may_have_codes(values: np.ndarray) -> bool:
    """A check of the extremes, which rules out most columns without sorting them."""
    ends = np.fmin.reduce(values), np.fmax.reduce(values)
    within = [code for code in _LONG_NINES if ends[0] < code < ends[1]]
    return bool(np.isin(ends, [*_HIGH, *_LOW]).any() or np.isin(values, within).any())


def _run_of_codes(distinct: np.ndarray, codes: np.ndarray) -> int:
    """How many of the first values could be codes, up to the widest gap after any of them."""
    run = int(np.argmin(np.r_[np.isin(distinct[:-1], codes), False]))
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


def _are_suspect(codes: np.ndarray, rows: int, rest: np.ndarray) -> bool:
    if rows < 3:
        return bool(_gap(codes, rest) > _FAR * np.ptp(rest) and len(rest) > _MANY)
    only_negatives = codes[-1] < 0 <= rest[0] and len(rest) > _MANY
    return bool(only_negatives or _is_apart(_gap(codes, rest), rows, rest))


def _is_apart(gap: float, rows: int, rest: np.ndarray) -> bool:
    """If the gap spans k usual steps, all the rows fall on the last with chance k ** -rows."""
    steps = gap / np.median(np.diff(rest))
    return bool(steps >= 2 and rows * np.log(steps) > np.log(_ODDS))


def _spikes(distinct: np.ndarray, counts: np.ndarray) -> list[float]:
    """Long rows of nines that are far commoner than their neighbours, as 999 among incomes."""
    nines = np.flatnonzero(np.isin(distinct, _LONG_NINES))
    spikes = []
    for k in nines.tolist() if len(distinct) > _MANY else ():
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
