"""Checklists: "Which of these directly affect V?", for each variable that is worth a card."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence

from core.graph import Edge, Graph, Mark, Pair, pair
from core.interview.assumptions import Assumption, Candidate, CausesAreKnown, State
from core.interview.questions import CausesQuestion
from core.knowledge.answers import Answer, Claim
from core.knowledge.arrows import Arrows
from core.knowledge.constraints import Knowledge
from core.knowledge.provenance import Provenance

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
    cards = []
    for effect, names in possible_causes(graph, sources, knowledge, unknown):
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


def possible_causes(
    graph: Graph,
    sources: Mapping[Edge, Provenance],
    knowledge: Knowledge,
    unknown: Collection[Pair],
) -> Iterator[tuple[str, list[str]]]:
    """Each variable, with those that may directly affect it and that nobody has spoken for.

    A tick on any of them is possible: it closes no cycle with the arrows that are confirmed.
    """
    confirmed = Arrows(graph.nodes, knowledge.order)
    for arrow in graph.marked(Mark.DIRECTED):
        if sources[arrow].confirmed:
            confirmed.add(arrow)
    closed = {*unknown, *(edge.pair for edge in graph.edges if sources[edge].confirmed)}
    for effect in graph.nodes:
        others = (name for name in graph.nodes if name != effect and knowledge.allows(name, effect))
        arrows = (Edge(a, Mark.DIRECTED, effect) for a in others if pair(a, effect) not in closed)
        yield effect, [arrow.a for arrow in arrows if confirmed.allows(arrow)]
