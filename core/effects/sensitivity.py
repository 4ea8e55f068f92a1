"""How strong a hidden confounder would have to be to explain an effect away."""

import math
from dataclasses import dataclass, replace

import numpy as np

from core.effects.dataset import Dataset
from core.features import correlation
from core.regression.encoding import owners
from core.regression.least_squares import SINGULAR, partialled
from core.tables import Column

BENCHMARKS = 3
LOG_RISK_A_DEVIATION = 0.91
"""VanderWeele and Ding's rule for reading a standardised difference as a log risk ratio."""
REDUNDANT = 1e-3
"""A combination of standardised features with less variance than this is as good as constant."""
MOST_EXPLAINED = 1 - 1e-9


@dataclass(frozen=True)
class Benchmark:
    """A hidden confounder as strong as a measured one: the shares of X and Y it could explain."""

    column: str
    cause: float
    outcome: float
    along_with: tuple[str, ...] = ()
    """Covariates that determine each other, as one-hot columns do, count only together."""

    @property
    def bias_factor(self) -> float:
        return math.sqrt(self.outcome * self.cause / (1 - self.cause))


@dataclass(frozen=True)
class Sensitivity:
    """By Cinelli and Hazlett's formulas, for the linear regression of Y on X and the covariates."""

    strength: float
    """X's partial Cohen's f, which is its classical t over the root of the degrees of freedom.

    A confounder whose bias factor is as large brings the slope to zero.
    """
    benchmarks: tuple[Benchmark, ...]
    """The strongest first."""

    @property
    def robustness(self) -> float:
        """The share of what is unexplained in both X and Y that such a confounder explains."""
        squared = self.strength**2
        return (math.sqrt(squared**2 + 4 * squared) - squared) / 2


@dataclass(frozen=True)
class EValue:
    """The risk ratio that a confounder needs with both X and Y to bring these to no effect."""

    estimate: float
    interval: float


def e_value(ratio: float, interval: tuple[float, float]) -> EValue:
    """Of a risk ratio and its interval."""

    def needed(value: float) -> float:
        value = max(value, 1 / value)
        return value + math.sqrt(value * (value - 1))

    nearest_to_none = min(max(1.0, interval[0]), interval[1])
    return EValue(needed(ratio), needed(nearest_to_none))


def benchmark(column: str, with_cause: float, with_outcome: float) -> Benchmark:
    """From a covariate's partial R² with X, and with Y given X."""
    cause = min(with_cause / (1 - with_cause), MOST_EXPLAINED)
    outcome = (1 + cause) / (1 - cause) * with_outcome / (1 - with_outcome)
    return Benchmark(column, cause, min(outcome, 1.0))


def sensitivity(dataset: Dataset, covariates: tuple[Column, ...]) -> Sensitivity:
    rows = dataset.observed
    if dataset.discrete:
        rows = rows & np.isin(dataset.x, dataset.contrast)
    data = np.c_[dataset.x[rows], dataset.y[rows], dataset.covariates[rows]]
    moments = np.cov(data, rowvar=False, aweights=dataset.weights[rows])
    owner = owners(covariates)

    def unexplained(features: np.ndarray) -> np.ndarray:
        """The variance of X given some features, of Y given them, and of Y given X as well."""
        left = partialled(moments, np.arange(2), 2 + np.flatnonzero(features))
        x, y = np.maximum(left.diagonal(), SINGULAR * moments.diagonal()[:2] + np.finfo(float).tiny)
        return np.array([x, y, max(y - left[0, 1] ** 2 / x, SINGULAR * y)])

    full = unexplained(owner >= 0)
    found = []
    for group in _inseparable(moments[2:, 2:], owner):
        gained = 1 - full / unexplained(~np.isin(owner, group))
        with_cause, _, with_outcome = gained.clip(0, MOST_EXPLAINED).tolist()
        name, *others = (covariates[position].name for position in group)
        found.append(replace(benchmark(name, with_cause, with_outcome), along_with=tuple(others)))
    strongest = sorted(found, key=lambda each: -each.bias_factor)[:BENCHMARKS]
    return Sensitivity(math.sqrt(full[1] / full[2] - 1), tuple(strongest))


def _inseparable(covariance: np.ndarray, owner: np.ndarray) -> list[np.ndarray]:
    """The covariates in groups. One that the rest of its group determines adds nothing to them."""
    variances, directions = np.linalg.eigh(correlation(covariance))
    constant = directions[:, variances < REDUNDANT]
    labels = owner.copy()
    for a, b in np.argwhere(np.abs(constant @ constant.T) > REDUNDANT):
        labels[labels == labels[b]] = labels[a]
    return [np.unique(owner[labels == label]) for label in np.unique(labels)]
