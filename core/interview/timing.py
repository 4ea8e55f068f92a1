"""Which variables came before the cause: as people have said it, and as the graph guesses.

Without hidden causes, any set that holds X's parents and none of its descendants is valid. So this
is all that must be known of a variable, whatever links the data has found or missed.
"""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from core.graph import Graph, Mark, Pair
from core.graph.bits import reach
from core.identification import Query
from core.knowledge.answers import Answer, Claim
from core.knowledge.constraints import Knowledge

_ARROWS = Claim.CAUSES, Claim.CAUSES_CONFOUNDED


class Timing(StrEnum):
    EARLIER = "earlier"
    """X does not cause it, so it is safe to adjust for."""
    LATER = "later"
    """It does not cause X, so it is safe to leave out, and may be harmful to adjust for."""

    @property
    def opposite(self) -> "Timing":
        return Timing.LATER if self is Timing.EARLIER else Timing.EARLIER

    def ordered(self, variable: str, anchor: str) -> Pair:
        """The two, with the one that came first in front."""
        return (variable, anchor) if self is Timing.EARLIER else (anchor, variable)


class Placing(NamedTuple):
    """A variable's timing, with what was said of it directly."""

    variable: str
    timing: Timing
    answer: Answer
    """The last that gave it."""
    opposed: Answer | None
    """The last of the same expert's that gave the opposite."""
    lead: int
    """How many more times it was given than its opposite."""


def vouched_timing(
    names: Iterable[str], x: str, knowledge: Knowledge, answers: Iterable[Answer]
) -> dict[str, Timing]:
    """What follows from the knowledge and the answers alone, with no help from the data."""
    answers = tuple(answers)
    knowledge = knowledge.told(answers)
    arrows = [*knowledge.required, *((a.a, a.b) for a in answers if a.claim in _ARROWS)]
    graph = Graph.of(((a, Mark.DIRECTED, b) for a, b in arrows), (x, *names, *knowledge.names))
    causes, effects = set(graph.names(graph.ancestors(x))), set(graph.names(graph.descendants(x)))

    earlier = causes | set(knowledge.randomised)
    earlier |= {a for a, b in knowledge.order if b in causes}
    # A hidden cause denies an arrow between its two ends, but not a path that has been stated.
    tied = {n for a in answers if a.claim is Claim.HIDDEN and x in a.pair for n in a.pair}
    earlier |= tied - (effects - {x})
    later = effects | {b for a, b in knowledge.order if a in effects}
    # What was said of a variable and X outweighs what follows from other answers, which may slip.
    placed_later = {b for a, b in knowledge.order if a == x and (b, x) not in knowledge.order}
    placed_later -= {*knowledge.randomised, *tied, *(a for a, b in arrows if b == x)}
    # If X doesn't cause a variable, it causes none of its causes. The same goes the other way.
    earlier = set(graph.names(reach(graph.bits(earlier & set(graph.nodes)), graph.parents)))
    later = set(graph.names(reach(graph.bits(later), graph.children)))
    timing = dict.fromkeys(later, Timing.LATER) | dict.fromkeys(
        earlier - placed_later, Timing.EARLIER
    )
    return {name: timing[name] for name in graph.nodes if name in timing and name != x}


def guessed_later(graph: Graph, query: Query) -> set[str]:
    """The variables that may follow from X or Y by the graph, taking X to come before Y."""
    onward = [down | level for down, level in zip(graph.children, graph.neighbours, strict=True)]
    upstream = graph.ancestors(query.x) & ~graph.descendants(query.y)
    return set(graph.names(reach(graph.bits(query), onward, ~upstream))) - set(query)
