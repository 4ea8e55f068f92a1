"""Dates, detection limits and units: cells that are numbers without looking like them."""

from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from app.study import file, schema
from app.study.opening import open_table
from core.effects.options import parse_value
from core.errors import InputError
from core.tables import Kind, LeftOut, Limit

HERE = Path(__file__).parent
DAYS = pd.date_range("2023-11-20", periods=300)
AMOUNTS = np.random.default_rng(0).uniform(0.1, 9, 300).round(2)


@pytest.fixture
def opened(tmp_path):
    def opened(cells, suffix=".csv"):
        frame = pd.DataFrame({"v": cells, "y": np.arange(len(cells)) / 7})
        write = frame.to_csv if suffix == ".csv" else frame.to_excel
        write(path := tmp_path / f"table{suffix}", index=False)
        return open_table(path)

    return opened


def since_1970(*parts):
    return (date(*parts) - date(1970, 1, 1)).days


@pytest.mark.parametrize(
    "spelling",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%Y%m%dT000000", "%Y-%m-%dT00:00:00Z", "%Y年%m月%d日"),
        *("%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%m/%d/%y 12:00 AM", "%d-%m-%Y 00:00", "%d. %m. %Y"),
        *("%d %B %Y", "%b %d, %Y", "%d-%b-%y", "%d%b%Y", "%A, %B %d, %Y", None),
    ],
)
def test_dates_in_any_spelling_are_days_when_used(opened, spelling):
    study = opened(DAYS.strftime(spelling)) if spelling else opened(DAYS, ".xlsx")
    assert study.table["v"].left_out is LeftOut.DATES
    column = study.using(["v"]).table["v"]
    assert (column.kind, column.left_out) == (Kind.CONTINUOUS, LeftOut.NO)
    np.testing.assert_array_equal(column.values, since_1970(2023, 11, 20) + np.arange(300))
    assert column.text(column.values[0]) == "2023-11-20"
    assert parse_value(column, "2023-11-21") == column.values[1]


@pytest.mark.parametrize(
    ("cells", "days"),
    [
        (["31/12/58", "15/01/04"], [since_1970(1958, 12, 31), since_1970(2004, 1, 15)]),
        (["01.02.2024", "01.03.2024"], [since_1970(2024, 2, 1), since_1970(2024, 3, 1)]),
        (["Jan-24", "2024-02", "03/2024"], [since_1970(2024, month, 1) for month in (1, 2, 3)]),
        (["1970-01-02 06:00", "1970-01-02T14:00+02:00"], [1.25, 1.5]),
        (["1970-01-02", "1970-01-03"] * 4 + ["unknown"], [1, 2] * 4 + [np.nan]),
        ([f"{hour}:00 pm" for hour in range(1, 12)], np.arange(13, 24) / 24),
    ],
)
def test_centuries_months_and_times(opened, cells, days):
    np.testing.assert_allclose(opened(cells).table["v"].values, days)


@pytest.mark.parametrize(
    "cells",
    [
        [f"01/{month:02}/2024" for month in range(1, 13)],
        ["25/01/2024", "01/26/2024", "27/01/2024"],
        list(DAYS.strftime("%y-%m-%d")),
    ],
    ids=["either way", "both ways", "the year may be first"],
)
def test_dates_that_can_be_read_in_two_ways_are_refused_by_name(opened, cells):
    study = opened(cells)
    with pytest.raises(InputError, match=r"day, month and year .* year first"):
        study.using(["v"])


@pytest.mark.parametrize(("name", "limit"), [("below_limit", 1.7), ("below_limit_many", 0.8)])
def test_values_below_a_limit_are_kept_and_counted(name, limit):
    cells = pd.read_csv(HERE / f"{name}.csv").iloc[:, -1]
    column = open_table(HERE / f"{name}.csv").table.columns[-1]
    assert column.limits == (Limit(limit, True, cells.str.startswith("<").sum()),)
    assert (column.kind, column.left_out) == (Kind.CONTINUOUS, LeftOut.NO)
    np.testing.assert_array_equal(column.values, cells.str.lstrip("<").astype(float))


def test_limits_in_other_spellings(opened):
    column = opened([*AMOUNTS, "< 0.05", "≤0.05", "<LOD", ">999", "999+", ">=999"]).table["v"]
    expected = Limit(0.05, True, 2), Limit(AMOUNTS.min(), True, 1), Limit(999, False, 3)
    assert (column.limits, column.missing, column.suspects) == (expected, 0, ())


@pytest.mark.parametrize("unit", [" mg", "mg", " µg/L", "g", " °C", " m"])
@pytest.mark.parametrize("every", [1, 3, 150])
def test_a_unit_after_some_numbers_is_read(opened, unit, every):
    study = opened([f"{value}{unit * (k % every == 0)}" for k, value in enumerate(AMOUNTS)])
    np.testing.assert_array_equal(study.table["v"].values, AMOUNTS)
    assert unit.strip() in study.dialect.notes[0]


@pytest.mark.parametrize("other", [" g", ""])
def test_numbers_in_two_units_are_refused_by_name(opened, other):
    study = opened([f"{1000 * v:g} mg" if k % 7 else f"{v}{other}" for k, v in enumerate(AMOUNTS)])
    with pytest.raises(InputError, match="more than one unit"):
        study.using(["v"])


def test_stages_and_bands_stay_categories(opened):
    for levels in ["1", "2", "2b", "3"], ["<1", "1", "2", "3+"], ["1st", "2nd", "3rd"]:
        assert sorted(opened(levels * 9).table["v"].levels) == sorted(levels)


def test_dates_limits_and_reasons_are_saved_with_the_study(opened, tmp_path):
    for cells in DAYS, [*AMOUNTS, "<0.1"]:
        file.save(study := opened(cells), path := tmp_path / "saved.whichway")
        was, now = study.table["v"], file.load(path).table["v"]
        assert (now.dates, now.limits) == (was.dates, was.limits) and now.left_out is was.left_out
    older = schema.Column("v", "continuous", left_out="75% of it is missing")
    assert schema.to_column(older, AMOUNTS).left_out is LeftOut.MANY_GAPS
