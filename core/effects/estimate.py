"""From an estimand and a table to an effect. The slow libraries are imported by the first fit."""

from collections import deque
from collections.abc import Iterator, Sequence

from core.effects.effect import Effect, Estimate
from core.effects.options import EffectOptions
from core.identification.estimand import Estimand, NoEffect
from core.identification.query import Query
from core.progress import Progress, silent
from core.tables import Table


def estimates(
    table: Table,
    query: Query,
    estimand: Estimand,
    options: EffectOptions,
    progress: Progress = silent,
) -> Iterator[Effect]:
    """Ever steadier estimates, each with a valid interval, up to one that is `final`."""
    if isinstance(estimand, NoEffect):
        none = options.outcome.scale.none
        yield Effect(estimand, none, interval=(none, none), outcome=options.outcome)
        return
    from core.effects.fitting import refine
    from core.effects.mediation import with_mediation
    from core.effects.subgroups import with_subgroups

    overall = refine(table, query, estimand, options, progress)
    overall = with_mediation(table, query, overall, options) if options.through else overall
    yield from with_subgroups(table, query, overall, options) if options.by else overall


def estimate(
    table: Table,
    query: Query,
    estimand: Estimand,
    options: EffectOptions,
    progress: Progress = silent,
) -> Effect:
    """The first of `estimates`, which takes a fraction of the time of the last."""
    return next(estimates(table, query, estimand, options, progress))


def final_estimate(
    table: Table,
    query: Query,
    estimand: Estimand,
    options: EffectOptions,
    progress: Progress = silent,
) -> Effect:
    """The last of `estimates`, which the seed hardly moves."""
    return deque(estimates(table, query, estimand, options, progress), maxlen=1).pop()


def compare_estimands(
    table: Table,
    query: Query,
    estimands: Sequence[Estimand],
    options: EffectOptions,
    progress: Progress = silent,
) -> Iterator[Estimate | None]:
    """The first fit of each estimand in turn, or None where the data can't answer it.

    All share their rows, folds, imputation and contrast, and the population of the first that has
    an answer. So two of one call differ by their variables, and not by luck.
    """
    from core.effects.fitting import first_fits

    return first_fits(table, query, estimands, options, progress)
