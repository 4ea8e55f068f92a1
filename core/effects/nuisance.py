"""Cross-fitted predictions: each row is predicted by a fit that leaves its fold out."""

from collections.abc import Hashable

import numpy as np

from core.effects.dataset import Dataset
from core.regression.learner import Examples, Model, learn
from core.threads import side_by_side

FOLDS = 5
"""As Chernozhukov and others advise."""
MOST_TRAINING_ROWS = 40_000
"""The bias is a product of two models' errors, so they can do with fewer rows than the effect."""
LEAST_RESPONSE = 0.05
"""No row stands in for more than 20 rows that lack an outcome."""


class CrossFitter:
    """Predicts for the rows of one dataset, over one split of them after another.

    A model's form is chosen when its name is first used, and only its coefficients are fitted
    again after that. So a repeat costs a fraction of the first fit.
    """

    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset
        self._models: dict[Hashable, Model] = {}
        self.split(np.random.default_rng(0))

    def split(self, rng: np.random.Generator) -> None:
        """Deal out the clusters, or else the rows at each level of X, evenly among the folds."""
        dataset = self._dataset
        order = rng.permutation(dataset.units)
        if dataset.discrete and dataset.clusters is None:
            order = order[np.argsort(dataset.x[order], kind="stable")]
        folds = np.empty(dataset.units, int)
        folds[order] = np.arange(dataset.units) % FOLDS
        self._folds = folds if dataset.clusters is None else folds[dataset.clusters]
        self.rng = rng

    def predict(self, name: Hashable, inputs: np.ndarray, target: np.ndarray) -> np.ndarray:
        """E[target | inputs] for every row, learned from those whose target is not NaN."""
        return self.predict_at(name, inputs, target, np.empty((len(inputs), 0)))[0]

    def predict_at(
        self, name: Hashable, inputs: np.ndarray, target: np.ndarray, arms: np.ndarray
    ) -> np.ndarray:
        """[arm, row]: the same, had the row been in each arm.

        `arms` is [row, arm], with an indicator for each arm but the first.
        """
        count = arms.shape[1]
        fitted = np.full((count + 1, len(target)), np.nanmin(target))
        if np.nanmin(target) == np.nanmax(target):
            return fitted
        rows, weights = self._training_rows(target, arms)
        inflation = self._dataset.design_effect(target[rows], weights, rows)
        examples = Examples(np.c_[inputs[rows], arms[rows]], target[rows], weights, inflation)
        if name not in self._models:
            self._models[name] = learn(examples, count)
        model = self._models[name].cross_fitted(examples, self._folds[rows], FOLDS)

        def fill(part: np.ndarray) -> None:
            for arm, setting in enumerate(np.eye(count + 1, count, k=-1)):
                by_fold = model.predict(np.c_[inputs[part], np.tile(setting, (len(part), 1))])
                fitted[arm, part] = by_fold[np.arange(len(part)), self._folds[part]]

        list(side_by_side(fill, self._dataset.chunks()))
        return fitted

    def _training_rows(self, target: np.ndarray, arms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Of very many rows, all of a rare arm or event are kept, and the rest are weighted up."""
        rows = np.flatnonzero(~np.isnan(target))
        weights = self._dataset.weights[rows]
        if len(rows) > MOST_TRAINING_ROWS:
            marks = arms[rows] if arms.size else target[rows, None] == 1
            kind = (marks @ np.arange(1, marks.shape[1] + 1)).astype(int)
            sizes = np.bincount(kind)
            share = np.minimum(1, MOST_TRAINING_ROWS / len(sizes) / sizes[kind])
            kept = np.random.default_rng(0).random(len(rows)) < share
            rows, weights = rows[kept], (weights / share)[kept]
        return rows, weights / weights.mean()


def response_weights(dataset: Dataset, fitter: CrossFitter, *others: np.ndarray) -> np.ndarray:
    """1 / P(has an outcome | X, the covariates and the `others`), or 0 for a row without one."""
    if dataset.observed.all():
        return np.ones(len(dataset.y))
    inputs = np.column_stack([dataset.covariates, *others, dataset.cause_terms(dataset.x)])
    chances = fitter.predict("response", inputs, 1.0 * dataset.observed)
    return dataset.observed / chances.clip(min=LEAST_RESPONSE)
