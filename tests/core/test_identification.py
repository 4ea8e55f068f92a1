from itertools import combinations

import pytest
from hypothesis import given

from core.errors import InputError
from core.identification import Query, identify, possible_adjustments
from core.identification.adjustment import flaw, optimal_set
from tests import oracles
from tests.notation import graph


@given(oracles.open_graphs())
def test_the_verdict_and_the_possible_effects_match_enumeration(problem):
    state, x, y = problem
    dags = oracles.consistent_dags(state)
    effects = set(oracles.effects(state.nodes, dags, x, y).values())
    covariance = oracles.generic_covariance(state.nodes, dags[0])
    found = {
        0 if adjust is None else oracles.slope(state.nodes, covariance, x, y, adjust)
        for adjust in possible_adjustments(state, Query(x, y))
    }
    verdict = identify(state, Query(x, y))
    assert found == effects
    assert verdict.identified == (len(effects) == 1)
    assert verdict.zero == (effects == {0})


@given(oracles.open_graphs())
def test_a_set_is_valid_exactly_when_it_recovers_the_effect(problem):
    state, x, y = problem
    query = Query(x, y)
    verdict = identify(state, query)
    if verdict.identified and not verdict.zero:
        covariance = oracles.generic_covariance(state.nodes, oracles.consistent_dags(state)[0])
        truth = oracles.slope(state.nodes, covariance, x, y, verdict.parents)
        others = [name for name in state.nodes if name not in query]
        for adjust in (s for size in range(len(others) + 1) for s in combinations(others, size)):
            unbiased = oracles.slope(state.nodes, covariance, x, y, adjust) == truth
            assert (not flaw(state, query, adjust)) == unbiased
        assert not flaw(state, query, optimal_set(state, query))


def test_the_exact_test_stops_where_the_published_one_asks_again():
    verdict = identify(graph("A -- C, B -- C, B -- D, C -> D"), Query("D", "A"))
    assert verdict.identified and verdict.zero


def test_a_parent_set_that_no_dag_has_is_not_offered():
    state = graph("A -> B, X -- A, X -- B, A -> Y, B -> Y, X -> Y")
    assert set(possible_adjustments(state, Query("X", "Y"))) == {(), ("A",), ("A", "B")}


def test_the_optimal_set_prefers_causes_of_the_outcome():
    state = graph("I -> X, Z -> X, Z -> Y, X -> M, M -> Y, P -> M")
    assert set(optimal_set(state, Query("X", "Y"))) == {"Z", "P"}


@pytest.mark.parametrize(
    ("edges", "confounded"),
    [
        ("X -> Y, X <-> Y", True),
        ("X -> Y, X <-> Z, Z -> Y", True),
        ("X -> Y, X <-> Z, Z <-> Y", False),
        ("X -> Y, Z -> X, Z <-> Y", False),
        ("X -> Y, Z -- X, Z <-> Y", True),
        ("X -> Y, A <-> B, B -> Y", False),
    ],
)
def test_a_hidden_cause_matters_only_on_an_open_back_door(edges, confounded):
    assert identify(graph(edges), Query("X", "Y")).confounded == confounded


def test_a_misspelt_variable_gets_its_near_match():
    with pytest.raises(InputError, match='Did you mean "weight"'):
        identify(graph("weight -> mpg"), Query("Weigth", "mpg"))
