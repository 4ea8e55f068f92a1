"""Metropolis moves between ancestral graphs. Every proposal is as likely as its reverse."""

import math

import numpy as np

from agfn.bits import count, lowest, reach
from agfn.score.bic import Fitter, district_cost
from agfn.space import (
    CHILDREN,
    NONE,
    PARENTS,
    SPOUSES,
    adjacent,
    is_ancestral_at,
    relation,
    set_relation,
)
from core.compiled import kernel

REWIRE_SHARE = 0.25
EXCHANGE_SHARE = 0.15


@kernel
def propose(graph: np.ndarray, a: int, b: int, rng: np.random.Generator) -> None:
    """Change the graph around one pair."""
    kind = rng.random()
    current = relation(graph, a, b)
    if kind > REWIRE_SHARE + EXCHANGE_SHARE:
        set_relation(graph, a, b, current + 1 + pick(3, rng) & 3)
        return
    # Turning an edge often pays only if the edges around it move too. Neither of these moves
    # changes which nodes are around, so each can be undone by a move just as likely.
    around = (adjacent(graph, a) | adjacent(graph, b)) & ~(1 << a | 1 << b)
    if current == NONE or not around:
        return
    set_relation(graph, a, b, 1 + pick(3, rng))
    if kind < REWIRE_SHARE:
        for _ in range(pick(count(around), rng)):
            around &= around - 1
        both = 1 + pick(15, rng)
        set_relation(graph, lowest(around), a, both & 3)
        set_relation(graph, lowest(around), b, both >> 2)
        return
    chance = 1.5 * rng.random()
    while around:
        other = lowest(around)
        around &= around - 1
        if rng.random() < chance:
            with_a = relation(graph, other, a)
            set_relation(graph, other, a, relation(graph, other, b))
            set_relation(graph, other, b, with_a)


@kernel
def settle(
    graph: np.ndarray,
    trial: np.ndarray,
    costs: np.ndarray,
    new_costs: np.ndarray,
    scale: float,
    penalty: float,
    prior: np.ndarray,
    fitter: Fitter,
    rng: np.random.Generator,
) -> None:
    """Accept the trial or reject it, so that `graph` and `trial` end up equal.

    The log density is the sum of `prior` over pairs, less `penalty` for each edge, less `scale`
    times the sum of `costs`, which holds each district's cost at its lowest node.
    """
    touched = refit = grown = 0
    gain = 0.0
    for a in range(graph.shape[1]):
        heads = graph[PARENTS, a] ^ trial[PARENTS, a] | graph[SPOUSES, a] ^ trial[SPOUSES, a]
        others = heads | graph[CHILDREN, a] ^ trial[CHILDREN, a]
        if others:
            touched |= 1 << a
            refit |= (heads != 0) << a
            grown |= (heads & (trial[PARENTS, a] | trial[SPOUSES, a]) != 0) << a
            others &= (1 << a) - 1
            while others:
                b = lowest(others)
                others &= others - 1
                old, new = relation(graph, a, b), relation(trial, a, b)
                gain += (
                    prior[a, b, new] - prior[a, b, old] - penalty * ((old == NONE) - (new == NONE))
                )
    if not touched:
        return

    accepted = False
    refit = reach(refit, graph[SPOUSES])
    if gain > -math.inf and is_ancestral_at(trial, grown):
        budget, nodes = (gain - math.log(1 - rng.random())) / scale, refit
        while nodes:
            budget += costs[lowest(nodes)]
            nodes &= nodes - 1
        accepted = price(trial, refit, budget, new_costs, fitter) <= budget
    source, target = (trial, graph) if accepted else (graph, trial)
    while touched:
        for row in range(3):
            target[row, lowest(touched)] = source[row, lowest(touched)]
        touched &= touched - 1
    while accepted and refit:
        costs[lowest(refit)] = new_costs[lowest(refit)]
        refit &= refit - 1


@kernel
def price(graph: np.ndarray, nodes: int, budget: float, costs: np.ndarray, fitter: Fitter) -> float:
    """Fill in the costs of the districts that make up `nodes`, and return their sum.

    The largest goes last, so that its fit can be given up if it is going to break the budget.
    """
    total, largest = 0.0, 0
    rest = nodes
    while rest:
        costs[lowest(rest)] = 0
        rest &= rest - 1
    while nodes:
        district = reach(nodes & -nodes, graph[SPOUSES])
        nodes &= ~district
        if count(district) > count(largest):
            district, largest = largest, district
        if district:
            costs[lowest(district)] = district_cost(graph, district, math.inf, fitter)
            total += costs[lowest(district)]
    costs[lowest(largest)] = district_cost(graph, largest, budget - total, fitter)
    return total + costs[lowest(largest)]


@kernel
def pick(options: int, rng: np.random.Generator) -> int:
    return int(rng.random() * options)
