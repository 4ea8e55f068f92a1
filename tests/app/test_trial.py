"""Both methods against a known truth."""

from collections import deque
from dataclasses import replace
from zipfile import ZipFile

import numpy as np
import pytest
from scipy import stats

from agfn.posterior.results import Strategy
from app.methods import bayesian, deterministic
from app.methods.course import REFRESH, course
from app.methods.retrospect import retrospect
from app.methods.trial import Baseline, Terms, trials
from app.methods.truth import Truth
from app.reporting.trial_files import export_all
from app.study import Study, Workspace
from app.study.opening import with_graph, with_table
from core.formats import Document
from core.identification import Query
from core.identification.estimand import Instrument
from core.intervals import mean_interval, share_interval
from core.knowledge.answers import Answer, Claim
from core.knowledge.timeline import INPUT, OUTPUT
from core.simulation import SimulatedExpert
from core.tables import Table
from tests.notation import graph

TRUTH = graph("Z -> X, X -> Y, U -> X, U -> Y")
CHAIN = graph("A -> B, B -> C, C -> D")
OURS = Workspace.DETERMINISTIC


@pytest.fixture
def chain():
    values = np.random.default_rng(0).normal(size=(4, 500)).cumsum(axis=0)
    return with_table(Study(), Table.of(dict(zip("ABCD", values, strict=True))))


@pytest.fixture
def study():
    """X's effect is 1, and a regression that misses U makes it 2."""
    z, u, *noise = np.random.default_rng(0).normal(size=(4, 4000))
    x = z + u + noise[0]
    table = Table.of({"Z": z, "X": x, "Y": x + 2 * u + noise[1]})
    study = with_table(Study(), table).asking(Query("X", "Y"))
    return study.with_options(replace(study.options, contrast=(0, 1)))


def last(study, truth, **terms):
    terms = Terms(**{"accuracy": 1, "runs": 1, "seconds": 0.01} | terms)
    return deque(trials(study, Truth.of(truth, study), terms)).pop()


def test_a_hidden_cause_that_the_studys_graph_names_is_still_unmeasured(study):
    trial = last(with_graph(study, Document(TRUTH)), TRUTH, judgements=1, methods=(OURS,))
    assert trial.target == pytest.approx(1, abs=0.15)
    end = trial.records(OURS)[-1]
    assert (end["wrong pairs"], end["effect error"], end["coverage"]) == (0, 0, 1)


def test_with_no_query_a_seed_fixes_the_numbers_and_one_file_has_them(chain, tmp_path):
    trial, again = (last(chain, CHAIN, judgements=5, runs=2, accuracy=0.8) for _ in range(2))
    assert all(trial.records(arm) == again.records(arm) for arm in trial.curves)
    # A chain's three links are found and left open, and with no data they are all missing.
    first, alone = trial.records(OURS)[0], trial.records(Baseline.ANSWERS_ALONE)[0]
    assert (first["missing"], first["extra"], first["turned"], alone["missing"]) == (0, 0, 1.5, 3)
    export_all(trial, tmp_path / "trial.zip")
    with ZipFile(tmp_path / "trial.zip") as files:
        assert len(files.read("errors.csv").splitlines()) == 1 + 4 * 6
        assert "seed 0" in files.read("paragraph.txt").decode()
        assert files.read("figure.pdf").startswith(b"%PDF")


def test_a_checklist_costs_a_judgement_a_line_and_the_last_is_cut_short(chain):
    study = deterministic.with_graph(chain)

    def answers(budget):
        expert = SimulatedExpert(CHAIN, 1, np.random.default_rng(0))
        return [len(held.study.log) for held in course(OURS, study, expert, budget)]

    counts = answers(12)
    assert len(counts) == 13 and all(count <= spent for spent, count in enumerate(counts))
    within = next(spent for spent, count in enumerate(counts) if count < spent)
    assert max(counts) > within and answers(within) == [*counts[:within], within]


@pytest.mark.parametrize("strategy", sorted(set(Strategy) - {Strategy.QUERY_AIMED}))
def test_any_strategy_puts_each_pair_once_and_a_flawless_expert_leads_it_to_the_truth(
    chain, strategy
):
    expert = SimulatedExpert(CHAIN, 1, np.random.default_rng(0))
    *_, held = course(strategy, chain.configured(temperature=2), expert, 8)
    assert len({x.pair for x in held.study.log}) == len(held.study.log) == 6
    assert held.graph == CHAIN


def test_a_fresh_table_has_the_true_effect_in_the_old_ones_units(study):
    fresh, effect = Truth.of(TRUTH, study).redrawn(study, np.random.default_rng(0))
    z, x, y = (fresh.table[name].values for name in "ZXY")
    assert np.cov(z, y)[0, 1] / np.cov(z, x)[0, 1] == pytest.approx(effect, rel=0.15)
    assert y.std() == pytest.approx(study.table["Y"].values.std(), rel=0.05)


def test_a_timeline_read_off_the_truth_has_its_ends_and_stages(chain):
    assert Truth.of(CHAIN, chain).timeline() == {"A": INPUT, "B": 1, "C": 2, "D": OUTPUT}


def test_going_back_over_an_interview_forgets_the_later_answers(chain):
    study = deterministic.with_graph(chain.answered(Answer("A", Claim.CAUSES, "B")))
    study = bayesian.with_belief(study, REFRESH)
    steps = deque(retrospect(study, Truth.of(CHAIN, chain))).pop()
    assert [(step.answers, step.methods[OURS].mistakes.wrong) for step in steps] == [
        (0, 1.5),
        (1, 0),
    ]


def test_the_intervals_over_runs_are_students_and_wilsons():
    values = np.array([[1.0], [4], [np.nan], [2.5], [9]])
    assert mean_interval(values)[1:, 0] == pytest.approx(
        stats.ttest_1samp([1, 4, 2.5, 9], 0).confidence_interval()
    )
    for hits in 17, 20:
        wilson = stats.binomtest(hits, 20).proportion_ci(method="wilson")
        assert share_interval(np.arange(20) < hits)[1:] == pytest.approx(wilson, abs=1e-4)


def test_a_flawless_simulated_expert_vouches_for_a_true_instrument(study):
    cautious = graph("Z -> X, Z -> Y, X -> Y, X <-> Y")
    expert = SimulatedExpert.knowing(TRUTH, "ZXY", 1, np.random.default_rng(0))
    *_, (study, last) = deterministic.simulate(with_graph(study, Document(cautious)), expert)
    assert [(x.pair, x.claim) for x in study.answers] == [(("Y", "Z"), "none")]
    assert last.interview.estimand == Instrument("Z")
