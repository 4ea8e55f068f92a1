"""The curve by least squares: Y = f(X) + X·θᵀv(Z) + g(Z) + noise, averaged over the rows' Z.

The debiased fit is Robinson's partialling out, with a spline for f. Both g and the modifiers v hold
cross-fitted E[X | Z] and E[Y | Z], so what confounding is left is the product of their errors.
The linear fit has a line or a term for each level for f, the covariates for g, and no modifiers.
"""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from core.effects.dataset import (
    FEW_VALUES,
    FIXED,
    LEAST_PER_LEVEL,
    LEAST_SPARE_ROWS,
    MOST_MODIFIERS,
    Dataset,
    Fit,
    Form,
    Overlap,
)
from core.effects.nuisance import CrossFitter, response_weights
from core.effects.options import Population, Unsupported
from core.regression.basis import Spline
from core.regression.encoding import standardised
from core.regression.least_squares import gram, influence, whitening
from core.threads import side_by_side

ROWS_A_TERM = 5
FLEXIBLE_TERMS = 16
"""About how many terms the splines add. Without rows for them, the predictions enter as lines."""
KNOTS = (2, 4, 7, 11, 20, 36)
"""The rival splines in X, each with nearly twice the pieces of the last."""
VALUES_A_PIECE = 3
"""A cubic piece over fewer distinct values would swing between them."""
FEW_KNOTS, MANY_KNOTS, MANY_ROWS = 4, 12, 8000
"""For the splines in the two predictions, below so many rows and from there on."""
ROWS_A_MODIFIER = 50
"""A covariate modifies the slope by itself only with so many rows for each, as that adds noise."""
LEAST_AKAIKE_WEIGHT = 0.01
"""A rival with less is dropped, which saves a pass over the rows."""
THIN = 0.1
"""Overlap is thin if the covariates leave less than this share of X's variance."""

Terms = Callable[[np.ndarray], np.ndarray]
Controls = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]
"""For some rows: the terms of g, and the modifiers."""


def linear(dataset: Dataset, fitter: CrossFitter) -> Fit:
    weights = dataset.weights * response_weights(dataset, fitter)
    fit = _least_squares(dataset, weights, [dataset.cause_terms], _covariates_alone(dataset))
    return replace(fit, form=Form.BY_VALUE if dataset.discrete else Form.LINE)


