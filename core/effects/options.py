"""What the analyst can choose about an effect."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from core.errors import InputError, listed
from core.tables import Column, Kind

Contrast = tuple[float, float]
"""From one value of X to another. For a column of text, these are the codes of its levels."""


class Estimator(StrEnum):
    DEBIASED = "debiased"
    LINEAR = "linear"
    BOOSTING = "boosting"
    """The paper's plain partial dependence plot, like `FOREST`."""
    FOREST = "forest"


class Population(StrEnum):
    ALL = "all"
    TREATED = "treated"
    """The rows that have the contrast's second value."""


@dataclass(frozen=True)
class EffectOptions:
    contrast: Contrast | None = None
    population: Population = Population.ALL
    estimator: Estimator = Estimator.DEBIASED
    adjust: tuple[str, ...] | None = None
    """The analyst's own adjustment set."""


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
