"""A second look at each learned link, by a flexible fit.

The search's score allows few shapes. Where a variable follows its causes closely and not in a
straight line, the part that the score misses is large beside the noise, and other columns are
brought in to patch it. A fit that can follow the bends has no need of them.
"""

import math
from collections.abc import Sequence
from itertools import compress

import numpy as np

from core.discovery.order_search import Constraints
from core.discovery.support import Judge, Support
from core.progress import Progress

LEAST_NEED = 3.5
"""In standard errors, for a cause of a variable that is bent and wholly explained."""
CHANCE_NEED = -0.5
"""For a cause of any other. The search has found it, so it need only not harm the fit."""
FEW_ROWS, AMPLE_ROWS = 500, 3000
"""Outside these the need goes as √rows. More rows show any slight misfit, and in few rows even a
perfect link can't reach more than about √(rows / 2)."""
MOST_COPIES = 3
NEAR_COPY = 0.8
"""The correlation from which one column can pass for another."""


def judged(
    parents: np.ndarray,
    names: Sequence[str],
    constraints: Constraints,
    judge: Judge,
    progress: Progress,
) -> np.ndarray:
    """[child, parent]: the links that the fit needs. It honours the constraints."""

    def named(marks: np.ndarray) -> set[str]:
        return set(compress(names, marks))

    parents, (allowed, required, _) = parents.copy(), constraints
    computed = {
        name: sources
        for k, name in enumerate(names)
        if (sources := named(required[k])) and sources == named(allowed[k]) - {name}
    }
    for child, effect in enumerate(names):
        causes, kept = named(parents[child]), named(required[child])
        if causes == kept:
            continue
        progress("Judging each link", child / len(names))
        free = named(_free_to_cause(child, parents, constraints))
        for result, sources in computed.items():
            if result in free - causes and sources <= causes - kept:
                causes = _through(judge, effect, causes, result, sources)
        causes = _needed(judge, effect, causes, kept)
        if causes != kept and judge.support(effect, causes).bent > 1:
            causes = _needed(judge, effect, _best_copies(judge, effect, causes, kept, free), kept)
        parents[child] = [name in causes for name in names]
    return parents


def least_need(support: Support, rows: int) -> float:
    """What a model misses is in proportion to what it explains, and nothing if all is straight."""
    misfit = support.explained * min(max(support.bent, 0), 1)
    return CHANCE_NEED + LEAST_NEED * misfit * math.sqrt(
        rows / min(max(rows, FEW_ROWS), AMPLE_ROWS)
    )


def _needed(judge: Judge, effect: str, causes: set[str], required: set[str]) -> set[str]:
    """Backward elimination. Only one goes at a time, since two can each make the other idle."""
    while causes - required:
        support = judge.support(effect, causes)
        weakest = min(sorted(causes - required), key=support.needs.__getitem__)
        if support.needs[weakest] >= least_need(support, judge.rows):
            break
        causes = causes - {weakest}
    return causes


def _through(
    judge: Judge, effect: str, causes: set[str], result: str, sources: set[str]
) -> set[str]:
    """With a computed column in place of its sources, if BIC prefers that.

    The search takes one step at a time, and the column adds nothing while they stand in for it.
    """
    rival = causes - sources | {result}
    before, after = (1 - judge.support(effect, each).explained for each in (causes, rival))
    return rival if after < before * judge.rows ** ((len(sources) - 1) / judge.rows) else causes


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


def _free_to_cause(child: int, parents: np.ndarray, constraints: Constraints) -> np.ndarray:
    """[variable]: whether its arrow is allowed, and makes no cycle or path against the order."""
    follows = parents | constraints.after
    later = newest = np.arange(len(parents)) == child
    while newest.any():
        newest = follows[:, newest].any(axis=1) & ~later
        later = later | newest
    return constraints.allowed[child] & ~later
