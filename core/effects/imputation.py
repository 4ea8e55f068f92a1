"""Multiple imputation by chained equations, with predictive mean matching.

A gap is filled with the value of a row that a regression on everything else finds similar. So
only values that occur are ever filled in, whatever the column's kind or skew.
"""

import numpy as np

from core.effects.dataset import Dataset
from core.regression.basis import broken_line, products
from core.regression.encoding import encode, standardised
from core.regression.least_squares import gram, orthonormal, residuals, whitening

BURN_IN = 3
"""Sweeps before the first imputation, which forget the random start."""
DONORS = 5
"""A value is borrowed from one of so many nearest rows: van Buuren's default."""
MOST_DONORS = 20_000
"""More would hardly bring the nearest any nearer."""
MOST_PREDICTORS = 30
"""Of more features, those most correlated with the gappy one. Van Buuren finds 15 to 25 enough."""
MATCHED_DIRECTIONS = 3
"""A column of many categories is matched on the directions in which its predictions vary most."""
PIECES = 6
"""A number's curves are lines that may turn between so many equal parts of its values."""
MATCHED_CURVES = 2
TIE_BREAK = 1e-6
"""Noise, so that each of many equal donors has its turn."""
MOST_RICH_FEATURES, ROWS_A_RICH_FEATURE = 16, 60
"""So many features are also squared and multiplied by X. Of more, only the outcome is."""


class Imputer:
    """A Markov chain over the gaps in a dataset's covariates."""

    def __init__(self, dataset: Dataset, owner: np.ndarray) -> None:
        """`owner` gives each feature's column. Those of one column are filled in together."""
        # Left out, X, Y and any instrument or mediator would be unrelated to what is filled in,
        # and stay confounded.
        self._cause = dataset.cause_terms(dataset.x)
        self._matrix = np.c_[dataset.covariates, standardised(dataset.y, np.nan)]
        rows, weights = len(dataset.x), standardised(dataset.weights)
        self._fixed = np.c_[np.ones(rows), weights, self._cause, encode(dataset.auxiliary, rows)]
        if follow_up := dataset.follow_up:  # As White and Royston advise.
            self._fixed = np.c_[self._fixed, follow_up.events, standardised(follow_up.exits)]
        width = self._matrix.shape[1]
        roomy = min(MOST_RICH_FEATURES, len(dataset.x) // ROWS_A_RICH_FEATURE)
        self._rich = np.arange(width) if width * self._cause.shape[1] <= roomy else [width - 1]
        self._curved = [k for k in self._rich if len(np.unique(self._matrix[:, k])) > 3]
        ties = np.abs(gram(np.nan_to_num(self._matrix[:MOST_DONORS])))
        ties[:, -1] = np.inf
        owner = np.append(owner, -1)
        self._gaps = []
        for block in (np.flatnonzero(owner == each) for each in dict.fromkeys(owner)):
            if (missing := np.isnan(self._matrix[:, block[0]])).any():
                ranked = np.argsort(-ties[block].max(axis=0), kind="stable")
                self._gaps.append(
                    (block, missing, ranked[~np.isin(ranked, block)][:MOST_PREDICTORS])
                )
        self._started = False

    def draw(self, rng: np.random.Generator) -> np.ndarray:
        """The covariates, with their gaps filled in afresh."""
        if not self._started:
            for block, missing, _ in self._gaps:
                self._fill(block, missing, rng.choice(np.flatnonzero(~missing), missing.sum()))
        for _ in range(1 if self._started else 1 + BURN_IN):
            for block, missing, others in self._gaps:
                self._fill(block, missing, self._match(block, missing, others, rng))
        self._started = True
        return self._matrix[:, :-1].copy()

    def _fill(self, block: np.ndarray, missing: np.ndarray, donors: np.ndarray) -> None:
        self._matrix[np.ix_(missing, block)] = self._matrix[np.ix_(donors, block)]

    def _match(
        self, block: np.ndarray, missing: np.ndarray, others: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        """A donor for each gap. Resampling the donors carries the regression's own uncertainty."""
        from scipy.spatial import KDTree

        known = np.flatnonzero(~missing)
        donors = rng.choice(known, min(len(known), MOST_DONORS))
        resample = self._predictors(donors, others)
        recipients = self._predictors(np.flatnonzero(missing), others)
        slopes = _likeness(resample, self._matrix[np.ix_(donors, block)])

        def predicted(rows: np.ndarray) -> np.ndarray:
            values = rows @ slopes
            return values + rng.normal(0, TIE_BREAK, values.shape)

        ranks = range(1, min(DONORS, len(donors)) + 1)
        nearest = KDTree(predicted(resample)).query(predicted(recipients), ranks)[1]
        return donors[rng.permuted(nearest, axis=1)[:, 0]]

    def _predictors(self, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        """Without products with X, the rows filled in would all seem to have the same effect."""
        values = self._matrix[np.ix_(rows, others)]
        squares = values[:, np.isin(others, self._curved)] ** 2
        rich = np.c_[values[:, np.isin(others, self._rich)], squares]
        return np.c_[self._fixed[rows], values, squares, products(self._cause[rows], rich)]


def _likeness(predictors: np.ndarray, known: np.ndarray) -> np.ndarray:
    """[predictor, direction]: the predictions on which rows are matched.

    A number may act through a U or a plateau, and then nothing predicts the number itself. So it
    is also matched on those of its curves that are predicted better than by chance.
    """
    root = whitening(gram(predictors))

    def directions(targets: np.ndarray, most: int, least: float = -np.inf) -> np.ndarray:
        """Reduced-rank regression."""
        fitted = root.T @ (predictors.T @ targets)
        explained, axes = np.linalg.eigh(gram(fitted))
        return root @ fitted @ axes[:, explained > least][:, -most:]

    trend, terms = directions(known, MATCHED_DIRECTIONS), broken_line(known[:, 0], PIECES)
    if terms.shape[1] == 1:
        return trend
    curves = residuals(np.c_[np.ones(len(known)), known], terms[:, 1:])
    curves = np.sqrt(len(known)) * orthonormal(curves, len(known))
    # The edge of Marchenko and Pastur's law, doubled because the donors are a resample.
    chance = 2 * (np.sqrt(root.shape[1]) + np.sqrt(curves.shape[1])) ** 2
    return np.c_[trend, directions(curves, MATCHED_CURVES, chance)]
