"""Stated arrows that can't all hold: they close a cycle, or lead from later to earlier."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from core.graph import Edge, Graph, Mark
from core.knowledge.answers import ARROWS, Answer
from core.knowledge.arrows import Arrows
from core.knowledge.constraints import Knowledge


@dataclass(frozen=True)
class Loop:
    closing: Answer
    """The latest of its arrows, which the graph leaves out until one of them is revised."""
    earlier: tuple[Answer, ...]
    """The others, oldest first."""


def find_loops(answers: Sequence[Answer], knowledge: Knowledge) -> Iterator[Loop]:
    """Among standing answers. One that the knowledge forbids outright is for `orient` to refuse."""
    stated = [x for x in answers if x.claim in ARROWS and knowledge.admits(x)]
    knowledge = knowledge.told(answers)
    nodes = tuple(dict.fromkeys([*knowledge.names, *(name for x in stated for name in x.names)]))
    arrows, kept = Arrows(nodes, knowledge.order), list[Answer]()
    required = [Edge(a, Mark.DIRECTED, b) for a, b in knowledge.required]
    for arrow in required:
        arrows.add(arrow)
    for answer in stated:
        if arrows.add(arrow := _arrow(answer)):
            kept.append(answer)
            continue
        graph = Graph.of([*required, *map(_arrow, kept), arrow], nodes)
        early, late = arrows.breaks(arrow) or (answer.a, answer.b)
        between = graph.between(late, early)
        yield Loop(answer, tuple(x for x in kept if between >= set(x.names)))


def _arrow(answer: Answer) -> Edge:
    return Edge(answer.a, Mark.DIRECTED, answer.b)
