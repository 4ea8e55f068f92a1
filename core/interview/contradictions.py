"""Putting a graph's failed tests to the expert, first those that bear on the estimate."""

from collections.abc import Iterable
from dataclasses import replace

from core.independence import GraphCheck, IndependenceTest
from core.interview.interview import Interview
from core.interview.questions import Kind, Question
from core.knowledge.answers import SIDE_CLAIMS, Answer, Claim

MOST_ASKED = 10
"""One missing link fails many tests, so the rest may well be gone once these are answered."""


def confronted(interview: Interview, check: GraphCheck, answers: Iterable[Answer]) -> Interview:
    """A failure that bears on the effect unsettles it, until an expert stands by the graph."""
    said = {answer.pair: answer.claim for answer in answers if answer.claim not in SIDE_CLAIMS}
    standing = [test for test in check.failures if said.get(test.pair) is not Claim.NONE]
    bearing = [test for test in standing if bears_on_effect(interview, test)]
    others = [test for test in standing if not bears_on_effect(interview, test)]

    def questions(tests: list[IndependenceTest], *, asked: bool) -> list[Question]:
        chosen = [test for test in tests if (test.pair in said) == asked][:MOST_ASKED]
        return [Question(Kind.LINK, test.pair, failure=test) for test in chosen]

    return replace(
        interview,
        check=check,
        contradictions=tuple(bearing),
        questions=(
            *questions(bearing, asked=False),
            *interview.questions,
            *questions(others, asked=False),
        ),
        unanswered=(*questions(bearing, asked=True), *interview.unanswered),
        settled=interview.settled and not bearing,
    )


def bears_on_effect(interview: Interview, test: IndependenceTest) -> bool:
    """Whether one of the two may cause what the estimate uses, and neither follows from Y.

    It would not do to ask whether the one missing link spoils the estimate. Two may do so together,
    when neither does alone.
    """
    if interview.query is None:
        return False
    graph, (x, y) = interview.state.graph, interview.query
    used = [name for each in interview.estimands for name in each.uses if name in graph.index]
    causes = graph.possible_ancestors(graph.bits([x, y, *used]))
    ends = graph.bits(test.pair)
    return bool(ends & causes) and not ends & graph.descendants(y) & ~causes
