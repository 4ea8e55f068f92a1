"""Each unit compared with itself: Y = a_unit + b_period + f(X) + Z·θ + noise, by least squares.

Whatever lasts in a unit, measured or not, goes into its a. As in the linear estimator, f is a line,
or has a term for each level.
"""

import numpy as np

from core.effects.dataset import FIXED, LEAST_SPARE_ROWS, Dataset, Fit, Form
from core.effects.nuisance import CrossFitter, response_weights
from core.effects.options import Unsupported
from core.regression.fixed_effects import demeaned
from core.regression.least_squares import coefficients, influence, residuals


def fit(dataset: Dataset, fitter: CrossFitter) -> Fit:
    weights = dataset.weights * response_weights(dataset, fitter)
    share, y = weights / weights.sum(), np.nan_to_num(dataset.y)
    cause = dataset.cause_terms(dataset.x)
    left = demeaned(np.c_[cause, dataset.covariates, y], dataset.fixed_effects, weights)
    terms, target, width = left[:, :-1], left[:, -1], cause.shape[1]

    # Each row pulls on the contrast by what the rest of the model leaves of its cause.
    free = residuals(terms[:, width:], terms[:, :width], weights)
    steps = dataset.cause_terms(dataset.points) - share @ cause
    contrast = np.diff(steps[list(dataset.ends)], axis=0)[0]
    pulls = weights * (free @ np.linalg.pinv((weights * free.T) @ free) @ contrast)
    estimable = np.allclose(pulls @ free, contrast)
    if not estimable or share @ (free**2).sum(axis=1) < FIXED:
        raise Unsupported(
            "The cause never changes within a unit, except with the period or the variables "
            "adjusted for, so no unit can be compared with itself."
        )
    levels = sum(len(np.unique(factor)) for factor in dataset.fixed_effects)
    if dataset.observed.sum() - levels - terms.shape[1] < LEAST_SPARE_ROWS:
        raise Unsupported("Too few units have several rows to compare each with itself.")

    slopes = coefficients(terms, target, weights)
    moves = influence(terms, target - terms @ slopes, weights, dataset.clusters)[:, :width]
    covariance = dataset.covariance(moves @ steps.T + (share * (y - share @ y))[:, None])
    return Fit(
        share @ y + steps @ slopes[:width],
        covariance,
        dataset.freedom_of(pulls),
        form=Form.BY_VALUE if dataset.discrete else Form.LINE,
    )
