"""The default search on tables that are curved, gappy, categorical, designed or dense."""

import math
from collections import Counter
from itertools import permutations

import numpy as np
import pytest

from core.discovery import discover
from core.discovery.contingency import LINK_PRICE, PARAMETER_PRICE, ZERO_PRICE, contingencies
from core.discovery.learning import moments_of, refinements
from core.discovery.order_search import fitted
from core.discovery.penalties import coefficient_prices
from core.discovery.regression import regressions
from core.discovery.search import best_dag, constraints_of
from core.discovery.stability import stability
from core.features import Moments
from core.graph.equivalence import cpdag
from core.knowledge.constraints import Knowledge
from core.knowledge.orientation import orient
from core.simulation import LinearModel, random_dag
from core.tables import Column, Kind, Table
from tests.notation import graph

ROWS = 1500
NOTHING = Knowledge()


def noise(count, seed=0):
    return np.random.default_rng(seed).normal(size=(count, ROWS))


def links(found):
    return {"".join(edge.pair) for edge in found.graph.edges}


def categories(**values):
    return Table(
        tuple(
            Column(name, 1.0 * v, Kind.BINARY if len(set(v)) == 2 else Kind.CATEGORICAL)
            for name, v in values.items()
        )
    )


@pytest.fixture
def gates():
    """d is a or b, e groups c's levels, f is a copy of c, and g depends on d and e together."""
    rng = np.random.default_rng(0)
    a, b, c = rng.random(ROWS) < 0.3, rng.random(ROWS) < 0.4, rng.integers(4, size=ROWS)
    d, e = a | b, c // 2
    g = rng.random(ROWS) < np.array([[0.1, 0.6], [0.95, 0.3]])[1 * d, e]
    return categories(a=a, b=b, c=c, d=d, e=e, f=3 - c, g=g)


@pytest.mark.parametrize("bend", [np.abs, np.square, lambda v: 1.0 * (abs(v) < 0.7)])
def test_a_bend_with_no_slope_is_found_and_named(bend):
    a, b, c = noise(3)
    found = discover(Table.of({"a": a, "b": bend(a) + b, "c": c}), NOTHING)
    assert links(found) == {"ab"} and found.remarks.nonlinear == (("a", "b"),)


def test_straight_links_with_skewed_noise_are_not_taken_for_bends():
    rng = np.random.default_rng(600)
    model = LinearModel.random(random_dag(15, 22, rng), rng)
    values = model.total_effects().T @ rng.exponential(size=(15, 1000))
    found = discover(Table.of(dict(zip(model.graph.nodes, values, strict=True))), NOTHING)
    assert found.graph.edges == cpdag(model.graph).edges


def test_a_shared_step_does_not_link_its_effects():
    a, b, c = noise(3)
    step = 2.0 * (a > 0.5)
    assert links(discover(Table.of({"a": a, "b": step + b, "c": step + c}), NOTHING)) == {
        "ab",
        "ac",
    }


def test_an_interaction_with_no_main_effects_is_found():
    a, b, c = noise(3)
    found = discover(Table.of({"a": a, "b": b, "c": 0.6 * a * b + c}), NOTHING)
    assert found.graph.edges == graph("a -> c, b -> c").edges


def test_values_lost_according_to_an_effect_do_not_link_its_causes():
    a, b, c = noise(3)
    c += a + b
    found = discover(Table.of({"a": np.where(c > 0.5, np.nan, a), "b": b, "c": c}), NOTHING)
    assert found.graph.edges == graph("a -> c, b -> c").edges
    assert found.remarks.preparation.incomplete_rows == (c > 0.5).sum()


def test_filled_gaps_are_no_evidence_for_a_link():
    values = noise(8)
    values[np.random.default_rng(1).random(values.shape) < 0.6] = np.nan
    assert links(discover(Table.of(dict(zip("abcdefgh", values, strict=True))), NOTHING)) == set()


def test_categories_that_determine_each_other_are_learned(gates):
    found = discover(gates, NOTHING)
    assert set(found.graph.edges) == set(
        graph("a -> d, b -> d, d -> g, e -> g, c -- e, c -- f").edges
    )
    assert [each.name for each in found.redundant] == ["f"]
    assert "cf" not in links(discover(gates, NOTHING, spare=["c"]))
    assert stability(gates, NOTHING)[("a", "->", "d")] > 0.6


