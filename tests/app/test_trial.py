"""Both methods against a truth that has a hidden cause."""

from dataclasses import replace

import numpy as np
import pytest

from app.methods import deterministic
from app.methods.trial import Terms, run_trial
from app.study import Study
from app.study.opening import with_graph, with_table
from core.formats import Document
from core.identification import Query
from core.identification.estimand import Instrument
from core.simulation import SimulatedExpert
from core.tables import Table
from tests.notation import graph

TRUTH = graph("Z -> X, X -> Y, U -> X, U -> Y")


@pytest.fixture
def study():
    """X's effect is 1, and a regression that misses U makes it 2."""
    z, u, *noise = np.random.default_rng(0).normal(size=(4, 4000))
    x = z + u + noise[0]
    table = Table.of({"Z": z, "X": x, "Y": x + 2 * u + noise[1]})
    study = with_table(Study(), table).asking(Query("X", "Y"))
    return study.with_options(replace(study.options, contrast=(0, 1)))


def test_a_hidden_cause_that_the_studys_graph_names_is_still_unmeasured(study):
    terms = Terms(accuracy=1, runs=1, questions=1, seconds=0.01)
    trial = run_trial(with_graph(study, Document(TRUTH)), TRUTH, terms)
    assert trial.true_effect == pytest.approx(1, abs=0.15)
    assert trial.errors[0, 0, -1] == pytest.approx([0, 0])


def test_a_flawless_simulated_expert_vouches_for_a_true_instrument(study):
    cautious = graph("Z -> X, Z -> Y, X -> Y, X <-> Y")
    expert = SimulatedExpert.knowing(TRUTH, "ZXY", 1, np.random.default_rng(0))
    *_, (study, last) = deterministic.simulate(with_graph(study, Document(cautious)), expert)
    assert [(x.pair, x.claim) for x in study.answers] == [(("Y", "Z"), "none")]
    assert last.interview.estimand == Instrument("Z")
