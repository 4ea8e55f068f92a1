"""How each kind of estimand is fitted."""

from collections.abc import Callable
from typing import Any, NamedTuple

from core.effects import plain, regression, weighting
from core.effects.nuisance import CrossFitter
from core.effects.options import EffectOptions, Estimator, Population
from core.effects.problem import Fit, Problem
from core.errors import InputError
from core.identification.estimand import BackDoor, Estimand


class Method(NamedTuple):
    fit: Callable[[Problem, CrossFitter], Fit]
    covariates: tuple[str, ...]
    """Their gaps are imputed."""
    auxiliary: tuple[str, ...] = ()
    """Rows with a gap in one of these are dropped."""


def method_for(estimand: Estimand, options: EffectOptions) -> Method:
    return _METHODS[type(estimand)](estimand, options)


def _back_door(estimand: BackDoor, options: EffectOptions) -> Method:
    if options.population is Population.OVERLAP and options.estimator is not Estimator.DEBIASED:
        raise InputError("Only the debiased estimator can average over the overlap population.")
    fit = {
        Estimator.DEBIASED: _debiased,
        Estimator.LINEAR: regression.linear,
        Estimator.BOOSTING: plain.boosting,
        Estimator.FOREST: plain.forest,
    }[options.estimator]
    return Method(fit, estimand.adjust)


def _debiased(problem: Problem, fitter: CrossFitter) -> Fit:
    return (weighting.debiased if problem.discrete else regression.debiased)(problem, fitter)


_METHODS: dict[type, Callable[[Any, EffectOptions], Method]] = {BackDoor: _back_door}
