"""The interview on a learned graph, and between experts, from the file to the printed result."""

import pytest

from app.methods import deterministic
from app.reporting.phrases.questions import why_it_matters
from app.study import Origin, Start, Study
from core.identification import Query
from core.identification.estimand import NoEffect
from core.interview.finding import Finding
from tests.experts import expert_on, study_of
from tests.notation import ROOT, graph
from tests.worlds import COMPLETE, World

FAULTS = ROOT / "tests" / "faults"
TRIAL = ["effect", FAULTS / "trial.csv", "-x", "t", "-y", "y", "--json"]
QUERY = ["-x", "coffee", "-y", "alertness"]


@pytest.mark.parametrize("family", COMPLETE)
def test_a_simulated_interview_ends_near_the_truth_and_swapped_at_zero(family, tmp_path):
    world = World(family, 200, size=9, rows=1000)
    study, expert = deterministic.with_graph(study_of(world, tmp_path)), expert_on(world)
    *earlier, (study, last) = deterministic.simulate(study, expert)
    assert last.settled and not any(now.settled for _, now in earlier)
    effect = deterministic.finding(study, last.interview).effect
    assert effect.estimate == pytest.approx(world.effect, abs=3 * effect.error)
    *_, (_, swapped) = deterministic.simulate(study.asking(Query(*study.query[::-1])), expert)
    assert swapped.interview.estimand == NoEffect()


def test_a_faint_effect_is_fitted_and_is_settled_only_by_what_people_say(whichway):
    unasked = whichway(*TRIAL)
    assert (
        unasked["questions"] == [{"kind": "order", "pair": ["y", "t"]}] and not unasked["settled"]
    )
    assert (
        unasked["range"][0] == 0 < unasked["interval"][0] and "depending on" in unasked["summary"]
    )
    for said in ["--answer", "t before y"], ["--answer", "t before *"], ["--randomised", "t"]:
        result = whichway(*TRIAL, *said)
        assert result["settled"] and result["range"] == result["interval"]
        assert result["estimate"] == pytest.approx(0.3, abs=0.03)
    unknown = whichway(*TRIAL, "--answer", "t ? y")
    assert not unknown["settled"] and not unknown["questions"]
    assert whichway(*TRIAL, "--answer", "y before t")["range"] == [0, 0]


def test_the_analysts_set_outranks_the_learned_graph_but_not_the_expert(whichway):
    assert whichway(*TRIAL, "--adjust", "age")["interval"] == pytest.approx([0.1, 0.5], abs=0.03)
    refusal = whichway(*TRIAL, "--adjust", "age", "--answer", "t before age", status=2)
    assert "age may follow from t" in refusal


def test_a_named_confounder_outranks_the_analysts_set(whichway):
    assert "t ↔ y" in whichway(*TRIAL, "--adjust", "age", "--answer", "t ->+ y", status=2)


def test_a_derived_column_never_stops_the_work_and_the_baseline_can_be_adjusted_for(whichway):
    said = ["wt_a before t", "t before wt_b", "t before wt_change"]
    options = [part for text in said for part in ("--answer", text)]
    result = whichway(
        "effect", FAULTS / "change.csv", "-x", "t", "-y", "wt_change", *options, "--json"
    )
    assert result["settled"] and result["adjust"] == ["wt_a"]


def test_a_learned_graph_is_still_in_doubt_once_exported_and_read_back(whichway, coffee_file):
    whichway("discover", coffee_file, "--answer", "sleep -> coffee", "-o", "g.dagitty")
    command = ["effect", coffee_file, "--graph", "g.dagitty", *QUERY, "--json"]
    doubted, trusted = whichway(*command), whichway(*command, "--trust-graph")
    assert {"kind": "order", "pair": ["sleep", "coffee"]} in doubted["questions"]
    assert doubted["identified"] and not doubted["settled"] and trusted["settled"]


def test_the_graph_is_learned_again_under_the_order(whichway, coffee_file):
    edges = whichway("discover", coffee_file, "--answer", "mistakes before *", "--json")["graph"][
        "edges"
    ]
    assert [e[:2] for e in edges if "mistakes" in e] == [["mistakes", "->"]] * sum(
        "mistakes" in e for e in edges
    )
    assert ["mistakes", "->", "alertness"] in edges


def test_a_dispute_leaves_its_link_open_until_it_is_resolved(whichway, coffee_file):
    def tell(expert, *said):
        options = [part for text in said for part in ("--answer", text)]
        return whichway(
            "effect", "s.whichway", "--expert", expert, *options, "--save", "s.whichway", "--json"
        )

    whichway("discover", coffee_file, *QUERY, "--save", "s.whichway")
    assert tell(
        "first",
        "coffee before alertness",
        "coffee before mistakes",
        "workload before coffee",
        "daylight before coffee",
        "sleep -> coffee",
    )["settled"]
    idle = tell("second", "alertness -> mistakes", "workload -> sleep")
    idle = tell("First", "sleep -> workload")
    assert idle["settled"] and "doesn't change the effect" in " ".join(idle["disputes"])
    tell("first", "sleep ? workload")
    split = tell("second", "coffee -> sleep", "workload ? sleep")
    assert not split["settled"] and "if first is right and −" in split["summary"]
    assert split["views"]["first"]["estimate"] > 0 > split["views"]["second"]["estimate"]
    agreed = whichway(
        "effect", "s.whichway", "--agree-with", "first", "--save", "s.whichway", "--json"
    )
    assert agreed["settled"] and agreed["estimate"] > 0 and not agreed["disputes"]


def test_a_question_gives_as_its_reason_only_a_path_that_it_lies_on():
    study = Study(given=Start(graph("a -- b, b -- x, x -- y"), Origin.DRAWN))
    now = deterministic.interview(study.asking(Query("x", "y")))
    finding = Finding(now)
    reasons = {each.pair: why_it_matters(each, finding, str) for each in now.questions}
    assert (
        reasons["x", "y"]
        == "It matters because this chain of links could distort the effect: x — y"
    )
    assert reasons["a", "b"] == "Its direction may decide that of a link at x."
