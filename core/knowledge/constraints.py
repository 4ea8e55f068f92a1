"""What is certain before the interview: tiers, and required and forbidden arrows."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations

import numpy as np

from core.errors import InputError, listed, require_names
from core.graph import Graph, Mark, Pair
from core.graph.equivalence import find_cycle
from core.knowledge.answers import Answer, Relation


@dataclass(frozen=True)
class Tier:
    names: tuple[str, ...]
    closed: bool = False
    """Whether arrows within the tier are forbidden too."""


@dataclass(frozen=True)
class Knowledge:
    """Constraints on arrows. None of them rules out a hidden common cause."""

    tiers: tuple[Tier, ...] = ()
    """Earliest first. Nothing causes a variable of an earlier tier."""
    required: tuple[Pair, ...] = ()
    forbidden: tuple[Pair, ...] = ()
    """Each is (cause, effect). Forbidding both directions leaves no direct causal link."""

    def __bool__(self) -> bool:
        return bool(self.names)

    @cached_property
    def tier_of(self) -> dict[str, int]:
        return {name: rank for rank, tier in enumerate(self.tiers) for name in tier.names}

    @cached_property
    def names(self) -> tuple[str, ...]:
        ends = (name for arrow in self.required + self.forbidden for name in arrow)
        return tuple(dict.fromkeys([*self.tier_of, *ends]))

    @cached_property
    def _banned(self) -> frozenset[Pair]:
        return frozenset(self.forbidden) | {(b, a) for a, b in self.required}

    def allows(self, cause: str, effect: str) -> bool:
        """Whether `cause -> effect` may appear."""
        if (cause, effect) in self._banned:
            return False
        start, end = self.tier_of.get(cause), self.tier_of.get(effect)
        if start is None or end is None:
            return True
        return start < end or (start == end and not self.tiers[start].closed)

    def relations(self, a: str, b: str) -> frozenset[Relation]:
        """The relations of (a, b) that remain possible."""
        arrows = {Relation.FORWARD: (a, b), Relation.BACKWARD: (b, a)}
        if required := {kind for kind, arrow in arrows.items() if arrow in self.required}:
            return frozenset(required)
        allowed = {kind for kind, arrow in arrows.items() if self.allows(*arrow)}
        return frozenset(allowed | {Relation.NONE, Relation.HIDDEN})

    def admits(self, answer: Answer) -> bool:
        return bool(answer.relations & self.relations(answer.a, answer.b))

    def table(self, names: Sequence[str]) -> np.ndarray:
        """[a, b, relation]: whether it remains possible."""
        allowed = np.ones((len(names), len(names), len(Relation)), bool)
        named = [(position, name) for position, name in enumerate(names) if name in self.names]
        for (i, a), (j, b) in permutations(named, 2):
            possible = self.relations(a, b)
            allowed[i, j] = [relation in possible for relation in Relation]
        return allowed

    def among(self, names: Collection[str]) -> "Knowledge":
        """The part that speaks only of these variables."""
        kept = set(names)
        return Knowledge(
            tuple(Tier(tuple(n for n in t.names if n in kept), t.closed) for t in self.tiers),
            tuple(arrow for arrow in self.required if kept.issuperset(arrow)),
            tuple(arrow for arrow in self.forbidden if kept.issuperset(arrow)),
        )

    def renamed(self, new: Callable[[str], str]) -> "Knowledge":
        return Knowledge(
            tuple(Tier(tuple(map(new, tier.names)), tier.closed) for tier in self.tiers),
            tuple((new(a), new(b)) for a, b in self.required),
            tuple((new(a), new(b)) for a, b in self.forbidden),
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
