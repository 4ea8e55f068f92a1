"""From a table to the rows and numbers that an estimator works on."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import compress
from typing import Self

import numpy as np

from core.effects.cautions import (
    Caution,
    Censored,
    Clustered,
    CodesAveraged,
    CovariatesImputed,
    FewClusters,
    OutcomesWeighted,
    RowsDropped,
)
from core.effects.clusters import FEW_CLUSTERS, LEAST_CLUSTERS, usual_clusters
from core.effects.dataset import CHUNK, LEAST_PER_LEVEL, Dataset
from core.effects.design import Design
from core.effects.effect import Rows
from core.effects.follow_up import FollowUp
from core.effects.imputation import Imputer
from core.effects.options import (
    Contrast,
    EffectOptions,
    Population,
    Unsupported,
    contrast_for,
    default_contrast,
    require_treatment,
    wanted_rows,
)
from core.effects.outcome import (
    Mean,
    Outcome,
    TimeToEvent,
    measured,
    outcome_for,
    require_measurable,
    time_in,
)
from core.effects.wild_values import tamed, wild_value
from core.errors import InputError, listed
from core.identification.query import Query
from core.regression.encoding import encode, owners, unit_of
from core.tables import Column, Kind, Table
from core.tables.counts import counted_by

LEAST_ROWS = 20
"""About two groups of the least size."""
CURVE_POINTS = 25
LEAST_FOLLOWED = 0.05
"""The data can't speak for a horizon to which a smaller share of a group would be followed."""


@dataclass(frozen=True, eq=False)
class Cohort:
    """The rows that are studied, in an order that does not depend on the table's."""

    x: Column
    y: Column
    covariates: tuple[Column, ...]
    """With their gaps, which stay NaN in `dataset` until they are imputed."""
    dataset: Dataset
    x_unit: float
    y_unit: float
    """What 1 in the dataset is in the table."""
    outcome: Outcome
    design: Design
    rows: Rows
    cautions: tuple[Caution, ...] = ()

    @property
    def contrast(self) -> Contrast:
        start, end = self.dataset.contrast
        return start * self.x_unit, end * self.x_unit

    def imputer(self) -> Imputer:
        return Imputer(self.dataset, owners(self.covariates))

    def completed(self) -> Self:
        """With the gaps in its covariates filled in once, always in the same way."""
        if not self.rows.imputed:
            return self
        filled = self.imputer().draw(np.random.default_rng(0))
        return replace(self, dataset=replace(self.dataset, covariates=filled))

    def restricted(self, covariates: Collection[str], auxiliary: Collection[str]) -> Self:
        """The same rows, with only these of the covariates and of the auxiliary columns."""
        kept = np.array([column.name in covariates for column in self.covariates], bool)
        dataset = replace(
            self.dataset,
            covariates=self.dataset.covariates[:, kept[owners(self.covariates)]],
            auxiliary=tuple(c for c in self.dataset.auxiliary if c.name in auxiliary),
        )
        return replace(self, covariates=tuple(compress(self.covariates, kept)), dataset=dataset)


