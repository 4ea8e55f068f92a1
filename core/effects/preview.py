"""A random part of a long table, for an estimate that needn't wait for all the rows."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from core.effects.clusters import usual_clusters
from core.effects.cohort import canonical_order
from core.effects.dataset import LONG
from core.effects.options import EffectOptions, contrast_for, wanted_rows
from core.effects.outcome import event_in, outcome_for
from core.identification.query import Query
from core.tables import Column, Table

PREVIEW_ROWS = 5000
"""So many are fitted in about a tenth of a second."""
LEAST_VARIED = 100
"""With fewer rows off its commonest value, a part says too little of a rare cause or event."""


def preview(
    table: Table, query: Query, others: Iterable[str], options: EffectOptions
) -> tuple[Table, EffectOptions] | None:
    """A `subsample` of a long table, unless the cause or the event is too rare for one."""
    if wanted_rows(table, options).sum() < LONG:
        return None
    part, asked = subsample(table, query, others, options, PREVIEW_ROWS)
    rare = _is_rare(part[query.x], None) or _is_rare(part[query.y], event_in(asked.outcome))
    return None if rare else (part, asked)


def subsample(
    table: Table, query: Query, others: Iterable[str], options: EffectOptions, count: int
) -> tuple[Table, EffectOptions]:
    """At most so many rows, with the options that ask of them what `options` ask of the whole.

    It has the `others` among the columns. The order of the table's rows has no say in it.
    """
    if options.design.cluster is None and not options.design.unit:
        found = replace(options.design, cluster=usual_clusters(table, query) or "")
        options = replace(options, design=found)
    design = *options.reserved, *options.through, options.by
    tested = (condition.column for condition in options.where)
    names = tuple(sorted({name for name in (*query, *others, *design, *tested) if name}))
    rows = canonical_order(table, names, np.flatnonzero(wanted_rows(table, options)))
    if options.design.unit:  # Each unit's rows stay together, in the place of its first.
        _, first, unit = np.unique(table[options.design.unit].values[rows], True, True)
        rows = rows[np.argsort(first[unit], kind="stable")]
    rows = rows[:count]
    part = Table(tuple(replace(table[name], values=table[name].values[rows]) for name in names))
    outcome = outcome_for(table[query.y], options.outcome)
    return part, replace(options, contrast=contrast_for(table, query.x, options), outcome=outcome)


def _is_rare(column: Column, event: float | None) -> bool:
    values = column.values[~np.isnan(column.values)]
    counts = np.unique(values if event is None else values == event, return_counts=True)[1]
    return bool(len(values) - counts.max(initial=0) < LEAST_VARIED)
