"""Whichway's own JSON, as the command line prints it. Lists of plain arcs are read too."""

from dataclasses import fields

import msgspec

from core.errors import InputError
from core.formats.document import Document, edge_from_sign
from core.graph import Graph, Point


class _File(msgspec.Struct, omit_defaults=True):
    nodes: list[str] | None = None
    edges: list[tuple[str, str, str]] | None = None
    arcs: list[tuple[str, str]] = []
    x: str | None = None
    y: str | None = None
    positions: dict[str, Point] = {}
    ancestral: bool = False
    latent: tuple[str, ...] = ()
    selected: tuple[str, ...] = ()
    adjusted: tuple[str, ...] = ()
    randomised: tuple[str, ...] = ()
    other_exposures: tuple[str, ...] = ()
    other_outcomes: tuple[str, ...] = ()
    learned: bool = False
    ambiguous: tuple[tuple[str, str, str], ...] = ()
    provisional: bool = False
    graph: "_File | None" = None
    edge_attributes: list[dict[str, object]] = []


_FACTS = [
    field.name for field in fields(Document) if field.name not in ("graph", "edge_attributes")
]


def recognises(text: str) -> bool:
    return text.lstrip().startswith("{")


def read(text: str) -> Document:
    try:
        file = msgspec.json.decode(text, type=_File)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"The file is not a graph in JSON: {error}") from error
    file = file.graph or file
    edges = [edge_from_sign(*edge) for edge in file.edges or ()]
    graph = Graph.of([*edges, *((a, "->", b) for a, b in file.arcs)], file.nodes or ())
    if file.nodes and (unknown := graph.nodes[len(set(file.nodes)) :]):
        raise InputError(f'An edge names "{unknown[0]}", which is not among the nodes.')
    return Document(graph, **{name: getattr(file, name) for name in _FACTS})


def write(document: Document, notes: list[str]) -> str:
    graph = document.graph
    facts = {name: getattr(document, name) for name in _FACTS}
    facts["edge_attributes"] = [
        {"edge": edge, **document.edge_attributes[edge]}
        for edge in graph.edges
        if edge in document.edge_attributes
    ]
    file = _File(list(graph.nodes), list(graph.edges), **facts)
    return msgspec.json.format(msgspec.json.encode(file), indent=1).decode() + "\n"
