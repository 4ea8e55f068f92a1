import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from app import system
from app.study import file
from core.formats import read_graph
from tests.notation import ROOT, cases, graph, table_with_covariance

QUERY = ["-x", "coffee", "-y", "alertness"]
SETTLED = ["--answer", "sleep -> coffee", "--answer", "workload -> coffee"]


def test_inspect(whichway):
    Path("t.csv").write_text("id;dose;arm;site\n1;1,5;a;x\n2;;b;x\n3;2,5;a;x\n4;5;b;x\n")
    result = whichway("inspect", "t.csv", "--json")
    assert result["rows"] == 4
    assert [(c["name"], c["type"], c["missing"], c["mean"]) for c in result["columns"]] == [
        ("id", "ignored", 0, 2.5),
        ("dose", "continuous", 1, 3),
        ("arm", "binary", 0, None),
        ("site", "ignored", 0, None),
    ]
    assert "site is left out: it is constant." in result["problems"]


def test_from_a_table_through_answers_to_an_exported_graph(whichway, coffee_file):
    found = whichway("discover", coffee_file, "-o", "graph.txt", "--save", "s.whichway", "--json")[
        "graph"
    ]
    assert ["coffee", "--", "sleep"] in found["edges"]
    first = whichway("rank", "graph.txt", *QUERY, "--json")
    assert (first["identified"], first["adjust"], first["worst_case"]) == (False, None, 2)
    assert first["questions"][0] | {"expected": 0} == {
        "pair": ["coffee", "sleep"], "worst_case": 2, "exact": True, "at_least": 2, "expected": 0,
    }  # fmt: skip
    last = whichway("rank", "s.whichway", *QUERY, *SETTLED, "--save", "s.whichway", "--json")
    assert (last["identified"], last["adjust"], last["questions"]) == (
        True,
        ["workload", "sleep"],
        [],
    )
    whichway("export", "s.whichway", "-o", "final.dagitty")
    exported = read_graph(Path("final.dagitty"))
    assert ("sleep", "->", "coffee") in exported.graph.edges and exported.x == "coffee"


def test_the_experts_answer_changes_the_sign_of_the_effect(whichway, coffee_file):
    unsettled = whichway("effect", coffee_file, *QUERY, "--json")
    assert unsettled["estimate"] is None and unsettled["bounds"][0] < 0 < unsettled["bounds"][1]
    helps = whichway(
        "effect", coffee_file, *QUERY, *SETTLED, "--contrast", 2, 3, "--plot", "curve.csv", "--json"
    )
    hurts = whichway(
        "effect",
        coffee_file,
        *QUERY,
        "--answer",
        "coffee -> sleep",
        "--answer",
        "coffee -> workload",
        "--json",
    )
    assert helps["contrast"] == [2, 3] and helps["interval"][0] > 0 > hurts["interval"][1]
    assert Path("curve.csv").read_text().startswith("adjusted for,coffee,mean alertness,low,high\n")


def test_a_zero_that_rests_on_a_trusted_graph_says_so(whichway, coffee_file):
    query = ["-x", "mistakes", "-y", "alertness"]
    result = whichway("effect", coffee_file, *query, "--trust-graph", "--json")
    assert result["estimate"] == 0 and "can miss a weak link" in result["warnings"][0]


def test_an_instrument_that_only_the_data_suggests_is_not_settled(whichway, coffee_file):
    result = whichway(
        "effect", coffee_file, *QUERY, *SETTLED, "--answer", "coffee ->+ alertness", "--json"
    )
    assert (result["settled"], result["method"]) == (False, "instrument")
    assert result["questions"] == [
        {
            "kind": "link",
            "pair": ["alertness", "workload"],
            "exclusion": {"node": "workload", "given": ["sleep"]},
        }
    ]


def test_a_dag_is_taken_as_it_is_unless_reduced_to_its_class(whichway):
    Path("g.dot").write_text("digraph { z -> x; z -> y; x -> y }")
    assert whichway("rank", "g.dot", "-x", "x", "-y", "y", "--json")["adjust"] == ["z"]
    assert (
        whichway("rank", "g.dot", "-x", "x", "-y", "y", "--as-cpdag", "--json")["worst_case"] == 2
    )


