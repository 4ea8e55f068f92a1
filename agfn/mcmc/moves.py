"""Symmetric proposals between ancestral graphs, and the Metropolis-Hastings test."""

import math
from typing import NamedTuple

import numpy as np

from agfn.bits import count, lowest, reach
from agfn.density import Density
from agfn.score.bic import Fitter, district_cost, family_cost
from agfn.space import (
    CHILDREN,
    NONE,
    PARENTS,
    SPOUSES,
    adjacent,
    changed_heads,
    is_ancestral_at,
    relation,
    set_relation,
)
from core.compiled import inlined, kernel

REWIRE_SHARE = 0.25
"""Of moves: turn an edge, and redraw how a neighbour is linked to its ends."""
EXCHANGE_SHARE = 0.15
"""Of moves: turn an edge, and let its ends trade neighbours. The rest change one pair alone."""
MOST_EXCHANGE_CHANCE = 1.5
"""Each is traded with a chance uniform up to this, so a third of the time all are."""


class Chain(NamedTuple):
    """One chain's graph, the proposed one, and the costs of their districts."""

    graph: np.ndarray
    trial: np.ndarray
    costs: np.ndarray
    """Each district's cost, at its lowest node."""
    new_costs: np.ndarray
    density: Density


@inlined
def propose(graph: np.ndarray, a: int, b: int, kinds: int, rng: np.random.Generator) -> int:
    """Change the graph around one pair, and return the nodes that it touched, if any.

    Only the first `kinds` of relation are redrawn. Hidden causes, the last, are slow to fit.
    """
    move, current, ends = rng.random(), relation(graph, a, b), 1 << a | 1 << b
    if current >= kinds:
        return 0
    if move > REWIRE_SHARE + EXCHANGE_SHARE:
        set_relation(graph, a, b, (current + 1 + pick(kinds - 1, rng)) % kinds)
        return ends
    # Turning an edge often pays only if the edges around it move too. Neither of these moves
    # changes which nodes are around, so each can be undone by a move just as likely.
    around = (adjacent(graph, a) | adjacent(graph, b)) & ~ends
    if current == NONE or not around:
        return 0
    if move < REWIRE_SHARE:
        for _ in range(pick(count(around), rng)):
            around &= around - 1
        other = lowest(around)
        if max(relation(graph, other, a), relation(graph, other, b)) >= kinds:
            return 0
        with_b, with_a = divmod(1 + pick(kinds * kinds - 1, rng), kinds)  # Not both NONE.
        set_relation(graph, other, a, with_a)
        set_relation(graph, other, b, with_b)
        touched = ends | 1 << other
    else:
        touched, chance = ends | around, MOST_EXCHANGE_CHANCE * rng.random()
        while around:
            other = lowest(around)
            around &= around - 1
            if rng.random() < chance:
                with_a = relation(graph, other, a)
                set_relation(graph, other, a, relation(graph, other, b))
                set_relation(graph, other, b, with_a)
    set_relation(graph, a, b, 1 + pick(kinds - 1, rng))
    return touched


@inlined
def accept_or_reject(
    chain: Chain, touched: int, log_hastings: float, fitter: Fitter, rng: np.random.Generator
) -> bool:
    """Accept the trial G' if log u ≤ log p(G') − log p(G) + `log_hastings`, for a uniform u.

    The two differ only among the `touched` nodes, and afterwards are equal. `log_hastings` is
    log q(G | G') − log q(G' | G).
    """
    graph, trial, costs, new_costs, (scale, prior) = chain
    # The nodes whose arrowheads changed, those that gained one, and their spouses.
    refit = grown = spouses = 0
    gain, nodes = 0.0, touched
    while nodes:
        a = lowest(nodes)
        nodes &= nodes - 1
        heads = changed_heads(graph, trial, a)
        if heads:
            refit |= 1 << a
            grown |= (heads & (trial[PARENTS, a] | trial[SPOUSES, a]) != 0) << a
            spouses |= graph[SPOUSES, a] | trial[SPOUSES, a]
        others = (heads | graph[CHILDREN, a] ^ trial[CHILDREN, a]) & (1 << a) - 1
        while others:
            b = lowest(others)
            others &= others - 1
            gain += prior[a, b, relation(trial, a, b)] - prior[a, b, relation(graph, a, b)]
    if not refit:
        return True

    # u is drawn first, so the test becomes a limit on the cost of the refitted districts.
    budget = (gain + log_hastings - math.log(1 - rng.random())) / scale
    nodes = refit = reach(refit, graph[SPOUSES]) if spouses else refit
    while nodes:
        a = lowest(nodes)
        nodes &= nodes - 1
        budget += costs[a]
        if not spouses:
            new_costs[a] = family_cost(trial, a, fitter)
            budget -= new_costs[a]
    # The check of ancestry is slower than looking up a family, and quicker than fitting a district.
    accepted = (gain > -math.inf if spouses else budget >= 0) and is_ancestral_at(trial, grown)
    if accepted and spouses:
        accepted = fill_costs(trial, refit, budget, new_costs, fitter) <= budget

    source, target = (trial, graph) if accepted else (graph, trial)
    while touched:
        for row in range(3):
            target[row, lowest(touched)] = source[row, lowest(touched)]
        touched &= touched - 1
    while accepted and refit:
        costs[lowest(refit)] = new_costs[lowest(refit)]
        refit &= refit - 1
    return accepted


@kernel
def fill_costs(
    graph: np.ndarray, nodes: int, budget: float, costs: np.ndarray, fitter: Fitter
) -> float:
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
