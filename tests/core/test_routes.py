from itertools import islice

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings

from core.graph import Role
from core.identification import Query, identify
from core.identification.estimand import FrontDoor, Instrument
from core.identification.obstacles import Confounding, Forbidden, Unrelated
from core.identification.routes import (
    all_instruments,
    biasing_paths,
    front_doors,
    minimal_sets,
    optimal_set,
    possible_instruments,
)
from core.identification.validity import instrument_flaw
from tests import linear_models, oracles
from tests.linear_models import GenericModel, diagram, having, subsets, valid_sets

XY = Query("X", "Y")


def measured(drawn, query):
    return [name for name in having(drawn, Role.MEASURED) if name not in query]


def smallest(sets):
    return {each for each in sets if not any(other < each for other in sets)}


@settings(max_examples=200)
@given(linear_models.diagrams())
def test_the_minimal_sets_are_those_of_brute_force(problem):
    found = [frozenset(each) for each in minimal_sets(*problem)]
    assert len(found) == len(set(found))
    assert set(found) == smallest(valid_sets(*problem))


@given(linear_models.diagrams(selection=False))
def test_no_valid_set_of_ancestors_gives_less_variance_than_the_optimal_one(problem):
    drawn, (x, y) = problem
    model = GenericModel(drawn.graph)
    ancestors = nx.ancestors(oracles.digraph(model.nodes, model.arrows), y)

    def variance(adjust):
        return model.partial(y, y, [x, *adjust]) / model.partial(x, x, adjust)

    rivals = [variance(each) for each in valid_sets(*problem) if each <= ancestors]
    if rivals:
        assert variance(optimal_set(*problem)) == pytest.approx(min(rivals))


@settings(max_examples=200)
@given(linear_models.diagrams())
def test_the_instruments_are_those_whose_ratio_gives_the_effect(problem):
    drawn, (x, y) = problem
    model, selected = GenericModel(drawn.graph), having(drawn, Role.SELECTED)
    arrows = oracles.digraph(model.nodes, model.arrows)

    def works(node, covariates):
        pull, push = (model.partial(node, end, [*covariates, *selected]) for end in (x, y))
        return abs(pull) > 1e-9 and abs(push / pull - model.effect(x, y)) < 1e-6

    def can_work(node):
        ancestors = set().union(*(nx.ancestors(arrows, end) for end in (y, node, *selected)))
        others = [name for name in measured(*problem) if name in ancestors - {node}]
        return any(works(node, covariates) for covariates in subsets(others))

    found = all_instruments(*problem)
    assert all(works(each.node, each.given) for each in found)
    assert {each.node for each in found} == set(filter(can_work, measured(*problem)))


@settings(max_examples=200)
@given(linear_models.diagrams(selection=False))
def test_the_front_doors_are_those_of_pearls_criterion(problem):
    drawn, (x, y) = problem
    model = GenericModel(drawn.graph)

    def without_arrows_from(tails):
        return oracles.digraph(model.nodes, [(a, b) for a, b in model.arrows if a not in tails])

    def meets(mediators):
        return (
            not nx.has_path(without_arrows_from(mediators), x, y)
            and nx.is_d_separator(without_arrows_from({x}), {x}, mediators, set())
            and nx.is_d_separator(without_arrows_from(mediators), mediators, {y}, {x})
        )

    found = list(front_doors(*problem))
    plain = {frozenset(each.mediators) for each in found if not each.given}
    assert plain == smallest({each for each in subsets(measured(*problem)) if meets(each)})
    for door in found:
        rest = {m: [x, *door.given, *set(door.mediators) - {m}] for m in door.mediators}
        chained = [model.slope(x, m, door.given) * model.slope(m, y, rest[m]) for m in rest]
        assert np.sum(chained) == pytest.approx(model.effect(x, y), abs=1e-5)


def test_where_no_set_works_the_front_door_and_the_instrument_are_offered():
    drawn = diagram("Z -> X, X -> M, M -> Y, U -> X, U -> Y", unmeasured="U")
    assert identify(drawn, XY).estimands == (FrontDoor(("M",)), Instrument("Z"))


def test_both_detours_take_the_covariates_that_they_need():
    drawn = diagram("Z -> X, X -> M, M -> Y, X <-> Y, W -> Z, W -> M, W -> Y")
    assert identify(drawn, XY).estimands == (FrontDoor(("M",), ("W",)), Instrument("Z", ("W",)))


def test_a_link_to_the_outcome_spoils_an_instrument_until_it_is_ruled_out():
    drawn = diagram("Z -> X, Z -> Y, X -> Y, U -> X, U -> Y, A -> Y, Y -> B", unmeasured="U")
    obstacle = identify(drawn, XY).obstacle
    assert isinstance(obstacle, Confounding)
    assert (str(obstacle.path), obstacle.measure) == ("X <- U -> Y", ("U",))
    assert list(possible_instruments(drawn, XY)) == [Instrument("Z")]
    assert str(instrument_flaw(drawn, XY, Instrument("Z")).path) == "Z -> Y"
    assert instrument_flaw(drawn, XY, Instrument("B")) == Forbidden(("B",))
    assert instrument_flaw(diagram("X -> Y, A -> B"), XY, Instrument("A")) == Unrelated("A")


def test_the_paths_that_a_set_leaves_open_or_opens_are_listed():
    drawn = diagram("X -> Y, A -> X, A -> C, B -> C, B -> Y, C -> X, C -> Y, X <-> Y")

    def paths(*adjust):
        return {str(path) for path in biasing_paths(drawn, XY, adjust)}

    assert paths("C") == {"X <-> Y", "X <- A -> C <- B -> Y"}
    assert paths() == {"X <-> Y", "X <- C -> Y", "X <- A -> C -> Y", "X <- C <- B -> Y"}


def test_the_first_of_a_trillion_minimal_sets_come_at_once():
    ladder = ", ".join(f"A{k} -> X, A{k} -> B{k}, B{k} -> Y" for k in range(40))
    first = list(islice(minimal_sets(diagram(f"X -> Y, {ladder}"), XY), 10))
    assert len(set(first)) == 10 and {len(each) for each in first} == {40}
