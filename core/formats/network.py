"""From a networkx graph to a `Document`. GraphML and GML are both parsed by networkx."""

from typing import TYPE_CHECKING

from core.formats.document import Document, edge_from_sign, flags_in, parse_point, roles_in
from core.graph import Graph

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
