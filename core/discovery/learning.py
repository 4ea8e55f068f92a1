"""Learning a CPDAG from a table. The result is valid whatever the algorithm returns."""

from collections import deque
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import lru_cache

import numpy as np

from core.discovery.computed import needed_columns, with_formulas
from core.discovery.factors import hidden_factors
from core.discovery.support import Judge
from core.errors import InputError
from core.features import Moments, Preparation, Redundancy
from core.features.formulas import Formula, formulas
from core.graph import Edge, Graph, Mark, Pair, pair
from core.graph.equivalence import cpdag, extend, without_cycles
from core.knowledge.constraints import Knowledge
from core.progress import Progress, silent
from core.tables import Column, Table

MOST_COLUMNS = 500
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
    dropped: tuple[Pair, ...] = ()
    """Each (cause, effect) that the search found, and that a flexible fit did not need."""
    formulas: tuple[Formula, ...] = ()


@dataclass(frozen=True)
class Discovery:
    graph: Graph
    """A CPDAG. `orient` adds what the knowledge says of its open edges."""
    redundant: tuple[Redundancy, ...] = ()
    """The columns that were set aside. They are still nodes of the graph."""
    remarks: Remarks = field(default_factory=Remarks)
    final: bool = True
    searched: Graph | None = None
    """The search's own DAG, before its links were judged. Learning resumes best from there."""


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


def under_formulas(
    table: Table, moments: Moments, knowledge: Knowledge, spare: Collection[str]
) -> tuple[Moments, Knowledge]:
    """What the search runs on, given which columns are known to be computed."""
    needed = needed_columns(formulas(table), knowledge, spare)
    if needed & {each.name for each in moments.redundant}:
        moments = _moments_with(table.used, frozenset({*needed, *spare, *knowledge.randomised}))
    return moments, with_formulas(knowledge, formulas(table), moments.names)


@lru_cache(maxsize=1)
def _moments_with(columns: tuple[Column, ...], spare: frozenset[str]) -> Moments:
    return Moments.of(Table(columns), spare)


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

    To learn again quickly under new knowledge, pass the same `moments` and the `earlier` DAG.
    """

    def result(dag: Graph, remarks: Remarks, *, final: bool = True) -> Discovery:
        remarks = replace(remarks, formulas=formulas(table))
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

    from core.discovery.pruning import judged
    from core.discovery.search import constraints_of, search

    moments, knowledge = under_formulas(table, moments, knowledge, spare)
    constraints, rng = constraints_of(moments, knowledge), np.random.default_rng(seed)
    stages = search(moments, constraints, rng, earlier=earlier)
    stage = next(stages)
    if len(moments.names) >= PREVIEW_FROM and not earlier:
        yield result(stage.dag.graph(moments.names), Remarks(moments.preparation), final=False)
    for stage in stages:
        progress("Searching causal orders", stage.done)
    searched = kept = stage.dag.parents
    if moments.codes is None:  # Counting misses no shape.
        kept = judged(searched, moments.names, constraints, Judge.of(table), progress)
    dag = stage.dag._replace(parents=kept).graph(moments.names)
    judged_graph = result(dag, _remarks(moments, searched, kept, knowledge))
    yield replace(judged_graph, searched=stage.dag.graph(moments.names))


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


def _remarks(
    moments: Moments, searched: np.ndarray, kept: np.ndarray, knowledge: Knowledge
) -> Remarks:
    """From the links [child, parent] before and after they were judged."""
    from core.discovery.search import nonlinear_terms

    names, links = moments.names, set()
    if moments.codes is None:
        for child, feature in np.argwhere(nonlinear_terms(moments, kept)):
            links |= {pair(names[child], names[v]) for v in moments.layout.made_of[feature]}
    factors = hidden_factors(moments, searched, np.isin(names, knowledge.randomised))
    dropped = tuple((names[a], names[b]) for b, a in np.argwhere(searched & ~kept))
    return Remarks(moments.preparation, tuple(sorted(links)), factors, dropped=dropped)
