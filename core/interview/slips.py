"""Catching a slip: an answer on order that matters, and that the table speaks against.

Such an answer is asked for again in other words, until it has been given twice more than its
opposite. The table never overrules the expert.

"Y came first" ends the interview at zero, so it must lead by two, even where the table is silent.
It needs one less if the table bears it out, and one more if the table speaks against it.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from operator import itemgetter

import numpy as np

from core.effects import EffectOptions
from core.effects.preview import subsample
from core.errors import InputError
from core.features import Moments
from core.graph import pair
from core.identification import Query
from core.identification.estimand import BackDoor
from core.interview.assumptions import (
    Assumption,
    Audit,
    Confirmed,
    Doubt,
    RouteHolds,
    State,
    Unopposed,
)
from core.interview.questions import (
    ConfoundingQuestion,
    LinkQuestion,
    OrderQuestion,
    RepeatQuestion,
)
from core.interview.stakes import Stakes, shift
from core.interview.timing import Placing, Timing, vouched_timing
from core.knowledge.answers import ORDERS, Answer, Claim, Scope
from core.knowledge.constraints import Knowledge
from core.knowledge.log import contradict
from core.tables import Table

_MATTERS = 1.0
"""In standard errors. A bias of that size takes a 95% interval's coverage to 83%."""
_CONFIRMED = 2
"""An answer that leads its opposite by so many is taken as meant."""
_MOST_VARIABLES, _MOST_ROWS, _EFFORT = 25, 20_000, 0.1
"""Of the search that weighs an answer. It runs once for each, and must be quick."""


def doubts(
    query: Query,
    timing: Mapping[str, Timing],
    history: Sequence[Answer],
    stakes: Stakes,
    fixing: Sequence[str],
) -> Iterator[Assumption]:
    """`history` has all that was said and not withdrawn, and `fixing` what nearly fixes Y."""
    to_weigh = []
    for name, when in timing.items():
        otherwise = stakes.otherwise.get(name)
        matters = name in stakes.otherwise and shift(stakes.fit, otherwise) > _MATTERS
        fixes = name in fixing and name in stakes.otherwise and when is Timing.EARLIER
        if not (name == query.y or matters or fixes):
            continue
        placing = _placing(name, when, query.x, history)
        ends = name == query.y and when is Timing.EARLIER
        if not placing or placing.lead >= _CONFIRMED + ends or placing.answer.confidence == 1:
            continue
        if fixes:
            yield _asked_again(Confirmed(placing, query.x, Doubt.FIXES_OUTCOME, otherwise))
        # A wide table has many false links, so it is no match for an order given in bulk.
        elif placing.answer.scope is Scope.PAIR and (name != query.y or ends or placing.lead < 1):
            to_weigh.append((placing, otherwise))
    if to_weigh:
        yield Assumption(Unopposed(tuple(to_weigh), tuple(timing.items())), State.OPEN)


def doubted_confounders(
    x: str, answers: Sequence[Answer], history: Sequence[Answer]
) -> Iterator[Assumption]:
    """That a hidden cause lies behind an arrow out of X can leave no estimate at all."""
    for answer in answers:
        if answer.claim is Claim.CAUSES_CONFOUNDED and answer.a == x and answer.confidence < 1:
            said = Counter(each.claim for each in history if each.pair == answer.pair)
            if said[answer.claim] - said[Claim.UNCONFOUNDED] < _CONFIRMED:
                premise = RouteHolds(BackDoor(), Query(x, answer.b))
                again = RepeatQuestion(ConfoundingQuestion(x, answer.b))
                yield Assumption(premise, State.OPEN, again)


