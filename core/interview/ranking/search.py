"""The value of the game, by a minimax search that reuses the proof of each lower bound.

k questions are too few if every first question has an answer after which k − 1 are too few. The
proof is a `Certificate`, a set of DAGs. It holds in any state that rules out none of its DAGs, and
against any question on which they all agree, so few questions are tried and few states repeated.
"""

import math
import time
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from core.graph import Pair
from core.graph.bits import members
from core.graph.meek import Arrow, Pdag
from core.interview.ranking.adversary import Adversary, Certificate
from core.interview.ranking.game import Game


class OutOfTime(Exception):
    """The search stopped. The bounds that it had proved still hold."""


@dataclass(slots=True, eq=False)
class Node:
    """A state of the game, with proven bounds, which may be infinite, on the questions it needs."""

    state: Pdag
    excluded: int
    """The reverse of each known arrow, laid out as in a `Certificate`."""
    low: float
    high: float
    probed: bool = False
    outcomes: dict[Arrow, "Node"] = field(default_factory=dict)


class Search:
    def __init__(self, game: Game, set_aside: Collection[Pair], seconds: float) -> None:
        self._game = game
        self._size = len(game.names)
        self._deadline = time.monotonic() + seconds
        self._adversary = Adversary(game)
        self._nodes: dict[int, Node] = {}
        self._certificates: dict[float, list[Certificate]] = defaultdict(list)
        """By the number of questions that each proves to be needed."""
        self.edges = [edge for edge in game.graph.lines() if game.pair(edge) not in set_aside]
        self._askable = sum(1 << a * self._size + b for a, b in self.edges)
        self.root = self._node(game.graph)

    def solve(self) -> None:
        """Search until the root's lower and upper bounds are equal."""
        if self._can_finish(self.root):
            while self.root.low < self.root.high:
                self.refute(self.root, self.root.high - 1)

    def outcomes(self, node: Node, edge: Arrow) -> list[Node]:
        """The states after the two answers, the one that looks harder first."""
        ways = edge, edge[::-1]
        for way in ways:
            if way not in node.outcomes:
                node.outcomes[way] = self._node(node.state.after(way))
        return sorted((node.outcomes[way] for way in ways), key=lambda after: -after.high)

    def refute(self, node: Node, questions: float) -> Certificate | None:
        """A proof that this many questions may not be enough, or None if they always are."""
        if node.high <= questions:
            return None
        certificate = self._recall(node, questions) or (
            self._try_each_question(node, questions) if questions else self._unidentified(node)
        )
        if certificate:
            node.low = max(node.low, questions + 1)
        else:
            node.high = questions
        return certificate

    def _recall(self, node: Node, questions: float) -> Certificate | None:
        excluded = node.excluded
        for needed, certificates in self._certificates.items():
            if needed > questions:
                for certificate in certificates:
                    if not certificate[0] & excluded:
                        return certificate
        if not node.probed:
            node.probed = True
            needed, certificate = self._adversary.best(node.state)
            self._certificates[needed].append(certificate)
            node.low = max(node.low, needed)
            if needed > questions:
                return certificate
        return None

    def _unidentified(self, node: Node) -> Certificate:
        """Prove that a question is needed, orienting the state as far as it stays unidentified."""
        state = node.state
        for a, b in node.state.lines():
            if state.neighbours[a] >> b & 1:
                options = (state.after(way) for way in ((a, b), (b, a)))
                state = next(filter(self._game.blockers, options), state)
        certificate = Certificate(~self._pack(state.parents), ~self._pack(state.children))
        self._certificates[1].append(certificate)
        return certificate

    def _try_each_question(self, node: Node, questions: float) -> Certificate | None:
        self._check_time()
        untried, proof = self._askable, Certificate()
        known = [w for w in self._certificates[questions] if not w[0] & node.excluded]
        while known and untried:
            certificate = min(known, key=lambda w: (untried & w[0] & w[1]).bit_count())
            if not untried & ~certificate.undecided:
                break
            untried &= certificate.undecided
            proof = proof.join(certificate)

        options = {}
        for bit in members(untried):
            a, b = divmod(bit, self._size)
            if node.state.neighbours[a] >> b & 1:
                options[bit] = self.outcomes(node, (a, b))
        for bit in sorted(options, key=lambda bit: (options[bit][0].high, options[bit][1].high)):
            if untried >> bit & 1:
                harder, easier = options[bit]
                reply = self.refute(harder, questions - 1) or self.refute(easier, questions - 1)
                if not reply:
                    return None
                untried &= reply.undecided
                proof = proof.join(reply)
        self._certificates[questions + 1].append(proof)
        return proof

    def _can_finish(self, node: Node) -> bool:
        """Whether asking every askable edge, in any order, is sure to identify the effect."""
        if node.low < node.high == math.inf:
            self._check_time()
            edge = next((e for e in node.state.lines() if e in self.edges), None)
            outcomes = self.outcomes(node, edge) if edge else []
            if outcomes and all(map(self._can_finish, outcomes)):
                node.high = 1 + max(outcome.high for outcome in outcomes)
            else:
                node.low = math.inf
        return node.high < math.inf

    def _node(self, state: Pdag) -> Node:
        excluded = self._pack(state.parents)
        if excluded not in self._nodes:
            # Asking about each blocking edge in turn always works, if they can all be asked.
            blockers = self._game.blockers(state)
            high = math.inf if blockers & ~self._askable else blockers.bit_count()
            self._nodes[excluded] = Node(state, excluded, min(high, 1), high)
        return self._nodes[excluded]

    def _pack(self, rows: list[int]) -> int:
        packed = 0
        for row in reversed(rows):
            packed = packed << self._size | row
        return packed

    def _check_time(self) -> None:
        if time.monotonic() > self._deadline:
            raise OutOfTime
