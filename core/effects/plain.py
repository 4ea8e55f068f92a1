"""The paper's plain partial dependence plot. It is only as good as its model, and often biased."""

import numpy as np
from sklearn.base import RegressorMixin, clone
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor

from core.effects.nuisance import MOST_TRAINING_ROWS
from core.effects.problem import Fit, Problem
from core.effects.threads import side_by_side
from core.progress import Progress

RESAMPLES = 20
_AVERAGED_ROWS = 1000


def boosting(problem: Problem, progress: Progress) -> Fit:
    return _bootstrapped(HistGradientBoostingRegressor(random_state=0), problem, progress)


def forest(problem: Problem, progress: Progress) -> Fit:
    model = RandomForestRegressor(50, min_samples_leaf=5, random_state=0)
    return _bootstrapped(model, problem, progress)


def partial_dependence(model: RegressorMixin, problem: Problem, rows: np.ndarray) -> np.ndarray:
    train, averaged = rows[:MOST_TRAINING_ROWS], rows[problem.population[rows]][:_AVERAGED_ROWS]
    model.fit(np.c_[problem.x[train], problem.covariates[train]], problem.y[train])
    others = np.tile(problem.covariates[averaged], (len(problem.points), 1))
    predicted = model.predict(np.c_[problem.points.repeat(len(averaged)), others])
    return predicted.reshape(len(problem.points), -1).mean(axis=1)


def _bootstrapped(model: RegressorMixin, problem: Problem, progress: Progress) -> Fit:
    size = len(problem.x)

    def curve(seed: int) -> np.ndarray:
        rng = np.random.default_rng(seed)
        rows = rng.integers(size, size=size) if seed else rng.permutation(size)
        return partial_dependence(clone(model), problem, rows)

    curves: list[np.ndarray] = []
    for each in side_by_side(curve, range(1 + RESAMPLES)):
        progress("Resampling the plain plot", len(curves) / RESAMPLES)
        curves.append(each)
    return Fit(curves[0], np.cov(curves[1:], rowvar=False))
