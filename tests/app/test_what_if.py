"""The commands that put the graph to work."""

from pathlib import Path

import numpy as np
import pytest

from core.formats import read_graph

GIVEN = ["t.csv", "--graph", "g.csv"]


@pytest.fixture(autouse=True)
def files(whichway):
    """z confounds x and y, x acts through m, and the graph adds a hidden cause of m and w."""
    z, x, m, y, w = np.random.default_rng(0).normal(size=(5, 400))
    x = z + x
    m = x + m
    y = m + 3 * z + y
    words = np.array(["low", "mid", "top"])[np.digitize(m + w, [-1, 1])]
    rows = [",".join(map(str, row)) for row in zip(z, x, m, y, words, strict=True)]
    Path("t.csv").write_text("\n".join(["z,x,m,y,w", *rows]))
    Path("g.csv").write_text("from,to\nz,x\nz,y\nx,m\nm,y\nm,w\nu,m\nu,w\n")


def by_name(entries):
    return {each["name"]: each for each in entries}


def test_whatif(whichway):
    found = by_name(whichway("whatif", *GIVEN, "--set", "m=1", "--json")["variables"])
    low, high = found["y"]["interval"]
    assert low < 1 < high < low + 0.6
    assert found["y"]["leans_on"] == []
    assert found["w"]["after"] is None
    text = whichway("whatif", *GIVEN, "--set", "x=1", "--plot", "p.png")
    assert "w, share of top: +0." in text


def test_whatif_names_the_arrows_that_only_the_data_vouches_for(whichway):
    said = ["--answer", "z before x", "--answer", "x -> m", "--answer", "m before y"]
    found = whichway("whatif", "t.csv", *said, "--set", "x=1", "--json")
    assert by_name(found["variables"])["y"]["leans_on"] == [["m", "->", "y"]]
    assert "m → y" in found["summary"]


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("x=99", "only seen from"),
        ("x=nan", "only seen from"),
        ("w=high", 'no value "high"'),
        ("u=1", 'no variable "u"'),
        ("x", "not a setting"),
    ],
)
def test_whatif_stays_within_the_table(whichway, setting, message):
    assert message in whichway("whatif", *GIVEN, "--set", setting, status=2)


def test_each_driver_is_the_effect_that_the_interview_gives(whichway):
    drivers = whichway("drivers", *GIVEN, "-y", "m", "--json", "--plot", "p.svg")["drivers"]
    assert [each["name"] for each in drivers] == ["x", "z"]
    alone = whichway("effect", *GIVEN, "-x", "x", "-y", "m", "--json")
    assert all(drivers[0][key] == alone[key] for key in ("contrast", "estimate", "interval"))


def test_the_exported_model_has_the_graph_and_no_value_of_the_table(whichway):
    whichway("whatif", *GIVEN, "--set", "y=0", "--save", "s.whichway")
    assert "m ↔ w" in whichway("export", "s.whichway", "--model", "-o", "m.bif")
    assert len(read_graph(Path("m.bif")).graph.edges) == 5
    cells = Path("t.csv").read_text().replace("\n", ",").split(",")
    assert not any(cell in Path("m.bif").read_text() for cell in cells if "." in cell)
    assert ".bif" in whichway("export", "s.whichway", "--model", "-o", "m.dot", status=2)
