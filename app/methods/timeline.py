"""What a move on the timeline adds to the log, and what it takes back.

A variable goes to a stage, or to one side of the cause. A stage orders it against all that the same
expert has put in other stages. A side orders it against the cause alone: "the cause can't affect B"
and "A can't affect the cause" leave open whether A affects B, so sides are not logged as stages.

In each move, `signed` has the expert, the confidence and the note for the new answers.
"""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from app.study import Study
from core.errors import InputError
from core.interview.assumptions import Negligible, Unsorted
from core.interview.interview import Interview
from core.interview.timing import Timing, vouched_timing
from core.knowledge.answers import ORDERS, PLACEMENTS, Answer, Claim, Scope
from core.knowledge.log import contradict, withdrawn
from core.knowledge.timeline import Timeline, by_pairs, placement, timeline_of

type Place = float | Timing | None
"""A stage, a side of the cause, or nowhere."""


def stages_of(study: Study, expert: str) -> Timeline:
    """This expert's own, since each numbers the stages in their own way."""
    placed = timeline_of(_by(expert, study, study.answers))
    return {name: placed[name] for name in study.variables if name in placed}


def sides_of(study: Study, expert: str) -> dict[str, Timing]:
    """All that is vouched for, with any dispute going this expert's way."""
    seen = study.as_seen_by(study.known_as(expert)) if study.disputes else study
    return vouched_timing(study.variables, study.require_query().x, study.knowledge, seen.agreed)


def by_stake(study: Study, interview: Interview) -> list[str]:
    """All the variables: the outcome, and then those that matter most to the effect."""
    unmet = interview.assumptions.unmet
    weighed = [each.variable for each in unmet.premises(Unsorted)]
    weighed += [name for each in unmet.premises(Negligible) for name in reversed(each.names)]
    return list(dict.fromkeys([study.require_query().y, *weighed, *study.variables]))


def stage_between(earlier: float, later: float) -> float:
    """A number for a new stage, so that no other is renumbered. It is whole if there is room."""
    if math.isinf(earlier):  # It stays above 0, unless a file has numbered the stages lower.
        earlier = 0 if later > 0 else later - 2
    whole = math.floor(earlier) + 1
    return whole if whole < later else (earlier + later) / 2


def in_stage(study: Study, names: Collection[str], stage: float | None, signed: Answer) -> Study:
    """Put variables in a stage, or take them off the timeline and out of their tiers."""
    now = stages_of(study, signed.expert)
    if stage is None:
        return _out_of_tiers(_unplaced(study, names, signed.expert), names)
    moved = [name for name in names if now.get(name) != stage]
    new = (_signed(placement(name, stage), signed) for name in moved)
    study = _unplaced(study, moved, signed.expert).answered(*new)
    return _yielding(study, moved, _implied(study, moved, signed.expert), signed.expert)


def on_side(study: Study, names: Collection[str], side: Timing | None, signed: Answer) -> Study:
    """Put variables before or after the cause, or take back what put them on either side."""
    x, now, expert = study.require_query().x, sides_of(study, signed.expert), signed.expert
    moved = {name for name in names if name != x and now.get(name) is not side}
    said = (each for each in _by(expert, study, study.log) if each.claim in ORDERS)
    study = _without(study, (each for each in said if x in each.names and moved & {*each.names}))
    # A stage that says otherwise would go on misplacing the variable against all the others.
    staged = _sides_by_stage(stages_of(study, expert), x)
    study = _unplaced(study, [n for n in moved if staged.get(n, side) is not side], expert)
    if side is None:
        return _out_of_tiers(study, moved if x in study.knowledge.tier_of else ())
    ends = ((name, x) if side is Timing.EARLIER else (x, name) for name in names if name in moved)
    orders = [_signed(Answer(a, Claim.BEFORE, b), signed) for a, b in ends]
    return _yielding(study, moved, orders, expert).answered(*orders)


def adopting(study: Study, stages: Timeline, signed: Answer) -> Study:
    """Place many at once. A named expert takes over any that were placed under no name."""
    study = _unplaced(study, stages, "")
    for stage in sorted(set(stages.values())):
        study = in_stage(study, [name for name in stages if stages[name] == stage], stage, signed)
    return study


def randomising(study: Study, randomised: bool, signed: Answer) -> Study:
    """Say that the cause was randomised, or take that back, whoever said it."""
    x = study.require_query().x
    if randomised:
        return study.answered(_signed(Answer(x, Claim.RANDOMISED), signed))
    answers = (entry for entry in study.log if isinstance(entry, Answer))
    return _without(study, (a for a in answers if (a.a, a.claim) == (x, Claim.RANDOMISED)))


def _by(expert: str, study: Study, entries: Iterable[object]) -> list[Answer]:
    name = study.known_as(expert)
    return [each for each in entries if isinstance(each, Answer) and each.expert == name]


def _signed(answer: Answer, signed: Answer) -> Answer:
    return replace(signed, a=answer.a, claim=answer.claim, b=answer.b, stage=answer.stage)


def _without(study: Study, answers: Iterable[Answer]) -> Study:
    """Callers pass replaced answers too, which would otherwise come back into force."""
    gone = withdrawn(study.log)
    return study.withdrawing(*(answer for answer in answers if answer.id not in gone))


def _unplaced(study: Study, names: Collection[str], expert: str) -> Study:
    own = _by(expert, study, study.log)
    return _without(study, (each for each in own if each.claim in PLACEMENTS and each.a in names))


def _out_of_tiers(study: Study, names: Collection[str]) -> Study:
    tiered = [name for name in names if name in study.knowledge.tier_of]
    return study.with_tier(tiered, None) if tiered else study


def _sides_by_stage(stages: Timeline, x: str) -> dict[str, Timing]:
    """The sides that variables owe to their own placements, and not to the cause's alone."""
    has_stage = math.isfinite(stages.get(x, math.inf))
    middle = stages[x] if has_stage else 0
    return {
        name: Timing.EARLIER if stage < middle else Timing.LATER
        for name, stage in stages.items()
        if math.isinf(stage) or (has_stage and stage != middle)
    }


def _implied(study: Study, names: Collection[str], expert: str) -> list[Answer]:
    """The orders that this expert's stages alone give these variables."""
    placements = (each for each in _by(expert, study, study.answers) if each.claim in PLACEMENTS)
    wanted, orders = set(names), by_pairs(tuple(placements), study.variables)
    return [order for order in orders if order.a in wanted or order.b in wanted]


def _yielding(study: Study, moved: Collection[str], orders: Sequence[Answer], expert: str) -> Study:
    """The move wins over the tiers, and over the same expert's answers on single pairs."""
    tiered = set(study.knowledge.order)
    turned = {name for order in orders if (order.b, order.a) in tiered for name in order.names}
    study = _out_of_tiers(study, turned.intersection(moved))
    said = {(order.a, order.b): order for order in orders}
    for a, b in study.knowledge.required:
        if (b, a) in said:
            raise InputError(
                f"That goes against the rule that {study.label(a)} must cause {study.label(b)}. "
                "Remove it first, under Edit › Required and forbidden arrows."
            )
    against = (
        answer
        for answer in _by(expert, study, study.log)
        # "Neither affects the other" holds along with either order.
        if answer.scope is Scope.PAIR and answer.claim is not Claim.NEITHER
        if any(
            ends in said and contradict(said[ends], answer)
            for ends in ((answer.a, answer.b), (answer.b, answer.a))
        )
    )
    return _without(study, against)
