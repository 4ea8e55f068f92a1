"""A new table keeps the options that still apply, and an export is of what is on show."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from agfn.sampling.plan import Plan, Recipe
from app.methods import bayesian
from app.reporting import exports
from app.study import Study, Workspace
from app.study.mending import with_next_table
from app.study.opening import open_table, with_table
from core.effects import Mean
from core.effects.options import parse_condition
from core.effects.outcome import event_in, with_event
from core.identification import Query
from core.tables import Table

rng = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "site": rng.choice(["north", "south"], 99),
        "age": rng.integers(20, 80, 99),
        "dose": rng.random(99).round(2),
        "fate": rng.choice(["died", "lived"], 99),
    }
)


def opened(frame, folder):
    frame.to_csv(folder / "table.csv", index=False)
    return open_table(folder / "table.csv")


@pytest.mark.parametrize(("lost", "kept"), [("site", "age"), ("age", "site")])
def test_losing_a_filters_column_keeps_the_other_options(tmp_path, lost, kept):
    study = opened(FRAME, tmp_path).asking(Query("dose", "fate"))
    where = tuple(parse_condition(study.table, text) for text in ("site=north", "age>30"))
    options = replace(study.options, outcome=with_event(Mean(), 0), contrast=(0, 1), where=where)
    after = with_next_table(study.with_options(options), opened(FRAME.drop(columns=lost), tmp_path))
    assert (event_in(after.options.outcome), after.options.contrast) == (0, (0, 1))
    assert [condition.column for condition in after.options.where] == [kept]


def test_a_number_that_gains_a_unit_stays_in_use(tmp_path):
    typed = opened(FRAME.assign(dose=FRAME["dose"].map("{} mg".format)), tmp_path)
    dose = with_next_table(opened(FRAME, tmp_path), typed).table["dose"]
    assert not dose.left_out and list(dose.values) == list(FRAME["dose"])


@pytest.mark.parametrize("converged", [True, False])
def test_the_beliefs_tables_are_of_the_belief_and_say_if_it_is_provisional(
    tmp_path, monkeypatch, converged
):
    a, b, noise = np.random.default_rng(0).normal(size=(3, 500))
    study = with_table(Study(), Table.of({"a": a, "b": b, "c": a + b + noise}))
    study = bayesian.with_belief(study, Plan(0.1, recipe=Recipe.CHAINS))
    posterior = replace(bayesian.posterior(study), converged=converged)
    monkeypatch.setattr(bayesian, "posterior", lambda study: posterior)
    path = tmp_path / "out.csv"
    for export, *options in (
        (exports.export_graph, Workspace.BAYESIAN, False, True, None),
        (exports.export_probabilities,),
        (exports.export_samples,),
        (exports.export_edges, Workspace.BAYESIAN),
    ):
        told = "provisional" in " ".join(export(study, *options, path))
        assert told == ("provisional" in pd.read_csv(path)) == (not converged)
    edges = pd.read_csv(path)
    assert list(edges[["from", "mark", "to"]].itertuples(index=False)) == [*posterior.summary.edges]
    assert len(edges) == 2 and edges["probability"].between(0.25, 1).all()
