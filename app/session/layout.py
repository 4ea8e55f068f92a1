"""Where the nodes go, by Graphviz's layered layout. Its curves are kept, as they avoid nodes."""

from dataclasses import replace

from app.study import Layout
from core.graph import Graph, Point
from core.graph.equivalence import extend
from core.progress import Progress, silent

_POINTS_AN_INCH = 72
_GAP = 26
_LARGE = 150
_DEEP = 7


def arrange(
    graph: Graph, sizes: dict[str, Point], earlier: Layout, progress: Progress = silent
) -> Layout:
    """Nodes that have a place keep it."""
    if earlier.positions or not graph.edges:
        return _add_below(graph, sizes, earlier if earlier.positions else Layout(automatic=True))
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
    layers = {node.attr["pos"].split(",")[1] for node in drawing.nodes()}
    if len(layers) > _DEEP and len(graph.nodes) <= 3 * len(layers):
        # A tall graph would have to be shown too small to read.
        drawing.graph_attr.update(ranksep=0.3)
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
    return _add_below(graph, sizes, Layout(positions, routes, automatic=True))


def after_resizing(layout: Layout, name: str, sizes: dict[str, Point]) -> Layout:
    """The layout once a node's label has changed, or none if it must be made afresh."""
    if not (place := layout.positions.get(name)):
        return layout
    crowded = any(
        all(abs(at[k] - place[k]) < (sizes[name][k] + sizes[other][k] + _GAP) / 2 for k in (0, 1))
        for other, at in layout.positions.items()
        if other != name and other in sizes
    )
    return Layout() if crowded and layout.automatic else layout.placing(name, place)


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
    return replace(layout, positions=positions)
