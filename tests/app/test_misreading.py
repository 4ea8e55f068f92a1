"""What the command line makes of doubtful tables, and of the marks in graph files."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from core.formats import read_graph

EFFECT = "--graph", "g.dagitty", "-x", "glucose", "-y", "y", "--estimator", "linear", "--json"


@pytest.fixture
def zeros(whichway):
    rng = np.random.default_rng(0)
    glucose = rng.normal(120, 15, 300).round()
    frame = pd.DataFrame({"glucose": glucose, "y": glucose / 10 + rng.normal(size=300)})
    frame.loc[:29, "glucose"] = 0
    frame.assign(ill=rng.integers(2, size=300)).to_csv("t.csv", index=False)
    Path("g.dagitty").write_text("dag { glucose -> y }")


def test_an_effect_waits_until_a_doubtful_code_is_settled(whichway, zeros):
    assert "--missing glucose=0" in whichway("effect", "t.csv", *EFFECT, status=2)
    whichway("inspect", "t.csv", "--save", "s.whichway")
    for source in "t.csv", "s.whichway":
        found = whichway(
            "effect", source, *EFFECT, "--missing", "glucose=0", "--contrast", 110, 120
        )
        assert found["estimate"] == pytest.approx(1, abs=0.15)
    assert whichway("effect", "s.whichway", *EFFECT, "--not-missing", "glucose=0")["estimate"]


def test_on_a_study_a_reading_option_is_applied_or_refused(whichway, zeros):
    whichway("inspect", "t.csv", "--save", "s.whichway")
    found = whichway(
        "inspect", "s.whichway", "--missing", "glucose=0", "--save", "s.whichway", "--json"
    )
    assert [column["missing"] for column in found["columns"]] == [30, 0, 0]
    assert "--header" in whichway("inspect", "s.whichway", "--header", 2, status=2)
    assert "again" in whichway("inspect", "s.whichway", "--not-missing", "glucose=0", status=2)


def test_repeats_encodings_and_orders_have_options(whichway):
    rows = [f"{k * 1.37},{['dąb', 'jesion', 'wiąz'][k % 3]},{k % 5 + 1}\n" for k in range(40)]
    Path("t.csv").write_text("".join(["płeć,tree,score\n", *rows, *rows]), "cp1250")
    found = whichway("inspect", "t.csv", "--json")
    assert [column["ordered"] for column in found["columns"]] == [False, False, True]
    assert all(option in " ".join(found["problems"]) for option in ("--encoding", "--drop-repeats"))
    options = "--encoding", "cp1250", "--drop-repeats", "--ordered", "tree=wiąz,dąb,jesion"
    text = whichway("inspect", "t.csv", *options)
    assert all(part in text for part in ("40 rows", "cp1250", "płeć", "wiąz < dąb < jesion"))


def test_a_second_exposure_and_an_adjusted_node_are_told_of_and_kept(whichway):
    Path("g.dagitty").write_text(
        "dag { a [exposure] b [exposure] y [outcome] l [adjusted] l -> a  l -> y  a -> y  b -> y }"
    )
    said = whichway("rank", "g.dagitty", "--save", "s.whichway")
    assert "2 exposures, a and b" in said and "taken as your set" in said
    whichway("export", "s.whichway", "-o", "out.json")
    assert read_graph(Path("out.json")).by_role == read_graph(Path("g.dagitty")).by_role


def test_a_dag_for_another_tool_says_which_nodes_are_unmeasured(whichway):
    Path("g.dagitty").write_text("dag { u [latent] u -> a  a -> b  a <-> b }")
    whichway("export", "g.dagitty", "--dag", "-o", "out.dot")
    assert set(read_graph(Path("out.dot")).latent) == {"u", "U1"}


def test_a_graph_with_an_ambiguous_triple_opens_and_is_not_taken_on_trust(whichway):
    edges = "1. a --> b\n2. b --> c\n3. c --> d\n4. a --- d\n"
    Path("g.txt").write_text(
        f"Graph Nodes:\na;b;c;d\n\nGraph Edges:\n{edges}\nAmbiguous triples:\n<c, d, a>\n"
    )
    found = whichway("rank", "g.txt", "-x", "a", "-y", "d", "--json")
    assert "c – d – a" in found["warnings"][0] and not found["settled"]