def test_an_imported_graph_honours_left_out_columns_and_answers_about_other_ones(
    whichway, coffee_file
):
    Path("g.txt").write_text("dag { coffee -> alertness }")
    command = ["effect", coffee_file, "--graph", "g.txt", *QUERY, "--json"]
    confounder = ["--answer", "sleep -> coffee", "--answer", "sleep -> alertness"]
    assert whichway(*command, *confounder, "--save", "s.whichway")["adjust"] == ["sleep"]
    assert not whichway("effect", "s.whichway", "--leave-out", "sleep", "--json")["identified"]
    whichway("rank", "s.whichway", "--as-cpdag", "--save", "s.whichway")
    assert whichway("effect", "s.whichway", "--json")["bounds"][1] > 0
    assert len(whichway("discover", "s.whichway", "--json")["graph"]["nodes"]) == 6


def test_a_latent_node_is_never_adjusted_for_and_survives_conversion(whichway):
    Path("g.dagitty").write_text("dag { U [latent] M [latent] U -> X U -> M M -> Y X -> Y Z -> M }")
    whichway("export", "g.dagitty", "-o", "g.txt")
    result = whichway("rank", "g.txt", "-x", "X", "-y", "Y", "--json")
    assert not result["identified"]
    assert "X ← U → M → Y" in result["summary"]


def test_raw_samples_are_never_saved_as_the_belief(whichway, coffee_file):
    assert (
        whichway(
            "sample", coffee_file, "--raw", "--seconds", 0.3, "--save", "s.whichway", "--json"
        )["samples"]
        >= 20_000
    )
    assert file.load(Path("s.whichway")).draws is None


def test_text_is_never_read_as_a_number_and_a_report_survives_having_no_effect(whichway):
    Path("t.csv").write_text(
        "x,y\n" + "".join(f"{k % 3 + k / 100},{'abc'[k % 3]}\n" for k in range(60))
    )
    assert "holds text" in whichway("inspect", "t.csv", "--continuous", "y", status=2)
    whichway("report", "t.csv", "-x", "x", "-y", "y", "--answer", "x -> y", "-o", "r.html")
    assert "y holds categories" in Path("r.html").read_text("utf-8")


def test_score_matches_ggm(whichway):
    case = cases("deviance")[1]
    table = table_with_covariance(case["nodes"], case["covariance"], case["rows"])
    np.savetxt(
        "t.csv",
        np.transpose([c.values for c in table.columns]),
        delimiter=",",
        header=",".join(table.names),
        comments="",
    )
    Path("g.csv").write_text(
        "from,mark,to\n" + "".join(",".join(e) + "\n" for e in case["graphs"][0]["edges"])
    )
    assert whichway("score", "t.csv", "g.csv", "--json")["deviance"] == pytest.approx(
        case["graphs"][0]["deviance"], abs=0.01
    )


def test_sampling_finds_the_hidden_cause_and_a_saved_study_needs_no_retraining(
    whichway, monkeypatch
):
    monkeypatch.setattr("agfn.sampling.allowance.HEAD_START", -float("inf"))
    whichway("example", "greenhouse", "-o", "g.csv", "--save", "g.whichway")
    first = whichway("sample", "g.whichway", "--save", "g.whichway", "-o", "summary.json", "--json")
    assert ["harvest", "<->", "leaves"] in first["graph"]["edges"] and first["converged"]
    assert first["effect"]["causes"] < 0.3 and first["effect"]["no_effect"] > 0.7
    assert first["ess"] > 1000
    assert all(
        sum(p[k] for k in ("->", "<-", "<->", "none")) == pytest.approx(1) for p in first["pairs"]
    )
    policy = first["policy"]
    assert policy["balance_steps"] > 0 and policy["accepted"] > 0.1 and policy["error"] < 0.3
    monkeypatch.setattr("agfn.sampling.training.train", None)
    assert whichway("sample", "g.whichway", "-o", "again.json", "--json") == first
    both = whichway("compare", "g.whichway", "--json")
    assert both["survives"] is False
    assert ["harvest", "leaves"] in [each["pair"] for each in both["disagreements"]]


def test_a_simulated_expert_brings_both_methods_to_the_truth(whichway):
    Path("truth.txt").write_text("dag { z -> x; z -> y; x -> y; y -> w }")
    whichway("simulate", "-o", "t.csv", "--truth", "truth.txt", "--rows", 3000, "--seed", 1)
    arguments = [
        "-x",
        "x",
        "-y",
        "y",
        "--accuracy",
        1,
        "--runs",
        2,
        "--questions",
        9,
        "--errors",
        "e.csv",
        "--plot",
        "e.svg",
    ]
    result = whichway("compare", "--truth", "truth.txt", "t.csv", *arguments, "--json")
    for method in "deterministic", "bayesian":
        first, *_, last = result[method]
        assert (
            first["wrong pairs"] > 1 and last["wrong pairs"] < 0.1 and last["effect error"] < 0.05
        )
    assert len(Path("e.csv").read_text().splitlines()) == 1 + 4 * 10


