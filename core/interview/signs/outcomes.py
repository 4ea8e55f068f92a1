"""Signs that some outcomes were not seen in full: follow-up ended, or a limit was reached."""

import re
from collections.abc import Iterator

import numpy as np

from core.effects import EffectOptions, TimeToEvent
from core.effects.design import Pattern
from core.effects.outcome import usual_horizon
from core.identification import Query
from core.interview.signs.sign import Sign, Timed
from core.tables import Column, Kind, Table

_DURATION = re.compile(
    r"\b([a-z]{0,3}time|days?|weeks?|months?|years|duration|tenure|length|los|tte|os|pfs|dfs|fu"
    r"|surv\w*|follow\w*|spell|t)\b"
)
_FOLLOW_UP = re.compile(r"^(time|duration)$|\b(futime|tte|surv(iv|time)\w*|follow ?up|time to)\b")
_UNIT_OF_TIME = re.compile("days|weeks|months|years|t")
_STATUS = re.compile(
    r"\b(f?stat(us)?|events?|cens\w*|cnsr|death|dead|died|deceased|alive|relapsed?|recur\w*"
    r"|fail\w*|churn\w*|delta|observed|progress\w*)\b"
)
_CENSORING = re.compile(r"\b(censor\w*|cnsr|alive)\b")
_OF_A_PERSON = re.compile(r"\b(age|educ\w*|school\w*|exper\w*|marital|smok\w*|employment|birth)\b")
_MOST_ENDINGS = 4
_LEAST_TIMES = 8
_MOST_REPLIES = 4
_CHANCE = 1e-6
"""That all who were followed longest would end alike, if the status had nothing to do with it."""


def signs(table: Table, query: Query, options: EffectOptions) -> Iterator[Sign]:
    y = table[query.y]
    if isinstance(options.outcome, TimeToEvent):
        if len(y.distinct) > 2:
            yield Sign.beyond_us(Pattern.COMPETING, y.name)
    elif pairs := _followed(table, query, options):
        replies = tuple(each for status, time in pairs for each in _readings(status, time))
        names = tuple(column.name for column in pairs[0])
        yield Sign(Pattern.FOLLOW_UP, names, replies[:_MOST_REPLIES])
    for column in y, table[query.x]:
        if column.limits:
            yield Sign.beyond_us(Pattern.LIMIT, column.name, value=column.limits[0].value)
            return


def _followed(table: Table, query: Query, options: EffectOptions) -> list[tuple[Column, Column]]:
    """Each status and time that look like a pair, with Y as one. Neighbours come first."""
    y, place = table[query.y], table.names.index
    others = [c for c in table.used if c.name not in (*query, *options.reserved)]
    side = -0.1 if _could_be_status(y) else 0.1  # A time mostly stands just before its status.
    others.sort(key=lambda column: abs(place(column.name) - place(y.name) - side))
    if _could_be_status(y):
        pairs = [(y, other) for other in others if _could_be_time(other)]
    else:
        pairs = [(other, y) for other in others if _could_be_time(y) and _could_be_status(other)]
    return [
        (status, time)
        for status, time in pairs
        if _belong_together(status, time, y, beside=abs(place(status.name) - place(time.name)) == 1)
    ]


def _could_be_status(column: Column) -> bool:
    return column.kind is not Kind.CONTINUOUS and 2 <= len(column.distinct) <= _MOST_ENDINGS


def _could_be_time(column: Column) -> bool:
    if column.kind is not Kind.CONTINUOUS or column.dates or np.nanmin(column.values) < 0:
        return False
    return len(column.distinct) >= _LEAST_TIMES


def _belong_together(status: Column, time: Column, y: Column, *, beside: bool) -> bool:
    ending, length = _words(status), _words(time)
    if _OF_A_PERSON.search(f"{ending} {length}"):
        return False
    if _CENSORING.search(ending) and beside and time is y:
        return True
    if status is y and beside and _UNIT_OF_TIME.fullmatch(length):
        return True
    named = _STATUS.search(ending) and _DURATION.search(length)
    return bool(named or (status is y and _FOLLOW_UP.search(length)) or _cut_off(status, time))


def _words(column: Column) -> str:
    return re.sub(r"[\W_\d]+|(?<=[a-z])(?=[A-Z])", " ", column.name).strip().lower()


def _cut_off(status: Column, time: Column) -> bool:
    """Whether one status all but marks the longest time, as when a study ends for everyone."""
    last = status.values[time.values == time.distinct[-1]]
    if len(last) < 2 or len(time.distinct) < 2 * _LEAST_TIMES or np.ptp(last) != 0:
        return False
    same = status.values == last[0]
    return bool(same.mean() ** len(last) < _CHANCE and 2 * len(last) > same.sum())


def _readings(status: Column, time: Column) -> Iterator[Timed]:
    """With each value as the event, the likelier first."""
    values = status.distinct if _CENSORING.search(_words(status)) else status.distinct[::-1]
    for value in values:
        yield Timed(status.name, time.name, status.text(value), usual_horizon(time))
