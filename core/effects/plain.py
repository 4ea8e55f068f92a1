"""The paper's plain partial dependence plot. It is only as good as its model, and often biased."""

from copy import deepcopy
from typing import TYPE_CHECKING

import numpy as np

from core.effects.dataset import Dataset, Fit
from core.effects.nuisance import MOST_TRAINING_ROWS, CrossFitter, response_weights
from core.effects.options import Population
from core.threads import side_by_side

if TYPE_CHECKING:
    from sklearn.base import RegressorMixin

RESAMPLES = 20
"""Each is a whole fit. Student's t allows for their being few."""
AVERAGED_ROWS = 1000
"""The curve is averaged over so many rows, since each is predicted at every point."""


def boosting(dataset: Dataset, fitter: CrossFitter) -> Fit:
    from sklearn.ensemble import HistGradientBoostingRegressor

    return _bootstrapped(HistGradientBoostingRegressor(random_state=0), dataset, fitter)


def forest(dataset: Dataset, fitter: CrossFitter) -> Fit:
    from sklearn.ensemble import RandomForestRegressor

    model = RandomForestRegressor(50, min_samples_leaf=5, random_state=0)
    return _bootstrapped(model, dataset, fitter)


def partial_dependence(
    model: "RegressorMixin", dataset: Dataset, rows: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    train = rows[dataset.observed[rows]][:MOST_TRAINING_ROWS]
    averaged = rows[dataset.members(dataset.population)[rows]][:AVERAGED_ROWS]
    # Trees take far longer to bin rows that have weights, even if all are 1.
    uneven = weights[train] if np.ptp(weights[train]) else None
    model.fit(np.c_[dataset.x[train], dataset.covariates[train]], dataset.y[train], uneven)
    others = np.tile(dataset.covariates[averaged], (len(dataset.points), 1))
    predicted = model.predict(np.c_[dataset.points.repeat(len(averaged)), others])
    by_point = predicted.reshape(len(dataset.points), -1)
    return np.average(by_point, axis=1, weights=dataset.weights[averaged])


def _bootstrapped(model: "RegressorMixin", dataset: Dataset, fitter: CrossFitter) -> Fit:
    weights = dataset.weights * response_weights(dataset, fitter)
    rows = np.arange(len(dataset.x))
    units = rows if dataset.clusters is None else dataset.clusters

    def resampled(rng: np.random.Generator) -> np.ndarray:
        draws = np.bincount(rng.integers(dataset.units, size=dataset.units), None, dataset.units)
        resample = rng.permutation(rows.repeat(draws[units]))
        return partial_dependence(deepcopy(model), dataset, resample, weights)

    curves = list(side_by_side(resampled, fitter.rng.spawn(RESAMPLES)))
    means = partial_dependence(model, dataset, rows, weights)
    freedom = min(RESAMPLES, dataset.units) - 1
    population, sizes = dataset.population or Population.ALL, dataset.group_sizes(weights)
    return Fit(means, np.cov(curves, rowvar=False), freedom, population, sizes=sizes)
