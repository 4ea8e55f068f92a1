"""Lower bounds on the questions that a state needs, as sets of DAGs that an adversary can use.

Suppose that the adversary has one DAG in mind. A node may be such that moving it to the other side
of X gives another consistent DAG, with another effect. Telling the two apart takes a question about
one of the edges that the move reverses. If these sets of edges are disjoint, each such node costs a
question of its own. The DAG is built greedily, to have many such nodes.
"""

from functools import cache
from typing import NamedTuple

from core.graph.bits import components, members
from core.graph.meek import Pdag
from core.interview.ranking.game import Game, X


class Certificate(NamedTuple):
    """The arrows that some DAG of the adversary's has, with `a -> b` at bit `a * size + b`."""

    arrows: int = 0
    mirrored: int = 0
    """The same arrows, with `a -> b` at bit `b * size + a`."""

    @property
    def undecided(self) -> int:
        """The edges on which the DAGs differ. Asking about any other gains nothing."""
        return self.arrows & self.mirrored

    def join(self, other: "Certificate") -> "Certificate":
        return Certificate(self.arrows | other.arrows, self.mirrored | other.mirrored)


class Adversary:
    """For a game in which every node is adjacent to X."""

    def __init__(self, game: Game) -> None:
        self._size = size = len(game.names)
        self._exits = game.exits
        self._adjacent = adjacent = game.graph.adjacent
        self._pieces = cache(lambda nodes: list(components(nodes, adjacent)))
        self._column = cache(lambda nodes: sum(1 << node * size for node in members(nodes)))

    def best(self, state: Pdag) -> tuple[int, Certificate]:
        """A lower bound on the questions that the state needs, and the DAGs that prove it."""
        options = [self._order(state, 0)]
        # A known arrow a -> b spoils b's move to before X. Making a a parent of X restores it,
        # and a can move to after X instead.
        added, free = 0, state.neighbours[X] & ~self._exits
        while sources := [
            node
            for node in members(free)
            if state.children[node] and not state.parents[node] & ~(state.parents[X] | added)
        ]:
            parent = max(sources, key=lambda node: (state.children[node] & free).bit_count())
            added |= 1 << parent
            free &= self._adjacent[parent]
            options.append(self._order(state, added))
        return max(options)

    def _order(self, state: Pdag, added: int) -> tuple[int, Certificate]:
        """One DAG, with `added` among X's parents, and its movable nodes."""
        size, adjacent, exits, column = self._size, self._adjacent, self._exits, self._column
        count = arrows = mirrored = 0

        def point(tail: int, heads: int) -> None:
            nonlocal arrows, mirrored
            arrows |= heads << tail * size
            mirrored |= column(heads) << tail

        def allow_move(node: int, past: int) -> None:
            nonlocal count, arrows, mirrored
            count += 1
            both_ways = past << node * size | column(past) << node
            arrows |= both_ways
            mirrored |= both_ways

        parents = waiting = state.parents[X] | added
        later = common = (1 << size) - 1 & ~parents & ~(1 << X)
        leading = sum(piece for piece in self._pieces(later) if piece & exits)
        while waiting:
            node = next(node for node in members(waiting) if not state.parents[node] & waiting)
            waiting ^= 1 << node
            common &= adjacent[node]
            point(node, adjacent[node] & later | waiting | 1 << X)
            if (
                added >> node & 1
                and not state.children[node] & parents
                and adjacent[node] & leading
            ):
                allow_move(node, waiting | 1 << X)
        point(X, later)

        # `movable` nodes have an open edge to each node of `chain`, the ancestors from X onwards,
        # and are adjacent to X's parents, so that no other edge turns when they go before X.
        pending = [(later, parents, common & state.neighbours[X], 1 << X)]
        for nodes, placed, movable, chain in pending:
            for piece in self._pieces(nodes):
                first = self._first_of(state, piece, placed, movable)
                rest = piece ^ 1 << first
                point(first, adjacent[first] & rest)
                # The first node of a piece causes all the rest, and so Y if one is an exit.
                if movable >> first & 1 and piece & exits:
                    allow_move(first, chain)
                above = placed & adjacent[first] | 1 << first
                pending.append((rest, above, movable & state.neighbours[first], chain | 1 << first))
        return count, Certificate(arrows, mirrored)

    def _first_of(self, state: Pdag, piece: int, placed: int, movable: int) -> int:
        """Of the nodes that can go first without a new collider, one that keeps most movable."""
        candidates = piece
        for node in members(placed):
            if self._adjacent[node] & piece:
                candidates &= self._adjacent[node]

        def merit(node: int) -> int:
            if piece & self._exits == 1 << node:
                return -1
            kept = ((state.neighbours[node] | 1 << node) & piece & movable).bit_count()
            return 2 * kept + (not self._exits >> node & 1)

        return max((n for n in members(candidates) if not state.parents[n] & piece), key=merit)
