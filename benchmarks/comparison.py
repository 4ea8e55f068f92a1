"""The two methods against known truths, with a simulated expert who is right nine times in ten."""

from collections.abc import Iterator
from functools import partial

from app.methods.trial import Terms, run_trial
from app.reporting import exports, plots
from app.study import Study
from app.study.opening import open_table, with_table
from benchmarks.harness import IMAGES, PUBLIC_DATA, print_table
from benchmarks.sampler import simulated
from core.formats import read_graph
from core.graph import Graph, Mark
from core.identification import Query


def settings() -> Iterator[tuple[str, Study, Graph]]:
    for name, hidden in ("plain", False), ("hidden", True):
        model, table = simulated(10, 1, hidden)
        a, _, b = model.graph.marked(Mark.DIRECTED)[0]
        yield name, with_table(Study(), table).asking(Query(a, b)), model.graph
    if PUBLIC_DATA.is_dir():
        study = open_table(PUBLIC_DATA / "tables" / "sachs.2005.continuous.txt")
        truth = read_graph(PUBLIC_DATA / "graphs" / "sachs.2005.ground.truth.graph.txt").graph
        yield "sachs", study.asking(Query("pka", "erk")), truth


def trials(quick: bool) -> Iterator[list[object]]:
    for name, study, truth in settings():
        trial = run_trial(
            study, truth, Terms(runs=1, questions=2, seconds=2) if quick else Terms(runs=10)
        )
        if not quick:
            exports.export_plot(
                partial(plots.trial_errors, trial), IMAGES / f"comparison-{name}.png"
            )
        ends = trial.summary()[0][:, [0, -1]]
        yield [
            name,
            trial.true_effect,
            *(f"{a:.2g} to {b:.2g}" for m in (0, 1) for a, b in ends[..., m]),
        ]


def run(quick: bool) -> None:
    columns = [
        f"{measure}, {method}"
        for measure in ("wrong pairs", "effect error")
        for method in ("deterministic", "Bayesian")
    ]
    print_table("Before and after ten questions", ["table", "true effect", *columns], trials(quick))
