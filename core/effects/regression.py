"""Curves by least squares: the debiased one for a continuous X, and the linear fit."""

from collections.abc import Callable

import numpy as np

from core.effects.nuisance import FOLDS, Features, Predictor, chunks, folds, spline
from core.effects.problem import Fit, Problem
from core.progress import Progress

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
    knots = [k for k in (2, 4, 7, 11) if k + 2 < len(np.unique(x[:5000])) and 25 * k < len(x)]
    shapes = [_straight(x), *(spline(x, k) for k in knots)]
    if not covariates.size:
        return _least_squares(problem, shapes, lambda rows: (covariates[rows], covariates[rows]))

    predictor, expected = Predictor(covariates), np.empty((len(x), 2))
    for done, (train, test) in enumerate(folds(np.zeros(len(x)))):
        progress("Fitting the effect", done / FOLDS)
        expected[test] = np.transpose([predictor.mean(v, train, test) for v in (x, problem.y)])
    free = np.mean((x - expected[:, 0]) ** 2) / x.var()
    expected = (expected - expected.mean(axis=0)) / expected.std(axis=0).clip(min=1e-300)
    bends = [spline(column, 4) for column in expected.T]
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
    """Regress Y on the controls, X times the modifiers, and the shape of X that AIC prefers."""
    x, size, slope = problem.x, len(problem.x), _straight(problem.x)
    y = problem.y - problem.y.mean()

    def terms(rows: np.ndarray, of_x: list[Features]) -> np.ndarray:
        fixed, modifiers = controls(rows)
        curves = (shape(x[rows]) for shape in of_x)
        return np.hstack([np.ones((len(rows), 1)), fixed, modifiers * slope(x[rows]), *curves])

    parts = chunks(np.arange(size))
    gram = sum(block.T @ block for rows in parts for block in [np.c_[terms(rows, shapes), y[rows]]])
    shared = terms(parts[0][:1], []).shape[1]
    edges = shared + np.cumsum([0, *(shape(x[:1]).shape[1] for shape in shapes)])
    options = []
    for shape, start, end in zip(shapes, edges, edges[1:], strict=False):
        used = np.r_[:shared, start:end]
        inverse = np.linalg.pinv(gram[np.ix_(used, used)], 1e-11, hermitian=True)
        beta = inverse @ gram[used, -1]
        misfit = max(gram[-1, -1] - beta @ gram[used, -1], 1e-300)
        options.append((size * np.log(misfit) + 2 * (end - start), shape, inverse, beta))
    _, shape, inverse, beta = min(options, key=lambda option: option[0])

    # Each row's influence on the curve: through the coefficients, and as one of the population.
    meat, sums, products = np.zeros_like(inverse), np.zeros(shared), np.zeros((2, 2))
    first_modifier = shared - controls(parts[0][:1])[1].shape[1]
    for rows in parts:
        block = terms(rows, [shape])
        leverage = ((block @ inverse) * block).sum(axis=1).clip(max=0.9)
        scores = block * ((y[rows] - block @ beta) / np.sqrt(1 - leverage))[:, None]
        meat += scores.T @ scores
        own = np.c_[block[:, :first_modifier], controls(rows)[1]][problem.population[rows]]
        lines = np.add.reduceat(
            np.c_[own * beta[:shared], 0 * own[:, 0]], [0, first_modifier], axis=1
        )
        sums += own.sum(axis=0)
        products += lines.T @ lines

    count, at = problem.population.sum(), slope(problem.points)
    average = np.tile(sums / count, (len(at), 1))
    mean_line = np.add.reduceat(np.r_[average[0] * beta[:shared], 0], [0, first_modifier])
    average[:, first_modifier:] *= at
    gradient, along = np.c_[average, shape(problem.points)], np.c_[np.ones(len(at)), at]
    covariance = gradient @ inverse @ meat @ inverse @ gradient.T
    covariance += along @ (products / count - np.outer(mean_line, mean_line)) @ along.T / count
    return Fit(gradient @ beta + problem.y.mean(), covariance)
