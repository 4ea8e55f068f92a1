"""The user's own interview, gone over again: what each method held after each answer."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from app.methods import bayesian, deterministic
from app.methods.comparison import disagreements
from app.methods.course import (
    ENOUGH_DRAWS,
    REFRESH,
    Estimate,
    held_by_bayesian,
    held_by_deterministic,
)
from app.methods.truth import Truth
from app.study import Study, Workspace
from core.graph.distance import Mistakes
from core.knowledge.answers import PLACEMENTS, Answer
from core.knowledge.orientation import Conflict
from core.progress import Progress, silent

_MOST_STEPS = 40
"""A longer interview is looked at after evenly spaced answers."""


class Standpoint(NamedTuple):
    links: int
    effect: Estimate | None
    mistakes: Mistakes | None
    """Against the true graph, if there is one."""


class Step(NamedTuple):
    answers: int
    differences: int
    """The pairs on which the two graphs differ."""
    methods: dict[Workspace, Standpoint]


def retrospect(
    study: Study, truth: Truth | None, progress: Progress = silent
) -> Iterator[tuple[Step, ...]]:
    """Oldest first, and growing backwards, since the graph and the sample suit the last answer."""
    log, regression = study.answers, deterministic.quick_regression(study)
    counts, steps = _pauses(log), list[Step]()
    for done, count in enumerate(reversed(counts)):
        progress("Going over the interview", done / len(counts))
        earlier = replace(study, log=log[:count])
        try:
            earlier = deterministic.with_graph(earlier)
            earlier = bayesian.with_belief(earlier, REFRESH, enough=ENOUGH_DRAWS if done else 0)
            ours = held_by_deterministic(
                earlier, deterministic.interview(earlier, 0, regression), regression
            )
            theirs = held_by_bayesian(
                earlier, bayesian.posterior(earlier, regression=regression), regression
            )
        except Conflict:  # These answers held together only with a later one.
            continue
        methods = {
            workspace: Standpoint(
                len(graph.edges), effect, truth.mistakes(graph) if truth else None
            )
            for workspace, (_, graph, effect) in zip(Workspace, (ours, theirs), strict=True)
        }
        steps.insert(0, Step(count, len(disagreements(ours.graph, theirs.graph)), methods))
        yield tuple(steps)
        # A search that resumed from this graph would carry the later answers back with it.
        study = earlier.deriving(learned=None)


def _pauses(answers: tuple[Answer, ...]) -> list[int]:
    """The numbers of answers to look after. Placements in a row are one timeline."""
    placed = [*(answer.claim in PLACEMENTS for answer in answers), False]
    counts = [0, *(k + 1 for k in range(len(answers)) if not (placed[k] and placed[k + 1]))]
    chosen = np.linspace(0, len(counts) - 1, min(len(counts), _MOST_STEPS + 1)).round()
    return [counts[int(k)] for k in chosen]
