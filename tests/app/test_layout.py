"""Which variables are drawn, where they go, and how their links get round them."""

import math
from itertools import combinations
from unittest.mock import Mock

import numpy as np
import pytest
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPainterPath

from app.methods import deterministic
from app.methods.excerpt import chronology, excerpt
from app.methods.layout.annealing import Chronology
from app.methods.layout.arranging import arrange, is_outgrown, largest
from app.methods.layout.curves import curve
from app.methods.layout.labels import TITLE_PIXELS
from app.methods.layout.lanes import Lane, bands, lanes_of
from app.reporting.exports import export_graph
from app.reporting.graph_picture import readable
from app.session.focus import Focus
from app.session.results import View
from app.study import Layout, Origin, Start, Study, Workspace
from app.window.canvas.nodes import node_size
from app.window.canvas.picture import EdgeLook, NodeLook, Picture, Stroke
from app.window.canvas.view import GraphView
from core.formats import Document
from core.graph import Graph
from core.identification import Query
from core.interview.questions import CausesQuestion
from core.knowledge.timeline import INPUT, OUTPUT, placement

SIZE = 90, 40
CANVAS = 770, 460
"""In a window that fills a screen of 1366 by 768 pixels, beside lanes and a long legend."""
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


def simulated(count, density, seed):
    rng, names = np.random.default_rng(seed), [f"v{k}" for k in range(count)]
    pairs = (ends for ends in combinations(names, 2) if rng.random() < density)
    return Graph.of(((a, "->", b) for a, b in pairs), rng.permutation(names).tolist())


@pytest.mark.parametrize(
    ("count", "density", "title"),
    [
        (6, 0.5, "{}"),
        (11, 0.85, "{}"),
        (20, 0.12, "Station4_mp_{}"),
        (20, 0.3, "{}"),
        (20, 0.15, "MEAN_SYSTOLIC_BLOOD_PRESSURE_ON_ADMISSION_{}"),
    ],
)
def test_labels_are_readable_and_links_short_on_a_small_screen(qtbot, count, density, title):
    graph = simulated(count, density, seed=count)
    looks = {name: NodeLook(title.format(name), "adjust") for name in graph.nodes}
    box = largest(node_size(look.title) for look in looks.values())
    view = GraphView("")
    qtbot.addWidget(view)
    view.show()
    view.graph.show(
        Picture(looks, dict.fromkeys(graph.edges, EdgeLook(Stroke.DATA))),
        arrange(graph, box, Chronology(), Layout()).positions,
    )
    qtbot.waitUntil(lambda: not view.graph.busy)
    view.resize(*CANVAS)
    view.fit()
    assert TITLE_PIXELS * view.transform().m11() >= 11
    assert len(view.graph.nodes) == count and len(view.graph.edges) == len(graph.edges)
    boxes = [node.box for node in view.graph.nodes.values()]
    assert not any(a.intersects(b) for a, b in combinations(boxes, 2))
    for path in (edge.path() for edge in view.graph.edges.values()):
        assert (
            path.length() <= 1.6 * QLineF(path.pointAtPercent(0), path.currentPosition()).length()
        )


def test_a_wide_table_has_its_question_in_sight_while_the_graph_is_still_being_learned(wide):
    results = Mock(study=wide, node_size=lambda title: SIZE, view=View.DETERMINISTIC)
    results.learning.busy, results.interview.value = True, None
    focus = Focus(results)
    focus.follow(wide.start.graph, ("late3", "x"))
    assert focus.layout.positions.keys() >= {"x", "y", "late3"}


def test_a_checklist_lights_up_its_variables_and_hides_what_the_data_guesses():
    graph = arrows("a>v b>c c>v")
    drawn = dict.fromkeys(graph.edges, EdgeLook(Stroke.DATA))
    picture = Picture({name: NodeLook(name) for name in graph.nodes}, drawn)
    listing = picture.listing(CausesQuestion("v", ("a", "b")))
    assert {name for name, look in listing.nodes.items() if look.lit} == set("vab")
    listed = {str(edge) for edge, look in listing.edges.items() if look.stroke is Stroke.LISTED}
    assert listed == {"a -> v", "b -> v"}


def test_a_possible_link_shows_only_for_the_variable_in_hand(qtbot):
    graph, view = arrows("a>b c>d"), GraphView("")
    qtbot.addWidget(view)
    possible = dict.fromkeys(graph.edges, EdgeLook(Stroke.UNLIKELY))
    places = {name: (0, 100 * row) for row, name in enumerate(graph.nodes)}
    view.graph.show(Picture({name: NodeLook(name) for name in places}, possible), places)
    qtbot.waitUntil(lambda: not view.graph.busy)
    for name, shown in (None, []), ("a", ["a -> b"]):
        view.graph.spotlight(name)
        assert [str(edge) for edge, item in view.graph.edges.items() if item.isVisible()] == shown


