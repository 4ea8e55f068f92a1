"""What an expert says about a pair of variables, and the log that both workspaces read."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from enum import IntEnum, StrEnum

from core.errors import InputError, require_names
from core.graph import Graph, Pair, pair

DEFAULT_CONFIDENCE = 0.9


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
    HIDDEN = "<->"
    NONE = "none"
    LINKED = "--"
    CANNOT_CAUSE = "-/>"
    UNKNOWN = "?"
    BEFORE = "before"
    """The second does not cause the first, directly or through others."""
    RANDOMISED = "randomised"
    """Said of one variable alone."""


_RELATIONS = {
    Claim.CAUSES: {Relation.FORWARD},
    Claim.CAUSES_CONFOUNDED: {Relation.FORWARD},
    Claim.HIDDEN: {Relation.HIDDEN},
    Claim.NONE: {Relation.NONE},
    Claim.LINKED: set(Relation) - {Relation.NONE},
    Claim.CANNOT_CAUSE: set(Relation) - {Relation.FORWARD},
    Claim.UNKNOWN: set(Relation),
    Claim.BEFORE: set(Relation) - {Relation.BACKWARD},
    Claim.RANDOMISED: {Relation.NONE, Relation.FORWARD},
}
_SENTENCES = {
    Claim.CAUSES: "{a} causes {b}",
    Claim.CAUSES_CONFOUNDED: "{a} causes {b}, and they also share a hidden cause",
    Claim.HIDDEN: "Something unmeasured drives both {a} and {b}; neither causes the other",
    Claim.NONE: "{a} and {b} have no direct link",
    Claim.LINKED: "{a} and {b} are linked, in a way not known",
    Claim.CANNOT_CAUSE: "{a} cannot cause {b}",
    Claim.UNKNOWN: "Don't know about {a} and {b}",
}
_SPELLINGS = {claim.value: claim for claim in Claim} | {"<-": Claim.CAUSES}
_CLAIM = re.compile(r"<->|->\+(?=\s)|-/>|->|<-|--|\?|(?<=\s)none(?=\s)", re.IGNORECASE)


@dataclass(frozen=True)
class Answer:
    a: str
    claim: Claim
    b: str
    confidence: float = DEFAULT_CONFIDENCE
    """The chance that the answer is right."""
    expert: str = ""
    time: str = ""
    """ISO 8601."""
    note: str = ""
    workspace: str = ""
    """Which workspace asked."""

    def __post_init__(self) -> None:
        if self.a == self.b:
            raise InputError(f'An answer needs two different variables, not "{self.a}" twice.')
        if not 0.25 <= self.confidence <= 1:
            raise InputError(
                f"A confidence is a chance from 0.25 (a blind guess) to 1, not {self.confidence}."
            )

    def __str__(self) -> str:
        return f"{self.a} {self.claim} {self.b}"

    @property
    def pair(self) -> Pair:
        return pair(self.a, self.b)

    @property
    def relations(self) -> frozenset[Relation]:
        """The relations of (a, b) that agree with the answer."""
        return frozenset(_RELATIONS[self.claim])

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

    def sentence(self, label: Callable[[str], str] = str) -> str:
        return _SENTENCES[self.claim].format(a=label(self.a), b=label(self.b))


def standing(log: Iterable[Answer]) -> tuple[Answer, ...]:
    """The answers in force, oldest first: each expert's last word on each pair."""
    latest: dict[tuple[str, Pair], Answer] = {}
    for answer in log:
        latest.pop((answer.expert, answer.pair), None)
        latest[answer.expert, answer.pair] = answer
    return tuple(latest.values())


def parse_claim(text: str, names: Collection[str]) -> tuple[str, Claim, str]:
    """Read "A -> B". Names may hold spaces or marks, so each place to split is tried."""
    readings = []
    for match in _CLAIM.finditer(text):
        a, b = text[: match.start()].strip(), text[match.end() :].strip()
        if match[0] == "<-":
            a, b = b, a
        readings.append((a, _SPELLINGS[match[0].lower()], b))
    if not readings:
        raise InputError(
            f'"{text}" is not an answer. Write "A -> B", "A <-> B", "A none B" or "A ? B".'
        )
    a, claim, b = max(readings, key=lambda reading: (reading[0] in names) + (reading[2] in names))
    require_names((a, b), names, "the study")
    return a, claim, b
