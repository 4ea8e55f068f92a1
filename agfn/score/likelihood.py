"""The maximum-likelihood fit of a Gaussian model to one district of an ancestral graph.

The likelihood factorises over districts, the components of `<->`. A district's cost is
ln det Ω + tr(Ω⁻¹ S) − k, where Ω is the fitted covariance of its k residuals and S the observed.
Residual iterative conditional fitting (RICF; Drton and Richardson) minimises it: each member in
turn is regressed on its parents and on its spouses' pseudo-variables, Ω⁻¹ times the residuals of
all other members. The members are the variables' responses, and those of one count as spouses.
"""

import math

import numpy as np

from agfn.bits import lowest
from agfn.score.regressors import Regressors, list_regressors
from agfn.space import SPOUSES
from core.compiled import kernel

MOST_ITERATIONS = 5000
CAUTION = 3.0
"""A fit is given up only if this many times the gain still expected would not save it."""

# Planes of the scratch array. Rows of the first four are positions among the members.
RESIDUAL = 0  # each residual as a combination of the features: 1, and minus the coefficients
CROSS = 1  # covariance of the residuals with the features
SCATTER = 2  # covariance of the residuals with each other
PRECISION = 3  # inverse of their fitted covariance
SYSTEM = 4  # covariance of the regressors of one member, with that member last
VECTORS = 5
# Rows of the index array.
OWNERS = 0  # each member's variable
COUNTS = 1  # how many regressors it has
PARTNERS = 2  # the spouses of the member being fitted
INPUTS = 3  # from here on, a row for each member: its regressors, and then its own feature


def scratch(features: int) -> tuple[np.ndarray, np.ndarray]:
    side = features + 1
    return np.zeros((VECTORS + 1, side, side)), np.zeros((INPUTS + side, side), np.int64)


@kernel
def fit_district(
    covariance: np.ndarray,
    regressors: Regressors,
    graph: np.ndarray,
    district: int,
    tolerance: float,
    limit: float,
    work: np.ndarray,
    index: np.ndarray,
) -> tuple[float, bool, int]:
    """The cost, whether the fit converged, and about how many operations it took.

    If the cost can't get under `limit`, it is a lower bound.
    """
    size = _list_members(regressors, graph, district, index)
    work[PRECISION, :size, :size] = 0
    log_determinant = 0.0
    for i in range(size):
        variance = _regress(covariance, i, 0, work, index)
        work[PRECISION, i, i] = 1 / variance
        log_determinant += math.log(variance)
    for i in range(size):
        _update_scatter(i, size, work, index)

    cost, gain = log_determinant, math.inf
    an_iteration = operations = size * (8 * size**2 + 4 * len(covariance) + 100)
    for _ in range(MOST_ITERATIONS):
        operations += an_iteration
        for i in range(size):
            log_determinant += _refit(covariance, graph, i, size, work, index)
        trace = 0.0
        for i in range(size):
            for j in range(size):
                trace += work[PRECISION, i, j] * work[SCATTER, i, j]
        last_cost, last_gain = cost, gain
        cost = log_determinant + trace - size
        gain = last_cost - cost
        if gain <= 1e-3 * tolerance:
            break
        if gain < last_gain < math.inf:
            # Gains shrink geometrically, so their ratio tells how much is still to come.
            to_come = gain / (1 - gain / last_gain)
            if to_come < tolerance:
                break
            if cost - CAUTION * to_come > limit:
                return cost - CAUTION * to_come, False, operations
    return cost, True, operations


@kernel
def fit_variable(
    covariance: np.ndarray,
    regressors: Regressors,
    graph: np.ndarray,
    node: int,
    work: np.ndarray,
    index: np.ndarray,
) -> tuple[float, int]:
    """The cost of a district of one variable, and about how many operations it took.

    Each response is regressed on the parents and on those before it.
    """
    inputs, system = index[INPUTS], work[SYSTEM]
    first = last = list_regressors(regressors, graph, node, inputs)
    for response in range(regressors.starts[node], regressors.starts[node + 1]):
        inputs[last] = response
        last += 1
    _load(covariance, inputs, last, 0, system)
    cost = math.log(_factorise(system, last - 1))
    for r in range(first, last - 1):
        cost -= 2 * math.log(system[r, r])
    return cost, 200 + 12 * last**2


@kernel
def _list_members(
    regressors: Regressors, graph: np.ndarray, district: int, index: np.ndarray
) -> int:
    size = 0
    while district:
        node = lowest(district)
        district &= district - 1
        for response in range(regressors.starts[node], regressors.starts[node + 1]):
            count = list_regressors(regressors, graph, node, index[INPUTS + size])
            index[OWNERS, size], index[COUNTS, size] = node, count
            index[INPUTS + size, count] = response
            size += 1
    return size


