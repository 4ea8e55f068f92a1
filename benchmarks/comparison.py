"""The two workspaces against known truths, by the code behind `whichway compare --truth`."""

import time
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from app.methods.trial import Measure, Terms, Trial, trials
from app.methods.truth import Truth
from app.reporting.comparison_plots import trial_curves
from app.reporting.exports import export_plot
from app.study import Study, Workspace
from app.study.opening import open_table, with_table
from benchmarks.harness import IMAGES, PUBLIC_DATA, print_table
from benchmarks.known import Known
from benchmarks.sampler import simulated
from core.formats import read_graph
from core.graph import Graph, Mark
from core.identification import Query

SEED = 500
"""No constant was chosen on it."""
RUNS = 6
PICTURED = "Light tunnel"

type Case = tuple[str, Study, Graph, Terms]


def graph_cases() -> Iterator[Case]:
    terms = Terms(runs=RUNS)
    model, table = simulated(20, SEED, hidden=False)
    yield "20 variables", with_table(Study(), table), model.graph, Terms(fresh=True)
    for name, hidden, changes in (
        ("10 variables, flawless expert", False, {"accuracy": 1}),
        ("10 variables, 2 hidden causes", True, {}),
    ):
        model, table = simulated(10, SEED, hidden)
        yield name, with_table(Study(), table), model.graph, replace(terms, fresh=True, **changes)
    if PUBLIC_DATA.is_dir():
        sachs = open_table(PUBLIC_DATA / "tables" / "sachs.2005.continuous.txt")
        truth = read_graph(PUBLIC_DATA / "graphs" / "sachs.2005.ground.truth.graph.txt").graph
        yield "Sachs", sachs, truth, terms
        yield "Sachs, flawless expert", sachs, truth, replace(terms, accuracy=1, runs=3)
        tunnel = Known("light_tunnel")
        study = open_table(tunnel.path)
        yield PICTURED, study, tunnel.truth, terms
        yield "Light tunnel, timeline", study, tunnel.truth, replace(terms, timeline=True)


def effect_cases() -> Iterator[Case]:
    model, table = simulated(10, SEED, hidden=False)
    graph = model.graph
    x, _, y = max(graph.marked(Mark.DIRECTED), key=lambda e: graph.ancestors(e.a).bit_count())
    study = with_table(Study(), table).asking(Query(x, y))
    yield "10 variables", study, graph, Terms(judgements=10, fresh=True, methods=(*Workspace,))


def finished(case: Case, quick: bool) -> tuple[Trial, float]:
    """With the seconds of processor time that it took."""
    _, study, graph, terms = case
    terms = replace(terms, runs=2, judgements=2, seconds=0.1) if quick else terms
    began = time.process_time()
    trial = deque(trials(study.configured(seed=SEED), Truth.of(graph, study), terms)).pop()
    return trial, time.process_time() - began


def graph_row(case: Case, quick: bool) -> list[object]:
    trial, seconds = finished(case, quick)
    if case[0] == PICTURED and not quick:
        export_plot(partial(trial_curves, trial), IMAGES / "trial.png")
    wrong = (curves[Measure.WRONG][0] for curves in trial.curves.values())
    lead = "{:.1f} ({:.1f} to {:.1f})".format(*trial.lead[:, -1])
    courses = (f"{mean[0]:.1f} to {mean[-1]:.1f}" for mean in wrong)
    return [case[0], trial.runs, *courses, lead, f"{seconds:.0f}"]


def effect_rows(case: Case, quick: bool) -> Iterator[list[object]]:
    trial, _ = finished(case, quick)
    for workspace in Workspace:
        for record in trial.records(workspace)[::5]:
            measures = "questions", Measure.ERROR, Measure.COVERAGE, Measure.WIDTH
            yield [case[0], workspace, *map(record.get, measures)]


def run(quick: bool) -> None:
    header = "table", "runs", "deterministic", "Bayesian", "random questions", "answers alone"
    cases = [next(graph_cases())] if quick else graph_cases()
    print_table(
        "Wrong pairs, before and after 40 judgements",
        [*header, "deterministic less Bayesian", "CPU seconds"],
        (graph_row(case, quick) for case in cases),
    )
    print_table(
        "The effect",
        ["table", "workspace", "judgements", "error", "coverage", "width"],
        (row for case in effect_cases() for row in effect_rows(case, quick)),
    )
