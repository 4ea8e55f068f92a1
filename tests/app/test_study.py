import json
import os
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agfn.sampling.plan import Plan, Recipe
from agfn.sampling.training import train
from app.methods import bayesian, deterministic
from app.methods.comparison import disagreements
from app.study import Layout, Study, file, schema
from app.study.drawing import cycle_closed_by, renamed, without_variable
from app.study.examples import catalogue, open_example
from app.study.opening import with_graph, with_new_data, with_table
from core.effects import EffectOptions
from core.errors import InputError
from core.formats import Document
from core.identification import Query
from core.interview.questions import ExclusionQuestion
from core.tables import Table
from tests.notation import answers, graph

SAVED = Path(__file__).parents[1] / "studies"


@pytest.fixture(scope="module")
def full(coffee):
    study = (
        coffee.with_tier(["daylight"], 0)
        .with_tier(["mistakes"], 1)
        .with_options(EffectOptions((2.0, 3.0)))
    )
    study = study.answered(*answers("sleep -> coffee", expert="Ö", note="last night's"))
    study = bayesian.with_belief(deterministic.with_graph(study), Plan(30, recipe=Recipe.CHAINS))
    study = study.answered(*answers("workload ? coffee")).asking(Query("sleep", "mistakes"))
    study = study.asking(coffee.query).withdrawing(study.answers[-1])
    study = study.deriving(learned=deterministic.resampled(study))
    return replace(study, layout=Layout({"sleep": (1.0, 2.0)}))


@pytest.fixture(scope="module")
def saved(full, tmp_path_factory):
    file.save(full, path := tmp_path_factory.mktemp("saved") / "study.whichway")
    return path


def test_a_study_reopens_whole_with_the_same_results(full, saved):
    again = file.load(saved)
    for name in (
        "title",
        "fingerprint",
        "start",
        "knowledge",
        "query",
        "log",
        "analyses",
        "settings",
        "layout",
    ):
        assert getattr(again, name) == getattr(full, name)
    assert again.graph_is_current and again.draws_are_current
    np.testing.assert_equal(again.draws.weights, full.draws.weights)
    np.testing.assert_equal(
        bayesian.posterior(again).probabilities, bayesian.posterior(full).probabilities
    )
    assert deterministic.finding(again).range == deterministic.finding(full).range
    more = next(train(again.draws.target, Plan(), again.draws))
    assert len(more.curve) > len(full.draws.curve)


def test_a_study_of_format_1_still_opens():
    study = file.load(SAVED / "format-1.whichway")
    assert [str(answer) for answer in study.answers] == ["sleep -> coffee"]
    assert study.graph_is_current and study.draws_are_current and study.table.rows == 1500
    assert deterministic.interview(study).verdict.parents == ("sleep",)
    assert bayesian.posterior(study).chances("sleep", "coffee")[1] > 0.8


def test_a_failed_save_leaves_the_last_good_copy(coffee, full, tmp_path, monkeypatch):
    def disk_full(descriptor):
        raise OSError(28, "No space left on device")

    file.save(coffee, path := tmp_path / "study.whichway")
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(InputError, match="No space left"):
        file.save(full, path)
    assert file.load(path).answers == () and list(tmp_path.iterdir()) == [path]


def test_a_newer_or_an_oversized_study_is_refused(saved, tmp_path, monkeypatch):
    with zipfile.ZipFile(path := tmp_path / "newer.whichway", "w") as archive:
        archive.writestr(file.MANIFEST, json.dumps({"version": schema.VERSION + 1}))
    with pytest.raises(InputError, match="newer Whichway"):
        file.load(path)
    monkeypatch.setattr(file, "MOST_UNPACKED", 1000)
    with pytest.raises(InputError, match="limit"):
        file.load(saved)


@given(st.floats(0, 1, exclude_max=True), st.booleans())
def test_a_damaged_study_is_refused_or_else_unharmed(full, saved, where, cut):
    data = bytearray(saved.read_bytes())
    at = int(where * len(data))
    data[at:] = b"" if cut else bytes([data[at] ^ 0xFF]) + data[at + 1 :]
    (path := saved.with_name("damaged.whichway")).write_bytes(data)
    try:
        study = file.load(path)
    except InputError as error:
        assert "damaged" in str(error)
    else:
        assert study.answers == full.answers and study.draws


def test_a_change_to_the_data_dates_the_results_and_keeps_the_answers(full):
    relabelled = full.with_column("sleep", label="Rest")
    assert relabelled.graph_is_current and relabelled.draws_are_current
    changed = full.leaving_out(["mistakes"])
    assert (
        not changed.graph_is_current
        and not changed.draws_are_current
        and changed.answers == full.answers
    )
    assert "mistakes" not in deterministic.with_graph(changed).start.graph.nodes
    fewer_rows = Table(
        tuple(replace(c, values=c.values[:900], label="") for c in full.table.columns)
    )
    reread = with_new_data(full, with_table(full, fewer_rows))
    assert not reread.graph_is_current and reread.label("sleep") == "Sleep"


def test_a_drawn_variable_is_renamed_and_removed_wherever_it_is_named():
    study = with_graph(Study(), Document(graph("A -> B, B -- C"))).asking(Query("B", "C"))
    study = study.with_tier(["B"], 0).answered(*answers("B -> C, A -> C"))
    again = renamed(study, "B", " Z ")
    assert deterministic.resolve(again).graph == graph("A -> Z, Z -> C, A -> C", ["A", "Z", "C"])
    assert (again.query, again.knowledge.tier_of) == (("Z", "C"), {"Z": 0})
    with pytest.raises(InputError, match="already"):
        renamed(study, "B", "C")
    gone = without_variable(study, "B")
    assert deterministic.resolve(gone).graph == graph("A -> C")
    assert not (gone.query or gone.knowledge)


def test_a_link_that_stands_in_for_a_missing_variable_is_no_disagreement():
    whole = graph("H -> A, H -> B, A -> M, M -> C, B -> K, D -> K")
    assert list(disagreements(whole, graph("A <-> B, A -> C, B -> D"))) == [("B", "D")]


@pytest.mark.parametrize("key", catalogue())
def test_each_example_has_an_effect_to_show_or_a_question_that_leads_to_one(key):
    finding = deterministic.finding(deterministic.with_graph(open_example(key)))
    assert finding.range or isinstance(finding.questions[0], ExclusionQuestion)


@pytest.mark.parametrize(
    ("given", "said", "expert", "closes"),
    [
        ("A -> B, B -> C", "", "", True),
        ("A -> B, B -- C", "B -> C", "", True),
        ("A -> B, B -> C", "B before C", "", True),
        ("A -> B, B -> C", "B none C", "", False),
        ("A -> B, B -- C", "B -> C", "Somebody else", False),
        ("A -> C, B -- C", "", "", False),
    ],
)
def test_which_arrows_a_drawn_one_may_not_close_a_cycle_with(given, said, expert, closes):
    study = with_graph(Study(), Document(graph(given))).answered(*answers(said))
    assert bool(cycle_closed_by(study, "C", "A", expert)) == closes