def select_cohort(
    table: Table,
    query: Query,
    adjust: tuple[str, ...],
    options: EffectOptions,
    auxiliary: tuple[str, ...] = (),
) -> Cohort:
    if any(condition.column == query.y for condition in options.where):
        raise InputError(f"Choosing rows by the outcome, {query.y}, would bias the effect.")
    design, time = design_for(table, query, options, auxiliary), time_in(options.outcome)
    if time and time in (*query, *auxiliary, *adjust):
        raise InputError(f"{time} is when follow-up ended, so it can have no other part.")
    required = (query.x, *auxiliary, *design.columns, *((query.y, time) if time else ()))
    wanted = wanted_rows(table, options)
    usable = wanted & table.complete(required)
    if (recorded := (usable & table.complete([query.y])).sum()) < LEAST_ROWS:
        names = listed(dict.fromkeys([*required, query.y]))
        raise Unsupported(f"Only {recorded} rows have all of {names}: too few for an effect.")

    adjust = tuple(sorted(set(adjust)))
    order = canonical_order(table, (*required, query.y, *adjust), np.flatnonzero(usable))

    def studied(name: str) -> Column:
        return replace(table[name], values=table[name].values[order])

    x, y = studied(query.x), studied(query.y)
    wild = {name: wild_value(table[name], order) for name in (*query, *auxiliary, *adjust)}
    covariates = tuple(tamed(c, wild[c.name]) for c in map(studied, adjust) if c.varies)
    outcome = outcome_for(table[query.y], options.outcome)
    require_measurable(table[query.y], outcome)
    values = measured(y, outcome)
    if np.nanmin(values) == np.nanmax(values):
        raise Unsupported(f"{y.name} is the same in all the rows studied, so no effect can show.")
    start, end = contrast_for(table, query.x, options)
    points = _points(replace(x, values=x.values[~np.isnan(values)]), (start, end), options)
    x_unit, y_unit = unit_of(x.values), unit_of(values)
    dataset = Dataset(
        x=x.values / x_unit,
        y=values / y_unit,
        covariates=encode(covariates, len(order)),
        discrete=x.kind is not Kind.CONTINUOUS,
        points=points / x_unit,
        contrast=(start / x_unit, end / x_unit),
        population=options.population,
        weights=sampling_weights(studied(design.weights))
        if design.weights
        else np.ones(len(order)),
        clusters=cluster_codes(studied(design.cluster)) if design.cluster else None,
        auxiliary=tuple(map(studied, auxiliary)),
        fixed_effects=tuple(
            studied(name).codes().astype(int) for name in (design.unit, design.period) if name
        ),
    )
    if isinstance(outcome, TimeToEvent):
        dataset = _followed(dataset, studied(outcome.time), outcome)
    rows = Rows(
        used=len(order),
        lost=int((wanted & ~usable).sum()),
        excluded=int((~wanted).sum()),
        imputed=int(np.isnan(dataset.covariates).any(axis=1).sum()),
        without_outcome=y.missing,
    )
    cohort = Cohort(x, y, covariates, dataset, x_unit, y_unit, outcome, design, rows)
    _require_replication(cohort)
    slips = (replace(each, replaced=each.column in adjust) for each in wild.values() if each)
    others = _cautions(cohort, tuple(name for name in required if table[name].missing))
    found = design.cluster and not (options.design.cluster or design.unit)
    noticed = [Clustered(design.cluster, dataset.units)] if design.cluster and found else []
    return replace(cohort, cautions=(*slips, *noticed, *others))


def design_for(
    table: Table, query: Query, options: EffectOptions, assigned: Iterable[str] = ()
) -> Design:
    """With its clusters. Like X, the `assigned` variables may have been given to whole groups."""
    design = options.design
    if misused := set(design.columns) & set(query):
        raise InputError(f"{misused.pop()} is in the query, so it can't describe the design too.")
    if design.period and design.unit in (None, design.period):
        raise InputError(f"{design.period} is the period, which needs another column as the unit.")
    if design.weights and design.weights == counted_by(table):  # They would count twice.
        design = replace(design, weights=None)
    if design.cluster is None:
        return replace(design, cluster=design.unit or usual_clusters(table, query, assigned))
    return replace(design, cluster=design.cluster or design.unit)


def _followed(dataset: Dataset, time: Column, outcome: TimeToEvent) -> Dataset:
    """With Kaplan and Meier's allowance for censoring, which a fit refines by its covariates."""
    if time.levels or time.dates or time.distinct[0] < 0:
        raise InputError(f"A follow-up is a length of time, of 0 or more, and {time.name} is not.")
    if not 0 < outcome.horizon < np.inf:
        raise InputError("The horizon is a length of time, of more than 0.")
    follow_up = FollowUp.of(time.values, dataset.y == 1, outcome.horizon)
    if not follow_up.events.any():
        raise Unsupported(f"No event came by {time.name} = {outcome.horizon:g}. Look further on.")
    strata, even = dataset.strata, np.ones(len(dataset.x))
    followed = np.prod(1 - follow_up.baseline(censoring=True, rates=even, strata=strata), axis=1)
    compared = np.isin(dataset.x, dataset.contrast) | (not dataset.discrete)
    if followed[strata.codes[compared]].min() < LEAST_FOLLOWED:
        raise Unsupported(
            f"Too few were followed until {time.name} = {outcome.horizon:g} for the data to say "
            "what happens by then. Choose an earlier horizon."
        )
    return replace(dataset, y=follow_up.outcomes(strata, even, even)[-2], follow_up=follow_up)


