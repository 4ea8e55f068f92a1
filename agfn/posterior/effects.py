"""The effect of X on Y in each sampled graph, and its distribution under the belief."""

import math
from functools import lru_cache

import numpy as np

from agfn.bits import count, lowest, reach
from agfn.posterior.belief import Belief
from agfn.posterior.results import EffectDistribution
from agfn.sampling.draws import Draws
from agfn.score.evidence import Evidence
from agfn.score.likelihood import OWNERS, RESIDUAL, fit_district, list_members, regress, scratch
from agfn.score.regressors import Regressors
from agfn.space import CHILDREN, PARENTS, SPOUSES, adjacent
from core.compiled import kernel
from core.design import Layout, correlation
from core.identification import Query

_RESAMPLES = 256
_DRAWS = 4000


def effect_distribution(belief: Belief, query: Query, step: float = 1) -> EffectDistribution:
    """For X raised by `step`."""
    fitted, resampled, identified = slopes(belief.draws, query)
    picks = np.searchsorted(belief.weights.cumsum(), (np.arange(_DRAWS) + 0.5) / _DRAWS)
    return EffectDistribution(
        step * float(belief.weights @ fitted),
        step * resampled[picks],
        min(1.0, float(belief.weights @ (fitted != 0))),
        min(1.0, float(belief.weights @ identified)),
    )


@lru_cache(maxsize=2)
def slopes(sampler: Draws, query: Query) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each graph: Y's change for one unit of X, the same on resampled data, and if identified.

    Answers only reweight the graphs, so this is kept for as long as the sampler is.
    """
    evidence, (first, which) = sampler.target.evidence, sampler.distinct
    graphs = sampler.pooled
    fitted, identified = fit_slopes(graphs[first], evidence, query)
    return fitted[which], fit_slopes(graphs, evidence, query, resample=True)[0], identified[which]


def fit_slopes(
    graphs: np.ndarray, evidence: Evidence, query: Query, *, resample: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """The sum over causal paths of the product of their fitted coefficients, and if identified."""
    query.check(evidence.nodes, "the Bayesian method's variables")
    x, y = map(evidence.nodes.index, query)
    size, standard = len(evidence.nodes), correlation(evidence.raw_covariance)
    covariances = _wishart(standard, evidence.rows) if resample else standard[None]
    linear = Regressors.of(Layout.of([1] * size), np.zeros((size, size), bool))
    result = np.zeros((len(graphs), 2))
    _total_effects(
        graphs, covariances, linear, x, y, 1e-3 / evidence.rows, *scratch(size),
        np.zeros((size, size)), np.zeros(size), result,
    )  # fmt: skip
    units = math.sqrt(evidence.raw_covariance[y, y] / evidence.raw_covariance[x, x])
    return units * result[:, 0], result[:, 1]


def _wishart(covariance: np.ndarray, rows: int) -> np.ndarray:
    """The covariances that other samples of this size might have had (Bartlett's construction)."""
    rng, size = np.random.default_rng(0), len(covariance)
    factors = np.tril(rng.normal(size=(_RESAMPLES, size, size)), -1)
    diagonal = np.arange(size)
    factors[:, diagonal, diagonal] = np.sqrt(rng.chisquare(rows - 1 - diagonal, (_RESAMPLES, size)))
    factors = np.linalg.cholesky(covariance) @ factors
    return factors @ factors.swapaxes(1, 2) / (rows - 1)


@kernel
def _total_effects(
    graphs: np.ndarray,
    covariances: np.ndarray,
    linear: Regressors,
    x: int,
    y: int,
    tolerance: float,
    work: np.ndarray,
    index: np.ndarray,
    weights: np.ndarray,
    totals: np.ndarray,
    result: np.ndarray,
) -> None:
    for k in range(len(graphs)):
        graph, covariance = graphs[k], covariances[k % len(covariances)]
        causal = reach(graph[CHILDREN, x], graph[CHILDREN]) & reach(1 << y, graph[PARENTS])

        unfitted = causal
        while unfitted:
            district = reach(unfitted & -unfitted, graph[SPOUSES])
            unfitted &= ~district
            if count(district) > 1:
                fit_district(covariance, linear, graph, district, tolerance, math.inf, work, index)
            else:
                list_members(linear, graph, district, index)
                regress(covariance, 0, 0, work, index)
            for i in range(count(district)):
                for parent in range(len(covariance)):
                    weights[parent, index[OWNERS, i]] = -work[RESIDUAL, i, parent]

        totals[y], totals[x], waiting = 0, 1, causal
        while waiting:
            node = lowest(waiting)
            while graph[PARENTS, node] & waiting:
                node = lowest(graph[PARENTS, node] & waiting)
            waiting &= ~(1 << node)
            totals[node], parents = 0, graph[PARENTS, node] & (causal | 1 << x)
            while parents:
                totals[node] += totals[lowest(parents)] * weights[lowest(parents), node]
                parents &= parents - 1

        first_steps = graph[CHILDREN, x] & causal
        while first_steps and is_visible(graph, x, lowest(first_steps)):
            first_steps &= first_steps - 1
        result[k, 0], result[k, 1] = totals[y], first_steps == 0


@kernel
def is_visible(graph: np.ndarray, a: int, b: int) -> bool:
    """Whether the graph itself rules out a hidden cause behind `a -> b` (Zhang).

    It does if a node that is not adjacent to b points into a, or into a chain of `<->` that leads
    to a through parents of b.
    """
    strangers = ~(adjacent(graph, b) | 1 << b)
    seen = frontier = 1 << a
    while frontier:
        node = lowest(frontier)
        if (graph[PARENTS, node] | graph[SPOUSES, node]) & strangers:
            return True
        new = graph[SPOUSES, node] & graph[PARENTS, b] & ~seen
        seen |= new
        frontier = frontier & (frontier - 1) | new
    return False
