"""Curves by least squares: the debiased one for a continuous X, and the linear fit."""

from collections.abc import Callable
from functools import reduce
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from core.effects.nuisance import Features, Predictor, chunks, cross_fit, spline, thinned
from core.effects.problem import Fit, Problem, Unsupported
from core.effects.threads import side_by_side
from core.progress import Progress

ROWS_A_TERM = 5
TERM_PENALTY = 3
"""Between AIC's 2, which is too wary of a straight line, and BIC's, which misses mild curves."""

Controls = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]
"""For some rows: what is adjusted for, and what may change the slope of X."""


def linear(problem: Problem, progress: Progress) -> Fit:
    def controls(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return problem.covariates[rows], np.zeros((len(rows), 0))

    levels = np.unique(problem.x)[1:]
    shape = (lambda x: 1.0 * (x[:, None] == levels)) if problem.discrete else _straight(problem.x)
    return _least_squares(problem, [shape], controls)


def debiased(problem: Problem, progress: Progress) -> Fit:
    """Partialling out, with a spline in X.

    The controls include cross-fitted E[X | Z] and E[Y | Z]. What confounding is left is then the
    product of the errors of the two, and not the error of either.
    """
    x, covariates = problem.x, problem.covariates
    if len(x) < ROWS_A_TERM * (covariates.shape[1] + 16):
        return linear(problem, progress)  # Too few rows for anything that bends.
    # More rows narrow the band, so the splines must get finer to keep their own error inside it.
    values = len(np.unique(thinned(x)))
    knots = [k for k in (2, 4, 7, 11, 20, 36) if k + 2 < values and k**3 < len(x)]
    shapes = [spline(x, k) for k in knots]
    # A probability can't go straight for long, and a slight bend is easily mistaken for none.
    if not shapes or len(np.unique(thinned(problem.y))) > 2:
        shapes.insert(0, _straight(x))
    if not covariates.size:
        return _least_squares(problem, shapes, lambda rows: (covariates[rows], covariates[rows]))

    predictor = Predictor(covariates)

    def predict(train: np.ndarray, test: np.ndarray) -> np.ndarray:
        return np.transpose([predictor.mean(v, train, test) for v in (x, problem.y)])

    expected = cross_fit(np.zeros(len(x)), predict, progress)
    free = np.mean((x - expected[:, 0]) ** 2) / x.var()
    expected = (expected - expected.mean(axis=0)) / expected.std(axis=0).clip(min=1e-300)
    bends = [spline(column, 4 if len(x) < 8000 else 12) for column in expected.T]
    few = covariates.shape[1] <= min(8, len(x) // 50)

    def controls(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        summaries = expected[rows]
        curved = [bend(column) for bend, column in zip(bends, summaries.T, strict=True)]
        modifiers = np.hstack([summaries, covariates[rows]]) if few else summaries
        return np.hstack([*curved, covariates[rows], modifiers * summaries[:, :1]]), modifiers

    fit = _least_squares(problem, shapes, controls)
    # When the covariates all but fix X, nobody has a counterpart at another value of it.
    return Fit(fit.means, fit.covariance, thin=float(free < 0.1), unmatched=float(free < 1e-3))


def _straight(x: np.ndarray) -> Features:
    centre, spread = x.mean(), x.std()
    return lambda new: (new[:, None] - centre) / spread


def _least_squares(problem: Problem, shapes: list[Features], controls: Controls) -> Fit:
    """Regress Y on the controls, X times the modifiers, and a shape of X.

    The shapes are averaged by how well they fit, and their spread is added to the variance. To
    pick one would hide that the choice was uncertain, and make the interval too narrow.
    """
    x, y, slope = problem.x, problem.y - problem.y.mean(), _straight(problem.x)

    def shared_terms(rows: np.ndarray, fixed: np.ndarray, modifiers: np.ndarray) -> np.ndarray:
        return np.c_[np.ones(len(rows)), fixed, modifiers * slope(x[rows])]

    def squares(rows: np.ndarray) -> np.ndarray:
        curves = (shape(x[rows]) for shape in shapes)
        block = np.hstack([shared_terms(rows, *controls(rows)), *curves, y[rows, None]])
        return block.T @ block

    parts = chunks(np.arange(len(x)))
    widths = [shape(problem.points).shape[1] for shape in shapes]
    models = _plausible_models(reduce(np.add, side_by_side(squares, parts)), widths, len(x))
    if (spare := len(x) - max(model.rank for model in models)) < 8:
        raise Unsupported(f"{len(x)} rows are too few to adjust for so many variables.")

    def spreads(rows: np.ndarray) -> list[np.ndarray]:
        """The moments of the population's own terms, and the meat of each model's sandwich."""
        fixed, modifiers = controls(rows)
        shared = shared_terms(rows, fixed, modifiers)
        own = np.c_[np.ones(len(rows)), fixed, modifiers][problem.population[rows]]
        found = [own.T @ own / problem.population.sum()]
        for model in models:
            block = np.hstack([shared, shapes[model.shape](x[rows])])
            leverage = ((block @ model.inverse) * block).sum(axis=1).clip(max=0.9)
            scores = block * ((y[rows] - block @ model.beta) / (1 - leverage))[:, None]
            found.append(scores.T @ scores)
        return found

    moments, *meats = (
        np.sum(each, axis=0) for each in zip(*side_by_side(spreads, parts), strict=True)
    )
    fixed, modifiers = controls(np.arange(1))

    # Setting X leaves each row's own terms as they are, but for scaling its modifiers.
    centre = moments[0]
    scaling = np.c_[
        np.ones((len(problem.points), 1 + fixed.shape[1])),
        slope(problem.points).repeat(modifiers.shape[1], 1),
    ]
    gradients = [np.hstack([scaling * centre, shapes[m.shape](problem.points)]) for m in models]
    means = sum(m.weight * gradient @ m.beta for m, gradient in zip(models, gradients, strict=True))
    covariance = np.zeros((len(problem.points), len(problem.points)))
    for model, meat, gradient in zip(models, meats, gradients, strict=True):
        pull, per_row = gradient @ model.inverse, scaling * model.beta[: len(centre)]
        sampled = (
            per_row @ (moments - np.outer(centre, centre)) @ per_row.T / problem.population.sum()
        )
        apart = gradient @ model.beta - means
        covariance += model.weight * (pull @ meat @ pull.T + sampled + np.outer(apart, apart))
    # With few rows to spare, this makes the normal interval as wide as Student's.
    return Fit(means + problem.y.mean(), covariance * spare / (spare - 2.3))


class _Model(NamedTuple):
    """A fit on the shared terms and one of the shapes."""

    weight: float
    shape: int
    beta: np.ndarray
    inverse: np.ndarray
    rank: float


def _plausible_models(gram: np.ndarray, widths: list[int], rows: int) -> list[_Model]:
    """One for each shape, whose terms come last in `gram` before Y, unless its weight is tiny."""
    shared = len(gram) - 1 - sum(widths)
    fits, criteria = [], []
    for shape, (start, end) in enumerate(pairwise(shared + np.cumsum([0, *widths]))):
        used = np.r_[:shared, start:end]
        inverse = np.linalg.pinv(square := gram[np.ix_(used, used)], 1e-11, hermitian=True)
        beta = inverse @ gram[used, -1]
        misfit = max(gram[-1, -1] - beta @ gram[used, -1], 1e-300)
        fits.append((shape, beta, inverse, np.vdot(inverse, square)))
        criteria.append(rows * np.log(misfit) + TERM_PENALTY * (end - start))
    weights = np.exp((min(criteria) - np.array(criteria)) / 2)
    weights[weights < 0.01] = 0
    return [_Model(w / weights.sum(), *fit) for w, fit in zip(weights, fits, strict=True) if w]
