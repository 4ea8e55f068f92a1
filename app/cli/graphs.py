"""The commands that examine a graph: its routes to an effect, and its fit to a table."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Option

from app.cli.options import GraphOptions, GraphPath, Output, StudyOptions, TablePath, with_groups
from app.cli.output import progress_bar
from app.cli.table_options import TableOptions
from app.methods import deterministic
from app.reporting import exports, facts, graph_plots
from app.reporting.phrases import contradictions
from app.reporting.phrases.assumptions import standing
from app.reporting.phrases.estimands import route_lines, verdict_on_route
from app.reporting.phrases.learning import graph_notes
from app.reporting.phrases.reasons import table_notes
from app.reporting.phrases.wording import spell_path
from app.study.routes import taking
from core.errors import InputError
from core.identification.estimand import BackDoor
from core.interview.finding import Finding

_MOST_TESTS_SHOWN = 12


@with_groups
def adjustments(
    graph: GraphPath,
    options: StudyOptions,
    graphs: GraphOptions,
    out: Output,
    adjust: Annotated[
        list[str] | None, Option(metavar="NODE", help="Try your own set. Repeats.")
    ] = None,
    most: Annotated[int, Option(min=1, help="List at most so many minimal sets.")] = 1000,
) -> None:
    """List the adjustment sets, instruments and front doors for the effect of X on Y."""
    study = options.apply(graphs.open(graph))
    study.require_query()
    with progress_bar() as progress:
        study = deterministic.with_graph(study, progress)
    tried = taking(study, BackDoor(tuple(adjust)) if adjust else None)
    interview = deterministic.interview(
        tried.configured(trust_graph=True), deterministic.BRIEF_SECONDS
    )
    routes = deterministic.routes(study, most)
    finding = Finding(interview)
    found = facts.of_routes(routes, finding)
    lines = [verdict_on_route(tried.options, interview, str) if adjust else standing(finding)]
    lines += [f"  Biasing path: {spell_path(path)}" for path in interview.biasing]
    lines += [f"{title}: {detail}" for title, detail, _ in route_lines(routes, str)]
    lines += [] if routes.complete else [f"There are more than {most:,} minimal sets: see --most."]
    found["valid"] = bool(interview.estimand) if adjust else None
    out.finish(tried if adjust else study, found, lines + graph_notes(study))


@with_groups
def check(
    table: TablePath,
    options: StudyOptions,
    loader: TableOptions,
    graphs: GraphOptions,
    out: Output,
    graph: Annotated[Path | None, Option(help="The graph to test, unless it is a study's.")] = None,
    plot: Annotated[Path | None, Option(help="Draw the worst failure as PNG, SVG or PDF.")] = None,
) -> None:
    """Test the independences that a graph implies against a table."""
    study = loader.open(table)
    study = graphs.open(graph, study) if graph else study
    if study.start is None:
        raise InputError("Name the graph to test, with --graph.")
    study = options.apply(study)
    with progress_bar() as progress:
        result = deterministic.graph_check(deterministic.with_graph(study, progress), progress)
    notes = [*table_notes(study), *graph_notes(study)]
    if plot and result.failures:
        exports.export_plot(partial(graph_plots.failed_test, result.failures[0], study), plot)
    elif plot:
        notes.append(f"No test failed, so {plot.name} was not drawn.")
    lines = [contradictions.tally(result)]
    lines += [
        f"  {contradictions.claim(test, str)}: {contradictions.evidence(test)}"
        for test in result.failures[:_MOST_TESTS_SHOWN]
    ]
    if more := result.failures[_MOST_TESTS_SHOWN:]:
        lines.append(f"  And {len(more):,} more, which --json lists.")
    out.finish(study, facts.of_check(result) | {"warnings": notes}, lines + notes)