def test_a_link_goes_round_a_variable_that_is_in_its_way():
    start, middle, end = (np.array([0, y, 45, 20]) for y in (0, 80, 160))
    first, *rest = (QPointF(*point) for point in curve(start, end, middle[None], apart=False))
    path = QPainterPath(first)
    path.cubicTo(*rest)
    assert not any(box((0, 80)).contains(path.pointAtPercent(k / 50)) for k in range(51))


def test_a_layout_moves_only_what_an_answer_contradicts():
    graph = simulated(14, 0.2, seed=0)
    first = arrange(graph.among(graph.nodes[:12]), SIZE, Chronology(), Layout())
    high, *_, low = sorted(first.positions, key=lambda name: first.positions[name][1])
    middle = sorted(first.positions, key=lambda name: first.positions[name][1])[6]
    told = Chronology(frozenset({(low, middle), (high, middle)}))
    places = arrange(graph, SIZE, told, first).positions
    assert [name for name, at in first.positions.items() if places[name] != at] == [low]
    assert places[low][1] < places[middle][1] and places.keys() == set(graph.nodes)
    assert not any(box(a).intersects(box(b)) for a, b in combinations(places.values(), 2))


def test_a_variable_moves_up_to_its_first_link():
    chain = arrows("a>b b>c c>d d>e")
    first = arrange(Graph.of(chain.edges, [*chain.nodes, "z"]), SIZE, Chronology(), Layout())
    far = first.placing("z", (2000.0, 0.0))
    places = arrange(arrows("a>b b>c c>d d>e z>e"), SIZE, Chronology(), far).positions
    assert [name for name in places if places[name] != far.positions[name]] == ["z"]


def test_places_that_a_person_chose_are_only_added_to():
    own = Layout({"a": (900.0, 700.0), "b": (900.0, 600.0)})
    told = Chronology(frozenset({("a", "b")}))
    places = arrange(arrows("a>b b>c"), SIZE, told, own).positions
    assert places.items() > own.positions.items() and math.dist(places["c"], places["b"]) < 400


def test_each_stage_of_a_timeline_has_its_own_lane_whether_or_not_it_is_linked():
    graph = simulated(20, 0.1, seed=1)
    stages = [INPUT] * 6 + [1] * 3 + [2] * 4 + [OUTPUT] * 7
    placed = (placement(f"v{k}", stage) for k, stage in enumerate(stages))
    study = Study(given=Start(graph, Origin.IMPORTED)).answered(*placed)
    places = arrange(graph, SIZE, chronology(study, None, graph.nodes), Layout()).positions
    titles = [band.title for band in bands(lanes_of(study), places)]
    assert titles == ["Inputs", "Stage 1", "Stage 2", "Outputs"]


def test_lanes_that_share_a_row_share_a_band():
    lanes = Lane("1", ("a",)), Lane("2", ("b", "c")), Lane("3", ("d",))
    places = {"a": (0, 0), "b": (0, 70), "c": (0, 140), "d": (99, 140)}
    assert bands(lanes, places) == [("1", 0, 0), ("2 to 3", 70, 140)]


def test_a_computed_layout_is_outgrown_by_other_variables_or_other_links():
    chain = arrows("a>b b>c c>d d>e e>f")
    layout = arrange(chain, SIZE, Chronology(), Layout())
    assert not is_outgrown(layout, chain.among("abc")) and is_outgrown(layout, chain.among("ab"))
    star = arrows("a>c a>d a>e a>f b>f")
    assert is_outgrown(layout, star) and not is_outgrown(Layout(layout.positions), star)


def test_without_a_query_an_excerpt_is_the_question_and_its_neighbours():
    chain = arrows(" ".join(f"v{k}>v{k + 1}" for k in range(40)))
    names = excerpt(chain, None, None, [["v10"], ["v30"]])
    assert {*names[:6]} == {"v9", "v10", "v11", "v29", "v30", "v31"}


@pytest.mark.parametrize(("leaves", "shown"), [(30, 32), (80, 20)])
def test_without_a_query_a_page_shows_the_hubs_of_a_graph_too_crowded_to_draw(leaves, shown):
    graph = arrows(" ".join(f"v{k}>{hub}" for k in range(leaves) for hub in "xy"))
    document, notes = readable(Document(graph), Study(), None)
    assert len(document.graph.nodes) == shown and {"x", "y"} <= set(document.graph.nodes)
    assert bool(notes) == (shown < len(graph.nodes))
