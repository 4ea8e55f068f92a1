"""Noticing a table's design, and asking about it, from the file to the result."""

from dataclasses import replace

import numpy as np
import pytest

from app.methods import designs
from app.reporting.phrases import designs as phrases
from app.study import file
from app.study.designs import replying
from app.study.mending import with_counts, with_next_table
from app.study.opening import open_table
from core.effects import TimeToEvent
from core.effects.design import Pattern
from core.identification import Query
from core.interview.assumptions import Assumptions, State
from core.knowledge.answers import Answer, Claim
from tests.study_designs import followed, panel, tallied, write

SORTED = "--answer", "* before x", "--answer", "x before y"
QUICKLY = "--estimator", "linear", "--json"


def plain(rows=400):
    z, x, y = np.random.default_rng(0).normal(size=(3, rows))
    return {"z": z, "x": x + z, "y": y + z}


def series():
    columns = plain()
    for values in columns.values():
        for row in range(1, len(values)):
            values[row] += 0.8 * values[row - 1]
    return columns


def staggered():
    columns = panel(0).columns
    return columns | {"x": columns["year"] > 2010 + columns["person"] % 7}


def unnamed_units():
    columns = panel(0).columns
    return {"k": columns["person"], **{name: columns[name] for name in "zxy"}}


def stacked():
    copies = {name: np.tile(values, 5) for name, values in plain().items()}
    return {".imp": np.arange(1, 6).repeat(400), **copies}


def sorted_by(name, columns):
    return {each: values[np.argsort(columns[name])] for each, values in columns.items()}


def opened(columns, folder, y="y"):
    return open_table(write(columns, folder / "table.csv")).asking(Query("x", y))


def asked(study):
    return [each.sign.pattern for each in Assumptions(designs.assumptions(study)).questions]


@pytest.mark.parametrize(
    ("columns", "pattern"),
    [
        (series(), Pattern.SERIES),
        (sorted_by("z", series() | {"day": np.arange(400)}), Pattern.SERIES),
        (staggered(), Pattern.ADOPTION),
        (unnamed_units(), Pattern.UNITS),
        (stacked(), Pattern.IMPUTATIONS),
        (tallied(0).columns, Pattern.COUNTS),
        (plain() | {"x": plain()["z"] > 0.3}, Pattern.CUTOFF),
    ],
)
def test_each_design_is_one_question_that_every_reply_ends(columns, pattern, tmp_path):
    study = opened(columns, tmp_path)
    assert asked(study) == [pattern]
    (question,) = Assumptions(designs.assumptions(study)).questions
    for reply in question.sign.replies:
        after = Assumptions(designs.assumptions(replying(study, reply)))
        assert not after.questions and phrases.reply_text(reply, question, str)
        assert after.settled == ("--confirm" not in phrases.reply_arguments(reply))


@pytest.mark.parametrize("name", "zxy")
def test_a_plain_table_raises_nothing_however_it_is_sorted(name, tmp_path):
    assert not designs.assumptions(opened(sorted_by(name, plain()), tmp_path))


def test_what_came_after_the_cause_is_no_cutoff(tmp_path):
    study = opened(plain() | {"x": plain()["z"] > 0.3}, tmp_path)
    assert not asked(study.answered(Answer("x", Claim.BEFORE, "z")))


def test_a_duration_is_asked_about_and_becomes_one_variable_with_its_status(whichway, tmp_path):
    columns = followed(0, rows=600).columns
    columns["censored"] = 1 - columns.pop("y")
    command = "effect", write(columns, tmp_path / "t.csv"), "-x", "x", "-y", "months", *QUICKLY
    command += "--answer", "* before x", "--answer", "x before months"
    first = whichway(*command)
    nothing_special, timed, _ = first["questions"][0]["replies"]
    assert (
        not first["settled"]
        and whichway(*command, *nothing_special)["questions"] != (first["questions"])
    )
    found = whichway(*command, *timed, "--save", "s.whichway", "--plot", "curves.png")
    assert found["settled"] and sorted(found["adjust"]) == ["age", "z"]
    assert found["estimate"] < 0 < found["restricted_mean"]["estimate"]
    study = file.load(tmp_path / "s.whichway")
    assert study.options.outcome == TimeToEvent(0, "months", found["horizon"])
    assert "months" not in study.variables
    assert "months" in study.without_analysis(study.query).variables


def test_the_status_takes_the_place_of_the_time_in_an_own_graph(whichway, tmp_path):
    (tmp_path / "g.dot").write_text("digraph {age->x; z->x; age->months; z->months; x->months}")
    command = "effect", write(followed(0, rows=600).columns, tmp_path / "t.csv"), *QUICKLY
    found = whichway(*command, "--graph", "g.dot", "-x", "x", "-y", "y", "--time", "months")
    assert found["settled"] and sorted(found["adjust"]) == ["age", "z"] and found["estimate"] < 0


def test_a_star_does_not_put_the_time_among_the_covariates(whichway, tmp_path):
    command = "effect", write(followed(0, rows=600).columns, tmp_path / "t.csv"), *QUICKLY
    found = whichway(*command, "-x", "x", "-y", "y", "--time", "months", *SORTED)
    assert found["settled"] and sorted(found["adjust"]) == ["age", "z"]


def test_a_third_way_to_end_may_compete(tmp_path):
    columns = followed(0).columns
    study = opened(columns | {"y": columns["y"] * (1 + (columns["z"] > 1))}, tmp_path)
    study = study.with_options(replace(study.options, outcome=TimeToEvent(1, "months", 12)))
    assert asked(study) == [Pattern.COMPETING]


def test_a_limit_unsettles_even_a_trusted_graph_and_the_reply_is_saved(whichway, tmp_path):
    cells = (
        f"{x:.3f},{'<-1' if y < -1 else round(y, 3)}"
        for _, x, y in np.transpose([*plain().values()])
    )
    (tmp_path / "t.csv").write_text("\n".join(["x,y", *cells]))
    command = "-x", "x", "-y", "y", "--trust-graph", "--answer", "x -> y", *QUICKLY
    no, yes = whichway("effect", "t.csv", *command)["questions"][0]["replies"]
    beyond = whichway("effect", "t.csv", *command, *yes)
    assert not beyond["settled"] and not beyond["questions"] and "Tobit" in beyond["summary"]
    whichway("effect", "t.csv", *command, *no, "--save", "s.whichway")
    assert whichway("effect", "s.whichway", "--json")["settled"]


def test_a_repeated_identifier_is_clustered_on_and_comparing_within_is_offered(whichway, tmp_path):
    path = write(panel(0).columns, tmp_path / "t.csv")
    command = "effect", path, "-x", "x", "-y", "y", *SORTED, *QUICKLY
    pooled = whichway(*command)
    assert pooled["settled"] and pooled["cluster"] == "person" and pooled["interval"][0] > 1
    within = whichway(*command, *pooled["optional_questions"][0]["replies"][1])
    assert within["settled"] and within["interval"][0] < 1 < within["interval"][1]
    assert all(each["state"] != State.OPEN for each in within["assumptions"])


def test_a_newer_table_is_counted_as_the_last_was(tmp_path):
    study = with_counts(opened(tallied(0).columns, tmp_path), "Freq")
    newer = open_table(write(tallied(1, rows=9000).columns, tmp_path / "newer.csv"))
    assert with_next_table(study, newer).table.rows == 9000
