"""Which variables are drawn, where they go, and how their links get round them."""

from itertools import combinations

import numpy as np
import pytest
from PySide6.QtCore import QRectF

from app.methods import arrangement, deterministic
from app.methods.arrangement import Chronology
from app.methods.excerpt import excerpt
from app.reporting.exports import export_graph
from app.reporting.graph_picture import readable
from app.session.layout import arrange, is_outgrown, route
from app.study import Layout, Origin, Start, Study, Workspace
from app.window.canvas.edges import along
from core.formats import Document
from core.graph import Graph
from core.identification import Query
from core.knowledge.constraints import Knowledge, Tier

SIZE = 90, 40
QUERY = Query("x", "y")


def arrows(text):
    return Graph.of((a, "->", b) for a, b in (link.split(">") for link in text.split()))


def box(place):
    return QRectF(place[0] - SIZE[0] / 2, place[1] - SIZE[1] / 2, *SIZE)


@pytest.fixture
def wide():
    """A confounder, a mediator, and thirty variables that only follow from the outcome."""
    tail = " ".join(f"y>late{k}" for k in range(30))
    graph = arrows(f"common>x common>y x>between between>y {tail}")
    return Study(given=Start(graph, Origin.IMPORTED, graph.edges)).asking(QUERY)


def test_an_excerpt_holds_what_bears_on_the_effect_and_what_is_wanted(wide):
    interview = deterministic.interview(wide)
    assert {*excerpt(wide.start.graph, QUERY, interview)} == {"x", "y", "common", "between"}
    assert "late7" in excerpt(wide.start.graph, QUERY, interview, [["late7"]])


@pytest.mark.parametrize("whole", [False, True])
def test_a_picture_of_a_large_graph_says_what_it_leaves_out(wide, tmp_path, whole):
    notes = export_graph(wide, Workspace.DETERMINISTIC, False, whole, None, tmp_path / "g.svg")
    picture = (tmp_path / "g.svg").read_text()
    assert ">common<" in picture and "(cause)" in picture and (">late7<" in picture) == whole
    assert ("4 of 34" in " ".join(notes)) != whole


def test_an_arrangement_moves_only_what_an_answer_contradicts():
    names = ["x", "y", *(f"v{k}" for k in range(12))]
    rng, sizes = np.random.default_rng(0), dict.fromkeys(names, SIZE)
    graph = Graph.of(((a, "->", b) for a, b in combinations(names, 2) if rng.random() < 0.2), names)
    guess = Chronology(later=frozenset({"y", "v0", "v1"}))
    first = arrangement.lay_out(graph.among(names[:8]), QUERY, sizes, guess)
    assert {name for name, (_, y) in first.positions.items() if y > 0} == guess.later

    told = guess._replace(known=frozenset({("v0", "x"), ("x", "v1"), ("v2", "x")}))
    places = arrangement.extended(first, graph, sizes, told).positions
    assert [name for name, at in first.positions.items() if places[name] != at] == ["v0"]
    assert places["v0"][1] < 0 and places.keys() == set(names)
    assert not any(box(a).intersects(box(b)) for a, b in combinations(places.values(), 2))


def test_a_layout_puts_earlier_tiers_higher_whether_or_not_they_are_linked():
    graph = Graph.of(arrows("a>b c>d").edges, "abcde")
    tiers = Knowledge((Tier(("e",)), Tier(("a", "b")), Tier(("c", "d"))))
    layout = arrange(graph, dict.fromkeys(graph.nodes, SIZE), tiers, Layout())
    heights = [layout.positions[name][1] for name in "eabcd"]
    assert heights == sorted(set(heights)) and len(layout.routes) == 2


def test_a_layout_is_outgrown_once_most_variables_have_left():
    layout = Layout(dict.fromkeys("abcde", (0, 0)))
    assert not is_outgrown(layout, "abc") and is_outgrown(layout, "ab")
    assert not is_outgrown(layout, "abcdefghijkl")


def test_new_links_go_round_the_nodes():
    places = {f"{row}{col}": (130.0 * col, 80.0 * row) for row in range(3) for col in range(3)}
    routes = route(combinations(places, 2), places, dict.fromkeys(places, SIZE))
    assert len(routes) == 36
    for a, b, points in routes:
        steps = [along(points).pointAtPercent(k / 40) for k in range(41)]
        assert box(places[a]).adjusted(-8, -8, 8, 8).contains(steps[0])
        others = [box(at) for name, at in places.items() if name not in (a, b)]
        assert not any(other.contains(step) for other in others for step in steps)


@pytest.mark.parametrize(("leaves", "shown"), [(30, 32), (80, 16)])
def test_without_a_query_a_page_shows_the_hubs_of_a_graph_too_crowded_to_draw(leaves, shown):
    graph = arrows(" ".join(f"v{k}>{hub}" for k in range(leaves) for hub in "xy"))
    document, notes = readable(Document(graph), Study(), None)
    assert len(document.graph.nodes) == shown and {"x", "y"} <= set(document.graph.nodes)
    assert bool(notes) == (shown < len(graph.nodes))
