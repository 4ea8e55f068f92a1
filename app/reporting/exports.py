"""Exporting graphs, plots and tables. Each function returns notes for the user on its file."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from app.methods import bayesian, deterministic
from app.methods.provenance import edge_sources
from app.reporting.edges import edge_rows
from app.reporting.graph_picture import readable
from app.reporting.phrases import belief, review
from app.reporting.plots import KINDS, Paper, Plot, render
from app.study import Origin, Start, Study, Workspace
from core.errors import InputError, listed
from core.files import write_bytes
from core.formats import Coding, Document, write_graph
from core.formats.edge_list import as_provisional
from core.formats.registry import PICTURES, PROVISIONAL
from core.graph import Edge, Graph, Mark, Role
from core.graph.equivalence import extend, require_consistent
from core.interview.fits import Fits
from core.knowledge.provenance import coverage
from core.progress import Progress, silent
from core.spreadsheet import to_csv


def resolved(study: Study, workspace: Workspace) -> tuple[Document, list[str]]:
    """The graph that a workspace shows, with the query, each node's role and each edge's source.

    Unconfirmed edges stay, since other tools would read their absence as a claim.
    """
    study.require_current(workspace)
    x, y = study.query or (None, None)
    if workspace is Workspace.BAYESIAN:
        posterior = bayesian.posterior(study)
        graph, marks, provisional = posterior.summary, {}, not posterior.converged
        ancestral = learned = True
        sources, chance = edge_sources(study, graph), posterior.chance
        facts = {edge: {"probability": round(chance(edge), 3)} for edge in graph.edges}
        unmet = [belief.objection(each, study) for each in posterior.objections]
    else:
        state, start = deterministic.resolve(study), study.require_start()
        graph, sources, facts = state.graph, edge_sources(study, state.graph, state.reasons), {}
        marks, ancestral, learned = start.roles, start.ancestral, start.origin is Origin.LEARNED
        provisional, unmet = False, [review.loop_sentence(x, study.label) for x in study.loops]
    roles = dict.fromkeys(study.constraints.randomised, Role.RANDOMISED)
    if study.table:
        roles |= dict.fromkeys(set(graph.nodes) - set(study.table.names), Role.UNMEASURED)
    roles |= marks

    def having(role: Role) -> tuple[str, ...]:
        return tuple(name for name in graph.nodes if roles.get(name) is role)

    def shown(names: Collection[str]) -> tuple[str, ...]:
        return tuple(name for name in graph.nodes if name in names and name not in (x, y))

    given = study.given or Start(graph, Origin.LEARNED)
    own = study.options.adjust
    document = Document(
        graph,
        x,
        y,
        {name: at for name, at in study.layout.positions.items() if name in graph.index},
        ancestral,
        latent=having(Role.UNMEASURED),
        selected=having(Role.SELECTED),
        randomised=having(Role.RANDOMISED),
        adjusted=shown(given.adjusted if own is None else own),
        other_exposures=shown(given.exposures) if x in (None, *given.exposures) else (),
        other_outcomes=shown(given.outcomes) if y in (None, *given.outcomes) else (),
        learned=learned,
        provisional=provisional,
        edge_attributes={
            edge: {"source": each.source.value, **facts.get(edge, {})}
            for edge, each in sources.items()
        },
    )
    # In the user's own graph, the edges and the absences alike are their word.
    covered = coverage(graph, sources, study.link_constraints)
    notes = [review.of_export(covered)] if learned or study.reviews_graph else []
    return document, notes + unmet


def as_dag(document: Document) -> tuple[Document, list[str]]:
    """One consistent DAG, as DoWhy needs it, with an unmeasured node for each `<->`."""
    graph, notes = document.graph, []
    require_consistent(graph)
    dag, given = extend(graph)[0], set(graph.edges)
    if chosen := [edge for edge in dag.edges if edge not in given]:
        notes.append(f"These directions were chosen arbitrarily: {listed(chosen, len(chosen))}.")
    edges = list[tuple[str, str, str]](dag.marked(Mark.DIRECTED))
    latent, facts = list(document.latent), dict(document.edge_attributes)
    for a, _, b in chosen:
        if (line := Edge.of(a, Mark.UNDIRECTED, b)) in facts:
            facts[Edge(a, Mark.DIRECTED, b)] = facts[line]
    for number, (a, _, b) in enumerate(graph.marked(Mark.BIDIRECTED), 1):
        name = f"U{number}"
        while name in graph.index:
            name += "_"
        edges += [(name, Mark.DIRECTED, a), (name, Mark.DIRECTED, b)]
        latent.append(name)
        if (hidden := Edge(a, Mark.BIDIRECTED, b)) in facts:
            facts |= {Edge(name, Mark.DIRECTED, end): facts[hidden] for end in (a, b)}
        notes.append(f"{name} stands for the hidden common cause of {a} and {b}.")
    if document.ancestral:
        notes.append("The graph was ancestral, so its arrows may hide causes that the DAG omits.")
    dag = Graph.of(edges, graph.nodes)
    document = replace(document, graph=dag, latent=tuple(latent), edge_attributes=facts)
    return replace(document, ancestral=False), notes


def for_file(
    study: Study, workspace: Workspace, dag: bool, whole: bool, path: Path
) -> tuple[Document, list[str]]:
    """The graph to write. Unless `whole`, a picture of a large one is cut down to the query."""
    document, notes = resolved(study, workspace)
    document, more = as_dag(document) if dag else (document, [])
    if dag or whole or path.suffix.lower() not in PICTURES or not study.query:
        return document, notes + more
    asked = workspace is Workspace.DETERMINISTIC
    interview = deterministic.interview(study, deterministic.BRIEF_SECONDS) if asked else None
    document, more = readable(document, study, interview)
    return document, notes + more


def export_graph(
    study: Study,
    workspace: Workspace,
    dag: bool,
    whole: bool,
    coding: Coding | None,
    path: Path,
    progress: Progress = silent,
) -> list[str]:
    document, notes = for_file(study, workspace, dag, whole, path)
    return notes + write_graph(document, path, coding)


def export_plot(plot: Plot, path: Path, progress: Progress = silent) -> list[str]:
    if (kind := path.suffix.lower()[1:]) not in KINDS:
        raise InputError(f"A plot's name must end in .png, .svg or .pdf, and {path.name} doesn't.")
    write_bytes(path, render(plot, Paper(kind)))
    return []


def export_curve(study: Study, fits: Fits, path: Path, progress: Progress = silent) -> list[str]:
    query = study.require_query()
    x = study.require_table()[query.x]
    named = [("; ".join(each.estimand.covariates) or "nothing", each) for each in fits.effects]
    rows = (
        (name, x.text(point) if x.levels else point, *values)
        for name, effect in [*named, ("(unadjusted)", fits.unadjusted)]
        if effect and (curve := effect.curve)
        for point, *values in zip(curve.points, curve.means, curve.low, curve.high, strict=True)
    )
    return _write([("adjusted for", x.name, f"mean {query.y}", "low", "high"), *rows], path)


def export_edges(
    study: Study, workspace: Workspace, path: Path, progress: Progress = silent
) -> list[str]:
    study.require_current(workspace)
    if workspace is Workspace.BAYESIAN:
        return _export_believed_edges(study, bayesian.posterior(study), path)
    study = deterministic.with_stability(study, progress)
    header = "from", "mark", "to", "source", "sign", "strength", "stability", "confirmed", "reason"
    rows = (
        (*edge, provenance.source, *measures, "yes" if provenance.confirmed else "no", reason)
        for edge, *measures, provenance, reason in edge_rows(study, deterministic.resolve(study))
    )
    return _write([header, *rows], path)


def _export_believed_edges(study: Study, posterior: bayesian.Posterior, path: Path) -> list[str]:
    sources = edge_sources(study, posterior.summary)
    rows = ((*edge, posterior.chance(edge), each.source) for edge, each in sources.items())
    header = "from", "mark", "to", "probability", "source"
    return _write([header, *rows], path, not posterior.converged)


def export_probabilities(study: Study, path: Path, progress: Progress = silent) -> list[str]:
    study.require_current(Workspace.BAYESIAN)
    posterior = bayesian.posterior(study)
    header = "a", "b", "no link", "a causes b", "b causes a", "hidden cause"
    rows = ((*ends, *chances) for ends, chances in posterior.pairs())
    return _write([header, *rows], path, not posterior.converged)


def export_samples(study: Study, path: Path, progress: Progress = silent) -> list[str]:
    study.require_current(Workspace.BAYESIAN)
    rows = (
        (number, share, *edge)
        for number, (share, graph) in enumerate(bayesian.samples(study), 1)
        for edge in graph.edges or [("", "", "")]
    )
    provisional = not bayesian.posterior(study).converged
    return _write([("graph", "probability", "from", "mark", "to"), *rows], path, provisional)


def _write(rows: list, path: Path, provisional: bool = False) -> list[str]:
    write_bytes(path, to_csv(as_provisional(rows) if provisional else rows).encode())
    return [PROVISIONAL] if provisional else []
