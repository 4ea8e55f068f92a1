"""The user's own interview, gone over again: what each method held after each answer."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from app.methods import bayesian, deterministic
from app.methods.comparison import disagreements
from app.methods.course import (
    ENOUGH_DRAWS,
    REFRESH,
    Reported,
    held_by_bayesian,
    held_by_deterministic,
)
from app.methods.truth import Truth
from app.study import Study, Workspace
from core.graph.distance import Mistakes
from core.knowledge.answers import PLACEMENTS, Answer
from core.knowledge.log import Log
from core.knowledge.orientation import Conflict
from core.progress import Progress, silent

_MOST_STEPS = 40
"""A longer interview is looked at after evenly spaced answers."""


class Standpoint(NamedTuple):
    links: int
    effect: Reported | None
    mistakes: Mistakes | None
    """Against the true graph, if there is one."""


class Snapshot(NamedTuple):
    answers: int
    differences: int
    """The pairs on which the two graphs differ."""
    methods: dict[Workspace, Standpoint]


def retrospect(
    study: Study, truth: Truth | None, progress: Progress = silent
) -> Iterator[tuple[Snapshot, ...]]:
    """Oldest first, and growing backwards, since the graph and the sample suit the last answer."""
    regression, moments = deterministic.quick_regression(study), None
    pauses, steps = _pauses(study.log), list[Snapshot]()
    for done, entries in enumerate(reversed(pauses)):
        progress("Going over the interview", done / len(pauses))
        earlier = replace(study, log=study.log[:entries])
        if earlier.constraints.randomised != study.constraints.randomised:
            moments = None
        try:
            earlier, moments = deterministic.relearned(earlier, moments)
            earlier = bayesian.with_belief(earlier, REFRESH, enough=ENOUGH_DRAWS if done else 0)
            ours = held_by_deterministic(
                earlier, deterministic.interview(earlier, 0, regression), regression
            )
            theirs = held_by_bayesian(
                earlier, bayesian.posterior(earlier, regression=regression), regression
            )
        except Conflict:  # The answers could not all hold until one was revised.
            continue
        methods = {
            workspace: Standpoint(
                len(held.graph.edges), held.effect, truth.mistakes(held.graph) if truth else None
            )
            for workspace, held in zip(Workspace, (ours, theirs), strict=True)
        }
        count = sum(isinstance(entry, Answer) for entry in earlier.log)
        steps.insert(0, Snapshot(count, len(disagreements(ours.graph, theirs.graph)), methods))
        yield tuple(steps)
        # A search that resumed from this graph would carry the later answers back with it.
        study = earlier.deriving(learned=None)


def _pauses(log: Log) -> list[int]:
    """The lengths of the log to look at: after each answer, with placements in a row as one."""
    answers = [(k, x.claim in PLACEMENTS) for k, x in enumerate(log, 1) if isinstance(x, Answer)]
    between = (k for (k, placed), (_, more) in pairwise(answers) if not (placed and more))
    counts = sorted({0, *between, len(log)})
    chosen = np.linspace(0, len(counts) - 1, min(len(counts), _MOST_STEPS + 1)).round()
    return [counts[int(k)] for k in chosen]
