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
BASE_TO_CASE = 10
"""With so much weight on the exposure, a logistic fit is nearly as precise as Poisson's."""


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
        if np.nanmin(target) == np.nanmax(target):
            return np.full((arms.shape[1] + 1, len(target)), np.nanmin(target))
        rows, weights = self._training_rows(target, arms)
        inflation = self._dataset.design_effect(target[rows], weights, rows)
        examples = Examples(np.c_[inputs[rows], arms[rows]], target[rows], weights, inflation)
        return self._left_out(name, examples, rows, inputs)

    def predict_rate(
        self, name: Hashable, inputs: np.ndarray, events: np.ndarray, exposure: np.ndarray
    ) -> np.ndarray:
        """Each row's events for a unit of exposure, as by Poisson's regression.

        Each row is a 0 weighted by its exposure, and each event a 1 as well, so that the odds are
        the rate: Hanley and Miettinen's case-base sampling.
        """
        rows, weights = self._training_rows(1.0 * events, np.empty((len(inputs), 0)))
        inflation, cases = self._dataset.design_effect(events[rows], weights, rows), events[rows]
        weights = np.r_[BASE_TO_CASE * exposure[rows] * weights, weights[cases]]
        rows, target = np.r_[rows, rows[cases]], np.repeat([0.0, 1.0], [len(rows), cases.sum()])
        examples = Examples(inputs[rows], target, weights, inflation)
        chances = self._left_out(name, examples, rows, inputs)[0].clip(1e-9, 1 - 1e-9)
        return BASE_TO_CASE * chances / (1 - chances)

    def _left_out(
        self, name: Hashable, examples: Examples, rows: np.ndarray, inputs: np.ndarray
    ) -> np.ndarray:
        """[arm, row]. The examples come from these `rows`, and have the arms after the inputs."""
        count, key = examples.inputs.shape[1] - inputs.shape[1], (name, examples.chance)
        if key not in self._models:
            self._models[key] = learn(examples, count)
        model = self._models[key].cross_fitted(examples, self._folds[rows], FOLDS)
        fitted = np.empty((count + 1, len(inputs)))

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
