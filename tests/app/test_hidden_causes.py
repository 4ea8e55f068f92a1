"""Hidden causes and the tests of a graph, from the files to the last sentence."""

import re
from pathlib import Path

import numpy as np
import pytest

from app.methods import deterministic, testimony
from app.reporting.phrases import glance
from app.reporting.phrases.answers import history
from app.reporting.phrases.estimands import not_adjusted_for
from app.session.roles import edits_of_role
from app.study import Study, file
from app.study.opening import with_graph
from app.study.routes import taking
from core.effects import EffectOptions
from core.formats import dagitty
from core.identification import Query
from core.identification.estimand import Instrument
from core.interview.quick_regression import approximate
from core.tables import Kind, Table
from tests.notation import answers

EDGES = "Z -> X  X -> M  M -> Y  U -> X  U -> Y"
QUERY = "-x", "X", "-y", "Y", "--contrast", 0, 1


def write(edges, name="graph.dagitty"):
    Path(name).write_text(f"dag {{ X [exposure] Y [outcome] {edges} }}")
    return name


@pytest.fixture
def effect(whichway):
    """Runs `effect` on a table in which X's effect is 1, and W is noise."""
    z, u, w, *noise = np.random.default_rng(0).normal(size=(6, 1500))
    x = z + u + noise[0]
    m = x + noise[1]
    columns = np.c_[z, w, x, m, m + 2 * u + noise[2]]
    np.savetxt("table.csv", columns, "%.4f", ",", header="Z,W,X,M,Y", comments="")
    return lambda *options, **how: whichway("effect", "table.csv", *QUERY, *options, **how)


def answering(*answers):
    return [part for answer in answers for part in ("--answer", answer)]


def test_the_front_door_and_the_instrument_are_shown_side_by_side(effect):
    found = effect("--graph", write(EDGES), "--json")
    assert found["settled"] and found["method"] == "front-door"
    assert [route["method"] for route in found["routes"]] == ["front-door", "instrument"]
    assert all(route["interval"][0] < 1 < route["interval"][1] for route in found["routes"])
    assert found["unadjusted"] > 1.5


def test_a_contradiction_comes_before_the_estimate_until_it_is_answered(effect, whichway):
    graph = write("Z -> X  X -> M  M -> Y  W")
    found = effect("--graph", graph, "--json")
    assert found["summary"].startswith("The table contradicts the graph: X and Y go together")
    assert not found["settled"] and found["questions"][0] == {"kind": "link", "pair": ["X", "Y"]}
    mended = effect("--graph", graph, *answering("X <-> Y"), "--json")
    assert mended["settled"] and mended["method"] == "front-door"
    overruled = effect("--graph", graph, *answering("X none Y", "Z none Y"))
    assert overruled.startswith("Changing X") and "stands by the graph" in overruled

    tests = whichway("check", "table.csv", "--graph", graph, "--plot", "a.png", "--json")["tests"]
    assert (tests[0]["pair"], tests[0]["given"], tests[0]["violated"]) == (["X", "Y"], ["M"], True)
    assert not any(test["violated"] for test in tests if "W" in test["pair"])
    assert Path("a.png").stat().st_size


def test_on_a_learned_graph_an_instrument_needs_the_experts_word(effect):
    said = "--unmeasured", "U", *answering("U -> X", "U -> Y", "Z -> X", "X -> M", "X before Y")
    assert "Could Z affect Y except through X?" in effect(*said)
    assert not effect(*said, *answering("Z ? Y"), "--json")["settled"]
    found = effect(*said, *answering("Z none Y"), "--json")
    assert found["settled"] and found["method"] == "instrument"
    assert found["interval"][0] < 1 < found["interval"][1]


def test_an_instrument_that_the_interview_found_is_adjusted_for_what_came_first(effect):
    said = "X ->+ Y", "Z -> X", "Z none Y", "W before X"
    found = effect("--leave-out", "M", *answering(*said), "--json")
    assert (found["method"], found["adjust"], found["settled"]) == ("instrument", ["W"], True)


