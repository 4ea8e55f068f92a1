"""The fitted model's results as plain values, as plots and as a file."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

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
from core.model.network import network
from core.model.structure import Structure
from core.model.what_if import Change, Response
from core.progress import Progress, silent
from core.tables.codes import require_plain

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_DRIVER_KEYS = "contrast", "estimate", "interval", "adjust", "population", "settled", "summary"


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


def drivers_plot(drivers: list[Analysed], figure: Figure, colours: Palette) -> None:
    """One that is not settled is drawn in grey."""
    axes, names = figure.subplots(), []
    for row, driver in enumerate(drivers):
        finding, scale = driver.finding, driver.study.options.outcome.scale
        if finding and finding.effect:
            names.append(plots.shortened(phrases.contrast(driver), 44))
            colour = colours.accent if finding.settled else colours.muted
            plots.draw_interval(
                axes, row, finding.effect.estimate, finding.effect.interval, colour, "o"
            )
        else:
            names.append(plots.shortened(driver.study.label(driver.query.x), 44))
            axes.text(scale.none, row, " no estimate", color=colours.muted, va="center")
    if drivers:
        axes.axvline(scale.none, color=colours.muted, lw=1, zorder=0)
        verb = "Change in" if scale is Scale.DIFFERENCE else "Ratio of"
        axes.set_xlabel(f"{verb} {plots.shortened(effect.outcome(drivers[0].study), 44)}")
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.4, -0.7)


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
