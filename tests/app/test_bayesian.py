"""The Bayesian workspace on tables whose truth is known, from the study to the sentence."""

from dataclasses import replace

import numpy as np
import pytest

from agfn.sampling.plan import Plan, Recipe
from agfn.space import pack
from app.methods import bayesian, deterministic
from app.methods.comparison import Fate, compare
from app.methods.testimony import Ground
from app.reporting.exports import resolved
from app.reporting.phrases import belief
from app.reporting.phrases.comparison import verdict
from app.study import Study, Workspace
from app.study.opening import with_graph, with_table
from app.window.canvas import picture
from core.effects import Mean, Scale
from core.formats import Document
from core.identification import Query
from core.identification.estimand import Instrument, NoEffect
from core.interview.assumptions import Unopposed
from core.interview.questions import ConfoundingQuestion, OrderQuestion
from core.tables import Table
from core.tables.codes import WhichCode
from tests.designs import design
from tests.notation import answers, graph

QUERY, ROWS = Query("X", "Y"), 2000


def believed(study, said="", confidence=0.9):
    study = study.answered(*answers(said, confidence=confidence)) if said else study
    return bayesian.with_belief(study, Plan(0.15, recipe=Recipe.CHAINS))


def study_of(**columns):
    return with_table(Study(), Table.of(columns)).asking(QUERY)


def noise(count):
    return np.random.default_rng(0).normal(size=(count, ROWS))


def compared(study):
    study = deterministic.with_graph(study)
    finding = deterministic.finding(study)
    return compare(finding.interview, finding.fits, bayesian.conclusion(study)), finding


def test_no_effect_rests_on_a_code_that_is_in_doubt():
    c, x, y = noise(3)
    study = study_of(C=np.r_[np.full(200, 9), c[200:]], X=c + x, Y=2 * c + y)
    study = with_table(study, study.table.edited("C", suspects=(9.0,)))
    study = believed(study, "C before X, X before Y")
    assert bayesian.posterior(study).effect is None
    with pytest.raises(WhichCode, match="C has 9 in 200 rows"):
        bayesian.conclusion(study)


@pytest.fixture(scope="module")
def plain():
    """I -> X <- C, and X -> Y <- C."""
    i, c, x, y = noise(4)
    x = i + c + x
    return believed(study_of(I=i, C=c, X=x, Y=100 * (0.8 * x - 2 * c + y)))


def test_the_effect_is_the_other_workspaces_where_they_agree_on_the_graph(plain):
    both, finding = compared(believed(plain, "I before X, C -> X, C -> Y, X -> Y", 1.0))
    effect, width = both.posterior.effect, np.ptp(finding.effect.interval)
    assert effect.fits.effects[0].estimand == finding.effect.estimand
    assert effect.interval == pytest.approx(finding.effect.interval, abs=0.1 * width)
    assert both.survival.fate is Fate.SURVIVES
    assert "fits this table well" in belief.trust(both.posterior, plain)
    backwards = bayesian.conclusion(plain.asking(Query("Y", "X")))
    assert backwards.by_graph.causes < 0.05 and backwards.effect.none > 0.95


def test_a_ratio_waits_for_its_fit():
    c, x, y = noise(3)
    x = 1.0 * (c + x > 0)
    study = study_of(C=c, X=x, Y=1.0 * (x + c + y > 1))
    study = study.with_options(replace(study.options, outcome=Mean(Scale.RATIO)))
    study = believed(study, "C -> X, C -> Y, X -> Y", 1.0)
    assert bayesian.posterior(study).effect is None
    low, high = bayesian.conclusion(study).effect.interval
    assert 1.5 < low < 0.5 / 0.24 < high < 3.5


def test_a_named_confounder_calls_for_another_route():
    i, u, x, y = noise(4)
    x = i + u + x
    study = believed(study_of(I=i, X=x, Y=0.5 * x + 2 * u + y), "X ->+ Y, I -> X")
    unknown = bayesian.conclusion(study)
    assert not unknown.effect.known and "No estimate" in belief.headline(unknown, study)

    found = bayesian.conclusion(believed(study, "I none Y"))
    low, high = found.effect.interval
    slope = 0.5 * np.ptp(found.effect.fits.effects[0].contrast)
    assert (
        found.effect.fits.effects[0].estimand == Instrument("I")
        and low < slope < high < 1.5 * slope
    )
    assert not found.objections


def test_an_arrow_that_could_hide_a_confounder_is_asked_about():
    x, y = noise(2)
    study = believed(study_of(X=x, Y=x + y), "X before Y", 1.0)
    both, _ = compared(study)
    assert "only if nothing unmeasured drives both" in belief.headline(both.posterior, study)
    assert both.survival.fate is Fate.CANT_TELL and isinstance(
        both.survival.assumption, ConfoundingQuestion
    )
    assert "whether something unmeasured drives both X and Y" in verdict(both, study)

    both, _ = compared(believed(study, "X unconfounded Y", 1.0))
    assert "only if" not in belief.headline(both.posterior, study)
    assert both.survival.fate is Fate.SURVIVES


def test_the_data_can_point_to_a_hidden_cause():
    a, b, u, x, y = noise(5)
    both, _ = compared(believed(study_of(A=a, B=b, X=a + u + x, Y=b + u + y), "X before Y"))
    assert both.survival.fate is Fate.HIDDEN_CAUSE and both.survival.assumption.pair == QUERY


