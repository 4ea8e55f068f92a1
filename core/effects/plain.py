"""The paper's plain partial dependence plot. It is only as good as its model, and often biased."""

from copy import deepcopy
from typing import TYPE_CHECKING

import numpy as np

from core.effects.nuisance import MOST_TRAINING_ROWS, CrossFitter, response_weights
from core.effects.options import Population
from core.effects.problem import Fit, Problem
from core.threads import side_by_side

if TYPE_CHECKING:
    from sklearn.base import RegressorMixin

RESAMPLES = 20
AVERAGED_ROWS = 1000


def boosting(problem: Problem, fitter: CrossFitter) -> Fit:
    from sklearn.ensemble import HistGradientBoostingRegressor

    return _bootstrapped(HistGradientBoostingRegressor(random_state=0), problem, fitter)


def forest(problem: Problem, fitter: CrossFitter) -> Fit:
    from sklearn.ensemble import RandomForestRegressor

    model = RandomForestRegressor(50, min_samples_leaf=5, random_state=0)
    return _bootstrapped(model, problem, fitter)


def partial_dependence(
    model: "RegressorMixin", problem: Problem, rows: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    train = rows[problem.observed[rows]][:MOST_TRAINING_ROWS]
    averaged = rows[problem.members(problem.population)[rows]][:AVERAGED_ROWS]
    # Trees take far longer to bin rows that have weights, even if all are 1.
    uneven = weights[train] if np.ptp(weights[train]) else None
    model.fit(np.c_[problem.x[train], problem.covariates[train]], problem.y[train], uneven)
    others = np.tile(problem.covariates[averaged], (len(problem.points), 1))
    predicted = model.predict(np.c_[problem.points.repeat(len(averaged)), others])
    by_point = predicted.reshape(len(problem.points), -1)
    return np.average(by_point, axis=1, weights=problem.weights[averaged])


def _bootstrapped(model: "RegressorMixin", problem: Problem, fitter: CrossFitter) -> Fit:
    weights = problem.weights * response_weights(problem, fitter)
    rows = np.arange(len(problem.x))
    units = rows if problem.clusters is None else problem.clusters

    def resampled(rng: np.random.Generator) -> np.ndarray:
        draws = np.bincount(rng.integers(problem.units, size=problem.units), None, problem.units)
        resample = rng.permutation(rows.repeat(draws[units]))
        return partial_dependence(deepcopy(model), problem, resample, weights)

    curves = list(side_by_side(resampled, fitter.rng.spawn(RESAMPLES)))
    means = partial_dependence(model, problem, rows, weights)
    freedom = min(RESAMPLES, problem.units) - 1
    return Fit(means, np.cov(curves, rowvar=False), freedom, problem.population or Population.ALL)
