"""Who stands behind each assumption and each arrow, for the report's tables."""

from collections.abc import Iterable
from typing import NamedTuple

from app.reporting.phrases.answers import CONFIDENCES
from app.reporting.phrases.assumptions import statement
from app.study import Study
from core.errors import listed
from core.graph import pair
from core.identification.estimand import Instrument
from core.interview.assumptions import (
    Assumption,
    Assumptions,
    Caveat,
    GraphFits,
    GraphIsRight,
    PlainDesign,
    RouteHolds,
    Sorted,
    SplitHolds,
    State,
)
from core.knowledge.answers import Answer, Claim

_STATES = {
    State.MET: "Met",
    State.OPEN: "Open",
    State.DISPUTED: "Disputed",
    State.UNKNOWABLE: "No table can tell",
}
_MOST_OPEN = 8


class Vouched(NamedTuple):
    statement: str
    state: str = ""
    who: str = ""


def vouched(assumptions: Assumptions, study: Study) -> list[Vouched]:
    """The estimator's caveats are left to the warnings, and a long tail of open ones is counted."""
    tail = assumptions.unmet[_MOST_OPEN:]
    rows = [
        Vouched(statement(each, study.label), _STATES[each.state], _who(each, study))
        for each in assumptions
        if each not in tail and not isinstance(each.premise, Caveat)
    ]
    return rows + [Vouched(f"And {len(tail):,} less pressing.", "Open", "Nobody")] * bool(tail)


def signatures(answers: Iterable[Answer]) -> str:
    """Each expert, with how sure they were of the least sure of these answers."""
    least: dict[str, float] = {}
    for answer in answers:
        least[answer.expert] = min(answer.confidence, least.get(answer.expert, 1))
    return listed(
        f"{expert or 'An unnamed expert'} ({CONFIDENCES.get(sure, f'{sure:.0%} sure').lower()})"
        for expert, sure in least.items()
    )


def _who(assumption: Assumption, study: Study) -> str:
    if isinstance(assumption.premise, GraphIsRight):
        return "Whoever made the graph" if study.has_own_graph else "The analyst"
    if assumption.state is not State.MET:
        return "Asked, but not known" if assumption.set_aside else "Nobody"
    if isinstance(assumption.premise, PlainDesign):
        return "The analyst"
    answers = _answers_behind(assumption, study)
    if answers is None:
        return "Checked by calculation"
    return signatures(answers) or "The analyst's own graph or rules"


def _answers_behind(assumption: Assumption, study: Study) -> list[Answer] | None:
    """None for a premise that is met by a check, and not by somebody's word."""
    said = study.agreed
    match assumption.premise:
        case Sorted(names, _, anchor):
            pairs = {pair(name, anchor) for name in names}
            direct = [x for x in said if x.pair in pairs and x.claim is not Claim.UNKNOWN]
            return direct + [x for x in said if x.claim is Claim.RANDOMISED and x.a == anchor]
        case RouteHolds(Instrument(node), query):
            return [x for x in said if x.pair == pair(node, query.y)]
        case RouteHolds(_, query):
            denials = [x for x in said if x.claim is Claim.UNCONFOUNDED and x.pair == pair(*query)]
            return denials + [x for x in said if x.claim is Claim.RANDOMISED and x.a == query.x]
        case GraphFits(test):
            return [x for x in said if x.pair == test.pair]
        case SplitHolds(names=names):
            return [x for x in said if x.claim is Claim.UNCONFOUNDED and {*x.names} == {*names}]
        case _:
            return None
