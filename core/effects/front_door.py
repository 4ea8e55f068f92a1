"""Pearl's front door: E[Y | do(x)] is the mean over Z and M(x) of Σ_u P(X = u | Z) E[Y | M, u, Z].

It takes two steps, which no hidden cause of X and Y can bias. A regression of Y on the mediators M,
given X and the covariates Z, gives the inner sum: the outcome that each row's mediators would bring
about in anyone with its covariates. The back-door estimator then finds X's effect on that.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from core.effects.dataset import FIXED, LEAST_SPARE_ROWS, MOST_MODIFIERS, Dataset, Fit
from core.effects.nuisance import CrossFitter, response_weights
from core.effects.options import Population, Unsupported
from core.regression.basis import Spline, products
from core.regression.encoding import encode, standardised
from core.regression.least_squares import coefficients, influence, residuals

ROWS_A_TERM = 4
"""With fewer rows than this for each curved term, the first step is linear."""


def fit(
    dataset: Dataset,
    fitter: CrossFitter,
    *,
    back_door: Callable[[Dataset, CrossFitter], Fit],
    linear: bool,
) -> Fit:
    rows, y = len(dataset.x), np.nan_to_num(dataset.y)
    mediators = encode(dataset.auxiliary, rows)
    weights = dataset.weights * response_weights(dataset, fitter, mediators)
    shape = dataset.cause_terms if dataset.discrete or linear else curve(dataset.x)
    background, cause = np.c_[np.ones(rows), dataset.covariates], shape(dataset.x)
    controls = np.c_[cause, background]
    if residuals(controls, mediators).var(axis=0).min() < FIXED:
        raise Unsupported(
            "The data can't answer this: the cause all but fixes a mediator, so the mediator's "
            "own effect can't be told from that of the hidden cause."
        )
    carried, surprise, curves = mediators, np.empty((rows, 0)), np.empty((rows, 0))
    if not linear:
        curved = curved_terms(dataset, fitter, mediators)
        if sum(terms.shape[1] for terms in (controls, *curved)) * ROWS_A_TERM <= rows:
            carried, surprise, curves = curved

    # The products of a mediator and the row's own X average to zero once X is set.
    terms = np.c_[carried, products(mediators, surprise), controls, curves]
    if dataset.observed.sum() - terms.shape[1] < LEAST_SPARE_ROWS:
        raise Unsupported("The rows are too few for the front door with so many variables.")
    slopes, count = coefficients(terms, y, weights), carried.shape[1]
    remainder = residuals(background, y - carried @ slopes[:count], weights)
    second = back_door(replace(dataset, y=y - remainder, population=Population.ALL), fitter)

    # The second step takes the first as known, so add the first step's influence on the curve.
    moves = shape(dataset.points) - np.average(cause, axis=0, weights=dataset.weights)

    def shifts(targets: np.ndarray) -> np.ndarray:
        """[point, target]: about how far setting X moves each from its mean."""
        return moves @ coefficients(controls, targets, dataset.weights)[: cause.shape[1]]

    on_slopes = influence(terms, y - terms @ slopes, weights, dataset.clusters)[:, :count]
    interaction = slopes[count:][: mediators.shape[1] * surprise.shape[1]]
    modified = shifts(mediators) @ interaction.reshape(mediators.shape[1], -1)
    errors = on_slopes @ shifts(carried).T + dataset.weights[:, None] / rows * surprise @ modified.T
    errors += (weights / weights.sum() * remainder)[:, None]
    overlap = second.overlap and replace(
        second.overlap, unmatched={Population.ALL: second.overlap.unmatched[Population.ALL]}
    )
    covariance = second.covariance + dataset.covariance(errors)
    return replace(second, covariance=covariance, overlap=overlap)


def curve(values: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """A line, and a spline of n^(1/5) knots: the rate at which its bias and its noise balance."""
    spline = Spline.at_quantiles(values, int(len(values) ** 0.2))
    return lambda new: np.c_[new, spline(new)]


def curved_terms(
    dataset: Dataset, fitter: CrossFitter, mediators: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """What carries the effect, X − E[X | Z] which may modify it, and further controls.

    The controls are curves in cross-fitted predictions of the mediators and of Y. What confounding
    is left is then the product of their errors.
    """
    covariates, cause = dataset.covariates, dataset.cause_terms(dataset.x)
    carried = np.column_stack([curve(m)(m) if len(np.unique(m)) > 2 else m for m in mediators.T])
    if not covariates.size:
        return carried, cause - np.average(cause, 0, dataset.weights), np.empty((len(cause), 0))
    expected = np.column_stack(
        [fitter.predict(("usual cause", k), covariates, each) for k, each in enumerate(cause.T)]
    )
    modifiers = np.c_[expected, covariates] if covariates.shape[1] <= MOST_MODIFIERS else expected
    summaries = [
        standardised(fitter.predict(("first step", k), np.c_[covariates, cause], target))
        for k, target in enumerate([*mediators.T, dataset.y])
    ]
    curves = np.hstack([curve(summary)(summary) for summary in summaries])
    return np.c_[carried, products(mediators, modifiers)], cause - expected, curves
