"""Darts: moves between modes, cut from the differences between good graphs.

Where two graphs differ, they fall into parts whose scores do not interact. Each part is a dart:
some pairs, with their relations on either side. A graph that has just one side's relations is
offered the other's. That is its own inverse, so the proposal is symmetric, as in smart darting
(Andricioaei, Straub and Voter), and the Metropolis test gives each mode its true weight.
"""

from typing import NamedTuple, Self

import numpy as np

from agfn.bits import lowest, mix, reach
from agfn.space import CHILDREN, RELATIONS, SPOUSES, changed_heads, relation, set_relation
from core.compiled import inlined, kernel

MOST_PAIRS = 40
"""In a dart. A graph would hardly ever match a longer one."""
A, B, ONE_SIDE, OTHER_SIDE = range(4)
PARTS_A_DIFFERENCE = 4
"""There is room for this many darts from two graphs, on average."""
LOOSE_SHARE = 0.3
"""Of differences, in which any changed edge joins its ends. One part alone may close a cycle."""


class Darts(NamedTuple):
    pairs: np.ndarray  # uint8 [dart, pair, field], with the fields above.
    lengths: np.ndarray
    keys: np.ndarray
    """A hash of each, which is the same whichever side comes first."""

    @classmethod
    def blank(cls, count: int) -> Self:
        return cls(np.zeros((count, MOST_PAIRS, 4), np.uint8), *np.zeros((2, count), np.int64))

    @classmethod
    def between(cls, ones: np.ndarray, others: np.ndarray, rng: np.random.Generator) -> "Darts":
        """The distinct darts that lead from each of some graphs towards its partner."""
        darts, loose = (
            cls.blank(PARTS_A_DIFFERENCE * len(ones)),
            rng.random(len(ones)) < LOOSE_SHARE,
        )
        count = _cut(ones, others, loose, np.zeros(ones.shape[-1], np.int64), darts)
        return darts.at(np.unique(darts.keys[:count], return_index=True)[1])

    @classmethod
    def joined(cls, *parts: "Darts") -> Self:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def at(self, index: np.ndarray) -> "Darts":
        return Darts(self.pairs[index], self.lengths[index], self.keys[index])


@inlined
def throw(darts: Darts, dart: int, graph: np.ndarray) -> int:
    """If the graph has one side, give it the other. Returns the nodes that it touched."""
    pairs, length = darts.pairs[dart], darts.lengths[dart]
    side, other = ONE_SIDE, OTHER_SIDE
    if relation(graph, pairs[0, A], pairs[0, B]) != pairs[0, side]:
        side, other = other, side
    for k in range(length):
        if relation(graph, pairs[k, A], pairs[k, B]) != pairs[k, side]:
            return 0
    touched = 0
    for k in range(length):
        a, b = int(pairs[k, A]), int(pairs[k, B])
        set_relation(graph, a, b, int(pairs[k, other]))
        touched |= 1 << a | 1 << b
    return touched


@kernel
def _cut(
    ones: np.ndarray, others: np.ndarray, loose: np.ndarray, ties: np.ndarray, darts: Darts
) -> int:
    count = 0
    for k in range(len(ones)):
        one, other, changed = ones[k], others[k], 0
        for node in range(len(ties)):
            changed |= (changed_heads(one, other, node) != 0) << node
        for node in range(len(ties)):
            heads, tails = (
                changed_heads(one, other, node),
                one[CHILDREN, node] ^ other[CHILDREN, node],
            )
            edges = heads | tails if loose[k] else heads & tails
            ties[node] = (edges | one[SPOUSES, node] | other[SPOUSES, node]) & changed
        while changed and count < len(darts.keys):
            part = reach(changed & -changed, ties)
            changed &= ~part
            count += _write(one, other, part, darts, count)
    return count


@kernel
def _write(one: np.ndarray, other: np.ndarray, part: int, darts: Darts, dart: int) -> bool:
    """Write down the pairs whose arrowheads into the part differ. One pair needs no dart."""
    length = one_key = other_key = done = 0
    while part:
        node = lowest(part)
        part &= part - 1
        sources = changed_heads(one, other, node)
        while sources:
            source = lowest(sources)
            sources &= sources - 1
            if done >> source & changed_heads(one, other, source) >> node & 1:
                continue
            if length == MOST_PAIRS:
                return False
            a, b = min(source, node), max(source, node)
            entry, code = darts.pairs[dart, length], RELATIONS * (a << 6 | b)
            entry[A], entry[B] = a, b
            entry[ONE_SIDE], entry[OTHER_SIDE] = relation(one, a, b), relation(other, a, b)
            one_key += mix(mix(code + relation(one, a, b)))
            other_key += mix(mix(code + relation(other, a, b)))
            length += 1
        done |= 1 << node
    darts.lengths[dart], darts.keys[dart] = length, mix(one_key) + mix(other_key)
    return length > 1
