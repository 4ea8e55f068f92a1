"""What is taken as certain: what came first, what was randomised, and rules on single arrows."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, permutations, product

import numpy as np

from core.errors import InputError, listed, require_names
from core.graph import Graph, Mark, Pair
from core.graph.bits import reach
from core.graph.equivalence import find_cycle
from core.knowledge.answers import ARROWS, Answer, Claim, Relation


@dataclass(frozen=True)
class Tier:
    names: tuple[str, ...]
    closed: bool = False
    """Whether arrows within the tier are forbidden too."""


@dataclass(frozen=True)
class Knowledge:
    """Constraints on a graph. Only randomisation rules out a hidden common cause."""

    tiers: tuple[Tier, ...] = ()
    """Earliest first. They are a short way to write many pairs of `before`."""
    required: tuple[Pair, ...] = ()
    forbidden: tuple[Pair, ...] = ()
    """Each is (cause, effect). Forbidding both directions leaves no direct causal link."""
    before: tuple[Pair, ...] = ()
    """In each (a, b), b does not cause a, directly or through others."""
    randomised: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.names)

    @cached_property
    def tier_of(self) -> dict[str, int]:
        return {name: rank for rank, tier in enumerate(self.tiers) for name in tier.names}

    @cached_property
    def names(self) -> tuple[str, ...]:
        ends = (name for pair in self.required + self.forbidden + self.before for name in pair)
        return tuple(dict.fromkeys([*self.tier_of, *ends, *self.randomised]))

    @cached_property
    def order(self) -> tuple[Pair, ...]:
        """Every (a, b) in which a came before b, by the tiers or as said."""
        tiered = (product(early.names, late.names) for early, late in combinations(self.tiers, 2))
        return tuple(dict.fromkeys([*(pair for pairs in tiered for pair in pairs), *self.before]))

    @cached_property
    def _banned(self) -> frozenset[Pair]:
        within = (permutations(tier.names, 2) for tier in self.tiers if tier.closed)
        backwards = ((b, a) for a, b in self.required + self.order)
        return frozenset(self.forbidden).union(backwards, *within)

    def told(self, answers: Iterable[Answer]) -> "Knowledge":
        """With what these answers say of order and of randomisation."""
        answers = tuple(answers)
        before = {(x.a, x.b) for x in answers if x.claim is Claim.BEFORE}
        randomised = {x.a for x in answers if x.claim is Claim.RANDOMISED}
        return replace(
            self,
            before=tuple(sorted(before.union(self.before))),
            randomised=tuple(sorted(randomised.union(self.randomised))),
        )

    def with_links(self, answers: Iterable[Answer]) -> "Knowledge":
        """With the arrows that these answers state or deny. They must close no loop.

        A hidden cause forbids nothing: the pair is still dependent, and a search that may not link
        it would link others to make up for that.
        """
        required, forbidden = set(self.required), set(self.forbidden)
        on_links = (x for x in answers if x.claim in (*ARROWS, Claim.CANNOT_CAUSE, Claim.NONE))
        for answer in filter(self.admits, on_links):
            if answer.claim in ARROWS:
                required.add((answer.a, answer.b))
            elif answer.claim is Claim.CANNOT_CAUSE:
                forbidden.add((answer.a, answer.b))
            elif answer.claim is Claim.NONE:
                forbidden |= {(answer.a, answer.b), (answer.b, answer.a)}
        if (required, forbidden) == (set(self.required), set(self.forbidden)):
            return self
        return replace(self, required=tuple(sorted(required)), forbidden=tuple(sorted(forbidden)))

    def allows(self, cause: str, effect: str) -> bool:
        """Whether `cause -> effect` may appear."""
        return (cause, effect) not in self._banned and effect not in self.randomised

    def relations(self, a: str, b: str) -> frozenset[Relation]:
        """The relations of (a, b) that remain possible."""
        arrows = {Relation.FORWARD: (a, b), Relation.BACKWARD: (b, a)}
        possible = {Relation.NONE} | {kind for kind, ends in arrows.items() if self.allows(*ends)}
        if a not in self.randomised and b not in self.randomised:
            possible.add(Relation.HIDDEN)
        required = {kind for kind, ends in arrows.items() if ends in self.required}
        return frozenset(possible & required if required else possible)

    def admits(self, answer: Answer) -> bool:
        return bool(answer.relations & self.relations(answer.a, answer.b))

    def table(self, names: Sequence[str]) -> np.ndarray:
        """[a, b, relation]: whether it remains possible."""
        allowed = np.ones((len(names), len(names), len(Relation)), bool)
        named = set(self.names)
        for (i, a), (j, b) in permutations(enumerate(names), 2):
            if a in named or b in named:
                possible = self.relations(a, b)
                allowed[i, j] = [relation in possible for relation in Relation]
        return allowed

    def precedence(self, names: Sequence[str]) -> np.ndarray:
        """[a, b]: whether a search over causal orders must put a first. It holds no cycle.

        Two variables may each be before the other. That says that neither causes the other, and
        leaves them free.
        """
        index = {name: position for position, name in enumerate(names)}
        both_ways = set(self.order) & {(b, a) for a, b in self.order}
        first, later = np.zeros((len(names), len(names)), bool), [0] * len(names)
        for ends in self.required + self.order:
            if ends not in both_ways and ends[0] in index and ends[1] in index:
                a, b = index[ends[0]], index[ends[1]]
                if not reach(1 << b, later) >> a & 1:
                    first[a, b] = True
                    later[a] |= 1 << b
        return first

    def among(self, names: Collection[str]) -> "Knowledge":
        """The part that speaks only of these variables."""
        kept = set(names)

        def within(pairs: tuple[Pair, ...]) -> tuple[Pair, ...]:
            return tuple(pair for pair in pairs if kept.issuperset(pair))

        return Knowledge(
            tuple(Tier(tuple(n for n in t.names if n in kept), t.closed) for t in self.tiers),
            within(self.required),
            within(self.forbidden),
            within(self.before),
            tuple(name for name in self.randomised if name in kept),
        )

    def renamed(self, new: Callable[[str], str]) -> "Knowledge":
        def respelled(pairs: tuple[Pair, ...]) -> tuple[Pair, ...]:
            return tuple((new(a), new(b)) for a, b in pairs)

        return Knowledge(
            tuple(Tier(tuple(map(new, tier.names)), tier.closed) for tier in self.tiers),
            respelled(self.required),
            respelled(self.forbidden),
            respelled(self.before),
            tuple(map(new, self.randomised)),
        )

    def check(self, variables: Collection[str]) -> None:
        """Refuse knowledge that names an unknown variable or contradicts itself."""
        require_names(self.names, variables, "the study, but the knowledge names it")
        for rank, tier in enumerate(self.tiers):
            if twice := [name for name in tier.names if self.tier_of[name] != rank]:
                raise InputError(f"The knowledge puts {listed(twice)} in more than one tier.")
        required = Graph.of((a, Mark.DIRECTED, b) for a, b in self.required)
        if cycle := find_cycle(required):
            raise InputError(f"The required arrows form a cycle: {listed(cycle, 30)}.")
        if both := [edge for edge in required.edges if not self.allows(edge.a, edge.b)]:
            raise InputError(f"The knowledge both requires and rules out {listed(both)}.")
