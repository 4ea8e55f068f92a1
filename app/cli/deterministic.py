"""The commands of the deterministic method."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from app.cli.options import (
    GraphOptions,
    GraphOutput,
    GraphPath,
    Output,
    StudyOptions,
    TableOptions,
    TablePath,
    with_groups,
)
from app.cli.output import edge_lines, progress_bar
from app.methods import deterministic
from app.methods.deterministic import Interview
from app.reporting import exports, plots
from app.study import Origin, Study, Workspace
from core.discovery import Method
from core.effects import Estimator, Population
from core.effects.options import parse_value
from core.errors import listed
from core.explanation import spell_path, standing_of, why_directed
from core.interview.analysis import Analysis, figure
from core.knowledge.orientation import Source


@with_groups
def discover(
    table: TablePath,
    options: StudyOptions,
    reading: TableOptions,
    out: Output,
    method: Annotated[Method | None, Option(help="[default: auto]")] = None,
    stability: Annotated[
        bool, Option("--stability", help="Resample, to see how firm each edge is.")
    ] = False,
    path: GraphOutput = None,
) -> None:
    """Learn a CPDAG from a table."""
    study = options.apply(reading.open(table))
    study = study.configured(method=method or study.settings.method)
    if study.start and study.start.origin is not Origin.LEARNED:
        study = replace(study, start=None)
    with progress_bar() as progress:
        study = deterministic.with_graph(study, progress)
        if stability:
            study = replace(study, start=deterministic.resampled(study, progress))
    start = study.require_start()
    graph, shares = deterministic.resolve(study).graph, dict(start.stability)
    notes = [*study.table_notes, *start.notes]
    notes += exports.export_graph(study, Workspace.DETERMINISTIC, False, None, path) if path else []
    facts: dict[str, Any] = {"graph": graph, "warnings": notes}
    lines = edge_lines(graph)
    if stability:
        facts["stability"] = [{"edge": edge, "share": shares.get(edge, 0)} for edge in graph.edges]
        lines[1:] = [f"  {edge}  ({shares.get(edge, 0):.0%} of resamples)" for edge in graph.edges]
        checks = deterministic.doubts(study) if study.query else []
        facts["checks"] = [{"pair": check.pair, "rival": str(check.rival)} for check in checks]
        lines += [f"Worth checking, as it would change the adjustment: {c.rival}" for c in checks]
    out.finish(study, facts, lines + notes)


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
    state, verdict = interview.state, interview.verdict
    lines = [standing_of(verdict, interview.ranking)]
    lines += [
        f"  {edge}: {why_directed(state, edge)}"
        for edge, reason in state.reasons.items()
        if reason.source in (Source.PROPAGATED, Source.GUESS)
    ]
    if verdict and verdict.identified and not verdict.zero:
        lines.append(f"Adjust for {listed(verdict.parents, 99) or 'nothing'}.")
    lines += [
        f"Open path: {spell_path(state.graph, p)}"
        for p in (verdict.blocking_paths if verdict else ())
    ]
    for question in interview.ranking.questions:
        count = question.worst_case
        worst = (
            f"{'' if question.exact else 'no more than '}{count} at worst"
            if count
            else "may settle it"
        )
        lines.append(f"  Ask {' -- '.join(question.pair)}: {worst}")
    out.finish(study, interview_facts(study, interview), lines)


@with_groups
def effect(
    table: TablePath,
    options: StudyOptions,
    reading: TableOptions,
    graphs: GraphOptions,
    out: Output,
    graph: Annotated[
        Path | None, Option(help="Start from this graph instead of learning one.")
    ] = None,
    contrast: Annotated[
        tuple[str, str] | None, Option(metavar="A B", help="The two values of X to compare.")
    ] = None,
    population: Annotated[Population | None, Option(help="[default: all]")] = None,
    estimator: Annotated[Estimator | None, Option(help="[default: debiased]")] = None,
    adjust: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Your own adjustment set. Repeats.")
    ] = None,
    plot: Annotated[
        Path | None, Option(help="Draw the curve as PNG, SVG or PDF, or list it as CSV.")
    ] = None,
) -> None:
    """Estimate the effect of X on Y, or bound it while the graph is open."""
    study = reading.open(table)
    study = options.apply(graphs.open(graph, study) if graph else study)
    x = study.require_table()[study.require_query().x]
    chosen: dict[str, Any] = {
        "contrast": contrast and tuple(parse_value(x, end) for end in contrast),
        "population": population,
        "estimator": estimator,
        "adjust": adjust and tuple(adjust),
    }
    study = study.configured(
        effect=replace(study.settings.effect, **{k: v for k, v in chosen.items() if v})
    )
    with progress_bar() as progress:
        study = deterministic.with_graph(study, progress)
        analysis = deterministic.effect(study, progress)
    if plot and plot.suffix.lower() == ".csv":
        exports.export_curve(study, analysis, plot)
    elif plot:
        exports.export_plot(partial(plots.effect_curves, analysis, study), plot)

    facts = analysis_facts(study, analysis)
    lines = [analysis.summary, analysis.basis, analysis.sensitivity]
    for each in () if analysis.identified else analysis.effects:
        reading_of = (
            "No causal path"
            if each.adjust is None
            else f"Adjusted for {listed(each.adjust) or 'nothing'}"
        )
        lines.append(f"  {reading_of}: {figure(each.estimate)}")
    out.finish(study, facts, [*lines, *(w for w in facts["warnings"] if w != analysis.summary)])


def interview_facts(study: Study, interview: Interview) -> dict[str, Any]:
    verdict, ranking = interview.verdict, interview.ranking
    identified = verdict.identified if verdict else ranking.worst_case == 0
    adjust = (
        [name for name in verdict.parents if name not in (study.query or ())]
        if verdict and identified
        else None
    )
    return {
        "identified": identified,
        "zero": bool(verdict and verdict.identified and verdict.zero),
        "graph": interview.state.graph,
        "adjust": adjust,
        "worst_case": ranking.worst_case,
        "exact": ranking.exact,
        "summary": standing_of(verdict, ranking),
        "guesses": [
            edge
            for edge, reason in interview.state.reasons.items()
            if reason.source is Source.GUESS
        ],
        "questions": [
            {
                "pair": q.pair,
                "worst_case": q.worst_case,
                "exact": q.exact,
                "at_least": q.at_least,
                "expected": q.expected,
            }
            for q in ranking.questions
        ],
    }


def analysis_facts(study: Study, analysis: Analysis) -> dict[str, Any]:
    x, found = study.require_table()[analysis.query.x], analysis.effect
    return {
        "identified": analysis.identified,
        "contrast": [x.text(end) if x.levels else end for end in analysis.contrast],
        "population": study.settings.effect.population,
        "estimate": found and found.estimate,
        "interval": found and found.interval,
        "bounds": analysis.bounds,
        "adjust": found and (found.adjust or ()),
        "rows": found and found.rows,
        "robustness": found and found.robustness,
        "unadjusted": analysis.unadjusted and analysis.unadjusted.estimate,
        "summary": analysis.summary,
        "warnings": [
            *analysis.warnings,
            *study.table_notes,
            *(study.start.notes if study.start else ()),
        ],
    }
