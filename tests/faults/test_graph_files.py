"""Graph files as other tools write them, with marks that must not be dropped."""

import cProfile
import gzip
import re
import unicodedata
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest

from app.study.opening import open_any
from core.errors import InputError
from core.formats import Coding, Document, read_graph, write_graph
from core.formats.knowledge_file import parse_knowledge
from core.formats.matrix import WhichCoding
from core.formats.registry import parse_graph
from core.graph import Diagram, Graph
from core.identification import Query
from core.identification.routes import list_routes
from core.knowledge.constraints import Knowledge
from core.knowledge.orientation import orient
from tests.notation import graph

HERE = Path(__file__).parent
TETRAD = "Graph Nodes:\n{}\n\nGraph Edges:\n{}\n"
YED = """<graphml xmlns="http://graphml.graphdrawing.org/xmlns"
xmlns:y="http://www.yworks.com/xml/graphml">
<key for="node" id="d0" yfiles.type="nodegraphics"/>
<key for="edge" id="d1" yfiles.type="edgegraphics"/><graph edgedefault="directed">
<node id="n0"><data key="d0"><y:ShapeNode><y:NodeLabel>a</y:NodeLabel></y:ShapeNode></data></node>
<node id="n1"><data key="d0"><y:ShapeNode><y:NodeLabel>b</y:NodeLabel></y:ShapeNode></data></node>
<edge source="n0" target="n1"><data key="d1"><y:PolyLineEdge><y:Arrows source="{}" target="{}"/>
</y:PolyLineEdge></data></edge></graph></graphml>"""
GML = """graph [ directed 1 node [ id 0 label "a" {} ] node [ id 1 label "b" ]
edge [ source 0 target 1 ] ]"""


@pytest.mark.parametrize(
    ("text", "edges"),
    [
        (YED.format("standard", "standard"), "a <-> b"),
        (YED.format("delta", "none"), "b -> a"),
        (YED.format("none", "none"), "a -- b"),
        (GML.format(""), "a -> b"),
        ("dag G { a -> b }", "a -> b"),
        ('dag { graph [bb="0,0,1,1"] a -> b }', "a -> b"),
        (TETRAD.format("a;b", "1. a --> b nil:0.0 ta:0.9 at:0.1"), "a -> b"),
        (TETRAD.format("a;b", "1. a --> b [a --> b]:0.9000;[no edge]:0.1000 dd nl"), "a -> b"),
        (TETRAD.format("a;b", "1. a ... b [no edge]:0.8000;[a --> b]:0.2000"), ""),
    ],
    ids=lambda value: value[-30:],
)
def test_other_tools_files(text, edges):
    assert parse_graph(text).graph == graph(edges, "ab")


@pytest.mark.parametrize(
    ("text", "roles"),
    [
        (TETRAD.format("(a);[b]", "1. a --> b"), {"latent": ("a",), "selected": ("b",)}),
        ("dag { a [adjusted] b [s] }", {"selected": ("b",), "adjusted": ("a",)}),
        ("dag { a [exposure] b [e] c [outcome] }", {"exposure": ("a", "b"), "outcome": ("c",)}),
        ('digraph { a [observed="no"]; a -> b }', {"latent": ("a",)}),
        (GML.format('observed "no"'), {"latent": ("a",)}),
    ],
)
def test_the_roles_of_nodes_are_read(text, roles):
    assert parse_graph(text).by_role == roles


def test_a_role_must_belong_to_a_node():
    with pytest.raises(InputError, match='no variable "u"'):
        parse_graph('{"nodes": ["a"], "latent": ["u"]}')


@pytest.mark.parametrize("suffix", [".txt", ".dagitty", ".dot", ".graphml", ".json", ".csv"])
def test_an_ancestral_graph_stays_one_or_the_loss_is_reported(tmp_path, suffix):
    notes = write_graph(parse_graph("mag { X -> Y }"), path := tmp_path / f"graph{suffix}")
    assert read_graph(path).ancestral != ("ancestral" in " ".join(notes))


