"""From a table to the covariance matrix that both methods learn their structure from."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from core.errors import InputError, listed
from core.tables import Column, Kind, Table, Transform

SKEWED, VERY_SKEWED = 1.0, 3.0
SINGULAR = 1e-7
"""A column is a copy of others if they leave less than this share of its variance unexplained."""
_CHUNK = 1 << 16


class Collinear(InputError):
    """Some columns repeat others."""


@dataclass(frozen=True, eq=False)
class Design:
    """The complete rows of some columns, as numbers. A category takes one indicator a level."""

    names: tuple[str, ...]
    features: tuple[np.ndarray, ...]
    owner: np.ndarray
    """For each feature, the position in `names` of its column."""
    notes: tuple[str, ...]
    reshaped: bool

    @property
    def rows(self) -> int:
        return len(self.features[0])

    def covariance(self, weights: np.ndarray | None = None) -> np.ndarray:
        """The maximum-likelihood covariance, taken in chunks to keep memory flat."""
        means = np.array([np.average(feature, weights=weights) for feature in self.features])
        total = np.zeros((len(means), len(means)))
        for start in range(0, self.rows, _CHUNK):
            part = slice(start, start + _CHUNK)
            block = np.array([feature[part] for feature in self.features]) - means[:, None]
            total += (block if weights is None else block * weights[part]) @ block.T
        return total / (self.rows if weights is None else weights.sum())


def design(table: Table, columns: Sequence[Column], *, transformed: bool = True) -> Design:
    names = tuple(column.name for column in columns)
    keep = table.complete(names)
    rows = int(keep.sum())
    gaps = sorted((column for column in columns if column.missing), key=lambda c: -c.missing)
    worst = listed((f"{column.name} ({column.missing:,})" for column in gaps), 4)
    too_few = (
        f"Only {rows:,} of {table.rows:,} rows are complete" if gaps else f"There are {rows} rows"
    )
    if rows < len(names) + 3:
        remedy = (
            f"Leave out columns with many gaps: {worst}." if gaps else "Leave some columns out."
        )
        raise InputError(f"{too_few}, which is too few for {len(names)} variables. {remedy}")

    notes = [f"Used {rows:,} of {table.rows:,} rows. The others have gaps in {worst}."] * bool(gaps)
    transforms = _transforms(columns, keep) if transformed else {}
    features, owner = [], []
    for position, column in enumerate(columns):
        values = column.values[keep] if gaps else column.values
        if column.kind is not Kind.CONTINUOUS:
            parts = [values == level for level in np.unique(values)[1:]] or [0 * values]
        elif transform := transforms.get(column.name):
            parts = [np.log(values) if transform is Transform.LOG else normal_scores(values)]
        else:
            parts = [values]
        features += parts
        owner += [position] * len(parts)
    for transform in dict.fromkeys(transforms.values()):
        reshaped = [name for name in transforms if transforms[name] is transform]
        notes.append(
            f"For learning the structure only, took the {transform} of {listed(reshaped)}."
        )
    return Design(names, tuple(features), np.array(owner), tuple(notes), bool(transforms))


def _transforms(columns: Sequence[Column], keep: np.ndarray) -> dict[str, Transform]:
    """The user's choices, and for the other continuous columns, normal scores where they help.

    Skew that comes from the scale of measurement bends the relations, and reshaping straightens
    them. Skew that comes from the noise leaves them straight, and reshaping would bend them. So
    moderate skew is reshaped only if that ties the columns closer together.
    """
    rows = np.flatnonzero(keep)[:: 1 + keep.sum() // _CHUNK]
    numbers = [column for column in columns if column.kind is Kind.CONTINUOUS]
    samples = {column.name: column.values[rows] for column in numbers}
    skews = {c.name: _skewness(samples[c.name]) for c in numbers if c.transform is Transform.AUTO}
    skewed = {name: normal_scores(samples[name]) for name, skew in skews.items() if skew > SKEWED}

    def looseness(values: dict[str, np.ndarray]) -> float:
        matrix = correlation(np.atleast_2d(np.cov(list(values.values()))))
        return float(np.linalg.slogdet(matrix + 1e-6 * np.eye(len(matrix)))[1])

    helps = bool(skewed) and looseness(samples | skewed) < looseness(samples)
    chosen: dict[str, Transform] = {
        c.name: c.transform for c in numbers if c.transform not in (Transform.AUTO, Transform.NONE)
    }
    for column in numbers:
        if column.transform is Transform.LOG and np.nanmin(column.values) <= 0:
            raise InputError(f"{column.name} has values of 0 or less, so it has no logarithm.")
    # The choice is for the whole table: to reshape one of two related columns bends their relation.
    if helps or np.median([skews[name] for name in skewed] or 0) > VERY_SKEWED:
        chosen |= dict.fromkeys(skewed, Transform.NORMAL_SCORES)
    return chosen


def _skewness(values: np.ndarray) -> float:
    centred = values - values.mean()
    squares = centred * centred
    return abs(squares @ centred / len(values)) / max(squares.mean() ** 1.5, 1e-300)


def normal_scores(values: np.ndarray) -> np.ndarray:
    """The standard normal quantile of each value's mid-rank."""
    _, position, counts = np.unique(values, return_inverse=True, return_counts=True)
    grid = np.linspace(-6, 6, 4001)
    cdf = [math.erfc(-z / math.sqrt(2)) / 2 for z in grid]
    return np.interp((counts.cumsum() - counts / 2) / len(values), cdf, grid)[position]