def test_one_consistent_dag_lists_its_arbitrary_choices(whichway):
    Path("g.txt").write_text("pdag { a -- b; b -- c; c <-> d }")
    result = whichway("export", "g.txt", "-o", "dag.dot", "--dag", "--json")
    assert (
        read_graph(Path("dag.dot")).graph.edges == graph("a -> b, b -> c, U1 -> c, U1 -> d").edges
    )
    assert "arbitrarily: a -> b and b -> c" in result["warnings"][0]


AS_PDF = """
import pathlib, sys
from app.reporting.pdf import to_pdf
sys.stdout.buffer.write(to_pdf(pathlib.Path("report.html").read_text("utf-8")))
"""


def test_the_report_has_the_answers_as_text_and_no_row_of_the_data(whichway, coffee_file):
    whichway(
        "sample",
        coffee_file,
        *QUERY,
        *SETTLED,
        "--expert",
        "<script>",
        "--recipe",
        "chains",
        "--save",
        "s.whichway",
    )
    whichway("report", "s.whichway", "-o", "report.html")
    page = re.sub(r'src="data:[^"]*"', "", Path("report.html").read_text("utf-8"))
    assert "sleep causes coffee" in page and "The two compared" in page and "&lt;script&gt;" in page
    assert (
        "<script" not in page
        and "http" not in page
        and coffee_file.read_text().split()[1] not in page
    )
    # In a process of its own, since a command has no window to have found the fonts.
    pdf = subprocess.check_output(
        [sys.executable, "-c", AS_PDF], env=os.environ | {"PYTHONPATH": str(ROOT)}
    )
    assert b"/ToUnicode" in pdf  # Only a font that is used has one.
    assert b"<FB00>" not in pdf  # The sign for "ff", which would be pasted into a paper.


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("inspect absent.csv", "Can't read absent.csv"),
        ("effect coffee.csv -x cofee -y alertness", 'Did you mean "coffee"'),
        ("effect coffee.csv -x coffee", "both the cause and the outcome"),
        ("effect coffee.csv -x coffee -y sleep --contrast low high", '"low" is not'),
        ("discover coffee.csv --answer 'coffee and sleep'", "not an answer"),
        ("discover coffee.csv -o graph.xyz", "Can't tell a format"),
        ("discover coffee.csv -o no/such/folder.txt", "Can't write"),
        ("discover coffee.csv --save coffee.csv", "must end in .whichway"),
        ("discover coffee.csv -o coffee.csv", "would overwrite"),
        (("discover coffee.csv --answer 'sleep->coffee' --answer 'coffee->workload' "
        "--answer 'workload->sleep'"), "cycle"),
        ("rank coffee.csv", "not a graph"),
        (("sample coffee.csv --confidence 1 --answer sleep->coffee --answer "
        "coffee->workload --answer workload->sleep"), "cycle"),
        ("sample coffee.csv --temperature 0", "positive"),
        ("sample coffee.csv --confidence 2", "confidence"),
    ],
)  # fmt: skip
def test_bad_input_ends_with_status_2_and_its_cause(whichway, coffee_file, command, cause):
    assert cause in whichway(*shlex.split(command), status=2)


def test_a_missing_system_library_is_named_with_its_package(whichway, monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setattr(system, "_loads", lambda library: "EGL" not in library)
    assert "apt install libegl1" in whichway(status=2)


def test_ranking_loads_no_heavy_library(tmp_path):
    (tmp_path / "g.txt").write_text("pdag { a -- b }")
    command = [sys.executable, "-X", "importtime", "-m", "app", "rank", tmp_path / "g.txt"]
    loaded = set(
        re.findall(
            r"\|\s+(\w+)\n",
            subprocess.run(command, capture_output=True, text=True, check=True).stderr,
        )
    )
    assert "numpy" in loaded and not loaded & {
        "torch",
        "numba",
        "pandas",
        "sklearn",
        "matplotlib",
        "PySide6",
    }


def test_every_command_in_the_docs_runs(whichway):
    pages = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    commands = [
        line
        for page in pages
        for line in re.findall(r"^whichway (?!open).+", page.read_text("utf-8"), re.MULTILINE)
    ]
    assert len(commands) > 10
    for command in commands:
        assert whichway(*shlex.split(command, comments=True)[1:])
