"""The belief in which the data may be wrong, on accounts that are written out by hand."""

from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest

from agfn.posterior.belief import Belief
from agfn.posterior.effects import Subject, graph_effects, quick_fits
from agfn.posterior.estimands import Said, estimands
from agfn.posterior.misfit import counted_rows, measure_misfit
from agfn.posterior.questions import rank_questions
from agfn.posterior.results import ADJUSTED, CONFOUNDED, NO_EFFECT
from agfn.posterior.witness import hidden_cause_prior
from agfn.sampling.plan import Plan, Recipe
from agfn.sampling.training import train
from agfn.score.evidence import gather
from agfn.space import pack, unpack
from agfn.target import Target
from core.effects import EffectOptions
from core.graph import Diagram
from core.identification import Query, flaw, identify
from core.interview.questions import ConfoundingQuestion, LinkQuestion, OrderQuestion
from core.interview.quick_regression import approximate
from core.knowledge.answers import Relation
from core.knowledge.constraints import Knowledge, Tier
from core.simulation import LinearModel, random_dag, with_hidden_causes
from core.tables import Table
from tests import oracles
from tests.notation import answers, graph

NODES = tuple("ABCDE")
TABLE = LinearModel.random(
    graph("A -> B, A -> C, B -> C, C -> D", NODES), np.random.default_rng(0)
).sample(1000, np.random.default_rng(1))
POOR = 0.2


@pytest.fixture(scope="module")
def shown():
    """Gives the draws of a table that shows these graphs, and has this misfit."""
    first = next(train(Target.of(gather(TABLE), Knowledge()), Plan(recipe=Recipe.CHAINS)))

    def draws(*texts, misfit=POOR, knowledge=None):
        allowed = (knowledge or Knowledge()).table(NODES)
        graphs = np.array([[pack(graph(text, NODES)) for text in texts * 64]] * 2)
        return replace(
            first, graphs=graphs, target=replace(first.target, misfit=misfit, allowed=allowed)
        )

    return draws


def test_misfit_tells_a_linear_table_from_a_curved_or_an_uneven_one():
    a, b, c = np.random.default_rng(0).normal(size=(3, 3000))

    def misfit(other):
        return measure_misfit(Table.of({"a": a, "b": other, "c": c}).columns)

    assert misfit(a + b) == misfit(np.exp(a + b)) == 0
    assert misfit(a * a + b) > 0.05 and misfit(b * np.exp(a)) > 0.05
    assert counted_rows(3000, 0) == pytest.approx(3000)
    assert counted_rows(10**6, POOR) < 1.1 * counted_rows(3000, POOR) < 300


def test_one_pairs_belief_is_bayes_rule_over_the_account_and_the_truth(shown):
    belief = Belief(shown("A -> B", "A -> B", "A <-> B"), answers("A none B", confidence=0.8))
    confusion, joint = belief.witness.errors.confusion(), np.zeros(4)
    accounts = {1: 2, 3: np.exp(hidden_cause_prior(POOR)[3])}
    for (account, share), truth in product(accounts.items(), Relation):
        joint[truth] += share * confusion[account, truth] * (0.2 / 3 if truth else 0.8)
    assert confusion.sum(axis=1) == pytest.approx(1)
    assert belief.probabilities[0, 1] == pytest.approx(joint / joint.sum(), abs=0.02)
    np.testing.assert_allclose(belief.probabilities[1, 0], belief.probabilities[0, 1, [0, 2, 1, 3]])


def test_an_expert_outweighs_a_table_that_fits_poorly_but_not_one_that_fits(shown):
    def credence(misfit):
        return Belief(shown("A -> B", misfit=misfit), answers("B -> A")).probabilities[1, 0, 1]

    assert credence(POOR) > 0.9 and credence(0) < 0.2


def test_a_missed_link_is_likelier_where_it_left_a_trace_or_others_were_missed(shown):
    def linked(said, a, b):
        belief = Belief(shown("C -> D"), answers(said) if said else ())
        return 1 - belief.probabilities[NODES.index(a), NODES.index(b), Relation.NONE]

    # The table has A -> B, and nothing between A and E.
    assert linked("", "A", "B") > 2 * linked("", "A", "E")
    at_b, at_d = (linked("A -> B, B -> C", end, "E") / linked("", end, "E") for end in "BD")
    assert at_b > 1.1 * at_d