def test_a_number_and_a_few_gaps_do_not_stop_categories_being_counted(gates):
    number = Column("h", gates["g"].values + noise(1)[0])
    gappy = gates.edited("a", values=np.where(np.arange(ROWS) % 50, gates["a"].values, np.nan))
    found = discover(Table((*gappy.columns, number)), NOTHING)
    assert found.remarks.preparation.quartered == ("h",)
    assert {"ad", "bd", "dg", "gh"} <= links(found) and len(links(found)) <= 8


def test_the_counted_cost_is_a_penalised_multinomial_likelihood(gates):
    moments = Moments.of(gates)
    score, constraints = contingencies(moments.codes), constraints_of(moments, NOTHING)
    dag = fitted(score, constraints, range(6), constraints.required)
    for child, parents in enumerate(dag.parents):
        given = list(map(bytes, moments.codes[parents].T))
        groups, cells = Counter(given), Counter(zip(given, moments.codes[child], strict=True))
        fit = sum(count * math.log(count / groups[group]) for (group, _), count in cells.items())
        zeros = len(groups) * len(set(moments.codes[child])) - len(cells)
        price = PARAMETER_PRICE * (len(cells) - len(groups)) + ZERO_PRICE * zeros
        price += LINK_PRICE * math.log(ROWS) * parents.sum()
        assert dag.costs[child] == pytest.approx(price - 2 * fit)


def test_the_search_reaches_the_best_order_and_its_cost_is_that_of_least_squares():
    rng = np.random.default_rng(4)
    table = LinearModel.random(random_dag(5, 7, rng), rng).sample(300, rng)
    moments = Moments.of(table)
    constraints, prices = constraints_of(moments, NOTHING), coefficient_prices(moments, 10)
    dag = best_dag(moments, constraints, rng, penalty=10)
    score = regressions(moments, 10)
    every = (fitted(score, constraints, o, constraints.required) for o in permutations(range(5)))
    assert dag.cost <= min(each.cost for each in every) + 1e-6

    values = np.array([table[name].values for name in moments.names])
    for child, parents in enumerate(dag.parents):
        design = np.vstack([np.ones(300), values[parents]]).T
        left = np.linalg.lstsq(design, values[child])[1][0] / 300 / values[child].var()
        expected = 300 * math.log(left) + prices[child, :5][parents].sum()
        assert dag.costs[child] == pytest.approx(expected, abs=0.01)


def test_randomised_arms_are_never_linked_or_set_aside_and_they_orient_the_rest():
    a, b = noise(2)
    arm = np.random.default_rng(0).integers(3, size=ROWS)
    arms = categories(p=arm == 0, q=arm == 1, r=arm == 2).columns
    a += arm == 2
    knowledge = Knowledge(randomised=("p", "q", "r"))
    found = discover(Table((*arms, Column("a", a), Column("b", a + b))), knowledge)
    assert orient(found.graph, knowledge).graph.edges == graph("r -> a, a -> b").edges


def test_a_wide_table_gives_a_first_graph_and_then_says_that_factors_explain_it():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(80, 3)) @ rng.normal(size=(3, 400)) + rng.normal(size=(80, 400))
    table = Table.of({f"V{k}": column for k, column in enumerate(values)})
    first, last = refinements(table, moments_of(table, NOTHING), NOTHING)
    assert first.graph.edges and not first.final
    assert last.final and last.remarks.factors == 3


def test_a_dense_graph_that_is_true_is_not_put_down_to_factors():
    rng = np.random.default_rng(0)
    table = LinearModel.random(random_dag(12, 36, rng), rng).sample(ROWS, rng)
    found = discover(table, NOTHING)
    assert len(found.graph.edges) > 24 and found.remarks.factors == 0


def test_an_earlier_graph_is_only_a_start():
    a, b, c = noise(3)
    table = Table.of({"a": a, "b": b, "c": a + b + c})
    found = discover(table, NOTHING, earlier=graph("c -> a, c -> b, a -> b"))
    assert found.graph.edges == graph("a -> c, b -> c").edges
