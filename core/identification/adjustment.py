"""Adjustment sets for an effect that is identified and not zero.

All DAGs that remain then agree on which sets are valid, so any one of them can be asked.
"""

from collections.abc import Collection

from core.errors import InputError, listed, require_names
from core.graph import Graph, Mark
from core.graph.bits import members, reach
from core.graph.equivalence import extend
from core.graph.paths import connected
from core.identification.query import Query
from core.identification.verdict import back_doors


def optimal_set(graph: Graph, query: Query) -> tuple[str, ...]:
    """The other parents of the nodes on causal paths (Henckel, Perković and Maathuis)."""
    dag = extend(graph)[0]
    causal = _causal_nodes(dag, query)
    parents = 0
    for node in members(causal):
        parents |= dag.parents[node]
    return dag.names(parents & ~causal & ~dag.bits([query.x]))


def ancestor_set(graph: Graph, query: Query) -> tuple[str, ...]:
    """The ancestors of X and Y that are safe to adjust for.

    If any set is valid, so is this one, and that still holds among the measured variables
    (Perković, Textor, Kalisch and Maathuis).
    """
    dag = extend(graph)[0]
    return dag.names(dag.ancestors(query.y) & ~_forbidden(dag, query))


def flaw(graph: Graph, query: Query, adjust: Collection[str]) -> str:
    """Why adjusting for these variables would bias the effect, or "" if it would not."""
    require_names(adjust, graph.nodes, "the graph")
    dag = extend(graph)[0]
    causal, given = _causal_nodes(dag, query), dag.bits(adjust)
    if after := given & _forbidden(dag, query):
        return f"{listed(dag.names(after))} lies on the way to {query.y}, or follows from it"
    if connected(back_doors(dag, query.x, causal), *query, given):
        return f"it leaves a back-door path from {query.x} to {query.y} open"
    if graph.marked(Mark.BIDIRECTED) and connected(
        back_doors(graph, query.x, causal), *query, given, by_hidden_cause=True
    ):
        return "it may leave a path through a hidden common cause open"
    return ""


def require_valid(graph: Graph, query: Query, adjust: Collection[str]) -> None:
    if problem := flaw(graph, query, adjust):
        raise InputError(f"Adjusting for {listed(adjust) or 'nothing'} is not valid: {problem}.")


def _forbidden(dag: Graph, query: Query) -> int:
    """X, the nodes on its causal paths to Y, and all that follows from those."""
    return reach(_causal_nodes(dag, query), dag.children) | dag.bits([query.x])


def _causal_nodes(dag: Graph, query: Query) -> int:
    return dag.descendants(query.x) & dag.ancestors(query.y) & ~dag.bits([query.x])
