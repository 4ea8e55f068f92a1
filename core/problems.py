"""What is wrong with a table as it stands, and the change that would mend each thing."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from core.errors import listed
from core.features import redundancies
from core.tables.codes import remedy, suspicion
from core.tables.repeats import copied_rows
from core.tables.table import CHOSEN, MOST_CATEGORIES, Table

_MOST_CHECKED = 500
"""No graph is learned from more columns, so none would be set aside as redundant."""


@dataclass(frozen=True)
class TableProblem:
    text: str
    restore: tuple[str, ...] = ()
    """These columns were left out by default, and can be used anyway."""
    suspect: str = ""
    """The column whose `suspects` are to be called missing or real."""
    repeats: int = 0
    """The number of rows that repeat others, and can be dropped."""
    remedy: str = ""
    """The options that mend it on the command line."""


def find_problems(table: Table, keep: Collection[str] = ()) -> list[TableProblem]:
    """A column in `keep` is never the one that is reported as redundant."""
    problems = doubts(table)
    if 2 <= len(table.used) <= _MOST_CHECKED:
        problems += _redundancies(table, keep)
    if gaps := sorted((c for c in table.used if c.missing), key=lambda column: -column.missing):
        complete = table.complete(column.name for column in gaps).sum()
        counts = listed((f"{column.name} ({column.missing:,})" for column in gaps), 5)
        text = f"{complete:,} of {table.rows:,} rows are complete. Values are missing in {counts}."
        problems.append(TableProblem(text))
    for column in table.columns:
        if column.left_out and column.left_out not in CHOSEN:
            usable = len(column.levels) <= MOST_CATEGORIES and len(column.distinct) > 1
            text = f"{column.name} is left out: {column.left_out}."
            problems.append(TableProblem(text, restore=(column.name,) * usable))
    return problems


def doubts(table: Table) -> list[TableProblem]:
    """Suspected errors in the data that would change any result: missing-value codes, copies."""
    problems = [
        TableProblem(suspicion(c), suspect=c.name, remedy=remedy([c]))
        for c in table.used
        if c.suspects
    ]
    if repeats := copied_rows(table):
        text = (
            f"{repeats:,} of {table.rows:,} rows are exact repeats of others, which chance can't "
            "explain. If they are copies, results will look surer than they are."
        )
        problems.append(
            TableProblem(text, repeats=repeats, remedy="To drop them, give --drop-repeats.")
        )
    return problems


def _redundancies(table: Table, keep: Collection[str]) -> list[TableProblem]:
    """One for each set of sources, since a category may come with many columns of dummies."""
    following = defaultdict(list)
    for each in redundancies(table, keep):
        following[each.sources].append(each.name)
    one = "{} follows from {}, so it is set aside when the graph is learned. It"
    several = "{} follow from {}, so they are set aside when the graph is learned. They"
    return [
        TableProblem(
            (several if names[1:] else one).format(listed(names, len(names)), listed(sources))
            + " can still be adjusted for."
        )
        for sources, names in following.items()
        if sources
    ]
