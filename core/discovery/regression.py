"""The regression score and its parent search: stepwise selection, from the correlations alone.

Each response of a variable is regressed on its earlier ones and on features of the candidates:
linear terms, curves, products and a category's scores. The cost, summed over the responses, is `n
log(residual variance) + Σ penalties`. With linear terms alone, that is a Gaussian BIC.
"""

import math
from typing import NamedTuple

import numpy as np

from core.compiled import kernel
from core.discovery.penalties import coefficient_prices
from core.features import Moments

LEAST_GAIN = 1e-6
"""The least gain of a step, so that rounding can't make the search cycle among equal graphs."""
TOLERANCE = 1e-5
"""The tolerance for collinearity: the least share of its variance that a new feature must add."""
MOST_REGRESSORS = 150


class Regressions(NamedTuple):
    """The score, and one thread's scratch space for it."""

    correlation: np.ndarray
    starts: np.ndarray
    made_of: np.ndarray
    rows: float
    prices: np.ndarray
    """[response, feature]: the penalty on that coefficient."""
    regressors: np.ndarray
    loadings: np.ndarray
    """[k, feature]: its covariance with the k-th regressor, once those are made orthonormal."""
    inverse: np.ndarray
    """[k, j]: the weight of regressor j in the k-th orthonormal one."""
    variances: np.ndarray
    """[feature]: its residual variance, given the regressors."""
    covariances: np.ndarray
    """[feature]: its residual covariance with the response."""
    taken: np.ndarray
    """[feature]: whether the last choice of parents uses it."""
    work: np.ndarray
    """[1]: the approximate number of operations so far."""


def regressions(moments: Moments, penalty: float) -> Regressions:
    """A linear coefficient costs `penalty`, in units of twice the log-likelihood."""
    width = len(moments.correlation)
    most = max(moments.layout.widths.max(), min(width, moments.rows // 3, MOST_REGRESSORS))
    return Regressions(
        moments.correlation,
        *moments.layout,
        float(moments.rows),
        np.ascontiguousarray(coefficient_prices(moments, penalty)),
        np.zeros(most, np.int64),
        np.zeros((most, width)),
        np.zeros((most, most)),
        np.zeros(width),
        np.zeros(width),
        np.zeros(width, bool),
        np.zeros(1),
    )


@kernel
def choose_parents(
    score: Regressions,
    node: int,
    candidates: np.ndarray,
    required: np.ndarray,
    parents: np.ndarray,
    wanted: np.ndarray,
) -> float:
    """Improve `parents` among the candidates, and return the cost.

    `wanted` is set for the variables that would be taken if they too were candidates.
    """
    first, regressors = score.starts[node], score.regressors
    size = 0
    for other in range(len(parents)):
        if parents[other] and candidates[other] and size < len(regressors):
            regressors[size] = score.starts[other]
            size += 1
        parents[other], wanted[other] = required[other], False

    score.taken[:] = False
    cost = 0.0
    for own in range(score.starts[node + 1] - first):
        response = first + own
        if own:  # A later response starts afresh, from the variable's earlier ones.
            size = own
            for k in range(own):
                regressors[k] = first + k
        size = _stepwise(score, node, response, own, size, candidates, wanted)
        cost += score.rows * math.log(score.variances[response])
        for feature in regressors[own:size]:
            cost += score.prices[response, feature]
            score.taken[feature] = True
            parents[score.made_of[feature, 0]] = parents[score.made_of[feature, 1]] = True
    return cost


@kernel
def _stepwise(
    score: Regressions,
    node: int,
    response: int,
    own: int,
    size: int,
    candidates: np.ndarray,
    wanted: np.ndarray,
) -> int:
    """Add and drop regressors while the cost falls, and return their number. The first `own`
    stay."""
    regressors = score.regressors
    _orthonormalise(score, response, 0, size)
    while True:
        best = _best_addition(score, node, response, candidates, wanted)
        if best >= 0 and size < len(regressors):
            regressors[size] = best
            _append(score, response, size)
            size += 1
            continue
        worst = _best_removal(score, response, own, size)
        if worst < 0:
            return size
        size -= 1
        for k in range(worst, size):
            regressors[k] = regressors[k + 1]
        _orthonormalise(score, response, worst, size)


@kernel
def _best_addition(
    score: Regressions, node: int, response: int, candidates: np.ndarray, wanted: np.ndarray
) -> int:
    """The feature that gains most, or -1. Sets `wanted` where a non-candidate would gain."""
    variances, covariances = score.variances, score.covariances
    rest, best, most = variances[response], -1, LEAST_GAIN
    for feature in range(len(variances)):
        # n x / (1 - x) bounds -n log(1 - x), and rules out most features without a logarithm.
        squared, price = covariances[feature] ** 2, score.prices[response, feature]
        if (score.rows + price) * squared <= price * rest * variances[feature]:
            continue
        a, b = score.made_of[feature, 0], score.made_of[feature, 1]
        if a == node or b == node or variances[feature] < TOLERANCE:
            continue
        explained = min(squared / (variances[feature] * rest), 1 - 1e-12)
        gain = -score.rows * math.log1p(-explained) - price
        if not (candidates[a] and candidates[b]):
            if gain > LEAST_GAIN:
                wanted[a] = wanted[b] = True
        elif gain > most:
            best, most = feature, gain
    score.work[0] += 8 * len(variances)
    return best


@kernel
def _best_removal(score: Regressions, response: int, own: int, size: int) -> int:
    """The position of the regressor whose removal lowers the cost most, or -1 if none does."""
    worst, most = -1, 0.0
    for j in range(own, size):
        slope = spread = 0.0
        for k in range(j, size):
            slope += score.inverse[k, j] * score.loadings[k, response]
            spread += score.inverse[k, j] ** 2
        explained = slope**2 / (spread * score.variances[response])
        gain = score.prices[response, score.regressors[j]] - score.rows * math.log1p(explained)
        if gain > most:
            worst, most = j, gain
    return worst


@kernel
def _orthonormalise(score: Regressions, response: int, kept: int, size: int) -> None:
    """Redo Gram-Schmidt for the first `size` regressors. The first `kept` have not changed."""
    for feature in range(len(score.variances)):
        score.variances[feature] = 1
        score.covariances[feature] = score.correlation[response, feature]
    for k in range(kept):
        _partial_out(score, response, k)
    for k in range(kept, size):
        _append(score, response, k)


@kernel
def _append(score: Regressions, response: int, k: int) -> None:
    """One step of Gram-Schmidt, on all the features at once."""
    new, row, weights = score.regressors[k], score.loadings[k], score.inverse[k]
    scale = 1 / math.sqrt(score.variances[new])
    source = score.correlation[new]
    for feature in range(len(row)):
        row[feature] = scale * source[feature]
    weights[:k], weights[k] = 0, scale
    for j in range(k):
        earlier, slope = score.loadings[j], scale * score.loadings[j, new]
        for feature in range(len(row)):
            row[feature] -= slope * earlier[feature]
        for i in range(j + 1):
            weights[i] -= slope * score.inverse[j, i]
    _partial_out(score, response, k)
    score.work[0] += (k + 3) * (len(row) + k)


@kernel
def _partial_out(score: Regressions, response: int, k: int) -> None:
    row, variances, covariances = score.loadings[k], score.variances, score.covariances
    along = row[response]
    for feature in range(len(row)):
        variances[feature] -= row[feature] * row[feature]
        covariances[feature] -= along * row[feature]
