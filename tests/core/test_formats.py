from itertools import combinations
from xml.etree import ElementTree

import networkx as nx
import pygraphviz
import pytest
from causallearn.utils.TXT2GeneralGraph import txt2generalgraph
from hypothesis import given
from hypothesis import strategies as st

from core.discovery.causal_learn import from_matrix
from core.errors import InputError, listed
from core.formats import Coding, Document, read_graph, write_graph
from core.formats.document import ROLES
from core.formats.knowledge_file import parse_knowledge
from core.formats.matching import NearMisses, match_nodes
from core.formats.registry import parse_graph
from core.graph import Graph, Mark
from core.knowledge.constraints import Knowledge, Tier
from tests.notation import graph

SUFFIXES = [".txt", ".dagitty", ".dot", ".graphml", ".json", ".csv"]
AWKWARD = [
    "blood pressure",
    "Größe (cm)",
    "a;b",
    "a,b",
    'say "hi"',
    "=1+1",
    "-x",
    "'q",
    "graph",
    "node",
    "edge",
    "a\\",
    "a\\N",
    "<b>",
    "a&amp;b",
    "$x$",
    "1",
    "2",
    "A --> B",
    "(L)",
    "%s",
    "{x}",
    "a_b",
    "a b",
    "from",
    "年齢",
    "x dd",
    "#c",
    "NA",
]
SAMPLE = Document(
    graph("c -> x, c -> y, x -> y, c -- d, d <-> y", ["c", "x", "y", "d", "lone"]), "x", "y"
)


@st.composite
def documents(draw):
    nodes = draw(st.lists(st.sampled_from(AWKWARD), min_size=2, max_size=6, unique=True))
    marks = st.sampled_from([None, None, *Mark])
    edges = [
        (a, mark, b)
        for a, b in combinations(draw(st.permutations(nodes)), 2)
        if (mark := draw(marks))
    ]
    positions = {
        name: (draw(st.integers(-99, 99)) / 4, draw(st.integers(-99, 99)) / 4) for name in nodes
    }
    roles = {name: draw(st.sets(st.sampled_from(ROLES), max_size=2)) for name in nodes}
    return Document.of(Graph.of(edges, nodes), roles, draw(st.sets(st.just("learned"))), positions)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("graphs")


@pytest.mark.parametrize("suffix", SUFFIXES)
@given(documents())
def test_a_graph_survives_the_round_trip(folder, suffix, document):
    notes = write_graph(document, path := folder / f"graph{suffix}")
    again = read_graph(path)
    assert (set(again.graph.nodes), again.graph.edges) == (
        set(document.graph.nodes),
        document.graph.edges,
    )
    if suffix == ".csv":
        said = " ".join(notes)
        assert all(flag in said for flag in document.flags)
        assert all(listed(names) in said for names in document.by_role.values())
    else:
        assert (again.by_role, again.learned) == (document.by_role, document.learned)
        assert again.positions == ({} if suffix == ".txt" else document.positions)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_confounded_arrow_keeps_both_its_edges(tmp_path, suffix):
    write_graph(Document(graph("a -> b, a <-> b")), path := tmp_path / f"graph{suffix}")
    assert read_graph(path).graph == graph("a -> b, a <-> b")


@pytest.mark.parametrize("coding", [Coding.PCALG_PAG, Coding.CAUSAL_LEARN])
@given(documents())
def test_a_matrix_survives_the_round_trip(folder, coding, document):
    write_graph(document, path := folder / "matrix.csv", coding)
    assert read_graph(path, coding).graph == document.graph


@pytest.mark.parametrize(
    ("coding", "forward", "backward"),
    [
        (Coding.PLAIN, 1, 0),
        (Coding.PCALG, 0, 1),
        (Coding.PCALG_PAG, 2, 3),
        (Coding.CAUSAL_LEARN, -1, 1),
    ],
)
def test_each_matrix_coding_points_the_right_way(coding, forward, backward):
    assert parse_graph(f"a,b\n0,{forward}\n{backward},0\n", coding).graph == graph("a -> b")


