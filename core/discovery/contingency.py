"""The multinomial score and its parent search, for a table that is nearly all categories.

A variable has its own distribution for each combination of its parents, which captures any
interaction, and probabilities of 0 or 1. Its cost is an AIC with a BIC-like term for the links:

    -2 log L + 2 (free probabilities) + 1.5 (empty cells) + 1.6 log(n) (parents)

Only combinations that occur count. One pass over the rows scores every further parent at once.
"""

import math
from typing import NamedTuple

import numpy as np

from core.compiled import kernel
from core.discovery.regression import LEAST_GAIN

LINK_PRICE = 1.6
PARAMETER_PRICE, ZERO_PRICE = 2.0, 1.5
"""A probability that is estimated as 0 has fitted less noise, and so costs less."""
MOST_CELLS = 4096
CACHED_COSTS = 1 << 21


class Contingencies(NamedTuple):
    """The score, and one thread's scratch space for it."""

    codes: np.ndarray
    """[variable, row]"""
    indicators: np.ndarray
    """[row, level], over the levels of all the variables."""
    starts: np.ndarray
    """Variable v has the levels from `starts[v]` up to `starts[v + 1]`."""
    link_price: float
    n_log_n: np.ndarray
    tokens: np.ndarray
    """[variable, child or parent]: a Zobrist hash. A family's key is the XOR of its tokens."""
    keys: np.ndarray
    costs: np.ndarray
    """[slot, variable]: the family's cost with that parent added. At the child, its own cost."""
    cells: np.ndarray
    counts: np.ndarray
    work: np.ndarray
    """[1]: the approximate number of operations so far."""


def contingencies(codes: np.ndarray) -> Contingencies:
    """`codes` [variable, row] has fewer than 65,536 rows, which the counts' type relies on."""
    size, rows = codes.shape
    starts = np.cumsum([0, *(codes.max(axis=1).astype(int) + 1)])
    indicators = np.zeros((rows, starts[-1]), np.uint8)
    indicators[np.arange(rows), codes + starts[:-1, None]] = 1
    slots = min(CACHED_COSTS // size, size << size)
    counts = np.arange(rows + 1)
    return Contingencies(
        np.ascontiguousarray(codes),
        indicators,
        starts,
        LINK_PRICE * math.log(rows),
        counts * np.log(counts.clip(min=1)),
        np.random.default_rng(0).integers(1, 1 << 62, (size, 2)),
        np.zeros(slots, np.int64),
        np.zeros((slots, size)),
        np.zeros(rows, np.int32),
        np.zeros((MOST_CELLS, starts[-1]), np.uint16),
        np.zeros(1),
    )


@kernel
def choose_parents(
    score: Contingencies,
    node: int,
    candidates: np.ndarray,
    required: np.ndarray,
    parents: np.ndarray,
    wanted: np.ndarray,
) -> float:
    """As `regression.choose_parents`. A step adds a parent, drops one, or swaps two."""
    size = len(parents)
    for other in range(size):
        parents[other] = required[other] or (parents[other] and candidates[other])
    while True:
        wanted[:] = False
        cost = score.costs[_slot(score, node, parents), node]
        least, out, into = cost - LEAST_GAIN, node, node
        # Dropping the child itself, or adding it, stands for no change on that side.
        for dropped in range(size):
            if dropped != node and (required[dropped] or not parents[dropped]):
                continue
            parents[dropped] = False
            costs = score.costs[_slot(score, node, parents)]
            parents[dropped] = dropped != node
            for added in range(size):
                if costs[added] < cost - LEAST_GAIN:
                    wanted[added] = True
                    if costs[added] < least and (candidates[added] or added == node):
                        least, out, into = costs[added], dropped, added
        if out == into:
            return cost
        parents[out], parents[into] = False, into != node


@kernel
def _slot(score: Contingencies, node: int, parents: np.ndarray) -> int:
    """The family's row of `costs`, which is computed if it is not in the cache."""
    key = score.tokens[node, 0]
    for other in range(len(parents)):
        if parents[other]:
            key ^= score.tokens[other, 1]
    slot = key % len(score.keys)
    if score.keys[slot] != key:
        score.keys[slot] = key
        _evaluate(score, node, parents, score.costs[slot])
    score.work[0] += 20 * len(parents)
    return slot


@kernel
def _evaluate(score: Contingencies, node: int, parents: np.ndarray, costs: np.ndarray) -> None:
    starts = score.starts
    levels = starts[node + 1] - starts[node]
    cells, paid = levels, 0.0
    for other in range(len(parents)):
        if parents[other]:
            cells = min(cells * (starts[other + 1] - starts[other]), MOST_CELLS + 1)
            paid += score.link_price
    costs[:] = math.inf
    if cells > MOST_CELLS:  # Only required arrows can ask for that, and they leave no choice.
        costs[node] = 0
        return
    _count(score, node, parents, cells)
    counts = score.counts[:cells]
    costs[node] = paid + _own_cost(score, counts, levels, starts[node])
    for other in range(len(parents)):
        first, last = starts[other], starts[other + 1]
        if other != node and not parents[other] and cells * (last - first) <= MOST_CELLS:
            costs[other] = paid + score.link_price + _split_cost(score, counts, levels, first, last)
    score.work[0] += starts[-1] * (len(score.cells) / 2 + 20 * cells)


@kernel
def _count(score: Contingencies, node: int, parents: np.ndarray, total: int) -> None:
    """Fill in `counts` [cell of the family's table, level of any variable]."""
    cells, stride = score.cells, score.starts[node + 1] - score.starts[node]
    for row in range(len(cells)):
        cells[row] = score.codes[node, row]
    for other in range(len(parents)):
        if parents[other]:
            codes = score.codes[other]
            for row in range(len(cells)):
                cells[row] += stride * codes[row]
            stride *= score.starts[other + 1] - score.starts[other]
    score.counts[:total] = 0
    for row in range(len(cells)):
        counts, indicators = score.counts[cells[row]], score.indicators[row]
        for level in range(len(indicators)):
            counts[level] += indicators[level]


@kernel
def _own_cost(score: Contingencies, counts: np.ndarray, levels: int, first: int) -> float:
    """The family's cost. Each cell's total is in its child's level's column, from `first` on."""
    cost = 0.0
    for start in range(0, len(counts), levels):
        cost += _group_cost(score, counts, start, levels, first, 1)
    return cost


@kernel
def _split_cost(
    score: Contingencies, counts: np.ndarray, levels: int, first: int, last: int
) -> float:
    """The family's cost with one more parent, whose levels are the columns `first:last`."""
    cost = 0.0
    for start in range(0, len(counts), levels):
        for split in range(first, last):
            cost += _group_cost(score, counts, start, levels, split, 0)
    return cost


@kernel
def _group_cost(
    score: Contingencies, counts: np.ndarray, start: int, levels: int, column: int, stride: int
) -> float:
    """The cost of one combination of parents. Level k's count is at `column + stride * k`."""
    fit, total, zeros = 0.0, 0, 0
    for level in range(levels):
        count = counts[start + level, column + stride * level]
        fit += score.n_log_n[count]
        total += count
        zeros += count == 0
    if total == 0:
        return 0.0
    price = PARAMETER_PRICE * (levels - 1 - zeros) + ZERO_PRICE * zeros
    return price + 2 * (score.n_log_n[total] - fit)
