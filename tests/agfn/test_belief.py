from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from agfn.posterior.belief import Belief
from agfn.posterior.estimands import is_visible
from agfn.posterior.questions import rank_questions
from agfn.sampling.plan import Plan, Recipe
from agfn.sampling.training import trained
from agfn.score.bic import scores
from agfn.score.evidence import gather
from agfn.space import pack, relations, totals_by_relation
from agfn.target import Target, log_likelihoods
from core.graph import Graph
from core.knowledge.answers import Answer, Claim
from core.knowledge.constraints import Knowledge, Tier
from core.simulation import LinearModel, SimulatedExpert
from tests import oracles
from tests.notation import answers, cases, graph
from tests.posteriors import case_target, every_graph

CHAINS = Plan(recipe=Recipe.CHAINS, cores=2)
FIVE = cases("posterior")[1]
PAIRS = tuple(np.triu_indices(5, 1))


@pytest.fixture(scope="module")
def sampler():
    return trained(case_target(FIVE), CHAINS)


@pytest.fixture(scope="module")
def enumerated(sampler):
    """Each pair's probabilities given some answers, by Bayes' rule over all 336,064 graphs."""
    graphs = every_graph(5)
    log_posterior = scores(graphs, sampler.target.evidence) / 2

    def given(log):
        weights = np.exp(log_posterior - log_posterior.max())
        for answer in log:
            found = relations(graphs, FIVE["nodes"].index(answer.a), FIVE["nodes"].index(answer.b))
            (said,) = answer.relations
            weights *= np.where(found == said, answer.confidence, (1 - answer.confidence) / 3)
        return totals_by_relation(graphs, weights / weights.sum())[PAIRS]

    return given


def test_runs_that_disagree_are_not_called_converged(sampler):
    stuck = np.array(
        [sampler.graphs[0], np.broadcast_to(sampler.graphs[1, 0], sampler.graphs[1].shape)]
    )
    assert not Belief(replace(sampler, graphs=stuck), ()).converged


def test_only_the_pairs_that_the_runs_differ_on_are_unsteady(sampler):
    texts = "V1 -> V2, V3 -> V4", "V2 -> V1, V3 -> V4"
    runs = np.array([[pack(graph(text, FIVE["nodes"]))] * 600 for text in texts])
    assert np.argwhere(Belief(replace(sampler, graphs=runs), ()).unsteady).tolist() == [
        [0, 1],
        [1, 0],
    ]
    assert not Belief(sampler, ()).unsteady.any()


def test_answers_follow_bayes_rule_in_any_order(sampler, enumerated):
    log = answers("V1 <-> V3") + answers("V1 -> V3", expert="second", confidence=0.7)
    belief = Belief(sampler, log)
    assert not belief.stale and Belief(sampler, answers("V1 -> V2, V3 <-> V4")).stale
    np.testing.assert_allclose(belief.probabilities[PAIRS], enumerated(log), atol=0.02)
    np.testing.assert_allclose(belief.probabilities, Belief(sampler, log[::-1]).probabilities)


@pytest.mark.parametrize("confidence", [0.9, 0.999])
def test_ten_answers_against_the_data_are_followed_after_a_refresh(
    sampler, enumerated, confidence, monkeypatch
):
    # A narrow mode with three hidden causes holds 5%, and the shortest run may miss it.
    monkeypatch.setattr("agfn.sampling.training.LEAST_SAMPLE", 10_000)
    spellings = "{0} none {1}", "{0} -> {1}", "{1} -> {0}", "{0} <-> {1}"
    least_likely = zip(combinations(FIVE["nodes"], 2), enumerated(()).argmin(axis=1), strict=True)
    log = answers(
        ",".join(spellings[r].format(*ends) for ends, r in least_likely), confidence=confidence
    )
    hasty = Belief(sampler, log)
    assert hasty.stale and not hasty.converged and hasty.probabilities[PAIRS].max() < 1
    refreshed = Belief(
        trained(replace(sampler.target, answered=hasty.answered), CHAINS, sampler), log
    )
    np.testing.assert_allclose(refreshed.probabilities[PAIRS], enumerated(log), atol=0.02)
    assert min(refreshed.credences().values()) < 0.1 and not refreshed.stale


def test_a_worn_sample_invents_no_links_far_from_the_answer():
    rng = np.random.default_rng(0)
    table = LinearModel.random(graph("A -> B, C -> D, E -> F"), rng).sample(2000, rng)
    sampler = trained(Target.of(gather(table), Knowledge()), CHAINS)
    belief = Belief(sampler, answers("A none B", confidence=1.0))
    assert belief.stale and belief.probabilities[0, 1, 0] > 0.99
    assert belief.probabilities[2:4, 4:, 0].min() > 0.95


