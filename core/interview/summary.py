"""One summary of the estimands that a workspace holds possible, each with a weight.

Many estimands nearly share an estimate. So a few are fitted in full, and each of the rest is placed
by how far the quick regression puts it from the nearest of those.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from statistics import NormalDist
from typing import NamedTuple, Self

import numpy as np

from core.effects import Scale
from core.effects.effect import Z_95, Effect
from core.identification.estimand import Estimand, NoEffect
from core.interview.fits import Fits
from core.interview.quick_regression import QuickFit

type Span = tuple[float, float]

_MOST_FITS = 4
_NEAR = 2.0
"""One fit serves the estimands whose quick estimates lie within so many standard errors of its."""
_FEW = 0.02
"""So small a share of the weight gets no fit of its own."""
_DRAWS = 2000
_MOST_LOG_RATIO = 14
"""A ratio that is placed is kept within a million or so."""


class WeightedEstimand(NamedTuple):
    estimand: Estimand | None
    """None where the effect is not identified."""
    weight: float = 1
    quick_fit: QuickFit | None = None
    """Without one, the estimand is fitted in full."""


def worth_fitting(estimands: Sequence[WeightedEstimand]) -> tuple[Estimand, ...]:
    """The heaviest first, and then each that stands for a share of the weight far from it."""
    ranked = sorted((each for each in estimands if each.weight), key=lambda each: -each.weight)
    left = [each for each in ranked if each.quick_fit]
    least, leaders = _FEW * sum(each.weight for each in left), list[WeightedEstimand]()
    while sum(each.weight for each in left) > least and len(leaders) < _MOST_FITS:
        leaders.append(leader := left[0])
        left = [each for each in left if _distance(each.quick_fit, leader.quick_fit) > _NEAR]
    chosen = (each.estimand for each in ranked if not each.quick_fit or each in leaders)
    # Zero needs no fit, so it leads only where it stands alone.
    return tuple(sorted(dict.fromkeys(filter(None, chosen)), key=_is_zero))


@dataclass(frozen=True, eq=False)
class Summary:
    """Of the effect over a contrast in X, with both structural and sampling uncertainty."""

    scale: Scale
    weights: np.ndarray
    """[estimand], adding up to 1."""
    values: np.ndarray
    """[estimand, (estimate, low, high)], with ratios as logarithms. NaN where it is not known."""
    zero: np.ndarray
    """[estimand]: whether X can't affect Y."""
    fits: Fits | None
    """None while it is by the quick regression alone."""
    anchors: tuple[tuple[QuickFit, Effect], ...] = ()
    """The estimands that have both kinds of fit."""

    @classmethod
    def of(cls, estimands: Sequence[WeightedEstimand], fits: Fits | None, scale: Scale) -> Self:
        effects = {effect.estimand: effect for effect in fits.effects} if fits else {}
        if len(estimands) == len(effects) == 1:  # A tighter set or another route may stand in.
            effects = dict.fromkeys(filter(None, [estimands[0].estimand]), *effects.values())
        anchors = tuple(
            (each.quick_fit, effects[each.estimand])
            for each in estimands
            if each.quick_fit and each.estimand in effects
        )

        def values(each: WeightedEstimand) -> np.ndarray:
            if each.estimand == NoEffect():
                return np.zeros(3)
            if each.estimand in effects:
                return _linked(effects[each.estimand])
            rough = fits is None and scale is Scale.DIFFERENCE
            return _placed(each.quick_fit if anchors or rough else None, anchors)

        weights = np.array([each.weight for each in estimands], float)
        zero = np.array([each.estimand == NoEffect() for each in estimands], bool)
        table = np.reshape([values(each) for each in estimands], (-1, 3))
        return cls(scale, weights / (weights.sum() or 1), table, zero, fits, anchors)

    def placed(self, quick_fit: QuickFit) -> tuple[float, Span]:
        """A quick estimate and its interval, as the full fit would roughly have them."""
        value, low, high = self._unlinked(_placed(quick_fit, self.anchors)).tolist()
        return value, (low, high)

    @property
    def refusal(self) -> str:
        return self.fits.refusal if self.fits else ""

    @property
    def none(self) -> float:
        """The share of the weight in which X can't affect Y."""
        return float(self.weights @ self.zero)

    @property
    def unidentified(self) -> float:
        """The share in which the effect is unknown, or has an interval without ends."""
        return float(self.weights @ ~np.isfinite(self.values).all(axis=1))

    @property
    def known(self) -> bool:
        """Whether most of the weight has a value for it."""
        return len(self.weights) > 0 and self.unidentified < 0.5 and not self.refusal

    @property
    def bounds(self) -> Span | None:
        """It spans the estimates."""
        return self._span(self.values[:, 0])

    @property
    def range(self) -> Span | None:
        """It spans their 95% intervals."""
        return self._span(self.values[:, 1:])

    @cached_property
    def draws(self) -> np.ndarray:
        """Equally likely values of the effect, where it is known."""
        return self._draws(np.isfinite(self.values).all(axis=1))

    @cached_property
    def sizes(self) -> np.ndarray:
        """The same, given that X may affect Y."""
        return self._draws(np.isfinite(self.values).all(axis=1) & ~self.zero)

    @property
    def can_affect(self) -> bool:
        """Whether that is likely, so that the mean and the interval assume it."""
        return self.none < 0.5 and len(self.sizes) > 0

    @property
    def mean(self) -> float:
        return self._described(self.sizes if self.can_affect else self.draws)[0]

    @property
    def interval(self) -> Span:
        return self._described(self.sizes if self.can_affect else self.draws)[1:]

    def _span(self, values: np.ndarray) -> Span | None:
        """None while only the chance of no effect has a value."""
        pending = np.isnan(values[~self.zero])
        if not len(values) or (pending.size and pending.all()):
            return None
        low, high = self._unlinked(np.array([np.nanmin(values), np.nanmax(values)])).tolist()
        return low, high

    def _draws(self, among: np.ndarray) -> np.ndarray:
        """From the mixture of normal curves that have the estimands' intervals."""
        if not (totals := (self.weights * among).cumsum()).any():
            return np.zeros(0)
        chosen = np.searchsorted(totals, (np.arange(_DRAWS) + 0.5) / _DRAWS * totals[-1])
        _, low, high = self.values[chosen].T
        return self._unlinked((low + high) / 2 + (high - low) / (2 * Z_95) * _even_noise())

    def _described(self, draws: np.ndarray) -> tuple[float, float, float]:
        centre = draws.mean() if self.scale is Scale.DIFFERENCE else np.exp(np.log(draws).mean())
        low, high = np.quantile(draws, [0.025, 0.975]).tolist()
        return float(centre), low, high

    def _unlinked(self, values: np.ndarray) -> np.ndarray:
        return values if self.scale is Scale.DIFFERENCE else np.exp(values)


