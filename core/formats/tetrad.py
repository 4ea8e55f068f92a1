"""Tetrad's text format for graphs, which causal-learn writes too."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from urllib.parse import quote, unquote

from core.errors import InputError, listed
from core.formats import caveats
from core.formats.document import ENDS, Document, edge_from_sign, flags_in, substitutes
from core.graph import Graph, Mark

_HEADING = re.compile(r"Graph ([\w ]+):|(\w+(?: \w+)? triples).*:", re.IGNORECASE)
_NO_EDGE = "..."
"""A bootstrap lists the pairs that only a minority of its runs linked with this sign."""
_EDGE = re.compile(r"(?:\d+\.\s+)?(.*?\S)\s+([<o-]-[>o-]|\.\.\.)\s+(.+)")
_AFTER_NAME = re.compile(r"(\s+(dd|nl|pd|pl|\w+:[\d.]+))*(\s+\[.*)?$")
"""An edge's properties, and a bootstrap's frequencies in their old and new spellings."""
_BRACKETS = {"latent": ("(", ")"), "selected": ("[", "]")}
_NAMES = "originalnames"


def recognises(text: str) -> bool:
    return bool(re.search(r"^ *Graph Nodes:", text[:2000], re.MULTILINE | re.IGNORECASE))


def read(text: str) -> Document:
    roles: dict[str, list[str]] = {}
    edges, triples, attributes, section = [], [], defaultdict[str, str](str), ""
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if heading := _HEADING.fullmatch(line):
            section = (heading[1] or heading[2]).lower()
        elif line and section == "nodes":
            written = (name.strip() for name in line.split(";" if ";" in line else ","))
            roles |= dict(_unbracketed(name) for name in written if name)
        elif line and section == "edges":
            edges += _edges(line, number, roles)
        elif section == "ambiguous triples":
            triples += re.findall(r"<(.+?), *(.+?), *(.+?)>", line)
        elif section == "attributes":
            key, _, value = line.partition(":")
            attributes[key.lower()] = value.strip()
    for key, value in attributes.items():
        for name in roles.keys() & value.split():
            roles[name].append(key)
    pairs = (entry.partition("=") for entry in attributes[_NAMES].split())
    document = Document.of(Graph.of(edges, roles), roles, flags_in(attributes))
    document = replace(document, ambiguous=tuple(triples))
    return document.renamed({unquote(new): unquote(old) for new, _, old in pairs})


def write(document: Document, notes: list[str]) -> str:
    names = substitutes(document.graph.nodes, lambda name: re.sub(r"[\s,;()\[]", "_", name))
    document = document.renamed(names)
    nodes = ";".join(_bracketed(name, document.roles(name)) for name in document.graph.nodes)
    lines = ["Graph Nodes:", nodes, "", "Graph Edges:"]
    for number, (a, mark, b) in enumerate(document.graph.edges, 1):
        at_a, at_b = ENDS[mark]
        lines.append(f"{number}. {a} {at_a.replace('>', '<')}-{at_b} {b}")

    attributes = [f"{flag.title()}: true" for flag in document.flags]
    for role, members in document.by_role.items():
        attributes.append(f"{role.title()}: {' '.join(members)}")
    if names:
        changes = listed((f'"{old}" to {new}' for old, new in names.items()), 20)
        notes.append(f"Tetrad's format has no quoting, so some names were changed: {changes}.")
        entries = " ".join(f"{quote(new)}={quote(old)}" for old, new in names.items())
        attributes.append(f"OriginalNames: {entries}")
    notes += caveats.of_tetrad(document)
    if attributes:
        lines += ["", "Graph Attributes:", *attributes]
    if document.ambiguous:
        lines += ["", "Ambiguous triples:", *(f"<{', '.join(t)}>" for t in document.ambiguous)]
    return "\n".join(lines) + "\n"


def _edges(line: str, number: int, nodes: Collection[str]) -> list[tuple[str, Mark, str]]:
    """The edge on a line, or none if it only says that a pair is not linked."""
    if not (edge := _EDGE.fullmatch(line)):
        raise InputError(f'Line {number} is not an edge such as "1. A --> B": {line[:60]}')
    first, sign, rest = edge.groups()
    a, _ = _unbracketed(first)
    b, _ = _unbracketed(rest if rest in nodes else _AFTER_NAME.sub("", rest))
    if unknown := [name for name in (a, b) if name not in nodes]:
        raise InputError(f"Line {number} names {listed(unknown)}, which is not among the nodes.")
    return [] if sign == _NO_EDGE else [edge_from_sign(a, sign, b)]


def _unbracketed(written: str) -> tuple[str, list[str]]:
    """A node's name, and the role that its brackets give it."""
    for role, (opening, closing) in _BRACKETS.items():
        if written.startswith(opening) and written.endswith(closing):
            return written[1:-1], [role]
    return written, []


def _bracketed(name: str, roles: list[str]) -> str:
    for role, (opening, closing) in _BRACKETS.items():
        if role in roles:
            return f"{opening}{name}{closing}"
    return name
