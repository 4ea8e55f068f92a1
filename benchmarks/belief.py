"""The default belief from raw files: its graph, its count of its own mistakes, and its effect."""

import tempfile
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import count, islice
from math import comb
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np

from agfn.posterior.belief import ENOUGH_SAMPLES
from agfn.posterior.questions import rank_questions
from agfn.sampling.plan import Plan, Recipe
from app.methods import bayesian, deterministic
from app.methods.simulated_review import simulated_review
from app.study import Study
from app.study.opening import open_table
from benchmarks.harness import PUBLIC_DATA, print_table
from benchmarks.known import KNOWN
from benchmarks.witness import FIRST_SEED, SET_ON, Case, public, realistic, sampled
from benchmarks.worlds import first_finding
from core.formats import read_graph
from core.graph import Graph, Mark
from core.graph.distance import mistakes
from core.knowledge.answers import DEFAULT_CONFIDENCE
from core.simulation import SimulatedExpert
from tests.experts import expert_on, study_of
from tests.worlds import COMPLETE, World

ROUNDS, AGAIN = 5, 3
"""Of the chains, at first and when the answers have worn the sample thin."""
MOST_QUESTIONS = 40
FIRST, REFRESH = Plan(1, recipe=Recipe.CHAINS), Plan(0.15, recipe=Recipe.CHAINS)
ABLATIONS = {
    "nothing": {},
    "the sway": {"agfn.posterior.misfit._SWAY": 0},
    "counting fewer rows": {"agfn.posterior.misfit.TOLERATED": 1e9},
    "the random effects": {
        f"agfn.posterior.witness.{name}_SPREAD": 0 for name in ("TABLE", "VARIABLE")
    },
}


class Step(NamedTuple):
    shown: Graph
    wrong: float
    false: float
    """The links on show that are wrong."""
    expected: float
    resolved: bool


def course(study: Study, truth: Graph, accuracy: float = 1, seed: int = 0) -> Iterator[Step]:
    """Before any question on a single pair, and after each. The expert says "fairly sure"."""
    rng = np.random.default_rng(seed)
    expert = SimulatedExpert(truth, accuracy, rng, confidence=DEFAULT_CONFIDENCE)
    drawn = bayesian.belief(study).ess
    for asked in count():
        belief = bayesian.belief(study)
        if asked and belief.stale and belief.ess < min(ENOUGH_SAMPLES, drawn / 5):
            study = sampled(study, AGAIN)
            belief = bayesian.belief(study)
            drawn = belief.ess
        shown, questions = belief.summary(), rank_questions(belief)
        found, resolved = mistakes(shown, truth), not any(each.worthwhile for each in questions)
        false = found.extra + found.turned
        yield Step(shown, found.wrong, false, belief.expected_wrong(shown), resolved)
        if not questions:
            return
        study = study.answered(*expert.reply(questions[0].question))


def interviewed(case: Case) -> tuple[Step, list[Step]]:
    """Unaided, and from the timeline on."""
    unaided = sampled(case.study, ROUNDS)
    timed = sampled(unaided.answered(*case.timeline), ROUNDS)
    steps = islice(course(timed, case.truth), MOST_QUESTIONS + 1)
    return next(course(unaided, case.truth)), list(steps)


def public_rows(cases: Sequence[Case]) -> Iterator[list[object]]:
    for case in cases:
        unaided, steps = interviewed(case)
        stop = next((k for k, step in enumerate(steps) if step.resolved), "later")
        yield [
            case.name + "*" * (case.name in SET_ON),
            *(step.wrong for step in (unaided, *steps[::20])),
            np.diff([step.wrong for step in steps]).max(),
            *(f"{step.expected:.1f}; {step.false:g}" for step in (unaided, steps[0], steps[-1])),
            f"{stop} of {comb(len(case.truth.nodes), 2)}",
        ]


def ablation_rows(cases: Sequence[Case]) -> Iterator[list[object]]:
    for name, changes in ABLATIONS.items():
        with ExitStack() as stack:
            for constant, value in changes.items():
                stack.enter_context(patch(constant, value))
            runs = [interviewed(case) for case in cases]
        wrong = [[step.wrong for step in (unaided, *steps[::20])] for unaided, steps in runs]
        yield [name, *np.sum(wrong, axis=0)]


def forgiveness_rows(cases: Sequence[Case]) -> Iterator[list[object]]:
    """Both methods on the very answers of one whole review."""
    for case in cases:
        arrows = Graph.of(case.truth.marked(Mark.DIRECTED), case.truth.nodes)
        expert = SimulatedExpert(arrows, 0.9, np.random.default_rng(FIRST_SEED))
        study, last = deque(simulated_review(case.study.answered(*case.timeline), expert), 1).pop()
        step = next(course(sampled(study, ROUNDS), case.truth))
        yield [case.name, mistakes(last.state.graph, case.truth).wrong, step.wrong]


def sachs(experts: int) -> list[object]:
    study = open_table(PUBLIC_DATA / "tables" / "sachs.2005.continuous.txt")
    truth = read_graph(PUBLIC_DATA / "graphs" / "sachs.2005.ground.truth.graph.txt").graph
    wrong = []
    for seed in range(FIRST_SEED, FIRST_SEED + experts):
        steps = course(sampled(study.configured(seed=seed), AGAIN), truth, 0.9, seed)
        wrong.append([step.wrong for step in islice(steps, 0, MOST_QUESTIONS + 1, 10)])
    return ["Sachs", *np.mean(wrong, axis=0)]


def hidden_rows(seeds: range) -> Iterator[list[object]]:
    """The hidden causes on show, and the real ones among them."""
    cases = [realistic("hidden", seed) for seed in seeds]
    for timed in False, True:
        counts = np.zeros((3, 2), int)
        for case in cases:
            study = sampled(case.study.answered(*case.timeline * timed), 2)
            real = {edge.pair for edge in case.truth.marked(Mark.BIDIRECTED)}
            for k, step in enumerate(islice(course(study, case.truth), 0, 11, 5)):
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
        print_table("A fallible expert", ["table", "review", "belief"], forgiveness_rows(cases))
        unseen = [case for case in cases if case.name not in SET_ON]
        print_table("Ablation", ["left out", *stages], ablation_rows(unseen))
        print_table(
            "By answers", ["table", "0", "10", "20", "30", "40"], [sachs(1 if quick else 8)]
        )
    seeds = range(FIRST_SEED, FIRST_SEED + (1 if quick else 24))
    header = ["timeline", "no answers", "5", "10"]
    print_table("Real hidden causes", header, hidden_rows(seeds))
    header = ["family", "questions", "covers", "the deterministic covers", "ratio of the widths"]
    print_table("The effect", header, (effects(family, seeds[:6]) for family in COMPLETE[:2]))