@pytest.mark.parametrize("suffix", [".txt", ".json", ".dot"])
def test_an_ambiguous_triple_is_kept_or_the_loss_is_reported(tmp_path, suffix):
    heading = "\nAmbiguous triples (i.e. list of triples for which there is ambiguous data):\n"
    document = parse_graph(TETRAD.format("a;b;c", "1. a --> b\n2. b --- c") + heading + "<a, b, c>")
    notes = write_graph(document, path := tmp_path / f"graph{suffix}")
    assert read_graph(path).ambiguous == (() if notes else (("a", "b", "c"),))


def test_a_matrix_of_weights_is_read_once_its_direction_is_given():
    text = ",a,b,c\na,0,0,0\nb,1.7,0,0\nc,0,-1,0\n"
    with pytest.raises(WhichCoding, match="LiNGAM"):
        parse_graph(text)
    assert parse_graph(text, Coding.LINGAM).graph == graph("a -> b, b -> c")
    assert parse_graph(text, Coding.PLAIN).graph == graph("b -> a, c -> b", "abc")


def test_a_packed_network_is_read(tmp_path):
    text = b"network n {}\nvariable a {}\nvariable b {}\nprobability ( b | a ) {}"
    (path := tmp_path / "net.bif.gz").write_bytes(gzip.compress(text))
    assert read_graph(path).graph == graph("a -> b")


def test_an_accent_coded_in_two_ways_makes_one_node():
    text = f"from,to\ncafé,sleep\n{unicodedata.normalize('NFD', 'café')},pulse\n"
    assert parse_graph(text).graph.nodes == ("café", "sleep", "pulse")


@pytest.mark.parametrize("name", ["R&D spend", "a\\b"])
def test_an_awkward_name_leaves_the_other_labels_in_a_picture(tmp_path, name):
    document = Document(Graph.of([("sleep", "->", name), (name, "->", "coffee")]))
    write_graph(document, path := tmp_path / "graph.svg")
    labels = {text.text for text in ElementTree.parse(path).findall(".//{*}text")}
    assert labels == {"sleep", name, "coffee"}


def test_tetrads_groups_quotes_and_tiers_that_cause_only_the_next():
    text = (
        '/knowledge\naddtemporal\n1- a b\n2* c\n3 "d e"\n'
        'forbiddengroup\na\nb c\nrequiredgroup\nb\nc\nrequiredirect\nc "d e"\n'
    )
    knowledge = parse_knowledge(text, ["a", "b", "c", "d e"])
    assert [tier.names for tier in knowledge.tiers] == [("a", "b"), ("c",), ("d e",)]
    assert set(knowledge.forbidden) == {("a", "b"), ("a", "c"), ("a", "d e"), ("b", "d e")}
    assert set(knowledge.required) == {("b", "c"), ("c", "d e")}
    with pytest.raises(InputError, match="line 2 of the knowledge has no second line"):
        parse_knowledge("forbiddengroup\na", ["a"])


def test_an_arc_listed_both_ways_is_undirected_unless_it_has_a_mark():
    assert read_graph(HERE / "bnlearn_arcs.csv").graph == graph(
        "age -- dose, dose -> pain, sex -> pain", ["age", "dose", "pain", "sex"]
    )
    assert parse_graph("from,mark,to\na,->,b\nb,->,a\n").graph == graph("a -> b, b -> a")


def test_a_table_of_arc_strengths_is_refused_by_name():
    with pytest.raises(InputError, match=r"how strong each arc is.*averaged\.network"):
        open_any(HERE / "bnlearn_strength.csv")


