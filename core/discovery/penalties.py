"""The penalties of the regression score, in units of twice the log-likelihood."""

import math

import numpy as np

from core.features import Moments

NONLINEAR_PRICE = 10.0
"""The extra penalty on a curve or a product, since each was selected from many."""
NONLINEAR_SHARE = 0.3
"""A curve or a product must also gain this share of the linear terms' r². A linear link with non-
normal noise looks slightly curved in reverse, and that must not pay for reversing it."""
HIGH_VIF = 1.75
"""The variance inflation factor past which that false curvature grows, and so the penalty does."""
SKEWED_SHARE = 1.0
"""How much faster it grows for a skewed variable, since skewed noise causes the false curvature."""
LEAST_PRODUCT = 0.025
"""A product must also explain this share of the variance. The causes of a category are never quite
additive, so slight products would be found everywhere."""
TESTS_PER_PAIR = 6.0
"""The effective number of tests of an absent link: from either end, and beside other parents."""
PRIOR_SHARE = 0.15
"""The prior density of correlations near zero, as a share of a uniform density."""
LEAST_PENALTY = 1.0
"""The floor of the calibrated penalty, as a multiple of log(n). 1 is BIC."""


def coefficient_prices(moments: Moments, penalty: float) -> np.ndarray:
    """[response, feature]: `penalty`, raised for nonlinear, skewed and incomplete features."""
    layout, rows = moments.layout, moments.rows
    child = layout.made_of[: layout.responses, :1]
    a, b = layout.made_of.T
    firsts = layout.starts[:-1]
    linear = moments.correlation[: layout.responses, firsts] ** 2
    explained = linear[:, a] + np.where(a == b, 0, linear[:, b])
    least = NONLINEAR_SHARE * explained + np.where(a == b, 0, LEAST_PRODUCT)
    responses = moments.correlation[: layout.responses, : layout.responses]
    inflation = np.linalg.inv(responses).diagonal()[:, None]
    skew = moments.skewness[: layout.responses, None].clip(max=1)
    least += (NONLINEAR_SHARE + SKEWED_SHARE * skew) * np.log(np.maximum(inflation / HIGH_VIF, 1))
    prices = penalty + NONLINEAR_PRICE + rows * least
    prices[:, : layout.responses] = penalty
    # Two skewed features, such as rare events, correlate strongly if they coincide a few times.
    skews = np.outer(moments.skewness[: layout.responses], moments.skewness)
    prices *= 1 + skews / math.sqrt(rows)
    # An estimate from a share of the rows varies more by the inverse of that share.
    return prices / np.minimum(moments.observed[child, a], moments.observed[child, b])


def probing_penalties(rows: int) -> tuple[float, float]:
    """2 log(n), as in FLOP, and 8 log(n), which asks for links twice as strong."""
    return 2 * math.log(rows), 8 * math.log(rows)


def calibrated_penalty(rows: int, size: int, links: int, strong_links: int) -> float:
    """The gain z² at which the local false discovery rate is 1/2, by empirical Bayes.

    It solves `TESTS_PER_PAIR * absent * 2φ(z) = real`, where `real` is the density of true links
    per unit of z. That is estimated from the links that pass only the lower probing penalty.
    """
    low, high = map(math.sqrt, probing_penalties(rows))
    prior = PRIOR_SHARE * max(links, 1) / math.sqrt(rows)
    real = max(links - strong_links, 0) / (high - low) + prior
    absent = max(size * (size - 1) / 2 - links, 1)
    null_at_zero = TESTS_PER_PAIR * absent * math.sqrt(2 / math.pi)
    return max(2 * math.log(null_at_zero / real), LEAST_PENALTY * math.log(rows))
