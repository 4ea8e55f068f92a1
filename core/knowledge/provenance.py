"""Who stands behind each edge of a graph. The canvas, the report and the exports all ask here.

An edge makes two claims: that there is a link, and which way it points. Order and Meek's rules can
confirm the second, and never the first.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from enum import StrEnum
from typing import NamedTuple

from core.graph import Edge, Graph, Mark, Pair, pair
from core.knowledge.answers import Answer, Claim, Relation
from core.knowledge.arrows import Arrows
from core.knowledge.constraints import Knowledge


class EdgeSource(StrEnum):
    EXPERT = "expert"
    """An answer states this very edge."""
    GIVEN = "given"
    """The user's own graph has it, or the knowledge requires it."""
    IMPLIED = "implied"
    """The link is taken to be there, and its direction follows from what was said."""
    DATA = "data"
    """The link, or its direction, rests on the table alone."""


class Provenance(NamedTuple):
    source: EdgeSource
    confirmed: bool
    """Whether a person vouches for the link, and its direction rests on no data or guess."""


def provenance(
    graph: Graph,
    answers: Iterable[Answer],
    knowledge: Knowledge,
    given: Collection[Edge] = (),
    forced: Collection[Edge] = (),
    *,
    trusted: bool = False,
) -> dict[Edge, Provenance]:
    """`given` has the edges of the user's own graph, and `forced` the arrows that rules directed.

    If the graph is `trusted`, learned links are taken to be there, though they stay unconfirmed.
    """
    said: dict[Pair, list[Answer]] = defaultdict(list)
    for answer in answers:
        said[answer.pair].append(answer)
    own = {*given, *(Edge(a, Mark.DIRECTED, b) for a, b in knowledge.required)}
    own_links = {edge.pair for edge in own}

    def of(edge: Edge) -> Provenance:
        answers, has_way = said[edge.pair], edge.mark is not Mark.UNDIRECTED
        if claims := {answer.claim for answer in answers if edge in stated_by(answer)}:
            return Provenance(EdgeSource.EXPERT, has_way and claims != {Claim.MAY_CAUSE})
        if edge in own:
            return Provenance(EdgeSource.GIVEN, has_way)
        linked = edge.pair in own_links or any(x.claim is Claim.LINKED for x in answers)
        if not has_way:
            return Provenance(EdgeSource.GIVEN if linked else EdgeSource.DATA, False)
        left = relations_left(edge.a, edge.b, answers, knowledge)
        directed = edge in forced or (edge.mark is Mark.DIRECTED and Relation.BACKWARD not in left)
        if directed and (linked or trusted):
            return Provenance(EdgeSource.IMPLIED, linked)
        return Provenance(EdgeSource.DATA, False)

    return {edge: of(edge) for edge in graph.edges}


class Coverage(NamedTuple):
    confirmed: int
    edges: int
    unchecked: int
    """The pairs with no edge, where nothing that was said rules an arrow out."""


def coverage(graph: Graph, sources: Mapping[Edge, Provenance], knowledge: Knowledge) -> Coverage:
    """`knowledge` holds what the answers rule out."""
    unspoken = {pair(*arrow) for arrow in open_arrows(graph, sources, knowledge)}
    absent = unspoken - {edge.pair for edge in graph.edges}
    return Coverage(sum(each.confirmed for each in sources.values()), len(sources), len(absent))


def open_arrows(
    graph: Graph, sources: Mapping[Edge, Provenance], knowledge: Knowledge
) -> list[Pair]:
    """Each (cause, effect) that is neither confirmed nor ruled out, as by closing a loop."""
    confirmed, closed = Arrows(graph.nodes, knowledge.among(graph.nodes).order), set[Pair]()
    for edge in (edge for edge, each in sources.items() if each.confirmed):
        closed.add(edge.pair)
        if edge.mark is Mark.DIRECTED:
            confirmed.add(edge)
    return [x for x in confirmed.possible() if knowledge.allows(*x) and pair(*x) not in closed]


def stated_by(answer: Answer) -> tuple[Edge, ...]:
    """The edges that an answer asserts."""
    marks = {
        Claim.CAUSES: [Mark.DIRECTED],
        Claim.MAY_CAUSE: [Mark.DIRECTED],
        Claim.CAUSES_CONFOUNDED: [Mark.DIRECTED, Mark.BIDIRECTED],
        Claim.HIDDEN: [Mark.BIDIRECTED],
        Claim.LINKED: [Mark.UNDIRECTED],
    }
    return tuple(Edge.of(answer.a, mark, answer.b) for mark in marks.get(answer.claim, ()))


def relations_left(
    a: str, b: str, answers: Iterable[Answer], knowledge: Knowledge
) -> frozenset[Relation]:
    """Those of (a, b) that the knowledge and the answers allow."""
    own = (answer.relations_from(a) for answer in answers if answer.pair == pair(a, b))
    return knowledge.relations(a, b).intersection(*own)
