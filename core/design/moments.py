"""The one account of a table that discovery, stability and the sampler all read."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from core.design.covariance import correlation, fit_normal, observed_shares
from core.design.features import Design, Layout, adapted_design
from core.design.redundancy import Redundancy, redundant_among
from core.design.transforms import choose_transforms
from core.errors import InputError
from core.tables import Column, Table, Transform

RIDGE = 1e-7
"""Keeps every regression defined where some features determine another."""


@dataclass(frozen=True, eq=False)
class Moments:
    """It is small and depends on no knowledge, so it can be kept while the knowledge changes."""

    names: tuple[str, ...]
    rows: int
    layout: Layout
    correlation: np.ndarray
    """[feature, feature]"""
    observed: np.ndarray
    """[variable, variable]: the share of a full table's information on the pair that was seen."""
    transforms: dict[str, Transform]
    redundant: tuple[Redundancy, ...]

    @classmethod
    def of(cls, table: Table, spare: Collection[str] = ()) -> Self:
        """Of the columns in use, less the redundant ones that are not in `spare`."""
        redundant = redundant_among(table.used, spare)
        aside = {each.name for each in redundant}
        # By name, so that the order of the columns can't matter.
        names = sorted(column.name for column in table.used if column.name not in aside)
        return replace(cls.of_columns([table[name] for name in names]), redundant=redundant)

    @classmethod
    def of_columns(cls, columns: Sequence[Column]) -> Self:
        rows = len(columns[0].values)
        if rows < len(columns) + 3:
            raise InputError(
                f"There are {rows} rows, which is too few for {len(columns)} variables. "
                "Leave some columns out."
            )
        transforms = choose_transforms(columns)
        design = adapted_design(columns, transforms)
        return cls(
            tuple(column.name for column in columns),
            rows,
            design.layout,
            _regularised(fit_normal(design.features).covariance),
            observed_shares([design.features[first] for first in design.layout.starts[:-1]]),
            transforms,
            (),
        )


def _regularised(covariance: np.ndarray) -> np.ndarray:
    matrix = correlation(covariance) / (1 + RIDGE)
    np.fill_diagonal(matrix, 1)
    return matrix
