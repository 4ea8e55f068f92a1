"""From the fits of m repeats to one estimate and its interval, by Rubin's rules.

The estimate is their mean, and its variance is within + (1 + 1/m) × between.
"""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import logit, stdtrit

from core.effects.dataset import Fit
from core.effects.effect import Curve, Estimate
from core.effects.options import Unsupported
from core.effects.outcome import Scale

UPPER_TAIL = 0.975
TINY = 1e-300
HALF_AN_EVENT = 0.5
"""An adjusted risk is seldom exactly 0, but one that comes to fewer events is as good as none."""


class PooledFits:
    """`unit` is what 1 in the fits is in the table. A `risk` is a mean of 0s and 1s."""

    def __init__(self, fits: Sequence[Fit], unit: float, *, risk: bool) -> None:
        self._unit, self._count, self._freedom = unit, len(fits), fits[0].freedom
        self._sizes = fits[0].sizes if risk else None
        self._means = np.mean([fit.means for fit in fits], axis=0)
        apart = np.array([fit.means for fit in fits]) - self._means
        self._between = apart.T @ apart / max(len(fits) - 1, 1)
        within = np.mean([fit.covariance for fit in fits], axis=0)
        self._total = within + (1 + 1 / len(fits)) * self._between

    def curve(self, points: np.ndarray) -> Curve:
        quantiles = np.array([self._spread(row)[1] for row in np.eye(len(points))])
        return Curve(points, *(self._unit * np.array([self._means, *self._limits(quantiles)])))

    def compare(self, start: int, end: int, scale: Scale) -> Estimate:
        """The point `end` against the point `start`. Ratios are taken on the log scale."""
        ends, means = [start, end], self._means[[start, end]]
        least = 0 if self._sizes is None else HALF_AN_EVENT / self._sizes[ends]
        link: Callable[[np.ndarray], np.ndarray]
        if scale is Scale.DIFFERENCE:
            link, slopes = np.positive, np.ones(2)
        elif (means <= least).any() or (scale is Scale.ODDS and (means >= 1 - least).any()):
            raise Unsupported(
                "One side of the contrast has too few events, or too few without, for a ratio. "
                "Ask for the difference."
            )
        elif scale is Scale.RATIO:
            link, slopes = np.log, 1 / means
        else:
            link, slopes = logit, 1 / (means * (1 - means))
        error, quantile = self._spread(self._gradient(start, end, slopes))
        margins = np.full(2, error * quantile)
        if self._sizes is not None:
            # Newcombe's interval, from how far each risk may lie below and above its estimate. The
            # form for any link and for correlated risks is Zou and Donner's.
            limits = self._limits(quantile)[:, ends]
            below, above = np.abs(link(limits) - link(means))
            errors = np.ptp(limits, axis=0) / (2 * quantile)
            tie = np.clip(self._total[start, end] / errors.prod(), -1, 1)
            first, second = np.array([above[0], below[0]]), np.array([below[1], above[1]])
            margins = np.sqrt(first**2 + second**2 - 2 * tie * first * second)
        values = np.diff(link(means)) + np.array([0, -margins[0], margins[1]])
        if scale is Scale.DIFFERENCE:
            values, error = values * self._unit, error * self._unit
        else:
            values = np.exp(values)
        value, low, high = values.tolist()
        return Estimate(value, error, (low, high))

    def monte_carlo_error(self, start: int, end: int) -> float:
        """How far another seed would move the difference, in standard errors."""
        gradient = self._gradient(start, end, np.ones(2))
        variance = max(gradient @ self._between @ gradient, 0) / self._count
        return float(np.sqrt(variance)) / max(self._spread(gradient)[0], TINY)

    def _gradient(self, start: int, end: int, slopes: np.ndarray) -> np.ndarray:
        gradient = np.zeros(len(self._means))
        gradient[[start, end]] = -slopes[0], slopes[1]
        return gradient

    def _limits(self, quantile: np.ndarray | float) -> np.ndarray:
        """[low or high, point]: each mean's own interval.

        A risk's is Wilson's, which holds with few events or none. It takes each p for which
        (p − p̂)² ≤ q² (v + (p(1 − p) − p̂(1 − p̂)) / n), with v the variance found at p̂.
        Where v is more than binomial, the rows n count for that much less (Korn and Graubard).
        """
        sides, variances = np.array([[-1], [1]]), self._total.diagonal().clip(min=0)
        if self._sizes is None:
            return self._means + sides * quantile * np.sqrt(variances)
        risks = self._means.clip(HALF_AN_EVENT / self._sizes, 1 - HALF_AN_EVENT / self._sizes)
        pull = quantile**2 * np.maximum(1 / self._sizes, variances / (risks * (1 - risks)))
        shift = pull * (0.5 - self._means.clip(0, 1))
        reach = np.sqrt(shift**2 + (1 + pull) * quantile**2 * variances)
        return self._means + (shift + sides * reach) / (1 + pull)

    def _spread(self, gradient: np.ndarray) -> tuple[float, float]:
        """The standard error of a combination of the means, and Student's quantile for it."""
        total, freedom = max(gradient @ self._total @ gradient, TINY), self._freedom
        if self._count > 1:  # Barnard and Rubin's degrees of freedom.
            share = (1 + 1 / self._count) * (gradient @ self._between @ gradient) / total
            observed = max(freedom * (freedom + 1) / (freedom + 3) * (1 - share), 1)
            freedom = 1 / (share**2 / (self._count - 1) + 1 / observed)
        return float(np.sqrt(total)), float(stdtrit(freedom, UPPER_TAIL))
