"""How a column enters the model: as features for its effects, and as the means to report."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from core.regression.encoding import encode, unit_of
from core.tables import Column, Kind

LOG_GAIN = 0.05
"""Logarithms are taken if they gain so much normal log-likelihood a row: a skew of about 0.8."""


@dataclass(frozen=True)
class Number:
    name: str
    logged: bool
    centre: float
    spread: float
    """Of the values, or of their logarithms."""
    low: float
    high: float

    @classmethod
    def of(cls, column: Column) -> Self:
        values, (low, high) = column.values[~np.isnan(column.values)], column.distinct[[0, -1]]
        unit = unit_of(values)
        centre, spread, logged = unit * (values / unit).mean(), unit * (values / unit).std(), False
        if low > 0:  # Box and Cox's choice, between the powers 1 and 0.
            logs = np.log(values)
            logged = np.log(spread) - np.log(logs.std()) - logs.mean() > LOG_GAIN
            centre, spread = (logs.mean(), logs.std()) if logged else (centre, spread)
        return cls(column.name, bool(logged), *map(float, (centre, spread, low, high)))

    @property
    def levels(self) -> tuple[None]:
        """What each measure is the share of. None is the mean."""
        return (None,)

    def features(self, values: np.ndarray) -> np.ndarray:
        """[row, feature], standardised."""
        return ((np.log(values) if self.logged else values)[:, None] - self.centre) / self.spread

    def measures(self, values: np.ndarray) -> np.ndarray:
        """[row, measure]: the numbers whose means are reported."""
        return values[:, None]

    def beyond(self, features: np.ndarray) -> float:
        """The share of these rows that lie outside the values that the table has."""
        low, high = self.features(np.array([self.low, self.high]))
        return float(np.mean((features < low) | (features > high)))


@dataclass(frozen=True, eq=False)
class Category:
    name: str
    values: np.ndarray
    """Those that occur, ascending."""
    coding: np.ndarray
    """[value, feature]"""
    levels: tuple[float | None, ...]
    """As in `Number`. Words have no mean, so each has its share, and two need only one."""

    @classmethod
    def of(cls, column: Column) -> Self:
        values = column.distinct
        examples = [np.argmax(column.values == value) for value in values]
        coding = encode([column], len(column.values))[examples]
        commonest = np.argsort([-np.sum(column.values == value) for value in values], kind="stable")
        shared = values[1:] if len(values) == 2 else values[commonest]
        return cls(
            column.name, values, coding, tuple(shared.tolist()) if column.levels else (None,)
        )

    def codes(self, values: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.values, values)

    def features(self, values: np.ndarray) -> np.ndarray:
        return self.coding[self.codes(values)]

    def measures(self, values: np.ndarray) -> np.ndarray:
        each = [values if level is None else values == level for level in self.levels]
        return np.array(each, float).T

    def beyond(self, features: np.ndarray) -> float:
        return 0.0


type Variable = Number | Category


def variable_of(column: Column) -> Variable:
    return Number.of(column) if column.kind is Kind.CONTINUOUS else Category.of(column)


def decoded(column: Column, known: np.ndarray, filled: np.ndarray) -> Column:
    """The column whose features are `filled`, given that its own are `known` but for the gaps."""
    seen, values = ~np.isnan(column.values), column.values.copy()
    # A gap is filled from a row that has none, and any mix of the features tells which value.
    mix = np.random.default_rng(0).random(known.shape[1])
    keys, first = np.unique((known[seen] * mix).sum(axis=1), return_index=True)
    nearest = np.searchsorted((keys[1:] + keys[:-1]) / 2, (filled[~seen] * mix).sum(axis=1))
    values[~seen] = values[seen][first[nearest]]
    return replace(column, values=values)
