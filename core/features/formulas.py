"""Columns that a formula ties, to within their rounding: one was computed from the others.

A product, a ratio or a power is a sum of logarithms, so the search for redundant columns finds
those too. The table can't say which column was computed, except at a threshold.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from core.features.redundancy import SINGULAR, dependencies
from core.features.screening import screened_rows
from core.regression.encoding import standardised
from core.regression.least_squares import coefficients
from core.tables import Column, Kind, Table

ROUNDED = 3e-3
"""Rounding may leave at most this share of a column's variance unexplained."""
MOST_DIGITS = 6
"""Further digits are not relied on, since a value may have passed through single precision."""
LEAST_SPARE_ROWS = 10
MOST_BANDS = 10
WIDEST_CUT = 20
"""In spacings of the values beside it. A wider gap lies between groups that differ by nature."""
LEAST_SURPRISE = math.log(1e4)
"""Against a category's rows falling into bands by chance, in any pair of columns."""


class Operation(StrEnum):
    """Studies store these words."""

    SUM = "sum"
    """With any weights, so also a difference, an average or a change of units."""
    PRODUCT = "product"
    """With any powers, so also a ratio or a square."""
    LOGARITHM = "logarithm"
    THRESHOLD = "threshold"


@dataclass(frozen=True)
class Formula:
    columns: tuple[str, ...]
    """In the table's order, but a threshold's category comes after its number."""
    operation: Operation

    @property
    def results(self) -> tuple[str, ...]:
        """The columns that could have been computed from the rest."""
        return self.columns[-1:] if self.operation is Operation.THRESHOLD else self.columns

    @property
    def is_copy(self) -> bool:
        return self.operation is Operation.SUM and len(self.columns) == 2

    def arrows(self, result: str) -> tuple[tuple[str, str], ...]:
        return tuple((name, result) for name in self.columns if name != result)


class _Term(NamedTuple):
    """A column on some scale."""

    column: Column
    slack: np.ndarray
    """For each row, the most that rounding can have moved it."""


def formulas(table: Table) -> tuple[Formula, ...]:
    """Among the columns in use. The same columns are searched only once."""
    return _formulas(table.used)


@lru_cache(maxsize=1)
def _formulas(used: tuple[Column, ...]) -> tuple[Formula, ...]:
    rows = screened_rows(len(used[0].values)) if used else slice(None)
    columns = [c for column in used if (c := replace(column, values=column.values[rows])).varies]
    plain = [_Term(replace(c, kind=Kind.CONTINUOUS), _slack(c)) for c in columns if not c.levels]
    logged = list(_logarithms([term for term in plain if len(term.column.distinct) > 2]))
    ties = [
        *((names, Operation.SUM) for names in _sums(plain)),
        *((names, Operation.PRODUCT) for names in _sums(logged)),
        *((names, Operation.LOGARITHM) for names in _logarithm_pairs(plain)),
    ]
    found: dict[frozenset[str], Formula] = {}
    for names, operation in ties:
        tied = [column for column in columns if column.name in names]
        if not _is_coding(tied):
            found.setdefault(names, Formula(tuple(column.name for column in tied), operation))
    return (*found.values(), *_thresholds(columns))


def _is_coding(columns: list[Column]) -> bool:
    """Whether they are the indicators of one category, perhaps with that category itself."""
    flags = np.array([column.values for column in columns if len(column.distinct) == 2]).T
    if flags.size == 0 or flags.shape[1] < len(columns) - 1:
        return False
    return len(np.unique(flags[~np.isnan(flags).any(axis=1)], axis=0)) <= flags.shape[1] + 1


def _is_measured(column: Column) -> bool:
    return column.kind is Kind.CONTINUOUS and len(column.distinct) > MOST_BANDS


def _slack(column: Column) -> np.ndarray:
    """Half the last digit, whether the file keeps so many decimals or so many figures."""
    size = np.abs(np.nan_to_num(column.values))
    leading = 10.0 ** np.floor(np.log10(size.clip(min=1e-300)))
    finest = leading / 10 ** (MOST_DIGITS - 1)
    if not _is_measured(column):  # Codes and small counts are exact.
        return finest / 2

    def coarsest(unit: np.ndarray) -> np.ndarray:
        steps = (unit / 10**digits for digits in range(MOST_DIGITS))
        even = (s for s in steps if (np.abs(size - s * np.round(size / s)) <= 1e-9 * size).all())
        return next(even, finest)

    return np.maximum(coarsest(leading), coarsest(np.full_like(size, leading.max()))) / 2


def _logarithms(terms: Sequence[_Term], shift: float = 0) -> Iterator[_Term]:
    """log |x + shift|, where a zero becomes a gap."""
    for column, slack in terms:
        size = np.abs(column.values + shift)
        size[size == 0] = np.nan
        if (logged := replace(column, values=np.log(size))).varies:
            yield _Term(logged, slack / size)


