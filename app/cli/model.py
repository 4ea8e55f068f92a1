"""The commands that put the graph to work."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Option

from agfn.sampling.plan import Plan
from app.cli.bayesian import DEFAULT_SECONDS
from app.cli.options import GraphOptions, Output, StudyOptions, TablePath, with_groups
from app.cli.output import progress_bar
from app.cli.table_options import TableOptions
from app.methods import bayesian, deterministic, what_if
from app.methods import drivers as ranking
from app.reporting import exports, model
from app.reporting.phrases import what_if as phrases
from app.study import Study, Workspace
from core.effects import Design
from core.effects.options import parse_value
from core.errors import InputError
from core.progress import Progress
from core.tables import Table

GivenGraph = Annotated[Path | None, Option(help="Use this graph instead of learning one.")]
PlotPath = Annotated[Path | None, Option(help="Draw the result as PNG, SVG or PDF.")]


@dataclass(frozen=True)
class DesignOptions:
    cluster: Annotated[
        str | None, Option(metavar="COLUMN", help="Rows that share its value are not independent.")
    ] = None
    weights: Annotated[str | None, Option(metavar="COLUMN", help="Sampling weights.")] = None

    def apply(self, design: Design) -> Design:
        return replace(design, **{name: value for name, value in vars(self).items() if value})


@with_groups
def whatif(
    table: TablePath,
    entries: Annotated[
        list[str], Option("--set", metavar="COLUMN=VALUE", help="Set it for everyone. Repeats.")
    ],
    options: StudyOptions,
    loader: TableOptions,
    graphs: GraphOptions,
    sampling: DesignOptions,
    out: Output,
    graph: GivenGraph = None,
    workspace: Annotated[Workspace | None, Option(help="Which of a study's graphs.")] = None,
    plot: PlotPath = None,
) -> None:
    """Set some variables, and see how the mean of each other would change."""
    study = loader.open(table)
    workspace = workspace or _workspace_of(study)
    study = options.apply(graphs.open(graph, study) if graph else study, workspace)
    settings, design = (
        _settings(entries, study.require_table()),
        sampling.apply(study.options.design),
    )
    with progress_bar() as progress:
        study = _with_graphs(study, workspace, progress)
        fitted, scenario = what_if.one_scenario(study, workspace, settings, design, progress)
    if plot:
        exports.export_plot(partial(model.scenario_plot, fitted, scenario, study), plot)
    found = model.of_scenario(fitted, scenario, study)
    lines = [
        f"  {line}" for each in scenario.reached for line in phrases.response_lines(each, study)
    ]
    grounds = phrases.grounds(fitted, scenario, study)
    out.finish(
        study, found, [phrases.headline(scenario, study), *lines, grounds, *found["warnings"]]
    )


@with_groups
def drivers(
    table: TablePath,
    options: StudyOptions,
    loader: TableOptions,
    graphs: GraphOptions,
    sampling: DesignOptions,
    out: Output,
    graph: GivenGraph = None,
    event: Annotated[
        str | None, Option(metavar="VALUE", help="The value of Y whose chance is the outcome.")
    ] = None,
    plot: PlotPath = None,
) -> None:
    """Rank the causes of Y by their total effects."""
    study = loader.open(table)
    study = graphs.open(graph, study) if graph else study
    study = (options if options.x else replace(options, y=None)).apply(study)
    if not (y := options.y or (study.query and study.query.y)):
        raise InputError("Choose the outcome first (-y).")
    shared = ranking.shared_options(study, y, event)
    shared = replace(shared, design=sampling.apply(shared.design))
    with progress_bar() as progress:
        study = deterministic.with_graph(study, progress)
        ranked = ranking.drivers(study, y, shared, progress)
    if plot:
        exports.export_plot(partial(model.drivers_plot, model.driver_chart(ranked, y, study)), plot)
    found = model.of_drivers(ranked, y, study)
    lines = [f"  {phrases.driver_line(each)}" for each in ranked]
    out.finish(study, found, [found["summary"], *lines, *found["warnings"]])


def export_model(study: Study, workspace: Workspace | None, path: Path, out: Output) -> None:
    workspace = workspace or _workspace_of(study)
    with progress_bar() as progress:
        study = _with_graphs(study, workspace, progress)
        notes = model.export_model(study, workspace, path, progress)
    graph = what_if.shown_graph(study, workspace).graph
    out.finish(study, {"graph": graph, "warnings": notes}, [f"Wrote {path}.", *notes])


def _workspace_of(study: Study) -> Workspace:
    return Workspace.BAYESIAN if study.draws and not study.start else Workspace.DETERMINISTIC


def _with_graphs(study: Study, workspace: Workspace, progress: Progress) -> Study:
    if workspace is Workspace.BAYESIAN:
        return bayesian.with_belief(study, Plan(DEFAULT_SECONDS), progress)
    return deterministic.with_graph(study, progress)


def _settings(entries: list[str], table: Table) -> dict[str, float]:
    settings = {}
    for entry in entries:
        # A name or a value may itself hold an equals sign.
        named = (name for name in table.names if entry.startswith(f"{name}="))
        name = max(named, key=len, default=entry.partition("=")[0])
        if not (value := entry[len(name) + 1 :].strip()):
            raise InputError(f'"{entry}" is not a setting. Write it as "dose=2".')
        column = table[name.strip()]
        if column.name in settings:
            raise InputError(f"{column.name} is set twice.")
        settings[column.name] = parse_value(column, value)
    return settings