@pytest.mark.parametrize("suffix", [*SUFFIXES, ".bif"])
@given(st.data())
def test_a_mangled_file_is_read_or_refused_clearly(folder, suffix, data):
    text = "network n {}\nvariable a {}\nvariable b {}\nprobability ( b | a ) {}"
    if suffix != ".bif":
        write_graph(SAMPLE, folder / f"sample{suffix}")
        text = (folder / f"sample{suffix}").read_text()
    start = data.draw(st.integers(0, len(text)))
    text = (
        text[:start]
        + data.draw(st.text('{}[]"<->,;= \nx1\\', max_size=3))
        + text[start + data.draw(st.integers(0, 30)) :]
    )
    try:
        assert parse_graph(text).graph.nodes
    except InputError as error:
        assert str(error)


@pytest.mark.parametrize(
    ("text", "edges"),
    [
        (("Graph Nodes:\nblood pressure;b\n\nGraph Edges:\n\n1. b <-- blood "
        "pressure\n"), [("blood pressure", "->", "b")]),
        (("Graph Nodes:\r\na,(L),b\r\n\r\nGraph Edges:\r\n1. L --> a dd "
        "nl\r\n2. a o-> b"), [("L", "->", "a"), ("a", "o->", "b")]),
        ("dag{a->{b c}; d<-c}", [("a", "->", "b"), ("a", "->", "c"), ("c", "->", "d")]),
        ("/* mine */ graph { a -- b }", [("a", "--", "b")]),
        ("digraph { 0 [label=a]; 1 [label=b]; 0 -> 1 [arrowhead=none] }", [("a", "--", "b")]),
        ("My edges\nSource;Target\n\na;b\n", [("a", "->", "b")]),
        ('{"graph": {"nodes": ["a", "b"], "edges": [["a", "<->", "b"]]}}', [("a", "<->", "b")]),
        (('network "n" {}\nvariable "a" {}\nvariable b {}\nprobability ( b | '
        '"a" ) {}'), [("a", "->", "b")]),
    ],
)  # fmt: skip
def test_other_tools_spellings(text, edges):
    assert list(parse_graph(text).graph.edges) == edges


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\n0,1\n0,0\n", "which coding"),
        ("dag " + "{" * 500, "nests braces"),
        ('{"nodes": ' + "[" * 5000, "not a graph in JSON"),
        ("from,to\n" + "".join(f"n{k},\n" for k in range(5001)), "5,001 nodes"),
        ("dag { a -> a }", "to itself"),
        ("/knowledge\naddtemporal", "knowledge, not a graph"),
    ],
    ids=lambda value: value[:20],
)
def test_a_file_that_cannot_be_used_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_graph(text)


def test_marks_under_another_name_invisible_edges_and_a_bare_matrix():
    assert parse_graph("from,type,to\na,--,b\nb,Directed,c\n").graph == graph("a -- b, b -> c")
    assert parse_graph("digraph { a -> b; b -> c [style=invis] }").graph == graph("a -> b", "abc")
    assert parse_graph("0,1,0\n0,0,1\n0,0,0\n", Coding.PLAIN).graph == graph("X1 -> X2, X2 -> X3")
    with pytest.raises(InputError, match="not a graph"):
        parse_graph("parent,child\n70.5,61.7\n68,64\n")


def test_other_libraries_read_the_exports_as_the_same_graph(tmp_path):
    drawn = graph("c -> x, c -> y, x -> y, c -- d", SAMPLE.graph.nodes)
    plain = Document(drawn, "x", "y", adjusted=("c",), learned=True)
    for suffix in SUFFIXES:
        write_graph(plain, tmp_path / f"graph{suffix}")
    arrows = {("c", "x"), ("c", "y"), ("x", "y")}
    network = nx.read_graphml(tmp_path / "graph.graphml")
    assert (set(network), set(network.edges)) == (
        set(plain.graph.nodes),
        arrows | {("c", "d"), ("d", "c")},
    )
    drawing = pygraphviz.AGraph(str(tmp_path / "graph.dot"))
    assert {edge for edge in drawing.edges() if edge.attr["dir"] != "none"} == arrows
    theirs = txt2generalgraph(str(tmp_path / "graph.txt"))
    assert from_matrix(theirs.graph, tuple(theirs.get_node_names())) == plain.graph


