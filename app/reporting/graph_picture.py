"""What a picture of the graph holds, so that it can be read on a page."""

from dataclasses import replace

from app.methods import excerpt
from app.methods.layout.annealing import MOST_READABLE
from app.methods.layout.arranging import arrange, largest
from app.study import Layout, Study
from core.formats import Document
from core.graph import Point
from core.interview.interview import Interview

_LETTER, _PADDING, _HEIGHT = 8, 24, 46
"""Roughly the room that Graphviz gives a label. It spreads the nodes if they need more."""
_LEAST_LETTERS = 8
"""As many as in the longest name of a role."""
_MOST_DRAWN = 150
"""Nodes and edges. More are a blur on a page, and take Graphviz long and much memory."""


def readable(
    document: Document, study: Study, interview: Interview | None
) -> tuple[Document, list[str]]:
    """Of a large graph, the part that bears on the query, with a note of what is left out."""
    graph, query = document.graph, study.query
    adjusted = excerpt.adjusted(interview)
    document = replace(document, adjusted=tuple(name for name in adjusted if name in graph.index))
    if len(graph.nodes) <= MOST_READABLE:
        return document, []
    if not (query and graph.index.keys() >= {*query}):
        crowded = len(graph.nodes) + len(graph.edges) > _MOST_DRAWN
        return _hubs(document) if crowded else (document, [])
    names = excerpt.excerpt(graph, query, interview)
    part = excerpt.subgraph(graph, names, interview)
    box = largest(_size(study.label(name)) for name in names)
    positions = arrange(part, box, excerpt.chronology(study, interview, names), Layout()).positions
    notes = [
        f"The picture shows the {len(names)} of {len(graph.nodes)} variables that matter most to "
        "the effect."
    ]
    if unseen := len(set(adjusted) - set(names)):
        notes.append(f"{unseen} more {'are' if unseen > 1 else 'is'} adjusted for.")
    if part != graph.among(names):
        notes.append("Arrows between the variables adjusted for are left out.")
    return replace(document, graph=part, positions=positions), notes


def _hubs(document: Document) -> tuple[Document, list[str]]:
    graph = document.graph
    links = dict(zip(graph.nodes, map(int.bit_count, graph.adjacent), strict=True))
    names = sorted(links, key=lambda name: -links[name])[:MOST_READABLE]
    note = f"The picture shows the {len(names)} of {len(links)} variables that have the most links."
    return replace(document, graph=graph.among(names), positions={}), [note]


def _size(title: str) -> Point:
    return _LETTER * max(len(title), _LEAST_LETTERS) + _PADDING, _HEIGHT
