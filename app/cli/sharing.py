"""The commands that write graphs and reports."""

from dataclasses import replace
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
    StudyOptions,
    with_groups,
)
from app.cli.output import progress_bar
from app.methods import bayesian, deterministic
from app.reporting import exports
from app.reporting.report import AtHand, write_report
from app.study import Workspace
from app.study.opening import is_study, open_any
from core.formats import Coding, write_graph

FilePath = Annotated[
    Path, Option("-o", "--output", metavar="FILE", help="Its extension sets the format.")
]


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
