"""The one account of a table that discovery, stability and the sampler all read."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Self

import numpy as np

from core.design.covariance import correlation, fit_normal, observed_shares
from core.design.encoding import encode_all
from core.design.redundancy import Redundancy, redundant_among
from core.design.transforms import choose_transforms, transformed
from core.errors import InputError, listed
from core.tables import Column, Kind, Table


@dataclass(frozen=True, eq=False)
class Moments:
    """It is small and depends on no knowledge, so it can be kept while the knowledge changes."""

    names: tuple[str, ...]
    rows: int
    correlation: np.ndarray
    owner: np.ndarray
    observed: np.ndarray
    redundant: tuple[Redundancy, ...]
    notes: tuple[str, ...]

    @classmethod
    def of(cls, table: Table, spare: Collection[str] = ()) -> Self:
        """Of the columns in use, less the redundant ones that are not in `spare`."""
        columns, features, owner, redundant, notes = design(table.used, spare)
        first = np.searchsorted(owner, np.arange(len(columns)))
        matrix = correlation(fit_normal(features).covariance)
        return cls(
            tuple(column.name for column in columns),
            table.rows,
            (matrix + 1e-6 * np.eye(len(matrix))) / (1 + 1e-6),
            owner,
            observed_shares([features[k] for k in first]),
            redundant,
            notes,
        )


def design(
    columns: Sequence[Column], spare: Collection[str]
) -> tuple[list[Column], list[np.ndarray], np.ndarray, tuple[Redundancy, ...], tuple[str, ...]]:
    rows = len(columns[0].values)
    if rows < len(columns) + 3:
        raise InputError(
            f"There are {rows} rows, which is too few for {len(columns)} variables. "
            "Leave some columns out."
        )
    redundant = redundant_among(columns, spare)
    aside = {each.name for each in redundant}
    # By name, so that the order of the columns can't matter.
    kept = sorted((c for c in columns if c.name not in aside), key=lambda column: column.name)
    transforms = choose_transforms(kept)
    kept = [
        replace(c, values=transformed(c.values, transforms[c.name])) if c.name in transforms else c
        for c in kept
    ]
    notes = []
    for transform in dict.fromkeys(transforms.values()):
        reshaped = [name for name in transforms if transforms[name] is transform]
        notes.append(
            f"For learning the structure only, took the {transform} of {listed(reshaped)}."
        )
    features, owner = encode_all(kept)
    # A level that only a few rows have would tie its column to any other that is odd in them.
    common = [
        kept[v].kind is not Kind.CATEGORICAL or v not in owner[:k] or np.nansum(feature) >= 5
        for k, (v, feature) in enumerate(zip(owner, features, strict=True))
    ]
    return kept, list(compress(features, common)), owner[common], redundant, tuple(notes)