def test_a_name_that_had_to_change_is_reported_and_a_formula_is_defused(tmp_path):
    document = Document(Graph.of([("blood pressure", "->", "=cmd")]))
    assert '"blood pressure" to blood_pressure' in write_graph(document, tmp_path / "graph.txt")[0]
    write_graph(document, tmp_path / "graph.csv")
    assert (tmp_path / "graph.csv").read_text() == "from,mark,to\nblood pressure,->,'=cmd\n"


@pytest.mark.parametrize(
    ("suffix", "signature"), [(".png", b"\x89PNG"), (".pdf", b"%PDF"), (".svg", b"&lt;b&gt;")]
)
def test_pictures(tmp_path, suffix, signature):
    write_graph(Document(Graph.of(nodes=AWKWARD)), path := tmp_path / f"graph{suffix}")
    assert signature in path.read_bytes()


def test_knowledge_in_tetrads_format():
    text = (
        "/knowledge\naddtemporal\n\n2 x* Blood_Pressure\n1* a b\nforbiddirect\nx1 "
        "x2\nrequiredirect\na x1\n"
    )
    assert parse_knowledge(text, ["a", "b", "x1", "x2", "blood pressure"]) == Knowledge(
        (Tier(("a", "b"), True), Tier(("x1", "x2", "blood pressure"))),
        (("a", "x1"),),
        (("x1", "x2"),),
    )
    with pytest.raises(InputError, match=r'"wieght".*Did you mean "weight"'):
        parse_knowledge("addtemporal\n1 wieght", ["weight"])


def test_nodes_are_matched_to_columns_and_near_misses_are_offered():
    assert match_nodes(["Fixed_Acidity", "pH", "U"], ["fixed acidity", "pH"]) == {
        "Fixed_Acidity": "fixed acidity"
    }
    with pytest.raises(NearMisses, match='did you mean "plc"'):
        match_nodes(["Plcg", "raf"], ["plc", "raf"])
    assert match_nodes(["Plcg", "raf"], ["plc", "raf"], near=True) == {"Plcg": "plc"}
    assert match_nodes(["Plcg", "raf"], ["plc", "raf"], near=False) == {}


def test_a_name_spelled_in_two_ways_is_refused_unless_both_are_declared(tmp_path):
    with pytest.raises(InputError, match="both age and Age"):
        parse_graph("from,to\nage,dose\nAge,pain")
    with pytest.raises(InputError, match='"Age", which is not among the nodes'):
        parse_graph('{"nodes": ["age", "dose"], "edges": [["Age", "->", "dose"]]}')
    twins = Graph.of([("age", "->", "Age")])
    write_graph(Document(twins), tmp_path / "twins.csv")
    assert read_graph(tmp_path / "twins.csv").graph == twins


def test_a_picture_keeps_the_positions(tmp_path):
    places = {"a": (0.0, 300.0), "b": (400.0, 0.0), "c": (150.0, 150.0)}
    write_graph(Document(Graph.of([("a", "->", "b")], "c"), positions=places), tmp_path / "g.svg")
    texts = ElementTree.parse(tmp_path / "g.svg").findall(".//{*}text")
    drawn = {text.text: (float(text.get("x")), float(text.get("y"))) for text in texts}
    shifts = [(drawn[name][0] - x, drawn[name][1] - y) for name, (x, y) in places.items()]
    assert shifts == [pytest.approx(shifts[0], abs=2)] * 3


def test_a_picture_makes_room_for_long_names(tmp_path):
    places = {letter * 40: (100.0 * k, 0.0) for k, letter in enumerate("abc")}
    write_graph(Document(Graph.of([], places), positions=places), tmp_path / "g.svg")
    texts = ElementTree.parse(tmp_path / "g.svg").findall(".//{*}text")
    a, b, c = (float(text.get("x")) for text in texts)
    assert a + 250 < b < c - 250
