"""Between a DAG and its Markov equivalence class."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from core.errors import InputError, listed
from core.graph.bits import members, reach
from core.graph.graph import Edge, Graph, Mark
from core.graph.meek import Pdag


def find_cycle(graph: Graph) -> tuple[Edge, ...]:
    """The arrows of one directed cycle, in order, or none."""
    remaining = (1 << len(graph.nodes)) - 1
    pending = list(range(len(graph.nodes)))
    for node in pending:
        if remaining >> node & 1 and not graph.children[node] & remaining:
            remaining ^= 1 << node
            pending.extend(members(graph.parents[node] & remaining))
    if not remaining:
        return ()
    # Each node that is left has a child that is left, so a walk must meet itself.
    walk = [next(members(remaining))]
    while (step := next(members(graph.children[walk[-1]] & remaining))) not in walk:
        walk.append(step)
    loop = [graph.nodes[node] for node in walk[walk.index(step) :]]
    return tuple(Edge(a, Mark.DIRECTED, b) for a, b in zip(loop, loop[1:] + loop[:1], strict=True))


def colliders(graph: Graph) -> Iterator[tuple[int, int, int]]:
    """Each `a -> middle <- b` whose ends have no edge between them."""
    for middle, parents in enumerate(graph.parents):
        for a, b in combinations(members(parents), 2):
            if not graph.adjacent[a] >> b & 1:
                yield a, middle, b


def pattern(dag: Graph) -> Pdag:
    """The skeleton with only the colliders directed."""
    skeleton = Pdag.of(dag).adjacent
    result = Pdag(
        [0] * len(skeleton), [0] * len(skeleton), skeleton[:], skeleton, list(dag.adjacent)
    )
    for a, middle, b in colliders(dag):
        result.direct(a, middle)
        result.direct(b, middle)
    return result


def cpdag(dag: Graph) -> Graph:
    """The equivalence class of a DAG, or of any graph that has a consistent DAG."""
    result = pattern(dag)
    result.propagate(result.arrows())
    return result.to_graph(dag)


def extend(graph: Graph, likely: Graph | None = None) -> tuple[Graph, tuple[Edge, ...]]:
    """A DAG that keeps the arrows of an acyclic graph, and the new colliders that this took.

    Sinks are removed one by one (Dor and Tarsi). No new collider is made if a consistent DAG
    exists. Otherwise some must be: the sink is taken that reverses the fewest arrows of `likely`
    and makes the fewest colliders, and the edges that it turns into one are returned.
    """
    state = Pdag.of(graph)
    remaining = (1 << len(graph.nodes)) - 1
    repairs: list[Edge] = []

    def is_sink(node: int) -> bool:
        return not state.children[node] & remaining

    def unshielded(node: int) -> list[int]:
        around = state.adjacent[node] & remaining
        turned = members(state.neighbours[node] & remaining)
        return [other for other in turned if around & ~state.shielded[other] & ~(1 << other)]

    def cost(node: int) -> tuple[int, int, str]:
        turned = unshielded(node)
        reversed_ = sum((likely or graph).children[node] >> other & 1 for other in turned)
        return reversed_, len(turned), by_name(node)

    # Going by name keeps the arbitrary choices independent of the order of the columns.
    by_name = graph.nodes.__getitem__
    pending = sorted(members(remaining), key=by_name)
    while remaining:
        if pending:
            sink = pending.pop()
            if not (remaining >> sink & 1 and is_sink(sink)) or unshielded(sink):
                continue
        else:
            sink = min(filter(is_sink, members(remaining)), key=cost)
            repairs += [Edge(by_name(a), Mark.DIRECTED, by_name(sink)) for a in unshielded(sink)]
        remaining ^= 1 << sink
        for other in members(state.neighbours[sink] & remaining):
            state.direct(other, sink)
        pending += sorted(members(state.adjacent[sink] & remaining), key=by_name)
    return state.to_graph(graph), tuple(repairs)


def without_cycles(graph: Graph, arrows: Sequence[Edge]) -> Graph:
    """Orient undirected edges as `arrows` has them, in turn, skipping any that closes a cycle."""
    state = Pdag.of(graph)
    for tail, _, head in arrows:
        a, b = graph.index[tail], graph.index[head]
        if state.neighbours[a] >> b & 1 and not reach(1 << b, state.children) >> a & 1:
            state.direct(a, b)
    return state.to_graph(graph)


def require_consistent(graph: Graph, *, new_colliders: bool = False) -> None:
    """Refuse a graph that stands for no DAG, naming the edges at fault."""
    if circles := graph.marked(Mark.CIRCLE_ARROW, Mark.CIRCLE_TAIL, Mark.CIRCLES):
        raise InputError(
            f"The graph has circle marks, as FCI writes them: {listed(circles)}. "
            "Use a DAG or a CPDAG, or let the Bayesian workspace learn hidden causes."
        )
    if cycle := find_cycle(graph):
        raise InputError(f"The graph has a cycle: {listed(cycle, 30)}.")
    lines = {edge.pair for edge in graph.marked(Mark.UNDIRECTED)}
    if twice := [edge for edge in graph.marked(Mark.DIRECTED) if edge.pair in lines]:
        raise InputError(f"The graph has {listed(twice)} both as an arrow and as undirected.")
    if not new_colliders and (repairs := extend(graph)[1]):
        stuck = listed(f"{a} -- {b}" for a, _, b in repairs)
        raise InputError(
            "No DAG is consistent with the graph: every way to orient it makes a cycle or "
            f"a new collider, for example at {stuck}."
        )
