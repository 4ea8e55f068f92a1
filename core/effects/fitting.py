"""Fitting again and again, with a new split and a new imputation, until they no longer matter."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count

import numpy as np
from scipy.special import chdtri

from core.effects import survival
from core.effects.cautions import Caution, PopulationNarrowed, ThinOverlap
from core.effects.cohort import Cohort, select_cohort
from core.effects.dataset import MOST_UNMATCHED, Dataset, Fit
from core.effects.diagnostics import diagnose, with_e_value
from core.effects.effect import Effect, Estimate
from core.effects.nuisance import CrossFitter
from core.effects.options import EffectOptions, Estimator, Population, Unsupported
from core.effects.procedures import Procedure, procedure_for
from core.errors import listed
from core.identification.estimand import BackDoor, Estimand, NoEffect
from core.identification.query import Query
from core.progress import Progress
from core.tables import Table
from core.threads import single_threaded

LEAST_IMPUTATIONS = 4
"""With fewer, how far they differ is too uncertain to go into an interval."""
MOST_REPEATS = 200
"""Enough for `STEADY` where single splits differ by a third of a standard error."""
ROWS_IN_ALL = 1_000_000
"""Summed over the repeats, so that they take seconds and not many minutes."""
IMPUTED_ROWS_IN_ALL = 150_000
"""Imputations cost more, and Rubin's rules are valid for any number of them."""
STEADY = 0.025
"""The Monte Carlo error, in standard errors, at which two seeds all but never differ by a tenth."""
LUCK = 0.01
"""The chance that a few repeats agree so well that they end too soon."""
PLENTY = 50_000
"""With so many rows on each side, one split is already steady."""
NOTABLY_THIN = 0.05


def refine(
    table: Table, query: Query, estimand: Estimand, options: EffectOptions, progress: Progress
) -> Iterator[Effect]:
    """An effect as soon as it has a valid interval, and again whenever the repeats have doubled."""
    progress("Fitting the effect", 0)
    procedure = procedure_for(estimand, options)
    cohort = select_cohort(table, query, procedure.covariates, options, procedure.auxiliary)
    pooled = isinstance(estimand, BackDoor) and not cohort.design.unit
    repeats = _repeats(cohort, procedure, options.seed, with_sides=pooled)
    completed, first, side = next(repeats)
    sides = [side] if side else []
    cautions = _review(cohort, procedure, first, options)
    with single_threaded():
        diagnostics = diagnose(cohort, completed, first) if pooled else None
    start, end = completed.ends
    points = completed.points * cohort.x_unit
    arms = [k for k in range(len(points)) if k != start and completed.discrete and len(points) > 2]

    plain = isinstance(estimand, BackDoor) and not (pooled and first.flexible)
    split = options.estimator is Estimator.DEBIASED and bool(cohort.covariates) and not plain
    fits, due = [first], LEAST_IMPUTATIONS if cohort.rows.imputed else 1
    while True:
        pool = procedure.pooled(fits, cohort)
        needed = _repeats_needed(
            cohort, options, len(fits), split, pool.monte_carlo_error(start, end)
        )
        final = len(fits) >= needed
        if final or len(fits) == due:
            contrast = pool.compare(start, end, options.outcome.scale)
            yield Effect(
                estimand,
                contrast.value,
                contrast.error,
                contrast.interval,
                contrast.ruled_out,
                contrast=cohort.contrast,
                curve=pool.curve(points),
                population=first.population,
                outcome=cohort.outcome,
                estimator=options.estimator,
                rows=cohort.rows,
                cautions=cautions,
                arms=tuple(
                    (float(points[k]), pool.compare(start, k, options.outcome.scale)) for k in arms
                ),
                diagnostics=diagnostics and with_e_value(diagnostics, cohort, pool),
                design=cohort.design,
                repeats=len(fits),
                final=final,
                form=first.form,
                flexible=first.flexible,
                survival=survival.curves(completed, pool, sides) if sides else None,
            )
            due *= 2
        if final:
            return
        progress("Repeating the fit", len(fits) / needed)
        _, fit, side = next(repeats)
        fits.append(replace(fit, overlap=None))
        sides += [side] if side else []


