"""Sorting many variables at once into those that came before the cause, and after it."""

from collections.abc import Mapping
from dataclasses import replace

from app.study import Study
from core.interview.assumptions import Negligible, Unsorted
from core.interview.interview import Interview
from core.interview.timing import Timing
from core.knowledge.answers import ORDERS, Answer, Claim


def by_stake(study: Study, interview: Interview) -> list[str]:
    """All the variables but the cause: the outcome, and then those that matter most."""
    x, y = study.require_query()
    unmet = interview.assumptions.unmet
    weighed = [each.variable for each in unmet.premises(Unsorted)]
    weighed += [name for each in unmet.premises(Negligible) for name in reversed(each.names)]
    return [name for name in dict.fromkeys([y, *weighed, *study.variables]) if name != x]


def sorted_into(
    study: Study, moved: Mapping[str, Timing | None], randomised: bool, signed: Answer
) -> Study:
    """With an answer for each variable that was moved, in place of what was said of its order.

    The answers take their expert, confidence and note from `signed`.
    """
    x = study.require_query().x
    orders = [answer for answer in study.answers if answer.claim in ORDERS]
    old = [answer for answer in orders if x in answer.pair and moved.keys() & set(answer.pair)]
    ends = {Timing.EARLIER: lambda name: (name, x), Timing.LATER: lambda name: (x, name)}
    pairs = [ends[timing](name) for name, timing in moved.items() if timing]
    new = [replace(signed, a=a, claim=Claim.BEFORE, b=b) for a, b in pairs]
    if not randomised:
        old += [each for each in study.answers if each.claim is Claim.RANDOMISED and each.a == x]
    elif x not in study.constraints.randomised:
        new.append(replace(signed, a=x, claim=Claim.RANDOMISED, b=""))
    return study.withdrawing(*old).answered(*new)
