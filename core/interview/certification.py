"""Whether the unsorted variables can be left unasked, by the estimator that gives the answer.

They can if adding them to the set, each alone and all together, moves its estimate by under 0.3
standard errors. A weaker model can't vouch for that: it may be blind to a confounder that acts
through a product or a step.
"""

import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from core.effects import EffectOptions, Scale
from core.effects.effect import Estimate
from core.effects.estimate import compare_estimands
from core.identification import Query
from core.interview.assumptions import Audit, Negligible
from core.interview.order import unsorted
from core.interview.stakes import NEGLIGIBLE
from core.progress import Progress, silent
from core.tables import Table


def certify(
    table: Table,
    query: Query,
    premise: Negligible,
    options: EffectOptions,
    progress: Progress = silent,
) -> Audit:
    names, base = premise.names, premise.estimand
    link = float if options.outcome.scale is Scale.DIFFERENCE else math.log

    def adding(*extras: Sequence[str]) -> Iterator[tuple[bool, Estimate | None]]:
        """For each group of variables, whether it moves the estimate, and to where."""
        wider = [base.with_covariates([*base.covariates, *extra]) for extra in extras]
        fits = compare_estimands(table, query, [base, *wider], options, progress)
        start = next(fits)
        for end in fits:
            gap = (
                abs(link(end.value) - link(start.value)) / start.error
                if start and end
                else math.inf
            )
            yield gap >= NEGLIGIBLE, end

    @cache
    def together(start: int, stop: int) -> tuple[bool, Estimate | None]:
        return next(adding(names[start:stop]))

    def failed(movers: Iterable[str], moved: Estimate | None) -> Audit:
        raised = tuple(unsorted(name, premise.anchor) for name in dict.fromkeys(movers))
        return Audit(raised, moved.interval if moved else None)

    if together(0, len(names))[0]:
        # Bisection finds a shortest run of the ranking that moves it. Both its ends are needed.
        stop = 1 + bisect_left(range(len(names)), True, key=lambda k: together(0, k + 1)[0])
        start = bisect_left(range(stop), True, 1, key=lambda k: not together(k, stop)[0]) - 1
        return failed([names[stop - 1], names[start]], together(start, stop)[1])
    singly = names[::-1] if len(names) > 1 else ()
    for name, (moves, end) in zip(singly, adding(*zip(singly)), strict=False):
        if moves:
            return failed([name], end)
    return Audit()
