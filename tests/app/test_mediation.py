"""Direct and indirect effects, and what they rest on."""

from pathlib import Path

import pytest

from app.cli.tables import write_table
from app.methods import deterministic
from app.study import Origin, Start, Study, file
from core.effects import EffectOptions, Estimator
from core.identification import Query
from core.identification.estimand import BackDoor
from core.interview.fits import Request, fit_whole
from core.knowledge.answers import parse_answers
from tests.mediated import DESIGNS, draw, truth
from tests.notation import graph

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


@pytest.mark.parametrize("denial", ["side none y", "side -/> y"])
@pytest.mark.parametrize("onward", [False, True])
def test_a_side_path_is_closed_by_a_denial_unless_it_goes_round(denial, onward):
    arrows = graph("x -> m, m -> y, x -> side, side -> m, side -> k" + ", k -> y" * onward)
    study = Study(given=Start(arrows, Origin.LEARNED)).asking(Query("x", "y"))
    said = "x before *", "side before m", "m unconfounded y", "x unconfounded m", denial
    answers = (each for text in said for each in parse_answers(text, study.variables))
    now = deterministic.interview(
        study.answered(*answers).with_options(EffectOptions(through=("m",)))
    )
    assert not now.questions and now.assumptions.settled == bool(now.through) == (not onward)


def test_an_earlier_fit_serves_only_if_it_has_the_parts_that_are_asked_for():
    table, sets = draw(DESIGN, 300, 0), (BackDoor(("z", "w")), BackDoor(("z",)))

    def fitted(sets, known=None, **parts):
        options = EffectOptions(estimator=Estimator.LINEAR, **parts)
        return list(fit_whole(table, Request(Query("x", "y"), options, sets), known))[-1]

    split = fitted(sets, through=("m",))
    assert fitted(sets, split, through=("m",)).effects[0] is split.effects[0]
    assert fitted(sets[::-1], split, through=("m",)).effects[0].mediation
    assert not fitted(sets, split).effects[0].mediation
    assert fitted(sets[::-1], fitted(sets, by="w"), by="w").effects[0].subgroups
