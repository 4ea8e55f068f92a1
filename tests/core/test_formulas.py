from dataclasses import replace

import numpy as np
import pytest

from core.discovery import discover
from core.discovery.computed import possible_results
from core.features.formulas import Formula, Operation, formulas
from core.knowledge.constraints import Knowledge, Tier
from core.knowledge.orientation import orient
from core.tables import Column, Kind, Table
from tests.notation import graph

ROWS = 600
_A, _B, _C, NOISE, OTHER = np.random.default_rng(0).normal(size=(5, ROWS))
A, B, C = (75 + 12 * _A).round(1), (1.7 + 0.03 * _A + 0.08 * _B).round(2), np.exp(2 + _C).round(2)


def table_of(**numbers):
    columns = (Column(name, 1.0 * values) for name, values in numbers.items())
    return Table(
        tuple(replace(c, kind=Kind.BINARY) if len(c.distinct) == 2 else c for c in columns)
    )


@pytest.mark.parametrize(
    ("values", "columns", "operation"),
    [
        (A - C, "acz", Operation.SUM),
        (((A + C) / 2).round(), "acz", Operation.SUM),
        (np.where(NOISE > 1, np.nan, 2.2 * A).round(1), "az", Operation.SUM),
        ((A / B**2).round(1), "abz", Operation.PRODUCT),
        (-A * C, "acz", Operation.PRODUCT),
        (C**2, "cz", Operation.PRODUCT),
        (np.log10(C).round(3), "cz", Operation.LOGARITHM),
        (np.log1p(C), "cz", Operation.LOGARITHM),
        (C > 20, "cz", Operation.THRESHOLD),
        ((A > 60) & (A < 90), "az", Operation.THRESHOLD),
        (np.digitize(A, [65, 75, 90]), "az", Operation.THRESHOLD),
    ],
)
def test_a_formula_is_found_through_rounding_and_gaps(values, columns, operation):
    assert formulas(table_of(a=A, b=B, c=C, z=values)) == (Formula(tuple(columns), operation),)


@pytest.mark.parametrize(
    "more",
    [
        {"close": A + C + 0.5 * NOISE},
        {"nearly": A + NOISE > 75},
        {"rare": A.max() == A},
        {"kind": NOISE > 0, "size": 50 * (NOISE > 0) + OTHER},
        {"smokes": NOISE > 0, "cigarettes": (20 * NOISE).clip(min=0)},
        {f"is {k}": np.arange(ROWS) % 3 == k for k in range(3)},
    ],
)
def test_a_close_relation_is_no_formula(more):
    assert formulas(table_of(a=A, b=B, c=C, **more)) == ()


def test_knowledge_narrows_down_which_was_computed():
    tie = Formula(("a", "b", "c"), Operation.SUM)
    assert possible_results(tie, Knowledge()) == ("a", "b", "c")
    assert possible_results(tie, Knowledge(before=(("a", "b"),))) == ("b", "c")
    assert possible_results(tie, Knowledge(required=(("b", "a"), ("c", "a")))) == ("a",)
    assert possible_results(tie, Knowledge(required=(("a", "x"), ("x", "b")))) == ("b", "c")
    assert possible_results(tie, Knowledge((Tier(tie.columns, closed=True),))) == ()


@pytest.mark.parametrize("computed", [A + 2 * C, (A * C).round(1)])
@pytest.mark.parametrize(
    "knowledge",
    [Knowledge(required=(("a", "z"), ("c", "z"))), Knowledge(before=(("a", "z"), ("c", "z")))],
)
def test_a_computed_column_has_its_formulas_arrows_and_its_own_effects(computed, knowledge):
    table = table_of(z=computed, y=computed / computed.std() + NOISE, b=B, a=A, c=C)
    found = discover(table, knowledge)
    assert not found.redundant
    assert (
        orient(found.graph, knowledge).graph.edges == graph("a -- b, a -> z, c -> z, z -> y").edges
    )


def test_a_column_that_came_earlier_is_never_the_one_set_aside():
    table = table_of(change=C, after=A + C, before=A)
    assert [each.name for each in discover(table, Knowledge()).redundant] == ["before"]
    told = Knowledge(before=(("before", "after"),))
    assert [each.name for each in discover(table, told).redundant] == ["after"]
