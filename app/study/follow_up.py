"""Making the outcome a time to an event, whose two columns are then one variable."""

from dataclasses import replace

from app.study.model import Study
from core.effects import TimeToEvent
from core.effects.options import event_of
from core.effects.outcome import usual_horizon
from core.errors import InputError
from core.graph import pair
from core.knowledge.answers import Claim


def with_follow_up(study: Study, time: str, horizon: float | None = None) -> Study:
    """Y says how follow-up ended, and `time` when. The event is the one that is chosen already."""
    table, (x, y), options = study.require_table(), study.require_query(), study.options
    if time in (x, y):
        raise InputError(
            f"{time} can't be both in the query and the time. The outcome is the column that says "
            "whether the event had happened."
        )
    if (event := event_of(table[y], options)) is None:
        raise InputError(f"Choose which value of {y} is the event.")
    horizon = usual_horizon(table[time]) if horizon is None else horizon
    outcome = TimeToEvent(event, time, horizon, options.outcome.scale)
    return _passed_on(study, time).with_options(replace(options, outcome=outcome))


def _passed_on(study: Study, time: str) -> Study:
    """That the cause came before the time was said of the event, which Y now stands for."""
    x, y = study.require_query()
    said = [a for a in study.answers if (a.a, a.b) == (x, time) and time in study.variables]
    if not (said := [each for each in said if each.claim in (Claim.BEFORE, Claim.CAUSES)]):
        return study
    study = study.withdrawing(*said, *(each for each in study.answers if each.pair == pair(x, y)))
    return study.answered(*(replace(each, b=y) for each in said))
