"""Matching the names in a graph file to the columns of a table."""

from collections.abc import Collection
from difflib import get_close_matches

from core.errors import InputError, listed
from core.tables.names import name_key, same_names


class NearMisses(InputError):
    """Some nodes almost match columns, and the user must say whether they are the same."""


def match_nodes(
    nodes: Collection[str], columns: Collection[str], near: bool | None = None
) -> dict[str, str]:
    """How to rename nodes. One that is like no column stays, as an unmeasured variable."""
    renames = match_names(nodes, columns, near)
    if nodes and not renames and not any(node in columns for node in nodes):
        raise InputError(
            f"None of the graph's nodes ({listed(nodes, 4)}) is a column of the table."
        )
    return renames


def match_names(
    names: Collection[str], columns: Collection[str], near: bool | None = None
) -> dict[str, str]:
    """The column that each name means, where they are spelled differently.

    `near` says whether near misses are matches. If it is None, they are refused.
    """
    spare = [column for column in columns if column not in names]
    renames = same_names((name for name in names if name not in columns), spare)
    unclaimed = {name_key(column): column for column in spare if column not in renames.values()}
    guesses = {}
    for name in (name for name in names if name not in columns and name not in renames):
        if close := get_close_matches(name_key(name), unclaimed, n=1, cutoff=0.75):
            guesses[name] = unclaimed.pop(close[0])
    if guesses and near is None:
        pairs = (f'"{name}" (did you mean "{column}"?)' for name, column in guesses.items())
        raise NearMisses(f"There are variables that the table lacks: {listed(pairs, 20)}.")
    return renames | guesses if near else renames
