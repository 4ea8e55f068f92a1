"""Slow and obvious answers, by enumeration, that share no algorithm with the product."""

import math
from functools import cache
from itertools import combinations, product

import networkx as nx
import numpy as np
from hypothesis import strategies as st

from core.graph import Graph
from core.graph.bits import members, reach


def digraph(nodes, arrows):
    result = nx.DiGraph(list(arrows))
    result.add_nodes_from(nodes)
    return result


def v_structures(arrows):
    linked = {frozenset(arrow) for arrow in arrows}
    return {
        (frozenset((a, c)), b)
        for (a, b), (c, d) in combinations(arrows, 2)
        if b == d and frozenset((a, c)) not in linked
    }


def consistent_dags(graph):
    """Each acyclic way to direct the undirected edges that makes no collider of one, as arrows."""
    fixed = frozenset((a, b) for a, mark, b in graph.edges if mark == "->")
    lines = [(a, b) for a, mark, b in graph.edges if mark == "--"]
    linked = {frozenset(edge) for edge in [*fixed, *lines]}

    def grow(arrows, rest):
        if not rest:
            if nx.is_directed_acyclic_graph(digraph(graph.nodes, arrows)):
                yield arrows
            return
        for a, b in rest[0], rest[0][::-1]:
            if all(frozenset((a, c)) in linked for c, d in arrows if d == b):
                yield from grow(arrows | {(a, b)}, rest[1:])

    return list(grow(fixed, lines))


def common_graph(nodes, dags):
    """Arrows where all the DAGs agree, and undirected edges elsewhere."""
    shared = frozenset.intersection(*dags)
    return Graph.of(((a, "->" if (a, b) in shared else "--", b) for a, b in dags[0]), nodes)


def generic_covariance(nodes, dag):
    """Of a linear model on the DAG, with weights that make no two effects equal by accident."""
    rng = np.random.default_rng(0)
    weights = np.zeros((len(nodes), len(nodes)))
    for a, b in sorted(dag):
        weights[nodes.index(a), nodes.index(b)] = rng.uniform(0.5, 1)
    total = np.linalg.inv(np.eye(len(nodes)) - weights)
    return total.T @ total


def slope(nodes, covariance, x, y, adjust):
    """The coefficient of x in the regression of y on x and `adjust`."""
    if y in adjust:
        return 0.0
    inputs = [nodes.index(name) for name in (x, *adjust)]
    solved = np.linalg.solve(covariance[np.ix_(inputs, inputs)], covariance[inputs, nodes.index(y)])
    return round(solved[0], 7)


def effects(nodes, dags, x, y):
    """The effect that each of these equivalent DAGs reads from one distribution."""
    covariance = generic_covariance(nodes, dags[0])
    return {dag: slope(nodes, covariance, x, y, [a for a, b in dag if b == x]) for dag in dags}


def worst_cases(graph, x, y, set_aside=()):
    """The fewest questions sure to identify the effect: overall, and with each edge first."""
    dags = consistent_dags(graph)
    effect = effects(graph.nodes, dags, x, y)
    askable = [(a, b) for a, mark, b in graph.edges if mark == "--" and (a, b) not in set_aside]

    def asking(edge, left):
        yes = frozenset(dag for dag in left if edge in dag)
        return 1 + max(best(yes), best(left - yes)) if yes and yes != left else math.inf

    @cache
    def best(left):
        if len({effect[dag] for dag in left}) == 1:
            return 0
        return min((asking(edge, left) for edge in askable), default=math.inf)

    everything = frozenset(dags)
    return best(everything), {edge: asking(edge, everything) for edge in askable}


def is_ancestral(graph):
    arrows = digraph(graph.nodes, [(a, b) for a, mark, b in graph.edges if mark == "->"])
    return nx.is_directed_acyclic_graph(arrows) and not any(
        nx.has_path(arrows, a, b) or nx.has_path(arrows, b, a)
        for a, mark, b in graph.edges
        if mark == "<->"
    )


@cache
def ancestral_graphs(nodes):
    options = [
        [(), [(a, "->", b)], [(b, "->", a)], [(a, "<->", b)]] for a, b in combinations(nodes, 2)
    ]
    graphs = (Graph.of((e for part in choice for e in part), nodes) for choice in product(*options))
    return [graph for graph in graphs if is_ancestral(graph)]


@st.composite
def dags(draw, most=6):
    order = draw(st.permutations("ABCDEFGHI"[: draw(st.integers(2, most))]))
    edges = [(a, "->", b) for a, b in combinations(order, 2) if draw(st.integers(0, 9)) < 6]
    return Graph.of(edges, sorted(order))


@st.composite
def open_graphs(draw, most=6):
    """An equivalence class narrowed by some true answers, with a query."""
    dag = draw(dags(most))
    truth = frozenset((a, b) for a, _, b in dag.edges)
    known = {arrow for arrow in sorted(truth) if draw(st.integers(0, 9)) > 7}
    ends = {(a, b) for parents, b in v_structures(truth) for a in parents}
    marks = ((a, "->" if (a, b) in known | ends else "--", b) for a, b in truth)
    x, y = draw(st.permutations(dag.nodes))[:2]
    return common_graph(dag.nodes, consistent_dags(Graph.of(marks, dag.nodes))), x, y


def random_chordal(size, edges, rng):
    """A random tree, and then random edges that keep it chordal."""
    adjacent = [0] * size

    def join(a, b):
        adjacent[a] |= 1 << b
        adjacent[b] |= 1 << a

    for node in range(1, size):
        join(node, int(rng.integers(node)))
    for _ in range(edges - size + 1):
        safe = [
            (a, b)
            for a, b in combinations(range(size), 2)
            if not reach(1 << a, adjacent, ~(adjacent[a] & adjacent[b])) >> b & 1
        ]
        join(*safe[rng.integers(len(safe))])
    return Graph.of((f"V{a}", "--", f"V{b}") for a in range(size) for b in members(adjacent[a]))
