"""Tetrad's text format for graphs, which causal-learn writes too."""

import re
from urllib.parse import quote, unquote

from core.errors import InputError, listed
from core.formats.document import ENDS, Document, edge_from_sign, substitutes
from core.graph import Graph

_EDGE = re.compile(r"(?:\d+\.\s+)?(.*?\S)\s+([<o-]-[>o-])\s+(.+)")
_AFTER_NAME = re.compile(r"(\s+(dd|nl|pd|pl))*(\s+\[.*)?$")
_NAMES = "OriginalNames:"


def recognises(text: str) -> bool:
    return bool(re.search(r"^ *Graph Nodes:", text[:2000], re.MULTILINE | re.IGNORECASE))


def read(text: str) -> Document:
    nodes: dict[str, bool] = {}
    edges, names, section = [], {}, ""
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if heading := re.fullmatch(r"Graph ([\w ]+):|(\w+ triples).*:", line, re.IGNORECASE):
            section = (heading[1] or heading[2]).lower()
        elif line and section == "nodes":
            written = (name.strip() for name in line.split(";" if ";" in line else ","))
            nodes |= {_observed(name): name != _observed(name) for name in written if name}
        elif line and section == "edges":
            if not (edge := _EDGE.fullmatch(line)):
                raise InputError(f'Line {number} is not an edge such as "1. A --> B": {line[:60]}')
            a, b = (
                _observed(edge[1]),
                _observed(edge[3] if edge[3] in nodes else _AFTER_NAME.sub("", edge[3])),
            )
            if unknown := {a, b} - nodes.keys():
                raise InputError(
                    f"Line {number} names {listed(unknown)}, which is not among the nodes."
                )
            edges.append(edge_from_sign(a, edge[2], b))
        elif line.startswith(_NAMES):
            pairs = (entry.partition("=") for entry in line.split()[1:])
            names = {unquote(new): unquote(old) for new, _, old in pairs}
    return Document(Graph.of(edges, nodes), latent=tuple(filter(nodes.get, nodes))).renamed(names)


def write(document: Document, notes: list[str]) -> str:
    names = substitutes(document.graph.nodes, lambda name: re.sub(r"[\s,;()\[]", "_", name))
    document = document.renamed(names)
    graph = document.graph
    lines = [
        "Graph Nodes:",
        ";".join(f"({n})" if n in document.latent else n for n in graph.nodes),
        "",
        "Graph Edges:",
    ]
    for number, (a, mark, b) in enumerate(graph.edges, 1):
        at_a, at_b = ENDS[mark]
        lines.append(f"{number}. {a} {at_a.replace('>', '<')}-{at_b} {b}")
    if names:
        changes = listed((f'"{old}" to {new}' for old, new in names.items()), 20)
        notes.append(f"Tetrad's format has no quoting, so some names were changed: {changes}.")
        entries = " ".join(f"{quote(new)}={quote(old)}" for old, new in names.items())
        lines += ["", "Graph Attributes:", f"{_NAMES} {entries}"]
    return "\n".join(lines) + "\n"


def _observed(name: str) -> str:
    """A latent node is written in brackets."""
    return name[1:-1] if name.startswith("(") and name.endswith(")") else name
