"""Cross-fitted predictions: each row is predicted by a fit that leaves its fold out."""

from collections.abc import Hashable

import numpy as np
from scipy.special import expit

from core.effects.dataset import Dataset
from core.effects.learner import Model, Training, fold_coefficients, tune
from core.threads import side_by_side

FOLDS = 5
MOST_TRAINING_ROWS = 40_000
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
        """E[target | inputs] for every row, learned from those whose target is not NaN.

        A target of only 0 and 1 is modelled as a chance.
        """
        return self.predict_at(name, inputs, target, np.empty((len(inputs), 0)))[0]

    def predict_at(
        self, name: Hashable, inputs: np.ndarray, target: np.ndarray, arms: np.ndarray
    ) -> np.ndarray:
        """[arm, row]: the same, had the row been in each arm.

        `arms` is [row, arm], with an indicator for each arm but the first.
        """
        count = arms.shape[1]
        known = target[~np.isnan(target)]
        if known.min() == known.max():
            return np.full((count + 1, len(target)), known[0])
        chance = bool(((known == 0) | (known == 1)).all())
        centre, spread = (0, 1) if chance else (known.mean(), known.std())
        rows, weights = self._training_rows(target, arms if count else target[:, None] * chance)
        values = (target[rows] - centre) / spread
        inflation = self._design_effect(rows, values, weights)
        data = Training(np.c_[inputs[rows], arms[rows]], values, weights, chance, inflation)
        if name not in self._models:
            self._models[name] = tune(data, count)
        model = self._models[name]
        coefficients = fold_coefficients(model, data, self._folds[rows], FOLDS)
        fitted = np.empty((count + 1, len(target)))

        def fill(part: np.ndarray) -> None:
            for arm, setting in enumerate(np.eye(count + 1, count, k=-1)):
                terms = model.basis.terms(np.c_[inputs[part], np.tile(setting, (len(part), 1))])
                by_fold = terms @ coefficients
                fitted[arm, part] = by_fold[np.arange(len(part)), self._folds[part]]

        list(side_by_side(fill, self._dataset.chunks()))
        return expit(fitted) if chance else centre + spread * fitted

    def _training_rows(
        self, target: np.ndarray, kinds: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Of very many rows, all of a rare kind are kept, and common kinds are weighted up."""
        rows = np.flatnonzero(~np.isnan(target))
        weights = self._dataset.weights[rows]
        if len(rows) > MOST_TRAINING_ROWS:
            kind = (kinds[rows] @ np.arange(1, kinds.shape[1] + 1)).astype(int)
            sizes = np.bincount(kind)
            share = np.minimum(1, MOST_TRAINING_ROWS / len(sizes) / sizes[kind])
            kept = np.random.default_rng(0).random(len(rows)) < share
            rows, weights = rows[kept], (weights / share)[kept]
        return rows, weights / weights.mean()

    def _design_effect(self, rows: np.ndarray, values: np.ndarray, weights: np.ndarray) -> float:
        deviations = values - np.average(values, weights=weights)
        variance = self._dataset.covariance((weights * deviations)[:, None], rows).item()
        return max(1.0, variance / (weights @ deviations**2))


def response_weights(dataset: Dataset, fitter: CrossFitter) -> np.ndarray:
    """0 for a row without an outcome. For the others, one over the chance of having one."""
    if dataset.observed.all():
        return np.ones(len(dataset.y))
    cause = dataset.x[:, None] == dataset.points[1:] if dataset.discrete else dataset.x[:, None]
    inputs = np.c_[dataset.covariates, (cause - cause.mean(axis=0)) / cause.std(axis=0)]
    chances = fitter.predict("response", inputs, 1.0 * dataset.observed)
    return dataset.observed / chances.clip(min=LEAST_RESPONSE)
