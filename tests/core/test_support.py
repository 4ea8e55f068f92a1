import numpy as np
import pytest

from core.discovery.support import Judge
from core.tables import Table
from tests.notation import graph


@pytest.fixture(scope="module")
def numbers():
    """y is a bent function of a and b, `echo` is another, and c has a faint effect on y."""
    a, b, c, idle, *noise = np.random.default_rng(0).normal(size=(6, 1500))
    signal = np.tanh(2 * a) + 0.5 * np.tanh(a) * np.tanh(b) + np.abs(b)
    y, echo = signal + 0.07 * c + 0.2 * noise[0], signal + 0.2 * noise[1]
    return {"a": a, "b": b, "c": c, "idle": idle, "y": y, "echo": echo}


def test_true_causes_are_needed_and_a_stand_in_is_not(numbers):
    explained, needs = Judge.of(Table.of(numbers)).support("y", ["a", "b", "echo", "idle"])
    assert explained > 0.9
    assert min(needs["a"], needs["b"]) > 10 > 2.5 > max(needs["echo"], needs["idle"])


def test_a_faint_cause_is_missed_before_a_closely_correlated_one(numbers):
    judge, learned = Judge.of(Table.of(numbers)), graph("a -> y, b -> y", numbers)
    assert next(iter(judge.missed("y", learned, numbers))) == "c"
    assert list(judge.missed("y", learned, ["a", "idle"])) == ["idle"]


def test_the_order_of_the_rows_and_columns_does_not_matter(numbers):
    long = {name: np.r_[values, values + 0.01, values * 1.01] for name, values in numbers.items()}
    turned = {name: long[name][::-1] for name in reversed(long)}
    first, second = (Judge.of(Table.of(each)).support("y", "abc") for each in (long, turned))
    assert first.needs == pytest.approx(second.needs)
