"""The timeline: variables placed in stages, and the order of each pair that follows from it.

Nothing causes a variable of an earlier stage. Nothing in the table causes an input, and an output
causes nothing in it. Variables of one numbered stage may cause each other.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from core.knowledge.answers import PLACEMENTS, Answer, Claim, Scope
from core.knowledge.log import Log, resolved, standing, withdrawn

INPUT, OUTPUT = -math.inf, math.inf
"""The stages at the two ends."""

type Timeline = dict[str, float]
"""The stage of each variable that has been placed."""


def placement(name: str, stage: float) -> Answer:
    if math.isinf(stage):
        return Answer(name, Claim.INPUT if stage == INPUT else Claim.OUTPUT)
    return Answer(name, Claim.STAGE, stage=stage)


def timeline_of(answers: Iterable[Answer]) -> Timeline:
    """Where each variable was last placed, whoever placed it."""
    ends = {Claim.INPUT: INPUT, Claim.OUTPUT: OUTPUT}
    return {x.a: ends.get(x.claim, x.stage) for x in answers if x.claim in PLACEMENTS}


@lru_cache(maxsize=4)
def by_pairs(log: Log, variables: tuple[str, ...]) -> tuple[Answer, ...]:
    """The answers in force, with each placement and each "neither" as the orders that it implies.

    This is what the methods read. An implied order has an id of its own, so it can be withdrawn or
    disputed alone.
    """
    answers, gone = standing(log), withdrawn(log) | resolved(log)
    implied = (
        each
        for position, answer in enumerate(answers)
        for each in _orders(answer, answers[:position], variables)
        if each.id not in gone
    )
    split = (each for answer in standing(implied) for each in _both_ways(answer))
    return tuple(each for each in split if each.id not in gone)


def ever_said(log: Log, variables: tuple[str, ...]) -> tuple[Answer, ...]:
    """The orders that the timeline implies, and each answer that was not withdrawn."""
    gone = withdrawn(log) | resolved(log)
    kept = [x for x in log if isinstance(x, Answer) and x.id not in gone]
    return (*by_pairs(tuple(x for x in kept if x.claim in PLACEMENTS), variables), *kept)


def source_of(order: Answer) -> str:
    """The id of the answer that implies it."""
    return order.id.partition("/")[0]


def _orders(
    answer: Answer, earlier: Sequence[Answer], variables: Sequence[str]
) -> Iterator[Answer]:
    name = answer.a
    others = (other for other in variables if other != name and name in variables)
    match answer.claim:
        case Claim.INPUT:
            yield from (_implied(answer, name, other, Scope.FIRST) for other in others)
        case Claim.OUTPUT:
            yield from (_implied(answer, other, name, Scope.LAST) for other in others)
        case Claim.STAGE:
            # Each expert's stages are numbered in their own way.
            own = (x for x in earlier if x.claim is Claim.STAGE and x.expert == answer.expert)
            for other in (x for x in own if x.stage != answer.stage):
                first, second = (other.a, name) if other.stage < answer.stage else (name, other.a)
                weaker = min(answer.confidence, other.confidence)
                yield replace(_implied(answer, first, second, Scope.STAGE), confidence=weaker)
        case _:
            yield answer


def _both_ways(answer: Answer) -> Iterator[Answer]:
    if answer.claim is Claim.NEITHER:
        yield _implied(answer, answer.a, answer.b, Scope.FIRST)
        yield _implied(answer, answer.b, answer.a, Scope.FIRST)
    else:
        yield answer


def _implied(source: Answer, first: str, second: str, scope: Scope) -> Answer:
    own_id = f"{source.id}/{first}/{second}"
    return replace(source, a=first, claim=Claim.BEFORE, b=second, scope=scope, stage=0, id=own_id)
