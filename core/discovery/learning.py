"""One entry to every method, which guarantees a valid graph whatever the method returns."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from core.design import Moments, Redundancy
from core.errors import InputError, listed
from core.graph import Graph, Mark
from core.graph.equivalence import cpdag, extend, without_cycles
from core.knowledge.answers import Relation
from core.knowledge.constraints import Knowledge
from core.progress import Progress, silent
from core.tables import Kind, Table

MOST_COLUMNS = 500


class Method(StrEnum):
    AUTO = "auto"
    FLOP = "flop"
    PC = "pc"
    GES = "ges"
    BOSS = "boss"


@dataclass(frozen=True)
class Discovery:
    graph: Graph
    """A CPDAG. `orient` adds what the knowledge says of its open edges."""
    notes: tuple[str, ...] = ()
    redundant: tuple[Redundancy, ...] = ()
    """The columns that were set aside. They are nodes of the graph, with no edges."""


def discover(
    table: Table,
    knowledge: Knowledge,
    method: Method = Method.AUTO,
    seed: int = 0,
    progress: Progress = silent,
    spare: Collection[str] = (),
    *,
    moments: Moments | None = None,
    earlier: Graph | None = None,
) -> Discovery:
    """Learn a graph. Redundant columns are set aside, except for those in `spare`.

    To learn again quickly under new knowledge, pass `Moments.of(table, spare)` and the last graph.
    """
    progress("Preparing the table", 0)
    require_learnable(table)
    moments = moments or Moments.of(table, spare)
    if method in (Method.AUTO, Method.FLOP):
        patience = 2 if earlier else min(80, max(8, 3000 // len(moments.names)))
        rng = np.random.default_rng(seed)
        found = search(table, moments, knowledge, rng, patience, progress, earlier)
    else:
        from core.discovery import causal_learn

        progress(f"Running {method.upper()}", 0)
        found = causal_learn.run(method, [table[name] for name in moments.names], knowledge, seed)

    # PC can return cycles, or marks that no DAG has.
    skeleton = Graph.of(((a, Mark.UNDIRECTED, b) for a, _, b in found.edges), moments.names)
    dag = extend(without_cycles(skeleton, found.marked(Mark.DIRECTED)))[0]
    graph = Graph.of(cpdag(dag).edges, (column.name for column in table.used))
    notes = moments.notes
    if found != dag and (repaired := sorted(set(found.edges) - set(graph.edges))):
        notes += (
            f"{method.upper()} gave no valid equivalence class. Repaired: {listed(repaired, 99)}.",
        )
    return Discovery(graph, notes, moments.redundant)


def require_learnable(table: Table) -> None:
    if not 2 <= len(table.used) <= MOST_COLUMNS:
        raise InputError(
            f"Learning a graph takes 2 to {MOST_COLUMNS} variables, and {len(table.used)} "
            "are in use."
        )


def search(
    table: Table,
    moments: Moments,
    knowledge: Knowledge,
    rng: np.random.Generator,
    patience: int,
    progress: Progress = silent,
    earlier: Graph | None = None,
) -> Graph:
    """The best DAG that the knowledge allows."""
    from core.discovery.order_search import best_dag

    permitted = knowledge.table(moments.names)
    allowed = permitted[..., Relation.FORWARD]
    # FLOP's authors double the BIC penalty. Indicators already pay once for each pair of levels.
    discrete = all(column.kind is not Kind.CONTINUOUS for column in table.used)
    order = None
    if earlier:
        dag = extend(earlier)[0]
        depth = {name: dag.ancestors(name).bit_count() for name in dag.nodes}
        order = sorted(range(len(allowed)), key=lambda v: depth.get(moments.names[v], 0))
    return best_dag(
        moments.names, moments.correlation, moments.owner, moments.rows,
        allowed & (moments.observed > 0.01), allowed & ~permitted[..., Relation.NONE], rng,
        patience=patience, penalty=(1 if discrete else 2) * math.log(moments.rows),
        progress=progress, precedence=knowledge.precedence(moments.names), start=order,
    )  # fmt: skip