@pytest.mark.parametrize("slip", ["sleep.", "Sleep", "sleep;", "**sleep**", "\uff53leep"])
def test_a_slip_in_a_name_makes_no_extra_node(slip):
    with pytest.raises(InputError, match="Spell them alike"):
        parse_graph(f"from,to\nsleep,mood\nage,{slip}\nage,mood\n")


def test_names_that_differ_only_in_case_are_two_if_the_table_has_both():
    text = "from,to\nsite,load\nload,Site\n"
    assert parse_graph(text, columns=("Site", "load", "site")).graph == graph(
        "site -> load, load -> Site"
    )
    with pytest.raises(InputError, match="Spell them alike"):
        parse_graph(text, columns=("load", "site"))


@pytest.mark.parametrize("text", ["from,to\na,b", "dag { a -> b }", "digraph { a -> b }"])
def test_a_graph_inside_a_markdown_fence_is_the_same_graph(tmp_path, text):
    pasted = f"Here it is:\n\n```text\n{text}\n```\n\nIt is small.\n"
    (path := tmp_path / "graph.txt").write_text(pasted)
    assert read_graph(path).graph == graph("a -> b")
    path.write_text(2 * pasted)
    with pytest.raises(InputError, match="2 blocks"):
        read_graph(path)


@pytest.mark.parametrize(
    ("document", "suffix", "told"),
    [
        (Document(graph("a -- b")), ".dot", "DoWhy .* a -- b.*--dag"),
        (Document(graph("a <-> b")), ".dot", "DoWhy .* a <-> b.*--dag"),
        (Document(graph("a -- b")), ".dagitty", "pgmpy .*--dag"),
        (Document(graph("a <-> b")), ".graphml", "networkx .* a <-> b"),
        (Document(graph("a -> b"), latent=("a",)), ".txt", "causal-learn can't load"),
    ],
)
def test_an_export_says_what_another_tool_will_get_wrong(tmp_path, document, suffix, told):
    path = tmp_path / f"graph{suffix}"
    assert re.search(told, " ".join(write_graph(document, path)))
    assert write_graph(Document(graph("a -> b"), "a", "b", learned=True), path) == []


def test_dagitty_text_keeps_to_what_pgmpy_parses(tmp_path):
    drawn = graph("graph -> b")
    facts = {drawn.edges[0]: {"source": "expert"}}
    document = Document(drawn, y="b", latent=("b",), learned=True, edge_attributes=facts)
    write_graph(document, path := tmp_path / "graph.dagitty")
    assert path.read_text().splitlines()[1:-1] == [
        '{ learned="true" }',
        "graph_ [renamed=true,original=graph]",
        "b [latent,outcome]",
        "{ graph_ -> b [source=expert] }",
    ]
    assert read_graph(path) == replace(document, edge_attributes={})
    assert parse_graph('dag {\nlearned="true"\na -> b\n}').learned


@pytest.mark.parametrize(
    "suffix", [".txt", ".dagitty", ".dot", ".graphml", ".json", ".csv", ".svg"]
)
def test_a_provisional_graph_says_so_in_the_file_and_the_message(tmp_path, suffix):
    document, path = Document(graph("a -> b"), provisional=True), tmp_path / f"graph{suffix}"
    assert "provisional" in write_graph(document, path)[0]
    assert "provisional" in path.read_text().lower()
    assert suffix == ".svg" or read_graph(path).graph == document.graph


def test_the_routes_of_a_chain_take_steps_in_proportion_to_its_length():
    def calls(length):
        chain = Graph.of((f"n{k}", "->", f"n{k + 1}") for k in range(length))
        with cProfile.Profile() as profile:
            oriented = orient(chain, Knowledge(), given=chain.edges).graph
            routes = list_routes(Diagram(oriented), Query(f"n{length // 2}", f"n{length}"), 1000)
        assert (len(routes.instruments), len(routes.front_doors)) == (length // 2, length // 2 - 1)
        return sum(entry.callcount for entry in profile.getstats())

    assert calls(400) < 5 * calls(100)
