"""Single columns that call for a question, by how they go with the cause and the outcome."""

from dataclasses import dataclass, field, replace

import numpy as np

from core.effects import EffectOptions
from core.effects.outcome import measured, outcome_for
from core.effects.preview import subsample
from core.identification import Query
from core.regression.basis import broken_line
from core.regression.encoding import encode, standardised
from core.regression.least_squares import orthonormal
from core.tables import Column, Kind, Table
from core.tables.table import CHOSEN, MAY_CONFOUND, MOST_CATEGORIES, LeftOut

_HARMLESS = LeftOut.NO, *CHOSEN, LeftOut.EMPTY, LeftOut.CONSTANT, LeftOut.IDENTIFIER
_ROWS = 10_000
_PIECES, _ROWS_A_PIECE = 20, 25
"""Of the broken line that follows a number."""
_CLEAR = 3
"""A tie counts if it exceeds what chance explains by so many standard deviations."""
_FIXES = 0.9
"""A variable nearly fixes the outcome if it leaves less than the rest of this share of it."""


@dataclass(frozen=True)
class Associations:
    overlooked: tuple[str, ...] = ()
    """The columns that Whichway left out, and that bear on both X and Y."""
    fixing: tuple[str, ...] = ()
    """The variables that nearly fix the outcome, as a version or a result of it would."""
    left_out: dict[str, LeftOut] = field(default_factory=dict)
    """The columns that can't be adjusted for as they stand, though they may matter."""


def associations(table: Table, query: Query, options: EffectOptions) -> Associations:
    left_out = {c.name: c.left_out for c in table.columns if c.left_out not in _HARMLESS}
    names = [name for name in table.names if name not in (*query, *options.reserved)]
    table, options = subsample(table, query, names, options, _ROWS)
    x, y = table[query.x], table[query.y]
    outcome = measured(y, outcome_for(y, options.outcome))

    def bears_on_both(column: Column) -> bool:
        if column.kind is Kind.CATEGORICAL and len(column.distinct) > MOST_CATEGORIES:
            return False
        causes = encode([x], table.rows).T
        with_cause = any(_explained(each, column)[1] > _CLEAR for each in causes)
        return with_cause and _explained(outcome, column, x)[1] > _CLEAR

    columns = [table[name] for name in names]
    return Associations(
        tuple(c.name for c in columns if c.left_out in MAY_CONFOUND and bears_on_both(c)),
        tuple(c.name for c in columns if not c.left_out and _explained(outcome, c)[0] > _FIXES),
        left_out,
    )


def _explained(target: np.ndarray, column: Column, *given: Column) -> tuple[float, float]:
    """The column's adjusted partial R², and its F statistic as a normal score."""
    rows = ~np.isnan([target, column.values, *(each.values for each in given)]).any(axis=0)
    if (count := int(rows.sum())) < 2 * _ROWS_A_PIECE:
        return 0, 0
    known = [np.ones((count, 1)), *(_terms(each, rows) for each in given)]
    values, squares, freedom = standardised(target[rows]), [], []
    for terms in known, [*known, _terms(column, rows)]:
        basis = orthonormal(np.hstack(terms))
        squares.append(max(values @ values - np.sum((values @ basis) ** 2), 1e-9))
        freedom.append(count - basis.shape[1])
    if not 0 < freedom[1] < freedom[0]:
        return 0, 0
    noise, terms_added = squares[1] / freedom[1], freedom[0] - freedom[1]
    f = max(squares[0] - squares[1], 0) / terms_added / noise
    # Paulson's approximation.
    a, b = 2 / (9 * terms_added), 2 / (9 * freedom[1])
    score = ((1 - b) * np.cbrt(f) - (1 - a)) / np.sqrt(b * np.cbrt(f) ** 2 + a)
    return 1 - noise / (squares[0] / freedom[0]), float(score)


def _terms(column: Column, rows: np.ndarray) -> np.ndarray:
    column = replace(column, values=column.values[rows])
    if column.kind is not Kind.CONTINUOUS or not column.varies:
        return encode([column], len(column.values))
    pieces = min(_PIECES, len(column.values) // _ROWS_A_PIECE)
    return broken_line(standardised(column.values), pieces)
