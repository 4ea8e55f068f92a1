"""The account of a table: gaps, redundant columns, and the features that a table needs."""

import numpy as np
import pytest

from core.errors import InputError
from core.features import Moments, Redundancy, completed, redundancies
from core.features.covariance import fit_normal, observed_shares
from core.tables import Column, Kind, Table

ROWS = 2000


def noise(count, seed=0):
    return np.random.default_rng(seed).normal(size=(count, ROWS))


def test_em_gives_andersons_closed_form_for_one_column_with_gaps():
    x, e = noise(2)
    seen = x < 0.5
    y = np.where(seen, x + e, np.nan)
    slope, intercept = np.polyfit(x[seen], y[seen], 1)
    unexplained = (y - slope * x)[seen].var()
    fit = fit_normal([x, y])
    assert fit.mean[1] == pytest.approx(intercept + slope * x.mean(), abs=0.02)
    expected = [slope * x.var(), unexplained + slope**2 * x.var()]
    np.testing.assert_allclose(fit.covariance[1], expected, rtol=0.02)


def test_weights_count_as_repeated_rows():
    x, y = noise(2)
    y[::3] = np.nan
    times = np.random.default_rng(1).integers(1, 4, ROWS)
    weighted, repeated = (
        fit_normal([x, y], 1.0 * times),
        fit_normal([x.repeat(times), y.repeat(times)]),
    )
    np.testing.assert_allclose(weighted.covariance, repeated.covariance, atol=0.01)


def test_drawn_values_keep_the_covariance_and_leave_the_observed_alone():
    x, e = noise(2)
    y = np.where(x < 0.5, x + e, np.nan)
    _, filled = completed([Column("x", x), Column("y", y)], np.random.default_rng(1))
    np.testing.assert_equal(filled[x < 0.5, 0], y[x < 0.5])
    np.testing.assert_allclose(np.cov(x, filled[:, 0]), np.cov(x, x + e), atol=0.15)


def test_a_flag_of_being_measured_holds_no_information_on_the_measurement():
    x, y = noise(2)
    lost = np.arange(ROWS) % 4 == 0
    shares = observed_shares([x, np.where(lost, np.nan, y), 1.0 * lost])
    assert shares[0, 1] == pytest.approx(0.75, abs=0.03) and shares[1, 2] < 0.001


def test_of_each_group_the_gappiest_or_last_column_goes_unless_it_is_spared():
    a, b = noise(2)
    region = np.random.default_rng(0).integers(3, size=ROWS)
    flags = (Column(name, 1.0 * (region == k), Kind.BINARY) for k, name in enumerate("pqr"))
    change = Column("change", np.where(a > 1, np.nan, b - a))
    table = Table((change, Column("a", a), Column("b", b), *flags))
    assert redundancies(table) == (Redundancy("change", ("a", "b")), Redundancy("r", ("p", "q")))
    assert [each.name for each in redundancies(table, ["change", "r"])] == ["b", "q"]


def test_columns_that_agree_only_in_the_complete_rows_are_not_redundant():
    a, b, c = noise(3)
    table = Table.of({"a": a, "b": np.where(c > 0, a, b), "c": np.where(c > 0, c, np.nan)})
    assert redundancies(table) == ()


def test_a_linear_table_needs_one_feature_a_column():
    a, b, c = noise(3)
    table = Table.of({"a": a, "b": a + b, "c": a + b + c})
    assert Moments.of(table).correlation.shape == (3, 3)


def test_a_category_whose_order_is_hidden_gets_that_order_as_its_one_score():
    a, b = noise(2)
    rank = np.random.default_rng(1).integers(5, size=ROWS)
    shuffled = Column("region", np.array([3.0, 0, 4, 1, 2])[rank], Kind.CATEGORICAL)
    moments = Moments.of(Table((Column("a", a + rank), Column("b", b - rank), shuffled)))
    assert moments.layout.widths.tolist() == [1, 1, 1]
    expected = np.corrcoef(a + rank, rank)[0, 1]
    assert abs(moments.correlation[0, 2]) == pytest.approx(expected, abs=0.005)


def test_a_long_table_is_screened_on_rows_of_every_arm():
    arm = np.arange(20_000) % 4
    a, b = np.random.default_rng(0).normal(size=(2, len(arm)))
    effects = Column("a", a + (arm == 1)), Column("b", b + (arm == 3))
    table = Table((*effects, Column("group", 1.0 * arm, Kind.CATEGORICAL)))
    assert Moments.of(table).layout.widths.tolist() == [1, 1, 2]


def test_too_few_rows_are_refused():
    with pytest.raises(InputError, match="4 rows, which is too few for 3"):
        Moments.of(Table.of(dict(zip("abc", noise(3)[:, :4], strict=True))))
