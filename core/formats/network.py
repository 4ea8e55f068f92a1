"""Between networkx's graphs and a `Document`. GraphML and GML are both parsed by networkx."""

from typing import TYPE_CHECKING

from core.formats.document import (
    Document,
    edge_from_sign,
    flags_in,
    parse_point,
    role_attributes,
    roles_in,
)
from core.graph import Graph, Mark

if TYPE_CHECKING:
    import networkx as nx


def from_network(network: "nx.Graph") -> Document:
    """An edge that runs both ways is undirected, unless its `mark` says otherwise."""
    edges = []
    for a, b, facts in network.edges(data=True):
        sign = facts.get("mark", "--" if network.has_edge(b, a) else "->")
        edges.append(edge_from_sign(str(a), str(sign), str(b)))
    nodes = {str(node): facts for node, facts in network.nodes(data=True)}
    roles = {node: roles_in(facts) for node, facts in nodes.items()}
    points = {node: parse_point(f"{at.get('x')},{at.get('y')}") for node, at in nodes.items()}
    document = Document.of(Graph.of(edges, nodes), roles, flags_in(network.graph), points)
    # igraph numbers its nodes and keeps their names as data. yEd and Gephi keep them as labels.
    names = {node: facts.get("name") or facts.get("label") for node, facts in nodes.items()}
    return document.renamed({node: " ".join(str(n).split()) for node, n in names.items() if n})


def to_network(document: Document) -> "nx.DiGraph":
    """An open link runs both ways, with the `mark` "--", and a `<->` becomes a latent node."""
    import networkx as nx

    graph, network = document.graph, nx.DiGraph()
    network.graph.update(dict.fromkeys(document.flags, True))
    network.add_nodes_from((n, role_attributes(document.roles(n))) for n in graph.nodes)
    for a, mark, b in graph.marked(Mark.DIRECTED, Mark.UNDIRECTED):
        network.add_edges_from([(a, b), (b, a)][: 1 + mark.symmetric], mark=mark.value)
    for edge in graph.marked(Mark.BIDIRECTED):
        network.add_node(hidden := str(edge), **role_attributes(["latent"]))
        network.add_edges_from([(hidden, edge.a), (hidden, edge.b)], mark=Mark.DIRECTED.value)
    return network
