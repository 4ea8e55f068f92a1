"""Which estimator each kind of estimand gets."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from core.effects import aipw, front_door, instrument, partialling, plain, within
from core.effects.cautions import Caution
from core.effects.cohort import Cohort
from core.effects.dataset import Dataset, Fit
from core.effects.nuisance import CrossFitter
from core.effects.options import EffectOptions, Estimator, Population, Unsupported
from core.effects.outcome import Scale, TimeToEvent, is_chance
from core.effects.pooling import PooledFits
from core.errors import InputError
from core.identification.estimand import BackDoor, Estimand, FrontDoor, Instrument, NoEffect

LEAST_ASSIGNMENTS = 30
"""No model of the cause can be learned from fewer clusters, if each has one value of it."""


class Procedure(NamedTuple):
    fit: Callable[[Dataset, CrossFitter], Fit]
    covariates: tuple[str, ...]
    """Their gaps are imputed."""
    auxiliary: tuple[str, ...] = ()
    """Rows with a gap in one of these are dropped."""
    pool: type[PooledFits] = PooledFits
    review: Callable[[Cohort, Fit], tuple[Caution, ...]] = lambda cohort, fit: ()
    """What the reader must know about the first fit."""

    def pooled(self, fits: Sequence[Fit], cohort: Cohort) -> PooledFits:
        return self.pool(fits, cohort.y_unit, risk=is_chance(cohort.outcome))


def procedure_for(estimand: Estimand, options: EffectOptions) -> Procedure:
    if options.design.unit:
        return _within(estimand, options)
    match estimand:
        case BackDoor():
            return _back_door(estimand, options)
        case Instrument():
            return _instrument(estimand, options)
        case FrontDoor():
            return _front_door(estimand, options)
        case NoEffect():
            raise TypeError("Where there is no effect, nothing is fitted.")


def _within(estimand: Estimand, options: EffectOptions) -> Procedure:
    if not isinstance(estimand, BackDoor) or isinstance(options.outcome, TimeToEvent):
        offer = replace(options, design=options.design.pooled)
        raise Unsupported(
            "Units can't be compared with themselves through an instrument or the front door, or "
            "on a time to an event.",
            offer,
        )
    _require_simple_options(options, "Comparing each unit with itself")
    return Procedure(within.fit, estimand.adjust)


def _back_door(estimand: BackDoor, options: EffectOptions) -> Procedure:
    if options.population is Population.OVERLAP and options.estimator is not Estimator.DEBIASED:
        raise InputError("Only the debiased estimator can average over the overlap population.")
    fit = {
        Estimator.DEBIASED: _debiased,
        Estimator.LINEAR: partialling.linear,
        Estimator.BOOSTING: plain.boosting,
        Estimator.FOREST: plain.forest,
    }[options.estimator]
    return Procedure(fit, estimand.adjust)


def _debiased(dataset: Dataset, fitter: CrossFitter) -> Fit:
    if dataset.assignments < LEAST_ASSIGNMENTS and dataset.clusters is not None:
        return replace(partialling.linear(dataset, fitter), flexible=False)
    return (aipw.debiased if dataset.discrete else partialling.debiased)(dataset, fitter)


def _instrument(estimand: Instrument, options: EffectOptions) -> Procedure:
    _require_simple_options(options, "An instrument")
    if options.outcome.scale is not Scale.DIFFERENCE:
        offer = replace(options, outcome=replace(options.outcome, scale=Scale.DIFFERENCE))
        raise Unsupported("An instrument gives a difference, and no ratio.", offer)
    fit = partial(instrument.fit, linear=options.estimator is Estimator.LINEAR)
    return Procedure(
        fit, estimand.given, (estimand.node,), instrument.PooledRatio, instrument.review
    )


def _front_door(estimand: FrontDoor, options: EffectOptions) -> Procedure:
    _require_simple_options(options, "The front door")
    fit = partial(
        front_door.fit,
        back_door=_back_door(BackDoor(), options).fit,
        linear=options.estimator is Estimator.LINEAR,
    )
    return Procedure(fit, estimand.given, estimand.mediators)


def _require_simple_options(options: EffectOptions, route: str) -> None:
    if options.estimator not in (Estimator.DEBIASED, Estimator.LINEAR):
        offer = replace(options, estimator=Estimator.DEBIASED)
        raise Unsupported(f"{route} needs the debiased or the linear estimator.", offer)
    if options.population not in (None, Population.ALL):
        offer = replace(options, population=None)
        raise Unsupported(f"{route} leaves no choice of whom the effect is averaged over.", offer)
