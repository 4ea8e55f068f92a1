"""One effect under one adjustment set: from columns to a curve, a contrast and its cautions."""

import math
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from core.effects.options import EffectOptions, Estimator, Population, default_contrast
from core.effects.problem import Z_95, Fit, Problem, Unsupported
from core.errors import InputError, listed
from core.progress import Progress, silent
from core.tables import Column, Kind, Table

LEAST_ROWS = 20
LEAST_PER_LEVEL = 8
MOST_UNMATCHED = 0.15
_POINTS = 25

_known: "WeakKeyDictionary[Column, dict[object, Effect]]" = WeakKeyDictionary()
"""Answers narrow the possible sets but seldom bring new ones, so fits are kept with their X."""


@dataclass(frozen=True, eq=False)
class Curve:
    """E[Y | do(X = x)], with a pointwise 95% band."""

    points: np.ndarray
    means: np.ndarray
    low: np.ndarray
    high: np.ndarray


@dataclass(frozen=True, eq=False)
class Effect:
    adjust: tuple[str, ...] | None
    """None where the graph makes the effect zero, and nothing was fitted."""
    estimate: float = 0.0
    error: float = 0.0
    curve: Curve | None = None
    rows: int = 0
    warnings: tuple[str, ...] = ()

    @property
    def interval(self) -> tuple[float, float]:
        return self.estimate - Z_95 * self.error, self.estimate + Z_95 * self.error

    @property
    def robustness(self) -> float:
        """Cinelli and Hazlett's robustness value.

        It is the share of what is left unexplained, in both X and Y, that a hidden confounder
        would have to explain to bring the estimate to zero.
        """
        strength = self.estimate**2 / max(self.error**2 * self.rows, 1e-300)
        return 2 / (1 + math.sqrt(1 + 4 / strength)) if strength else 0.0


def estimate(
    x: Column,
    y: Column,
    adjust: tuple[Column, ...],
    options: EffectOptions,
    progress: Progress = silent,
) -> Effect:
    known, key = _known.setdefault(x, {}), (y, adjust, replace(options, adjust=None))
    if key not in known:
        problem = prepare(x, y, adjust, options)
        known[key] = _describe(
            problem, _fit(problem, options.estimator, progress), x, y, adjust, options
        )
    return known[key]


def prepare(x: Column, y: Column, adjust: tuple[Column, ...], options: EffectOptions) -> Problem:
    if y.kind is Kind.CATEGORICAL:
        raise InputError(
            f"The outcome must be a number or have two values, and {y.name} holds categories."
        )
    discrete = x.kind is not Kind.CONTINUOUS
    if options.population is Population.TREATED and not discrete:
        raise InputError(f"{x.name} is continuous, so there is no treated group to average over.")
    table = Table((x, y, *adjust))
    keep = table.complete(table.names)
    if keep.sum() < LEAST_ROWS:
        raise Unsupported(
            f"Only {keep.sum()} rows have all of {listed(table.names)}: too few for an effect."
        )

    values, contrast = x.values[keep], options.contrast or default_contrast(x)
    levels, counts = np.unique(values, return_counts=True)
    if discrete:
        points = levels[counts >= LEAST_PER_LEVEL]
        absent = [end for end in contrast if end not in points]
        problem = f"fewer than {LEAST_PER_LEVEL} usable rows have that value"
    else:
        crowded = np.quantile(values, np.linspace(0.02, 0.98, _POINTS))
        points = np.unique([*crowded, *np.linspace(crowded[0], crowded[-1], _POINTS), *contrast])
        absent = [end for end in contrast if not levels[0] <= end <= levels[-1] or len(levels) < 2]
        problem = f"it was only seen from {x.text(levels[0])} to {x.text(levels[-1])}"
    if absent:
        message = f"The data can't say what happens at {x.name} = {x.text(absent[0])}: {problem}."
        if options.contrast is None:
            raise Unsupported(message)
        low, high = map(x.text, default_contrast(x))
        raise Unsupported(
            f"{message} It can compare {low} with {high}.", replace(options, contrast=None)
        )

    treated = options.population is Population.TREATED
    outcome = (y.codes() if y.kind is Kind.BINARY else y.values)[keep]
    population = values == contrast[1] if treated else np.ones(len(values), bool)
    return Problem(values, outcome, _encode(adjust, keep), discrete, points, contrast, population)


def _encode(columns: tuple[Column, ...], keep: np.ndarray) -> np.ndarray:
    features = []
    for column in columns:
        values = column.values[keep]
        categories = column.kind is Kind.CATEGORICAL
        features += [values == level for level in np.unique(values)[1:]] if categories else [values]
    varying = [feature for feature in features if feature.min() < feature.max()]
    matrix = np.empty((keep.sum(), len(varying)))
    for position, feature in enumerate(varying):
        matrix[:, position] = (feature - feature.mean()) / feature.std()
    return matrix


def _fit(problem: Problem, estimator: Estimator, progress: Progress) -> Fit:
    from core.effects import plain, regression, weighting
    from core.effects.threads import single_threaded

    method = {
        Estimator.DEBIASED: weighting.debiased if problem.discrete else regression.debiased,
        Estimator.LINEAR: regression.linear,
        Estimator.BOOSTING: plain.boosting,
        Estimator.FOREST: plain.forest,
    }[estimator]
    with single_threaded():
        return method(problem, progress)


def _describe(
    problem: Problem,
    fit: Fit,
    x: Column,
    y: Column,
    adjust: tuple[Column, ...],
    options: EffectOptions,
) -> Effect:
    names = tuple(column.name for column in adjust)
    if fit.unmatched > MOST_UNMATCHED:
        message = (
            f"The data can't answer this: given {listed(names)}, {fit.unmatched:.0%} of the "
            f"population has no counterpart at the other value of {x.name}."
        )
        if (
            problem.discrete
            and problem.population.all()
            and fit.treated_unmatched <= MOST_UNMATCHED
        ):
            offer = replace(options, population=Population.TREATED)
            raise Unsupported(f"{message} It can give the effect on the treated.", offer)
        raise Unsupported(message)

    rows, warnings = len(problem.x), []
    if rows < len(x.values):
        gaps = listed(column.name for column in (x, y, *adjust) if column.missing)
        warnings.append(f"Used {rows:,} of {len(x.values):,} rows. The others have gaps in {gaps}.")
    if fit.thin > 0.05:
        who = f"{fit.thin:.0%} of the population has" if problem.discrete else "Most rows have"
        warnings.append(
            f"Overlap is thin. {who} few counterparts at another value of {x.name}, so the "
            "interval is wider and leans on the model."
        )
    margin = Z_95 * np.sqrt(fit.covariance.diagonal().clip(min=0))
    curve = Curve(problem.points, fit.means, fit.means - margin, fit.means + margin)
    weights = problem.difference
    error = math.sqrt(max(weights @ fit.covariance @ weights, 0))
    return Effect(names, float(weights @ fit.means), error, curve, rows, tuple(warnings))
