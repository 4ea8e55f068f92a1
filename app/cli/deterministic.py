"""The commands of the deterministic method."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from app.cli.effect_options import AnalysisOptions, design_lines
from app.cli.options import (
    GraphOptions,
    GraphOutput,
    GraphPath,
    Output,
    StudyOptions,
    TablePath,
    with_groups,
)
from app.cli.output import edge_lines, progress_bar
from app.cli.table_options import TableOptions
from app.methods import deterministic
from app.reporting import exports, facts, plots
from app.reporting.phrases import diagnostics
from app.reporting.phrases import effect as effect_phrases
from app.reporting.phrases.assumptions import grounds, standing
from app.reporting.phrases.estimands import estimand_name
from app.reporting.phrases.learning import graph_notes
from app.reporting.phrases.questions import asking, worth, worth_checking
from app.reporting.phrases.reasons import table_notes, why_directed
from app.reporting.phrases.wording import figure, spell_path, spell_route
from app.study import Study, Workspace
from core.discovery import Algorithm
from core.effects.effect import Effect
from core.errors import InputError, listed
from core.identification.estimand import NoEffect
from core.interview.assumptions import ChoiceIsValid
from core.interview.finding import Finding
from core.interview.questions import DesignQuestion
from core.knowledge.orientation import Source

_MOST_QUESTIONS = 12


@with_groups
def discover(
    table: TablePath,
    options: StudyOptions,
    loader: TableOptions,
    out: Output,
    method: Annotated[Algorithm | None, Option(help="[default: auto]")] = None,
    stability: Annotated[
        bool, Option("--stability", help="Resample, to see how firm each edge is.")
    ] = False,
    path: GraphOutput = None,
) -> None:
    """Learn a CPDAG from a table."""
    study = options.apply(loader.open(table))
    deterministic.refuse_loops(study)
    study = study.configured(method=method or study.settings.method)
    with progress_bar() as progress:
        study = deterministic.with_graph(replace(study, given=None), progress)
        if stability:
            study = study.deriving(learned=deterministic.resampled(study, progress))
    graph, shares = deterministic.resolve(study).graph, dict(study.require_start().stability)
    notes = [*table_notes(study), *graph_notes(study)]
    notes += (
        exports.export_graph(study, Workspace.DETERMINISTIC, False, True, None, path)
        if path
        else []
    )
    found: dict[str, Any] = {"graph": graph, "warnings": notes}
    lines = edge_lines(graph)
    if stability:
        found["stability"] = [{"edge": edge, "share": shares.get(edge, 0)} for edge in graph.edges]
        lines[1:] = [f"  {edge}  ({shares.get(edge, 0):.0%} of resamples)" for edge in graph.edges]
        checks = deterministic.doubtful_links(study) if study.query else []
        found["checks"] = facts.of_checks(checks)
        lines += [f"{worth_checking(check)}: {check.rival}" for check in checks]
    out.finish(study, found, lines + notes)


@with_groups
def rank(
    graph: GraphPath,
    options: StudyOptions,
    graphs: GraphOptions,
    out: Output,
    seconds: Annotated[float, Option(min=0, help="After this long, give bounds.")] = 10,
) -> None:
    """Rank the open edges by how many questions they may take.

    Without -x and -y, orient them all.
    """
    study = options.apply(graphs.open(graph))
    if not study.graph_is_current:
        with progress_bar() as progress:
            study = deterministic.with_graph(study, progress)
    interview = deterministic.interview(study, seconds)
    finding = deterministic.certified(study, interview)
    state, verdict, found = interview.state, interview.verdict, facts.of_interview(finding)
    lines = [standing(finding)]
    lines += [
        f"  {edge}: {why_directed(state, edge)}"
        for edge, reason in state.reasons.items()
        if reason.source in (Source.PROPAGATED, Source.GUESS)
    ]
    if verdict and finding.identified and not verdict.zero:
        if found["adjust"] is None:
            lines += [f"{estimand_name(each, most=99)}." for each in verdict.estimands]
        else:
            lines.append(f"By the graph, adjust for {listed(found['adjust'], 99) or 'nothing'}.")
    lines += [f"Biasing path: {spell_path(path)}" for path in interview.biasing]
    paths = verdict.blocking_paths if verdict else ()
    lines += [f"Open path: {spell_route(state.graph, path)}" for path in paths]
    lines += _question_lines(finding, study)
    notes = graph_notes(study)
    out.finish(study, found | {"warnings": [*found.get("warnings", ()), *notes]}, lines + notes)


@with_groups
def effect(
    table: TablePath,
    options: StudyOptions,
    loader: TableOptions,
    graphs: GraphOptions,
    analysis: AnalysisOptions,
    out: Output,
    graph: Annotated[
        Path | None, Option(help="Start from this graph instead of learning one.")
    ] = None,
    plot: Annotated[
        Path | None, Option(help="Draw the curve as PNG, SVG or PDF, or list it as CSV.")
    ] = None,
) -> None:
    """Estimate the effect of X on Y, or bound it while the graph is open."""
    study = loader.open(table)
    study = options.apply(graphs.open(graph, study) if graph else study)
    study = analysis.apply(study)
    with progress_bar() as progress:
        study = deterministic.with_graph(study, progress)
        finding = deterministic.finding(study, None, progress)
    found = facts.of_finding(finding, study)
    if finding.assumptions.first(ChoiceIsValid):
        raise InputError(found["summary"])
    if plot and finding.fits and plot.suffix.lower() == ".csv":
        exports.export_curve(study, finding.fits, plot)
    elif plot and finding.fits:
        exports.export_plot(partial(plots.effect_curves, finding.fits, study), plot)

    lines = [found["summary"], *effect_phrases.details(finding, study)]
    lines += _backing_lines(finding.effect, study) if finding.effect else []
    for each in () if finding.effect else finding.effects:
        lines.append(f"  {estimand_name(each.estimand, most=8)}: {figure(each.estimate)}")
    if finding.settled and finding.interview.estimand == NoEffect():
        lines.append("To ask about the effect the other way round, swap -x and -y.")
    lines += grounds(finding.assumptions, study.label)
    lines += [*found["disputes"], *_question_lines(finding, study)]
    out.finish(study, found, [*lines, *(w for w in found["warnings"] if w not in found["summary"])])


def _backing_lines(found: Effect, study: Study) -> list[str]:
    lines = []
    if found.arms or found.subgroups:
        lines.append(diagnostics.comparison_sentence(found, study))
        named = diagnostics.comparisons(found, study)
        lines += [f"  {name}: {effect_phrases.stated(estimate)}" for name, estimate in named]
    if found.diagnostics:
        lines.append(diagnostics.sensitivity_sentence(found, study))
    return lines


def _question_lines(finding: Finding, study: Study) -> list[str]:
    """Each question, and what is at stake in it. They use the names that `--answer` takes."""
    questions = [each for each in finding.questions if not isinstance(each, DesignQuestion)]
    lines = [f"  {asking(q, str)} {worth(q, finding, str)}" for q in questions[:_MOST_QUESTIONS]]
    lines += [f"  And {len(questions) - len(lines)} more."] if questions[len(lines) :] else []
    checks = deterministic.doubtful_links(study) if study.offers_checks else []
    lines[:0] = design_lines(finding.assumptions)
    return lines + [f"  {worth_checking(check)}: {check.rival}" for check in checks]
