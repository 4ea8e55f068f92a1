"""One entry to every method, which guarantees a valid graph whatever the method returns."""

import math
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from core.errors import InputError, listed
from core.graph import Graph, Mark
from core.graph.equivalence import cpdag, extend, without_cycles
from core.knowledge.answers import Relation
from core.knowledge.constraints import Knowledge
from core.moments import Design, moments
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


def discover(
    table: Table,
    knowledge: Knowledge,
    method: Method = Method.AUTO,
    seed: int = 0,
    progress: Progress = silent,
) -> Discovery:
    progress("Preparing the table", 0)
    data, covariance = sorted_moments(table)
    if method in (Method.AUTO, Method.FLOP):
        patience = min(80, max(8, 3000 // len(data.names)))
        rng = np.random.default_rng(seed)
        found = search(table, data, covariance, knowledge, rng, patience, progress)
    else:
        from core.discovery import causal_learn

        progress(f"Running {method.upper()}", 0)
        found = causal_learn.run(method, table, data, knowledge, seed)

    # PC can return cycles, or marks that no DAG has.
    skeleton = Graph.of(((a, Mark.UNDIRECTED, b) for a, _, b in found.edges), data.names)
    dag = extend(without_cycles(skeleton, found.marked(Mark.DIRECTED)))[0]
    graph = Graph.of(cpdag(dag).edges, (column.name for column in table.used))
    notes = data.notes
    if found != dag and (repaired := sorted(set(found.edges) - set(graph.edges))):
        notes += (
            f"{method.upper()} gave no valid equivalence class. Repaired: {listed(repaired, 99)}.",
        )
    return Discovery(graph, notes)


def sorted_moments(table: Table) -> tuple[Design, np.ndarray]:
    """By name, so that the order of the columns can't matter."""
    if not 2 <= len(table.used) <= MOST_COLUMNS:
        raise InputError(
            f"Learning a graph takes 2 to {MOST_COLUMNS} variables, and {len(table.used)} "
            "are in use."
        )
    return moments(table, sorted(table.used, key=lambda column: column.name))


def search(
    table: Table,
    data: Design,
    covariance: np.ndarray,
    knowledge: Knowledge,
    rng: np.random.Generator,
    patience: int,
    progress: Progress = silent,
) -> Graph:
    """The best DAG that the knowledge allows."""
    from core.discovery.order_search import best_dag

    permitted = knowledge.table(data.names)
    allowed = permitted[..., Relation.FORWARD]
    # FLOP's authors double the BIC penalty. Indicators already pay once for each pair of levels.
    discrete = all(column.kind is not Kind.CONTINUOUS for column in table.used)
    return best_dag(
        data.names, covariance, data.owner, data.rows,
        allowed, allowed & ~permitted[..., Relation.NONE], rng,
        patience=patience, penalty=(1 if discrete else 2) * math.log(data.rows), progress=progress,
    )  # fmt: skip
