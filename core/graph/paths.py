"""Which paths a partially directed graph leaves open."""

from core.graph.bits import members
from core.graph.graph import Graph
from core.graph.meek import Pdag

Route = tuple[int, ...]


def possibly_causal(graph: Pdag, targets: int, through: int) -> dict[int, Route]:
    """For each node that may cause one of `targets`, a shortest route there by way of `through`.

    A route is possibly causal when no later node on it has an arrow into any earlier one. In a
    graph closed under Meek's rules, it is enough to search routes without shortcuts, and to check
    their own edges (Perković, Kalisch and Maathuis).
    """
    routes: dict[int, Route] = {target: (target,) for target in members(targets)}
    queue = [(route, -1) for route in routes.values()]
    tried: dict[int, int] = {}
    for route, no_shortcut in queue:
        node = route[0]
        done = tried.get(node, targets)
        steps = (graph.parents[node] | graph.neighbours[node]) & no_shortcut & ~done
        tried[node] = done | steps
        apart = ~(graph.adjacent[node] | 1 << node)
        for earlier in members(steps):
            longer = (earlier, *route)
            routes.setdefault(earlier, longer)
            if through >> earlier & 1:
                queue.append((longer, apart))
    return routes


def connected(graph: Graph, x: str, y: str, given: int, *, by_hidden_cause: bool = False) -> bool:
    """Whether a walk from x to y is open given a set, if undirected edges may point either way.

    With `by_hidden_cause`, only walks that use a `<->` edge count.
    """
    start, goal = graph.index[x], graph.index[y]
    # A state is a node, whether the walk arrived at an arrowhead, and whether it counts yet.
    pending = [(start, False, not by_hidden_cause)]
    seen = set(pending)
    for node, at_head, counts in pending:
        if node == goal:
            if counts:
                return True
            continue
        is_given = given >> node & 1
        steps = []
        if not is_given:
            steps.append((graph.children[node] | graph.neighbours[node], True, counts))
        if bool(is_given) == at_head:
            steps.append((graph.parents[node] | graph.neighbours[node], False, counts))
            steps.append((graph.spouses[node], True, True))
        for others, arrives_at_head, now_counts in steps:
            for other in members(others & ~(1 << start)):
                if (state := (other, arrives_at_head, now_counts)) not in seen:
                    seen.add(state)
                    pending.append(state)
    return False
