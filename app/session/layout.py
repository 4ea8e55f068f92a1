"""Where the nodes go, by Graphviz's layered layout. Its curves are kept, as they avoid nodes."""

from collections.abc import Collection, Iterable
from dataclasses import replace

lazy from pygraphviz import AGraph

from app.methods.excerpt import MOST_READABLE
from app.study import Layout
from app.study.parts import Spline
from core.graph import Graph, Mark, Pair, Point
from core.graph.equivalence import extend
from core.knowledge.constraints import Knowledge
from core.progress import Progress, silent

_POINTS_AN_INCH = 72
_GAP = 26
LARGE = 150
"""With more nodes, Graphviz's default effort takes seconds."""
_DEEP = 7


def arrange(
    graph: Graph,
    sizes: dict[str, Point],
    knowledge: Knowledge,
    earlier: Layout,
    progress: Progress = silent,
) -> Layout:
    """Lay out a graph with earlier variables higher. Nodes placed in `earlier` stay there."""
    if earlier.positions or not graph.edges:
        return _add_below(graph, sizes, earlier if earlier.positions else Layout(automatic=True))
    dated = {name for ends in knowledge.order for name in ends}
    names = [name for k, name in enumerate(graph.nodes) if graph.adjacent[k] or name in dated]
    drawing = _boxes(names, sizes)
    drawing.graph_attr.update(nodesep=0.4, ranksep=0.6)
    if len(names) > MOST_READABLE:  # Each edge that passes a layer takes this gap too.
        drawing.graph_attr.update(nodesep=0.12)
    if len(names) > LARGE:
        drawing.graph_attr.update(nslimit=2, mclimit=0.3)
    number = {name: k for k, name in enumerate(names)}
    for a, mark, b in extend(graph)[0].edges:
        says_order = "false" if mark is Mark.BIDIRECTED else "true"
        drawing.add_edge(number[a], number[b], dir="none", constraint=says_order)
    _keep_order(drawing, knowledge, names)
    drawing.layout("dot")
    layers = {node.attr["pos"].split(",")[1] for node in drawing.nodes()}
    if len(layers) > _DEEP and len(graph.nodes) <= 3 * len(layers):
        # A tall graph would have to be shown too small to read.
        drawing.graph_attr.update(ranksep=0.3)
        drawing.layout("dot")
    positions = {name: _point(drawing.get_node(k).attr["pos"]) for name, k in number.items()}
    return _add_below(graph, sizes, Layout(positions, _routes(drawing, names), automatic=True))


def route(
    links: Iterable[Pair],
    positions: dict[str, Point],
    sizes: dict[str, Point],
    progress: Progress = silent,
) -> tuple[Spline, ...]:
    """Curves that avoid the nodes, for links that the layout was not made for."""
    names = list(positions)
    drawing = _boxes(names, sizes)
    drawing.graph_attr.update(splines="true", notranslate="true", esep="+3")
    for k, (x, y) in enumerate(positions.values()):
        drawing.get_node(k).attr["pos"] = f"{x},{-y}"
    for a, b in links:
        drawing.add_edge(names.index(a), names.index(b), dir="none")
    drawing.layout("nop")
    return _routes(drawing, names)


def is_outgrown(layout: Layout, names: Collection[str]) -> bool:
    """Whether most of the variables have been removed or added since the layout was made."""
    kept = len(layout.positions.keys() & set(names))
    return len(layout.positions) > 2 * kept or (layout.automatic and len(names) > 2 * kept)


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


def _boxes(names: list[str], sizes: dict[str, Point]) -> AGraph:
    """Nodes are numbered, since Graphviz gives some characters in names a special meaning."""
    drawing = AGraph(directed=True, strict=False)
    for number, name in enumerate(names):
        width, height = ((side + 8) / _POINTS_AN_INCH for side in sizes[name])
        drawing.add_node(number, shape="box", fixedsize=True, width=width, height=height, label="")
    return drawing


def _keep_order(drawing: AGraph, knowledge: Knowledge, names: list[str]) -> None:
    """Keep the time order by invisible edges, through one extra node for each tier."""
    tiers: dict[tuple[int, ...], list[int]] = {}
    for number, successors in enumerate(knowledge.precedence(names)):
        if successors.any():
            tiers.setdefault(tuple(successors.nonzero()[0].tolist()), []).append(number)
    for later, tier in tiers.items():
        drawing.add_node(gate := f"after {tier[0]}", shape="point", width=0)
        for number in tier:
            drawing.add_edge(number, gate, style="invis", weight=0, minlen=0)
        for number in later:
            drawing.add_edge(gate, number, style="invis", weight=0)


def _point(text: str) -> Point:
    x, y = text.split(",")
    return float(x), -float(y)


def _routes(drawing: AGraph, names: list[str]) -> tuple[Spline, ...]:
    return tuple(
        (names[int(edge[0])], names[int(edge[1])], tuple(map(_point, edge.attr["pos"].split())))
        for edge in drawing.edges()
        if edge.attr["pos"] and edge.attr["style"] != "invis"
    )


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
