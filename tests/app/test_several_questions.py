"""A study's list of analyses, and a new table under them."""

import html
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from app.session.session import Session
from app.study import file
from core.identification import Query
from core.knowledge.answers import Answer, Claim

FIRST, SECOND = Query("coffee", "alertness"), Query("coffee", "mistakes")


def queries(study):
    return [analysis.query for analysis in study.analyses]


def test_a_session_keeps_an_analysis_once_it_is_worked_on(coffee, tmp_path):
    session = Session(tmp_path, lambda call: call())
    session.open(coffee)
    own = coffee.with_options(replace(coffee.options, adjust=("sleep",)))
    for study in own, coffee.answered(Answer("sleep", Claim.BEFORE, "coffee")):
        session.edit("Work", study)
        assert queries(session.asking(SECOND)) == [FIRST, SECOND]
        session.undo()
        assert queries(session.asking(SECOND)) == [SECOND]
    session.keep_analysis()
    session.edit("Ask", session.asking(SECOND))
    assert queries(session.study) == [FIRST, SECOND]
    assert queries(session.asking(FIRST)) == [FIRST]
    session.close()


def test_x_and_y_replace_a_graphs_marks_and_add_to_a_study(whichway):
    Path("g.dagitty").write_text("dag { a [exposure]; b [outcome]; a -> b; b -> c }")
    whichway("rank", "g.dagitty", "-y", "c", "--save", "s.whichway")
    whichway("rank", "s.whichway", "-x", "b", "--save", "s.whichway")
    assert queries(file.load(Path("s.whichway"))) == [Query("a", "c"), Query("b", "c")]


def test_each_analysis_has_its_own_options(coffee):
    own = coffee.with_options(replace(coffee.options, adjust=("sleep",)))
    assert queries(coffee.asking(SECOND)) == [FIRST, SECOND]
    assert own.asking(SECOND).options.adjust is None
    assert own.asking(SECOND).asking(FIRST).options.adjust == ("sleep",)


def test_removing_the_analysis_in_hand_turns_to_another(coffee):
    study = coffee.asking(SECOND).without_analysis(SECOND)
    assert (study.query, queries(study)) == (FIRST, [FIRST])
    assert study.without_analysis(FIRST).query is None


def write_week(path, rows, slope, **more):
    """`site` is a number that names a category, and 99 in `z` is a missing value."""
    rng = np.random.default_rng(rows)
    z, x, y, w = rng.normal(size=(4, rows))
    x += z
    columns = {"x": x, "y": slope * x + z + y, "z": np.where(np.arange(rows) < 2, 99, z)}
    columns |= {"site": rng.integers(12, size=rows), "w": w - x} | more
    columns = {name: values for name, values in columns.items() if values is not None}
    np.savetxt(
        path, np.transpose([*columns.values()]), "%.5g", ",", header=",".join(columns), comments=""
    )


@pytest.fixture
def two_analyses(whichway):
    write_week("week1.csv", 200, 1)
    save = "--save", "s.whichway"
    whichway(
        "effect", "week1.csv", "-x", "x", "-y", "y", "--missing", "z=99", "--categorical", "site",
        "--answer", "x before y", "--adjust", "z", "--contrast", 0, 1, "--estimator", "linear",
        *save,
    )  # fmt: skip
    return whichway("analyses", "s.whichway", "-y", "w", *save, "--json")["analyses"]


def test_the_command_line_adds_lists_reports_and_removes(whichway, two_analyses):
    first, second = two_analyses
    assert (first["y"], first["settled"], first["adjust"]) == ("y", True, ["z"])
    assert (second["y"], second["settled"]) == ("w", False)
    whichway("report", "s.whichway", "-o", "r.html")
    page = html.unescape(Path("r.html").read_text("utf-8"))
    assert page.count(first["summary"]) == 2 and page.count("<h2>The answers") == 1
    assert "effect of x on y?" in page and "effect of x on w?" in page
    left = whichway("analyses", "s.whichway", "--remove", "x", "w", "--json")["analyses"]
    assert [each["y"] for each in left] == ["y"]
    assert "no analysis" in whichway("analyses", "s.whichway", "--remove", "y", "x", status=2)


def test_a_new_table_keeps_what_was_said_and_tells_what_changed(whichway, two_analyses):
    write_week("week2.csv", 300, 2, w=None, v=np.random.default_rng(0).normal(size=300))
    told = whichway("update", "s.whichway", "week2.csv", "--save", "s.whichway", "--json")
    assert told["rows"] == [200, 300]
    assert told["columns"] == {"added": ["v"], "removed": ["w"], "retyped": []}
    assert [{a, b} for a, _, b in told["links"]["removed"]] == [{"x", "w"}]
    first, second = told["analyses"]
    assert first["before"]["estimate"] == two_analyses[0]["estimate"]
    assert first["after"]["estimate"] == pytest.approx(2, abs=0.2)
    assert second["after"]["estimate"] is None and "now has no estimate" in told["summary"]
    study = file.load(Path("s.whichway"))
    assert study.table["z"].missing == 2 and study.table["site"].kind == "categorical"
    assert study.asking(Query("x", "y")).options.contrast == (0, 1)


@pytest.mark.parametrize("header", ["place", "Place"])
def test_a_value_once_called_real_stays_real_in_later_tables(whichway, header):
    def write(name, first, scores):
        rows = (f"{['NA', 'EU'][k % 2]},{scores[k % 5]},{k * 7 % 11}" for k in range(60))
        Path(name).write_text("\n".join([f"{first},score,size", *rows]))

    write("a.csv", "place", [1, 2, 3, 4, -9])
    write("b.csv", header, [1, 2, 3, 4, 5])
    real = "--not-missing", "place=NA", "--not-missing", "score=-9"
    whichway("effect", "a.csv", "-x", "score", "-y", "size", *real, "--save", "s.whichway")
    for table, least in ("b.csv", 1), ("a.csv", -9):
        whichway("update", "s.whichway", table, "--save", "s.whichway")
        now = file.load(Path("s.whichway")).table
        assert set(now["place"].levels) == {"NA", "EU"} and now["score"].values.min() == least
