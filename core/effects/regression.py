"""Curves by least squares: the debiased one for a continuous X, and the linear fit."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from core.effects.basis import Features, quantile_knots, spline, spline_through
from core.effects.dataset import (
    FEW_VALUES,
    LEAST_PER_LEVEL,
    SINGULAR,
    Dataset,
    Fit,
    Form,
    Overlap,
)
from core.effects.encoding import standardised
from core.effects.nuisance import CrossFitter, response_weights
from core.effects.options import Population, Unsupported
from core.threads import side_by_side

ROWS_A_TERM = 5
FLEXIBLE_TERMS = 16
"""About how many terms the debiased fit has beside the covariates."""
LEAST_SPARE_ROWS = 8
KNOTS = (2, 4, 7, 11, 20, 36)
VALUES_A_PIECE = 3
FEW_BENDS, MANY_BENDS, MANY_ROWS = 4, 12, 8000
"""The knots of the splines in the two predictions, below so many rows and from there on."""
MOST_MODIFIERS, ROWS_A_MODIFIER = 8, 50
TERM_PENALTY = 2
"""Akaike's. Under a harsher one a line wins over a mild curve, and the interval misses."""
LEAST_MODEL_WEIGHT = 0.01
MOST_LEVERAGE = 0.9
THIN, FIXED = 0.1, 1e-3
"""The shares of X's variance, left free by the covariates, at which overlap is thin or absent."""

Controls = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]
"""For some rows: what is adjusted for, and what may change the slope of X."""


def linear(dataset: Dataset, fitter: CrossFitter) -> Fit:
    levels = np.unique(dataset.x)[1:]
    shape = (lambda x: 1.0 * (x[:, None] == levels)) if dataset.discrete else _straight(dataset.x)
    weights = dataset.weights * response_weights(dataset, fitter)
    fit = _least_squares(dataset, weights, [shape], _covariates_alone(dataset))
    return replace(fit, form=Form.BY_VALUE if dataset.discrete else Form.LINE)


