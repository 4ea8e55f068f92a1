from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import InputError
from core.graph import Graph
from core.graph.distance import mistakes
from core.graph.equivalence import cpdag, extend, require_consistent
from core.graph.meek import Pdag
from core.graph.projection import ancestral_graph
from core.graph.separation import Admg
from core.simulation import LinearModel
from tests import oracles
from tests.notation import graph


def arrows(dag):
    return frozenset((a, b) for a, _, b in dag.edges)


def test_equal_graphs_are_equal_however_they_are_written():
    assert graph("B -- A, C <-> A", "ABC") == graph("A <-> C, A -- B, A -- B", "ABC")


@given(oracles.dags())
def test_a_cpdag_directs_what_all_equivalent_dags_share(dag):
    fixed = {(a, b) for ends, b in oracles.v_structures(arrows(dag)) for a in ends}
    pattern = Graph.of((a, "->" if (a, b) in fixed else "--", b) for a, b in arrows(dag))
    assert cpdag(dag) == oracles.common_graph(dag.nodes, oracles.consistent_dags(pattern))


@given(oracles.open_graphs())
def test_propagation_finds_all_that_an_answer_implies(problem):
    state, _, _ = problem
    dags = oracles.consistent_dags(state)
    for a, b in Pdag.of(state).lines():
        left = [dag for dag in dags if (state.nodes[a], state.nodes[b]) in dag]
        after = Pdag.of(state).after((a, b)).to_graph(state)
        assert after == oracles.common_graph(state.nodes, left)


@given(oracles.dags(), st.randoms())
def test_an_extension_is_found_exactly_when_one_exists(dag, random):
    partial = Graph.of(((a, random.choice(["->", "--"]), b) for a, _, b in dag.edges), dag.nodes)
    dags = oracles.consistent_dags(partial)
    extension, repairs = extend(partial)
    assert (not repairs) == bool(dags)
    assert repairs or arrows(extension) in dags


@pytest.mark.parametrize(
    ("edges", "named"),
    [
        ("A -> B, B -> C, C -> A, C -> D", "cycle: A -> B, B -> C and C -> A"),
        ("A -- B, B -- C, C -- D, D -- A", "No DAG is consistent"),
        ("A o-> B, B -> C", "circle marks.*A o-> B"),
    ],
)
def test_an_unusable_graph_is_refused_with_its_edges_named(edges, named):
    with pytest.raises(InputError, match=named):
        require_consistent(graph(edges))


@given(oracles.dags(), st.randoms())
def test_walks_agree_with_d_separation(dag, random):
    x, y, *rest = random.sample(dag.nodes, len(dag.nodes))
    given = {name for name in rest if random.random() < 0.4}
    separated = nx.is_d_separator(oracles.digraph(dag.nodes, arrows(dag)), x, y, given)
    whole, blocking = Admg.of(dag), dag.bits(given)
    assert (y in dag.names(whole.connected(dag.bits([x]), blocking))) != separated
    assert any(whole.open_paths(dag.index[x], dag.index[y], blocking)) != separated


@given(oracles.dags())
def test_the_ancestral_graph_links_what_no_measured_set_separates(dag):
    measured = dag.nodes[1:]
    full = oracles.digraph(dag.nodes, arrows(dag))
    result = ancestral_graph(dag, measured)
    for a, b in combinations(measured, 2):
        others = [name for name in measured if name not in (a, b)]
        subsets = (set(s) for size in range(len(others) + 1) for s in combinations(others, size))
        separable = any(nx.is_d_separator(full, a, b, subset) for subset in subsets)
        assert ((a, b) in {edge.pair for edge in result.edges}) != separable
    assert all((mark == "->") == nx.has_path(full, a, b) for a, mark, b in result.edges)
    assert oracles.is_ancestral(result)


def test_simulated_tables_carry_the_stated_effect_and_the_hidden_cause():
    rng = np.random.default_rng(0)
    model = LinearModel.random(graph("A -> B, B -> C, C <-> D"), rng)
    table = model.sample(40_000, rng)
    covariance = np.cov([table[name].values for name in "ABCD"])
    assert covariance[0, 2] / covariance[0, 0] == pytest.approx(
        model.total_effects()[0, 2], abs=0.05
    )
    assert abs(covariance[2, 3]) > 0.2 and abs(covariance[1, 3]) < 0.05


@pytest.mark.parametrize(
    ("found", "expected"),
    [
        ("A -> B, B -> C", (0, 0, 0)),
        ("", (2, 0, 0)),
        ("B -> A, B -- C, A -> C", (0, 1, 1.5)),
        ("A <-> B, B -> C, B <-> C, C <-> D", (0, 0, 1)),
        ("A -> B, C -> D, A <-> D", (1, 2, 0)),
    ],
)
def test_mistakes_are_counted_once_a_pair(found, expected):
    assert mistakes(graph(found), graph("A -> B, B -> C, C <-> D")) == expected
