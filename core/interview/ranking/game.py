"""The interview as a minimax game: we pick an edge, and an adversary orients it.

The worst-case number of questions V(G) is 0 if G identifies X's effect on Y. Otherwise it is
1 + min over a -- b of max(V(G + a -> b), V(G + b -> a)), where + also applies Meek's rules.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from core.graph import Graph, Pair, pair
from core.graph.bits import components, members, reach, renumber
from core.graph.meek import Arrow, Pdag
from core.graph.paths import possibly_causal
from core.identification import Query

X = 0
"""The cause is node 0 of every game."""


@dataclass(frozen=True)
class Game:
    names: tuple[str, ...]
    graph: Pdag
    exits: int
    """The nodes that are Y, or may cause it without passing another node of the game."""

    @classmethod
    def of(cls, graph: Graph, query: Query) -> Self:
        """The game on the nodes that undirected edges join to X (Theorem 6 and Lemma 7)."""
        x, y = (graph.index[name] for name in query)
        component = reach(1 << x, graph.neighbours)
        return cls._part(graph.nodes, Pdag.of(graph), x, 1 << y, component)

    def around_x(self) -> Self:
        """The smaller game on X's neighbourhood, which has the same worst case.

        Whatever lies further out, the adversary can point away from X. That keeps every path to Y
        open and tells us nothing. So does putting X's parents first, and putting last each piece
        of the neighbourhood that can't reach Y.
        """
        causes, adjacent = self.causes(self.graph), self.graph.adjacent
        pieces = components(adjacent[X] & ~self.graph.parents[X], adjacent)
        near = sum(piece for piece in pieces if piece & causes)
        return self._part(self.names, self.graph, X, self.exits, near)

    def causes(self, state: Pdag) -> int:
        """The nodes that may still cause Y other than through X or its parents."""
        free = ~(state.parents[X] | 1 << X)
        return free & _bits(possibly_causal(state, self.exits & free, free))

    def blockers(self, state: Pdag) -> int:
        """The other ends of the undirected edges at X that block identification."""
        return state.neighbours[X] and state.neighbours[X] & self.causes(state)

    def pair(self, edge: Arrow) -> Pair:
        return pair(self.names[edge[0]], self.names[edge[1]])

    @classmethod
    def _part(cls, names: tuple[str, ...], graph: Pdag, x: int, exits: int, nodes: int) -> Self:
        """The game on x and `nodes`, with the routes through all other nodes folded into exits."""
        free = ~(graph.parents[x] | 1 << x)
        outside = free & ~nodes
        exits |= _bits(possibly_causal(graph, exits & outside, outside))
        kept = [x, *members(nodes & ~(1 << x))]
        return cls(tuple(names[k] for k in kept), graph.induced(kept), renumber(exits & free, kept))


def _bits(nodes: Iterable[int]) -> int:
    return sum(1 << node for node in nodes)
