"""Noticing that a table is not of independent rows with a plain outcome."""

from functools import lru_cache

from core.effects import EffectOptions
from core.effects.design import Pattern
from core.identification import Query
from core.interview.signs import causes, dependence, outcomes, rows
from core.interview.signs.sign import Sign
from core.tables import Column, Table


def signs(table: Table, query: Query, options: EffectOptions) -> tuple[Sign, ...]:
    """The most pressing first. They are kept, so that only a new query waits for the table."""
    return _signs(table.columns, query, options)


@lru_cache(maxsize=2)
def _signs(columns: tuple[Column, ...], query: Query, options: EffectOptions) -> tuple[Sign, ...]:
    table = Table(columns)
    if not {*query, *options.reserved} <= {*table.names}:
        return ()
    found = [
        each for kind in (rows, outcomes, causes) for each in kind.signs(table, query, options)
    ]
    # Copies of a row resemble each other, which needs no second explanation.
    if not any(each.pattern is Pattern.IMPUTATIONS for each in found):
        found += dependence.signs(table, query, options)
    return tuple(found)