def first_fits(
    table: Table,
    query: Query,
    estimands: Sequence[Estimand],
    options: EffectOptions,
    progress: Progress,
) -> Iterator[Estimate | None]:
    """One cohort has the variables of all the estimands, and each is fitted on its own part."""
    fitted = [each for each in estimands if not isinstance(each, NoEffect)]
    whole, none = None, options.outcome.scale.none
    with suppress(Unsupported), single_threaded():
        procedures = {each: procedure_for(each, options) for each in fitted}
        covariates = {name for each in procedures.values() for name in each.covariates}
        auxiliary = {name for each in procedures.values() for name in each.auxiliary}
        whole = select_cohort(table, query, tuple(covariates), options, tuple(sorted(auxiliary)))
        whole = whole.completed()

    for position, estimand in enumerate(estimands):
        progress("Comparing the adjustments", position / len(estimands))
        found = Estimate(none, 0.0, (none, none)) if isinstance(estimand, NoEffect) else None
        if whole and not isinstance(estimand, NoEffect):
            procedure = procedures[estimand]
            cohort = whole.restricted(procedure.covariates, procedure.auxiliary)
            with suppress(Unsupported), single_threaded():
                fitter = CrossFitter(cohort.dataset)
                fit = procedure.fit(survival.uncensored(cohort.dataset, fitter), fitter)
                _review(cohort, procedure, fit, options)
                pool = procedure.pooled([fit], cohort)
                found = pool.compare(*cohort.dataset.ends, options.outcome.scale)
                whole = replace(whole, dataset=replace(whole.dataset, population=fit.population))
        yield found


def _review(
    cohort: Cohort, procedure: Procedure, fit: Fit, options: EffectOptions
) -> tuple[Caution, ...]:
    """What the reader must know about a first fit. Refuses one that the data can't support."""
    own = procedure.review(cohort, fit)
    return (*own, *_overlap_cautions(cohort, fit, options), *cohort.cautions)


def _repeats(
    cohort: Cohort, procedure: Procedure, seed: int, *, with_sides: bool
) -> Iterator[tuple[Dataset, Fit, list[Fit]]]:
    """Without end, each completed dataset and its fit, and at first those of any side outcomes.

    The first settles the population and the form of the models, which no repeat averages away.
    So it is the same for every seed. All are, where the table allows too few to average the seed
    away. What they leave to chance is in the interval.
    """
    seed = seed if _most_repeats(cohort) == MOST_REPEATS else 0
    dataset, fitter = cohort.dataset, CrossFitter(cohort.dataset)
    imputer = cohort.imputer() if cohort.rows.imputed else None
    for repeat in count():
        rng = np.random.default_rng([seed, repeat] if repeat else 0)
        with single_threaded():
            if imputer:
                dataset = replace(dataset, covariates=imputer.draw(rng))
            fitter.split(rng)
            if imputer or not repeat:
                dataset = survival.uncensored(dataset, fitter)
            fit = procedure.fit(dataset, fitter)
            dataset = replace(dataset, population=fit.population)
            due = with_sides and repeat < (LEAST_IMPUTATIONS if imputer else 1)
            side = survival.side_fits(procedure.fit, dataset, fitter) if due else []
        yield dataset, fit, side


def _repeats_needed(
    cohort: Cohort, options: EffectOptions, done: int, split: bool, noise: float
) -> float:
    if options.estimator in (Estimator.BOOSTING, Estimator.FOREST):  # Each is a whole bootstrap.
        return LEAST_IMPUTATIONS if cohort.rows.imputed else 1
    cross_fitted = split or cohort.rows.without_outcome
    if not cohort.rows.imputed and (not cross_fitted or _plentiful(cohort.dataset)):
        return 1
    most = _most_repeats(cohort)
    if done < LEAST_IMPUTATIONS:
        return most
    upper_bound = noise**2 * (done - 1) / chdtri(done - 1, 1 - LUCK)
    return min(done * upper_bound / STEADY**2, most)


def _most_repeats(cohort: Cohort) -> int:
    rows = IMPUTED_ROWS_IN_ALL if cohort.rows.imputed else ROWS_IN_ALL
    return min(max(rows // cohort.rows.used, LEAST_IMPUTATIONS), MOST_REPEATS)


def _plentiful(dataset: Dataset) -> bool:
    rarest = min((dataset.x == end).sum() for end in dataset.contrast)
    return min(dataset.units, rarest if dataset.discrete else dataset.units) >= PLENTY


def _overlap_cautions(cohort: Cohort, fit: Fit, options: EffectOptions) -> Iterator[Caution]:
    """Refuses a population that the data can't speak for."""
    if fit.overlap is None:
        return
    cause, unmatched = cohort.x.name, fit.overlap.unmatched
    if unmatched[fit.population] > MOST_UNMATCHED:
        names = listed(column.name for column in cohort.covariates)
        message = (
            f"The data can't answer this: given {names}, {unmatched[fit.population]:.0%} of the "
            f"population has no counterpart at the other value of {cause}."
        )
        for other, share in unmatched.items():
            if share <= MOST_UNMATCHED:
                offer = replace(options, population=other)
                raise Unsupported(f"{message} It can give the effect on {other.who}.", offer)
        raise Unsupported(message)
    if options.population is None and fit.population is not Population.ALL:
        yield PopulationNarrowed(cause, unmatched[Population.ALL], fit.population)
    if fit.overlap.thin > NOTABLY_THIN and fit.population is not Population.OVERLAP:
        yield ThinOverlap(cause, fit.overlap.thin)
