"""What an expert can say of a pair of variables, or of one."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from enum import IntEnum, StrEnum
from functools import cached_property

from core.errors import InputError, require_names
from core.graph import Graph, Pair, pair

DEFAULT_CONFIDENCE = 0.9
LEAST_CONFIDENCE = 0.25
"""That of a blind guess among the four relations."""


class Relation(IntEnum):
    """The four ways that an ancestral graph can hold the ordered pair (a, b)."""

    NONE = 0
    FORWARD = 1
    BACKWARD = 2
    HIDDEN = 3

    @property
    def reverse(self) -> "Relation":
        """The same relation, seen from (b, a)."""
        return Relation((0, 2, 1, 3)[self])


def relation_in(graph: Graph, a: str, b: str) -> Relation:
    i, j = graph.index[a], graph.index[b]
    sets = {
        Relation.FORWARD: graph.children,
        Relation.BACKWARD: graph.parents,
        Relation.HIDDEN: graph.spouses,
    }
    return next((relation for relation, ends in sets.items() if ends[i] >> j & 1), Relation.NONE)


class Claim(StrEnum):
    """What can be said, as it is typed between two names."""

    CAUSES = "->"
    CAUSES_CONFOUNDED = "->+"
    MAY_CAUSE = "->?"
    """It can't be ruled out, so the deterministic graph allows for the arrow."""
    HIDDEN = "<->"
    NONE = "none"
    LINKED = "--"
    CANNOT_CAUSE = "-/>"
    UNKNOWN = "?"
    BEFORE = "before"
    """The second does not cause the first, directly or through others."""
    UNCONFOUNDED = "unconfounded"
    """Nothing unmeasured drives both. Whether one causes the other is left open."""
    RANDOMISED = "randomised"
    """Said of one variable alone."""

    @cached_property
    def relations(self) -> frozenset[Relation]:
        """The relations of (a, b) that agree with it."""
        every = frozenset(Relation)
        match self:
            case Claim.CAUSES | Claim.CAUSES_CONFOUNDED | Claim.MAY_CAUSE:
                return frozenset({Relation.FORWARD})
            case Claim.HIDDEN:
                return frozenset({Relation.HIDDEN})
            case Claim.NONE:
                return frozenset({Relation.NONE})
            case Claim.RANDOMISED:
                return frozenset({Relation.NONE, Relation.FORWARD})
            case Claim.LINKED:
                return every - {Relation.NONE}
            case Claim.CANNOT_CAUSE:
                return every - {Relation.FORWARD}
            case Claim.BEFORE:
                return every - {Relation.BACKWARD}
            case Claim.UNCONFOUNDED:
                return every - {Relation.HIDDEN}
            case Claim.UNKNOWN:
                return every


SIDE_CLAIMS = Claim.BEFORE, Claim.UNCONFOUNDED
"""They say something of a pair, and leave open whether it is linked."""
_ALL_OTHERS = "*"
_SPELLINGS = {claim.value: claim for claim in Claim} | {"<-": Claim.CAUSES}
_CLAIM = re.compile(
    r"<->|->[+?](?=\s)|-/>|->|<-|--|\?|(?<=\s)(?:none|before|unconfounded)(?=\s)", re.IGNORECASE
)


@dataclass(frozen=True)
class Answer:
    a: str
    claim: Claim
    b: str = ""
    confidence: float = DEFAULT_CONFIDENCE
    """The chance that the answer is right."""
    expert: str = ""
    time: str = ""
    """ISO 8601."""
    note: str = ""
    workspace: str = ""
    """Which workspace asked."""
    id: str = ""
    """Given when it is logged, and the same in every copy of the study."""
    resolves: tuple[str, ...] = ()
    """The ids of the disputed answers that this one was agreed in place of."""

    def __post_init__(self) -> None:
        if self.a == self.b:
            raise InputError(f'An answer needs two different variables, not "{self.a}" twice.')
        if not LEAST_CONFIDENCE <= self.confidence <= 1:
            raise InputError(
                f"A confidence is a chance from {LEAST_CONFIDENCE} (a blind guess) to 1, "
                f"not {self.confidence}."
            )

    def __str__(self) -> str:
        return f"{self.a} {self.claim} {self.b}".rstrip()

    @property
    def names(self) -> tuple[str, ...]:
        return (self.a,) if self.claim is Claim.RANDOMISED else (self.a, self.b)

    @property
    def pair(self) -> Pair:
        return pair(self.a, self.b)

    @property
    def relations(self) -> frozenset[Relation]:
        """The relations of (a, b) that agree with the answer."""
        return self.claim.relations

    def relations_from(self, first: str) -> frozenset[Relation]:
        """The same, with the pair read from one of its ends."""
        return self.relations if first == self.a else frozenset(r.reverse for r in self.relations)

    def likelihood(self) -> tuple[float, ...]:
        """The chance of this answer under each `Relation` of (a, b).

        The expert's belief is the truth with chance `confidence`, and otherwise any of the other
        three. A partial answer says only that this belief is one of several.
        """
        wrong = (1 - self.confidence) / 3
        return tuple(
            sum(self.confidence if said is truth else wrong for said in self.relations)
            for truth in Relation
        )


def unknown_pairs(answers: Iterable[Answer]) -> set[Pair]:
    """Those that an expert could not speak for."""
    return {answer.pair for answer in answers if answer.claim is Claim.UNKNOWN}


def parse_claims(
    text: str, names: Collection[str], outcome: str | None = None
) -> list[tuple[str, Claim, str]]:
    """Read "A -> B". Names may hold spaces or marks, so each place to split is tried.

    Beside "before", a * stands for all the other names. The outcome is not among those that came
    first, since that would say that there is no effect.
    """
    parses = []
    for match in _CLAIM.finditer(text):
        a, b = text[: match.start()].strip(), text[match.end() :].strip()
        if match[0] == "<-":
            a, b = b, a
        parses.append((a, _SPELLINGS[match[0].lower()], b))
    if not parses:
        raise InputError(
            f'"{text}" is not an answer. Write "A before B", "A -> B", "A <-> B", "A none B" or '
            '"A ? B".'
        )
    known = {*names, _ALL_OTHERS}
    a, claim, b = max(parses, key=lambda parse: (parse[0] in known) + (parse[2] in known))
    if claim is Claim.BEFORE and _ALL_OTHERS not in names:
        if a == _ALL_OTHERS:
            require_names([b], names, "the study")
            return [(other, claim, b) for other in names if other not in (b, outcome)]
        if b == _ALL_OTHERS:
            require_names([a], names, "the study")
            return [(a, claim, other) for other in names if other != a]
    require_names((a, b), names, "the study")
    return [(a, claim, b)]
