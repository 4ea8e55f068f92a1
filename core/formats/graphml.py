"""GraphML, through networkx. An edge without one direction is written both ways, with its mark."""

from core.errors import InputError
from core.formats.document import Document, edge_from_sign, parse_point
from core.graph import Graph


def recognises(text: str) -> bool:
    return text.lstrip().startswith("<") and "<graphml" in text[:2000]


def read(text: str) -> Document:
    import networkx as nx

    if "<!ENTITY" in text:
        raise InputError("The GraphML file defines XML entities, which are not read.")
    try:
        network = nx.parse_graphml(text)
    except (SyntaxError, ValueError, LookupError, RecursionError, nx.NetworkXError) as error:
        raise InputError(f"The file is not valid GraphML: {error}") from error
    edges = (
        edge_from_sign(a, str(facts.get("mark", "--" if network.has_edge(b, a) else "->")), b)
        for a, b, facts in network.edges(data=True)
    )
    nodes = network.nodes(data=True)
    roles = {facts.get("role"): name for name, facts in nodes}
    points = {name: parse_point(f"{facts.get('x')},{facts.get('y')}") for name, facts in nodes}
    positions = {name: point for name, point in points.items() if point}
    document = Document(
        Graph.of(edges, network), roles.get("exposure"), roles.get("outcome"), positions
    )
    # igraph numbers its nodes, and keeps their names as data.
    return document.renamed({node: str(facts["name"]) for node, facts in nodes if "name" in facts})


def write(document: Document, notes: list[str]) -> str:
    import networkx as nx

    graph = document.graph
    twice = len({edge.pair for edge in graph.edges}) < len(graph.edges)
    network = nx.MultiDiGraph() if twice else nx.DiGraph()
    for name in graph.nodes:
        network.add_node(name, **dict(zip("xy", document.positions.get(name, ()), strict=False)))
        if role := document.role(name):
            network.nodes[name]["role"] = role
    for a, mark, b in graph.edges:
        network.add_edges_from([(a, b), (b, a)] if mark.symmetric else [(a, b)], mark=mark.value)
    return "\n".join([*nx.generate_graphml(network, named_key_ids=True), ""])
