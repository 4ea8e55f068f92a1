"""GraphML, through networkx. An edge without one direction is written both ways, with its mark."""

from xml.etree import ElementTree

from core.errors import InputError
from core.formats import caveats
from core.formats.document import Document, role_attributes
from core.formats.network import from_network

_GRAPHML = "{http://graphml.graphdrawing.org/xmlns}"


def recognises(text: str) -> bool:
    return text.lstrip().startswith("<") and "<graphml" in text[:2000]


def read(text: str) -> Document:
    import networkx as nx

    if "<!ENTITY" in text:
        raise InputError("The GraphML file defines XML entities, which are not read.")
    try:
        network = nx.parse_graphml(_with_drawn_marks(text))
    except (SyntaxError, ValueError, LookupError, RecursionError, nx.NetworkXError) as error:
        raise InputError(f"The file is not valid GraphML: {error}") from error
    return from_network(network)


def _with_drawn_marks(text: str) -> str:
    """yEd says in an edge's drawing which ends have arrowheads, and networkx skips drawings."""
    if ":Arrows" not in text:
        return text
    root = ElementTree.fromstring(text)
    key = {"id": "drawn", "for": "edge", "attr.name": "mark", "attr.type": "string"}
    root.insert(0, ElementTree.Element(f"{_GRAPHML}key", key))
    for edge in root.findall(f".//{_GRAPHML}edge"):
        if (arrows := edge.find(".//{*}Arrows")) is not None:
            source = _drawn_end(arrows.get("source", "none"), "<")
            target = _drawn_end(arrows.get("target", "none"), ">")
            ElementTree.SubElement(edge, f"{_GRAPHML}data", key="drawn").text = f"{source}-{target}"
    return ElementTree.tostring(root, "unicode")


def _drawn_end(shape: str, arrowhead: str) -> str:
    return {"none": "-", "circle": "o", "transparent_circle": "o"}.get(shape, arrowhead)


def write(document: Document, notes: list[str]) -> str:
    import networkx as nx

    graph = document.graph
    twice = len({edge.pair for edge in graph.edges}) < len(graph.edges)
    network = nx.MultiDiGraph() if twice else nx.DiGraph()
    network.graph.update(dict.fromkeys(document.flags, "true"))
    for name in graph.nodes:
        point = map(float, document.positions.get(name, ()))  # A key has one type for all nodes.
        network.add_node(name, **dict(zip("xy", point, strict=False)))
        network.nodes[name].update(role_attributes(document.roles(name)))
    for edge in graph.edges:
        a, mark, b = edge
        facts = {"mark": mark.value, **document.edge_attributes.get(edge, {})}
        network.add_edges_from([(a, b), (b, a)] if mark.symmetric else [(a, b)], **facts)
    notes += caveats.of_graphml(document)
    return "\n".join([*nx.generate_graphml(network, named_key_ids=True), ""])
