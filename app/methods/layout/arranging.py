"""Where the variables are drawn: earlier ones higher, and each where it was unless it must move."""

from collections import Counter
from collections.abc import Iterable
from itertools import combinations

from app.methods.layout.annealing import Chronology, anneal
from app.study import Layout
from core.graph import Graph, Pair, Point

_MOST_MOVED = 4
"""If more variables must move or come in, the picture is better made afresh than mended."""


def arrange(graph: Graph, box: Point, order: Chronology, earlier: Layout) -> Layout:
    """Each label fits in `box`. Where a person made the `earlier` layout, it is only added to."""
    kept = {name: at for name, at in earlier.positions.items() if name in graph.index}
    if kept and not earlier.automatic:
        return Layout(earlier.positions | anneal(graph, box, order, kept))
    sound = {} if is_outgrown(earlier, graph) or _overlap(kept, box) else _in_order(kept, order)
    # A variable that had no link was put wherever there was room, so its first link moves it.
    links = [edge.pair for edge in graph.edges]
    drawn_in = set().union(*(ends for ends in links if kept.keys() >= {*ends}))
    for name in drawn_in.difference(*earlier.links):
        sound.pop(name, None)
    sound = sound if len(graph.nodes) - len(sound) <= _MOST_MOVED else {}
    places = anneal(graph, box, order, sound)
    if sound and (broken := len(_broken(places, order))):
        afresh = anneal(graph, box, order, {})
        if len(_broken(afresh, order)) < broken:
            places, sound = afresh, {}
    # It keeps the links that the places were chosen for, so that small changes add up.
    served = [ends for ends in earlier.links if sound.keys() >= {*ends}]
    return Layout(places, True, (*served, *(e for e in links if not sound.keys() >= {*e})))


def is_outgrown(layout: Layout, graph: Graph) -> bool:
    """Whether a computed layout was made for mostly other variables, or mostly other links."""
    kept = layout.positions.keys() & graph.index.keys()
    then = {ends for ends in layout.links if kept.issuperset(ends)}
    now = {edge.pair for edge in graph.among(kept).edges}
    other_links = len(now ^ then) > max(len(now & then), _MOST_MOVED)
    other_nodes = max(len(layout.positions), len(graph.nodes)) > 2 * len(kept) + 1
    return layout.automatic and (other_links or other_nodes)


def largest(sizes: Iterable[Point]) -> Point:
    """The box that each of these fits in."""
    widths, heights = zip((1.0, 1.0), *sizes, strict=True)
    return max(widths), max(heights)


def _overlap(places: dict[str, Point], box: Point) -> bool:
    pairs = combinations(places.values(), 2)
    return any(abs(a[0] - b[0]) < box[0] and abs(a[1] - b[1]) < box[1] for a, b in pairs)


def _broken(places: dict[str, Point], order: Chronology) -> list[Pair]:
    placed = (ends for ends in order.known if ends[0] in places and ends[1] in places)
    return sorted((a, b) for a, b in placed if places[a][1] >= places[b][1])


def _in_order(places: dict[str, Point], order: Chronology) -> dict[str, Point]:
    """Without the few variables whose places go against the known order."""
    places = dict(places)
    # The cause is in most pairs, but it is the other variable that an answer is about.
    ties = Counter(name for ends in order.known | order.likely for name in ends)
    while broken := _broken(places, order):
        blame = Counter(name for ends in broken for name in ends)
        del places[max(blame, key=lambda name: (blame[name], -ties[name]))]
    return places
