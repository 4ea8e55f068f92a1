"""The rows that the model learns from, and the few on which it is run."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from core.effects import Design, Unsupported
from core.effects.cautions import Caution, CovariatesImputed
from core.effects.cohort import LEAST_ROWS, canonical_order, cluster_codes, sampling_weights
from core.effects.dataset import Dataset
from core.effects.imputation import Imputer
from core.effects.nuisance import MOST_TRAINING_ROWS
from core.effects.wild_values import tamed, wild_value
from core.model.variables import Variable, decoded, variable_of
from core.regression.encoding import encode, owners
from core.regression.learner import Examples
from core.tables import Column, Table

SUBJECTS = 2000
"""So many rows are run through the model for an estimate."""
DRAWS, PANEL = 64, 24
"""For its error, a panel of a few rows is run through each of so many draws of the model."""
IMPUTATIONS = 8
"""They share out the draws."""

type Values = dict[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class Sample:
    variables: dict[str, Variable]
    imputations: tuple[Values, ...]
    """The columns with their gaps filled in, in several ways. Without gaps there is one."""
    weights: np.ndarray
    """With a mean of 1."""
    clusters: np.ndarray | None
    cautions: tuple[Caution, ...]

    @classmethod
    def of(cls, table: Table, names: Sequence[str], design: Design) -> Self:
        """Of the named columns that vary."""
        usable = table.complete(design.columns)
        usable &= table[design.weights].values != 0 if design.weights else True
        if usable.sum() < LEAST_ROWS:
            raise Unsupported(f"{usable.sum()} rows are too few to fit a model to.")
        names = sorted(names)
        rows = canonical_order(table, tuple(names), np.flatnonzero(usable))[:MOST_TRAINING_ROWS]

        def studied(name: str) -> Column:
            return replace(table[name], values=table[name].values[rows])

        wild = {name: wild_value(table[name], rows) for name in names}
        columns = [tamed(c, wild[c.name]) for c in map(studied, names) if c.varies]
        weights = (
            sampling_weights(studied(design.weights)) if design.weights else np.ones(len(rows))
        )
        cautions: list[Caution] = [replace(each, replaced=True) for each in wild.values() if each]
        if gappy := tuple(column.name for column in columns if column.missing):
            cautions.append(CovariatesImputed(int((~table.complete(gappy)[rows]).sum()), gappy))
        return cls(
            {column.name: variable_of(column) for column in columns},
            tuple(_imputations(columns, weights)),
            weights,
            cluster_codes(studied(design.cluster)) if design.cluster else None,
            tuple(cautions),
        )

    @cached_property
    def units(self) -> np.ndarray:
        """Each row's cluster, or else its own number."""
        return np.arange(len(self.weights)) if self.clusters is None else self.clusters

    def examples(self, inputs: np.ndarray, target: np.ndarray) -> tuple[Examples, np.ndarray]:
        """The rows whose target is not NaN, and a mask of them."""
        rows = ~np.isnan(target)
        weights = self.weights[rows] / self.weights[rows].mean()
        deviations = target[rows] - np.average(target[rows], weights=weights)
        totals = np.bincount(self.units[rows], weights * deviations)
        design_effect = max(1.0, float(totals @ totals / (weights @ deviations**2)))
        return Examples(inputs[rows], target[rows], weights, design_effect), rows

    @cached_property
    def multipliers(self) -> np.ndarray:
        """[row, draw]. All mechanisms share them, so that their errors go together as they do."""
        return np.random.default_rng(0).normal(size=(self.units.max() + 1, DRAWS))[self.units]

    @cached_property
    def subjects(self) -> Values:
        """`SUBJECTS` rows, chosen evenly by weight, and then the panel once for each draw."""
        count = len(self.imputations)
        marks = (np.arange(SUBJECTS) + 0.5) / SUBJECTS * self.weights.sum()
        rows = np.searchsorted(self.weights.cumsum(), marks)
        values = {
            name: np.array([each[name] for each in self.imputations])[rows % count, rows]
            for name in self.variables
        }
        panel = _typical_rows(self.features(values, list(values)), PANEL)
        return {name: np.r_[own, np.tile(own[panel], DRAWS)] for name, own in values.items()}

    def features(self, values: Values, names: Sequence[str]) -> np.ndarray:
        """[row, feature]"""
        empty = np.empty((len(next(iter(values.values()))), 0))
        return np.hstack([empty, *(self.variables[name].features(values[name]) for name in names)])


def _imputations(columns: Sequence[Column], weights: np.ndarray) -> Iterator[Values]:
    if not any(column.missing for column in columns):
        yield {column.name: column.values for column in columns}
        return
    known, owner, none = encode(columns, len(weights)), owners(columns), np.zeros(len(weights))
    # No column is the cause or the outcome here, so all of them are covariates.
    imputer = Imputer(Dataset(none, none, known, True, none[:1], (0, 0), None, weights), owner)
    rng = np.random.default_rng(0)
    for _ in range(IMPUTATIONS):
        filled = imputer.draw(rng)
        yield {
            column.name: decoded(column, known[:, owner == k], filled[:, owner == k]).values
            for k, column in enumerate(columns)
        }


def _typical_rows(features: np.ndarray, count: int) -> np.ndarray:
    """Rows whose means and mean sizes are close to those of all, by Welling's herding."""
    moments = np.c_[features, np.abs(features)]
    moments -= moments.mean(axis=0)
    costs, chosen = (moments**2).sum(axis=1), []
    for _ in range(count):
        chosen.append(row := int(costs.argmin()))
        costs += 2 * moments @ moments[row]
        costs[row] = np.inf
    return np.array(chosen)
