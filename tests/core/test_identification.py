from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import InputError
from core.graph import Diagram, Edge, Graph, Mark, Role
from core.identification import Query, flaw, identify, possible_estimands
from core.identification.estimand import BackDoor, NoEffect, Rationale
from core.identification.obstacles import (
    Confounding,
    Forbidden,
    InvisibleArrow,
    NotMeasured,
    OpenEdges,
    SelectionBias,
)
from tests import linear_models, oracles
from tests.linear_models import diagram, having, subsets, valid_sets

XY = Query("X", "Y")


def back_doors(verdict):
    return {e.rationale: set(e.adjust) for e in verdict.estimands if isinstance(e, BackDoor)}


@given(oracles.open_graphs())
def test_the_verdict_and_the_possible_effects_match_enumeration(problem):
    state, x, y = problem
    dags = oracles.consistent_dags(state)
    effects = set(oracles.effects(state.nodes, dags, x, y).values())
    covariance = oracles.generic_covariance(state.nodes, dags[0])
    found = {
        0 if each == NoEffect() else oracles.slope(state.nodes, covariance, x, y, each.adjust)
        for each in possible_estimands(Diagram(state), Query(x, y))
    }
    verdict = identify(Diagram(state), Query(x, y))
    assert found == effects
    assert verdict.identified == (len(effects) == 1)
    assert verdict.zero == (effects == {0})


@settings(max_examples=150)
@given(linear_models.diagrams())
def test_a_set_is_valid_exactly_when_it_recovers_the_effect(problem):
    drawn, query = problem
    valid = valid_sets(drawn, query)
    others = [name for name in having(drawn, Role.MEASURED) if name not in query]
    assert {each for each in subsets(others) if not flaw(drawn, query, each)} == valid
    offered = back_doors(identify(drawn, query)).values()
    assert bool(offered) == bool(valid)
    assert all(adjust in valid for adjust in offered)


@settings(max_examples=150)
@given(linear_models.diagrams())
def test_measuring_what_the_obstacle_names_is_enough_and_all_of_it_is_needed(problem):
    drawn, query = problem
    obstacle = identify(drawn, query).obstacle
    if isinstance(obstacle, Confounding):
        nodes = obstacle.path.nodes
        assert (nodes[0], nodes[-1]) == query and len(set(nodes)) == len(nodes)
        assert set(obstacle.path.edges) <= set(drawn.graph.edges)
        for part in subsets(obstacle.measure):
            roles = {**drawn.roles, **dict.fromkeys(part, Role.MEASURED)}
            is_all = bool(part) and len(part) == len(obstacle.measure)
            assert bool(valid_sets(replace(drawn, roles=roles), query)) == is_all


@settings(max_examples=150)
@given(oracles.open_graphs(most=5), st.randoms(use_true_random=True))
def test_with_open_edges_and_hidden_causes_a_set_must_be_valid_in_every_dag(problem, random):
    state, *ends = problem
    query, hidden = Query(*ends), random.sample(state.nodes, 2)
    # Between linked nodes, a hidden cause leaves the consistent DAGs as they were.
    if tuple(sorted(hidden)) not in {edge.pair for edge in state.edges}:
        return
    confounded = Edge(hidden[0], Mark.BIDIRECTED, hidden[1])
    drawn = Diagram(Graph.of([*state.edges, confounded], state.nodes))
    dags = [
        Diagram(Graph.of([*((a, "->", b) for a, b in dag), confounded], state.nodes))
        for dag in oracles.consistent_dags(state)
    ]
    valid = set.intersection(*(valid_sets(dag, query) for dag in dags))
    verdict = identify(drawn, query)
    if not verdict.zero:
        others = [name for name in state.nodes if name not in query]
        assert {each for each in subsets(others) if not flaw(drawn, query, each)} == valid
        assert bool(back_doors(verdict)) == bool(valid)


def test_the_exact_test_stops_where_the_published_one_asks_again():
    verdict = identify(diagram("A -- C, B -- C, B -- D, C -> D"), Query("D", "A"))
    assert verdict.identified and verdict.zero


