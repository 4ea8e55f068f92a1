"""What a coefficient must gain to be kept, on the scale of twice the log-likelihood."""

import math

import numpy as np

from core.features import Moments

NONLINEAR_PRICE = 10.0
"""More for a bend or a product, since it was picked from many."""
NONLINEAR_SHARE = 0.3
"""A bend or a product must also gain this share of what the straight lines explain. A straight
link between variables that are not normal looks slightly bent from the wrong end, and that must
not pay for turning it round."""
TIGHT = 1.75
"""That illusion is far stronger where straight lines leave little of a variable. Past this
variance inflation factor, a bend must also gain that share of what they explain beyond it."""
SKEWED_SHARE = 1.0
"""And so much more of it for a skewed variable, since skewed noise is what makes the illusion."""
LEAST_PRODUCT = 0.025
"""A product must explain this share of a variable too. The causes of a category never quite add
up, and slight products would soon be found everywhere."""
CHANCES = 6.0
"""The search tries an absent link from either end and beside many other parents, so chance has
about so many goes at it."""
PRIOR_SHARE = 0.15
"""Before any faint link is seen, correlations near zero are taken to be this share as common as
they would be if the links' strengths were spread evenly."""
LEAST_PENALTY = 1.0
"""Times the logarithm of the rows, as in BIC."""


def coefficient_prices(moments: Moments, penalty: float) -> np.ndarray:
    """[response, feature]: `penalty`, and more wherever chance alone would gain more."""
    layout, rows = moments.layout, moments.rows
    child = layout.made_of[: layout.responses, :1]
    a, b = layout.made_of.T
    firsts = layout.starts[:-1]
    straight = moments.correlation[: layout.responses, firsts] ** 2
    explained = straight[:, a] + np.where(a == b, 0, straight[:, b])
    least = NONLINEAR_SHARE * explained + np.where(a == b, 0, LEAST_PRODUCT)
    responses = moments.correlation[: layout.responses, : layout.responses]
    inflation = np.linalg.inv(responses).diagonal()[:, None]
    skew = moments.skewness[: layout.responses, None].clip(max=1)
    least += (NONLINEAR_SHARE + SKEWED_SHARE * skew) * np.log(np.maximum(inflation / TIGHT, 1))
    prices = penalty + NONLINEAR_PRICE + rows * least
    prices[:, : layout.responses] = penalty
    # Two skewed features, such as rare events, correlate strongly if they coincide a few times.
    skews = np.outer(moments.skewness[: layout.responses], moments.skewness)
    prices *= 1 + skews / math.sqrt(rows)
    # An estimate from a share of the rows varies more by the inverse of that share.
    return prices / np.minimum(moments.observed[child, a], moments.observed[child, b])


def probing_penalties(rows: int) -> tuple[float, float]:
    """FLOP's doubled BIC penalty, and one that asks for links twice as strong."""
    return 2 * math.log(rows), 8 * math.log(rows)


def calibrated_penalty(rows: int, size: int, links: int, strong_links: int) -> float:
    """The gain at which a link is as likely to be real as to be chance, by empirical Bayes.

    The counts are of the links that survive each of the `probing_penalties`. Those in between tell
    how common faint links are, and they are taken to be as common again just below.
    """
    low, high = map(math.sqrt, probing_penalties(rows))
    prior = PRIOR_SHARE * max(links, 1) / math.sqrt(rows)
    real = max(links - strong_links, 0) / (high - low) + prior
    absent = max(size * (size - 1) / 2 - links, 1)
    chance_at_zero = CHANCES * absent * math.sqrt(2 / math.pi)
    return max(2 * math.log(chance_at_zero / real), LEAST_PENALTY * math.log(rows))
