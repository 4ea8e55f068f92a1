"""The one account of a table that discovery, stability and the sampler all read."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from core.errors import InputError
from core.features.covariance import correlation, fit_normal, observed_shares
from core.features.encoding import discretised, mostly_categories
from core.features.matrix import FeatureIndex, FeatureMatrix, adapted_features
from core.features.redundancy import Redundancy, redundancies
from core.features.repeated import moulton_factors, unit_column
from core.features.screening import screened_rows, skewness
from core.features.transforms import choose_transforms
from core.tables import Column, Kind, Table, Transform

RIDGE = 1e-7
"""Keeps every regression defined where some features determine another."""
STRONG_TIE = 0.3
"""Categories are counted if their closest partners explain so much of them, on average. Where
links are fainter they nearly add up, and a regression finds them with far fewer parameters."""
MOST_COUNTED_GAPS = 0.05
"""Counting needs each gap filled with one level, which is harmless only while they are few."""
MOST_COUNTED_ROWS = 50_000


@dataclass(frozen=True)
class Preparation:
    """What was done to a table that its owner should know."""

    transforms: dict[str, Transform] = field(default_factory=dict)
    gaps: tuple[str, ...] = ()
    """The columns that have some, worst first."""
    incomplete_rows: int = 0
    quartered: tuple[str, ...] = ()
    """The numbers that were counted like the categories around them."""
    counted_rows: int | None = None
    """Where a long table of categories was thinned: how many rows were kept."""


@dataclass(frozen=True, eq=False)
class Moments:
    """It is small and depends on no knowledge, so it can be kept while the knowledge changes."""

    names: tuple[str, ...]
    rows: int
    layout: FeatureIndex
    correlation: np.ndarray
    """[feature, feature]"""
    observed: np.ndarray
    """[variable, variable]: the information on the pair, as a share of that in independent rows."""
    skewness: np.ndarray
    """[feature]"""
    codes: np.ndarray | None = None
    """[variable, row]: the levels, if the table is of categories that are better counted."""
    preparation: Preparation = field(default_factory=Preparation)
    redundant: tuple[Redundancy, ...] = ()
    unordered: tuple[str, ...] = ()
    """The categories whose scores have no natural sign."""

    @classmethod
    def of(cls, table: Table, spare: Collection[str] = ()) -> Self:
        """Of the columns in use, less the redundant ones that are not in `spare`."""
        redundant = redundancies(table, spare)
        aside = {each.name for each in redundant}
        # By name, so that the order of the columns can't matter.
        columns = [table[name] for name in sorted({c.name for c in table.used} - aside)]
        moments = replace(cls.of_columns(columns, unit_column(table)), redundant=redundant)
        if not _better_counted(columns, moments):
            return moments
        codes = discretised(columns)[:, screened_rows(table.rows, MOST_COUNTED_ROWS)]
        counted_rows = codes.shape[1] if codes.shape[1] < table.rows else None
        numbers = tuple(column.name for column in columns if column.kind is Kind.CONTINUOUS)
        preparation = replace(moments.preparation, quartered=numbers, counted_rows=counted_rows)
        return replace(moments, codes=np.ascontiguousarray(codes), preparation=preparation)

    @classmethod
    def of_columns(cls, columns: Sequence[Column], unit: Column | None = None) -> Self:
        """`unit` says which rows are of one person, if several can be."""
        require_enough(columns)
        rows, transforms = len(columns[0].values), choose_transforms(columns)
        design = adapted_features(columns, transforms)
        return cls(
            tuple(column.name for column in columns),
            rows,
            design.layout,
            correlation(regularised(fit_normal(design.features).covariance)),
            pair_shares(design, unit),
            np.array([skewness(feature[screened_rows(rows)]) for feature in design.features]),
            preparation=preparation_of(columns, transforms),
            unordered=tuple(
                c.name for c in columns if c.kind is Kind.CATEGORICAL and not c.ordered
            ),
        )

    def resampler(self, table: Table) -> Callable[[np.random.Generator], "Moments"]:
        """A function that gives the moments of a bootstrap resample of the same table."""
        if (codes := self.codes) is not None:
            return lambda rng: replace(self, codes=rng.choice(codes, codes.shape[1], axis=1))
        columns = [table[name] for name in self.names]
        features = adapted_features(columns, self.preparation.transforms).features
        whole = fit_normal(features)

        def resample(rng: np.random.Generator) -> Moments:
            # Smooth weights never drop a row, so a rare level can't vanish and leave a constant.
            fit = fit_normal(features, rng.exponential(size=self.rows), whole)
            return replace(self, correlation=correlation(regularised(fit.covariance)))

        return resample


def has_enough_rows(columns: Sequence[Column]) -> bool:
    """Fisher's z for a correlation given all the other columns needs a few rows to spare."""
    return all(len(column.values) >= len(columns) + 3 for column in columns)


def require_enough(columns: Sequence[Column]) -> None:
    if not columns:
        raise InputError("No column varies, so there is nothing to learn from.")
    if not has_enough_rows(columns):
        raise InputError(
            f"There are {len(columns[0].values)} rows, which is too few for {len(columns)} "
            "variables. Leave some columns out."
        )


def regularised(covariance: np.ndarray) -> np.ndarray:
    return covariance + np.diag((RIDGE * covariance.diagonal()).clip(min=1e-300))


def pair_shares(design: FeatureMatrix, unit: Column | None = None) -> np.ndarray:
    features = [design.features[first] for first in design.layout.starts[:-1]]
    return observed_shares(features) / (moulton_factors(features, unit) if unit else 1)


def preparation_of(columns: Sequence[Column], transforms: dict[str, Transform]) -> Preparation:
    gappy = sorted((column for column in columns if column.missing), key=lambda c: -c.missing)
    incomplete = np.any([np.isnan(column.values) for column in gappy], axis=0)
    return Preparation(transforms, tuple(column.name for column in gappy), int(incomplete.sum()))


def _better_counted(columns: Sequence[Column], moments: Moments) -> bool:
    is_number = np.array([column.kind is Kind.CONTINUOUS for column in columns])
    gaps = np.mean([column.missing for column in columns]) / moments.rows
    if not mostly_categories(columns) or gaps > MOST_COUNTED_GAPS:
        return False
    ties = moments.layout.ties(moments.correlation)[~is_number][:, ~is_number]
    return bool(ties.max(axis=1).mean() > STRONG_TIE)
