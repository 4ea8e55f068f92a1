"""The interview without a query: first the open links, and then the checklists."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from core.discovery import Remarks
from core.discovery.computed import with_formulas
from core.graph import Edge, Mark, Pair
from core.interview.assumptions import (
    ArrowsAgree,
    Assumption,
    Assumptions,
    CausesAreKnown,
    GraphIsRight,
    LinkIsKnown,
    State,
)
from core.interview.checklists import Chances, checklists
from core.interview.formulas import open_formulas
from core.interview.interview import Interview
from core.interview.questions import LinkQuestion
from core.interview.ranking import rank_whole_graph
from core.knowledge.answers import Answer
from core.knowledge.constraints import Knowledge
from core.knowledge.loops import Loop
from core.knowledge.orientation import Orientation, Source
from core.knowledge.provenance import Provenance, coverage


def orienting(state: Orientation, unknown: Collection[Pair] = ()) -> Interview:
    """The paper's method: the graph is taken to be right, and the aim is to orient every link."""
    ranking = rank_whole_graph(state.graph, state.set_aside)
    lines = {edge.pair for edge in state.graph.marked(Mark.UNDIRECTED)}
    guesses = (edge.pair for edge, why in state.reasons.items() if why.source is Source.GUESS)
    assumptions = [
        *(_open_link(ends, ends in unknown) for ends in guesses),
        *(_open_link(link.pair, False) for link in ranking.questions),
        *(_open_link(ends, True) for ends in sorted(state.set_aside & lines)),
        Assumption(GraphIsRight(), State.UNKNOWABLE),
    ]
    return Interview(state, Assumptions(assumptions), ranking, unknown=unknown)


def review(
    state: Orientation,
    sources: Mapping[Edge, Provenance],
    knowledge: Knowledge,
    answers: Sequence[Answer],
    unknown: Collection[Pair],
    loops: Sequence[Loop],
    repeated: Collection[Answer],
    chances: Chances | None,
    remarks: Remarks,
) -> Interview:
    """The aim is that an expert vouches for every link, and for the likeliest absences.

    `repeated` has the answers that were given again when the expert was asked to think twice.
    """
    links = orienting(state, unknown)
    closed = {*unknown, *(loop.closing.pair for loop in loops)}
    tied = with_formulas(knowledge, remarks.formulas, state.graph.nodes)
    assumptions = [
        *(_reconsidered(loop, repeated) for loop in loops),
        *open_formulas(remarks.formulas, knowledge, unknown),
        *links.assumptions.unmet,
        *checklists(state.graph, sources, tied, answers, closed, chances, remarks.dropped),
    ]
    assumptions += _left_unconfirmed(sources, Assumptions(assumptions), closed)
    covered = coverage(state.graph, sources, knowledge)
    return replace(links, assumptions=Assumptions(dict.fromkeys(assumptions)), coverage=covered)


def _open_link(ends: Pair, set_aside: bool) -> Assumption:
    return Assumption(LinkIsKnown(ends), State.OPEN, LinkQuestion(ends), set_aside)


def _reconsidered(loop: Loop, repeated: Collection[Answer]) -> Assumption:
    """Each of its arrows is put to the expert once more, the least sure first."""
    latest_first = sorted([loop.closing, *loop.earlier[::-1]], key=lambda each: each.confidence)
    asked = next((each for each in latest_first if each not in repeated), None)
    question = LinkQuestion((asked or loop.closing).pair)
    return Assumption(ArrowsAgree(loop), State.DISPUTED, question, set_aside=asked is None)


def _left_unconfirmed(
    sources: Mapping[Edge, Provenance], raised: Assumptions, closed: Collection[Pair]
) -> Iterator[Assumption]:
    """The edges that the experts were not sure of, and any that no card is going to list."""
    listed = {card.effect for card in raised.premises(CausesAreKnown)}
    asked = {link.pair for link in raised.premises(LinkIsKnown)}
    for edge, (_, confirmed) in sources.items():
        waiting = edge.pair not in closed and edge.b in listed
        if not (confirmed or waiting or edge.pair in asked):
            yield _open_link(edge.pair, edge.pair in closed)