def weigh_answers(table: Table, query: Query, premise: Unopposed, options: EffectOptions) -> Audit:
    """Each answer against its opposite, by the best graph under each, the other answers held.

    The difference in BIC is twice the log of the odds that the table gives the opposite. The answer
    is in doubt where those beat the odds that its confidence gives it.
    """
    from core.discovery.penalties import probing_penalties
    from core.discovery.search import ORDER_PENALTY_SHARE, best_dag, constraints_of

    timing, used = dict(premise.timing), [column.name for column in table.used]
    wanted = [*query, *(placing.variable for placing, _ in premise.placings), *timing, *used]
    names = sorted([name for name in dict.fromkeys(wanted) if name in used][:_MOST_VARIABLES])
    part = subsample(table, query, names, options, _MOST_ROWS)[0]
    try:
        moments = Moments.of_columns([part[name] for name in names])
    except InputError:  # The rows are too few to speak against anything.
        return Audit()
    penalty = ORDER_PENALTY_SHARE * probing_penalties(moments.rows)[0]

    def bic(timing: Mapping[str, Timing]) -> float:
        order = tuple(when.ordered(name, query.x) for name, when in timing.items())
        constraints = constraints_of(moments, Knowledge(before=order))
        return best_dag(moments, constraints, np.random.default_rng(0), _EFFORT, penalty).cost

    as_said, raised = bic(timing), list[tuple[float, Assumption]]()
    for placing, otherwise in premise.placings:
        name, when, sure = placing.variable, placing.timing, placing.answer.confidence
        against, bar = (
            as_said - bic(timing | {name: when.opposite}),
            2 * math.log(sure / (1 - sure)),
        )
        verdict = (against > bar) - (against < -bar)
        if placing.lead < _lead_needed(verdict, when, outcome=name == query.y):
            ends = name == query.y and placing.lead < _CONFIRMED
            doubt = Doubt.ENDS_INTERVIEW if ends else Doubt.TABLE
            raised.append((against, _asked_again(Confirmed(placing, query.x, doubt, otherwise))))
    # One slip can make right answers fit badly too, so only the worst is asked for.
    return Audit((max(raised, key=itemgetter(0))[1],) if raised else ())


def _lead_needed(verdict: int, when: Timing, *, outcome: bool) -> int:
    """The `verdict` is 1 if the table speaks against the answer, −1 if for it, and otherwise 0."""
    if outcome and when is Timing.EARLIER:
        return _CONFIRMED + verdict
    if verdict > 0:
        return _CONFIRMED
    # If its opposite was in doubt, this answer came of asking again, and must do more than tie.
    return int(outcome or verdict < 0)


def _placing(name: str, when: Timing, x: str, history: Sequence[Answer]) -> Placing | None:
    """None where the timing only follows from answers on other pairs."""

    def timing_by(answer: Answer) -> Timing | None:
        if answer.claim is Claim.NEITHER:
            return Timing.EARLIER
        return vouched_timing([name], x, Knowledge(), [answer]).get(name)

    said = [(answer, timing_by(answer)) for answer in history if answer.pair == pair(name, x)]
    agreeing = [answer for answer, timing in said if timing is when]
    if not agreeing:
        return None
    specific = [answer for answer in agreeing if answer.scope is Scope.PAIR]
    last = (specific or agreeing)[-1]
    opposed = [
        answer
        for answer, timing in said
        if timing is when.opposite and answer.scope is Scope.PAIR and answer.expert == last.expert
        if contradict(answer, last)  # X may come first, and only share a hidden cause with it.
    ]
    lead = len(specific) + (len(specific) < len(agreeing)) - len(opposed)
    return Placing(name, when, last, opposed[-1] if opposed else None, lead)


def _asked_again(premise: Confirmed) -> Assumption:
    """As it was first answered, so that the reply takes that answer's place."""
    placing, ends = premise.placing, (premise.placing.variable, premise.anchor)
    first = OrderQuestion(*ends) if placing.answer.claim in ORDERS else LinkQuestion(pair(*ends))
    rivals = (placing.opposed, placing.answer) if placing.opposed else ()
    return Assumption(premise, State.OPEN, RepeatQuestion(first, rivals))
