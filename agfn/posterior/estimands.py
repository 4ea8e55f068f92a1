"""The estimand of each of many ancestral graphs, in compiled code.

The set is that of all the ancestors of X and Y which X does not cause. It is valid if any set is,
and stays so if the data has missed one of a confounder's two links.

Each graph is read on the footing of what was said of X: what came before it, and what shares no
hidden cause with it. A bent link can make the data sure of the opposite of either.
"""

from typing import NamedTuple

import numpy as np

from agfn.bits import lowest, reach
from agfn.posterior.results import ADJUSTED, CONFOUNDED, NO_EFFECT
from agfn.space import CHILDREN, PARENTS, SPOUSES, adjacent, all_nodes
from core.compiled import kernel


class Said(NamedTuple):
    """The query, and what has been said that bears on it. Sets of nodes are bitsets."""

    x: int
    y: int
    earlier: int
    later: int
    vouched: int
    """The nodes that share no hidden cause with X."""
    confounders: np.ndarray
    """[node]: the nodes that share one with it, beside an arrow."""
    doubt: float
    """The chance that a graph is wrong to show no path. At 0, it is taken at its word."""


class Estimands(NamedTuple):
    """Each has a value for every graph."""

    verdicts: np.ndarray
    adjusted: np.ndarray
    linked: np.ndarray
    """Whether it has a path from X to Y."""
    barred: np.ndarray
    """Whether X can't affect Y in it, whatever has been said of their order."""
    unvouched: np.ndarray
    """The heads of the arrows out of X that the effect rests on, and could hide a confounder."""


def estimands(graphs: np.ndarray, said: Said, rng: np.random.Generator) -> Estimands:
    found = Estimands(*np.zeros((len(Estimands._fields), len(graphs)), np.int64))
    _read_all(np.ascontiguousarray(graphs), said, rng, np.zeros_like(said.confounders), found)
    return found


@kernel
def _read_all(
    graphs: np.ndarray, said: Said, rng: np.random.Generator, spouses: np.ndarray, found: Estimands
) -> None:
    x, y = 1 << said.x, 1 << said.y
    for k in range(len(graphs)):
        graph = graphs[k]
        causal = reach(graph[CHILDREN, said.x], graph[CHILDREN]) & reach(y, graph[PARENTS])
        found.linked[k] = causal != 0
        found.barred[k] = not causal and not _may_be_faint(graph, said, rng)
        if found.barred[k] and not _is_gainsaid(graph, said):
            found.verdicts[k] = NO_EFFECT
            continue
        for node in range(len(spouses)):
            spouses[node] = graph[SPOUSES, node] | said.confounders[node]
        if said.doubt:
            spouses[said.x] &= ~said.vouched | said.confounders[said.x]
        adjusted = _earlier(graph, said, rng)
        if _joined(x, causal | y, adjusted, spouses):
            adjusted &= reach(x | y, graph[PARENTS]) | ~reach(x, spouses)
        found.adjusted[k] = adjusted
        found.verdicts[k] = CONFOUNDED if _joined(x, causal | y, adjusted, spouses) else ADJUSTED

        heads = (graph[CHILDREN, said.x] & causal if causal else y) & ~said.vouched
        believed = causal != 0 and rng.random() >= said.doubt
        while heads:
            if not (believed and is_visible(graph, said.x, lowest(heads))):
                found.unvouched[k] |= heads & -heads
            heads &= heads - 1


@kernel
def _may_be_faint(graph: np.ndarray, said: Said, rng: np.random.Generator) -> bool:
    """Whether X may affect Y though the graph has no path. The size is then left to the data."""
    ruled_out = reach(1 << said.x, graph[PARENTS]) | graph[SPOUSES, said.x] | said.earlier
    if said.doubt == 0 or ruled_out >> said.y & 1:
        return False
    return said.later >> said.y & 1 == 1 or rng.random() < 0.5


@kernel
def _is_gainsaid(graph: np.ndarray, said: Said) -> bool:
    """Whether the expert has denied the graph's reason for which X can't affect Y."""
    allowed = said.later & (said.vouched | ~graph[SPOUSES, said.x])
    return said.doubt > 0 and allowed >> said.y & 1 == 1


@kernel
def _earlier(graph: np.ndarray, said: Said, rng: np.random.Generator) -> int:
    """The set to adjust for. Where no path ties a node to X, its timing is only a guess."""
    ends = 1 << said.x | 1 << said.y
    ancestors = reach(ends, graph[PARENTS])
    sure = reach(1 << said.x, graph[PARENTS]) | said.earlier
    upset, nodes = 0, all_nodes(graph) & ~sure
    while nodes:
        if rng.random() < said.doubt:
            upset |= nodes & -nodes
        nodes &= nodes - 1
    later = reach((said.later | upset & ancestors) & ~sure, graph[CHILDREN]) & ~sure
    guessed = (ancestors | upset) & ~later & ~reach(ends, graph[CHILDREN])
    return (guessed & ~said.later | said.earlier) & ~ends


@kernel
def _joined(x: int, causal: int, adjusted: int, spouses: np.ndarray) -> bool:
    """Whether a chain of `<->` through the set leads from X to a node on a causal path."""
    seen = frontier = x
    while frontier:
        partners = spouses[lowest(frontier)]
        if partners & causal:
            return True
        frontier = frontier & (frontier - 1) | partners & adjusted & ~seen
        seen |= frontier
    return False


@kernel
def is_visible(graph: np.ndarray, a: int, b: int) -> bool:
    """Whether the graph itself rules out a hidden cause behind `a -> b` (Zhang).

    It does if a node that is not adjacent to b points into a, or into a chain of `<->` that leads
    to a through parents of b.
    """
    strangers = ~(adjacent(graph, b) | 1 << b)
    seen = frontier = 1 << a
    while frontier:
        node = lowest(frontier)
        if (graph[PARENTS, node] | graph[SPOUSES, node]) & strangers:
            return True
        new = graph[SPOUSES, node] & graph[PARENTS, b] & ~seen
        seen |= new
        frontier = frontier & (frontier - 1) | new
    return False
