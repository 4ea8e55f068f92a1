"""The belief in which the data may be wrong, on accounts that are written out by hand."""

from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest

from agfn.posterior.belief import Belief, aimed_at
from agfn.posterior.effects import Subject, graph_effects, quick_fits
from agfn.posterior.estimands import Said, estimands
from agfn.posterior.misfit import counted_rows, measure_misfit
from agfn.posterior.questions import rank_questions
from agfn.posterior.results import ADJUSTED, CONFOUNDED, NO_EFFECT
from agfn.sampling.plan import Plan, Recipe
from agfn.sampling.training import train
from agfn.score.evidence import gather
from agfn.space import pack, unpack
from agfn.target import FlexibleFit, Target
from benchmarks.logit import Logit
from core.effects import EffectOptions
from core.graph import Diagram
from core.identification import Query, flaw, identify
from core.interview.questions import (
    CausesQuestion,
    ConfoundingQuestion,
    LinkQuestion,
    OrderQuestion,
)
from core.interview.quick_regression import approximate
from core.knowledge.answers import Relation
from core.knowledge.constraints import Knowledge, Tier
from core.knowledge.timeline import INPUT, by_pairs, placement
from core.simulation import LinearModel, random_dag, with_hidden_causes
from core.tables import Table
from tests import oracles
from tests.notation import answers, graph

NODES = tuple("ABCDE")
TABLE = LinearModel.random(
    graph("A -> B, A -> C, B -> C, C -> D", NODES), np.random.default_rng(0)
).sample(1000, np.random.default_rng(1))
POOR = 0.2


def fit_of(*texts, support=5.0, explained=0.4):
    """It needs the arrows of these graphs."""
    needs = np.array([[any(f"{a} -> {b}" in text for text in texts) for b in NODES] for a in NODES])
    return FlexibleFit(needs, needs | needs.T, support * needs, np.full(5, explained))


@pytest.fixture(scope="module")
def shown():
    """Gives the belief about a table that shows these graphs, and has this misfit."""
    first = next(train(Target.of(gather(TABLE), Knowledge()), Plan(recipe=Recipe.CHAINS)))

    def belief(*texts, log=(), misfit=POOR, knowledge=None, fit=None):
        allowed = (knowledge or Knowledge()).table(NODES)
        graphs = np.array([[pack(graph(text, NODES)) for text in texts * 64]] * 2)
        target = replace(first.target, misfit=misfit, allowed=allowed, fit=fit or fit_of(*texts))
        target = replace(target, answered=aimed_at(target, ()))
        return Belief(replace(first, graphs=graphs, target=target), log)

    return belief


def test_misfit_tells_a_linear_table_from_a_curved_or_an_uneven_one():
    a, b, c = np.random.default_rng(0).normal(size=(3, 3000))

    def misfit(other):
        return measure_misfit(Table.of({"a": a, "b": other, "c": c}).columns)

    assert misfit(a + b) == misfit(np.exp(a + b)) == 0
    assert misfit(a * a + b) > 0.05 and misfit(b * np.exp(a)) > 0.05
    assert counted_rows(3000, 0) == pytest.approx(3000)
    assert counted_rows(10**6, POOR) < 1.1 * counted_rows(3000, POOR) < 300


def test_the_logit_recovers_its_weights_though_no_account_is_seen():
    rng, weights, count = np.random.default_rng(0), np.array([1.5, -0.7]), 4000
    cues, account = rng.normal(size=(count, 4, 4, 2)), rng.dirichlet([0.2] * 4, count)
    odds = np.exp(cues @ weights)[np.arange(count), rng.multinomial(1, account).argmax(axis=1)]
    said = rng.multinomial(1, odds / odds.sum(axis=1, keepdims=True))
    logit = Logit(cues, np.zeros((count, 4, 4)), account, said)
    assert logit.fitted(spread=10) == pytest.approx(weights, abs=0.12)


def test_answers_on_a_pair_add_up_by_bayes_rule_and_count_once(shown):
    accounts = "A -> B", "A <-> B", "C -> D"
    log = answers("A none B", confidence=0.8) + answers("A -> B", confidence=0.7, expert="second")
    before, after = (shown(*accounts, log=each).probabilities for each in ((), log))
    joint = before[0, 1] * [0.8, 0.2 / 3, 0.2 / 3, 0.2 / 3] * [0.1, 0.7, 0.1, 0.1]
    assert after[0, 1] == pytest.approx(joint / joint.sum(), abs=1e-6)
    np.testing.assert_allclose(after[1, 0], after[0, 1, [0, 2, 1, 3]])


