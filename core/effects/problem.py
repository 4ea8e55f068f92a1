"""What every estimator is given, and what it gives back."""

from dataclasses import dataclass

import numpy as np

from core.effects.options import Contrast, EffectOptions
from core.errors import InputError

Z_95 = 1.959964


class Unsupported(InputError):
    """The data can't answer the request. It can answer `offer`, if there is one."""

    def __init__(self, message: str, offer: EffectOptions | None = None) -> None:
        super().__init__(message)
        self.offer = offer


@dataclass(frozen=True, eq=False)
class Problem:
    x: np.ndarray
    y: np.ndarray
    covariates: np.ndarray
    """[row, feature], standardised, with indicators for categories."""
    discrete: bool
    points: np.ndarray
    """Where to draw the curve. Both ends of the contrast are among them."""
    contrast: Contrast
    population: np.ndarray
    """A mask of the rows that the effect is averaged over."""

    @property
    def difference(self) -> np.ndarray:
        """The weights on `points` that give the contrast."""
        return 1.0 * (self.points == self.contrast[1]) - (self.points == self.contrast[0])


@dataclass(frozen=True, eq=False)
class Fit:
    """E[Y | do(X = x)] at each of the problem's points."""

    means: np.ndarray
    covariance: np.ndarray
    thin: float = 0
    """The share of the population that has few counterparts at the values compared."""
    unmatched: float = 0
    """The share that has none."""
    treated_unmatched: float = 0
    """The same, were the population only the treated."""