def _is_zero(estimand: Estimand) -> bool:
    return estimand == NoEffect()


def _distance(fit: QuickFit | None, anchor: QuickFit | None) -> float:
    return abs(fit.estimate - anchor.estimate) / anchor.error if fit and anchor else np.inf


def _linked(effect: Effect) -> np.ndarray:
    values = np.array([effect.estimate, *effect.interval])
    return values if effect.outcome.scale is Scale.DIFFERENCE else np.log(values)


def _placed(fit: QuickFit | None, anchors: Sequence[tuple[QuickFit, Effect]]) -> np.ndarray:
    """The nearest anchor's estimate and interval, moved and stretched as the quick fits differ."""
    if not (fit and anchors):
        return np.array([fit.estimate, *fit.interval]) if fit else np.full(3, np.nan)
    anchor, effect = min(anchors, key=lambda each: _distance(fit, each[0]))
    values, gap = _linked(effect), fit.estimate - anchor.estimate
    if effect.outcome.scale is not Scale.DIFFERENCE:
        gap = np.clip(gap * effect.error / anchor.error, -_MOST_LOG_RATIO, _MOST_LOG_RATIO)
    return values[0] + gap + (values - values[0]) * fit.error / anchor.error


@cache
def _even_noise() -> np.ndarray:
    """Evenly spread over the normal curve, so that they add no noise of their own, and shuffled."""
    scores = [NormalDist().inv_cdf((k + 0.5) / _DRAWS) for k in range(_DRAWS)]
    return np.random.default_rng(0).permutation(scores)