@kernel
def _regress(
    covariance: np.ndarray, i: int, extra: int, work: np.ndarray, index: np.ndarray
) -> float:
    """Regress member i on `extra` regressors, already in SYSTEM, and on its parents.

    Returns the residual variance. The extra coefficients are left in the first row of VECTORS.
    """
    features, count = index[INPUTS + i], index[COUNTS, i]
    response, inputs = features[count], extra + count
    system, solution = work[SYSTEM], work[VECTORS, 0]
    _load(covariance, features, count + 1, extra, system)
    variance = _factorise(system, inputs)
    for r in range(inputs - 1, -1, -1):
        value = system[inputs, r]
        for c in range(r + 1, inputs):
            value -= system[c, r] * solution[c]
        solution[r] = value * system[r, r]

    work[RESIDUAL, i, response] = 1
    for v in range(len(covariance)):
        work[CROSS, i, v] = covariance[response, v]
    for r in range(extra, inputs):
        parent, weight = features[r - extra], -solution[r]
        work[RESIDUAL, i, parent] = weight
        for v in range(len(covariance)):
            work[CROSS, i, v] += weight * covariance[parent, v]
    return variance


@kernel
def _refit(
    covariance: np.ndarray,
    graph: np.ndarray,
    i: int,
    size: int,
    work: np.ndarray,
    index: np.ndarray,
) -> float:
    """Refit member i with all others held fixed. Returns the change in the log determinant."""
    precision, system, node = work[PRECISION], work[SYSTEM], index[OWNERS, i]
    spouses = graph[SPOUSES, node] | 1 << node
    own = precision[i, i]
    # Taking i out leaves the precision of the others. Their rows for i's spouses define the
    # pseudo-variables, on which a plain regression gives the error covariances.
    partners = 0
    for j in range(size):
        if j != i:
            factor = precision[j, i] / own
            for k in range(size):
                precision[j, k] -= factor * precision[i, k]
            if spouses >> index[OWNERS, j] & 1:
                index[PARTNERS, partners] = j
                partners += 1
    precision[i, :size] = 0

    mixed = work[VECTORS, 1]
    for r in range(partners):
        pseudo = precision[index[PARTNERS, r]]
        for j in range(size):
            mixed[j] = _dot(pseudo, work[SCATTER, j], size)
        for c in range(r + 1):
            system[r, c] = _dot(mixed, precision[index[PARTNERS, c]], size)
        for p in range(index[COUNTS, i] + 1):
            system[partners + p, r] = _dot(pseudo, work[CROSS, :, index[INPUTS + i, p]], size)
    variance = _regress(covariance, i, partners, work, index)
    _update_scatter(i, size, work, index)

    mixed[:size] = 0
    for r in range(partners):
        for j in range(size):
            mixed[j] += work[VECTORS, 0, r] * precision[index[PARTNERS, r], j]
    mixed[i] = -1
    for j in range(size):
        factor = mixed[j] / variance
        for k in range(size):
            precision[j, k] += factor * mixed[k]
    return math.log(variance * own)


@kernel
def _update_scatter(i: int, size: int, work: np.ndarray, index: np.ndarray) -> None:
    for j in range(size):
        total = 0.0
        for p in range(index[COUNTS, i] + 1):
            feature = index[INPUTS + i, p]
            total += work[RESIDUAL, i, feature] * work[CROSS, j, feature]
        work[SCATTER, i, j] = work[SCATTER, j, i] = total


@kernel
def _load(
    covariance: np.ndarray, features: np.ndarray, count: int, start: int, system: np.ndarray
) -> None:
    """Put the covariance of the first `count` features into the system, from row `start`."""
    for r in range(count):
        for c in range(r + 1):
            system[start + r, start + c] = covariance[features[r], features[c]]


@kernel
def _factorise(system: np.ndarray, last: int) -> float:
    """Cholesky in place, with reciprocals on the diagonal. Returns the last residual variance."""
    rest = 0.0
    for r in range(last + 1):
        for c in range(r):
            system[r, c] = (system[r, c] - _dot(system[r], system[c], c)) * system[c, c]
        rest = max(system[r, r] - _dot(system[r], system[r], r), 1e-300)
        if r < last:
            system[r, r] = 1 / math.sqrt(rest)
    return rest


@kernel
def _dot(left: np.ndarray, right: np.ndarray, size: int) -> float:
    total = 0.0
    for k in range(size):
        total += left[k] * right[k]
    return total
