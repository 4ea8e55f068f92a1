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
LEAST_MISSED, LEAST_EARLIER = 2, 4
"""A variable's first card lists so many of the likeliest causes that the graph lacks. It goes
further down the list for those that are known to be earlier, since fewer of them are idle."""
MOST_MISSED, LEAST_CHANCE = 6, 0.1
"""Any card adds up to so many that have at least this chance."""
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
    was found and then `dropped` as doubtful is on its variable's first card.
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
            ranked = sorted(lines, key=lambda x: (not x.shown, -(x.chance or 0), x.name))
            first = declined[effect] < ENOUGH_DECLINED
            lines = _worth_listing(
                ranked, _due(effect, ranked, knowledge, dropped) if first else ()
            )
        if lines:
            cards.append(CausesAreKnown(effect, tuple(lines[:MOST_LINES])))
    cards.sort(key=lambda card: (-card.expected_corrections, len(card.candidates)))
    return [
        Assumption(
            card, State.OPEN, CausesQuestion(card.effect, tuple(x.name for x in card.candidates))
        )
        for card in cards
    ]


def _due(
    effect: str, ranked: Sequence[Candidate], knowledge: Knowledge, dropped: Collection[Pair]
) -> set[str]:
    """The missed causes that a first card lists, however unlikely they are."""
    missed = [each.name for each in ranked if not each.shown]
    earlier = (name for name in missed[:LEAST_EARLIER] if not knowledge.allows(effect, name))
    return {*missed[:LEAST_MISSED], *earlier, *(x for x in missed if (x, effect) in dropped)}


def _worth_listing(ranked: Sequence[Candidate], due: Collection[str]) -> list[Candidate]:
    """The unconfirmed causes in the graph, and the likeliest that it lacks. It may be none."""
    shown, missed = [x for x in ranked if x.shown], [x for x in ranked if not x.shown]
    likely = [x for x in missed[:MOST_MISSED] if (x.chance or 0) >= LEAST_CHANCE]
    if shown or due or sum(each.chance or 0 for each in likely) >= WORTH_ANOTHER_CARD:
        return [*shown, *(each for each in missed if each.name in due or each in likely)]
    return []
