"""A random part of a long table, for an estimate that needn't wait for all the rows."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from core.effects.clusters import notice_clusters
from core.effects.cohort import canonical_order
from core.effects.dataset import LONG
from core.effects.options import EffectOptions, contrast_for, wanted_rows
from core.effects.outcome import event_in, outcome_for
from core.identification.query import Query
from core.tables import Column, Table

PREVIEW_ROWS = 5000
LEAST_VARIED = 100
"""With fewer rows off its commonest value, a part says too little of a rare cause or event."""


def preview(
    table: Table, query: Query, others: Iterable[str], options: EffectOptions
) -> tuple[Table, EffectOptions] | None:
    """The part, with the options that ask of it what `options` ask of the whole.

    It has the `others` among the columns. The order of the table's rows has no say in it.
    """
    wanted = np.flatnonzero(wanted_rows(table, options))
    if len(wanted) < LONG:
        return None
    noticed = notice_clusters(table, query)
    design = *options.design.columns, options.by, noticed and noticed.column
    tested = (condition.column for condition in options.where)
    names = tuple(sorted({name for name in (*query, *others, *design, *tested) if name}))
    rows = canonical_order(table, names, wanted)[:PREVIEW_ROWS]
    part = Table(tuple(replace(table[name], values=table[name].values[rows]) for name in names))
    outcome = outcome_for(table[query.y], options.outcome)
    if _is_rare(part[query.x], None) or _is_rare(part[query.y], event_in(outcome)):
        return None
    return part, replace(options, contrast=contrast_for(table, query.x, options), outcome=outcome)


def _is_rare(column: Column, event: float | None) -> bool:
    values = column.values[~np.isnan(column.values)]
    counts = np.unique(values if event is None else values == event, return_counts=True)[1]
    return bool(len(values) - counts.max(initial=0) < LEAST_VARIED)