def _require_replication(cohort: Cohort) -> None:
    dataset = cohort.dataset
    if dataset.clusters is None or not dataset.discrete:
        return
    for end in cohort.contrast:
        if len(np.unique(dataset.clusters[cohort.x.values == end])) == 1:
            raise Unsupported(
                f"Only one cluster has {cohort.x.name} = {cohort.x.text(end)}, so its effect can't "
                "be told from whatever else sets that cluster apart."
            )


def _cautions(cohort: Cohort, incomplete: tuple[str, ...]) -> Iterator[Caution]:
    rows = cohort.rows
    if cohort.design.cluster and cohort.dataset.units < FEW_CLUSTERS:
        yield FewClusters(cohort.design.cluster, cohort.dataset.units)
    if (follow_up := cohort.dataset.follow_up) and follow_up.censored.any():
        yield Censored(int(follow_up.censored.sum()))
    if rows.lost:
        yield RowsDropped(rows.lost, incomplete)
    if rows.imputed:
        yield CovariatesImputed(rows.imputed, tuple(c.name for c in cohort.covariates if c.missing))
    if rows.without_outcome:
        yield OutcomesWeighted(rows.without_outcome, cohort.y.name)
    if cohort.y.kind is Kind.CATEGORICAL and isinstance(cohort.outcome, Mean):
        yield CodesAveraged(cohort.y.name)


def canonical_order(table: Table, names: tuple[str, ...], rows: np.ndarray) -> np.ndarray:
    """The rows sorted by their contents, and then shuffled in a fixed way.

    They are sorted by a random mix of the columns, on which only equal rows tie. That takes one
    pass, where sorting by each column in turn takes many.
    """
    rng = np.random.default_rng(0)
    mix = np.zeros(len(rows))
    for name in names:
        values = table[name].values[rows]
        values /= max(np.fmax.reduce(values), -np.fmin.reduce(values)) or 1
        mix += rng.random() * np.fmin(values, np.pi, out=values)  # A gap counts as π.
    return rng.permutation(rows[np.argsort(mix)])


def _points(x: Column, contrast: Contrast, options: EffectOptions) -> np.ndarray:
    """Where to draw the curve, if the rows that have an outcome reach the contrast."""
    discrete = x.kind is not Kind.CONTINUOUS
    if not discrete and options.population not in (None, Population.ALL):
        raise InputError(f"{x.name} is continuous, so there is no treated group to average over.")
    if len(x.distinct) < 2:
        raise Unsupported(f"{x.name} never varies, so the data says nothing about changing it.")
    if contrast[0] == contrast[1]:
        raise InputError(f"Both ends of the contrast are {x.text(contrast[0])}. Choose two values.")
    require_treatment(x, contrast, options)
    levels, counts = np.unique(x.values, return_counts=True)
    if discrete:
        points = levels[counts >= LEAST_PER_LEVEL]
        absent = [end for end in contrast if end not in points]
        reason = f"fewer than {LEAST_PER_LEVEL} usable rows have that value"
    else:
        crowded = np.quantile(x.values[:CHUNK], np.linspace(0.02, 0.98, CURVE_POINTS))
        even = np.linspace(crowded[0], crowded[-1], CURVE_POINTS)
        points = np.unique([*crowded, *even, *contrast])
        absent = [end for end in contrast if not levels[0] <= end <= levels[-1]]
        reason = f"it was only seen from {x.text(levels[0])} to {x.text(levels[-1])}"
    if not absent:
        return points
    message = f"The data can't say what happens at {x.name} = {x.text(absent[0])}: {reason}."
    if options.contrast is None:
        raise Unsupported(message)
    low, high = map(x.text, default_contrast(x))
    raise Unsupported(
        f"{message} It can compare {low} with {high}.", replace(options, contrast=None)
    )


def sampling_weights(column: Column) -> np.ndarray:
    if column.levels or column.values.min() < 0:
        raise InputError(f"Sampling weights are numbers of 0 or more, and {column.name} is not.")
    weights = column.values / unit_of(column.values)
    return weights / weights.mean()


def cluster_codes(column: Column) -> np.ndarray:
    if len(column.distinct) < LEAST_CLUSTERS:
        raise Unsupported(
            f"{column.name} has {len(column.distinct)} clusters, and an interval needs at least "
            f"{LEAST_CLUSTERS}."
        )
    return column.codes().astype(int)
