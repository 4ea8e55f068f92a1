"""Time to an event. Censoring is undone first, so that any estimator of a mean then serves.

The event and the loss to follow-up each get a proportional hazards model, with the learner's terms
and a baseline for each level of the cause. With the estimator's own two models, the effect is right
if one of each pair is.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from core.effects.dataset import LEAST_PER_LEVEL, Dataset, Fit
from core.effects.effect import Estimate, SurvivalCurves
from core.effects.nuisance import CrossFitter
from core.effects.options import Unsupported
from core.effects.outcome import Scale
from core.effects.pooling import PooledFits
from core.regression.encoding import encode, unit_of

ROUNDS = 3
"""The rates and the baseline are fitted in turn, each given the other."""


def uncensored(dataset: Dataset, fitter: CrossFitter) -> Dataset:
    """With outcomes that allow for censoring by the covariates, if Y is a time to an event."""
    if dataset.follow_up is None:
        return dataset
    rates = (_rates(dataset, fitter, censoring=each) for each in (False, True))
    *earlier, risk, time = dataset.follow_up.outcomes(dataset.strata, *rates)
    return replace(dataset, y=risk, side_outcomes=(*earlier, time))


def _rates(dataset: Dataset, fitter: CrossFitter, *, censoring: bool) -> np.ndarray:
    """Each row's hazard as a multiple of its stratum's baseline."""
    follow_up, strata, rates = dataset.follow_up, dataset.strata, np.ones(len(dataset.x))
    assert follow_up
    ended = follow_up.censored if censoring else follow_up.events
    others = np.c_[dataset.covariates, encode(dataset.auxiliary, len(rates))]
    if ended.sum() < LEAST_PER_LEVEL or (dataset.discrete and not others.size):
        return rates
    inputs = np.c_[others, dataset.cause_terms(dataset.x)]
    for _ in range(ROUNDS):
        baseline = follow_up.baseline(censoring=censoring, rates=rates, strata=strata)
        exposure = baseline.cumsum(axis=1)[strata.codes, follow_up.exits]
        rates = fitter.predict_rate(("hazard", censoring), inputs, ended, exposure)
    return rates


def side_fits(
    fit: Callable[[Dataset, CrossFitter], Fit], dataset: Dataset, fitter: CrossFitter
) -> list[Fit]:
    """The same fit to each of the side outcomes, in its own units."""
    fits = []
    for outcome in dataset.side_outcomes:
        unit = unit_of(outcome)
        found = fit(replace(dataset, y=outcome / unit), fitter)
        fits.append(replace(found, means=found.means * unit, covariance=found.covariance * unit**2))
    return fits


def curves(dataset: Dataset, risk: PooledFits, sides: Sequence[Sequence[Fit]]) -> SurvivalCurves:
    """From the pooled risk at the horizon, and the `side_fits` of some repeats."""
    follow_up, ends = dataset.follow_up, list(dataset.ends)
    assert follow_up
    *earlier, times = zip(*sides, strict=True)
    pools = [*(PooledFits(fits, 1, risk=True) for fits in earlier), risk]
    risks = [each.curve(dataset.points) for each in pools]
    values = np.array([[c.means[ends], c.high[ends], c.low[ends]] for c in risks])
    # Separate fits may cross by chance. The horizon's is the result, so it is the one that stays.
    survival = np.maximum.accumulate((1 - values).clip(0, 1)[::-1])[::-1]
    shares, low, high = np.insert(survival, 0, 1, axis=0).transpose(1, 2, 0)
    ratio: Estimate | None = None
    with suppress(Unsupported):
        ratio = risk.compare(*dataset.ends, Scale.RATIO)
    return SurvivalCurves(
        np.r_[0, follow_up.grid[follow_up.shown]],
        shares,
        low,
        high,
        difference=risk.compare(*dataset.ends, Scale.DIFFERENCE),
        ratio=ratio,
        restricted_mean=PooledFits(times, 1, risk=False).compare(*dataset.ends, Scale.DIFFERENCE),
    )
