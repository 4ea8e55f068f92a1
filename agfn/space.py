"""Ancestral graphs, packed: int64 [3, node], each node's parents, spouses and children as bits."""

import numpy as np

from agfn.bits import lowest, reach
from core.compiled import kernel
from core.graph import Graph, Mark
from core.knowledge.answers import Relation

PARENTS, SPOUSES, CHILDREN = range(3)
NONE, FORWARD, BACKWARD, HIDDEN = map(int, Relation)
RELATIONS = len(Relation)


def pack(graph: Graph) -> np.ndarray:
    return np.array([graph.parents, graph.spouses, graph.children], np.uint64).view(np.int64)


def unpack(packed: np.ndarray, nodes: tuple[str, ...]) -> Graph:
    arrows, hidden = to_matrices(packed)
    edges = [
        (nodes[a], mark, nodes[b])
        for mark, matrix in ((Mark.DIRECTED, arrows), (Mark.BIDIRECTED, hidden))
        for a, b in np.argwhere(matrix)
    ]
    return Graph.of(edges, nodes)


def to_matrices(packed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Boolean [..., a, b] for `a -> b` and for `a <-> b`."""
    bits = packed[..., None] >> np.arange(packed.shape[-1]) & 1 > 0
    return bits[..., CHILDREN, :, :], bits[..., SPOUSES, :, :]


def from_matrices(arrows: np.ndarray, hidden: np.ndarray) -> np.ndarray:
    rows = np.stack([arrows.swapaxes(-1, -2), hidden, arrows], axis=-3)
    return rows @ (np.int64(1) << np.arange(arrows.shape[-1]))


@kernel
def relation(graph: np.ndarray, a: int, b: int) -> int:
    return (
        FORWARD * (graph[CHILDREN, a] >> b & 1)
        + BACKWARD * (graph[PARENTS, a] >> b & 1)
        + HIDDEN * (graph[SPOUSES, a] >> b & 1)
    )


@kernel
def set_relation(graph: np.ndarray, a: int, b: int, value: int) -> None:
    for row in range(3):
        graph[row, a] &= ~(1 << b)
        graph[row, b] &= ~(1 << a)
    if value == HIDDEN:
        graph[SPOUSES, a] |= 1 << b
        graph[SPOUSES, b] |= 1 << a
    elif value != NONE:
        cause, effect = (a, b) if value == FORWARD else (b, a)
        graph[CHILDREN, cause] |= 1 << effect
        graph[PARENTS, effect] |= 1 << cause


@kernel
def copy_graph(source: np.ndarray, target: np.ndarray) -> None:
    for row in range(3):
        for node in range(source.shape[1]):
            target[row, node] = source[row, node]


@kernel
def all_nodes(graph: np.ndarray) -> int:
    return (2 << graph.shape[1] - 1) - 1  # A shift by 64 is undefined.


@kernel
def adjacent(graph: np.ndarray, node: int) -> int:
    return graph[PARENTS, node] | graph[SPOUSES, node] | graph[CHILDREN, node]


@kernel
def changed_heads(graph: np.ndarray, other: np.ndarray, node: int) -> int:
    """The nodes from which it has an arrowhead in one graph, and not the same edge in the other."""
    return graph[PARENTS, node] ^ other[PARENTS, node] | graph[SPOUSES, node] ^ other[SPOUSES, node]


@kernel
def is_ancestral_at(graph: np.ndarray, nodes: int) -> bool:
    """Whether no cycle, and no `<->` from an ancestor to a descendant, passes through `nodes`."""
    while nodes:
        node = lowest(nodes)
        nodes &= nodes - 1
        above = reach(graph[PARENTS, node], graph[PARENTS])
        if above >> node & 1:
            return False
        above |= 1 << node
        partners = 0
        while above:
            partners |= graph[SPOUSES, lowest(above)]
            above &= above - 1
        if partners and partners & reach(1 << node, graph[CHILDREN]):
            return False
    return True


@kernel
def tally(graphs: np.ndarray, values: np.ndarray, totals: np.ndarray) -> None:
    """Add each graph's value to `totals[a, b, r]` for each of its edges, r being their relation."""
    for k in range(len(graphs)):
        for a in range(graphs.shape[2]):
            others = adjacent(graphs[k], a)
            while others:
                b = lowest(others)
                others &= others - 1
                totals[a, b, relation(graphs[k], a, b)] += values[k]


def totals_by_relation(graphs: np.ndarray, values: np.ndarray) -> np.ndarray:
    """[a, b, r]: the sum of `values` over the graphs in which (a, b) has the relation r."""
    size = graphs.shape[-1]
    totals = np.zeros((size, size, RELATIONS))
    tally(np.ascontiguousarray(graphs), np.ascontiguousarray(values, np.float64), totals)
    totals[..., NONE] = values.sum() - totals.sum(axis=-1)
    return totals


def shares_by_relation(graphs: np.ndarray) -> np.ndarray:
    return totals_by_relation(graphs, np.full(len(graphs), 1 / len(graphs))).clip(min=0)


def relations(graphs: np.ndarray, a: int, b: int) -> np.ndarray:
    """The relation of one pair in each graph."""
    return (graphs[:, :, a] >> b & 1) @ np.array([BACKWARD, HIDDEN, FORWARD])


def edge_counts(graphs: np.ndarray) -> np.ndarray:
    return np.bitwise_count(graphs.view(np.uint64)).sum(axis=(-1, -2)) // 2


def sum_over_pairs(graphs: np.ndarray, table: np.ndarray) -> np.ndarray:
    """For each graph, the sum of `table[a, b, its relation]` over the pairs a < b."""
    total = np.zeros(len(graphs))
    for a, b in np.argwhere(np.triu(table.any(axis=-1))):
        total += table[a, b, relations(graphs, a, b)]
    return total


def edge_sums(graphs: np.ndarray, table: np.ndarray) -> np.ndarray:
    """For each graph, the sum of `table[a, b, its relation]` over the linked pairs."""
    sums = np.zeros(len(graphs))
    _fill_edge_sums(np.ascontiguousarray(graphs), table, sums)
    return sums


@kernel
def _fill_edge_sums(graphs: np.ndarray, table: np.ndarray, sums: np.ndarray) -> None:
    for k in range(len(graphs)):
        for a in range(graphs.shape[2]):
            earlier = adjacent(graphs[k], a) & (1 << a) - 1
            while earlier:
                b = lowest(earlier)
                earlier &= earlier - 1
                sums[k] += table[a, b, relation(graphs[k], a, b)]