def _sums(terms: list[_Term]) -> Iterator[frozenset[str]]:
    """Exact ones first: the looser search passes over a column that is merely close to another."""
    by_name = {term.column.name: term for term in terms}
    for tolerance in SINGULAR, ROUNDED:
        ranked = sorted((term.column for term in by_name.values()), key=lambda c: c.missing)
        for column, suspects in list(dependencies(ranked, tolerance)):
            if names := _tied(by_name[column.name], [by_name[each.name] for each in suspects]):
                del by_name[column.name]
                yield names


def _logarithm_pairs(terms: list[_Term]) -> Iterator[frozenset[str]]:
    """Of x, or of x + 1, as counts are logged."""
    numbers = [term for term in terms if _is_measured(term.column)]
    logged = [*_logarithms(numbers), *_logarithms(numbers, 1)]
    if not logged:
        return
    for a, b in np.argwhere(_unexplained(numbers, logged) < ROUNDED):
        if numbers[a].column.name != logged[b].column.name and (
            names := _tied(numbers[a], [logged[b]])
        ):
            yield names


def _unexplained(first: list[_Term], second: list[_Term]) -> np.ndarray:
    """[first, second]: 1 − r², each on the rows that have both."""
    a, b = (np.array([term.column.values for term in terms]) for terms in (first, second))
    has_a, has_b, a, b = 1.0 - np.isnan(a), 1.0 - np.isnan(b), standardised(a), standardised(b)
    rows, sum_a, sum_b = (has_a @ has_b.T).clip(min=1), a @ has_b.T, has_a @ b.T
    spreads = (a**2 @ has_b.T - sum_a**2 / rows) * (has_a @ (b**2).T - sum_b**2 / rows)
    return 1 - (a @ b.T - sum_a * sum_b / rows) ** 2 / spreads.clip(min=1e-9)


def _tied(result: _Term, suspects: list[_Term]) -> frozenset[str]:
    """The result and the suspects that it needs, if it is their sum to within rounding."""
    terms = [result, *suspects]
    values = np.array([term.column.values for term in terms])
    rows = ~np.isnan(values).any(axis=0)
    spare = int(rows.sum()) - len(terms)
    if not suspects or spare < LEAST_SPARE_ROWS:
        return frozenset()
    scaled = standardised(values[:, rows])
    if not scaled.any(axis=1).all():
        return frozenset()
    weights = np.r_[1, -coefficients(scaled[1:].T, scaled[0])]
    rest = float(((weights @ scaled) ** 2).sum()) / spare
    units = np.ptp(scaled, axis=1) / np.ptp(values[:, rows], axis=1)
    slack = np.array([term.slack[rows] for term in terms]) * (units * weights)[:, None]
    if rest > np.clip((slack**2).sum(axis=0).mean(), SINGULAR, ROUNDED):
        return frozenset()
    # Leaving out a suspect adds w² / (R⁻¹)ⱼⱼ to the rest.
    among = scaled[1:] @ scaled[1:].T / rows.sum() + 1e-12 * np.eye(len(suspects))
    adds = weights[1:] ** 2 / np.linalg.inv(among).diagonal()
    if adds.min() < max(rest, 1e-12):
        return _tied(result, [each for k, each in enumerate(suspects) if k != adds.argmin()])
    return frozenset(term.column.name for term in terms)


def _thresholds(columns: list[Column]) -> Iterator[Formula]:
    """Where several numbers would each give the category, none is known to be its source."""
    categories = [column for column in columns if len(column.distinct) <= MOST_BANDS]
    numbers = [column for column in columns if categories and _is_measured(column)]
    orders = [np.argsort(c.values)[: len(c.values) - c.missing] for c in numbers]
    surprise = LEAST_SURPRISE + math.log(max(len(numbers) * len(categories), 1))
    for category in categories:
        sources = [
            number.name
            for number, order in zip(numbers, orders, strict=True)
            if _is_cut(number.values[order], category.values[order], surprise)
        ]
        if len(sources) == 1:
            yield Formula((*sources, category.name), Operation.THRESHOLD)


def _is_cut(ascending: np.ndarray, levels: np.ndarray, surprise: float) -> bool:
    """Whether each level is one band of the values. A flag may also mark both tails."""
    seen = ~np.isnan(levels)
    ascending, levels = ascending[seen], levels[seen]
    cuts = np.flatnonzero(np.diff(levels))
    if not 0 < len(cuts) < MOST_BANDS:
        return False
    distinct, counts = np.unique(levels, return_counts=True)
    ways = math.lgamma(len(levels) + 1) - sum(math.lgamma(count + 1) for count in counts)
    if len(cuts) >= max(len(distinct), 3) or ways - len(cuts) * math.log(len(levels)) < surprise:
        return False
    # A level with one value, as non-smokers have no cigarettes, may well be that value's cause.
    if not all(np.ptp(ascending[levels == level]) for level in distinct):
        return False
    values = np.unique(ascending)
    steps = np.diff(values)
    for cut, place in zip(cuts, np.searchsorted(values, ascending[cuts]), strict=True):
        if ascending[cut] == ascending[cut + 1]:
            return False
        beside = np.r_[steps[max(place - 5, 0) : place], steps[place + 1 : place + 6]]
        if steps[place] > WIDEST_CUT * beside.mean():
            return False
    return True
