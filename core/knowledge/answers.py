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
    NEITHER = "neither"
    """Neither causes the other, directly or through others."""
    MUTUAL = "mutual"
    """Each may affect the other, or they were measured together. So their order stays open."""
    UNCONFOUNDED = "unconfounded"
    """Nothing unmeasured drives both. Whether one causes the other is left open."""
    RANDOMISED = "randomised"
    """Said of one variable alone, like the places on the timeline that follow."""
    INPUT = "input"
    STAGE = "stage"
    OUTPUT = "output"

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
            case Claim.NEITHER:
                return frozenset({Relation.NONE, Relation.HIDDEN})
            case Claim.UNKNOWN | Claim.MUTUAL | Claim.INPUT | Claim.STAGE | Claim.OUTPUT:
                return every


class Scope(StrEnum):
    """What an answer was said of: its own pair, many at once, or a part of the pair's relation."""

    PAIR = "pair"
    FIRST = "first"
    """As in "A before *"."""
    LAST = "last"
    """As in "* before B"."""
    STAGE = "stage"
    """It follows from two stages of the timeline."""
    HIDDEN_CAUSE = "hidden cause"
    """For a "don't know" that concerns only whether the two share one."""


ARROWS = Claim.CAUSES, Claim.CAUSES_CONFOUNDED, Claim.MAY_CAUSE
ORDERS = Claim.BEFORE, Claim.NEITHER, Claim.MUTUAL
PLACEMENTS = Claim.INPUT, Claim.STAGE, Claim.OUTPUT
SIDE_CLAIMS = (*ORDERS, Claim.CANNOT_CAUSE, Claim.UNCONFOUNDED)
"""They say something of a pair, and leave open whether it is linked."""
_ALL_OTHERS = "*"
_SPELLINGS = {claim.value: claim for claim in Claim} | {"<-": Claim.CAUSES}
_CLAIM = re.compile(
    r"<->|->[+?](?=\s)|-/>|->|<-|--|\?|(?<=\s)(?:none|before|neither|mutual|unconfounded)(?=\s)",
    re.IGNORECASE,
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
    scope: Scope = Scope.PAIR
    stage: float = 0
    """For a place on the timeline between the inputs and the outputs."""

    def __post_init__(self) -> None:
        if self.a == self.b:
            raise InputError(f'An answer needs two different variables, not "{self.a}" twice.')
        if not LEAST_CONFIDENCE <= self.confidence <= 1:
            raise InputError(
                f"A confidence is a chance from {LEAST_CONFIDENCE} (a blind guess) to 1, "
                f"not {self.confidence}."
            )

    def __str__(self) -> str:
        rest = f"{self.stage:g}" if self.claim is Claim.STAGE else self.b
        return f"{self.a} {self.claim} {rest}".rstrip()

    @property
    def names(self) -> tuple[str, ...]:
        return (self.a, self.b) if self.b else (self.a,)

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
    """Those that an expert could not speak for, or whose order they have left open."""
    return {answer.pair for answer in answers if answer.claim in (Claim.UNKNOWN, Claim.MUTUAL)}


def parse_answers(
    text: str, names: Collection[str], outcome: str | None = None, unused: Collection[str] = ()
) -> list[Answer]:
    """Read "A -> B". Names may hold spaces or marks, so each place to split is tried.

    Beside "before", a * stands for all the other names. The outcome is not among those that came
    first, since that would say that there is no effect. The `unused` columns can only be named.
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
    known = {*names, *unused, _ALL_OTHERS}
    a, claim, b = max(parses, key=lambda parse: (parse[0] in known) + (parse[2] in known))
    if claim is Claim.BEFORE and _ALL_OTHERS not in names:
        if a == _ALL_OTHERS:
            require_names([b], names, "the study")
            return [Answer(a, claim, b, scope=Scope.LAST) for a in names if a not in (b, outcome)]
        if b == _ALL_OTHERS:
            require_names([a], names, "the study")
            return [Answer(a, claim, b, scope=Scope.FIRST) for b in names if b != a]
    require_names((a, b), [*names, *unused], "the study")
    return [Answer(a, claim, b)]
