"""A graph on the report's page, laid out and marked as it is in the window."""

import textwrap
from collections.abc import Collection, Mapping
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from app.methods.excerpt import chronology
from app.methods.layout.arranging import arrange, largest
from app.methods.layout.curves import curve, is_doubled
from app.methods.layout.labels import TITLE_PIXELS, box_of, wrapped
from app.methods.layout.lanes import GUTTER, bands, lanes_of
from app.reporting.palette import Palette
from app.study import Layout, Study
from core.formats import Document
from core.graph import Edge, Graph, Mark, Point

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MARGIN, _TITLE_LETTERS = 8, 9
_HEADS = {Mark.DIRECTED: "-|>", Mark.BIDIRECTED: "<|-|>"}


def laid_out(graph: Graph, study: Study, earlier: Layout) -> Layout:
    box = largest(_box(study.label(name)) for name in graph.nodes)
    return arrange(graph, box, chronology(study, None, graph.nodes), earlier)


def _box(title: str) -> Point:
    return box_of(wrapped(title, _width), _width)


@cache
def _width(text: str) -> float:
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import text_to_path

    font = FontProperties(size=TITLE_PIXELS)
    return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]


def graph_drawing(
    document: Document,
    study: Study,
    confirmed: Collection[Edge],
    marked: Collection[Edge],
    figure: Figure,
    colours: Palette,
) -> None:
    """The figure keeps its width, and takes the height that the graph needs."""
    graph, places = document.graph, document.positions
    boxes = np.array([(*places[n], *np.divide(_box(study.label(n)), 2)) for n in graph.nodes])
    ways = {}
    for edge in graph.edges:
        ends = [graph.index[edge.a], graph.index[edge.b]]
        start, end = boxes[ends]
        ways[edge] = curve(start, end, np.delete(boxes, ends, 0), is_doubled(edge, graph.edges))

    corners = np.vstack([boxes[:, :2] - boxes[:, 2:], boxes[:, :2] + boxes[:, 2:]])
    middles = [(way[0] + 3 * way[1] + 3 * way[2] + way[3]) / 8 for way in ways.values()]
    points = np.vstack([corners, *middles])
    lanes = bands(lanes_of(study), {name: places[name] for name in graph.nodes})
    low, high = points.min(axis=0) - _MARGIN, points.max(axis=0) + _MARGIN
    low[0] -= GUTTER * bool(lanes)
    # Points on the page for each unit of the layout. Labels are never larger than the text.
    width, height = 72 * figure.get_size_inches()
    scale = min(width / (high - low)[0], height / (high - low)[1], 10 / TITLE_PIXELS)
    figure.set_layout_engine("none")
    figure.set_figheight(scale * (high - low)[1] / 72)
    axes, middle, half = figure.add_axes((0, 0, 1, 1)), (low + high)[0] / 2, width / scale / 2
    axes.set(xlim=(middle - half, middle + half), ylim=(high[1], low[1]))
    axes.set_axis_off()

    tallest = boxes[:, 3].max() + 4
    for title, top, bottom in lanes:
        upper, title = top - tallest, textwrap.fill(title, _TITLE_LETTERS, max_lines=3)
        axes.axhspan(upper, bottom + tallest, color=colours.window, lw=0, zorder=0)
        axes.text(middle - half + 5, upper + 3, title, va="top", size=12 * scale, c=colours.muted)
    for edge, way in ways.items():
        _draw_link(axes, edge, way, edge in confirmed, edge in marked, scale, colours)
    for name, box in zip(graph.nodes, boxes, strict=True):
        lines = wrapped(study.label(name), _width)
        _draw_variable(axes, lines, document.roles(name), box, scale, colours)


def _draw_link(
    axes: Axes,
    edge: Edge,
    way: np.ndarray,
    confirmed: bool,
    marked: bool,
    scale: float,
    colours: Palette,
) -> None:
    from matplotlib.patches import FancyArrowPatch
    from matplotlib.path import Path

    hidden = edge.mark is Mark.BIDIRECTED
    plain = colours.hidden if hidden else colours.expert if confirmed else colours.edge
    colour = colours.warning if marked else plain
    arrow = FancyArrowPatch(
        path=Path(way, [Path.MOVETO, *[Path.CURVE4] * 3]),
        arrowstyle=_HEADS.get(edge.mark, "-"),
        mutation_scale=17 * scale,
        edgecolor=colour,
        facecolor=colour if confirmed else colours.surface,
        linewidth=scale * (2.2 if confirmed else 1),
        linestyle="--" if hidden else "-",
        zorder=1 + confirmed,
    )
    axes.add_patch(arrow)


def _draw_variable(
    axes: Axes,
    lines: list[str],
    roles: Collection[str],
    box: np.ndarray,
    scale: float,
    colours: Palette,
) -> None:
    from matplotlib.patches import FancyBboxPatch

    looks: Mapping[str, tuple[str, str, str]] = {
        "exposure": ("cause", colours.accent_soft, colours.accent),
        "outcome": ("outcome", colours.outcome_soft, colours.outcome),
        "adjusted": ("adjusted for", colours.expert_soft, colours.expert),
        "latent": ("unmeasured", colours.surface, colours.hidden),
        "selected": ("selected", colours.warning_soft, colours.muted),
    }
    plain = "", colours.surface, colours.edge
    role, fill, line = next((looks[each] for each in looks if each in roles), plain)
    x, y, across, down = box
    corner, size = (x - across, y - down), (2 * across, 2 * down)
    shape = "round,pad=0,rounding_size=8"
    axes.add_patch(FancyBboxPatch(corner, *size, shape, fc=fill, ec=line, lw=scale, zorder=3))
    title, lift = "\n".join(lines), 6 * bool(role)
    axes.text(x, y - lift, title, ha="center", va="center", size=TITLE_PIXELS * scale, zorder=4)
    axes.text(x, y + down - 8, role, ha="center", va="center", size=10 * scale, c=line, zorder=4)
