"""Direct and indirect effects, and what they rest on."""

from pathlib import Path

import pytest

from app.cli.tables import write_table
from app.study import file
from tests.mediated import DESIGNS, draw, truth

DESIGN = DESIGNS["interaction"]
EFFECT = ["effect", "t.csv", "-x", "x", "-y", "y", "--json"]
SPLIT = [*EFFECT, "--through", "m"]
SORTED = ["--answer", "z before x", "--answer", "w before x", "--answer", "x before y"]
LINEAR = ["--estimator", "linear"]
ARROWS = "from,to\nz,x\nz,m\nz,y\nw,m\nw,y\nx,m\nx,y\nm,y\n"


@pytest.fixture(autouse=True)
def table(whichway):
    write_table(draw(DESIGN, 1000, 0), Path("t.csv"))


def given(arrows):
    Path("g.csv").write_text(arrows)
    return "--graph", "g.csv"


def test_the_parts_are_right_and_add_up(whichway):
    found = whichway(*SPLIT, *given(ARROWS), "--save", "s.whichway")
    parts = found["direct"], found["indirect"]
    for part, true in zip(parts, truth(DESIGN), strict=True):
        low, high = part["interval"]
        assert low < true < high < low + 0.45
    assert sum(part["estimate"] for part in parts) == pytest.approx(found["estimate"])
    assert "w" in found["adjust"]  # The total effect doesn't need it, and the split does.
    assert file.load(Path("s.whichway")).options.through == ("m",)


def test_its_assumptions_are_asked_about(whichway):
    found = whichway(*SPLIT, *LINEAR, *SORTED)
    assert not found["settled"]
    assert [q["pair"] for q in found["questions"] if q.get("confounding")] == [
        ["m", "y"],
        ["x", "m"],
    ]
    vouched = ["--answer", "m unconfounded y", "--answer", "x unconfounded m", "--confidence", "1"]
    assert whichway(*SPLIT, *LINEAR, *SORTED, *vouched)["settled"]


@pytest.mark.parametrize(
    ("arrows", "reason"),
    [
        (ARROWS + "u,m\nu,y\n", "a hidden cause drives both m and y"),
        (ARROWS + "x,w\n", "something that follows from x"),
    ],
)
def test_a_split_that_would_be_biased_is_withheld(whichway, arrows, reason):
    found = whichway(*SPLIT, *given(arrows), *LINEAR)
    assert found["estimate"] and not found["settled"]
    assert found["indirect"] == {"estimate": None, "interval": None}
    assert any(reason in warning for warning in found["warnings"])


def test_the_front_door_says_that_it_is_no_split(whichway):
    found = whichway(*EFFECT, "--mediator", "m", "--adjust", "z", *LINEAR)
    assert "indirect" not in found
    assert any("whole effect" in line and "--through" in line for line in found["warnings"])
