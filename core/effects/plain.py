"""The paper's plain partial dependence plot. It is only as good as its model, and often biased."""

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor

from core.effects.nuisance import MOST_TRAINING_ROWS
from core.effects.problem import Fit, Problem
from core.progress import Progress

RESAMPLES = 20
_AVERAGED_ROWS = 1000


def boosting(problem: Problem, progress: Progress) -> Fit:
    return _bootstrapped(HistGradientBoostingRegressor(random_state=0), problem, progress)


def forest(problem: Problem, progress: Progress) -> Fit:
    model = RandomForestRegressor(50, min_samples_leaf=5, random_state=0, n_jobs=-1)
    return _bootstrapped(model, problem, progress)


def partial_dependence(model: RegressorMixin, problem: Problem, rows: np.ndarray) -> np.ndarray:
    train, averaged = rows[:MOST_TRAINING_ROWS], rows[problem.population[rows]][:_AVERAGED_ROWS]
    model.fit(np.c_[problem.x[train], problem.covariates[train]], problem.y[train])
    others = np.tile(problem.covariates[averaged], (len(problem.points), 1))
    predicted = model.predict(np.c_[problem.points.repeat(len(averaged)), others])
    return predicted.reshape(len(problem.points), -1).mean(axis=1)


def _bootstrapped(model: RegressorMixin, problem: Problem, progress: Progress) -> Fit:
    rng, size = np.random.default_rng(0), len(problem.x)
    means, curves = partial_dependence(model, problem, rng.permutation(size)), []
    for done in range(RESAMPLES):
        progress("Resampling the plain plot", done / RESAMPLES)
        curves.append(partial_dependence(model, problem, rng.integers(size, size=size)))
    return Fit(means, np.cov(curves, rowvar=False))