def debiased(dataset: Dataset, fitter: CrossFitter) -> Fit:
    x, covariates = dataset.x, dataset.covariates
    rows = min(int(dataset.observed.sum()), dataset.assignments)
    weights = dataset.weights * response_weights(dataset, fitter)
    form, shapes = _shapes(dataset)
    if not covariates.size:
        return replace(
            _least_squares(dataset, weights, shapes, _covariates_alone(dataset)), form=form
        )

    targets = {"cause": x, "outcome": dataset.y}
    expected, outcomes = side_by_side(lambda k: fitter.predict(k, covariates, targets[k]), targets)
    summaries = standardised(np.array([expected, outcomes])).T
    roomy = rows >= ROWS_A_TERM * (covariates.shape[1] + FLEXIBLE_TERMS)
    knots = FEW_KNOTS if rows < MANY_ROWS else MANY_KNOTS
    splines = [Spline.at_quantiles(column, knots) for column in summaries.T]
    few = covariates.shape[1] <= min(MOST_MODIFIERS, rows // ROWS_A_MODIFIER)

    def controls(part: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        own = summaries[part]
        curved = [spline(column) for spline, column in zip(splines, own.T, strict=True)]
        modifiers = np.hstack([own, covariates[part]]) if few else own
        return np.hstack(
            [*(curved if roomy else [own]), covariates[part], modifiers * own[:, :1]]
        ), modifiers

    # When the covariates all but fix X, nobody has a counterpart at another value of it.
    free = np.mean((x - expected) ** 2) / x.var()
    overlap = Overlap(float(free < THIN), {Population.ALL: float(free < FIXED)}, expected)
    return replace(_least_squares(dataset, weights, shapes, controls), overlap=overlap, form=form)


def _covariates_alone(dataset: Dataset) -> Controls:
    return lambda rows: (dataset.covariates[rows], np.zeros((len(rows), 0)))


def _shapes(dataset: Dataset) -> tuple[Form, list[Terms]]:
    """The rival forms of f."""
    x, y = dataset.x[dataset.observed], dataset.y[dataset.observed]
    values, counts = np.unique(x, return_counts=True)
    common = values[counts >= LEAST_PER_LEVEL]
    if len(values) <= FEW_VALUES and len(common) > 2:
        return Form.BY_VALUE, [Spline(np.union1d(common, values[[0, -1]]), degree=1)]
    # More rows narrow the band, so the splines must get finer to keep their own error inside it.
    finest = max(min(len(x), dataset.assignments) ** (1 / 3), FEW_KNOTS)
    sizes = [k for k in KNOTS if k + 2 < len(values) and k <= finest]
    places = dict.fromkeys(_spaced_knots(x, values, size) for size in sizes)
    splines: list[Terms] = [Spline(np.array(knots)) for knots in places]
    if not splines:
        return Form.LINE, [dataset.cause_terms]
    # A probability can't go straight for long, and a slight curve is easily mistaken for none.
    return Form.SPLINES, splines if len(np.unique(y)) == 2 else [dataset.cause_terms, *splines]


def _spaced_knots(x: np.ndarray, values: np.ndarray, count: int) -> tuple[float, ...]:
    """At X's quantiles, less those that ties crowd."""
    knots = [values[0]]
    for knot in Spline.at_quantiles(x, count).knots[1:-1]:
        last, here = np.searchsorted(values, [knots[-1], knot])
        if min(here - last, len(values) - 1 - here) >= VALUES_A_PIECE:
            knots.append(knot)
    return (*knots, values[-1])


def _least_squares(
    dataset: Dataset, weights: np.ndarray, shapes: list[Terms], controls: Controls
) -> Fit:
    """The shapes are averaged by Akaike weights, and their spread is added to the variance.

    To pick one would hide that the choice was uncertain (Buckland, Burnham and Augustin).
    """
    x, points, level = dataset.x, dataset.points, np.nanmean(dataset.y)
    y, slope = np.nan_to_num(dataset.y - level), (x - x.mean()) / x.std()
    share = dataset.weights * dataset.members(dataset.population)
    share /= share.sum()

    def terms(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The terms that all shapes share, and the same before X scales the modifiers."""
        fixed, modifiers = controls(rows)
        ones = np.ones(len(rows))
        return np.c_[ones, fixed, modifiers * slope[rows, None]], np.c_[ones, fixed, modifiers]

    def moments(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        shared, own = terms(rows)
        block = np.hstack([shared, *(shape(x[rows]) for shape in shapes), y[rows, None]])
        return gram(block, weights[rows]), share[rows] @ own

    parts = dataset.chunks()
    products, centre = (np.sum(each, 0) for each in zip(*side_by_side(moments, parts), strict=True))
    widths = [shape(points).shape[1] for shape in shapes]
    rivals = _rivals(products, widths, weights.sum() ** 2 / (weights @ weights))
    recorded = int(dataset.observed.sum())
    if (spare := recorded - max(rival.root.shape[1] for rival in rivals)) < LEAST_SPARE_ROWS:
        raise Unsupported(f"{recorded} rows are too few to adjust for so many variables.")

    # Setting X leaves each row's own terms as they are, but for scaling its modifiers.
    scaling = np.ones((len(points), len(centre)))
    first_modifier = len(centre) - controls(np.arange(1))[1].shape[1]
    scaling[:, first_modifier:] = (points[:, None] - x.mean()) / x.std()
    gradients = [np.hstack([scaling * centre, shapes[rival.shape](points)]) for rival in rivals]
    curves = np.array([g @ rival.beta for g, rival in zip(gradients, rivals, strict=True)])
    _require_estimable(rivals[0], np.subtract(*gradients[0][list(dataset.ends)]))

    def jackknife(rows: np.ndarray) -> np.ndarray:
        shared, own = terms(rows)
        clusters = None if dataset.clusters is None else dataset.clusters[rows]
        total = np.zeros((len(points), len(points)))
        for rival, gradient in zip(rivals, gradients, strict=True):
            block = np.hstack([shared, shapes[rival.shape](x[rows])])
            errors = y[rows] - block @ rival.beta
            fitting = influence(block, errors, weights[rows], clusters, rival.root) @ gradient.T
            averaging = (own - centre) @ (scaling * rival.beta[: len(centre)]).T
            total += rival.weight * dataset.covariance(
                fitting + share[rows, None] * averaging, rows
            )
        return total

    credence = np.array([rival.weight for rival in rivals])
    means = credence @ curves
    covariance = sum(side_by_side(jackknife, parts), gram(curves - means, credence))
    freedom = spare if dataset.clusters is None else dataset.freedom
    population = dataset.population or Population.ALL
    sizes = dataset.group_sizes(weights)
    return Fit(means + level, covariance, freedom, population, sizes=sizes)


class _Rival(NamedTuple):
    """A fit on the shared terms and one of the shapes."""

    weight: float
    shape: int
    beta: np.ndarray
    root: np.ndarray
    """The whitening of its terms."""


def _rivals(products: np.ndarray, widths: list[int], rows: float) -> list[_Rival]:
    """One for each shape, whose terms come last in the Gram matrix before Y, unless it fits ill."""
    shared = len(products) - 1 - sum(widths)
    fits, criteria = [], []
    for shape, (start, end) in enumerate(pairwise(shared + np.cumsum([0, *widths]))):
        used = np.r_[:shared, start:end]
        root = whitening(products[np.ix_(used, used)])
        explained = products[-1, used] @ root
        fits.append((shape, root @ explained, root))
        squares = max(products[-1, -1] - explained @ explained, 1e-300)
        # Akaike's. Under a harsher penalty a line wins over a mild curve, and the interval misses.
        criteria.append(rows * np.log(squares) + 2 * (end - start))
    weights = np.exp((min(criteria) - np.array(criteria)) / 2)
    weights[weights < LEAST_AKAIKE_WEIGHT] = 0
    return [_Rival(w / weights.sum(), *fit) for w, fit in zip(weights, fits, strict=True) if w]


def _require_estimable(rival: _Rival, contrast: np.ndarray) -> None:
    """Least squares would quietly share the effect out between X and a copy of it."""
    spanned = contrast @ (rival.root / np.linalg.norm(rival.root, axis=0))
    if spanned @ spanned < (1 - FIXED) * (contrast @ contrast):
        raise Unsupported(
            "The data can't answer this: the variables adjusted for fix the cause, so no row has "
            "a counterpart at another value of it."
        )
