"""What the analyst can choose about an effect."""

import re
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Self

import numpy as np

from core.effects.design import Design
from core.effects.outcome import Mean, Outcome, event_in, outcome_for, time_in
from core.errors import InputError, listed
from core.tables import Column, Table

Contrast = tuple[float, float]
"""From one value of X to another. For a column of text, these are the codes of its levels."""

_CONTROL = re.compile(
    r"(placebo|control|ctrl|sham|vehicle|comparison|reference|baseline|usual|standard|wait.?list"
    r"|untreated|unexposed|unvaccinated|never|none|non?|not|without|false|absent|off)([\W_].*)?|n|0",
    re.IGNORECASE,
)
"""What people call the arm that is not treated."""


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

    @property
    def who(self) -> str:
        others = {"all": "everyone", "overlap": "those who could well have had either value"}
        return others.get(self.value, f"the {self.value}")


class Operator(StrEnum):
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
    comparison: Operator
    value: float

    def holds(self, table: Table) -> np.ndarray:
        values = table[self.column].values
        return _OPERATORS[self.comparison](values, self.value) & ~np.isnan(values)

    def text(self, table: Table) -> str:
        """As `parse_condition` reads it."""
        return f"{self.column} {self.comparison} {table[self.column].text(self.value)}"


_OPERATORS = {
    Operator.EQUAL: np.equal,
    Operator.UNEQUAL: np.not_equal,
    Operator.BELOW: np.less,
    Operator.AT_MOST: np.less_equal,
    Operator.ABOVE: np.greater,
    Operator.AT_LEAST: np.greater_equal,
}


@dataclass(frozen=True)
class EffectOptions:
    contrast: Contrast | None = None
    population: Population | None = None
    """None for everyone, or else the first population that the data can speak for."""
    estimator: Estimator = Estimator.DEBIASED
    adjust: tuple[str, ...] | None = None
    """The analyst's own adjustment set, or the covariates of their instrument or mediators."""
    outcome: Outcome = field(default_factory=Mean)
    where: tuple[Condition, ...] = ()
    by: str | None = None
    """An earlier variable, within whose groups the effect is also wanted."""
    design: Design = field(default_factory=Design)
    seed: int = 0
    instrument: str | None = None
    mediators: tuple[str, ...] = ()
    """For the front door."""
    through: tuple[str, ...] = ()
    """The mediators by which to split the effect into direct and indirect."""

    @property
    def chooses_route(self) -> bool:
        return self.adjust is not None or bool(self.instrument or self.mediators)

    @property
    def route_variables(self) -> tuple[str, ...]:
        instruments = (self.instrument,) if self.instrument else ()
        return (*instruments, *self.mediators, *(self.adjust or ()))

    @property
    def reserved(self) -> tuple[str, ...]:
        """The columns that describe the design or the outcome, and are never adjusted for."""
        return tuple(filter(None, (*self.design.columns, time_in(self.outcome))))

    def without_route(self) -> Self:
        return replace(self, adjust=None, instrument=None, mediators=())


class Unsupported(InputError):
    """The data can't answer the request. It can answer `offer`, if there is one."""

    def __init__(self, message: str, offer: EffectOptions | None = None) -> None:
        super().__init__(message)
        self.offer = offer


def default_contrast(x: Column) -> Contrast:
    """The quartiles of a number, or the two commonest categories, with any control first."""
    if len(x.distinct) < 2:
        raise InputError(f"{x.name} never varies, so the data says nothing about changing it.")
    first, second = x.typical_pair
    return (second, first) if _runs_to_control(x, (first, second)) else (first, second)


def require_treatment(x: Column, contrast: Contrast, options: EffectOptions) -> None:
    """The treated have the contrast's second value, which must not be left to the alphabet."""
    if options.population not in (Population.TREATED, Population.UNTREATED):
        return
    start, end = map(x.text, contrast)
    if _runs_to_control(x, contrast):
        raise Unsupported(
            f"The treated are those with the contrast's second value, and {end} is no treatment. "
            f"Compare from {end} to {start}.",
            replace(options, contrast=(contrast[1], contrast[0])),
        )
    if x.levels and not (options.contrast or x.ordered or _CONTROL.fullmatch(start)):
        raise Unsupported(
            f"Which of {start} and {end} is the treatment? Give the contrast, with it second.",
            replace(options, contrast=contrast),
        )


def _runs_to_control(x: Column, contrast: Contrast) -> bool:
    start, end = (bool(x.levels and _CONTROL.fullmatch(x.text(each))) for each in contrast)
    return end and not start


def wanted_rows(table: Table, options: EffectOptions) -> np.ndarray:
    """A mask of the rows that pass the filter and have a weight."""
    wanted = np.ones(table.rows, bool)
    for condition in options.where:
        wanted &= condition.holds(table)
    if options.design.weights:
        wanted &= table[options.design.weights].values != 0
    return wanted


def contrast_for(table: Table, x: str, options: EffectOptions) -> Contrast:
    """The analyst's contrast, or else the default one among the rows that are wanted."""
    if options.contrast:
        return options.contrast
    rows = wanted_rows(table, options)
    wanted = table[x] if rows.all() else replace(table[x], values=table[x].values[rows])
    return default_contrast(wanted if len(wanted.distinct) > 1 else table[x])


def event_of(y: Column, options: EffectOptions) -> float | None:
    """The value of Y whose chance is the outcome, unless the outcome is Y's mean."""
    return event_in(outcome_for(y, options.outcome))


def parse_condition(table: Table, text: str) -> Condition:
    """A filter as typed, such as "age >= 40"."""
    if not (parts := re.fullmatch(r"(.+?)(<=|>=|!=|==?|<|>)(.+)", text.strip())):
        raise InputError(f'"{text.strip()}" is not a test of a column. Write it as "age >= 40".')
    name, sign, value = (part.strip() for part in parts.groups())
    column, comparison = table[name], Operator(sign.replace("==", "="))
    if column.levels and not column.ordered and comparison not in ("=", "!="):
        raise InputError(f"The values of {name} have no order. Test them with = or !=.")
    return Condition(name, comparison, parse_value(column, value))


def parse_value(x: Column, text: str) -> float:
    """One value of a column, as typed."""
    if x.levels:
        folded = [level.casefold() for level in x.levels]
        if text.casefold() not in folded:
            raise InputError(f'{x.name} has no value "{text}". It has {listed(x.levels)}.')
        return float(x.levels.index(text) if text in x.levels else folded.index(text.casefold()))
    try:
        return x.number(text)
    except ValueError:
        what = "a date, such as 2024-12-31" if x.dates else "a number"
        raise InputError(f'{x.name} is {what}, and "{text}" is not.') from None
