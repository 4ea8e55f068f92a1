"""Annealing over causal orders, under the target's own density.

Among closely tied variables, each order has its own mode, and moves on edges hardly ever lead from
one to the next. Here a variable slides along the order, and each arrow that it turns is covered
first: its two ends pool their parents, and then drop those that they can do without, as in GRaSP
(Lam, Andrews and Ramsey). The moves can't be undone, so they serve to search and not to sample.
"""

import math
from typing import NamedTuple

import numpy as np

from agfn.bits import lowest
from agfn.density import Density
from agfn.mcmc.moves import pick
from agfn.score.bic import Fitter, family_cost
from agfn.space import FORWARD, NONE, PARENTS, all_nodes, from_matrices
from core.compiled import inlined, kernel

LOOK_UP = 3e-8
"""Seconds to weigh a family whose cost is known."""
# Rows of a state. The parents are where a packed graph has them.
ORDER = PARENTS + 1


class _Search(NamedTuple):
    density: Density
    permitted: np.ndarray  # [node]: the parents that it may have.
    required: np.ndarray  # [node]: those that it must.
    state: np.ndarray  # Each node's parents, and the nodes in order.
    chosen: np.ndarray  # The state at the place that a slide has chosen so far.
    start: np.ndarray


def reordered(
    graphs: np.ndarray,
    density: Density,
    temperatures: np.ndarray,
    fitter: Fitter,
    rng: np.random.Generator,
) -> np.ndarray:
    """A DAG from each graph's arrows, after one slide at each temperature, in nats."""
    size = graphs.shape[-1]
    bits, possible = np.int64(1) << np.arange(size), density.prior > -np.inf
    required = bits @ (possible[..., FORWARD] & ~possible[..., NONE])
    state = np.zeros((2, size), np.int64)
    search = _Search(
        density, bits @ possible[..., FORWARD], required, state, state.copy(), state.copy()
    )
    parents = graphs[:, PARENTS] | required
    _anneal(parents, search, temperatures, fitter, rng)
    arrows = (parents[..., None] & bits != 0).swapaxes(1, 2)
    return from_matrices(arrows, np.zeros_like(arrows))


@kernel
def _anneal(
    parents: np.ndarray,
    search: _Search,
    temperatures: np.ndarray,
    fitter: Fitter,
    rng: np.random.Generator,
) -> None:
    state, size = search.state, parents.shape[1]
    for k in range(len(parents)):
        waiting = all_nodes(state)
        for place in range(size):
            node = pick(size, rng)
            while not waiting >> node & 1 or parents[k, node] & waiting:
                node = pick(size, rng)
            state[PARENTS, node], state[ORDER, place] = parents[k, node], node
            waiting &= ~(1 << node)
        for temperature in temperatures:
            _slide(search, pick(size, rng), temperature, fitter, rng)
        for node in range(size):
            parents[k, node] = state[PARENTS, node]


@kernel
def _slide(
    search: _Search, place: int, temperature: float, fitter: Fitter, rng: np.random.Generator
) -> None:
    """Try a node at every place, and leave it at one drawn by density (the Gumbel-max trick)."""
    state = search.state
    _copy(state, search.start)
    _copy(state, search.chosen)
    best = temperature * _gumbel(rng)
    for step in range(-1, 2, 2):
        gain, left = 0.0, place + min(step, 0)
        while 0 <= left < state.shape[1] - 1:
            early, late = state[ORDER, left], state[ORDER, left + 1]
            if search.required[late] >> early & 1:
                break
            state[ORDER, left], state[ORDER, left + 1] = late, early
            gain += _turn(search, early, late, fitter)
            draw = gain + temperature * _gumbel(rng)
            if draw > best:
                best = draw
                _copy(state, search.chosen)
            left += step
        _copy(search.start, state)
    _copy(search.chosen, state)


@kernel
def _turn(search: _Search, early: int, late: int, fitter: Fitter) -> float:
    """Give two neighbours in the order their parents, now that `late` comes first."""
    parents = search.state[PARENTS]
    linked = parents[late] >> early & 1
    pooled = (parents[early] | parents[late]) & ~(1 << early) if linked else parents[early]
    gain = 0.0
    for side in range(1 + linked):
        node, offered = (late, pooled) if side else (early, pooled | 1 << late)
        gain += _choose(search, node, offered & search.permitted[node], linked == 0, fitter)
    return gain


@kernel
def _choose(search: _Search, node: int, offered: int, may_keep: bool, fitter: Fitter) -> float:
    """Shrink the offered parents greedily, and return the gain in log density.

    If it `may_keep` its own, it does so at once unless the whole offer is better.
    """
    own = search.state[PARENTS, node]
    before, best = _weigh(search, node, own, fitter), _weigh(search, node, offered, fitter)
    if may_keep and best <= before:
        offered, best = own, before
    else:
        dropped = -1
        while dropped:
            dropped, rest = 0, offered & ~search.required[node]
            while rest:
                parent = rest & -rest
                rest &= ~parent
                weight = _weigh(search, node, offered & ~parent, fitter)
                if weight > best:
                    best, dropped = weight, parent
            offered &= ~dropped
    search.state[PARENTS, node] = offered
    return best - before


@inlined
def _weigh(search: _Search, node: int, parents: int, fitter: Fitter) -> float:
    """The family's part of the log density."""
    search.state[PARENTS, node] = parents
    weight = -search.density.scale * family_cost(search.state, node, fitter)
    fitter.spent[0] += LOOK_UP
    while parents:
        weight += search.density.prior[lowest(parents), node, FORWARD]
        parents &= parents - 1
    return weight


@kernel
def _gumbel(rng: np.random.Generator) -> float:
    return -math.log(-math.log(rng.random()))


@kernel
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    for node in range(source.shape[1]):
        target[PARENTS, node], target[ORDER, node] = source[PARENTS, node], source[ORDER, node]
