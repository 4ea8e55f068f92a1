"""Each fault that users have reported of other tools' discovery, with its right result."""

from dataclasses import replace

import numpy as np
import pytest

from core.discovery import Algorithm, Remarks, discover
from core.discovery.stability import stability
from core.features import Redundancy
from core.graph.equivalence import cpdag, require_consistent
from core.knowledge.constraints import Knowledge, Tier
from core.knowledge.orientation import orient
from core.simulation import LinearModel, random_dag
from core.tables import Column, Kind, Table
from tests.notation import graph

METHODS = [Algorithm.AUTO, Algorithm.PC, Algorithm.GES, Algorithm.BOSS]
NOTHING = Knowledge()


def simulated(truth, rows=1000, seed=0):
    rng = np.random.default_rng(seed)
    return LinearModel.random(truth, rng).sample(rows, rng)


def learned(table, knowledge=NOTHING, method=Algorithm.AUTO):
    return set(orient(discover(table, knowledge, method).graph, knowledge).graph.edges)


def edges(text):
    return set(graph(text).edges)


@pytest.fixture
def chain():
    return simulated(graph("a -> b, b -> c"))


@pytest.mark.parametrize("method", METHODS)
def test_every_method_finds_a_collider_and_what_follows_from_it(method):
    truth = graph("a -> c, b -> c, c -> d")
    assert learned(simulated(truth), method=method) == set(truth.edges)


def test_the_default_recovers_a_larger_class_from_enough_rows():
    truth = random_dag(25, 40, np.random.default_rng(1))
    assert learned(simulated(truth, 20_000)) == set(cpdag(truth).edges)


def test_pc_always_gives_a_valid_graph_and_names_its_repairs():
    repairs = []
    for seed in range(8):
        table = simulated(random_dag(20, 40, np.random.default_rng(seed)), 500, seed)
        found = discover(table, NOTHING, Algorithm.PC)
        require_consistent(found.graph)
        assert found.graph == cpdag(found.graph)
        repairs += found.remarks.repaired
    assert repairs


@pytest.mark.parametrize("method", METHODS)
def test_the_order_of_the_columns_does_not_matter(method):
    table = simulated(random_dag(8, 14, np.random.default_rng(2)), 200)
    assert learned(table, method=method) == learned(Table(table.columns[::-1]), method=method)


@pytest.mark.parametrize("method", METHODS)
def test_knowledge_holds_whatever_the_method(chain, method):
    assert ("a", "->", "c") in learned(chain, Knowledge(required=(("a", "c"),)), method)
    assert ("b", "->", "a") in learned(chain, Knowledge(forbidden=(("a", "b"),)), method)
    apart = learned(chain, Knowledge(forbidden=(("a", "b"), ("b", "a"))), method)
    assert ("a", "b") not in {edge.pair for edge in apart}
    tiers = Knowledge((Tier(("c",)), Tier(("b",)), Tier(("a",))))
    assert learned(chain, tiers, method) == edges("c -> b, b -> a")


@pytest.mark.parametrize("method", METHODS)
def test_a_derived_column_is_set_aside_unless_it_is_spared(chain, method):
    table = Table((*chain.columns, Column("d", chain["a"].values + chain["c"].values)))
    found = discover(table, NOTHING, method)
    assert found.redundant == (Redundancy("d", ("a", "c")),)
    assert found.graph.nodes == table.names and set(found.graph.edges) == edges("a -- b, b -- c")
    assert discover(table, NOTHING, method, spare=["d"]).redundant == (Redundancy("c", ("a", "d")),)


@pytest.mark.parametrize("method", METHODS)
def test_a_table_with_no_complete_row_is_learned(chain, method):
    turn = np.arange(1000) % 10
    columns = (
        replace(column, values=np.where(turn == k, np.nan, column.values))
        for k, column in enumerate(chain.columns)
    )
    noise = np.where(turn < 3, np.random.default_rng(0).normal(size=1000), np.nan)
    table = Table((*columns, Column("z", noise)))
    assert not table.complete(table.names).any()
    if method is Algorithm.AUTO:
        assert learned(table) == edges("a -- b, b -- c")
    assert {("a", "b"), ("b", "c")} <= {edge.pair for edge in learned(table, method=method)}


def test_no_path_runs_against_an_order(chain):
    knowledge = Knowledge(before=(("c", "a"),), randomised=("a",))
    found = orient(discover(chain, knowledge).graph, knowledge).graph
    assert not found.descendants("a") & found.bits(["c"])


def test_a_sum_of_skewed_columns_is_found_and_a_shared_level_is_no_obstacle(chain):
    a, b = np.exp(2 * np.random.default_rng(0).normal(size=(2, 1000)))
    found = discover(Table.of({"a": a, "b": b, "total": a + b}), NOTHING)
    assert found.redundant == (Redundancy("total", ("a", "b")),)
    codes = np.random.default_rng(0).integers(2, size=(2, 1000)).astype(float)
    codes[:, 0] = 2
    categories = (
        Column(name, values, Kind.CATEGORICAL) for name, values in zip("pq", codes, strict=True)
    )
    assert learned(Table((*chain.columns, *categories))) == edges("a -- b, b -- c")


@pytest.mark.parametrize("method", METHODS)
def test_a_category_with_no_linear_trend_still_gets_its_edge(method):
    rng = np.random.default_rng(0)
    group = rng.integers(3, size=1000).astype(float)
    table = Table(
        (
            Column("g", group, Kind.CATEGORICAL),
            Column("y", 2 * (group == 1) + rng.normal(size=1000)),
        )
    )
    assert learned(table, method=method) == edges("g -- y")


def test_skewed_measurements_are_reshaped_and_gaussian_ones_are_not(chain):
    skewed = Table(tuple(replace(c, values=np.exp(c.values)) for c in chain.columns))
    assert learned(skewed) == edges("a -- b, b -- c")
    assert discover(chain, NOTHING).remarks == Remarks()


def test_resampling_tells_firm_edges_from_fragile_ones():
    a, b, noise = np.random.default_rng(3).normal(size=(3, 1000))
    shares = stability(Table.of({"a": a, "b": a + b, "c": 0.12 * a + noise}), NOTHING)
    assert sum(share for edge, share in shares.items() if edge.pair == ("a", "b")) == pytest.approx(
        1
    )
    assert 0.05 < sum(share for edge, share in shares.items() if edge.pair == ("a", "c")) < 0.95