def test_a_chosen_instrument_is_saved_unless_a_given_graph_contradicts_it(effect, whichway):
    effect("--instrument", "Z", "--adjust", "W", "--save", "a.whichway")
    text = whichway("effect", "a.whichway")
    assert "those whose X is moved by Z" in text and "Z (given W)" in text
    refusal = effect("--graph", write(f"{EDGES}  Z -> Y"), "--instrument", "Z", status=2)
    assert "leaves the bias along Z → Y" in refusal


@pytest.fixture
def schooling(whichway):
    """Runs `effect` on a table in which X's effect is 1, and Z is an instrument only given W."""
    w, u, *noise = np.random.default_rng(0).normal(size=(7, 1500))
    z = w + noise[0]
    way = z + noise[1]
    x = way + u + noise[2]
    y = x + 3 * w + 2 * u + noise[3]
    columns = np.c_[w, z, way, x, y, y + noise[4]]
    np.savetxt("table.csv", columns, "%.4f", ",", header="W,Z,Way,X,Y,Late", comments="")
    chosen = "--instrument", "Z", "--estimator", "linear", "--json"
    return lambda *options: whichway("effect", "table.csv", *QUERY, *chosen, *options)


def test_a_chosen_instrument_is_adjusted_for_what_was_said_to_come_first(schooling, whichway):
    said = "W before X", "Z before X", "Way before X", "Z before Way", "X before Late"
    found = schooling(*answering(*said))
    assert found["adjust"] == ["W"] and found["interval"][0] < 1 < found["interval"][1]
    told = whichway("effect", "table.csv", *QUERY, "--instrument", "Z", "--answer", "Z before *")
    assert "By the instrument Z, adjusted for nothing." in told
    drawn = schooling("--graph", write("W -> X  W -> Y  X -> Y  X <-> Y"))
    assert drawn["adjust"] == ["W"]


def test_an_instrument_is_not_settled_until_what_may_confound_it_has_been_asked(schooling):
    said = []
    while not (found := schooling(*answering(*said)))["settled"]:
        assert found["range"][0] < 1 < found["range"][1] and "came before Z" in found["summary"]
        name, anchor = found["questions"][0]["pair"]
        said.append(f"W before {anchor}" if name == "W" else f"{anchor} before {name}")
    assert "W before Z" in said and found["adjust"] == ["W"]
    assert found["interval"][0] < 1 < found["interval"][1]


@pytest.mark.parametrize("levels", [0, 4])
def test_the_reduced_form_starts_from_two_stage_least_squares(levels):
    w, u, z, *noise = np.random.default_rng(0).normal(size=(5, 100))
    x = z + w + u + noise[0]
    x = 2.0 * np.digitize(x, [-1, 0, 1]) if levels else x
    y = x + w + u + noise[1]
    table = Table.of({"W": w, "X": x, "Y": y, "Z": z})
    table = table.edited("X", kind=Kind.CATEGORICAL) if levels else table
    regression = approximate(table, Query("X", "Y"), EffectOptions(contrast=(2, 6)))
    found = regression.reduced_form("Z", ["W"]).adjusting(["W"]).fit
    slopes = np.linalg.lstsq(np.c_[z, w, np.ones(100)], np.c_[x, y])[0][0]
    assert found.estimate == pytest.approx(4 * slopes[1] / slopes[0], rel=1e-4)


def test_own_covariates_are_kept_and_a_later_one_is_pointed_out(schooling):
    found = schooling(*answering("W before X", "X before Late"), "--adjust", "Late")
    assert found["adjust"] == ["Late"]
    assert "adjusted for Late, said to have come after X" in " ".join(found["warnings"])


