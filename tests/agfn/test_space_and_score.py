import math

import numpy as np
import pytest

from agfn.mcmc.moves import fill_costs
from agfn.score.bic import Fitter, deviances, score_graph
from agfn.score.evidence import around, gather, plain_evidence
from agfn.space import is_ancestral_at, pack, unpack
from core.errors import InputError
from core.graph import Graph
from core.tables import Table
from tests import oracles
from tests.notation import cases, graph, table_with_covariance
from tests.posteriors import every_graph

NODES = tuple("ABCD")


def test_the_chains_check_agrees_with_the_definition():
    rng = np.random.default_rng(0)
    for _ in range(500):
        pairs = (
            (rng.permutation([a, b]), rng.choice(["", "->", "->", "<->"]))
            for a, b in ["AB", "AC", "AD", "BC", "BD", "CD"]
        )
        candidate = Graph.of(((a, mark, b) for (a, b), mark in pairs if mark), NODES)
        assert is_ancestral_at(pack(candidate), 0b1111) == oracles.is_ancestral(candidate)


def test_deviances_match_ggm():
    for case in cases("deviance"):
        evidence = gather(table_with_covariance(case["nodes"], case["covariance"], case["rows"]))
        for each in case["graphs"]:
            assert score_graph(Graph.of(each["edges"]), evidence)[1] == pytest.approx(
                each["deviance"], abs=0.01
            )


def test_the_score_is_the_penalised_likelihood():
    a, b = np.random.default_rng(0).normal(size=(2, 200))
    b = b + a
    residuals = a - a.mean(), b - np.polyval(np.polyfit(a, b, 1), a)
    twice_likelihood = sum(-200 * (math.log(2 * math.pi * r.var()) + 1) for r in residuals)
    score, _ = score_graph(graph("a -> b"), plain_evidence(Table.of({"a": a, "b": b})))
    assert score == pytest.approx(twice_likelihood - math.log(200) - 2 * math.log(2))


def test_a_cache_with_two_slots_still_gives_each_district_its_own_cost():
    covariance, graphs = np.array(cases("deviance")[0]["covariance"]), every_graph(4)
    evidence = gather(table_with_covariance(NODES, covariance[:4, :4], 500))
    cramped = Fitter.of(evidence, slots=2)
    costs = np.array(
        [fill_costs(packed, 0b1111, math.inf, np.zeros(4), cramped) for packed in graphs]
    )
    fresh = [deviances(packed[None], evidence)[0] for packed in graphs[::10]]
    np.testing.assert_allclose(
        500 * (costs[::10] - np.linalg.slogdet(evidence.covariance)[1]), fresh, atol=1e-9
    )


def test_the_64th_variable_is_like_any_other():
    names = [f"V{k}" for k in range(64)]
    table = Table.of(dict(zip(names, np.random.default_rng(0).normal(size=(64, 300)), strict=True)))
    wide = graph("V0 <-> V63, V1 -> V63, V63 -> V2")
    scores = [score_graph(wide, gather(table, order)) for order in (names, names[::-1])]
    assert scores[0] == pytest.approx(scores[1])
    assert unpack(pack(Graph.of(wide.edges, names)), tuple(names)).edges == wide.edges


@pytest.mark.parametrize(
    ("edges", "cause"),
    [("A -> B, B -> C, A <-> C", "not ancestral"), ("A -- B", "only -> and <->")],
)
def test_a_graph_that_is_not_ancestral_has_no_score(edges, cause):
    with pytest.raises(InputError, match=cause):
        score_graph(graph(edges), gather(table_with_covariance(NODES, np.eye(4), 50)))


def test_a_wide_table_is_refused_and_can_be_cut_down_around_the_query():
    values = np.random.default_rng(0).normal(size=(70, 500))
    values[40] += values[3]
    values[55] += values[40]
    table = Table.of({f"V{k}": column for k, column in enumerate(values)})
    with pytest.raises(InputError, match="2 to 64"):
        gather(table)
    assert around(table, ["V3", "V9"], 4) == ("V3", "V9", "V40", "V55")
