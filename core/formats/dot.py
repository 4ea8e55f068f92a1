"""Graphviz's DOT language, and the pictures that Graphviz draws from it."""

import re
from collections.abc import Mapping
from urllib.parse import quote, unquote

from core.errors import InputError
from core.formats import caveats
from core.formats.document import (
    ENDS,
    Document,
    edge_between,
    flags_in,
    parse_point,
    role_attributes,
    roles_in,
    substitutes,
)
from core.graph import Edge, Graph, Mark
from core.knowledge.provenance import EdgeSource

_START = re.compile(
    r"(\s|//.*\n|#.*\n|/\*(?s:.*?)\*/)*+(strict\s+)?(di)?graph\b[^{,;]*\{", re.IGNORECASE
)
_SHAPES = {"-": "none", ">": "normal", "o": "odot"}
_FILLS = {"exposure": "#cfe3ff", "outcome": "#ffe2bd", "adjusted": "#d9f3ea"}
_CAPTIONS = {"exposure": "cause", "outcome": "outcome", "adjusted": "adjusted"}
_UNCONFIRMED = "#8a94a3"
_PLAIN_FILL = "#f4f5f7"


def recognises(text: str) -> bool:
    return bool(_START.match(text))


def read(text: str) -> Document:
    import pygraphviz

    try:
        drawing = pygraphviz.AGraph(string=text, strict=False)
    except ValueError as error:
        raise InputError("The file is not valid DOT: Graphviz can't parse it.") from error
    try:
        links = drawing.edges()
    except TypeError as error:  # pygraphviz can't name a node that Graphviz keeps nameless.
        raise InputError("The DOT file has a node with no usable name.") from error
    edges = []
    for edge in (link for link in links if "invis" not in (link.attr.get("style") or "")):
        direction = edge.attr.get("dir") or ("forward" if drawing.is_directed() else "none")
        ends = []
        for side, shown in ("arrowtail", "back"), ("arrowhead", "forward"):
            shape = edge.attr.get(side) if direction in (shown, "both") else "none"
            ends.append("-" if shape == "none" else "o" if shape == "odot" else ">")
        edges.append(edge_between(str(edge[0]), ends[0], ends[1], str(edge[1])))

    facts = {str(node): dict(node.attr) for node in drawing.nodes()}
    roles = {name: roles_in(attributes) for name, attributes in facts.items()}
    points = {name: parse_point(attributes.get("pos", "")) for name, attributes in facts.items()}
    names = {name: unquote(f["original"]) for name, f in facts.items() if f.get("original")}
    if all(name.isdecimal() and f.get("label", r"\N") != r"\N" for name, f in facts.items()):
        names = {name: f["label"] for name, f in facts.items()}  # As causal-learn writes it.
    positions = {name: (point[0], -point[1]) for name, point in points.items() if point}
    flags = flags_in(dict(drawing.graph_attr))
    return Document.of(Graph.of(edges, facts), roles, flags, positions).renamed(names)


def write(document: Document, notes: list[str], colours: Mapping[Edge, str] | None = None) -> str:
    # DOT can't end a string with a backslash, and Graphviz reserves names that start with %.
    ids = substitutes(document.graph.nodes, lambda name: re.sub(r"\\|^%", "_", name))

    def quoted(text: str) -> str:
        return '"' + text.replace('"', r"\"") + '"'

    def line(subject: str, facts: Mapping[str, str]) -> str:
        listing = ", ".join(f"{key}={quoted(value)}" for key, value in facts.items() if value)
        return f"  {subject} [{listing}];" if listing else f"  {subject};"

    notes += caveats.of_dot(document)
    lines = ["digraph {", *(f"  {flag}=true;" for flag in document.flags)]
    # Without a default label, Graphviz's library blanks all others once one node has its own.
    lines.append(r'  node [label="\N", shape=box, style="rounded,filled", fontname="Helvetica"];')
    for name in document.graph.nodes:
        roles, point = document.roles(name), document.positions.get(name)
        label = name.replace("\\", "\\\\").replace("&", "&amp;")
        facts = {
            "label": label if label != name or name in ids else "",
            "original": quote(name) if name in ids else "",
            **role_attributes(roles),
            "fillcolor": next((_FILLS[role] for role in roles if role in _FILLS), _PLAIN_FILL),
            "style": "rounded,filled,dashed" if "latent" in roles else "",
            "peripheries": "2" if "selected" in roles else "",
            "pos": f"{point[0]:.3f},{-point[1]:.3f}" if point else "",
        }
        lines.append(line(quoted(ids.get(name, name)), facts))
    for edge in document.graph.edges:
        a, mark, b = edge
        tail, head = (_SHAPES[end] for end in ENDS[mark])
        facts = {
            Mark.DIRECTED: {},
            Mark.UNDIRECTED: {"dir": "none"},
            Mark.BIDIRECTED: {"dir": "both", "style": "dashed"},
        }.get(mark, {"dir": "both", "arrowtail": tail, "arrowhead": head})
        facts |= {key: str(value) for key, value in document.edge_attributes.get(edge, {}).items()}
        if facts.get("source") == EdgeSource.DATA:
            facts["color"] = _UNCONFIRMED
        if colours and edge in colours:
            facts |= {"color": colours[edge], "penwidth": "2.5"}
        lines.append(line(f"{quoted(ids.get(a, a))} -> {quoted(ids.get(b, b))}", facts))
    return "\n".join([*lines, "}\n"])


def draw(document: Document, kind: str, colours: Mapping[Edge, str] | None = None) -> bytes:
    """An SVG, PNG or PDF picture, at the document's positions if it has them all."""
    import pygraphviz

    drawing = pygraphviz.AGraph(string=write(document, [], colours), strict=False)
    drawing.graph_attr.update(splines="true", pad="0.2", dpi="144" if kind == "png" else "72")
    sources = (document.edge_attributes.get(e, {}).get("source") for e in document.graph.edges)
    remarks = ["Provisional"] * document.provisional
    remarks += ["Grey: from the data alone"] * (EdgeSource.DATA in sources)
    if remarks:
        drawing.graph_attr.update(label=". ".join(remarks), fontname="Helvetica")
    for name, node in zip(document.graph.nodes, drawing.nodes(), strict=True):
        # Words say what the fills do, for print and for readers who can't tell the colours.
        if roles := [_CAPTIONS[role] for role in document.roles(name) if role in _CAPTIONS]:
            node.attr["label"] = (node.attr["label"] or r"\N") + rf"\n({roles[0]})"
    if document.positions and document.positions.keys() >= set(document.graph.nodes):
        # This engine keeps the positions, and spreads them only if long names need the room.
        drawing.graph_attr.update(overlap="scalexy", sep="+5")
        return drawing.draw(format=kind, prog="nop")
    return drawing.draw(format=kind, prog="dot")
