"""The Python interface, which is a promise."""

import re
import subprocess

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import whichway
from app.study import file
from tests.notation import ROOT


@pytest.fixture(scope="module")
def frame():
    a, b, c = np.random.default_rng(0).normal(size=(3, 200))
    return pd.DataFrame({"a": a, "<b>": a + b, "c": a + b + c})


def test_the_documented_example_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs" / "python.md").read_text("utf-8")
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {})
    assert "Changing coffee from 2 to 3 raises alertness" in capsys.readouterr().out
    assert len(whichway.open("coffee.whichway").answers) == 3


def test_a_frame_is_read_as_its_file_is(tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "dose": np.r_[-999, np.nan, rng.integers(1, 50, 58)],
            "arm": pd.Categorical(rng.choice(["low", "high", "medium"], 60)),
            "ill": rng.random(60) < 0.5,
            "visits": pd.array([None, *rng.integers(0, 20, 59)], "Int64"),
            "day": pd.date_range("2024-01-01", periods=60),
            "price": [f"${k}.50" for k in rng.integers(1, 99, 60)],
        },
        pd.Index(rng.permutation(60), name="patient_id"),
    )
    frame.to_csv(tmp_path / "t.csv")
    studies = whichway.Study.from_frame(frame), whichway.open(tmp_path / "t.csv")
    frame.iloc[:, 0] = 0
    for study, name in zip(studies, "ab", strict=True):
        study.save(tmp_path / f"{name}.whichway")
    ours, theirs = (file.load(tmp_path / f"{name}.whichway") for name in "ab")
    assert ours.fingerprint == theirs.fingerprint
    assert ours.variables == theirs.variables


def test_networkx_is_told_of_hidden_causes_and_open_links(frame, tmp_path):
    (tmp_path / "g.dagitty").write_text('dag { a -- "<b>"  a <-> c  "<b>" -> c  a -> c }')
    study = whichway.Study.from_frame(frame)
    network = study.with_graph(tmp_path / "g.dagitty").graph().to_networkx()
    assert network.edges["a", "<b>"] == network.edges["<b>", "a"] == {"mark": "--"}
    assert network.nodes["a <-> c"]["observed"] == "no"
    changes = study.with_graph(network).what_if({"a": 1}).variables
    assert [each.name for each in changes if each.after is None] == ["c"]


def test_results_draw_themselves_and_keep_names_as_text(frame):
    study = whichway.Study.from_frame(frame).with_graph(nx.DiGraph([("a", "<b>"), ("<b>", "c")]))
    for result in study.graph(), study.what_if({"a": 1}), study.drivers("<b>"):
        page = result._repr_html_()
        assert "&lt;b&gt;" in page and "<b>" not in page and "data:image/png" in page


def test_a_study_is_a_value_and_answers_are_not_overwritten(frame, tmp_path):
    blank = whichway.Study.from_frame(frame)
    placed = blank.timeline({"a": "input", "c": 2}, expert="First expert")
    assert (len(blank.answers), len(placed.answers)) == (0, 2)
    placed.save(path := tmp_path / "s.whichway")
    with pytest.raises(whichway.InputError, match="would overwrite"):
        blank.save(path)
    with pytest.raises(whichway.InputError, match='no variable "d"'):
        blank.answer("a -> d")


def test_the_window_hands_back_what_was_saved_in_it(frame, monkeypatch):
    def window(command, **_):
        whichway.open(command[-1]).answer("a -> c").save(command[-1])
        return subprocess.CompletedProcess(command, 0)

    monkeypatch.setattr(subprocess, "run", window)
    assert whichway.Study.from_frame(frame).show().answers == ("a -> c",)
