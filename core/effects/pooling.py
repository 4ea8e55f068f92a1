"""From the fits of several repeats to one estimate and its interval, by Rubin's rules."""

from collections.abc import Sequence

import numpy as np
from scipy.special import stdtrit

from core.effects.dataset import Fit
from core.effects.effect import Curve, Estimate
from core.effects.options import Unsupported
from core.effects.outcome import Scale

UPPER_TAIL = 0.975
TINY = 1e-300


class PooledFits:
    """The mean of the fits. How far they differ is added to its variance."""

    def __init__(self, fits: Sequence[Fit], unit: float) -> None:
        self._unit, self._count = unit, len(fits)
        self._freedom = fits[0].freedom
        self._means = np.mean([fit.means for fit in fits], axis=0)
        apart = np.array([fit.means for fit in fits]) - self._means
        self._between = apart.T @ apart / max(len(fits) - 1, 1)
        self._within = np.mean([fit.covariance for fit in fits], axis=0)

    def curve(self, points: np.ndarray) -> Curve:
        margins = np.array([np.prod(self._spread(row)) for row in np.eye(len(points))])
        low, high = self._means - margins, self._means + margins
        return Curve(points, self._unit * self._means, self._unit * low, self._unit * high)

    def compare(self, start: int, end: int, scale: Scale) -> Estimate:
        """The point `end` against the point `start`. Ratios are taken on the log scale."""
        means = self._means[[start, end]]
        if scale is Scale.DIFFERENCE:
            linked, slopes = means, np.ones(2)
        elif means.min() <= 0 or (scale is Scale.ODDS and means.max() >= 1):
            raise Unsupported(
                "One side of the contrast has too few events, or too few without, for a ratio. "
                "Ask for the difference."
            )
        elif scale is Scale.RATIO:
            linked, slopes = np.log(means), 1 / means
        else:
            linked, slopes = np.log(means / (1 - means)), 1 / (means * (1 - means))
        error, quantile = self._spread(self._gradient(start, end, slopes))
        values = linked[1] - linked[0] + error * np.array([0, -quantile, quantile])
        if scale is Scale.DIFFERENCE:
            values, error = values * self._unit, error * self._unit
        else:
            values = np.exp(values)
        value, low, high = values.tolist()
        return Estimate(value, error, (low, high))

    def wobble(self, start: int, end: int) -> float:
        """How far another seed would move the difference, in standard errors."""
        gradient = self._gradient(start, end, np.ones(2))
        variance = max(gradient @ self._between @ gradient, 0) / self._count
        return float(np.sqrt(variance)) / max(self._spread(gradient)[0], TINY)

    def _gradient(self, start: int, end: int, slopes: np.ndarray) -> np.ndarray:
        gradient = np.zeros(len(self._means))
        gradient[[start, end]] = -slopes[0], slopes[1]
        return gradient

    def _spread(self, gradient: np.ndarray) -> tuple[float, float]:
        """The standard error of a combination of the means, and Student's quantile for it."""
        between = (1 + 1 / self._count) * max(gradient @ self._between @ gradient, 0)
        total = max(gradient @ self._within @ gradient, 0) + between
        share = between / max(total, TINY)
        # Satterthwaite's degrees of freedom, for a sum of two variances.
        doubt = share**2 / max(self._count - 1, 1) + (1 - share) ** 2 / self._freedom
        return float(np.sqrt(total)), float(stdtrit(1 / max(doubt, TINY), UPPER_TAIL))