def test_choosing_an_instrument_keeps_the_timing_and_a_covariate_can_be_taken_out(schooling):
    schooling(*answering("W before X", "Way before X", "X before Late"), "--save", "a.whichway")
    study = file.load(Path("a.whichway"))
    assert deterministic.interview(study).timing == {
        "W": "earlier", "Way": "earlier", "Late": "later", "Y": "later",
    }  # fmt: skip
    fewer = edits_of_role(study, "Way")["Don't adjust for this"](study)
    assert deterministic.interview(fewer).estimand == Instrument("Z", ("W",))


def test_what_is_not_adjusted_for_is_named_with_its_reason(schooling):
    schooling(*answering("W before X", "X before Late", "X before Y"), "--save", "a.whichway")
    study = file.load(Path("a.whichway"))
    assert [
        line for line in glance.remarks(deterministic.finding(study), study)[1] if "Not adj" in line
    ] == [
        "Not adjusted for Way: not sorted into before or after X.",
        "Not adjusted for Late: said to follow X.",
    ]
    study = taking(study.answered(*answers("Z before X, Way before X")), None)
    finding = deterministic.finding(deterministic.with_graph(study))
    named = " ".join(not_adjusted_for(finding.effect.estimand, finding, study))
    for name in "W", "Z", "Way", "Late":
        assert (name in finding.effect.estimand.adjust) != (name in re.findall(r"\w+", named))


def test_that_an_arrow_could_be_there_is_allowed_for_and_not_taken_as_seen(effect):
    said = "X ->+ Y", "Z ->? Y"
    effect("--graph", write("Z -> X  X -> Y"), *answering(*said), "--save", "a.whichway")
    study = file.load(Path("a.whichway"))
    assert history(study, None, None)[-1].sentence == "Z could affect Y directly"
    assert not deterministic.interview(study).estimands
    assert [x for x in testimony.testimony(study, study.variables) if x.pair == ("Y", "Z")] == []


def test_a_useless_instrument_gives_no_figure_to_quote(effect, whichway):
    text = effect("--instrument", "W", "--plot", "a.png", "--save", "a.whichway")
    assert "too weak to tell" in text.splitlines()[0]
    whichway("report", "a.whichway", "-o", "a.html")
    assert "too weak to tell" in Path("a.html").read_text("utf-8")


def test_the_routes_are_listed_and_follow_the_marks(whichway):
    graph = write(f"{EDGES}  A -> U  P -> Y")
    found = whichway("adjustments", graph, "--adjust", "Z", "--json")
    assert (found["minimal"], sorted(found["optimal"])) == ([["U"]], ["P", "U"])
    assert (found["valid"], found["biasing_paths"]) == (False, ["X <- U -> Y"])
    found = whichway("adjustments", graph, "--unmeasured", "U", "--json")
    assert (found["minimal"], found["optimal"], found["front_door"]) == ([], None, [["M"]])
    assert found["instruments"] == [{"node": "Z", "given": []}]
    assert "selected by M" in whichway("adjustments", graph, "--selected", "M")
    assert 'Did you mean "U"' in whichway("adjustments", graph, "--unmeasured", "UU", status=2)


@pytest.mark.parametrize("suffix", [".json", ".dagitty"])
def test_a_node_that_the_table_lacks_is_exported_as_unmeasured(effect, whichway, suffix):
    effect("--graph", write(EDGES), "--save", "a.whichway")
    whichway("export", "a.whichway", "-o", f"out{suffix}")
    assert whichway("adjustments", f"out{suffix}", *QUERY[:4], "--json")["minimal"] == []


def test_a_variable_can_be_marked_unmeasured_and_unmarked():
    study = with_graph(Study(), dagitty.read(f"dag {{ X [exposure] Y [outcome] {EDGES} }}"))
    marked = edits_of_role(study, "U")["This is unmeasured"](study)
    unmarked = edits_of_role(marked, "U")["Take off the mark “unmeasured”"](marked)
    assert deterministic.interview(marked).estimand.uses == ("M",)
    assert "U" in deterministic.interview(unmarked).estimand.uses
