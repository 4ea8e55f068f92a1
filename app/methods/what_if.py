"""The fitted model of a workspace's graph, and what it says of setting some variables."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np

from app.methods import bayesian, deterministic
from app.methods.provenance import edge_sources
from app.study import Study, Workspace
from core.effects import Design
from core.effects.cautions import Clustered
from core.effects.clusters import usual_clusters
from core.effects.dataset import LEAST_PER_LEVEL
from core.errors import InputError, require_names
from core.graph import Diagram, Edge, Graph, Mark, Role
from core.identification import Query
from core.knowledge.answers import Claim
from core.model.fitted import FittedModel, fit_model
from core.model.what_if import Response, what_if
from core.progress import Progress, silent
from core.tables import Column, Kind
from core.tables.codes import require_plain

BELIEVED_GRAPHS = 24
"""So many are drawn from the belief. Each may need mechanisms of its own."""


@dataclass(frozen=True, eq=False)
class GraphModel:
    fitted: FittedModel
    workspace: Workspace
    settable: frozenset[str]
    unconfirmed: tuple[Edge, ...]
    """The links of the graph on show that are still open, or that only the data vouches for."""


@dataclass(frozen=True)
class Scenario:
    settings: Mapping[str, float]
    responses: tuple[Response, ...]
    leans_on: Mapping[str, tuple[Edge, ...]]
    """For each variable, the unconfirmed links by which the settings reach it."""

    @property
    def reached(self) -> list[Response]:
        return [each for each in self.responses if each.affected and each.name not in self.settings]


def graph_model(
    study: Study,
    workspace: Workspace,
    settable: Collection[str],
    design: Design | None = None,
    progress: Progress = silent,
) -> GraphModel:
    """With all that is needed to set these variables. The design is else the current analysis's."""
    study.require_current(workspace)
    table, design = study.require_table(), design or study.options.design
    design = replace(design, cluster=design.unit) if design.cluster is None else design
    diagrams, shown = _diagrams(study, workspace)
    _require_settable(study, shown, settable)
    reached = (shown.names(shown.descendants(name)) for name in settable)
    require_plain(table, {name for names in reached for name in names}, shown.nodes)
    looked_for = settable if design.cluster is None else ()
    found = filter(None, (usual_clusters(table, Query(x, x)) for x in looked_for))
    if noticed := [Clustered(name, len(table[name].distinct)) for name in found][:1]:
        design = replace(design, cluster=noticed[0].column)
    fitted = fit_model(table, diagrams, design, settable, progress)
    fitted = replace(fitted, cautions=(*noticed, *fitted.cautions))
    return GraphModel(fitted, workspace, frozenset(settable), _unconfirmed(study, workspace, shown))


def scenario(model: GraphModel, settings: Mapping[str, float]) -> Scenario:
    """A belief gives a number if most of its graphs do. Open links must all allow one."""
    tolerated = 0.5 if model.workspace is Workspace.BAYESIAN else 0
    responses = tuple(what_if(model.fitted, settings, tolerated))

    def leaning(name: str) -> tuple[Edge, ...]:
        ways = [each.pathway(name, settings) for each in model.fitted.structures]
        links = (e for e in model.unconfirmed if e.mark is not Mark.DIRECTED or e.b not in settings)
        return tuple(edge for edge in links if any(way >= {*edge.pair} for way in ways))

    return Scenario(settings, responses, {each.name: leaning(each.name) for each in responses})


def one_scenario(
    study: Study,
    workspace: Workspace,
    settings: Mapping[str, float],
    design: Design | None = None,
    progress: Progress = silent,
) -> tuple[GraphModel, Scenario]:
    if not settings:
        raise InputError("Set at least one variable.")
    for name, value in settings.items():
        _require_seen(study.require_table()[name], value)
    model = graph_model(study, workspace, settings, design, progress)
    return model, scenario(model, settings)


def common_levels(column: Column) -> list[float]:
    """The values of a category that enough rows have for it to be set to them."""
    return [v for v in column.distinct.tolist() if (column.values == v).sum() >= LEAST_PER_LEVEL]


def first_setting(column: Column) -> float:
    """A number's upper quartile, or the later of a category's two commonest values."""
    usual, other = column.typical_pair
    value = other if column.kind is Kind.CONTINUOUS or other in common_levels(column) else usual
    _require_seen(column, value)
    return value


def shown_graph(study: Study, workspace: Workspace) -> Diagram:
    if workspace is Workspace.DETERMINISTIC:
        return deterministic.diagram(study, deterministic.resolve(study))
    return _with_confounding(study, bayesian.belief(study).summary())


def _diagrams(study: Study, workspace: Workspace) -> tuple[Mapping[Diagram, float], Graph]:
    """Those that the intervals span, with their weights, and the graph on show."""
    shown = shown_graph(study, workspace)
    if workspace is Workspace.DETERMINISTIC:
        return {shown: 1}, shown.graph
    shares, graphs = zip(*bayesian.samples(study), strict=True)
    marks = (np.arange(BELIEVED_GRAPHS) + 0.5) / BELIEVED_GRAPHS * sum(shares)
    drawn = np.searchsorted(np.cumsum(shares), marks)
    return Counter(_with_confounding(study, graphs[k]) for k in drawn), shown.graph


def _with_confounding(study: Study, graph: Graph) -> Diagram:
    """A sampled graph has no room for a hidden cause beside an arrow, which an expert may name."""
    named = (x for x in study.answers if x.claim is Claim.CAUSES_CONFOUNDED)
    hidden = [(x.a, Mark.BIDIRECTED, x.b) for x in named if graph.index.keys() >= {*x.pair}]
    return Diagram(Graph.of([*graph.edges, *hidden], graph.nodes))


def _unconfirmed(study: Study, workspace: Workspace, graph: Graph) -> tuple[Edge, ...]:
    ruled = workspace is Workspace.DETERMINISTIC
    sources = edge_sources(study, graph, deterministic.resolve(study).reasons if ruled else None)
    links = graph.marked(Mark.DIRECTED, Mark.UNDIRECTED)
    return tuple(edge for edge in links if not sources[edge].confirmed)


def _require_settable(study: Study, graph: Graph, names: Collection[str]) -> None:
    for column in map(study.require_table().__getitem__, names):
        if column.left_out:
            raise InputError(f"{column.name} is left out: {column.left_out}.")
        if study.roles.get(column.name) is Role.UNMEASURED:
            raise InputError(f"{column.name} is marked as unmeasured, so it can't be set.")
    require_names(names, graph.nodes, "the graph")


def _require_seen(column: Column, value: float) -> None:
    values, text = column.distinct, column.text
    if len(values) < 2:
        raise InputError(f"{column.name} never varies, so the data says nothing about changing it.")
    if column.kind is Kind.CONTINUOUS:
        seen = values[0] <= value <= values[-1]
        reason = f"it was only seen from {text(values[0])} to {text(values[-1])}"
    else:
        seen = value in common_levels(column)
        reason = f"fewer than {LEAST_PER_LEVEL} rows have that value"
    if not seen:
        raise InputError(
            f"The data can't say what happens at {column.name} = {text(value) or value}: {reason}."
        )
