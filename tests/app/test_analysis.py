"""What a reviewer asks of an effect, from the command line to the report."""

import csv
import re
from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit

from app.reporting.phrases.methods import Methods
from app.study.opening import open_table
from core.effects.estimate import estimate
from core.identification import Query
from core.identification.estimand import BackDoor, Rationale
from core.knowledge.answers import Answer, Claim

EFFECT = "effect", "t.csv", "--graph", "g.dagitty", "-x", "drug", "-y", "pain"


@pytest.fixture(autouse=True)
def table(whichway):
    """The drug lowers the chance that pain is 2 in men only, and causes nausea."""
    rng = np.random.default_rng(0)
    age, male = rng.normal(50, 10, 1500).round(1), rng.random(1500) < 0.5
    drug = rng.random(1500) < expit((age - 50) / 10)
    pain = 1 + (rng.random(1500) < expit((age - 50) / 10 - 2 * drug * male))
    columns = {
        "age": age,
        "sex": np.where(male, "male", "female"),
        "drug": 1 * drug,
        "nausea": drug + rng.normal(size=1500),
        "pain": pain,
    }
    with Path("t.csv").open("w", newline="") as file:
        csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])
    Path("g.dagitty").write_text(
        "dag { age -> drug; age -> pain; sex -> pain; drug -> pain; drug -> nausea }"
    )
    return columns


def test_a_subgroup_is_the_same_as_a_filter(whichway):
    found = whichway(*EFFECT, "--estimator", "linear", "--by", "sex", "--json")
    women, men = found["subgroups"]
    assert (women["label"], men["label"]) == ("sex = female", "sex = male")
    assert women["rows"] + men["rows"] == 1500 and found["subgroups_p"] < 0.001
    assert men["interval"][1] < women["interval"][0] < 0 < women["interval"][1]
    only = whichway(*EFFECT, "--estimator", "linear", "--where", "sex=Male", "--json")
    assert only["estimate"] == pytest.approx(men["estimate"], abs=0.01)
    assert "everyone with sex = male" in only["summary"]


def test_a_table_wider_than_it_is_long_needs_only_the_columns_used(whichway):
    cells = np.random.default_rng(0).normal(size=(40, 50))
    cells[:, 1] += 2 * cells[:, 0]
    header = ",".join(["x", "y", *(f"g{k}" for k in range(48))])
    np.savetxt("wide.csv", cells, delimiter=",", header=header, comments="")
    asked = "-x", "x", "-y", "y", "--contrast", "0", "1", "--answer", "x before y"
    low, high = whichway("effect", "wide.csv", *asked, "--adjust", "g0", "--json")["interval"]
    assert 0 < low < 2 < high


def test_rows_are_not_grouped_by_what_follows_from_the_cause(whichway):
    found = whichway(*EFFECT, "--by", "nausea", "--json")
    assert found["estimate"] is None and "nausea may follow from drug" in found["summary"]


def test_a_ratio_is_said_in_the_users_words_and_is_saved(whichway):
    labels = "--label", "pain=1:relief", "--label", "drug=0:placebo", "--label", "drug=1:active"
    options = "--scale", "odds", "--event", "1", "--estimator", "linear", "--save", "s.whichway"
    found = whichway(*EFFECT, *labels, *options, "--json")
    assert "from placebo to active multiplies the odds that pain is relief" in found["summary"]
    assert 1 < found["interval"][0] < found["estimate"] and found["scale"] == "odds"
    assert whichway("effect", "s.whichway", "--json")["summary"] == found["summary"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--where", "age"), "not a test"),
        (("--where", "sex > male"), "no order"),
        (("--by", "gender"), 'no variable "gender"'),
        (("--weights", "sex"), "numbers of 0 or more"),
        (("--event", "3"), "never 3"),
        (("--label", "pain=2"), "not a label"),
        (("--cluster", "age", "--independent"), "not both"),
    ],
)
def test_a_bad_option_is_named(whichway, options, cause):
    assert cause in whichway(*EFFECT, *options, status=2)


def test_the_report_has_what_a_reviewer_asks_for(whichway, table):
    found = whichway(*EFFECT, "--adjust", "age", "--save", "s.whichway", "--json")
    whichway("report", "s.whichway", "-o", "r.html", "--edges", "edges.csv")
    page = Path("r.html").read_text("utf-8")
    assert {"Overlap", "Balance", "Sensitivity"} <= set(re.findall(r'alt="(\w+)"', page))
    assert "inverse probability weighting [2]" in page and "<li>Robins JM" in page
    assert f">{table['drug'].sum()}<" in page
    assert f"{abs(found['unadjusted']):.3f}"[:4] in page.partition(">Crude<")[2][:80]

    with Path("edges.csv").open() as file:
        edges = {(row["from"], row["to"]): row for row in csv.DictReader(file)}
    assert len(edges) == 5 and edges["drug", "pain"]["sign"] == "negative"
    plain = np.corrcoef(table["drug"], table["nausea"])[0, 1]
    assert float(edges["drug", "nausea"]["strength"]) == pytest.approx(plain, abs=0.01)
    assert edges["age", "drug"]["source"] == "given"


@pytest.mark.parametrize(
    ("earlier", "sentence"),
    [
        ((), "Only a graph learned from the data places them before the exposure."),
        (("age",), "before the exposure, but for sex, which a graph learned from the data put"),
        (("age", "sex"), "An expert placed them before the exposure. Every"),
    ],
)
def test_the_methods_say_on_whose_word_the_set_came_first(earlier, sentence):
    study = open_table(Path("t.csv")).asking(Query("drug", "pain"))
    study = study.answered(*(Answer(name, Claim.BEFORE, "drug") for name in earlier))
    adjusted = BackDoor(("age", "sex"), Rationale.EARLIER)
    effect = estimate(study.table, study.query, adjusted, study.options)
    assert sentence in Methods(effect, study).paragraph
