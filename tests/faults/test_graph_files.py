"""Graph files as other tools write them, with marks that must not be dropped."""

import gzip
import unicodedata
from xml.etree import ElementTree

import pytest

from core.errors import InputError
from core.formats import Coding, Document, read_graph, write_graph
from core.formats.knowledge_file import parse_knowledge
from core.formats.matrix import WhichCoding
from core.formats.registry import parse_graph
from core.graph import Graph
from tests.notation import graph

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
