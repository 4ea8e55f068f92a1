"""All that people have said, as the Bayesian workspace weighs it, and what it can't accept."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import combinations, permutations

from app.study import Origin, Study
from core.graph import Graph, Mark
from core.graph.equivalence import extend
from core.graph.projection import project
from core.knowledge.answers import SIDE_CLAIMS, Answer, Claim, Relation, relation_in
from core.knowledge.disputes import contradictions

GRAPH = "the study's graph"
"""The expert to whom an imported or drawn graph's answers are put down."""
OVERRULED = 0.2
"""An answer is pointed out if, even once given, it is less likely than this."""


def testimony(study: Study, nodes: Sequence[str]) -> tuple[Answer, ...]:
    """The answers, and the user's own graph on the pairs of `nodes` that they leave unsaid."""
    # That an arrow can't be ruled out is no evidence for it.
    answers = [x for x in study.statements if x.claim is not Claim.MAY_CAUSE]
    spoken = {x.pair for x in study.statements if x.claim not in (*SIDE_CLAIMS, Claim.UNKNOWN)}
    return (*(x for x in _of_graph(study, nodes) if x.pair not in spoken), *answers)


def _of_graph(study: Study, nodes: Sequence[str]) -> Iterator[Answer]:
    """A missing link is as much its author's claim as an arrow is."""
    if study.given is None or study.given.origin is Origin.LEARNED:
        return
    drawn = study.given.graph
    lines = {edge.pair for edge in drawn.marked(Mark.UNDIRECTED)}
    graph = project(extend(drawn)[0], set(drawn.nodes) - set(nodes))
    for ends in combinations(sorted(graph.nodes), 2):
        a, b = ends[::-1] if graph.leads_to(ends[1], ends[0]) else ends
        claim = Claim.LINKED if ends in lines else _claim(graph, a, b)
        yield Answer(a, claim, b, study.settings.graph_confidence, GRAPH)


def _claim(graph: Graph, a: str, b: str) -> Claim:
    """`b` is no ancestor of `a`."""
    if graph.spouses[graph.index[a]] & graph.bits([b]):
        return Claim.CAUSES_CONFOUNDED if graph.leads_to(a, b) else Claim.HIDDEN
    return Claim.CAUSES if relation_in(graph, a, b) is Relation.FORWARD else Claim.NONE


class Ground(Enum):
    ANSWERS = auto()
    """They can't all hold."""
    KNOWLEDGE = auto()
    DATA = auto()
    """It shows something else."""
    UNSEEN = auto()
    """The data shows no link, which leaves room for a faint one."""


@dataclass(frozen=True)
class Objection:
    ground: Ground
    answers: tuple[Answer, ...]


def objections(
    study: Study, credences: Mapping[Answer, float], unlinked: Mapping[Answer, float]
) -> list[Objection]:
    """`unlinked` is the chance, by the data, that an answer's pair has no link."""
    found = [Objection(Ground.ANSWERS, clash) for clash in contradictions(study.statements)]
    found += [Objection(Ground.ANSWERS, clash) for clash in _not_ancestral(study.statements)]
    named = {answer for objection in found for answer in objection.answers}
    # The data shows a confounded arrow as further arrows into its head.
    heads = {answer.b for answer in credences if answer.claim is Claim.CAUSES_CONFOUNDED}
    for answer, chance in credences.items():
        explained = answer.claim is Claim.NONE and heads & set(answer.pair)
        if chance >= OVERRULED or answer in named or explained:
            continue
        if not study.certainties.admits(answer):
            ground = Ground.KNOWLEDGE
        elif Relation.NONE not in answer.relations and unlinked[answer] > 0.5:
            ground = Ground.UNSEEN
        else:
            ground = Ground.DATA
        found.append(Objection(ground, (answer,)))
    return found


def _not_ancestral(answers: Sequence[Answer]) -> Iterator[tuple[Answer, ...]]:
    """Each answer that neither of two causes the other, with the arrows by which one does."""
    arrows = [x for x in answers if x.relations == {Relation.FORWARD}]
    for answer in (x for x in answers if x.claim is Claim.HIDDEN):
        others = [arrow for arrow in arrows if arrow.pair != answer.pair]
        graph = Graph.of(((x.a, Mark.DIRECTED, x.b) for x in others), answer.pair)
        for start, end in permutations(answer.pair):
            between = graph.between(start, end)
            if path := [arrow for arrow in others if between >= set(arrow.pair)]:
                yield *path, answer
