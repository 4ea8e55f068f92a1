"""The log that both workspaces read. It only ever grows, so the record of an interview is whole."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from core.graph import Pair
from core.knowledge.answers import SIDE_CLAIMS, Answer, Claim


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
    kept: list[Answer] = []
    later: dict[tuple[str, Pair], list[Answer]] = {}
    for entry in reversed(log):
        if isinstance(entry, Answer) and entry.id not in gone:
            rivals = later.setdefault((entry.expert, entry.pair), [])
            if not any(_replaces(rival, entry) for rival in rivals):
                kept.append(entry)
            rivals.append(entry)
    return tuple(reversed(kept))


def _replaces(new: Answer, old: Answer) -> bool:
    """A pair has one link. A side claim is another matter, and an order may be said both ways."""
    claims = {new.claim, old.claim}
    if claims == {Claim.BEFORE}:
        return new.a == old.a
    if len(claims) == 1 or claims.isdisjoint(SIDE_CLAIMS):
        return True
    if Claim.UNKNOWN in claims:  # One who can't speak of the link may still know what came first.
        return old.claim is not Claim.BEFORE
    if claims == {Claim.UNCONFOUNDED, Claim.CAUSES_CONFOUNDED}:
        return True
    return not new.relations_from(new.a) & old.relations_from(new.a)
