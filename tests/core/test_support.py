from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from core.discovery import discover
from core.discovery.support import Judge
from core.interview.evidence import ArrowEvidence
from core.knowledge.constraints import Knowledge, Tier
from core.tables import Column, Kind, Table
from tests.notation import graph


@pytest.fixture(scope="module")
def numbers():
    """y is a bent function of a and b, `echo` is another, and c has a faint effect on y."""
    a, b, c, idle, *noise = np.random.default_rng(0).normal(size=(6, 1500))
    signal = np.tanh(2 * a) + 0.5 * np.tanh(a) * np.tanh(b) + np.abs(b)
    y, echo = signal + 0.07 * c + 0.2 * noise[0], signal + 0.2 * noise[1]
    return {"a": a, "b": b, "c": c, "idle": idle, "y": y, "echo": echo}


def test_true_causes_are_needed_and_a_stand_in_is_not(numbers):
    explained, needs, bent = Judge.of(Table.of(numbers)).support("y", ["a", "b", "echo", "idle"])
    assert explained > 0.9 and bent > 5
    assert min(needs["a"], needs["b"]) > 10 > 2.5 > max(needs["echo"], needs["idle"])


def test_a_faint_cause_is_likelier_than_a_correlated_bystander(numbers):
    numbers = numbers | {"echo": numbers["a"] + numbers["idle"][::-1]}
    judge, learned = Judge.of(Table.of(numbers)), graph("a -> y, b -> y", numbers)
    names = ["idle", "echo", "c", "a"]
    chances = ArrowEvidence(judge, learned, Knowledge(), ()).chances("y", names)
    assert sorted(names, key=chances.get) == names


def test_the_order_of_the_rows_and_columns_does_not_matter(numbers):
    long = {name: np.r_[values, values + 0.01, values * 1.01] for name, values in numbers.items()}
    turned = {name: long[name][::-1] for name in reversed(long)}
    first, second = (Judge.of(Table.of(each)).support("y", "abc") for each in (long, turned))
    assert first.needs == pytest.approx(second.needs)


def test_leaving_a_cause_out_is_the_same_as_fitting_each_row_without_it():
    a, b, noise = np.random.default_rng(0).normal(size=(3, 60))
    a, b = 1.0 * (a > 0), 1.0 * (b > 0)
    columns = Column("a", a, Kind.BINARY), Column("b", b, Kind.BINARY), Column("y", a + noise)
    y = (a + noise) / np.std(a + noise)

    def losses(*terms):
        x, kept = np.c_[np.ones(60), *terms], ~np.eye(60, dtype=bool)
        fits = np.array([np.linalg.lstsq(x[rows], y[rows])[0] for rows in kept])
        return (y - (x * fits).sum(axis=1)) ** 2

    judge, gain = Judge.of(Table(columns)), losses() - losses(a)
    z = gain.sum() / np.sqrt(60 * gain.var() + 8 * losses(a).mean() ** 2)
    assert judge.support("y", "a").explained == pytest.approx(1 - losses(a).mean(), abs=1e-3)
    assert judge.support("y", "a").needs["a"] == pytest.approx(z, abs=1e-3)
    assert judge.gains("y", "")["a"] == pytest.approx(z, abs=0.05)


@pytest.fixture(scope="module")
def patched():
    """Each of four readings is a close, bent function of two settings, and the order is known."""
    rng = np.random.default_rng(0)
    a, b = rng.uniform(size=(2, 800))
    readings = {
        f"r{k}": a**2 / (a**2 + half) - np.sqrt(b + half) + 0.03 * rng.normal(size=800)
        for k, half in enumerate([0.05, 0.1, 0.15, 0.2])
    }
    table = Table.of({"a": a, "b": b, **readings})
    return table, Knowledge(tuple(Tier((name,)) for name in table.names))


def test_links_that_patch_a_bend_are_dropped_and_remembered(patched):
    table, knowledge = patched
    found = discover(table, knowledge)
    assert {edge.pair for edge in found.graph.edges} == set(product("ab", table.names[2:]))
    assert found.remarks.dropped
    assert set(found.remarks.dropped) == {(a, b) for a, _, b in found.searched.edges if a[0] == "r"}


def test_a_required_arrow_is_kept_and_a_forbidden_one_does_not_return(patched):
    table, knowledge = patched
    knowledge = replace(knowledge, required=(("r0", "r3"),), forbidden=(("a", "r2"),))
    found = discover(table, knowledge, earlier=discover(*patched).searched)
    links = {edge.pair for edge in found.graph.edges}
    assert ("r0", "r3") in links and ("a", "r2") not in links


def test_a_faint_link_beside_a_strong_straight_one_is_kept():
    a, b, noise = np.random.default_rng(0).normal(size=(3, 500))
    found = discover(Table.of({"a": a, "b": b, "y": 5 * a + 0.2 * b + noise}), Knowledge())
    assert found.graph.edges == graph("a -> y, b -> y").edges