def test_an_expert_outweighs_a_table_that_fits_poorly_but_not_one_that_fits(shown):
    def credence(misfit):
        fit = fit_of("A -> B", support=2.0, explained=0.8)
        return shown("A -> B", log=answers("A none B"), misfit=misfit, fit=fit).probabilities[
            0, 1, 0
        ]

    assert credence(POOR) > 0.8 and credence(0) < 0.2


def test_each_link_is_trusted_by_its_own_evidence(shown):
    def linked(fit):
        return shown("A -> B", fit=fit).probabilities[[0, 2], [1, 4], Relation.FORWARD]

    idle, needed = linked(fit_of()), linked(fit_of("A -> B, C -> E", support=1.0))
    assert (idle < needed).all() and (needed < linked(fit_of("A -> B, C -> E"))).all()


def test_denials_leave_the_other_links_of_a_sure_account_as_they_were(shown):
    account = "A -> B, A -> C, A -> D, D -> E, B -> C"
    fit, denials = fit_of(account, support=2.0, explained=0.6), answers("A none B, A none C")
    before, after = (shown(account, log=log, fit=fit) for log in ((), denials))
    assert after.probabilities[0, 1, 0] > 0.5 > before.probabilities[0, 1, 0]
    assert after.probabilities[3] == pytest.approx(before.probabilities[3], abs=0.03)


def test_trust_moves_with_answers_on_links_and_an_order_calls_for_a_new_sample(shown):
    arrows = list(combinations(NODES, 2))
    whole = ", ".join(f"{a} -> {b}" for a, b in arrows)
    beliefs = (
        shown(whole, log=answers(", ".join(form.format(*ab) for ab in arrows)))
        for form in ("{} none {}", "{} ? {}", "{} -> {}")
    )
    denied, unknown, confirmed = (each.witness.trust(each.account) for each in beliefs)
    assert unknown.links_right == pytest.approx(unknown.links_right_at_first)
    assert 1.5 * denied.links_right < unknown.links_right < confirmed.links_right

    before = shown("A -> B, C -> D")
    after = shown("A -> B, C -> D", log=by_pairs((placement("B", INPUT),), NODES))
    assert after.stale and not before.stale
    assert after.probabilities[2, 3] == pytest.approx(before.probabilities[2, 3], abs=0.02)


def test_the_expected_mistakes_are_those_of_the_beliefs_own_graphs(shown):
    belief = shown("A -> B, B -> C, C -> D", "A -> B, B -> C", misfit=0.05)
    summary = belief.summary()
    counts = [len({*summary.edges} - {*unpack(g, NODES).edges}) for g in belief.whole_graphs[::4]]
    assert belief.expected_wrong(summary) == pytest.approx(np.mean(counts), abs=0.1)


def test_the_question_suits_the_doubt_and_none_is_left_once_it_is_gone(shown):
    def worthwhile(*texts, log=()):
        fit = fit_of(*texts, explained=0.8)
        ranked = rank_questions(shown(*texts, log=log, misfit=0, fit=fit), checklists=True)
        return [each.question for each in ranked if each.worthwhile]

    assert worthwhile("A -> B, C -> D") == []
    assert worthwhile("A -> B", "B -> A") == [OrderQuestion("A", "B")]
    assert worthwhile("A -> B", "A -> B, C -> D") == [LinkQuestion(("C", "D"))]
    assert worthwhile("A <-> B", "A <-> B, C -> D")[0] == LinkQuestion(("A", "B"))
    accounts = "A -> E, B -> E", "B -> E, C -> E", "C -> E, D -> E", "D -> E, A -> E"
    checklist = worthwhile(*accounts)[0]
    assert checklist == CausesQuestion("E", checklist.candidates) and len(checklist.candidates) == 4
    assert worthwhile(*accounts, log=answers("A -> E, B -> E, C -/> E, D -/> E")) == []


def test_whole_graphs_are_ancestral_and_keep_to_what_is_certain(shown):
    knowledge = Knowledge((Tier(("E",)), Tier(tuple("ABCD"))), required=(("A", "B"),))
    log = answers("D before A, B -> C", confidence=1.0)
    belief = shown("A -> B, B -> C, C -> D, E -> A", log=log, knowledge=knowledge)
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
        belief = shown("A -> C, C -> D", log=answers(log, confidence=1.0) if log else ())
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