def test_a_parent_set_that_no_dag_has_is_not_offered():
    state = diagram("A -> B, X -- A, X -- B, A -> Y, B -> Y, X -> Y")
    assert {each.adjust for each in possible_estimands(state, XY)} == {(), ("A",), ("A", "B")}


def test_the_optimal_set_prefers_causes_of_the_outcome():
    verdict = identify(diagram("I -> X, Z -> X, Z -> Y, X -> M, M -> Y, P -> M"), XY)
    assert back_doors(verdict) == {Rationale.PARENTS: {"I", "Z"}, Rationale.OPTIMAL: {"Z", "P"}}


def test_a_measured_variable_further_along_the_path_stands_in_for_a_hidden_cause():
    drawn = diagram("U -> X, U -> W, W -> M, X -> M, M -> Y", unmeasured="U")
    assert back_doors(identify(drawn, XY)) == {Rationale.OPTIMAL: {"W"}}
    assert flaw(drawn, XY, ["U"]) == NotMeasured(("U",))
    assert flaw(drawn, XY, ["W", "M"]) == Forbidden(("M",))
    assert str(flaw(drawn, XY, []).path) == "X <- U -> W -> M -> Y"


@pytest.mark.parametrize(
    ("edges", "path"), [("X -> Y, X -> S, Y -> S", "X -> S <- Y"), ("X -> Y, Y -> S", "None")]
)
def test_choosing_rows_by_the_outcome_is_the_obstacle(edges, path):
    obstacle = identify(diagram(edges, selected="S"), XY).obstacle
    assert isinstance(obstacle, SelectionBias)
    assert (obstacle.selected, str(obstacle.path)) == (("S",), path)


@pytest.mark.parametrize(
    ("edges", "visible"),
    [
        ("X -> Y", False),
        ("Z -> X, X -> Y", True),
        ("Z -> X, Z -> Y, X -> Y", False),
        ("W -> Z, Z <-> X, Z -> Y, X -> Y", True),
    ],
)
def test_an_ancestral_graph_identifies_only_through_visible_arrows(edges, visible):
    verdict = identify(diagram(edges, ancestral=True), XY)
    assert verdict.identified == visible
    assert visible or verdict.obstacle == InvisibleArrow(Edge("X", Mark.DIRECTED, "Y"))


@pytest.mark.parametrize("edges", ["X -- Y", "Y -> X", "X -> Y, X <-> Y", "Z -> X, Z -> Y"])
def test_a_randomised_cause_needs_no_adjustment(edges):
    verdict = identify(diagram(edges, randomised="X"), XY)
    assert verdict.estimands == (BackDoor((), Rationale.RANDOMISED),)


def test_an_edge_that_decides_whether_a_hidden_cause_matters_is_asked_about():
    drawn = diagram("X -> Y, Z -- X, Z <-> Y")
    assert identify(drawn, XY).blocking_paths == (("X", "Z"),)
    assert flaw(drawn, XY, ["Z"]) == OpenEdges((("X", "Z"),))
    assert {each.adjust for each in possible_estimands(drawn, XY)} == {(), ("Z",)}


def test_open_edges_beside_many_hidden_causes_are_asked_about_and_not_enumerated():
    edges = ", ".join(f"A{k} -- B{k}, A{k} -> X, B{k} <-> Y" for k in range(40))
    drawn = diagram(f"X -> Y, {edges}")
    assert len(identify(drawn, XY).blocking_paths) == 40
    assert list(possible_estimands(drawn, XY)) == [None]


def test_a_way_without_an_estimand_is_among_the_possible_ones():
    assert set(possible_estimands(diagram("X -- Y, X <-> Y"), XY)) == {None, NoEffect()}


def test_a_misspelt_variable_gets_its_near_match():
    with pytest.raises(InputError, match='Did you mean "weight"'):
        identify(diagram("weight -> mpg"), Query("Weigth", "mpg"))
