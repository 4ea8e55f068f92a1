"""The fitted model's results as plain values, as plots and as a file."""

import math
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from app.methods.analyses import Analysed
from app.methods.what_if import GraphModel, Scenario, shown_graph
from app.reporting import plots
from app.reporting.facts import Facts, of_analysed
from app.reporting.palette import Palette
from app.reporting.phrases import effect
from app.reporting.phrases import what_if as phrases
from app.reporting.phrases.reasons import table_notes
from app.reporting.phrases.wording import joined, spell
from app.study import Study, Workspace
from core.effects import Scale
from core.errors import InputError, listed
from core.files import write_bytes
from core.formats import bif
from core.graph import Mark
from core.identification.orientations import oriented
from core.interview.summary import Span
from core.model.network import network
from core.model.structure import Structure
from core.model.what_if import Change, Response
from core.progress import Progress, silent
from core.tables.codes import require_plain

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_DRIVER_KEYS = (
    "contrast",
    "estimate",
    "interval",
    "range",
    "adjust",
    "population",
    "settled",
    "summary",
)


def of_scenario(model: GraphModel, scenario: Scenario, study: Study) -> Facts:
    table = study.require_table()

    def of_change(name: str, change: Change) -> Facts:
        level = None if change.level is None else table[name].text(change.level)
        return change._asdict() | {"level": level}

    def of_response(each: Response) -> Facts:
        changes = [of_change(each.name, change) for change in each.changes]
        more = {"levels": changes if changes[1:] else [], "leans_on": scenario.leans_on[each.name]}
        return {"name": each.name, **changes[0], **more}

    return {
        "variables": list(map(of_response, scenario.responses)),
        "summary": joined(
            phrases.headline(scenario, study), phrases.grounds(model, scenario, study)
        ),
        "warnings": [*phrases.warnings(model, scenario, study), *table_notes(study)],
    }


def of_drivers(drivers: list[Analysed], y: str, study: Study) -> Facts:
    def of_driver(driver: Analysed) -> Facts:
        found = of_analysed(driver)
        return {"name": driver.query.x, **{key: found.get(key) for key in _DRIVER_KEYS}}

    return {
        "drivers": list(map(of_driver, drivers)),
        "summary": phrases.drivers_headline(drivers, y, study),
        "warnings": table_notes(study),
    }


def scenario_plot(
    model: GraphModel, scenario: Scenario, study: Study, figure: Figure, colours: Palette
) -> None:
    """Each change in standard deviations of its variable, so that they share an axis."""
    axes, names = figure.subplots(), []
    for row, response in enumerate(scenario.reached):
        change = response.changes[0]
        names.append(plots.shortened(phrases.measure(response.name, change, study), 34))
        if change.after is None or change.interval is None:
            axes.text(0, row, f" {phrases.UNKNOWN}", color=colours.muted, va="center")
            continue
        spread, (low, high) = model.fitted.baselines[response.name].spreads[0], change.interval
        size, ends = (change.after - change.before) / spread, (low / spread, high / spread)
        plots.draw_interval(axes, row, size, ends, colours.accent, "o")
    axes.axvline(0, color=colours.muted, lw=1, zorder=0)
    axes.set_yticks(range(len(names)), names)
    axes.set(
        ylim=(len(names) - 0.4, -0.7), xlabel="Change in standard deviations, with 95% intervals"
    )


class DriverRow(NamedTuple):
    name: str
    text: str
    estimate: float | None
    span: Span | None
    """The interval, or while open links leave no one estimate, the range of them all."""
    settled: bool


class DriverChart(NamedTuple):
    """All that the plot needs, which is far less to send between processes than the analyses."""

    rows: tuple[DriverRow, ...]
    headline: str
    axis: str
    scale: Scale


def driver_chart(drivers: list[Analysed], y: str, study: Study) -> DriverChart:
    def row(driver: Analysed) -> DriverRow:
        name, finding = driver.query.x, driver.finding
        if finding and (found := finding.effect):
            text = phrases.contrast(driver)
            return DriverRow(name, text, found.estimate, found.interval, finding.settled)
        span = finding.range if finding and not finding.summary.refusal else None
        return DriverRow(
            name, phrases.contrast(driver) if span else study.label(name), None, span, False
        )

    scale = drivers[0].study.options.outcome.scale if drivers else Scale.DIFFERENCE
    outcome = effect.outcome(drivers[0].study, odds=scale is Scale.ODDS) if drivers else y
    axis = f"{'Change in' if scale is Scale.DIFFERENCE else 'Ratio of'} {outcome}"
    return DriverChart(
        tuple(map(row, drivers)), phrases.drivers_headline(drivers, y, study), axis, scale
    )


def drivers_plot(chart: DriverChart, figure: Figure, colours: Palette) -> None:
    """One that is not settled is drawn in grey."""
    axes, letters = figure.subplots(), int(7 * figure.get_figwidth())
    for height, (_, _, estimate, span, settled) in enumerate(chart.rows):
        if span:
            colour = colours.accent if settled else colours.muted
            plots.draw_interval(
                axes, height, math.nan if estimate is None else estimate, span, colour, "o"
            )
        else:
            axes.text(chart.scale.none, height, " no estimate", color=colours.muted, va="center")
    axes.axvline(chart.scale.none, color=colours.muted, lw=1, zorder=0)
    axes.set_yticks(range(len(chart.rows)), [plots.shortened(r.text, letters) for r in chart.rows])
    axes.set(
        ylim=(max(len(chart.rows), 1) - 0.5, -0.5), xlabel=plots.shortened(chart.axis, letters)
    )


def export_model(
    study: Study, workspace: Workspace, path: Path, progress: Progress = silent
) -> list[str]:
    """As BIF. Returns notes for the user on the file."""
    if path.suffix.lower() != ".bif":
        raise InputError(f"A model's name must end in .bif, and {path.name} doesn't.")
    study.require_current(workspace)
    table, shown, notes = study.require_table(), shown_graph(study, workspace), []
    dag = oriented(shown.causal_graph)
    if chosen := [spell(edge) for edge in dag.edges if edge not in shown.causal_graph.edges]:
        notes.append(f"These directions were chosen arbitrarily: {listed(chosen, len(chosen))}.")
    columns = {column.name for column in table.columns if column.varies}
    measured = columns.intersection(dag.names(shown.measured))
    graph = Structure.of(replace(shown, graph=dag), measured).graph
    if hidden := [spell(edge) for edge in graph.marked(Mark.BIDIRECTED)]:
        notes.append(
            f"BIF has no room for hidden causes: {listed(hidden)}. The network lacks those ties, "
            "and what it says of setting a variable at either end may be biased."
        )
    require_plain(table, graph.nodes)
    nodes = list(network(table, graph, study.options.design, progress))
    write_bytes(path, bif.write(nodes, notes).encode())
    return notes