def test_a_faint_link_is_no_evidence_against_an_expert():
    x, y, z = noise(3)
    y -= x * (x @ y) / (x @ x)
    study = believed(study_of(X=x, Y=y + 2.3 * x / np.sqrt(ROWS), Z=z))
    assert bayesian.posterior(study).chances("X", "Y")[0] > 0.7
    posterior = bayesian.posterior(believed(study, "X -> Y"))
    assert posterior.chances("X", "Y")[1] > 0.5 and not posterior.objections


def test_a_faint_effect_is_found_likely_and_the_graph_does_not_depend_on_the_query():
    c, x, y = noise(3)
    # Noise whose size follows C is a misfit, so the table counts as too few rows to show the link.
    study = study_of(C=c, X=x, Y=0.2 * x + y * (0.2 + np.abs(c)))
    study = believed(study, "C before X, X before Y")
    assert bayesian.belief(study).account[1, 2, 0] > 0.5
    posterior = bayesian.posterior(study)
    assert posterior.by_graph.causes > 0.85
    assert (posterior.probabilities == bayesian.posterior(study.asking(None)).probabilities).all()


def test_each_objection_names_its_real_ground(plain):
    def grounds(said):
        posterior = bayesian.posterior(plain.answered(*answers(said)))
        return [(each.ground, len(each.answers)) for each in posterior.objections]

    assert grounds("X none Y") == [(Ground.DATA, 1)]
    assert grounds("C -> X, X -> Y, Y -> C") == [(Ground.ANSWERS, 3)]
    assert grounds("C -> X, X -> Y, C <-> Y") == [(Ground.ANSWERS, 3)]
    assert (Ground.DATA, 1) not in grounds("I -> C")


def test_an_export_names_an_answer_that_the_data_outweighs(plain):
    document, notes = resolved(believed(plain, "X none Y"), Workspace.BAYESIAN)
    assert document.graph.leads_to("X", "Y")
    assert any(note.startswith("The data strongly contradicts") for note in notes)


def test_only_the_links_that_the_runs_differ_on_are_marked_as_provisional():
    x, y, a, b = noise(4)
    study = believed(study_of(X=x, Y=x + y, A=a, B=a + b))
    texts = "X -> Y, A -> B", "X -> Y, B -> A"
    runs = np.array([[pack(graph(text, "XYAB"))] * 600 for text in texts])
    found = bayesian.posterior(study.deriving(draws=replace(study.draws, graphs=runs)))
    looks = picture.bayesian(study, found).edges
    assert [edge.pair for edge, look in looks.items() if look.unsteady] == [("A", "B")]
    assert belief.provisional(found) == "The chances marked ≈ are provisional."
    assert belief.convergence(found).startswith("Provisional on 1 pair of variables.")


def test_the_users_own_graph_enters_as_answers_that_their_later_ones_replace():
    x, y = noise(2)
    study = believed(with_graph(study_of(X=x, Y=x + y), Document(graph("Y -> X"))))

    def backwards(study):
        return bayesian.posterior(believed(study)).chances("Y", "X")[1]

    assert backwards(study) == pytest.approx(0.95, abs=0.03)
    assert backwards(study.configured(graph_confidence=0.25)) == pytest.approx(0.43, abs=0.06)
    assert backwards(study.answered(*answers("X -> Y"))) < 0.1


@pytest.mark.parametrize("seed", [3001, 3002])
def test_graphs_that_are_sure_of_the_wrong_order_settle_no_zero(seed):
    table, options, truth = design("rough confounding", seed)
    study = believed(with_table(Study(), table).asking(Query("x", "y")).with_options(options))
    unaided = bayesian.posterior(study)
    assert unaided.effect.none > 0.5
    assert OrderQuestion("y", "x") in unaided.assumptions.questions

    for said in "x before y", "x -> y":
        assert bayesian.posterior(believed(study, said)).chances("x", "y")[1] > 0.9

    told = believed(study, "x before y, z0 before x, z1 before x, z2 before x")
    effect = bayesian.conclusion(told).effect
    assert effect.interval[0] < truth < effect.interval[1] and effect.none < 0.05
    estimands = {each.estimand for each in effect.fits.effects} - {NoEffect()}
    assert [each.adjust for each in estimands] == [("z0", "z1", "z2")]


def test_a_hidden_cause_that_the_expert_denies_is_a_doubt_beside_the_estimate():
    a, b, u, x, y = noise(5)
    study = believed(study_of(A=a, B=b, X=a + u + x, Y=b + u + y), "X before Y")
    ordered = bayesian.posterior(study)
    assert not ordered.effect.can_affect
    assert ConfoundingQuestion("X", "Y") in ordered.assumptions.questions
    denied = bayesian.posterior(believed(study, "X unconfounded Y"))
    assert denied.effect.unidentified == 0 and denied.by_graph.no_effect > 0.25


def test_once_the_outcome_is_known_to_come_first_no_other_order_is_asked(plain):
    turned = believed(plain.asking(Query("Y", "X")), "X before Y, X before Y")
    posterior = bayesian.conclusion(turned)
    assert not posterior.effect.can_affect and not posterior.assumptions.questions


def test_an_order_and_a_hidden_cause_are_not_set_against_each_other():
    a, b, u, x, y = noise(5)
    study = believed(study_of(A=a, B=b, X=a + u + x, Y=b + u + y), "X before Y, X <-> Y")
    posterior = bayesian.conclusion(study)
    (premise,) = posterior.before_fits.premises(Unopposed)
    assert [placing.opposed for placing, _ in premise.placings] == [None]
