"""Robins and Greenland's split of an effect into the part through some mediators and the rest.

For a change from x₀ to x₁, with M(x) the mediators as they would be at x:

    indirect = E[Y(x₁, M(x₁))] − E[Y(x₁, M(x₀))]
    direct   = E[Y(x₁, M(x₀))] − E[Y(x₀, M(x₀))]

A regression of Y on M, X, their products and the covariates Z gives h: what each row's mediators
would add to Y at x₁. The indirect effect is then X's effect on h, and the direct one its effect on
Y − h, both by the back-door estimator. Unlike the front door, this allows no hidden cause.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from core.effects.cohort import Cohort, select_cohort
from core.effects.dataset import FIXED, LEAST_SPARE_ROWS, Dataset, Fit
from core.effects.effect import Effect, Estimate, Mediation
from core.effects.fitting import LEAST_IMPUTATIONS
from core.effects.front_door import ROWS_A_TERM, curve, curved_terms
from core.effects.nuisance import CrossFitter, response_weights
from core.effects.options import EffectOptions, Estimator, Unsupported
from core.effects.outcome import Mean, Risk, Scale
from core.effects.pooling import PooledFits
from core.effects.procedures import procedure_for
from core.errors import listed
from core.identification.query import Query
from core.regression.basis import products
from core.regression.encoding import owners
from core.regression.least_squares import coefficients, influence, residuals
from core.tables import Table
from core.threads import single_threaded


def with_mediation(
    table: Table, query: Query, totals: Iterator[Effect], options: EffectOptions
) -> Iterator[Effect]:
    """The direct effect is given as the total less the indirect, so that the two add up."""
    _require_splittable(options)
    total = next(totals)
    adjust = (*total.estimand.covariates, *options.through)
    shared = replace(options, contrast=total.contrast, population=total.population)
    # As covariates of the cohort, the mediators have their gaps imputed too.
    cohort = select_cohort(table, query, adjust, shared)
    with single_threaded():
        repeats = list(_repeats(cohort, procedure_for(total.estimand, options).fit, options))
    direct, indirect = (
        PooledFits(fits, cohort.y_unit, risk=False).compare(*cohort.dataset.ends, Scale.DIFFERENCE)
        for fits in zip(*repeats, strict=True)
    )
    margin = (direct.interval[1] - direct.interval[0]) / 2
    for each in chain([total], totals):
        rest = each.estimate - indirect.value
        direct = Estimate(rest, direct.error, (rest - margin, rest + margin))
        yield replace(each, mediation=Mediation(options.through, direct, indirect))


def _require_splittable(options: EffectOptions) -> None:
    if options.estimator not in (Estimator.DEBIASED, Estimator.LINEAR):
        offer = replace(options, estimator=Estimator.DEBIASED)
        raise Unsupported("To split an effect takes the debiased or the linear estimator.", offer)
    if not isinstance(options.outcome, Mean | Risk):
        raise Unsupported("Only a mean or a chance can be split.", replace(options, through=()))
    if options.design.unit:
        raise Unsupported("An effect within units can't be split.", replace(options, through=()))
    if options.outcome.scale is not Scale.DIFFERENCE:
        offer = replace(options, outcome=replace(options.outcome, scale=Scale.DIFFERENCE))
        raise Unsupported("An effect is split as a difference, and not as a ratio.", offer)


def _repeats(
    cohort: Cohort, back_door: Callable[[Dataset, CrossFitter], Fit], options: EffectOptions
) -> Iterator[tuple[Fit, Fit]]:
    """The fits of the direct and of the indirect effect, for each imputation and split."""
    names = [column.name for column in cohort.covariates]
    if constant := [name for name in options.through if name not in names]:
        raise Unsupported(f"Nothing can pass through {listed(constant)}, which never varies.")
    mediating = np.isin(names, options.through)[owners(cohort.covariates)]
    features, imputer = cohort.dataset.covariates, cohort.imputer() if cohort.rows.imputed else None
    first, *seconds = (CrossFitter(cohort.dataset) for _ in range(3))
    rng = np.random.default_rng(0)
    for _ in range(LEAST_IMPUTATIONS):
        features = imputer.draw(rng) if imputer else features
        dataset = replace(cohort.dataset, covariates=features[:, ~mediating])
        for fitter in first, *seconds:
            fitter.split(rng)
        linear = options.estimator is Estimator.LINEAR
        carried, covariance = _carried(dataset, features[:, mediating], first, linear=linear)
        direct, indirect = (
            back_door(replace(dataset, y=outcome), fitter)
            for outcome, fitter in zip((dataset.y - carried, carried), seconds, strict=True)
        )
        yield (
            replace(direct, covariance=direct.covariance + covariance),
            replace(indirect, covariance=indirect.covariance + covariance),
        )


def _carried(
    dataset: Dataset, mediators: np.ndarray, fitter: CrossFitter, *, linear: bool
) -> tuple[np.ndarray, np.ndarray]:
    """h for each row, and the covariance that its own error adds to a curve of E[h | do(x)]."""
    rows, y = len(dataset.x), np.nan_to_num(dataset.y)
    weights = dataset.weights * response_weights(dataset, fitter, mediators)
    shape = dataset.cause_terms if dataset.discrete or linear else curve(dataset.x)
    cause = shape(dataset.x)
    controls = np.c_[cause, np.ones(rows), dataset.covariates]
    if residuals(controls, mediators).var(axis=0).min() < FIXED:
        raise Unsupported(
            "The data can't split this effect: the cause and the variables adjusted for all but "
            "fix a mediator."
        )
    # X is measured from x₁, so that at x₁ its products with the mediators vanish.
    offset = dataset.cause_terms(dataset.x) - dataset.cause_terms(np.array(dataset.contrast[1:]))
    carried, others = mediators, np.c_[products(mediators, offset), controls]
    if not linear:
        curved, _, summaries = curved_terms(dataset, fitter, mediators)
        if sum(each.shape[1] for each in (curved, others, summaries)) * ROWS_A_TERM <= rows:
            carried, others = curved, np.c_[others, summaries]
    terms, count = np.c_[carried, others], carried.shape[1]
    if dataset.observed.sum() - terms.shape[1] < LEAST_SPARE_ROWS:
        raise Unsupported("The rows are too few to split the effect with so many variables.")
    slopes = coefficients(terms, y, weights)
    on_slopes = influence(terms, y - terms @ slopes, weights, dataset.clusters)[:, :count]
    shifts = (
        shape(dataset.points) @ coefficients(controls, carried, dataset.weights)[: cause.shape[1]]
    )
    return carried @ slopes[:count], dataset.covariance(on_slopes @ shifts.T)
