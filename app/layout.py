"""Where the nodes go, by Graphviz's layered layout.

Its curves avoid the nodes, so they are kept.
"""

from app.study import Layout
from app.study.model import Point
from core.graph import Graph
from core.graph.equivalence import extend
from core.progress import Progress, silent

_POINTS_AN_INCH = 72
_GAP = 26
_LARGE = 150


def arrange(
    graph: Graph, sizes: dict[str, Point], earlier: Layout, progress: Progress = silent
) -> Layout:
    """Nodes that have a place keep it."""
    if earlier.positions or not graph.edges:
        return _add_below(graph, sizes, earlier)
    import pygraphviz

    drawing = pygraphviz.AGraph(directed=True, strict=False, nodesep=0.4, ranksep=0.6)
    if len(graph.nodes) > _LARGE:
        drawing.graph_attr.update(nslimit=2, mclimit=0.3)
    # Numbers stand in for the names, which Graphviz would read meanings into.
    for position in (k for k, links in enumerate(graph.adjacent) if links):
        name = graph.nodes[position]
        width, height = ((side + 8) / _POINTS_AN_INCH for side in sizes[name])
        drawing.add_node(
            position, shape="box", fixedsize=True, width=width, height=height, label=""
        )
    for a, _, b in extend(graph)[0].edges:
        drawing.add_edge(graph.index[a], graph.index[b], dir="none")
    drawing.layout("dot")

    def point(text: str) -> Point:
        x, y = text.split(",")
        return float(x), -float(y)

    positions = {graph.nodes[int(node)]: point(node.attr["pos"]) for node in drawing.nodes()}
    routes = tuple(
        (
            graph.nodes[int(edge[0])],
            graph.nodes[int(edge[1])],
            tuple(map(point, edge.attr["pos"].split())),
        )
        for edge in drawing.edges()
        if edge.attr["pos"]
    )
    return _add_below(graph, sizes, Layout(positions, routes))


def _add_below(graph: Graph, sizes: dict[str, Point], layout: Layout) -> Layout:
    """Put the nodes that have no place in rows under the others."""
    positions = dict(layout.positions)
    across = [x for x, _ in positions.values()] or [0]
    left, right = min(across), max(*across, min(across) + 450)
    x, y = left, max((y for _, y in positions.values()), default=0) + 3 * _GAP
    for name in graph.nodes:
        if name not in positions:
            if x > right:
                x, y = left, y + 3 * _GAP
            positions[name] = x + sizes[name][0] / 2, y
            x += sizes[name][0] + _GAP
    return Layout(positions, layout.routes)
