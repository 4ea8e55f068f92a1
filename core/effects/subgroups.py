"""The effect within the groups of one earlier variable, and a test of whether they differ."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np
from scipy.special import chdtrc

from core.effects.effect import Z_95, Effect, Estimate, Subgroup, Subgroups
from core.effects.fitting import refine
from core.effects.options import Condition, EffectOptions, Operator, Unsupported, wanted_rows
from core.effects.outcome import Scale
from core.errors import InputError
from core.identification.query import Query
from core.progress import silent
from core.tables import Kind, Table

BANDS = 4
"""A number is cut at its quartiles."""
MOST_GROUPS = 20


def with_subgroups(
    table: Table, query: Query, overall: Iterator[Effect], options: EffectOptions
) -> Iterator[Effect]:
    """Each group is fitted on its own rows, to the overall contrast and kind of population."""
    by = options.by or ""
    if by in query:
        raise InputError(f"Subgroups are formed on an earlier variable, and {by} is in the query.")
    bands = _bands(table, by, options)
    effect = next(overall)
    shared = replace(
        options,
        by=None,
        contrast=effect.contrast,
        population=effect.population,
        design=replace(effect.design, cluster=effect.design.cluster or ""),
    )

    def fits(low: float, high: float) -> Iterator[Effect]:
        inside = Condition(by, Operator.AT_LEAST, low), Condition(by, Operator.AT_MOST, high)
        own = replace(shared, where=(*options.where, *inside))
        with suppress(Unsupported):
            yield from refine(table, query, effect.estimand, own, silent)

    streams = [fits(band.low, band.high) for band in bands]
    parts = [next(stream, None) for stream in streams]
    while True:
        groups = tuple(map(_filled, bands, parts))
        final = all(each.final for each in (effect, *parts) if each)
        subgroups = Subgroups(by, groups, _heterogeneity(groups, options.outcome.scale))
        yield replace(effect, subgroups=subgroups, final=final)
        if final:
            return
        effect = next(overall, effect)
        parts = [_advanced(stream, part) for stream, part in zip(streams, parts, strict=True)]


def _advanced(stream: Iterator[Effect], last: Effect | None) -> Effect | None:
    return last if last is None or last.final else next(stream, None)


def _bands(table: Table, by: str, options: EffectOptions) -> list[Subgroup]:
    column = table[by]
    values = column.values[wanted_rows(table, options) & table.complete([by])]
    cuts = np.unique(values)
    if len(cuts) < 2:
        raise InputError(f"{by} never varies among the rows studied, so it has no subgroups.")
    if column.kind is Kind.CONTINUOUS and len(cuts) > BANDS:
        cuts = np.quantile(values, np.arange(1, BANDS) / BANDS, method="lower")
        cuts = np.minimum(cuts, values[values < values.max()].max())
    elif len(cuts) > MOST_GROUPS:
        raise InputError(f"{by} has {len(cuts)} groups, and at most {MOST_GROUPS} can be compared.")
    band = np.searchsorted(cuts, values)
    members = (values[band == k] for k in np.unique(band))
    return [Subgroup(float(each.min()), float(each.max()), len(each)) for each in members]


def _filled(band: Subgroup, effect: Effect | None) -> Subgroup:
    if effect is None:
        return band
    estimate = Estimate(effect.estimate, effect.error, effect.interval)
    return replace(band, rows=effect.rows.used, estimate=estimate)


def _heterogeneity(groups: tuple[Subgroup, ...], scale: Scale) -> float | None:
    """The p-value of Cochran's Q.

    Each error is read off the group's interval, which allows for few clusters or few events.
    """
    known = np.array([(e.value, *e.interval) for group in groups if (e := group.estimate)])
    if len(known) < 2:
        return None
    values, low, high = known.T if scale is Scale.DIFFERENCE else np.log(known.T)
    errors = (high - low) / (2 * Z_95)
    if not 0 < errors.min() < np.inf:
        return None
    common = np.average(values, weights=(errors.min() / errors) ** 2)
    return float(chdtrc(len(known) - 1, (((values - common) / errors) ** 2).sum()))
