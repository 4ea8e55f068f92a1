"""Multiple imputation by chained equations, with predictive mean matching.

A gap is filled with the value of a row that a regression on everything else finds similar. So
only values that occur are ever filled in, whatever the column's kind or skew.
"""

import numpy as np
from scipy.spatial import KDTree

from core.effects.cohort import Cohort
from core.effects.encoding import encode, owners, standardised

BURN_IN = 3
"""Sweeps before the first imputation, which forget the random start."""
DONORS = 5
MOST_DONORS = 20_000
MATCHED_DIRECTIONS = 3
"""A column of many categories is matched on the directions in which its predictions vary most."""
WAVES = np.arange(2, 7)
"""A number's curves are cosines of its rank, with so many half-waves. The first is a U."""
MATCHED_CURVES = 2
RIDGE = 1.0
"""As much as one row weighs: enough to solve for collinear columns, and too little to bias."""
TIE_BREAK = 1e-6
MOST_RICH_FEATURES, ROWS_A_RICH_FEATURE = 16, 60
"""So many features are also squared and multiplied by X. Of more, only the outcome is."""


class Imputer:
    """A Markov chain over the gaps in a sample's covariates."""

    def __init__(self, cohort: Cohort) -> None:
        dataset = cohort.dataset
        # Left out, X, Y and any instrument or mediator would be unrelated to what is filled in,
        # and stay confounded.
        self._cause = encode([cohort.x], len(dataset.x))
        self._matrix = np.c_[dataset.covariates, standardised(dataset.y)]
        rows, weights = len(dataset.x), standardised(dataset.weights)
        self._design = np.c_[np.ones(rows), weights, self._cause, encode(dataset.auxiliary, rows)]
        width = self._matrix.shape[1]
        roomy = min(MOST_RICH_FEATURES, len(dataset.x) // ROWS_A_RICH_FEATURE)
        self._rich = np.arange(width) if width * self._cause.shape[1] <= roomy else [width - 1]
        self._curved = [k for k in self._rich if len(np.unique(self._matrix[:, k])) > 3]
        owner = owners(cohort.covariates)
        blocks = [np.flatnonzero(owner == position) for position in np.unique(owner)]
        outcome = np.array([width - 1])
        gaps = [(block, np.isnan(self._matrix[:, block[0]])) for block in (*blocks, outcome)]
        self._gaps = [(block, missing) for block, missing in gaps if missing.any()]
        self._started = False

    def draw(self, rng: np.random.Generator) -> np.ndarray:
        """The covariates, with their gaps filled in afresh."""
        if not self._started:
            self._start(rng)
        self._sweep(rng)
        return self._matrix[:, :-1].copy()

    def _start(self, rng: np.random.Generator) -> None:
        for block, missing in self._gaps:
            self._fill(block, missing, rng.choice(np.flatnonzero(~missing), missing.sum()))
        for _ in range(BURN_IN):
            self._sweep(rng)
        self._started = True

    def _sweep(self, rng: np.random.Generator) -> None:
        for block, missing in self._gaps:
            self._fill(block, missing, self._match(block, missing, rng))

    def _fill(self, block: np.ndarray, missing: np.ndarray, donors: np.ndarray) -> None:
        self._matrix[np.ix_(missing, block)] = self._matrix[np.ix_(donors, block)]

    def _match(
        self, block: np.ndarray, missing: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        """A donor for each gap. Resampling the donors carries the regression's own uncertainty."""
        known = np.flatnonzero(~missing)
        donors = rng.choice(known, min(len(known), MOST_DONORS))
        resample = self._predictors(donors, block)
        recipients = self._predictors(np.flatnonzero(missing), block)
        slopes = _likeness(resample, self._matrix[np.ix_(donors, block)])

        def predicted(rows: np.ndarray) -> np.ndarray:
            values = rows @ slopes
            return values + rng.normal(0, TIE_BREAK, values.shape)

        ranks = range(1, min(DONORS, len(donors)) + 1)
        nearest = KDTree(predicted(resample)).query(predicted(recipients), ranks)[1]
        return donors[rng.permuted(nearest, axis=1)[:, 0]]

    def _predictors(self, rows: np.ndarray, block: np.ndarray) -> np.ndarray:
        """Without products with X, the rows filled in would all seem to have the same effect."""
        values = self._matrix[rows]
        values[:, block] = 0
        squares = values[:, self._curved] ** 2
        rich = np.c_[values[:, self._rich], squares]
        products = (rich * cause[:, None] for cause in self._cause[rows].T)
        return np.hstack([self._design[rows], values, squares, *products])


def _likeness(predictors: np.ndarray, known: np.ndarray) -> np.ndarray:
    """[predictor, direction]: the predictions on which rows are matched.

    A number may act through a U or a plateau, and then nothing predicts the number itself. So it
    is also matched on those of its curves that are predicted better than by chance.
    """
    gram = predictors.T @ predictors

    def directions(targets: np.ndarray, most: int, least: float = -np.inf) -> np.ndarray:
        slopes = np.linalg.solve(gram + RIDGE * np.eye(len(gram)), predictors.T @ targets)
        explained, axes = np.linalg.eigh(slopes.T @ gram @ slopes)
        return slopes @ axes[:, explained > least][:, -most:]

    trend = directions(known, MATCHED_DIRECTIONS)
    _, position, counts = np.unique(known[:, 0], return_inverse=True, return_counts=True)
    if len(counts) <= 2:
        return trend
    shares = (counts.cumsum() - counts / 2) / len(known)
    curves = np.sqrt(2) * np.cos(np.pi * np.outer(shares, WAVES))[position]
    # The edge of Marchenko and Pastur's law, doubled because the donors are a resample.
    chance = 2 * (np.sqrt(len(gram)) + np.sqrt(len(WAVES))) ** 2
    return np.c_[trend, directions(curves - curves.mean(axis=0), MATCHED_CURVES, chance)]
