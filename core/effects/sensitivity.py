"""How strong a hidden confounder would have to be to explain an effect away."""

import math

import numpy as np

from core.effects.problem import Problem


def robustness_value(problem: Problem) -> float:
    """Cinelli and Hazlett's robustness value, for the linear regression of Y on X and the rest.

    It is the share of what is left unexplained, in both X and Y, that a hidden confounder would
    have to explain to bring the slope to zero.
    """
    rows = problem.observed
    if problem.discrete:
        rows = rows & np.isin(problem.x, problem.contrast)
    data = np.c_[problem.x[rows], problem.y[rows], problem.covariates[rows]]
    moments = np.cov(data, rowvar=False, aweights=problem.weights[rows])
    explained = moments[:2, 2:] @ np.linalg.pinv(moments[2:, 2:], 1e-11, hermitian=True)
    left = moments[:2, :2] - explained @ moments[2:, :2]
    partial = min(left[0, 1] ** 2 / max(left[0, 0] * left[1, 1], 1e-300), 1 - 1e-12)
    strength = partial / (1 - partial)
    return (math.sqrt(strength**2 + 4 * strength) - strength) / 2