def debiased(dataset: Dataset, fitter: CrossFitter) -> Fit:
    """Partialling out, with a spline in X.

    The controls include cross-fitted E[X | Z] and E[Y | Z]. What confounding is left is then the
    product of the errors of the two, and not the error of either.
    """
    x, covariates, rows = dataset.x, dataset.covariates, int(dataset.observed.sum())
    weights = dataset.weights * response_weights(dataset, fitter)
    roomy = rows >= ROWS_A_TERM * (covariates.shape[1] + FLEXIBLE_TERMS)
    form, shapes = _shapes(dataset, roomy)
    if not (roomy and covariates.size):
        fit = _least_squares(dataset, weights, shapes, _covariates_alone(dataset))
        return replace(fit, form=form, flexible=roomy)

    expected = fitter.predict("cause", covariates, x)
    outcomes = fitter.predict("outcome", covariates, dataset.y)
    summaries = np.c_[standardised(expected), standardised(outcomes)]
    bends = [
        spline(column, FEW_BENDS if rows < MANY_ROWS else MANY_BENDS) for column in summaries.T
    ]
    few = covariates.shape[1] <= min(MOST_MODIFIERS, rows // ROWS_A_MODIFIER)

    def controls(part: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        own = summaries[part]
        curved = [bend(column) for bend, column in zip(bends, own.T, strict=True)]
        modifiers = np.hstack([own, covariates[part]]) if few else own
        return np.hstack([*curved, covariates[part], modifiers * own[:, :1]]), modifiers

    # When the covariates all but fix X, nobody has a counterpart at another value of it.
    free = np.mean((x - expected) ** 2) / x.var()
    overlap = Overlap(float(free < THIN), {Population.ALL: float(free < FIXED)}, expected)
    return replace(_least_squares(dataset, weights, shapes, controls), overlap=overlap, form=form)


def _covariates_alone(dataset: Dataset) -> Controls:
    return lambda rows: (dataset.covariates[rows], np.zeros((len(rows), 0)))


def _straight(x: np.ndarray) -> Features:
    centre, spread = x.mean(), x.std()
    return lambda new: (new[:, None] - centre) / spread


def _shapes(dataset: Dataset, roomy: bool) -> tuple[Form, list[Features]]:
    """The rival forms of the curve."""
    x, y = dataset.x[dataset.observed], dataset.y[dataset.observed]
    values, counts = np.unique(x, return_counts=True)
    common = values[counts >= LEAST_PER_LEVEL]
    if len(values) <= FEW_VALUES and len(common) > 2:
        return Form.BY_VALUE, [spline_through(np.union1d(common, values[[0, -1]]), degree=1)]
    # More rows narrow the band, so the splines must get finer to keep their own error inside it.
    knots = [k for k in KNOTS if roomy and k + 2 < len(values) and k**3 < len(x)]
    places = dict.fromkeys(_spaced_knots(x, values, k) for k in knots)
    splines = [spline_through(np.array(each), degree=3) for each in places]
    if not splines:
        return Form.LINE, [_straight(x)]
    # A probability can't go straight for long, and a slight bend is easily mistaken for none.
    return Form.SPLINES, splines if len(np.unique(y)) == 2 else [_straight(x), *splines]


def _spaced_knots(x: np.ndarray, values: np.ndarray, count: int) -> tuple[float, ...]:
    """At X's quantiles, less those that ties crowd: a spline would swing between them."""
    knots = [values[0]]
    for knot in quantile_knots(x, count)[1:-1]:
        last, here = np.searchsorted(values, [knots[-1], knot])
        if min(here - last, len(values) - 1 - here) >= VALUES_A_PIECE:
            knots.append(knot)
    return (*knots, values[-1])


def _least_squares(
    dataset: Dataset, weights: np.ndarray, shapes: list[Features], controls: Controls
) -> Fit:
    """Regress Y on the controls, X times the modifiers, and a shape of X.

    The shapes are averaged by how well they fit, and their spread is added to the variance. To
    pick one would hide that the choice was uncertain, and make the interval too narrow.
    """
    x, points, slope = dataset.x, dataset.points, _straight(dataset.x)
    level = np.nanmean(dataset.y)
    y = np.nan_to_num(dataset.y - level)
    share = dataset.weights * dataset.members(dataset.population)
    share /= share.sum()

    def terms(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The terms that all shapes share, and the same before X scales the modifiers."""
        fixed, modifiers = controls(rows)
        ones = np.ones(len(rows))
        return np.c_[ones, fixed, modifiers * slope(x[rows])], np.c_[ones, fixed, modifiers]

    def moments(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        shared, own = terms(rows)
        block = np.hstack([shared, *(shape(x[rows]) for shape in shapes), y[rows, None]])
        block *= np.sqrt(weights[rows, None])
        return block.T @ block, share[rows] @ own

    parts = dataset.chunks()
    gram, centre = (np.sum(each, 0) for each in zip(*side_by_side(moments, parts), strict=True))
    widths = [shape(points).shape[1] for shape in shapes]
    models = _plausible_models(gram, widths, weights.sum() ** 2 / (weights @ weights))
    recorded = int(dataset.observed.sum())
    if (spare := recorded - max(model.rank for model in models)) < LEAST_SPARE_ROWS:
        raise Unsupported(f"{recorded} rows are too few to adjust for so many variables.")

    # Setting X leaves each row's own terms as they are, but for scaling its modifiers.
    modifiers = controls(np.arange(1))[1].shape[1]
    unscaled = np.ones((len(points), len(centre) - modifiers))
    scaling = np.c_[unscaled, slope(points).repeat(modifiers, axis=1)]
    gradients = [np.hstack([scaling * centre, shapes[model.shape](points)]) for model in models]
    curves = np.array([g @ model.beta for g, model in zip(gradients, models, strict=True)])
    _require_estimable(dataset, models[0], gradients[0])

    def sandwich(rows: np.ndarray) -> np.ndarray:
        shared, own = terms(rows)
        total = np.zeros((len(points), len(points)))
        for model, gradient in zip(models, gradients, strict=True):
            block = np.hstack([shared, shapes[model.shape](x[rows])])
            pull = weights[rows, None] * (block @ model.inverse)
            residuals = y[rows] - block @ model.beta
            if dataset.clusters is None:  # HC3
                residuals /= 1 - (pull * block).sum(axis=1).clip(max=MOST_LEVERAGE)
            else:  # CR1
                residuals *= np.sqrt((recorded - 1) / spare)
            fitting = (pull * residuals[:, None]) @ gradient.T
            sampling = (share[rows, None] * (own - centre)) @ (
                scaling * model.beta[: len(centre)]
            ).T
            total += model.weight * dataset.covariance(fitting + sampling, rows)
        return total

    credence = np.array([model.weight for model in models])
    means = credence @ curves
    disagreement = (credence * (curves - means).T) @ (curves - means)
    covariance = sum(side_by_side(sandwich, parts), disagreement)
    freedom = min(spare, dataset.units - 1)
    return Fit(means + level, covariance, freedom, dataset.population or Population.ALL)


class _Model(NamedTuple):
    """A fit on the shared terms and one of the shapes."""

    weight: float
    shape: int
    beta: np.ndarray
    inverse: np.ndarray
    projection: np.ndarray
    """Onto the combinations of terms that the rows say something about."""

    @property
    def rank(self) -> int:
        return round(self.projection.trace())


def _plausible_models(gram: np.ndarray, widths: list[int], rows: float) -> list[_Model]:
    """One for each shape, whose terms come last in `gram` before Y, unless its weight is tiny."""
    shared = len(gram) - 1 - sum(widths)
    fits, criteria = [], []
    for shape, (start, end) in enumerate(pairwise(shared + np.cumsum([0, *widths]))):
        used = np.r_[:shared, start:end]
        square = gram[np.ix_(used, used)]
        inverse = np.linalg.pinv(square, SINGULAR, hermitian=True)
        beta = inverse @ gram[used, -1]
        misfit = max(gram[-1, -1] - beta @ gram[used, -1], 1e-300)
        fits.append((shape, beta, inverse, inverse @ square))
        criteria.append(rows * np.log(misfit) + TERM_PENALTY * (end - start))
    weights = np.exp((min(criteria) - np.array(criteria)) / 2)
    weights[weights < LEAST_MODEL_WEIGHT] = 0
    return [_Model(w / weights.sum(), *fit) for w, fit in zip(weights, fits, strict=True) if w]


def _require_estimable(dataset: Dataset, model: _Model, gradient: np.ndarray) -> None:
    """Least squares would quietly share the effect out between X and a copy of it."""
    start, end = dataset.ends
    contrast = gradient[end] - gradient[start]
    if np.linalg.norm(contrast - model.projection @ contrast) > 0.01 * np.linalg.norm(contrast):
        raise Unsupported(
            "The data can't answer this: the variables adjusted for fix the cause, so no row has "
            "a counterpart at another value of it."
        )
