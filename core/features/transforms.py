"""Reshaping skewed measurements, so that their relations are straight."""

from collections.abc import Sequence

import numpy as np

from core.errors import InputError
from core.features.covariance import correlation
from core.features.screening import screened_rows, skewness
from core.regression.encoding import normal_scores, standardised
from core.tables import Column, Kind, Transform

SKEWED, VERY_SKEWED = 1.0, 3.0


def choose_transforms(columns: Sequence[Column]) -> dict[str, Transform]:
    """The user's choices, and for the other continuous columns, normal scores where they help.

    Skew that comes from the scale of measurement bends the relations, and reshaping straightens
    them. Skew that comes from the noise leaves them straight, and reshaping would bend them. So
    moderate skew is reshaped only if that ties the columns closer together.
    """
    numbers = [column for column in columns if column.kind is Kind.CONTINUOUS]
    for column in numbers:
        if column.transform is Transform.LOG and np.nanmin(column.values) <= 0:
            raise InputError(f"{column.name} has values of 0 or less, so it has no logarithm.")
    left_alone = (Transform.AUTO, Transform.NONE)
    chosen = {c.name: c.transform for c in numbers if c.transform not in left_alone}

    samples = {c.name: c.values[screened_rows(len(c.values))] for c in columns}
    skews = {c.name: skewness(samples[c.name]) for c in numbers if c.transform is Transform.AUTO}
    skewed = {name: normal_scores(samples[name]) for name, skew in skews.items() if skew > SKEWED}
    # The choice is for the whole table: to reshape one of two related columns bends their relation.
    if skewed and (
        np.median([skews[name] for name in skewed]) > VERY_SKEWED
        or _looseness(samples | skewed) < _looseness(samples)
    ):
        chosen |= dict.fromkeys(skewed, Transform.NORMAL_SCORES)
    return chosen


def transformed(values: np.ndarray, transform: Transform) -> np.ndarray:
    if transform is Transform.NORMAL_SCORES:
        return normal_scores(values)
    return np.log(values) if transform is Transform.LOG else values


def _looseness(samples: dict[str, np.ndarray]) -> float:
    values = standardised(np.array(list(samples.values())))
    ridge = 1e-6 * np.eye(len(values))  # Some columns may determine another.
    return float(np.linalg.slogdet(correlation(values @ values.T) + ridge)[1])
