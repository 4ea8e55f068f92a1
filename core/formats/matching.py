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
    """How to rename nodes. One that is like no column stays, as an unmeasured variable.

    `near` says whether near misses are matches. If it is None, they are refused.
    """
    spare = [column for column in columns if column not in nodes]
    renames = same_names((node for node in nodes if node not in columns), spare)
    unclaimed = {name_key(column): column for column in spare if column not in renames.values()}
    strangers = [node for node in nodes if node not in columns and node not in renames]
    guesses = {}
    for node in strangers:
        if close := get_close_matches(name_key(node), unclaimed, n=1, cutoff=0.75):
            guesses[node] = unclaimed.pop(close[0])
    if near:
        return renames | guesses
    if guesses and near is None:
        pairs = listed(
            (f'"{node}" (did you mean "{column}"?)' for node, column in guesses.items()), 20
        )
        raise NearMisses(f"The graph has nodes that the table lacks: {pairs}.")
    if strangers and len(strangers) == len(nodes):
        raise InputError(
            f"None of the graph's nodes ({listed(nodes, 4)}) is a column of the table."
        )
    return renames
