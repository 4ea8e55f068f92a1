"""Studies that released versions saved. They are never regenerated."""

import json
import zipfile
from dataclasses import fields

import numpy as np
import pytest
import safetensors.numpy

from app.methods import bayesian, deterministic
from app.study import file, parts, schema
from core.effects import Design, EffectOptions, Risk
from core.knowledge.answers import Answer
from core.knowledge.timeline import INPUT, OUTPUT
from core.tables import Column
from core.tables.layout import Dialect
from tests.notation import ROOT

STUDIES = sorted((ROOT / "tests" / "studies").glob("format-1*.whichway"))
FORMAT_2, FORMAT_3 = (ROOT / "tests" / "studies" / f"format-{k}.whichway" for k in (2, 3))


def within(old, new):
    """Whether everything in one JSON value is in the other."""
    if isinstance(old, dict):
        kept = old.keys() - {"routes"}  # The links' curves now follow from the positions.
        return all(within(old[key], new[key]) for key in kept)
    if isinstance(old, list):
        return len(old) == len(new) and all(map(within, old, new))
    return old == new


@pytest.mark.parametrize("path", STUDIES, ids=lambda path: path.stem)
def test_all_of_a_format_1_study_survives_being_saved_again(path, tmp_path):
    file.save(file.load(path), again := tmp_path / "again.whichway")
    with zipfile.ZipFile(path) as before, zipfile.ZipFile(again) as after:
        old, new = (json.loads(archive.read(file.MANIFEST)) for archive in (before, after))
        columns = [name for name in before.namelist() if name.startswith(file.COLUMN_PREFIX)]
        assert all(before.read(name) == after.read(name) for name in columns)
        assert set(before.namelist()) == set(after.namelist())
    for key in (
        "title",
        "source",
        "fingerprint",
        "reading",
        "columns",
        "knowledge",
        "query",
        "layout",
    ):
        assert within(old[key], new[key])
    assert within(old["answers"], new["log"])
    del old["start"]["inputs"]
    assert within(old["start"], new["given"] or new["learned"])
    options = old["settings"].pop("effect")
    assert all(
        new["settings"][key] == old["settings"][key] for key in ("method", "seed", "strategy")
    )
    assert within(
        options | {"population": None}, new["analyses"][0]["options"] | {"population": None}
    )
    assert file.load(again).log == file.load(path).log
    assert len({entry["id"] for entry in new["log"]}) == len(new["log"])


def test_an_imported_graph_keeps_its_arrows_its_settings_and_its_estimate():
    study = file.load(ROOT / "tests" / "studies" / "format-1-imported.whichway")
    assert study.start.given == study.start.graph.edges and study.trusts_graph
    assert (study.settings.temperature, study.settings.around) == (4, 3)
    assert [str(answer) for answer in study.answers] == ["age -> arm", "arm ? score"]
    effect = deterministic.finding(study).effect
    assert effect.population == "treated" and np.isclose(effect.estimate, 0.791, atol=0.01)


def test_a_graph_that_was_out_of_date_still_is():
    study = file.load(ROOT / "tests" / "studies" / "format-1-outdated.whichway")
    assert study.start.stability and not study.graph_is_current


def test_all_of_a_format_2_study_survives_being_saved_again(tmp_path):
    file.save(file.load(FORMAT_2), again := tmp_path / "again.whichway")
    with zipfile.ZipFile(FORMAT_2) as before, zipfile.ZipFile(again) as after:
        old, new = ({name: x.read(name) for name in x.namelist()} for x in (before, after))
    documents = [json.loads(each.pop(file.MANIFEST)) for each in (old, new)]
    del documents[0]["version"], documents[0]["sampler_inputs"]
    (both_orders,) = (x for x in documents[1]["log"] if x.get("claim") == "neither")
    both_orders["claim"] = "before"
    assert within(*documents)
    samplers = [safetensors.numpy.load(each.pop(file.SAMPLER)) for each in (old, new)]
    del samplers[0]["facts"]
    np.testing.assert_equal(samplers[0], {name: samplers[1][name] for name in samplers[0]})
    assert old == new


def test_a_format_2_study_means_what_it_meant():
    study = file.load(FORMAT_2)
    said = {
        expert: [str(x) for x in study.answers if x.expert == expert] for expert in study.experts
    }
    assert said == {
        "Expert A": [
            "sleep -> coffee",
            "coffee ->+ alertness",
            "sleep ->? mistakes",
            "daylight randomised",
            "daylight neither workload",
            "sleep -> alertness",
        ],
        "Expert B": [
            "workload <-> sleep",
            "daylight none coffee",
            "alertness -- mistakes",
            "mistakes -/> coffee",
            "workload ? mistakes",
            "workload unconfounded alertness",
            "coffee -> sleep",
        ],
    }
    assert {("daylight", "workload"), ("workload", "daylight")} <= {*study.constraints.before}
    assert len(study.log) == 18  # With a withdrawal, and a dispute that was resolved.
    (dispute,) = study.disputes
    assert [str(answer) for answer in dispute.answers] == ["sleep -> coffee", "coffee -> sleep"]

    ratio, instrumented = (analysis.options for analysis in study.analyses)
    assert (ratio.design.cluster, ratio.design.weights) == ("team", "weight")
    assert ratio.outcome.scale == "ratio"
    assert study.table["mistakes"].text(ratio.outcome.event) == "few"
    assert [condition.text(study.table) for condition in ratio.where] == ["sleep >= 5"]
    assert (instrumented.instrument, instrumented.adjust) == ("workload", ("sleep",))
    assert instrumented.design.cluster == "" and study.query == ("coffee", "alertness")

    tiers = [tier.names for tier in study.knowledge.tiers]
    assert tiers == [("daylight", "workload"), ("alertness", "mistakes")]
    assert (study.dialect.separator, study.dialect.decimal, study.table.rows) == (";", ",", 240)
    assert study.layout.positions.keys() == set(study.variables)
    assert study.graph_is_current and study.draws_are_current
    assert bayesian.belief(study).summary().edges


def test_a_format_3_study_means_what_it_meant():
    study = file.load(FORMAT_3)
    assert study.timeline == {"age": INPUT, "drug": 1, "pressure": 2, "died": OUTPUT}
    assert [(str(x), x.scope) for x in study.answers if x.b] == [
        ("diet mutual died", "pair"),
        ("drug ? died", "hidden cause"),
        ("drug before diet", "last"),
        ("pressure before diet", "last"),
    ]
    survival, split = (analysis.options for analysis in study.analyses)
    assert (survival.outcome.time, survival.outcome.horizon) == ("years", 1)
    assert split.through == ("pressure",) and study.table.rows == 200
    assert study.graph_is_current and study.draws_are_current
    belief = bayesian.belief(study)
    assert belief.witness and belief.summary().leads_to("age", "drug")


@pytest.mark.parametrize(
    ("kind", "saved", "unsaved"),
    [
        (Answer, schema.Answer, set()),
        (Column, schema.Column, {"values"}),
        (EffectOptions, schema.Options, {"seed", "outcome", "design"}),
        (Risk, schema.Options, set()),
        (Design, schema.Options, set()),
        (Dialect, schema.Dialect, set()),
        (parts.Analysis, schema.Analysis, set()),
        (parts.Layout, schema.Layout, set()),
        (parts.Settings, schema.Settings, set()),
        (parts.Start, schema.Start, set()),
    ],
)
def test_no_field_is_left_out_of_the_file(kind, saved, unsaved):
    assert {field.name for field in fields(kind)} - set(saved.__struct_fields__) == unsaved
