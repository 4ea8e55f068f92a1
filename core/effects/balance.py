"""The two groups that an effect compares, and how alike adjusting makes them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from core.effects.dataset import Dataset, Overlap
from core.regression.encoding import indicator, unit_of
from core.tables import Column, Kind

BINS = 24


@dataclass(frozen=True)
class Trait:
    """A number, or one level of a column, in each group. It is taken over the recorded values."""

    column: str
    level: float | None
    means: tuple[float, ...]
    """For a level, the shares that have it."""
    deviations: tuple[float, ...]
    before: float
    """The standardised difference between the groups, or the correlation with a continuous X."""
    after: float | None
    """The same once adjusted, unless the estimator has no model of the cause."""


@dataclass(frozen=True, eq=False)
class Histogram:
    """Of the propensity, or of the expected value of a continuous cause."""

    edges: np.ndarray
    counts: np.ndarray
    """[group, bin]"""


@dataclass(frozen=True, eq=False)
class Balance:
    split: float | None
    """A continuous cause is split after this value. Otherwise the groups are the contrast's."""
    sizes: tuple[int, ...]
    effective_sizes: tuple[float, ...] | None
    """How many equal rows each group is worth once it is weighted."""
    outcome: Trait
    traits: tuple[Trait, ...]
    overlap: Histogram | None
    outcomes: tuple[tuple[float, int], ...] = ()
    """For each group, the sum of its recorded outcomes, such as its events, and their number."""


def balance(
    dataset: Dataset,
    overlap: Overlap | None,
    outcome: Column,
    covariates: tuple[Column, ...],
    x_unit: float,
) -> Balance:
    x, split = dataset.x, None
    if dataset.discrete:
        groups = x == np.array(dataset.contrast)[:, None]
    else:
        middle = np.quantile(x[x < x.max()], 0.5, method="lower")
        groups, split = np.array([x <= middle, x > middle]), float(middle * x_unit)

    def trait(name: str, level: float | None, raw: np.ndarray) -> Trait:
        unit, recorded = unit_of(raw), ~np.isnan(raw)
        values, members = np.nan_to_num(raw / unit), groups & recorded
        means = _means(values, members * dataset.weights)
        variances = _means((values - means[:, None]) ** 2, members * dataset.weights)
        after = None
        if dataset.discrete:
            spread = np.sqrt(variances.mean()) or 1
            before = np.diff(means).item() / spread
            if overlap and overlap.balancing is not None:
                after = np.diff(_means(values, members * overlap.balancing)).item() / spread
        else:
            before = _correlation(values, x, recorded * dataset.weights)
            if overlap:
                after = _correlation(values, x - overlap.scores, recorded * dataset.weights)
        deviations = unit * np.sqrt(variances)
        return Trait(name, level, tuple(unit * means), tuple(deviations), before, after)

    histogram = effective = None
    if overlap:
        scores = overlap.scores * (1 if dataset.discrete else x_unit)
        edges = np.linspace(0, 1, BINS + 1)
        if not dataset.discrete:
            edges = scores.min() + edges * np.ptp(scores)
        histogram = Histogram(edges, np.array([np.histogram(scores[g], edges)[0] for g in groups]))
    if overlap and overlap.balancing is not None:
        weights = groups * overlap.balancing
        effective = tuple(weights.sum(axis=1) ** 2 / (weights**2).sum(axis=1))
    recorded = ~np.isnan(outcome.values)
    return Balance(
        split,
        tuple(groups.sum(axis=1).tolist()),
        effective,
        trait(outcome.name, None, outcome.values),
        tuple(trait(c.name, *feature) for c in covariates for feature in _features(c)),
        histogram,
        tuple((float(y.sum()), len(y)) for y in (outcome.values[g & recorded] for g in groups)),
    )


def _features(column: Column) -> Iterator[tuple[float | None, np.ndarray]]:
    if column.kind is Kind.CONTINUOUS:
        yield None, column.values
        return
    for level in column.distinct[-1:] if column.kind is Kind.BINARY else column.distinct:
        yield float(level), indicator(column, level)


def _means(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """One for each row of weights. NaN for a group in which nothing was recorded."""
    totals = weights.sum(axis=-1)
    return (weights * values).sum(axis=-1) / np.where(totals > 0, totals, np.nan)


def _correlation(first: np.ndarray, second: np.ndarray, weights: np.ndarray) -> float:
    moments = np.cov(first, second, aweights=weights, bias=True)
    return float(moments[0, 1] / (np.sqrt(moments.diagonal()).prod() or 1))
