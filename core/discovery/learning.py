"""Learning a CPDAG from a table. The result is valid whatever the algorithm returns."""

from collections import deque
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np

from core.discovery.factors import hidden_factors
from core.errors import InputError
from core.features import Moments, Preparation, Redundancy
from core.graph import Edge, Graph, Mark, Pair, pair
from core.graph.equivalence import cpdag, extend, without_cycles
from core.knowledge.constraints import Knowledge
from core.progress import Progress, silent
from core.tables import Table

MOST_COLUMNS = 500
RESUMED_EFFORT = 0.1
"""The share of a full search that is run when starting from an earlier graph."""
PREVIEW_FROM = 80
"""From this many variables on, the search is slow enough to show a first graph meanwhile."""


class Algorithm(StrEnum):
    AUTO = "auto"
    FLOP = "flop"
    PC = "pc"
    GES = "ges"
    BOSS = "boss"


@dataclass(frozen=True)
class Remarks:
    """What a reader of a learned graph should know."""

    preparation: Preparation = field(default_factory=Preparation)
    nonlinear: tuple[Pair, ...] = ()
    """The links whose regression has a curve, a step or an interaction."""
    factors: int = 0
    """The number of hidden factors that explain the table better than the graph, or 0."""
    repaired: tuple[Edge, ...] = ()
    """The edges that the algorithm returned and that had to change to give a valid CPDAG."""


@dataclass(frozen=True)
class Discovery:
    graph: Graph
    """A CPDAG. `orient` adds what the knowledge says of its open edges."""
    redundant: tuple[Redundancy, ...] = ()
    """The columns that were set aside. They are still nodes of the graph."""
    remarks: Remarks = field(default_factory=Remarks)
    final: bool = True


def discover(
    table: Table,
    knowledge: Knowledge,
    method: Algorithm = Algorithm.AUTO,
    seed: int = 0,
    spare: Collection[str] = (),
    earlier: Graph | None = None,
) -> Discovery:
    """Learn a graph. Redundant columns are set aside, except for those in `spare`."""
    moments = moments_of(table, knowledge, spare)
    found = refinements(table, moments, knowledge, method, seed, silent, spare, earlier)
    return deque(found, maxlen=1).pop()


def moments_of(table: Table, knowledge: Knowledge, spare: Collection[str] = ()) -> Moments:
    """Randomised columns may determine each other by design, and are never set aside."""
    if not 2 <= len(table.used) <= MOST_COLUMNS:
        raise InputError(
            f"Learning a graph takes 2 to {MOST_COLUMNS} variables, and {len(table.used)} "
            "are in use."
        )
    return Moments.of(table, {*spare, *knowledge.randomised})


def refinements(
    table: Table,
    moments: Moments,
    knowledge: Knowledge,
    method: Algorithm = Algorithm.AUTO,
    seed: int = 0,
    progress: Progress = silent,
    spare: Collection[str] = (),
    earlier: Graph | None = None,
) -> Iterator[Discovery]:
    """The final graph, after a first one at once if the table is wide.

    To learn again quickly under new knowledge, pass the same `moments` and the `earlier` graph.
    """

    def result(dag: Graph, remarks: Remarks, *, final: bool = True) -> Discovery:
        edges = cpdag(with_copies(dag, moments, knowledge, spare)).edges
        graph = Graph.of(edges, (column.name for column in table.used))
        return Discovery(graph, moments.redundant, remarks, final)

    if method not in (Algorithm.AUTO, Algorithm.FLOP):
        from core.discovery import causal_learn

        progress(f"Running {method.upper()}", 0)
        found = causal_learn.run(method, [table[name] for name in moments.names], knowledge, seed)
        dag, repaired = _repaired(found)
        yield result(dag, Remarks(moments.preparation, repaired=repaired))
        return

    from core.discovery.search import constraints_of, search

    constraints, rng = constraints_of(moments, knowledge), np.random.default_rng(seed)
    stages = search(moments, constraints, rng, RESUMED_EFFORT if earlier else 1, earlier)
    stage = next(stages)
    if len(moments.names) >= PREVIEW_FROM and not earlier:
        yield result(stage.dag.graph(moments.names), Remarks(moments.preparation), final=False)
    for stage in stages:
        progress("Searching causal orders", stage.done)
    yield result(stage.dag.graph(moments.names), _remarks(moments, stage.dag.parents, knowledge))


def with_copies(
    dag: Graph, moments: Moments, knowledge: Knowledge, spare: Collection[str]
) -> Graph:
    """Add each column that was set aside as a copy of one other, as a child of that one.

    A copy of the cause or of the outcome gets no edge, so that it can't be taken for a confounder.
    """
    arrows = [
        Edge(source, Mark.DIRECTED, each.name)
        for each in moments.redundant
        for source in each.sources
        if len(each.sources) == 1
        and source not in spare
        and all(knowledge.allows(cause, each.name) for cause in dag.names(dag.ancestors(source)))
    ]
    return Graph.of([*dag.edges, *arrows], dag.nodes)


def _repaired(found: Graph) -> tuple[Graph, tuple[Edge, ...]]:
    """A DAG, and the edges that it had to change. PC can return cycles, or marks no DAG has."""
    skeleton = Graph.of(((a, Mark.UNDIRECTED, b) for a, _, b in found.edges), found.nodes)
    dag = extend(without_cycles(skeleton, found.marked(Mark.DIRECTED)))[0]
    return dag, () if found == dag else tuple(sorted(set(found.edges) - set(cpdag(dag).edges)))


def _remarks(moments: Moments, parents: np.ndarray, knowledge: Knowledge) -> Remarks:
    from core.discovery.search import nonlinear_terms

    names, links = moments.names, set()
    if moments.codes is None:
        for child, feature in np.argwhere(nonlinear_terms(moments, parents)):
            links |= {pair(names[child], names[v]) for v in moments.layout.made_of[feature]}
    factors = hidden_factors(moments, parents, np.isin(names, knowledge.randomised))
    return Remarks(moments.preparation, tuple(sorted(links)), factors)
