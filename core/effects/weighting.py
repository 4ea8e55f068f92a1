"""The debiased curve for a binary or categorical X: augmented inverse propensity weighting."""

import numpy as np

from core.effects.nuisance import Predictor, cross_fit
from core.effects.problem import Fit, Problem
from core.progress import Progress

THIN = 0.04
"""A row has few counterparts at a level if its propensity is below this share of the usual one."""


def debiased(problem: Problem, progress: Progress) -> Fit:
    y, inside = problem.y, problem.population
    at = problem.x == problem.points[:, None]
    outcomes, chances = _nuisances(problem, at, progress)
    start, end = (list(problem.points).index(value) for value in problem.contrast)
    usual = at.mean(axis=1, keepdims=True)
    floored = np.maximum(chances, THIN / 10 * usual)

    # A row's weight turns its own group into a likeness of the population.
    odds = (1 if inside.all() else floored[end]) / floored
    weights = at * odds / (at * odds).mean(axis=1, keepdims=True)
    share = inside / inside.mean()
    corrections = weights * (y - outcomes)
    means = (share * outcomes + corrections).mean(axis=1)
    influence = share * (outcomes - means[:, None]) + corrections
    covariance = influence @ influence.T / len(y) ** 2

    # Where counterparts are rare, the few rows that would carry huge weights are often missing
    # from the sample, and the variance looks small. So it is at least what those rows would add.
    noise = (at * (y - outcomes) ** 2).sum(axis=1) / at.sum(axis=1)
    expected = noise * (floored * odds**2).mean(axis=1) / (floored * odds).mean(axis=1) ** 2
    if inside.all():
        covariance += np.diag((expected - (corrections**2).mean(axis=1)).clip(min=0) / len(y))

    return Fit(
        means,
        covariance,
        thin=float((chances < THIN * usual)[[start, end]].any(axis=0)[inside].mean()),
        unmatched=max(_unmatched(chances[level], at[level], inside) for level in (start, end)),
        treated_unmatched=_unmatched(chances[start], at[start], at[end]),
    )


def _nuisances(
    problem: Problem, at: np.ndarray, progress: Progress
) -> tuple[np.ndarray, np.ndarray]:
    """[level, row]: the expected outcome at each level, and the chance of being at it."""
    y, ones = problem.y, np.ones(at.shape)
    if not problem.covariates.size:
        return ones * (at @ y / at.sum(axis=1))[:, None], ones * at.mean(axis=1)[:, None]
    predictor = Predictor(problem.covariates)
    complementary = len(at) == 2 and at.any(axis=0).all()

    def predict(train: np.ndarray, test: np.ndarray) -> np.ndarray:
        """[row, level]: the outcome, and then the chance by each model."""
        found = np.empty((len(test), len(at), 3))
        for level, members in enumerate(at):
            found[:, level, 0] = predictor.mean(y, train[members[train]], test)
            if complementary and level:
                found[:, level, 1:] = 1 - found[:, 0, 1:]
            else:
                found[:, level, 1:] = predictor.chances(members, train, test)
        return found

    predicted = cross_fit(problem.x, predict, progress).swapaxes(0, 1)
    outcomes, rivals = predicted[..., 0], predicted[..., 1:]
    blends = [np.array([1 - share, share]) for share in (0, 0.25, 0.5, 0.75, 1)]
    best = max(blends, key=lambda blend: np.log((rivals[at] @ blend).clip(min=1e-6)).sum())
    return outcomes.clip(y.min(), y.max()) if len(np.unique(y)) == 2 else outcomes, rivals @ best


def _unmatched(chances: np.ndarray, members: np.ndarray, population: np.ndarray) -> float:
    """The share of a population that is less likely to be in a group than any of its members."""
    beyond = population & (chances < chances[members].min())
    # With only a few members, some of the population lies beyond them by chance alone.
    return float(beyond.sum() / population.sum()) if beyond.sum() * members.mean() >= 10 else 0.0
