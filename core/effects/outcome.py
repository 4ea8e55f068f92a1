"""What is measured of Y, and on which scale two values of X are compared."""

from dataclasses import dataclass, replace
from decimal import ROUND_DOWN, Context
from enum import StrEnum
from typing import assert_never

import numpy as np

from core.errors import InputError, listed
from core.tables import Column, Kind


class Scale(StrEnum):
    DIFFERENCE = "difference"
    RATIO = "ratio"
    """Of risks, or of the means of a positive number."""
    ODDS = "odds"
    """The marginal odds ratio."""

    @property
    def none(self) -> float:
        """What no effect comes to."""
        return 0.0 if self is Scale.DIFFERENCE else 1.0


@dataclass(frozen=True)
class Mean:
    """E[Y]. For a Y with two values, `outcome_for` turns it into the risk of the higher."""

    scale: Scale = Scale.DIFFERENCE


@dataclass(frozen=True)
class Risk:
    """P(Y = event)."""

    event: float
    scale: Scale = Scale.DIFFERENCE


@dataclass(frozen=True)
class TimeToEvent:
    """P(Y = event by the horizon), where Y is how follow-up ended, and `time` is when."""

    event: float
    time: str
    horizon: float
    scale: Scale = Scale.DIFFERENCE


type Outcome = Mean | Risk | TimeToEvent


def time_in(outcome: Outcome) -> str | None:
    """The column that is part of the outcome, beside Y."""
    return outcome.time if isinstance(outcome, TimeToEvent) else None


def usual_horizon(time: Column) -> float:
    """The median follow-up, rounded down to two digits."""
    median = float(np.median(time.values[time.values > 0])) if (time.distinct > 0).any() else 1
    return float(Context(2, ROUND_DOWN).create_decimal(repr(median)))


def outcome_for(y: Column, outcome: Outcome) -> Outcome:
    """The outcome as it applies to this column."""
    two_valued = len(y.distinct) == 2 and (y.kind is Kind.BINARY or set(y.distinct) == {0, 1})
    if two_valued and isinstance(outcome, Mean):
        return Risk(float(y.distinct[-1]), outcome.scale)
    return outcome


def event_in(outcome: Outcome) -> float | None:
    """The value of Y that counts as an event, if the outcome is a chance."""
    match outcome:
        case Mean():
            return None
        case Risk(event) | TimeToEvent(event):
            return event
        case _:
            assert_never(outcome)


def is_chance(outcome: Outcome) -> bool:
    return event_in(outcome) is not None


def with_event(outcome: Outcome, event: float | None) -> Outcome:
    """The risk of that event, or the mean if there is none, on the same scale."""
    if event is None:
        return Mean(outcome.scale)
    if isinstance(outcome, Mean):
        return Risk(event, outcome.scale)
    return replace(outcome, event=event)


def measured(y: Column, outcome: Outcome) -> np.ndarray:
    """For each row, the number whose mean is the outcome, censoring aside. A gap stays NaN."""
    match outcome:
        case Mean():
            return y.values
        case Risk(event) | TimeToEvent(event):
            return np.where(np.isnan(y.values), np.nan, y.values == event)
        case _:
            assert_never(outcome)


def require_measurable(y: Column, outcome: Outcome) -> None:
    """Refuses an outcome that the column lacks, or that does not suit the scale."""
    match outcome:
        case Risk(event) | TimeToEvent(event):
            if event not in y.distinct:
                raise InputError(f"{y.name} is never {event:g}, so that can't be the event.")
        case Mean(scale):
            if y.kind is Kind.CATEGORICAL and y.levels and not y.ordered:
                raise InputError(
                    f"The outcome {y.name} holds categories. Choose which of them is the event: "
                    f"{listed(y.levels)}."
                )
            if scale is Scale.ODDS:
                raise InputError(
                    f"An odds ratio needs an event. Choose which value of {y.name} is one."
                )
            if scale is Scale.RATIO and y.distinct[0] < 0:
                raise InputError(
                    f"{y.name} can be negative, so a ratio of its means has no meaning."
                )
        case _:
            assert_never(outcome)
