"""What the analyst can choose about an effect."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from core.errors import InputError, listed
from core.tables import Column, Kind, Table

Contrast = tuple[float, float]
"""From one value of X to another. For a column of text, these are the codes of its levels."""


class Estimator(StrEnum):
    DEBIASED = "debiased"
    LINEAR = "linear"
    BOOSTING = "boosting"
    """The paper's plain partial dependence plot, like `FOREST`."""
    FOREST = "forest"


class Population(StrEnum):
    """Whom an effect is averaged over, in the order that they are tried."""

    ALL = "all"
    TREATED = "treated"
    """The rows that have the contrast's second value."""
    UNTREATED = "untreated"
    """The rows that have its first."""
    OVERLAP = "overlap"
    """Those who could well have had either, by the overlap weights of Li, Morgan and Zaslavsky."""


class Scale(StrEnum):
    DIFFERENCE = "difference"
    RATIO = "ratio"
    """Of risks, or of the means of a positive number."""
    ODDS = "odds"
    """The marginal odds ratio."""


class Comparison(StrEnum):
    EQUAL = "="
    UNEQUAL = "!="
    BELOW = "<"
    AT_MOST = "<="
    ABOVE = ">"
    AT_LEAST = ">="


@dataclass(frozen=True)
class Condition:
    """A test that a row must pass to be studied. A row with a gap in the column fails it."""

    column: str
    comparison: Comparison
    value: float

    def holds(self, table: Table) -> np.ndarray:
        values = table[self.column].values
        return _OPERATORS[self.comparison](values, self.value) & ~np.isnan(values)


_OPERATORS = {
    Comparison.EQUAL: np.equal,
    Comparison.UNEQUAL: np.not_equal,
    Comparison.BELOW: np.less,
    Comparison.AT_MOST: np.less_equal,
    Comparison.ABOVE: np.greater,
    Comparison.AT_LEAST: np.greater_equal,
}


@dataclass(frozen=True)
class EffectOptions:
    contrast: Contrast | None = None
    population: Population | None = None
    """None for everyone, or else the first population that the data can speak for."""
    estimator: Estimator = Estimator.DEBIASED
    adjust: tuple[str, ...] | None = None
    """The analyst's own adjustment set."""
    scale: Scale = Scale.DIFFERENCE
    event: float | None = None
    """The value of Y whose chance is the outcome. If Y has two values, the higher by default."""
    where: tuple[Condition, ...] = ()
    by: str | None = None
    """An earlier variable, within whose groups the effect is also wanted."""
    cluster: str | None = None
    """The column that says which rows are not independent of each other.

    None looks for one within which the cause never varies, and "" says that there is none.
    """
    weights: str | None = None
    """The column of sampling weights."""
    seed: int = 0


def default_contrast(x: Column) -> Contrast:
    """The quartiles of a number, or the two commonest categories."""
    values = x.values[~np.isnan(x.values)]
    if len(x.distinct) < 2:
        raise InputError(f"{x.name} never varies, so the data says nothing about changing it.")
    if x.kind is Kind.CONTINUOUS:
        options = np.quantile(values, [[0.25, 0.75], [0.05, 0.95], [0, 1]], method="nearest")
        low, high = next(ends for ends in options if ends[0] < ends[1])
    else:
        counts = np.unique(values, return_counts=True)[1]
        low, high = np.sort(x.distinct[np.argsort(-counts, kind="stable")[:2]])
    return float(low), float(high)


def parse_value(x: Column, text: str) -> float:
    """One end of a contrast, as typed."""
    if x.levels:
        folded = [level.casefold() for level in x.levels]
        if text.casefold() not in folded:
            raise InputError(f'{x.name} has no value "{text}". It has {listed(x.levels)}.')
        return float(x.levels.index(text) if text in x.levels else folded.index(text.casefold()))
    try:
        return float(text)
    except ValueError:
        raise InputError(f'{x.name} is a number, and "{text}" is not.') from None
