"""The effect through the front door, in two steps that no hidden cause of X and Y can bias.

Among rows alike in X and the covariates, the mediators' effect on Y is unconfounded. That gives
each row the outcome that its mediators would bring about in anyone with its covariates. X's effect
on that outcome is unconfounded too, and the usual estimator finds it.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from core.effects.basis import Features, spline
from core.effects.dataset import SINGULAR, Dataset, Fit
from core.effects.encoding import encode, standardised
from core.effects.nuisance import CrossFitter, response_weights
from core.effects.options import Population, Unsupported
from core.effects.regression import FIXED, LEAST_SPARE_ROWS, MOST_LEVERAGE, MOST_MODIFIERS

ROWS_A_TERM = 4
"""With fewer rows than this for each curved term, the first step is linear."""


def fit(
    dataset: Dataset,
    fitter: CrossFitter,
    *,
    back_door: Callable[[Dataset, CrossFitter], Fit],
    linear: bool,
) -> Fit:
    rows = len(dataset.x)
    mediators = encode(dataset.auxiliary, rows)
    informed = replace(dataset, covariates=np.c_[dataset.covariates, mediators])
    weights = dataset.weights * response_weights(informed, fitter)
    shape = _shape_of_cause(dataset, linear=linear)
    controls = np.c_[np.ones(rows), dataset.covariates, shape(dataset.x)]
    _require_free(mediators, controls)
    carried, modified = mediators, np.empty((rows, 0))
    if not linear:
        curved = _curved_terms(dataset, fitter, mediators)
        if sum(terms.shape[1] for terms in (controls, *curved)) * ROWS_A_TERM <= rows:
            carried, modified, bends = curved
            controls = np.c_[controls, bends]

    # The terms that a mediator scales by the row's own X average to zero once X is set.
    products = _products(mediators, modified)
    slopes, influence = _regress(dataset, weights, np.c_[carried, products, controls])
    count = carried.shape[1]
    brought_about = carried @ slopes[:count]
    remainder = np.nan_to_num(dataset.y) - brought_about
    background = np.c_[np.ones(rows), dataset.covariates]
    baseline = background @ _least_squares(background, remainder, weights)
    second = back_door(
        replace(dataset, y=brought_about + baseline, population=Population.ALL), fitter
    )

    # The second step takes the first as known, so add what the first step's errors do to the curve.
    errors = influence[:, :count] @ _shifts(dataset, shape, carried).T
    interaction = slopes[count : count + products.shape[1]].reshape(mediators.shape[1], -1)
    shares = dataset.weights[:, None] / rows
    errors += shares * modified @ (_shifts(dataset, shape, mediators) @ interaction).T
    errors += (weights / weights.sum() * (remainder - baseline))[:, None]
    overlap = second.overlap and replace(
        second.overlap, unmatched={Population.ALL: second.overlap.unmatched[Population.ALL]}
    )
    covariance = second.covariance + dataset.covariance(errors)
    return replace(second, covariance=covariance, overlap=overlap)


def _shape_of_cause(dataset: Dataset, *, linear: bool) -> Features:
    if dataset.discrete:
        return lambda x: 1.0 * (x[:, None] == np.unique(dataset.x)[1:])
    return (lambda x: x[:, None]) if linear else _curve(dataset.x)


def _curve(values: np.ndarray) -> Features:
    """A straight line, and a spline that gets finer with the rows, to keep its error small."""
    bend = spline(values, int(len(values) ** 0.2))
    return lambda new: np.c_[new, bend(new)]


def _curved_terms(
    dataset: Dataset, fitter: CrossFitter, mediators: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """What carries the effect, the part of X that may modify it, and further controls.

    The controls are curves in cross-fitted predictions of the mediators and of Y. What confounding
    is left is then the product of their errors.
    """
    covariates = dataset.covariates
    cause = (
        1.0 * (dataset.x[:, None] == dataset.points[1:]) if dataset.discrete else dataset.x[:, None]
    )
    cause = np.column_stack([standardised(column) for column in cause.T])
    carried = [_curve(m)(m) if len(np.unique(m)) > 2 else m for m in mediators.T]
    if not covariates.size:
        modified = cause - np.average(cause, axis=0, weights=dataset.weights)
        return np.column_stack(carried), modified, np.empty((len(cause), 0))
    expected = np.column_stack(
        [fitter.predict(("usual cause", k), covariates, each) for k, each in enumerate(cause.T)]
    )
    modifiers = np.c_[expected, covariates] if covariates.shape[1] <= MOST_MODIFIERS else expected
    inputs = np.c_[covariates, cause]
    summaries = [
        standardised(fitter.predict(("first step", k), inputs, target))
        for k, target in enumerate([*mediators.T, dataset.y])
    ]
    return (
        np.column_stack([*carried, _products(mediators, modifiers)]),
        cause - expected,
        np.hstack([_curve(summary)(summary) for summary in summaries]),
    )


def _products(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return (a[:, :, None] * b[:, None, :]).reshape(len(a), a.shape[1] * b.shape[1])


def _least_squares(terms: np.ndarray, target: np.ndarray, weights: np.ndarray) -> np.ndarray:
    weighted = terms.T * weights
    return np.linalg.pinv(weighted @ terms, SINGULAR, hermitian=True) @ (weighted @ target)


def _regress(
    dataset: Dataset, weights: np.ndarray, terms: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Y's slopes on the terms, and each row's influence on them, as in the HC3 variance."""
    if dataset.observed.sum() - terms.shape[1] < LEAST_SPARE_ROWS:
        raise Unsupported("The rows are too few for the front door with so many variables.")
    weighted, y = terms * weights[:, None], np.nan_to_num(dataset.y)
    pull = weighted @ np.linalg.pinv(weighted.T @ terms, SINGULAR, hermitian=True)
    slopes = y @ pull
    leverage = (pull * terms).sum(axis=1).clip(max=MOST_LEVERAGE)
    return slopes, pull * ((y - terms @ slopes) / (1 - leverage))[:, None]


def _shifts(dataset: Dataset, shape: Features, terms: np.ndarray) -> np.ndarray:
    """[point, term]: about how far setting X moves each term from its mean."""
    cause = shape(dataset.x)
    design = np.c_[cause, np.ones(len(cause)), dataset.covariates]
    slopes = _least_squares(design, terms, dataset.weights)[: cause.shape[1]]
    return (shape(dataset.points) - np.average(cause, axis=0, weights=dataset.weights)) @ slopes


def _require_free(mediators: np.ndarray, controls: np.ndarray) -> None:
    left = mediators - controls @ _least_squares(controls, mediators, np.ones(len(controls)))
    if not left.size or left.var(axis=0).min() < FIXED:
        raise Unsupported(
            "The data can't answer this: the cause all but fixes a mediator, so the mediator's "
            "own effect can't be told from that of the hidden cause."
        )
