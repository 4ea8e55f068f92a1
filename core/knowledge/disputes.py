"""Where experts disagree. A disagreement is a finding: its link stays open, and all else stands."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from core.graph import Graph, Pair
from core.knowledge.answers import Answer, Claim, Relation
from core.knowledge.constraints import Knowledge
from core.knowledge.orientation import Conflict, orient


@dataclass(frozen=True)
class Dispute:
    """Answers that can't all hold, though each expert's own can."""

    answers: tuple[Answer, ...]

    @property
    def experts(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(answer.expert for answer in self.answers))

    @property
    def pairs(self) -> tuple[Pair, ...]:
        return tuple(dict.fromkeys(answer.pair for answer in self.answers if answer.b))

    def view(self, expert: str) -> tuple[Answer, ...]:
        return tuple(answer for answer in self.answers if answer.expert == expert)

    def common_ground(self) -> Iterator[Answer]:
        """What stands in for the answers: a link where anybody sees one, and otherwise nothing."""
        for ends in self.pairs:
            linked = any(x.pair == ends and Relation.NONE not in x.relations for x in self.answers)
            yield Answer(ends[0], Claim.LINKED if linked else Claim.UNKNOWN, ends[1])


def find_disputes(answers: Sequence[Answer]) -> tuple[Dispute, ...]:
    """Among standing answers. An expert who contradicts themselves is left for `orient` to name."""
    if len({answer.expert for answer in answers}) < 2:
        return ()
    clashes = map(Dispute, contradictions(answers))
    return tuple(x for x in clashes if not any(map(_conflicting, map(x.view, x.experts))))


def contradictions(answers: Sequence[Answer]) -> Iterator[tuple[Answer, ...]]:
    """Groups of standing answers that can't all hold, whoever gave them."""
    opposed = [dispute.answers for dispute in _opposite_orders(answers)]
    yield from opposed
    rest = [x for x in answers if not any(x in clash for clash in opposed)]
    while clash := _conflicting(rest):
        yield clash
        rest = [answer for answer in rest if answer not in clash]


def agreed(answers: Sequence[Answer], disputes: Sequence[Dispute]) -> tuple[Answer, ...]:
    """The answers that nobody disputes, and the common ground on the rest."""
    disputed = {answer for dispute in disputes for answer in dispute.answers}
    kept = tuple(answer for answer in answers if answer not in disputed)
    spoken_for = {answer.pair for answer in kept}
    ground = (x for each in disputes for x in each.common_ground() if x.pair not in spoken_for)
    return (*kept, *ground)


def _opposite_orders(answers: Sequence[Answer]) -> Iterator[Dispute]:
    """Both orders from one expert mean that neither is a cause. From two, they are a dispute."""
    orders: dict[Pair, list[Answer]] = {}
    for answer in answers:
        if answer.claim is Claim.BEFORE:
            orders.setdefault(answer.pair, []).append(answer)
    for said in orders.values():
        firsts = ({x.a for x in said if x.expert == each.expert} for each in said)
        if len({first.pop() for first in firsts if len(first) == 1}) > 1:
            yield Dispute(tuple(said))


def _conflicting(answers: Sequence[Answer]) -> tuple[Answer, ...]:
    names = dict.fromkeys(name for answer in answers for name in answer.names)
    try:
        orient(Graph(tuple(names)), Knowledge(), answers)
    except Conflict as conflict:
        return conflict.answers
    return ()
