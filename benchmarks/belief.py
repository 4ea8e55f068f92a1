"""The default belief from raw files: its graph, its count of its own mistakes, and its effect."""

import tempfile
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import islice
from math import comb
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np

from agfn.posterior.results import Strategy
from agfn.sampling.plan import Plan, Recipe
from app.methods import bayesian, deterministic
from app.methods.course import by_cards, course
from app.methods.truth import Truth
from app.study import Study, Workspace
from benchmarks.harness import PUBLIC_DATA, print_table
from benchmarks.known import KNOWN
from benchmarks.witness import FIRST_SEED, SET_ON, Case, public, realistic, sachs, sampled
from benchmarks.worlds import first_finding
from core.graph import Graph, Mark
from core.interview.assumptions import LinksMayErr
from core.knowledge.answers import DEFAULT_CONFIDENCE
from core.simulation import SimulatedExpert
from tests.experts import expert_on, study_of
from tests.worlds import COMPLETE, World

SECONDS = 1.5
"""Of sampling, before the first question."""
MOST_QUESTIONS = 40
FIRST, REFRESH = Plan(1, recipe=Recipe.CHAINS), Plan(0.15, recipe=Recipe.CHAINS)
ABLATIONS = {
    "nothing": {},
    "counting fewer rows": {"agfn.posterior.misfit.TOLERATED": 1e9},
    "the sway of an order": {"agfn.posterior.belief.sway": lambda rows, misfit: 1},
    "misfit's price on a hidden cause": {"agfn.posterior.misfit._PRICE_OF_MISFIT": 0},
}


class Step(NamedTuple):
    shown: Graph
    wrong: float
    false: float
    """The links on show that are wrong."""
    expected: float
    resolved: bool


def steps_of(
    study: Study, truth: Truth, questions: int = 0, accuracy: float = 1, seconds: float = SECONDS
) -> list[Step]:
    """Before any question on a single pair, and after each. The expert says "fairly sure"."""
    rng = np.random.default_rng(study.settings.seed)
    expert = SimulatedExpert(truth.shown, accuracy, rng, confidence=DEFAULT_CONFIDENCE)
    steps = []
    for held in course(Strategy.INFORMATION_GAIN, sampled(study, seconds), expert, questions):
        found, (doubt,) = truth.mistakes(held.graph), held.assumptions.premises(LinksMayErr)
        false, resolved = found.extra + found.turned, not held.assumptions.questions
        steps.append(Step(held.graph, found.wrong, false, doubt.expected_wrong, resolved))
    return steps


def interviewed(case: Case) -> tuple[Step, list[Step]]:
    """Unaided, and from the timeline on."""
    unaided, timed = (each.configured(seed=FIRST_SEED) for each in (case.study, case.timed))
    return steps_of(unaided, case.truth)[0], steps_of(timed, case.truth, MOST_QUESTIONS)


def public_rows(cases: Sequence[Case]) -> Iterator[list[object]]:
    for case in cases:
        unaided, steps = interviewed(case)
        stop = next((k for k, step in enumerate(steps) if step.resolved), "later")
        yield [
            case.name + "*" * (case.name in SET_ON),
            *(step.wrong for step in (unaided, *steps[::20])),
            np.diff([step.wrong for step in steps]).max(),
            *(f"{step.expected:.1f}; {step.false:g}" for step in (unaided, steps[0], steps[-1])),
            f"{stop} of {comb(len(case.truth.measured), 2)}",
        ]


def ablation_rows(cases: Sequence[Case]) -> Iterator[list[object]]:
    for name, changes in ABLATIONS.items():
        with ExitStack() as stack:
            for constant, value in changes.items():
                stack.enter_context(patch(constant, value))
            runs = [interviewed(case) for case in cases]
        wrong = [[step.wrong for step in (unaided, *steps[::20])] for unaided, steps in runs]
        yield [name, *np.sum(wrong, axis=0)]


