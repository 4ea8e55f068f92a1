"""Cross-fitted predictions from the covariates: no row is predicted by a model that saw it.

A smooth model goes first, since trees need many rows to follow a strong trend, and what they leave
of one is read as an effect. Boosting then picks up the interactions that it missed.
"""

from collections.abc import Callable

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.preprocessing import SplineTransformer

from core.effects.threads import side_by_side
from core.progress import Progress

FOLDS = 4
MOST_TRAINING_ROWS = 60_000
LEAST_BOOSTING_ROWS = 200
CHUNK = 20_000
_BOOSTING = {
    "learning_rate": 0.3, "max_leaf_nodes": 6, "max_bins": 127, "max_iter": 150, "random_state": 0,
    "early_stopping": True, "n_iter_no_change": 5, "validation_fraction": 0.2,
}  # fmt: skip

Features = Callable[[np.ndarray], np.ndarray]


def chunks(rows: np.ndarray) -> list[np.ndarray]:
    return np.array_split(rows, 1 + len(rows) // CHUNK)


def thinned(values: np.ndarray) -> np.ndarray:
    """Evenly spread rows, since a table may be sorted."""
    return values[:: 1 + len(values) // MOST_TRAINING_ROWS]


def cross_fit(
    strata: np.ndarray, predict: Callable[[np.ndarray, np.ndarray], np.ndarray], progress: Progress
) -> np.ndarray:
    """For each row, what `predict(rows to train on, rows to predict)` gives without seeing it.

    Each stratum is dealt out evenly among the folds, and the rows to train on are shuffled.
    """
    shuffled = np.random.default_rng(0).permutation(len(strata))
    fold = np.empty(len(strata), int)
    fold[shuffled[np.argsort(strata[shuffled], kind="stable")]] = np.arange(len(strata)) % FOLDS

    def hold_out(number: int) -> np.ndarray:
        return predict(shuffled[fold[shuffled] != number], np.flatnonzero(fold == number))

    progress("Fitting the effect", 0)
    parts = []
    for part in side_by_side(hold_out, range(FOLDS)):
        parts.append(part)
        progress("Fitting the effect", len(parts) / (FOLDS + 1))
    result = np.empty((len(strata), *parts[0].shape[1:]))
    result[np.argsort(fold, kind="stable")] = np.concatenate(parts)
    return result


def spline(values: np.ndarray, knots: int, degree: int = 3) -> Features:
    """A basis for smooth functions of one variable, with knots at its quantiles."""
    places = np.unique(np.quantile(thinned(values), np.linspace(0, 1, knots)))
    if len(places) < 2:
        return lambda new: new[:, None]
    basis = SplineTransformer(knots=places[:, None], degree=degree, extrapolation="linear")
    basis.fit(places[:, None])
    return lambda new: basis.transform(new[:, None])


def smooth_features(covariates: np.ndarray) -> Features:
    """The covariates, scaled up so that a penalty spares them; splines; and, if few, products."""
    sample = thinned(covariates)
    curves = {k: spline(v, 5) for k, v in enumerate(sample.T) if len(np.unique(v)) > 6}

    def features(rows: np.ndarray) -> np.ndarray:
        bends = (basis(rows[:, k]) for k, basis in curves.items())
        return np.hstack([30 * rows, 0.3 * _products(rows, 10), *bends])

    return features


def _products(rows: np.ndarray, most_covariates: int) -> np.ndarray:
    left, right = np.triu_indices(rows.shape[1] if rows.shape[1] <= most_covariates else 0, 1)
    return rows[:, left] * rows[:, right]


class Predictor:
    """Of means and of propensities, from one set of covariates."""

    def __init__(self, covariates: np.ndarray) -> None:
        self._covariates = covariates
        self._features = smooth_features(covariates)
        few = len(covariates) <= MOST_TRAINING_ROWS
        self._all_features = self._features(covariates) if few else None

    def mean(self, target: np.ndarray, train: np.ndarray, test: np.ndarray) -> np.ndarray:
        train = train[:MOST_TRAINING_ROWS]
        features = self._smooth(train)
        ridge = RidgeCV(np.logspace(-2, 3, 6)).fit(features, target[train])
        result = np.concatenate([ridge.predict(self._smooth(rows)) for rows in chunks(test)])
        if len(train) >= LEAST_BOOSTING_ROWS:
            rest = target[train] - ridge.predict(features)
            trees = HistGradientBoostingRegressor(**_BOOSTING)
            trees.fit(self._rough(train), rest / (rest.std() or 1))
            # Trees that don't beat the smooth model on held-out rows only add noise.
            if trees.validation_score_[-1] > trees.validation_score_[0]:
                result += rest.std() * trees.predict(self._rough(test))
        return result

    def chances(self, event: np.ndarray, train: np.ndarray, test: np.ndarray) -> np.ndarray:
        """[row, model]: the chance of an event by a logistic model, and by boosting."""
        # Of many rows, all of a rare kind are kept, and the other kind is weighted up.
        kinds = [train[event[train] == kind] for kind in (False, True)]
        kept = [rows[: MOST_TRAINING_ROWS // 2] for rows in kinds]
        factors = np.repeat(
            [len(a) / len(b) for a, b in zip(kinds, kept, strict=True)], list(map(len, kept))
        )
        # Trees take far longer to bin rows that have weights, even if all are 1.
        train, weights = np.concatenate(kept), factors if factors.max() > 1 else None
        logistic = LogisticRegression(C=0.3, solver="newton-cholesky", tol=1e-3)
        logistic.fit(self._smooth(train), event[train], weights)
        smooth = np.concatenate(
            [logistic.predict_proba(self._smooth(r))[:, 1] for r in chunks(test)]
        )
        if min(map(len, kept)) < LEAST_BOOSTING_ROWS // 4:
            return np.c_[smooth, smooth]
        trees = HistGradientBoostingClassifier(l2_regularization=1, **_BOOSTING)
        trees.fit(self._rough(train), event[train], weights)
        return np.c_[smooth, trees.predict_proba(self._rough(test))[:, 1]]

    def _rough(self, rows: np.ndarray) -> np.ndarray:
        """Greedy trees are slow to find a pure interaction, so they are handed the products."""
        return np.hstack([self._covariates[rows], _products(self._covariates[rows], 6)])

    def _smooth(self, rows: np.ndarray) -> np.ndarray:
        if self._all_features is None:
            return self._features(self._covariates[rows])
        return self._all_features[rows]
