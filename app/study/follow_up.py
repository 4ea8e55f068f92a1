"""Making the outcome a time to an event, whose two columns are then one variable."""

from collections.abc import Iterable
from dataclasses import replace

from app.study.model import Study
from core.effects import TimeToEvent
from core.effects.options import event_of
from core.effects.outcome import usual_horizon
from core.errors import InputError
from core.graph import Edge, Graph, pair
from core.graph.equivalence import find_cycle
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
    return _merged(_passed_on(study, time), time).with_options(replace(options, outcome=outcome))


def _passed_on(study: Study, time: str) -> Study:
    """That the cause came before the time was said of the event, which Y now stands for."""
    x, y = study.require_query()
    said = [a for a in study.answers if (a.a, a.b) == (x, time) and time in study.variables]
    if not (said := [each for each in said if each.claim in (Claim.BEFORE, Claim.CAUSES)]):
        return study
    study = study.withdrawing(*said, *(each for each in study.answers if each.pair == pair(x, y)))
    return study.answered(*(replace(each, b=y) for each in said))


def _merged(study: Study, time: str) -> Study:
    """In the user's own graph, Y takes over the edges of the time's node."""
    if not (start := study.given) or time not in start.graph.index:
        return study
    y = study.require_query().y

    def moved(edges: Iterable[Edge]) -> Graph:
        ends = ((y if a == time else a, mark, y if b == time else b) for a, mark, b in edges)
        nodes = (y if name == time else name for name in start.graph.nodes)
        return Graph.of(((a, mark, b) for a, mark, b in ends if a != b), nodes)

    if find_cycle(graph := moved(start.graph.edges)):
        raise InputError(f"{time} and {y} are one variable, so no other can lie between them.")
    return replace(study, given=replace(start, graph=graph, given=moved(start.given).edges))
