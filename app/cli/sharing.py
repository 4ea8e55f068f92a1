"""The commands that compare the methods, and that write graphs and reports."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from agfn.sampling.plan import Plan
from app.cli.bayesian import DEFAULT_SECONDS
from app.cli.model import export_model
from app.cli.options import (
    GraphOptions,
    GraphPath,
    Output,
    Seconds,
    StudyOptions,
    TablePath,
    with_groups,
)
from app.cli.output import progress_bar
from app.cli.table_options import TableOptions
from app.methods import bayesian, comparison, deterministic
from app.methods.trial import Terms, run_trial
from app.reporting import exports, facts, plots
from app.reporting.phrases import belief, effect
from app.reporting.phrases.comparison import account, verdict
from app.reporting.report import AtHand, write_report
from app.study import Study, Workspace
from app.study.opening import is_study, open_any
from core.formats import Coding, write_graph
from core.graph import Graph
from core.interview.finding import Finding
from core.knowledge.answers import LEAST_CONFIDENCE

FilePath = Annotated[
    Path, Option("-o", "--output", metavar="FILE", help="Its extension sets the format.")
]


@with_groups
def compare(
    table: TablePath,
    options: StudyOptions,
    loader: TableOptions,
    graphs: GraphOptions,
    out: Output,
    truth: Annotated[
        Path | None, Option(metavar="GRAPH", help="Let a simulated expert answer from this graph.")
    ] = None,
    accuracy: Annotated[
        float | None,
        Option(
            min=LEAST_CONFIDENCE, max=1, help="Of the simulated expert. [default: the confidence]"
        ),
    ] = None,
    runs: Annotated[int, Option(min=1, max=10_000)] = Terms.runs,
    questions: Annotated[int, Option(min=1, max=1000)] = Terms.questions,
    seconds: Seconds = None,
    plot: Annotated[Path | None, Option(help="Draw the result as PNG, SVG or PDF.")] = None,
    errors: Annotated[Path | None, Option(help="With --truth, write the errors as CSV.")] = None,
) -> None:
    """Set both methods side by side, on the logged answers or with a simulated expert."""
    study = options.apply(loader.open(table))
    if truth:
        terms = Terms(accuracy or options.confidence, runs, questions, seconds or Terms.seconds)
        return _compare_with_truth(study, graphs.read(truth).graph, terms, plot, errors, out)
    with progress_bar() as progress:
        study = deterministic.with_graph(study, progress)
        study = bayesian.with_belief(study, Plan(seconds or DEFAULT_SECONDS), progress)
        interview = deterministic.interview(study)
        finding = Finding(interview)
        if study.query:
            finding = deterministic.finding(study, interview, progress)
        posterior = bayesian.conclusion(study, options.confidence, progress)
    both = comparison.compare(interview, finding.fits, posterior)
    if plot and study.query:
        exports.export_plot(partial(plots.both_effects, both), plot)

    lines = []
    if study.query:
        lines += [
            f"Deterministic: {effect.headline(finding, study)}",
            f"Bayesian: {belief.headline(posterior, study)}",
            verdict(both, study),
        ]
    lines.append(f"The graphs disagree on {len(both.disagreements)} pairs.")
    lines += [
        f"  {a or 'no link'}  against  {b or 'no link'}" for a, b in both.disagreements.values()
    ]
    lines += [account(both, workspace, study.label) for workspace in Workspace]
    return out.finish(study, facts.of_comparison(both, finding, study), lines)


def _compare_with_truth(
    study: Study, truth: Graph, terms: Terms, plot: Path | None, errors: Path | None, out: Output
) -> None:
    with progress_bar() as progress:
        trial = run_trial(study, truth, terms, progress)
    if plot:
        exports.export_plot(partial(plots.trial_errors, trial), plot)
    if errors:
        exports.export_trial(trial, errors)
    header, *rows = trial.rows()
    found = {
        "true_effect": trial.true_effect,
        **{
            w: [dict(zip(header[1:], r[1:], strict=True)) for r in rows if r[0] == w]
            for w in map(str, Workspace)
        },
    }
    lines = [
        f"A simulated expert, right {terms.accuracy:.0%} of the time, over {terms.runs} runs. "
        f"The true graph gives an effect of {trial.true_effect:.4g}.",
        "method         questions  wrong pairs  effect error",
        *(f"{r[0]:14} {r[1]:9} {r[2]:12.2f} {r[5]:13.4g}" for r in rows),
    ]
    out.finish(study, found, lines)


@with_groups
def export(
    graph: GraphPath,
    path: FilePath,
    options: StudyOptions,
    graphs: GraphOptions,
    out: Output,
    workspace: Annotated[Workspace | None, Option(help="Which of a study's graphs.")] = None,
    dag: Annotated[bool, Option("--dag", help="Write one consistent DAG, as DoWhy needs.")] = False,
    as_matrix: Annotated[
        Coding | None, Option(help="Write an adjacency matrix in this coding.")
    ] = None,
    whole: Annotated[
        bool, Option("--whole", help="In a picture, draw all of a large graph.")
    ] = False,
    model: Annotated[
        bool, Option("--model", help="Write the graph with its fitted probabilities, as BIF.")
    ] = False,
) -> None:
    """Convert a graph, or write a study's resolved one."""
    if model:
        export_model(options.apply(open_any(graph)), workspace, path, out)
        return
    study = None
    told = options.answer, options.answers, options.timeline, options.randomised, options.knowledge
    if is_study(graph) or graphs.as_cpdag or any(told) or out.save:
        study = options.apply(graphs.open(graph))
        only_sampled = study.draws and not study.start
        workspace = workspace or (Workspace.BAYESIAN if only_sampled else Workspace.DETERMINISTIC)
        with progress_bar() as progress:
            if workspace is Workspace.BAYESIAN:
                study = bayesian.with_belief(study, Plan(DEFAULT_SECONDS), progress)
            else:
                study = deterministic.with_graph(study, progress)
        document, notes = exports.for_file(study, workspace, dag, whole, path)
    else:
        # A plain conversion takes any graph as it is, even one that no workspace could use.
        document = graphs.read(graph)
        document = replace(document, x=options.x or document.x, y=options.y or document.y)
        document, notes = exports.as_dag(document) if dag else (document, [])
    notes += write_graph(document, path, as_matrix)
    out.finish(study, {"graph": document.graph, "warnings": notes}, [f"Wrote {path}.", *notes])


@with_groups
def report(
    source: Annotated[Path, Argument(metavar="STUDY")],
    path: FilePath,
    options: StudyOptions,
    out: Output,
    edges: Annotated[Path | None, Option(help="Also write the table of edges as CSV.")] = None,
) -> None:
    """Write the record of a study, as HTML or PDF."""
    with progress_bar() as progress:
        study = options.apply(open_any(source, progress=progress))
        study = deterministic.with_graph(study, progress)
        if study.draws_are_current:
            study = bayesian.with_belief(study, Plan(DEFAULT_SECONDS), progress)
        if edges:
            study = deterministic.with_stability(study, progress)
        write_report(study, AtHand(), path, progress)
        if edges:
            exports.export_edges(study, Workspace.DETERMINISTIC, edges)
    out.finish(study, {"report": str(path)}, [f"Wrote {path}."])
