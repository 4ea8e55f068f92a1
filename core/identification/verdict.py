"""Whether a graph pins down the effect of X on Y, and what the effect may be until it does."""

from collections.abc import Iterator
from dataclasses import dataclass

from core.graph import Graph, Mark
from core.graph.meek import Pdag
from core.graph.paths import Route, connected, possibly_causal
from core.identification.query import Query

Adjustment = tuple[str, ...] | None
"""The variables to adjust for, or None where X can't cause Y and the effect is zero."""


@dataclass(frozen=True)
class Verdict:
    blocking_paths: tuple[tuple[str, ...], ...]
    """A possibly causal path from X to Y for each undirected edge at X that starts one."""
    confounded: bool
    """Whether a hidden common cause may bias the adjustment for X's parents."""
    zero: bool
    """Whether Y descends from X in none of the DAGs that remain."""
    parents: tuple[str, ...]

    @property
    def identified(self) -> bool:
        return not self.blocking_paths and not self.confounded


def identify(graph: Graph, query: Query) -> Verdict:
    """The exact test (Perković): no possibly causal path may start with an undirected edge."""
    query.check(graph.nodes, "the graph")
    x, y = (graph.index[name] for name in query)
    state = Pdag.of(graph)
    routes = _routes_onward(state, x, y)
    blocking = tuple(
        tuple(graph.nodes[node] for node in (x, *route))
        for first, route in routes.items()
        if state.neighbours[x] >> first & 1
    )
    confounded = (
        bool(graph.marked(Mark.BIDIRECTED))
        and not state.parents[x] >> y & 1
        and connected(back_doors(graph, query.x), *query, state.parents[x], by_hidden_cause=True)
    )
    return Verdict(blocking, confounded, not routes, graph.names(state.parents[x]))


def back_doors(graph: Graph, x: str, causal: int = -1) -> Graph:
    """The graph without the arrows from x into the `causal` nodes."""
    out = {
        (x, Mark.DIRECTED, child) for child in graph.names(graph.children[graph.index[x]] & causal)
    }
    return Graph(graph.nodes, tuple(edge for edge in graph.edges if edge not in out))


def possible_adjustments(graph: Graph, query: Query) -> Iterator[Adjustment]:
    """X's parents under each way to orient the edges that block identification.

    Each choice is propagated before the next, so a set that no consistent DAG has never appears.
    """
    x, y = (graph.index[name] for name in query)
    seen: set[Adjustment] = set()
    pending = [Pdag.of(graph)]
    while pending:
        state = pending.pop()
        routes = _routes_onward(state, x, y)
        if blockers := [first for first in routes if state.neighbours[x] >> first & 1]:
            pending += [state.after((blockers[0], x)), state.after((x, blockers[0]))]
        elif (found := graph.names(state.parents[x]) if routes else None) not in seen:
            seen.add(found)
            yield found


def _routes_onward(state: Pdag, x: int, y: int) -> dict[int, Route]:
    """The possibly causal paths from x to y, by the node that follows x."""
    if state.parents[x] >> y & 1:
        return {}
    routes = possibly_causal(state, 1 << y, ~(state.parents[x] | 1 << x))
    onward = state.children[x] | state.neighbours[x]
    return {first: route for first, route in routes.items() if onward >> first & 1}
