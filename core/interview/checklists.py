"""Checklists: "Which of these directly affect V?", for each variable that is worth a card."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence

from core.graph import Edge, Graph, Mark, Pair, pair
from core.interview.assumptions import Assumption, Candidate, CausesAreKnown, State
from core.interview.questions import CausesQuestion
from core.knowledge.answers import Answer, Claim
from core.knowledge.constraints import Knowledge
from core.knowledge.provenance import Provenance, open_arrows

MOST_LINES = 12
MISSED_LINES = 3

type Chances = Callable[[str, Collection[str]], Mapping[str, float]]
"""From an effect and some candidates to the chance that each is a direct cause of it."""


def checklists(
    graph: Graph,
    sources: Mapping[Edge, Provenance],
    knowledge: Knowledge,
    answers: Sequence[Answer],
    unknown: Collection[Pair],
    chances: Chances | None,
    dropped: Collection[Pair] = (),
) -> list[Assumption]:
    """The likeliest to correct something first. `knowledge` holds what the answers rule out.

    With no table there are no `chances`, and every possible cause is listed in turn. A link that
    was found and then `dropped` as doubtful is always listed.
    """
    declined = Counter(x.b for x in answers if x.claim in (Claim.CANNOT_CAUSE, Claim.UNKNOWN))
    asked_apart = {*unknown, *(line.pair for line in graph.marked(Mark.UNDIRECTED))}
    possible, cards = defaultdict[str, list[str]](list), []
    for cause, effect in open_arrows(graph, sources, knowledge):
        if pair(cause, effect) not in asked_apart:
            possible[effect].append(cause)
    for effect, names in possible.items():
        shown = graph.names(graph.parents[graph.index[effect]])
        likely = chances(effect, names) if chances else {}
        lines = [Candidate(name, name in shown, likely.get(name)) for name in names]
        lines.sort(key=lambda line: (not line.shown, -(line.chance or 0)))
        if chances:
            found = [line for line in lines if line.shown or (line.name, effect) in dropped]
            missed, lines = [line for line in lines if line not in found], found
            lines += [] if declined[effect] else missed[:MISSED_LINES]
        if lines:
            cards.append(CausesAreKnown(effect, tuple(lines[:MOST_LINES])))
    cards.sort(key=lambda card: (-card.expected_corrections, len(card.candidates)))
    return [
        Assumption(
            card, State.OPEN, CausesQuestion(card.effect, tuple(x.name for x in card.candidates))
        )
        for card in cards
    ]
