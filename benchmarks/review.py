"""The review of a whole graph, from the raw file to the last card, with a simulated expert."""

import math
import time
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from app.methods.course import by_cards
from app.methods.truth import Truth
from app.study import Study, Workspace
from app.study.opening import open_table
from benchmarks.harness import PUBLIC_DATA, print_table
from benchmarks.known import KNOWN, Known
from core.interview.questions import CausesQuestion
from core.knowledge.timeline import Timeline, placement
from core.simulation import SimulatedExpert

CASES = (("full", 1.0), ("rough", 1.0), ("none", 1.0), ("full", 0.9), ("none", 0.9))
"""The timeline, and the chance that the expert is right on each line."""


class Course(NamedTuple):
    before: float
    """The wrong pairs before the first card."""
    cards: int
    lines: int
    missing: int
    false: float
    """The arrows that are extra or turned."""
    seconds: list[float]
    """Of processor time, from each answer to the next card."""


def rough(timeline: Timeline, rng: np.random.Generator) -> Timeline:
    """With each two neighbouring numbered stages merged, and a third of the variables unplaced."""
    stages = sorted({stage for stage in timeline.values() if math.isfinite(stage)})
    merged = {stage: rank // 2 for rank, stage in enumerate(stages)}
    placed = rng.permutation(list(timeline))[len(timeline) // 3 :].tolist()
    return {name: merged.get(timeline[name], timeline[name]) for name in placed}


def review(study: Study, truth: Truth, timeline: Timeline, accuracy: float) -> Course:
    study = study.answered(*(placement(name, stage) for name, stage in timeline.items()))
    expert = SimulatedExpert(truth.graph, accuracy, np.random.default_rng(0))
    errors, lines, clock = [], [], []
    for held in by_cards(Workspace.DETERMINISTIC, study, expert):
        clock.append(time.process_time())
        errors.append(truth.mistakes(held.graph))
        for asked in held.assumptions.questions[:1]:
            lines.append(len(asked.candidates) if isinstance(asked, CausesQuestion) else 1)
    missing, extra, turned = errors[-1]
    seconds = np.diff(clock).tolist()
    return Course(errors[0].wrong, len(lines), sum(lines), missing, extra + turned, seconds)


def review_known(known: Known, kind: str, accuracy: float) -> Course:
    study, full = open_table(known.path), known.timeline
    timelines = {"full": full, "rough": rough(full, np.random.default_rng(0)), "none": {}}
    timeline = {name: at for name, at in timelines[kind].items() if name in study.variables}
    return review(study, Truth.of(known.truth, study), timeline, accuracy)


def rows(tables: tuple[Known, ...], kind: str, accuracy: float) -> Iterator[list[object]]:
    courses = []
    for known in tables:
        courses.append(review_known(known, kind, accuracy))
        yield [known.name, *_figures(courses[-1:])]
    yield ["all", *_figures(courses)]


def _figures(courses: list[Course]) -> list[object]:
    before, cards, lines, missing, false = np.sum([each[:-1] for each in courses], axis=0)
    seconds = [each for course in courses for each in course.seconds]
    counts = before, cards, lines, false, missing + false
    return [*(f"{count:g}" for count in counts), *np.quantile(seconds, [0.5, 0.95]).round(2)]


def run(quick: bool) -> None:
    if not PUBLIC_DATA.exists():
        print("It needs the public tables.")
        return
    header = "table", "wrong at first", "cards", "lines", "false arrows", "wrong pairs"
    for kind, accuracy in CASES[:1] if quick else CASES:
        print_table(
            f"Timeline: {kind}. The expert is right {accuracy:.0%} of the time",
            (*header, "seconds to the next card", "95th percentile"),
            rows(KNOWN[:2] if quick else KNOWN, kind, accuracy),
        )
