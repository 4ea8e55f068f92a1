"""The commands of the Bayesian method."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from agfn.posterior.results import Strategy
from agfn.sampling.plan import Plan, Recipe
from agfn.score.evidence import plain_evidence
from app.cli.effect_options import AnalysisOptions, design_lines
from app.cli.options import (
    GraphOptions,
    GraphOutput,
    GraphPath,
    Output,
    Seconds,
    StudyOptions,
    TablePath,
    with_groups,
)
from app.cli.output import progress_bar
from app.cli.table_options import TableOptions
from app.methods import bayesian
from app.reporting import exports, facts
from app.reporting.phrases import belief
from app.reporting.phrases.learning import evidence_notes
from app.reporting.phrases.questions import asking
from app.study import Workspace
from core.errors import InputError
from core.formats.matching import match_nodes
from core.formats.registry import require_format
from core.interview.questions import DesignQuestion
from core.knowledge.answers import LEAST_CONFIDENCE, relation_in
from core.tables.codes import require_plain
lazy from agfn.score.bic import score_graph

DEFAULT_SECONDS = 120


@with_groups
def score(
    table: TablePath, graph: GraphPath, loader: TableOptions, graphs: GraphOptions, out: Output
) -> None:
    """Score an ancestral graph on a table's columns as they are."""
    study = loader.open(table)
    data, document = study.require_table(), graphs.read(graph, study)
    found = document.renamed(match_nodes(document.graph.nodes, data.names, graphs.near)).graph
    evidence = plain_evidence(data, found.nodes)
    notes = evidence_notes(evidence, study.label)
    value, deviance = score_graph(found, evidence)
    result = {"score": value, "deviance": deviance, "rows": evidence.rows, "warnings": notes}
    out.finish(study, result, [f"Score {value:.3f}, deviance {deviance:.3f}.", *notes])


@with_groups
def sample(
    table: TablePath,
    options: StudyOptions,
    loader: TableOptions,
    graphs: GraphOptions,
    analysis: AnalysisOptions,
    out: Output,
    seconds: Seconds = None,
    device: Literal["auto", "cpu", "cuda", "mps"] = "auto",
    strategy: Annotated[
        Strategy | None, Option(help="[default: query-aimed, or else information-gain]")
    ] = None,
    temperature: Annotated[
        float | None, Option(help="Give the plain posterior, which takes the model at its word.")
    ] = None,
    graph: Annotated[Path | None, Option(help="Take this graph as your answers.")] = None,
    graph_confidence: Annotated[
        float | None,
        Option(min=LEAST_CONFIDENCE, max=1, help="In each of its pairs. [default: 0.9]"),
    ] = None,
    raw: Annotated[
        bool, Option("--raw", help="Report the policy's own samples, uncorrected.")
    ] = False,
    recipe: Annotated[Recipe, Option(help="on-policy is the published baseline.")] = Recipe.GUIDED,
    around: Annotated[
        int | None, Option(min=2, help="Take only so many variables around X and Y.")
    ] = None,
    path: GraphOutput = None,
    probabilities: Annotated[
        Path | None, Option(help="Write each pair's probabilities as CSV.")
    ] = None,
    samples: Annotated[Path | None, Option(help="Write the sampled graphs as CSV.")] = None,
) -> None:
    """Sample ancestral graphs, and suggest the next questions."""
    study = loader.open(table)
    study = options.apply(graphs.open(graph, study) if graph else study, Workspace.BAYESIAN)
    study = study if analysis == AnalysisOptions() else analysis.apply(study)
    require_plain(study.require_table(), study.query or ())
    chosen = {"strategy": strategy, "temperature": temperature, "around": around}
    chosen |= {"graph_confidence": graph_confidence}
    study = study.configured(**{name: value for name, value in chosen.items() if value is not None})
    if (strategy is Strategy.QUERY_AIMED or around) and not study.query:
        raise InputError(
            "--around and query-aimed questions need a cause and an outcome: -x and -y."
        )
    recipe = Recipe.POLICY if raw and recipe is not Recipe.ON_POLICY else recipe
    plan = Plan(seconds or (25 if recipe.alone else DEFAULT_SECONDS), device, recipe=recipe)
    unfinished = bool(seconds and study.draws and not study.draws.finished)
    if path:
        require_format(path)
    before = study
    with progress_bar() as progress:
        study = bayesian.with_belief(study, plan, progress, resume=recipe.alone or unfinished)
        posterior = bayesian.conclusion(study, options.confidence, progress)

    found = facts.of_posterior(posterior, study)
    if path:
        found["warnings"] += exports.export_graph(
            study, Workspace.BAYESIAN, False, True, None, path
        )
    if probabilities:
        exports.export_probabilities(study, probabilities)
    if samples:
        exports.export_samples(study, samples)
    summary = posterior.summary
    worthwhile = [question for question in posterior.questions if question.worthwhile]
    lines = [
        belief.convergence(posterior),
        belief.trust(posterior, study),
        *(
            f"  {e}  {posterior.chances(e.a, e.b)[relation_in(summary, e.a, e.b)]:.0%}"
            for e in summary.edges
        ),
        belief.headline(posterior, study) if study.query else "",
        belief.details(posterior, study),
        *(
            f"Ask: {asking(question, str)} ({posterior.strategy}: {value:.3f})"
            for question, value, _ in worthwhile[:5]
            if not isinstance(question, DesignQuestion)
        ),
        *design_lines(posterior.assumptions),
        "" if worthwhile else "No further question is worth asking.",
        *found["warnings"],
    ]
    # A policy's uncorrected graphs are a diagnostic, and must not pass for the study's belief.
    out.finish(before if recipe.alone else study, found, lines)