def correlation(covariance: np.ndarray) -> np.ndarray:
    spread = np.sqrt(covariance.diagonal().clip(min=1e-300))
    return covariance / spread / spread[:, None]


def dependencies(
    data: Design, covariance: np.ndarray
) -> tuple[dict[str, tuple[str, ...]], np.ndarray]:
    """Each column that earlier ones determine, with those that do. And which features are new."""
    rest = correlation(covariance)
    weights, new = np.eye(len(rest)), np.zeros(len(rest), bool)
    constant = np.array([feature.min() == feature.max() for feature in data.features])
    rest[constant], rest[:, constant] = 0, 0
    for k in range(len(rest)):
        if rest[k, k] >= SINGULAR:
            new[k], slopes = True, rest[k + 1 :, k] / rest[k, k]
            weights[k + 1 :] -= np.outer(slopes, weights[k])
            rest[k + 1 :, k + 1 :] -= np.outer(slopes, rest[k, k + 1 :])
    found = {}
    for position in sorted(set(data.owner) - set(data.owner[new])):
        sources = data.owner[(np.abs(weights[data.owner == position]) > 1e-3).any(axis=0)]
        found[data.names[position]] = tuple(
            data.names[k] for k in np.unique(sources) if k != position
        )
    return found, new


def redundancy(name: str, sources: tuple[str, ...]) -> str:
    if sources:
        return f"{name} is collinear with {listed(sources)}"
    return f"{name} has the same value in every complete row"


def moments(
    table: Table, columns: Sequence[Column], *, transformed: bool = True
) -> tuple[Design, np.ndarray]:
    """A design and its covariance, which is of full rank.

    A level that two categories share, such as "not asked", counts for the first of them only.
    """
    data = design(table, columns, transformed=transformed)
    if data.reshaped:
        moments(table, columns, transformed=False)  # Reshaping would hide that one is a sum.
    covariance = data.covariance()
    found, new = dependencies(data, covariance)
    if found:
        groups = "; ".join(redundancy(name, sources) for name, sources in found.items())
        raise Collinear(
            f"Some columns add nothing to others, so no graph can be learned: {groups}. "
            f"Leave out one of each group, for example {listed(found, 30)}."
        )
    data = replace(data, features=tuple(compress(data.features, new)), owner=data.owner[new])
    return data, covariance[np.ix_(new, new)]