def test_partial_replaced_and_empty_answers():
    def chances(log):
        return np.exp(log_likelihoods(("A", "B"), answers(log, confidence=0.7))[0, 1])

    assert chances("B -/> A") == pytest.approx([1, 1, 0.3 / 0.9, 1])
    assert chances("A -- B") == pytest.approx([0.3 / 0.9, 1, 1, 1])
    assert chances("A -> B, B -> A") == pytest.approx([1 / 7, 1 / 7, 1, 1 / 7])
    assert chances("A -> B, A ? B") == pytest.approx([1, 1, 1, 1])


def test_certain_answers_and_knowledge_always_hold_and_tiers_leave_hidden_causes_open(sampler):
    knowledge = Knowledge((Tier(("V5",)), Tier(("V1", "V2", "V3", "V4"))), required=(("V1", "V4"),))
    a, _, b = FIVE["truth"][0]
    log = [Answer(a, Claim.NONE, b, 1.0)]
    belief = Belief(trained(Target.of(sampler.target.evidence, knowledge, log), CHAINS), log)
    chances, index = belief.probabilities, belief.nodes.index
    assert chances[0, 3, 1] == pytest.approx(1) and chances[index(a), index(b), 0] == pytest.approx(
        1
    )
    assert chances[:4, 4, 1].max() == 0 < chances[:4, 4, 3].max()


def test_the_summary_is_ancestral_even_when_the_likeliest_relations_are_not(sampler):
    rotations = [
        "V1 -> V2, V2 -> V3, V1 -> V3",
        "V2 -> V3, V3 -> V1, V2 -> V1",
        "V3 -> V1, V1 -> V2, V3 -> V2",
    ]
    graphs = np.array([[pack(graph(text, FIVE["nodes"])) for text in rotations * 50]] * 2)
    belief = Belief(replace(sampler, graphs=graphs), ())
    assert oracles.is_ancestral(belief.summary()) and len(belief.summary().edges) == 3
    assert [share for share, _ in belief.likeliest(5)] == pytest.approx([1 / 3] * 3, abs=0.01)


def test_each_questions_value_is_what_its_answers_would_bring(sampler):
    belief = Belief(sampler, ())
    _, which = sampler.distinct

    def entropy(weights):
        shares = np.bincount(which, weights)
        return -shares @ np.log2(shares)

    def after_each_answer(a, b):
        found = relations(belief.graphs, belief.nodes.index(a), belief.nodes.index(b))
        joint = [belief.weights * np.where(found == said, 0.9, 0.1 / 3) for said in range(4)]
        return [(weights.sum(), weights / weights.sum()) for weights in joint]

    for question, value, _ in rank_questions(belief):
        left = sum(
            chance * entropy(weights) for chance, weights in after_each_answer(*question.pair)
        )
        assert value == pytest.approx(entropy(belief.weights) - left, abs=0.002)


def test_a_belief_made_certain_by_its_answers_has_converged(sampler):
    expert = SimulatedExpert(Graph.of(FIVE["truth"], FIVE["nodes"]), 1.0, np.random.default_rng(0))
    log = [expert.answer(*ends) for ends in combinations(FIVE["nodes"], 2)]
    belief = Belief(trained(Target.of(sampler.target.evidence, Knowledge(), log), CHAINS), log)
    assert belief.converged and belief.ess > 1000


def test_an_order_answer_counts_against_every_path(sampler):
    texts = "V1 -> V2", "V1 -> V3, V3 -> V2", "V2 -> V1", "V3 -> V1, V3 -> V2"
    graphs = np.array([[pack(graph(text, FIVE["nodes"])) for text in texts]] * 2)
    belief = Belief(replace(sampler, graphs=graphs), answers("V2 before V1", confidence=0.7))
    assert 2 * belief.weights[:4] == pytest.approx(np.array([0.3, 0.3, 0.9, 0.9]) / 2.4)


@pytest.mark.parametrize(
    ("edges", "visible"),
    [
        ("A -> B", False),
        ("A -> B, C -> A", True),
        ("A -> B, C <-> A", True),
        ("A -> B, C -> A, C -> B", False),
        ("A -> B, D <-> A, D -> B, C -> D", True),
    ],
)
def test_visible_arrows(edges, visible):
    assert is_visible(pack(graph(edges)), 0, 1) == visible
