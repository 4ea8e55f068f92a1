"""How badly the score's model fits a table, and so how many rows the table should count as.

The score takes each variable as a sum of its causes plus noise that ignores them. Where that is
false, what the model misses passes for links, and more rows only make it surer of them.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.features import completed
from core.regression.basis import broken_line
from core.regression.encoding import normal_scores, standardised
from core.regression.least_squares import gram
from core.tables import Column, Kind

TOLERATED = 8.5
"""A table with misfit m counts as at most this / m² rows. It makes Sachs's 7,466 about 125."""
CATEGORY = 0.02
"""The misfit of a table of categories alone, whose noise is never quite apart from its causes."""
_HALF_WAY = 0.05
_LEAST_PRICE, _PRICE_OF_MISFIT = 2.5, 100
_MOST_ROWS = 5000
_FEW_VALUES = 10
"""A column with no more has too few to show a bend, or a spread of its own."""
_FROM_RANKS = 0.005
"""Taking ranks alone bends a close relation by about so much."""
_RIDGE = 1e-3
"""Lets columns repeat each other."""


def measure_misfit(columns: Sequence[Column]) -> float:
    """The share of a variable's noise, and of its size, that the others explain beyond chance.

    It is the mean over the variables of two adjusted R²: that which lines in two pieces add to
    straight ones, and that of the absolute residuals (Glejser's).
    """
    step = 1 + len(columns[0].values) // _MOST_ROWS
    columns = [_as_ranks(replace(column, values=column.values[::step])) for column in columns]
    blocks = completed(columns, np.random.default_rng(0))
    owner = np.repeat(np.arange(len(columns)), [block.shape[1] for block in blocks])
    lines = standardised(np.hstack(blocks).T)
    smooth = np.array([_is_smooth(column) for column in columns])[owner]
    terms = np.vstack([lines, *(standardised(broken_line(v, 2)[:, -1]) for v in lines[smooth])])
    term_owner, rows = np.r_[owner, owner[smooth]], lines.shape[1]
    floor = CATEGORY * float(np.mean([not _is_smooth(column) for column in columns]))
    if not smooth.any() or rows < 2 * len(terms):
        return floor

    products = gram(terms.T) + _RIDGE * rows * np.eye(len(terms))

    def unexplained(values: np.ndarray, used: np.ndarray) -> tuple[np.ndarray, float]:
        """The residuals on some of the terms, and their variance."""
        slopes = np.linalg.solve(products[np.ix_(used, used)], terms[used] @ values)
        left = values - slopes @ terms[used]
        return left, float(left @ left) / (rows - 1 - used.sum())

    shares = []
    for feature in np.flatnonzero(smooth):
        others = term_owner != owner[feature]
        straight = unexplained(lines[feature], others & (np.arange(len(terms)) < len(lines)))[1]
        noise, curved = unexplained(lines[feature], others)
        uneven = 1 - unexplained(standardised(np.abs(noise)), others)[1]
        shares.append(1 - curved / max(straight, 1e-300) + uneven)
    # The standard error of their mean, in a table that fits.
    error = 2 * math.sqrt(len(terms) / len(shares)) / rows
    return floor + max(0.0, float(np.mean(shares)) - 3 * error - _FROM_RANKS)


def counted_rows(rows: float, misfit: float) -> float:
    """As in Miller and Dunson's coarsened posterior: past a point, more rows add nothing."""
    return 1 / (1 / rows + misfit**2 / TOLERATED)


def grade(misfit: float) -> float:
    """From 0 in a table that fits, towards 1."""
    return misfit / (misfit + _HALF_WAY)


def sway(rows: float, misfit: float) -> float:
    """About how many nats the misfit alone can give to one order over another.

    To explain a share m of a variable's noise is worth rows · m / 2, and an order has two ends.
    """
    return 1 + rows * misfit


def hidden_price(misfit: float) -> float:
    """What a hidden cause pays beyond an arrow, in nats. Misfit readily passes for one."""
    return _LEAST_PRICE + _PRICE_OF_MISFIT * misfit


def _is_smooth(column: Column) -> bool:
    return column.kind is Kind.CONTINUOUS and len(column.distinct) > _FEW_VALUES


def _as_ranks(column: Column) -> Column:
    """A skew that comes from the scale of measurement is no misfit, since the score undoes it."""
    return replace(column, values=normal_scores(column.values)) if _is_smooth(column) else column
