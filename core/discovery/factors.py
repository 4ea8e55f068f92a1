"""Whether factor analysis explains a table better than a dense graph does, by BIC."""

import math

import numpy as np

from core.features import Moments
from core.features import correlation as to_correlation

DENSE = 2
"""Links per variable. A sparser graph is not tested."""
MOST_FACTORS = 12
STEPS = 25
LEAST_UNIQUENESS = 0.005


def hidden_factors(moments: Moments, parents: np.ndarray, randomised: np.ndarray) -> int:
    """The number of factors whose model has a better BIC than the DAG [child, parent], or 0.

    Both are fitted to the partial correlations given the `randomised` variables, a mask.
    """
    parents = parents[~randomised][:, ~randomised]
    size, links = len(parents), int(parents.sum())
    if links <= DENSE * size:
        return 0
    firsts = moments.layout.starts[:-1]
    precision = np.linalg.inv(moments.correlation[np.ix_(firsts, firsts)])
    correlation = to_correlation(np.linalg.inv(precision[~randomised][:, ~randomised]))
    price = math.log(moments.rows) / moments.rows
    costs = [_dag_cost(correlation, parents) + price * links]
    for factors in range(1, min(MOST_FACTORS, size // 3) + 1):
        loadings = size * factors - factors * (factors - 1) // 2
        costs.append(_factor_cost(correlation, factors) + price * loadings)
        if factors > 1 and costs[-1] > costs[-2]:
            break
    return int(np.argmin(costs))


def _dag_cost(correlation: np.ndarray, parents: np.ndarray) -> float:
    """-2 log-likelihood per row, less a constant: the sum of log(1 - R²) over the variables."""
    cost = 0.0
    for child, chosen in enumerate(parents):
        cross = correlation[child, chosen]
        cost += math.log(1 - cross @ np.linalg.solve(correlation[np.ix_(chosen, chosen)], cross))
    return cost


def _factor_cost(correlation: np.ndarray, factors: int) -> float:
    """The same, log|Σ| + tr(Σ⁻¹R) - p, for Σ = ΛΛ' + Ψ fitted by EM (Rubin and Thayer)."""
    values, vectors = np.linalg.eigh(correlation)
    loadings = vectors[:, -factors:] * np.sqrt(values[-factors:])
    uniqueness = np.maximum(1 - (loadings**2).sum(axis=1), LEAST_UNIQUENESS)
    for _ in range(STEPS):
        scaled = loadings.T / uniqueness
        posterior = np.linalg.inv(np.eye(factors) + scaled @ loadings)
        weights = posterior @ scaled
        cross = correlation @ weights.T
        loadings = cross @ np.linalg.inv(posterior + weights @ cross)
        uniqueness = np.maximum(1 - (loadings * cross).sum(axis=1), LEAST_UNIQUENESS)
    fitted = loadings @ loadings.T + np.diag(uniqueness)
    misfit = np.trace(np.linalg.solve(fitted, correlation)) - len(fitted)
    return float(np.linalg.slogdet(fitted)[1] + misfit)
