"""The fitted model, against tables whose true response to a setting is known."""

from itertools import combinations

import numpy as np
import pytest

from core.effects import Design
from core.formats import bif
from core.graph import Diagram, Graph, Role
from core.identification import Query, identify
from core.identification.estimand import BackDoor, FrontDoor
from core.model.fitted import fit_model
from core.model.network import binned, network
from core.model.structure import Structure
from core.model.what_if import what_if
from core.tables import Column, Kind, Table
from tests.notation import graph

ROWS = 1500


def noise(count, rows=ROWS):
    return np.random.default_rng(1).normal(size=(count, rows))


def responses(table, edges, settings, roles=None, **design):
    model = fit_model(table, {Diagram(graph(edges), roles or {}): 1}, Design(**design), settings)
    return {each.name: each.changes[0] for each in what_if(model, settings)}


def assert_finds(change, true, within):
    low, high = change.interval
    assert low <= true <= high
    assert high - low < 2 * within


def test_a_change_flows_through_a_bend_and_a_category():
    def draw(rows, x=None):
        z, *rest = noise(4, rows)
        x = z + rest[0] if x is None else np.full(rows, x)
        m = 1.0 * (np.abs(x) + rest[1] > 1)
        return {"z": z, "x": x, "m": m, "y": np.exp(0.5 * (m + z + rest[2]))}

    table = Table.of(draw(ROWS)).edited("m", kind=Kind.BINARY)
    found = responses(table, "z -> x, x -> m, m -> y, z -> y", {"x": 2.0})
    usual, changed = draw(200_000), draw(200_000, 2.0)
    assert_finds(found["m"], (changed["m"] - usual["m"]).mean(), 0.07)
    assert_finds(found["y"], (changed["y"] - usual["y"]).mean(), 0.08)
    assert found["y"].before == pytest.approx(table["y"].values.mean())
    assert (found["z"].after, found["z"].interval) == (found["z"].before, (0, 0))
    assert found["x"].after == pytest.approx(2)


def test_a_second_setting_cuts_the_path_through_it():
    a, b, c = noise(3)
    table = Table.of({"a": a, "b": a + b, "c": a + 2 * (a + b) + c})
    found = responses(table, "a -> b, b -> c, a -> c", {"a": 1.0, "b": -1.0})
    assert_finds(found["c"], -1, 0.3)


def test_a_hidden_cause_leaves_a_change_unknown_unless_there_is_a_front_door():
    u, x, m, y = noise(4)
    x = u + x
    m = x + m
    table = Table.of({"x": x, "m": m, "y": 0.5 * m + 2 * u + y})
    hidden = {"u": Role.UNMEASURED}
    door = responses(table, "u -> x, u -> y, x -> m, m -> y", {"x": 1.5}, hidden)
    assert_finds(door["y"], 0.75, 0.2)
    bow = responses(table, "u -> x, u -> y, x -> m, m -> y, x -> y", {"x": 1.5}, hidden)
    assert bow["y"].after is bow["y"].interval is None
    assert_finds(bow["m"], 1.5, 0.2)


def test_no_effect_that_the_criteria_identify_is_called_unknown():
    rng, names, checked = np.random.default_rng(0), "abcde", 0
    for _ in range(150):
        edges = [(a, mark, b) for a, b in combinations(names, 2) for mark in ("->", "<->")]
        chosen = rng.random(len(edges)) < np.resize([0.5, 0.25], len(edges))
        drawn = Graph.of((e for e, kept in zip(edges, chosen, strict=True) if kept), names)
        routes = identify(Diagram(drawn), Query("b", "e")).estimands
        if any(isinstance(route, BackDoor | FrontDoor) for route in routes):
            assert not Structure(drawn).is_confounded("e", ["b"]), drawn
            checked += 1
    assert checked > 30


def test_rows_that_were_chosen_by_an_effect_leave_its_change_unknown():
    drawn = Diagram(graph("x -> y, y -> s, x -> w"), {"s": Role.SELECTED})
    structure = Structure.of(drawn, ["x", "y", "w"])
    assert structure.is_confounded("y", ["x"])
    assert not structure.is_confounded("w", ["x"])


def test_an_open_link_widens_the_interval_to_both_ways():
    x, y = noise(2)
    low, high = responses(Table.of({"x": x, "y": x + y}), "x -- y", {"x": 2.0})["y"].interval
    assert low == 0 and 2 < high < 2.3


def test_gaps_that_depend_on_an_effect_bias_nothing():
    x, m, y, chance = noise(4)
    m = x + m
    y = m + y
    table = Table.of({"x": x, "m": np.where(y + chance > 1, np.nan, m), "y": y})
    found = responses(table, "x -> m, m -> y", {"x": 1.0})["m"]
    assert abs(found.before) < 0.1  # The rows that have it average about -0.55.
    assert_finds(found, 1, 0.2)


def test_a_small_group_with_no_events_proves_nothing():
    rows = np.arange(800)
    table = Table.of({"x": 1.0 * (rows < 40), "y": 1.0 * (rows >= 777)})
    table = table.edited("x", kind=Kind.BINARY).edited("y", kind=Kind.BINARY)
    assert_finds(responses(table, "x -> y", {"x": 1.0})["y"], 0, 0.3)


def test_clusters_widen_the_interval_and_weights_choose_the_population():
    x, shared, y = noise(3)
    group = np.arange(ROWS) % 30
    x = x[group]
    table = Table.of({"x": x, "y": x + shared[group] + y, "g": group, "w": np.exp(x)})
    alone, grouped = (responses(table, "x -> y", {"x": 1.0}, cluster=c)["y"] for c in (None, "g"))
    assert np.ptp(grouped.interval) > 1.5 * np.ptp(alone.interval)
    assert_finds(grouped, 1, 1.2)
    weighted = responses(table, "x -> y", {"x": 1.0}, weights="w")["y"]
    assert weighted.before == pytest.approx(np.average(table["y"].values, weights=np.exp(x)))


def test_the_network_has_the_tables_chances_and_survives_any_name():
    a, b = noise(2)
    name = 'Größe */ "cm" {\n'
    table = Table.of({"table": 1.0 * (a > 0), name: a + b})
    drawn = Graph.of([("table", "->", name)])
    nodes = {node.name: node for node in network(table, drawn, Design())}
    codes = binned(table[name]).values
    counted = [np.bincount(codes[side].astype(int)) / side.sum() for side in (a <= 0, a > 0)]
    np.testing.assert_allclose(nodes[name].chances, counted, atol=0.01)
    text = bif.write(list(nodes.values()), notes := [])
    assert bif.read(text).graph.edges == (("_table", "->", "Groe_cm_"),)
    assert "plain names" in notes[0]


@pytest.mark.parametrize("values", [np.r_[np.zeros(95), 1:6], np.r_[1:6, np.full(95, 9)] * 1e-9])
def test_a_number_with_one_usual_value_still_has_bins(values):
    assert len(binned(Column("v", values)).distinct) > 1
