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
LEAST_MISSED, MOST_MISSED = 4, 6
"""Of the causes that the graph lacks, a variable's first card lists between so many."""
LEAST_CHANCE = 0.06
"""That of a line which is worth reading, once the card is put anyway."""
ENOUGH_DECLINED = 2
"""Once so many of its candidates went unticked, a variable has had its first card."""
WORTH_ANOTHER_CARD = 0.5
"""In expected corrections."""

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
    was found and then `dropped` as doubtful is on its variable's card.
    """
    declined = Counter(x.b for x in answers if x.claim in (Claim.CANNOT_CAUSE, Claim.UNKNOWN))
    asked_apart = {*unknown, *(line.pair for line in graph.marked(Mark.UNDIRECTED))}
    possible, cards = defaultdict[str, list[str]](list), []
    for cause, effect in open_arrows(graph, sources, knowledge):
        if pair(cause, effect) not in asked_apart:
            possible[effect].append(cause)
    for effect in filter(possible.get, graph.nodes):
        shown, names = graph.names(graph.parents[graph.index[effect]]), possible[effect]
        likely = chances(effect, names) if chances else {}
        lines = [Candidate(name, name in shown, likely.get(name)) for name in names]
        if chances:
            doubted = {cause for cause, other in dropped if other == effect}
            lines = _worth_listing(lines, doubted, first=declined[effect] < ENOUGH_DECLINED)
        if lines:
            cards.append(CausesAreKnown(effect, tuple(lines[:MOST_LINES])))
    cards.sort(key=lambda card: (-card.expected_corrections, len(card.candidates)))
    return [
        Assumption(
            card, State.OPEN, CausesQuestion(card.effect, tuple(x.name for x in card.candidates))
        )
        for card in cards
    ]


def _worth_listing(
    candidates: list[Candidate], doubted: Collection[str], *, first: bool
) -> list[Candidate]:
    """The unconfirmed causes in the graph, and the likeliest that it lacks. It may be none."""
    ranked = sorted(candidates, key=lambda each: (-(each.chance or 0), each.name))
    shown, missed = [x for x in ranked if x.shown], [x for x in ranked if not x.shown]
    listed = [
        each
        for rank, each in enumerate(missed)
        if each.name in doubted
        or rank < LEAST_MISSED * first
        or (rank < MOST_MISSED and (each.chance or 0) >= LEAST_CHANCE)
    ]
    worthwhile = first or shown or sum(each.chance or 0 for each in listed) >= WORTH_ANOTHER_CARD
    return [*shown, *listed] if worthwhile else []