def test_trust_moves_with_how_well_the_data_predicts_the_answers(shown):
    arrows = list(combinations(NODES, 2))
    draws = shown(", ".join(f"{a} -> {b}" for a, b in arrows), misfit=0.005)
    trusts = [
        Belief(draws, answers(", ".join(form.format(*ends) for ends in arrows))).trust
        for form in ("{1} -> {0}", "{0} ? {1}", "{0} -> {1}")
    ]
    assert trusts[1].links_right == trusts[1].links_right_at_first
    assert trusts[0].links_right + 0.3 < trusts[1].links_right < trusts[2].links_right


def test_whole_graphs_are_ancestral_and_keep_to_what_is_certain(shown):
    knowledge = Knowledge((Tier(("E",)), Tier(tuple("ABCD"))), required=(("A", "B"),))
    log = answers("D before A, B -> C", confidence=1.0)
    belief = Belief(shown("A -> B, B -> C, C -> D, E -> A", knowledge=knowledge), log)
    for whole in (belief.summary(), *(unpack(g, NODES) for g in belief.whole_graphs[::10])):
        assert oracles.is_ancestral(whole) and not whole.parents[4]
        assert set(graph("A -> B, B -> C").edges) <= set(whole.edges)
        assert not whole.descendants("A") & whole.bits("D")
    assert belief.probabilities[2, 3, 1] == belief.probabilities[2, 0, 1] == 0
    np.testing.assert_allclose(belief.probabilities.sum(axis=-1), 1)


def test_each_graphs_set_is_valid_and_is_missing_only_where_none_is():
    rng, seen = np.random.default_rng(0), set()
    for _ in range(150):
        whole = with_hidden_causes(random_dag(7, 9, rng), 4, rng)
        x, y = rng.choice(7, 2, replace=False).tolist()
        said = Said(x, y, 0, 0, 0, np.zeros(7, np.int64), 0.0)
        found = estimands(pack(whole)[None], said, rng)
        query = Query(whole.nodes[x], whole.nodes[y])
        seen.add(verdict := found.verdicts[0])
        assert (verdict == NO_EFFECT) == identify(Diagram(whole), query).zero
        if verdict != NO_EFFECT:
            problem = flaw(Diagram(whole), query, whole.names(int(found.adjusted[0])))
            assert (verdict == ADJUSTED) == (problem is None)
    assert seen == {NO_EFFECT, ADJUSTED, CONFOUNDED}


def test_the_quick_fits_are_the_screenings_own():
    regression = approximate(TABLE, Query("B", "C"), EffectOptions())
    sets = np.array(list(product((False, True), repeat=3)))
    expected = [regression.adjusting(np.array(list("ADE"))[each]).fit[:2] for each in sets]
    np.testing.assert_allclose(np.transpose(quick_fits(regression, sets)), expected, rtol=1e-6)


def test_the_expert_is_asked_what_they_can_know_and_the_size_is_left_to_the_data(shown):
    query = Query("B", "C")
    subject = Subject(query, approximate(TABLE, query, EffectOptions()), Knowledge())

    def asked(log):
        belief = Belief(shown("A -> C, C -> D"), answers(log, confidence=1.0) if log else ())
        by_graph = graph_effects(belief, subject)
        ranked = rank_questions(belief, by_graph=by_graph)
        return [each.question for each in ranked if each.worthwhile], by_graph

    questions, _ = asked("")
    assert questions[0] == OrderQuestion("C", "B")
    assert ConfoundingQuestion("B", "C") in questions and LinkQuestion(("B", "C")) not in questions

    said = "B before C, B unconfounded C, A before B, B before D, E before B"
    questions, by_graph = asked(said)
    expected = subject.regression.adjusting("AE").fit
    assert np.nanmedian(by_graph.estimates) == pytest.approx(expected.estimate)
    assert by_graph.causes > 0.95 and not any(set(q.pair) == set(query) for q in questions)
