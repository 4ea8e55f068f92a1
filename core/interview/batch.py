"""The questions for an expert who answers them all at once, so that none can wait on another.

An interview asks about whatever the estimate rests on now. A batch must also hold what it would
come to rest on, so it is tried on imagined experts, and grows until it leaves them nothing to add.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from core.graph import pair
from core.interview.interview import Interview
from core.interview.questions import Kind, Question
from core.interview.screening import Regression
from core.interview.stakes import weigh
from core.interview.timing import Timing, guessed_later

MOST_QUESTIONS = 25
"""For one analysis. A longer form is unlikely to come back."""
_EXPERTS = 24
_MOST_DISSENT = 0.6
"""The imagined experts range from those who agree with the graph to those who differ so often."""
_DRIFT = 0.5
"""The graph is learned again under the answers. Its new guesses differ half as often as they do."""


def batch(
    interview: Interview, regression: Regression | None, rng: np.random.Generator
) -> list[Question]:
    """Best first. What one expert could not say is asked again, since another may know."""
    waiting = (*interview.questions, *interview.unanswered)
    if interview.query is None or interview.settled:
        return list(waiting[:MOST_QUESTIONS])
    # Other links are only ranked in the hope of orienting several that block. A batch has them all.
    ranked = {link.pair for link in interview.ranking.questions}
    paths = interview.verdict.blocking_paths if interview.verdict else ()
    blocking = {pair(*path[:2]) for path in paths}
    questions = [q for q in waiting if q.pair in blocking or q.pair not in ranked or q.stake]
    if interview.stakes and regression and not interview.instrument:
        questions = _on_order(interview, questions, ranked, regression, rng)
    return questions[:MOST_QUESTIONS]


def _on_order(
    interview: Interview,
    questions: Sequence[Question],
    ranked: Collection[tuple[str, str]],
    regression: Regression,
    rng: np.random.Generator,
) -> list[Question]:
    """On a graph in doubt, a link may be gone by the time that it is answered. An order stays."""
    assert interview.query is not None
    x, y = interview.query
    graph = interview.state.graph
    at_stake = [q for q in questions if x in q.pair and (q.kind is Kind.ORDER or q.pair in ranked)]
    names = [y] if interview.may_be_zero else []
    names += [name for question in at_stake for name in question.pair if name != x]
    # A link at X that has its direction from the data may lose it when the graph is learned again.
    names += graph.names(graph.adjacent[graph.index[x]])
    asked = [name for name in dict.fromkeys(names) if name not in interview.timing]
    later = guessed_later(graph, interview.query)
    asked = _closed(asked, regression, interview.timing, later, rng)
    covered = {pair(name, x) for name in asked}
    others = [question for question in questions if pair(*question.pair) not in covered]
    return [*(Question(Kind.ORDER, (name, x)) for name in asked), *others]


def _closed(
    asked: list[str],
    regression: Regression,
    vouched: Mapping[str, Timing],
    later: set[str],
    rng: np.random.Generator,
) -> list[str]:
    """With the variables that the estimate might rest on once these have been answered."""
    unknown = [name for name in regression.blocks if name not in vouched]

    def differing(chance: float) -> set[str]:
        return later ^ {name for name in unknown if rng.random() < chance}

    def left_open(said_later: set[str], guessed: set[str]) -> list[str]:
        said = {name: Timing.LATER if name in said_later else Timing.EARLIER for name in asked}
        stakes = weigh(regression, {**said, **vouched}, guessed)
        return [stake.variable for stake in stakes.open] if stakes else []

    dissents = np.linspace(0, _MOST_DISSENT, _EXPERTS)
    experts = [(differing(chance), differing(_DRIFT * chance)) for chance in dissents]
    while len(asked) < MOST_QUESTIONS:
        needs = Counter(name for expert in experts for name in left_open(*expert))
        if not needs:
            break
        asked = [*asked, *(name for name, _ in needs.most_common())]
    return asked