def forgiveness_rows(cases: Sequence[Case], experts: int) -> Iterator[list[object]]:
    """Both methods on the very answers of a whole review. Each table has experts of its own."""
    rng = np.random.default_rng(FIRST_SEED)
    for case in cases:
        truth, wrong = case.truth, []
        arrows = Graph.of(truth.shown.marked(Mark.DIRECTED), truth.measured)
        for own in rng.spawn(experts):
            cards = by_cards(Workspace.DETERMINISTIC, case.timed, SimulatedExpert(arrows, 0.9, own))
            last = deque(cards, 1).pop()
            wrong.append([truth.mistakes(last.graph).wrong, steps_of(last.study, truth)[0].wrong])
        yield [case.name, *np.mean(wrong, axis=0)]


def by_answers(case: Case, experts: int) -> list[object]:
    """With no timeline, over experts who are right nine times in ten."""
    studies = (case.study.configured(seed=FIRST_SEED + k) for k in range(experts))
    runs = (steps_of(study, case.truth, MOST_QUESTIONS, 0.9, SECONDS / 3) for study in studies)
    return [case.name, *np.mean([[step.wrong for step in run[::10]] for run in runs], axis=0)]


def hidden_rows(seeds: range) -> Iterator[list[object]]:
    """The hidden causes on show, and the real ones among them."""
    cases = [realistic("hidden", seed) for seed in seeds]
    for timed in False, True:
        counts = np.zeros((3, 2), int)
        for case in cases:
            steps = steps_of(case.timed if timed else case.study, case.truth, 10, 1, SECONDS / 3)
            real = {edge.pair for edge in case.truth.shown.marked(Mark.BIDIRECTED)}
            for k, step in enumerate(steps[::5]):
                shown = {edge.pair for edge in step.shown.marked(Mark.BIDIRECTED)}
                counts[k] += len(shown & real), len(shown)
        yield ["with" if timed else "without", *(f"{right} of {shown}" for right, shown in counts)]


def believed(world: World) -> Study:
    with tempfile.TemporaryDirectory() as folder:
        return bayesian.with_belief(study_of(world, Path(folder)), FIRST)


def last_intervals(world: World) -> tuple[int, tuple[float, float], tuple[float, float]]:
    """The Bayesian questions that a flawless expert is asked, and both methods' last intervals."""
    study, expert = believed(world), expert_on(world)
    *_, (answered, found) = deterministic.simulate(study, expert)
    other = first_finding(answered, found).range
    assert other is not None
    *_, (study, last) = islice(bayesian.simulate(study, expert, REFRESH), MOST_QUESTIONS + 1)
    effect = last.effect
    return len(study.log), effect.interval if effect.known else (np.nan, np.nan), other


def effects(family: str, seeds: range) -> list[object]:
    rows = []
    for seed in seeds:
        world = World(family, seed)
        asked, ours, theirs = last_intervals(world)
        covers = (low <= world.effect <= high for low, high in (ours, theirs))
        rows.append([asked, *covers, np.ptp(ours), np.ptp(theirs)])
    asked, covered, theirs_covered, width, their_width = np.nanmean(rows, axis=0)
    return [family, asked, covered, theirs_covered, width / their_width]


def run(quick: bool) -> None:
    if PUBLIC_DATA.is_dir():
        cases = [public(known) for known in KNOWN[: 1 if quick else None]]
        stages = ["unaided", "with the timeline", "and 20 answers", "and 40"]
        counts = [f"false links {when}: expected; real" for when in ("unaided", "then", "at last")]
        header = ["table", *stages, "most added by an answer", *counts, "resolved after"]
        print_table("Wrong pairs", header, public_rows(cases))
        forgiven = forgiveness_rows(cases, 1 if quick else 3)
        print_table("A fallible expert", ["table", "review", "belief"], forgiven)
        unseen = [case for case in cases if case.name not in SET_ON]
        print_table("Ablation", ["left out", *stages], ablation_rows(unseen))
        print_table(
            "By answers",
            ["table", "0", "10", "20", "30", "40"],
            [by_answers(sachs(), 1 if quick else 8)],
        )
    seeds = range(FIRST_SEED, FIRST_SEED + (1 if quick else 24))
    header = ["timeline", "no answers", "5", "10"]
    print_table("Real hidden causes", header, hidden_rows(seeds))
    header = ["family", "questions", "covers", "the deterministic covers", "ratio of the widths"]
    print_table("The effect", header, (effects(family, seeds[:6]) for family in COMPLETE[:2]))
