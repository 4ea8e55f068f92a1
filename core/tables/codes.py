"""Codes for a missing value: the user's word on them, and the refusal to rest on a doubtful one.

No result may rest on a column's `suspects` until the user has said whether they are real values.
"""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace

import numpy as np

from core.errors import InputError, counted, listed, require_names
from core.tables.kinds import classified
from core.tables.names import same_names
from core.tables.numbers import parse_number
from core.tables.table import Column, LeftOut, Table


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
        settled = numbers_in([*absent[column.name], *present[column.name]])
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
        return blanked(column, numbers_in(codes))
    kept = [level for level in column.levels if level not in codes]
    if len(kept) == len(column.levels):
        return column
    moved = column.reordered([*kept, *(level for level in column.levels if level in codes)])
    values = np.where(moved.values < len(kept), moved.values, np.nan)
    return replace(moved, values=values, levels=tuple(kept), ordered=column.ordered)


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
    options = (option("--missing", entry) for column in columns for entry in entries(column))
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


def option(flag: str, entry: str) -> str:
    return f"{flag} {entry}" if re.fullmatch(r"[\w.=-]+", entry) else f'{flag} "{entry}"'


def numbers_in(codes: Iterable[str]) -> list[float]:
    parsed = (parse_number(code, mark) for code in codes for mark in ("." if "." in code else ","))
    return [number for number in parsed if number is not None]


def blanked(column: Column, codes: list[float]) -> Column:
    if not codes or not (coded := np.isin(column.values, codes)).any():
        return column
    return replace(column, values=np.where(coded, np.nan, column.values))


def _reclassified(column: Column) -> Column:
    """Classify again after values were removed, keeping the user's order and choice to omit it."""
    fresh = classified(column)
    if column.levels and (column.ordered or not fresh.ordered):
        fresh = replace(fresh.reordered(column.levels), ordered=column.ordered)
    chosen = column.left_out is LeftOut.BY_CHOICE
    return replace(fresh, left_out=column.left_out) if chosen else fresh
