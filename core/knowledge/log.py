"""The log that both workspaces read. It only ever grows, so the record of an interview is whole."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from core.graph import Pair
from core.knowledge.answers import ARROWS, ORDERS, PLACEMENTS, SIDE_CLAIMS, Answer, Claim, Scope

_OF_THE_LINK_ALONE = Claim.CAUSES, Claim.MAY_CAUSE, Claim.LINKED, Claim.NONE


@dataclass(frozen=True)
class Withdrawal:
    """An answer was taken back."""

    answer: str
    """Its `id`."""
    time: str = ""
    id: str = ""


Entry = Answer | Withdrawal
Log = tuple[Entry, ...]


def withdrawn(log: Iterable[Entry]) -> set[str]:
    return {entry.answer for entry in log if isinstance(entry, Withdrawal)}


def resolved(log: Sequence[Entry]) -> set[str]:
    """The answers whose dispute was settled."""
    gone = withdrawn(log)
    agreed = (x for x in log if isinstance(x, Answer) and x.id not in gone)
    return {disputed for answer in agreed for disputed in answer.resolves}


def standing(log: Iterable[Entry]) -> tuple[Answer, ...]:
    """The answers in force, oldest first: not withdrawn, resolved or replaced by their expert."""
    log = tuple(log)
    gone = withdrawn(log) | resolved(log)
    answers = [x for x in log if isinstance(x, Answer) and x.id not in gone]
    on_pair: dict[tuple[str, Pair], list[int]] = {}
    for position, answer in enumerate(answers):
        on_pair.setdefault((answer.expert, answer.pair), []).append(position)
    overruled = {
        positions[k]
        for positions in on_pair.values()
        if len(positions) > 1
        for k in _overruled([answers[position] for position in positions])
    }
    return tuple(answer for position, answer in enumerate(answers) if position not in overruled)


def _overruled(said: Sequence[Answer]) -> set[int]:
    """Among one expert's answers on one pair, oldest first.

    A later answer replaces an earlier one. But what was said of this very pair beats what was said
    of many at once, whichever came first.
    """
    replaced = {k for k, old in enumerate(said) if any(_replaces(x, old) for x in said[k + 1 :])}
    specific = [x for k, x in enumerate(said) if k not in replaced and x.scope is Scope.PAIR]
    general = ((k, x) for k, x in enumerate(said) if x.scope is not Scope.PAIR)
    return replaced | {k for k, x in general if any(contradict(x, each) for each in specific)}


def _replaces(new: Answer, old: Answer) -> bool:
    claims = {new.claim, old.claim}
    if not new.b:  # A variable has one place on the timeline, and may be randomised too.
        return len(claims) == 1 or claims <= {*PLACEMENTS}
    if new.scope is Scope.HIDDEN_CAUSE and old.claim in _OF_THE_LINK_ALONE:
        return False
    if Claim.UNKNOWN in claims:
        # One who can't speak of a link may still know what came first, or deny one arrow.
        return Claim.CANNOT_CAUSE not in claims and old.claim not in ORDERS
    if new.scope is not Scope.PAIR and old.scope is Scope.PAIR:
        return False
    if new.scope is old.scope and new.scope in (Scope.FIRST, Scope.LAST):
        return new.a == old.a  # Of two inputs, each comes before the other.
    repeated = len(claims) == 1 and new.relations == old.relations_from(new.a)
    return repeated or claims.isdisjoint(SIDE_CLAIMS) or contradict(new, old)


def contradict(one: Answer, other: Answer) -> bool:
    claims = {one.claim, other.claim}
    if claims <= {*ORDERS}:  # They are the rival answers to one question.
        return len(claims) > 1 or one.relations != other.relations_from(one.a)
    if Claim.MUTUAL in claims:
        return not claims.isdisjoint(ARROWS)
    if claims == {Claim.UNCONFOUNDED, Claim.CAUSES_CONFOUNDED}:
        return True
    return not one.relations & other.relations_from(one.a)
