"""A second look at each learned link, by a flexible fit.

The search's score allows few shapes. Where a variable follows its causes closely and not in a
straight line, the part that the score misses is large beside the noise, and other columns are
brought in to patch it. A fit that can follow the bends has no need of them.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np

from core.discovery.order_search import Constraints
from core.discovery.support import Judge, Support
from core.graph.bits import reach

LEAST_NEED = 3.5
"""In standard errors, for a cause of a variable that is bent and wholly explained."""
CHANCE_NEED = -0.5
"""For a cause of any other. The search has found it, so it need only not harm the fit."""
AMPLE_ROWS = 3000
"""Past so many, the need grows as √rows, since more rows show any slight misfit as well."""
MOST_COPIES = 3
NEAR_COPY = 0.8
"""The correlation from which one column can pass for another."""


def judged(
    parents: np.ndarray, names: Sequence[str], constraints: Constraints, judge: Judge
) -> np.ndarray:
    """[child, parent]: the links that the fit needs. It honours the constraints."""
    parents, index = parents.copy(), {name: k for k, name in enumerate(names)}
    for child, effect in enumerate(names):
        required = set(compress(names, constraints.required[child]))
        found = set(compress(names, parents[child]))
        causes = _needed(judge, effect, found, required)
        if causes - required and judge.support(effect, causes).bent > 1:
            free = {names[k] for k in _free_to_cause(child, parents, constraints)}
            causes = _needed(
                judge, effect, _best_copies(judge, effect, causes, required, free), required
            )
        parents[child] = False
        parents[child, [index[cause] for cause in causes]] = True
    return parents


def least_need(support: Support, rows: int) -> float:
    """What a model misses is in proportion to what it explains, and nothing if all is straight."""
    misfit = support.explained * min(max(support.bent, 0), 1)
    return CHANCE_NEED + LEAST_NEED * misfit * math.sqrt(max(rows / AMPLE_ROWS, 1))


def _needed(judge: Judge, effect: str, causes: set[str], required: set[str]) -> set[str]:
    """Backward elimination. Only one goes at a time, since two can each make the other idle."""
    while causes - required:
        support = judge.support(effect, causes)
        weakest = min(sorted(causes - required), key=support.needs.__getitem__)
        if support.needs[weakest] >= least_need(support, judge.rows):
            break
        causes = causes - {weakest}
    return causes


def _best_copies(
    judge: Judge, effect: str, causes: set[str], required: set[str], free: set[str]
) -> set[str]:
    """Of a cause and its near copies, the search took whichever happened to be offered a bend."""
    for cause in sorted(causes - required):
        alike = sorted((judge.likeness(cause, other), other) for other in free - causes)
        copies = [other for likeness, other in alike[-MOST_COPIES:] if likeness > NEAR_COPY]
        rivals = [causes, *(causes - {cause} | {copy} for copy in copies)]
        causes = max(rivals, key=lambda rival: judge.support(effect, rival).explained)
    return causes


def _free_to_cause(child: int, parents: np.ndarray, constraints: Constraints) -> Iterator[int]:
    """The allowed causes that would close no cycle, and make no path against the order."""
    later = [sum(1 << int(k) for k in np.flatnonzero(c)) for c in (parents | constraints.after).T]
    below = reach(1 << child, later)
    return (int(k) for k in np.flatnonzero(constraints.allowed[child]) if not below >> int(k) & 1)
