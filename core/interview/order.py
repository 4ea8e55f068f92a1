"""From what came first to an adjustment set, and to the questions of order that are left.

The rule is to adjust for everything that came first. Without hidden causes, any set that holds X's
parents and none of its descendants is valid, so no link need be known. With them, an earlier
variable may be a collider, and the adjustment criterion has the last word.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace

from core.graph import Diagram, Pair, pair
from core.identification import Query, flaw
from core.identification.estimand import BackDoor, Estimand, Rationale
from core.interview.associations import Associations
from core.interview.assumptions import Assumption, Negligible, Sorted, State, Unsorted, Usable
from core.interview.questions import OrderQuestion
from core.interview.stakes import Stake, Stakes
from core.interview.timing import Timing


def adjusted_by_order(
    estimand: Estimand, timing: Mapping[str, Timing], query: Query, diagram: Diagram | None = None
) -> Estimand:
    """With all that came first among its covariates, and nothing that came after.

    `timing` has the variables that could be adjusted for. A `diagram` with hidden causes keeps out
    those that would open a path.
    """
    kept = [name for name in estimand.covariates if timing.get(name) is not Timing.LATER]
    earlier = [n for n, when in timing.items() if when is Timing.EARLIER and n not in estimand.uses]
    if diagram and isinstance(estimand, BackDoor) and flaw(diagram, query, [*kept, *earlier]):
        for name in earlier:
            kept += [] if flaw(diagram, query, [*kept, name]) else [name]
        earlier = []
    estimand = estimand.with_covariates([*kept, *earlier])
    if isinstance(estimand, BackDoor) and estimand.rationale is not Rationale.RANDOMISED:
        return replace(estimand, rationale=Rationale.EARLIER)
    return estimand


def order_assumptions(
    estimand: Estimand, anchor: str, timing: Mapping[str, Timing], stakes: Stakes
) -> Iterator[Assumption]:
    """What an estimand rests on, as to which variables came before the anchor."""
    guessed = dict.fromkeys(name for name in estimand.covariates if name not in timing)
    for name, stake in (stakes.major | guessed).items():
        yield unsorted(name, anchor, stake)
    if stakes.minor:
        yield Assumption(Negligible(stakes.minor, estimand, anchor), State.OPEN)
    for when in Timing:
        if names := tuple(name for name in timing if timing[name] is when):
            otherwise = tuple(map(stakes.otherwise.get, names))
            yield Assumption(Sorted(names, when, anchor, otherwise), State.MET)


def left_out_assumptions(
    anchor: str, timing: Mapping[str, Timing], found: Associations
) -> Iterator[Assumption]:
    """A column that Whichway left out can still confound. To put it first brings it into use."""
    for name, reason in found.left_out.items():
        if name in found.overlooked and timing.get(name) is not Timing.LATER:
            yield unsorted(name, anchor)
        elif timing.get(name) is Timing.EARLIER:
            yield Assumption(Usable(name, reason), State.DISPUTED)


def cause_first(query: Query, timing: Mapping[str, Timing]) -> Assumption:
    """If Y came first, there is no effect."""
    if query.y not in timing:
        return unsorted(query.y, query.x)
    return Assumption(Sorted((query.y,), timing[query.y], query.x), State.MET)


def unsorted(name: str, anchor: str, stake: Stake | None = None) -> Assumption:
    return Assumption(Unsorted(name, anchor, stake), State.OPEN, OrderQuestion(name, anchor))


def setting_aside(assumptions: Iterable[Assumption], unknown: Collection[Pair]) -> list[Assumption]:
    """With no question on a pair that the experts could not speak for."""
    return [
        replace(each, set_aside=True)
        if each.question and pair(*each.question.names) in unknown
        else each
        for each in assumptions
    ]
