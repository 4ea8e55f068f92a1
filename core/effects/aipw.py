"""Augmented inverse propensity weighting, for a binary or categorical X.

E[Y | do(x)] = mean of m(x, Z) + Σ w (Y − m(x, Z)) over the rows at x, where m is a cross-fitted
model of Y, and w is in proportion to 1 / P(X = x | Z) (Robins, Rotnitzky and Zhao).
"""

import numpy as np
from scipy.special import softmax

from core.effects.dataset import MOST_UNMATCHED, Dataset, Fit, Overlap
from core.effects.nuisance import CrossFitter, response_weights
from core.effects.options import Population
from core.regression.least_squares import MOST_LEVERAGE

THIN = 0.04
"""A row has few counterparts at a level if its propensity is below this share of the usual one."""
FLOOR = THIN / 10
"""Propensities are kept above this share of the usual one."""
LEAST_COUNTERPARTS = 10
"""A stretch in which fewer of a group were expected may lack them by chance."""
CALIBRATION_ROWS = 20
"""In a group that is worth so many rows, and one more a covariate, half an imbalance is mended."""
CALIBRATION_STEPS = 4
"""Newton's steps. The weights start near balance, and any that they reach are valid."""


def debiased(dataset: Dataset, fitter: CrossFitter) -> Fit:
    at = dataset.x == dataset.points[:, None]
    outcomes, chances = _nuisances(dataset, at, fitter)
    start, end = dataset.ends
    usual = at.mean(axis=1, keepdims=True)
    unmatched = _unmatched_by_population(dataset, at, chances)
    covered = (who for who in Population if unmatched[who] <= MOST_UNMATCHED)
    population = dataset.population or next(covered, Population.ALL)

    # The tilt is the population's density over everyone's, given the covariates.
    floored = np.maximum(chances, FLOOR * usual)
    tilt = {
        Population.ALL: np.ones(len(dataset.x)),
        Population.TREATED: floored[end],
        Population.UNTREATED: floored[start],
        Population.OVERLAP: 1 / (1 / floored[start] + 1 / floored[end]),
    }[population]
    inside = tilt if population is Population.OVERLAP else dataset.members(population)
    share = _normalised(dataset.weights * inside)

    # A row's weight turns its own group into a likeness of the population.
    odds = tilt / floored
    weights = _normalised(at * odds * dataset.weights * response_weights(dataset, fitter))
    target = share @ dataset.covariates
    for row, members in zip(weights, at & dataset.observed, strict=True):
        row[members] = _calibrated(row[members], dataset.covariates[members] - target)
    residuals = np.where(at & dataset.observed, dataset.y - outcomes, 0)
    corrections = weights * residuals
    means = (share * outcomes + corrections).sum(axis=1)
    influence = share * (outcomes - means[:, None]) + corrections
    if dataset.clusters is not None:
        # The jackknife: leaving a cluster out moves a weighted mean by its sum / (1 - its weight).
        held = np.array([np.bincount(dataset.clusters, row)[dataset.clusters] for row in weights])
        influence /= 1 - held.clip(max=MOST_LEVERAGE)
    covariance = dataset.covariance(influence.T)

    # Where counterparts are rare, the few rows that would carry huge weights are often missing
    # from the sample, and the variance looks small. So it is at least what those rows would add.
    if population is Population.ALL:
        noise = (residuals**2).sum(axis=1) / (at & dataset.observed).sum(axis=1)
        expected = noise * (share**2 / floored).sum(axis=1)
        covariance += np.diag((expected - (corrections**2).sum(axis=1)).clip(min=0))

    thin = (chances < THIN * usual)[[start, end]].any(axis=0)
    propensity = floored[end] / (floored[start] + floored[end])
    overlap = Overlap(float(share @ thin), unmatched, propensity, weights.sum(axis=0))
    sizes = dataset.group_sizes(weights.sum(axis=0))
    return Fit(means, covariance, dataset.freedom, population, overlap, sizes=sizes)


def _normalised(weights: np.ndarray) -> np.ndarray:
    return weights / weights.sum(axis=-1, keepdims=True)


def _calibrated(weights: np.ndarray, deviations: np.ndarray) -> np.ndarray:
    """A group's weights, tilted until its covariates' means are all but the population's.

    A propensity model is shrunk to predict well, which leaves faint confounders unbalanced. This
    is entropy balancing, held back by a penalty where the group has few rows for its covariates.
    """
    size = deviations.shape[1]
    penalty = (CALIBRATION_ROWS + size) * (weights @ weights)
    logs, slopes = np.log(weights), np.zeros(size)
    for _ in range(CALIBRATION_STEPS if size else 0):
        gap = weights @ deviations
        spread = (weights * deviations.T) @ deviations - np.outer(gap, gap)
        step = np.linalg.solve(spread + penalty * np.eye(size), gap + penalty * slopes)
        slopes -= step / max(1, np.abs(deviations @ step).max())  # An outlier must not run away.
        weights = softmax(logs + deviations @ slopes)
    return weights


def _nuisances(
    dataset: Dataset, at: np.ndarray, fitter: CrossFitter
) -> tuple[np.ndarray, np.ndarray]:
    """[level, row]: the expected outcome at each level, and the chance of being at it."""
    covariates = dataset.covariates
    if not covariates.size:
        counted = _normalised(at * dataset.weights * dataset.observed)
        means, shares = counted @ np.nan_to_num(dataset.y), at @ _normalised(dataset.weights)
        return np.broadcast_to(means[:, None], at.shape), np.broadcast_to(shares[:, None], at.shape)
    target = np.where(at.any(axis=0), dataset.y, np.nan)
    outcomes = fitter.predict_at("outcome", covariates, target, 1.0 * at[1:].T)

    def chance(level: int) -> np.ndarray:
        return fitter.predict(("cause", level), covariates, 1.0 * at[level])

    if len(at) == 2 and at.any(axis=0).all():
        second = chance(1)
        return outcomes, np.array([1 - second, second])
    return outcomes, np.array([chance(level) for level in range(len(at))])


def _unmatched_by_population(
    dataset: Dataset, at: np.ndarray, chances: np.ndarray
) -> dict[Population, float]:
    """For each population, the share that is less likely to be in a group than any member is."""
    beyond = {level: chances[level] < chances[level, at[level]].min() for level in dataset.ends}

    def unmatched(level: int, population: np.ndarray) -> float:
        outside = beyond[level] & population
        # With only a few members, some of the population lies beyond them by chance alone.
        if outside.sum() * at[level].mean() < LEAST_COUNTERPARTS and not apart:
            return 0.0
        return float(np.average(outside, weights=dataset.weights * population))

    start, end = dataset.ends
    shared = min((at[start] & ~beyond[end]).sum(), (at[end] & ~beyond[start]).sum())
    apart = shared == 0
    shares = {
        who: max(unmatched(level, dataset.members(who)) for level in dataset.ends)
        for who in (Population.ALL, Population.TREATED, Population.UNTREATED)
    }
    return shares | {Population.OVERLAP: float(shared < LEAST_COUNTERPARTS)}
