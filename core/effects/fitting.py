"""Fitting again and again, with a new split and a new imputation, until they no longer matter."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count

import numpy as np
from scipy.special import chdtri

from core.effects.cautions import Caution, PopulationNarrowed, ThinOverlap
from core.effects.diagnostics import diagnose, with_e_value
from core.effects.effect import Effect
from core.effects.imputation import Imputer
from core.effects.methods import Method, method_for
from core.effects.nuisance import CrossFitter
from core.effects.options import EffectOptions, Estimator, Population
from core.effects.problem import LONG, MOST_UNMATCHED, Fit, Problem, Unsupported
from core.effects.sample import Sample, draw_sample
from core.errors import listed
from core.identification.estimand import BackDoor, Estimand
from core.identification.query import Query
from core.progress import Progress
from core.tables import Table
from core.threads import single_threaded

LEAST_IMPUTATIONS = 4
"""With fewer, how far they differ is too uncertain to go into an interval."""
MOST_REPEATS = 200
ROWS_IN_ALL = 1_000_000
"""Summed over the repeats on a long table, so that they take seconds and not many minutes."""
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
    method = method_for(estimand, options)
    sample = draw_sample(table, query, method.covariates, options, method.auxiliary)
    repeats = _repeats(sample, method, options.seed)
    completed, first = next(repeats)
    cautions = (
        *method.review(sample, first),
        *_overlap_cautions(sample, first, options),
        *sample.cautions,
    )
    with single_threaded():
        diagnostics = diagnose(sample, completed, first) if isinstance(estimand, BackDoor) else None
    start, end = completed.ends
    points = completed.points * sample.x_unit
    arms = [k for k in range(len(points)) if k != start and completed.discrete and len(points) > 2]

    plain = isinstance(estimand, BackDoor) and not first.flexible
    split = options.estimator is Estimator.DEBIASED and bool(sample.covariates) and not plain
    fits, due = [first], LEAST_IMPUTATIONS if sample.rows.imputed else 1
    while True:
        pool = method.pool(fits, sample.y_unit)
        needed = _repeats_needed(sample, options, len(fits), split, pool.wobble(start, end))
        final = len(fits) >= needed
        if final or len(fits) == due:
            contrast = pool.compare(start, end, options.scale)
            yield Effect(
                estimand,
                contrast.value,
                contrast.error,
                contrast.interval,
                contrast.ruled_out,
                contrast=sample.contrast,
                curve=pool.curve(points),
                population=first.population,
                scale=options.scale,
                event=sample.event,
                estimator=options.estimator,
                rows=sample.rows,
                cautions=cautions,
                arms=tuple((float(points[k]), pool.compare(start, k, options.scale)) for k in arms),
                diagnostics=diagnostics and with_e_value(diagnostics, sample, pool),
                cluster=sample.cluster,
                weights=options.weights,
                repeats=len(fits),
                final=final,
                form=first.form,
                flexible=first.flexible,
            )
            due *= 2
        if final:
            return
        progress("Repeating the fit", len(fits) / needed)
        fits.append(replace(next(repeats)[1], overlap=None))


def _repeats(sample: Sample, method: Method, seed: int) -> Iterator[tuple[Problem, Fit]]:
    """Without end, each completed problem and its fit.

    The first settles the population and the form of the models, which no repeat averages away.
    So it is the same for every seed. On a long table all are, since they may be too few to average
    the seed away. What they leave to chance is in the interval.
    """
    seed = seed if sample.rows.used < LONG else 0
    problem, fitter = sample.problem, CrossFitter(sample.problem)
    imputer = Imputer(sample) if sample.rows.imputed else None
    for repeat in count():
        rng = np.random.default_rng([seed, repeat] if repeat else 0)
        with single_threaded():
            if imputer:
                problem = replace(problem, covariates=imputer.draw(rng))
            fitter.split(rng)
            fit = method.fit(problem, fitter)
        yield problem, fit
        problem = replace(problem, population=fit.population)


def _repeats_needed(
    sample: Sample, options: EffectOptions, done: int, split: bool, wobble: float
) -> float:
    if options.estimator in (Estimator.BOOSTING, Estimator.FOREST):  # Each is a whole bootstrap.
        return LEAST_IMPUTATIONS if sample.rows.imputed else 1
    cross_fitted = split or sample.rows.without_outcome
    if not sample.rows.imputed and (not cross_fitted or _plentiful(sample.problem)):
        return 1
    rows = sample.rows.used
    most = MOST_REPEATS if rows < LONG else max(ROWS_IN_ALL // rows, LEAST_IMPUTATIONS)
    if done < LEAST_IMPUTATIONS:
        return most
    upper_bound = wobble**2 * (done - 1) / chdtri(done - 1, 1 - LUCK)
    return min(done * upper_bound / STEADY**2, most)


def _plentiful(problem: Problem) -> bool:
    rarest = min((problem.x == end).sum() for end in problem.contrast)
    return min(problem.units, rarest if problem.discrete else problem.units) >= PLENTY


def _overlap_cautions(sample: Sample, fit: Fit, options: EffectOptions) -> Iterator[Caution]:
    """Refuses a population that the data can't speak for."""
    if fit.overlap is None:
        return
    cause, unmatched = sample.x.name, fit.overlap.unmatched
    if unmatched[fit.population] > MOST_UNMATCHED:
        names = listed(column.name for column in sample.covariates)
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
