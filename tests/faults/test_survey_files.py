"""Tables as survey tools, registries and statistics packages export them."""

import gzip
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from core.errors import InputError
from core.tables import Kind
from core.tables.codes import with_codes
from core.tables.layout import Dialect
from core.tables.reading import read_table
from core.tables.sheets import read_rows

HERE = Path(__file__).parent
ROWS = 300


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def read(tmp_path):
    def read(content, above="", **dialect):
        text = pd.DataFrame(content).to_csv(index=False, header=not above)
        (path := tmp_path / "table.csv").write_text(above + text, "utf-8")
        return read_table(path, Dialect(**dialect))[0]

    return read


def texts(column):
    return [column.text(value) for value in column.values]


def test_a_rare_code_is_in_doubt(read, rng):
    table = read_table(HERE / "rare_codes.csv")[0]
    assert [column.suspects for column in table.columns] == [(), (9,), (77,), ()]
    for low, high, code in (1, 5, 9), (1, 5, -1), (0, 1, 99), (18, 80, 99), (0, 20, -9):
        assert read({"v": [code, *rng.integers(low, high + 1, 600)]})["v"].suspects == (code,)


def test_a_code_of_one_column_is_in_doubt_in_the_others(read, rng):
    columns = {
        "smokes": rng.choice([0, 1, 9], ROWS),
        "iq": [-9, -4, -4, *rng.integers(55, 145, ROWS - 3)],
        "grade": rng.integers(1, 10, ROWS),
        "children": rng.choice([-4, -2, -1, 0, 1, 2, 3], ROWS),
        "age": rng.integers(0, 90, ROWS),
    }
    table = read(columns)
    assert [c.suspects for c in table.columns] == [(), (), (9,), (-4, -2, -1), ()]
    assert not read(columns, not_missing=("grade=9",))["grade"].suspects
    assert not read({"grade": columns["grade"], "age": columns["age"]})["grade"].suspects


def test_negative_codes_that_adjoin_incomes_are_in_doubt(read, rng):
    incomes = {"v": [-4, -4, -2, -1, 0, 0, *rng.integers(40_000, size=ROWS)]}
    assert read(incomes)["v"].suspects == (-4, -2, -1)
    assert read(incomes, missing=("-4",))["v"].suspects == (-2, -1)


@pytest.mark.parametrize("numbered", ["1,2,3,4", "(1),(2),(3),(4)"])
def test_a_row_that_numbers_the_columns_is_no_data(tmp_path, numbered):
    rows = [f"{'ab'[k % 2]},{40 + k},{k / 7:.2f},{k % 5}" for k in range(30)]
    (path := tmp_path / "t.csv").write_text("\n".join(["arm,age,dose,grade", numbered, *rows]))
    table = read_table(path)[0]
    assert (table.rows, table["arm"].levels, table["age"].description) == (30, ("a", "b"), "")


def test_a_first_respondent_who_happens_to_count_up_is_kept(tmp_path):
    rows = [f"{k + 1},{(k + 1) % 5 + 1},{(k + 2) % 5 + 1},{(k + 3) % 5 + 1}" for k in range(30)]
    (path := tmp_path / "t.csv").write_text("\n".join(["id,q1,q2,q3", *rows]))
    assert rows[0] == "1,2,3,4" and read_table(path)[0].rows == 30


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_further_header_rows_are_descriptions(tmp_path, suffix):
    path = HERE / "survey_export.csv"
    expected = pd.read_csv(path, skiprows=[1, 2])
    if suffix == ".xlsx":
        pd.read_csv(path).to_excel(path := tmp_path / "export.xlsx", index=False)
    table = read_table(path)[0]
    assert list(table["Q1"].values) == list(expected["Q1"])
    assert (table["Q1"].description, table["Progress"].description) == ("How old are you?", "")
    assert (table["Q2"].levels, table["StartDate"].dates) == (("No", "Yes"), True)
    assert table["Q3"].ordered and table["Q3"].levels[1:3] == (
        "Somewhat dissatisfied",
        "Neither satisfied nor dissatisfied",
    )


@pytest.mark.parametrize("options", [2, 6])
def test_a_question_over_its_tick_boxes(read, rng, options):
    fruits = ["Apples", "Pears", "Figs", "Plums", "Dates", "Limes"][:options]
    answers = {
        "id": rng.permutation(ROWS) + 5000,
        "smokes": rng.choice(["No", "Yes"], ROWS),
        **{fruit: rng.choice([fruit, ""], ROWS) for fruit in fruits},
        "sex": rng.choice(["Female", "Male"], ROWS),
    }
    above = f"ID,Smoker?,You eat{',' * options}Sex\n,Response,{','.join(fruits)},Response\n"
    table = read(answers, above)
    assert table.names == ("ID", "Smoker?", *(f"You eat: {fruit}" for fruit in fruits), "Sex")
    assert texts(table["Smoker?"]) == list(answers["smokes"])
    assert list(table["You eat: Pears"].values) == list(answers["Pears"] == "Pears")
    assert not any(column.description for column in table.columns)


def test_tick_boxes_are_no_or_yes_and_a_constant_with_gaps_is_not(read, rng):
    marks = {"a": "X", "y": None, "b": "1", "c": "1", "z": None, "site": "Oslo"}
    cells = {k: rng.choice([v, ""], ROWS) if v else rng.random(ROWS) for k, v in marks.items()}
    table = read(cells | {"d": rng.choice(["Checked", "Unchecked"], ROWS)})
    for name in "abc":
        assert texts(table[name]) == ["yes" if cell else "no" for cell in cells[name]]
    assert table["site"].left_out and table["d"].levels == ("Unchecked", "Checked")


@pytest.mark.parametrize("first", [["<0.1", "<0.2", "a", "b"], ["", "", "rare", "b"]])
def test_an_unusual_first_row_is_still_data(read, rng, first):
    columns = [*rng.random((2, ROWS)).round(3), *rng.choice(["a", "b"], (2, ROWS))]
    cells = {name: [top, *rest] for name, top, rest in zip("pqrs", first, columns, strict=True)}
    assert read(cells).rows == ROWS + 1


@pytest.mark.parametrize(
    "scale",
    [
        "Strongly disagree; Disagree; Somewhat disagree; Neutral; Somewhat agree; Agree",
        "Completely disagree; Tend to disagree; Neither agree nor disagree; Totally agree",
        "Disagree; Undecided; Agree",
        "Very dissatisfied; Dissatisfied; Slightly dissatisfied",
        "Extremely unlikely; Somewhat unlikely; Somewhat likely; Extremely likely",
        "Not at all important; Not very important; Moderately important; Very important",
        "Very difficult; Difficult; Neither easy nor difficult; Easy",
        "Never; Sometimes; About half the time; Most of the time; Always",
        "Never; Less than once a month; Monthly; 2-3 times a month; Once a week; Every day",
        "Never; Yearly; Weekly; A few times a week; Almost daily; Daily; Several times a day",
        "1 - Not at all; 2; 3; 10 - Very",
        "1 = Poor; 2 = Fair; 3 = Good",
        "$0 - $24,999; $25,000 - $99,999; $100,000 - $1,499,999; $1,500,000+",
    ],
)
def test_a_scale_has_its_order(read, rng, scale):
    levels = scale.split("; ")
    column = read({"v": rng.choice(levels, ROWS), "y": rng.random(ROWS)})["v"]
    assert (list(column.levels), column.ordered) == (levels, True)


@pytest.mark.parametrize(
    "levels", ["Employed; Not employed; Unemployed", "1 = Oslo; 2 = Bern; 3 = Rome"]
)
def test_a_list_has_no_order(read, rng, levels):
    assert not read({"v": rng.choice(levels.split("; "), ROWS), "y": rng.random(ROWS)})["v"].ordered


def test_a_scale_gains_its_order_once_dont_know_is_missing(read, rng):
    table = read({"v": rng.choice(["low", "medium", "high", "pass"], ROWS), "y": rng.random(ROWS)})
    column = with_codes(table, ["v=pass"])["v"]
    assert (column.levels, column.ordered) == (("low", "medium", "high"), True)


@pytest.mark.parametrize(
    "layout", ["as saved", "shuffled visits", "id once", "baseline is a visit"]
)
def test_a_baseline_row_fills_its_visits(read, layout):
    saved = pd.read_csv(HERE / "repeating.csv")
    baselines, visits = saved[saved["score"].isna()], saved[saved["score"].notna()]
    if layout == "shuffled visits":
        saved = pd.concat([baselines, visits := visits.sample(frac=1, random_state=0)])
    arms = visits["record_id"].map(baselines.set_index("record_id")["arm"])
    if layout == "id once":
        saved["record_id"] = saved["record_id"].mask(saved["record_id"].duplicated())
    if layout == "baseline is a visit":
        saved = visits.assign(arm=arms.mask(visits["record_id"].duplicated()))
    table = read(saved)
    assert (table["arm"].kind, table["arm"].left_out) == (Kind.BINARY, "")
    for name, values in {"arm": arms, **visits[["record_id", "score"]]}.items():
        assert list(table[name].values) == list(values)


def test_gaps_that_are_not_in_step_with_subjects_stay_gaps(read, rng):
    values = np.where(rng.random(ROWS) < 0.25, rng.random(ROWS), np.nan)
    table = read({"id": np.arange(ROWS) // 4, "v": values, "y": rng.random(ROWS)})
    np.testing.assert_allclose(table["v"].values, values)


def test_a_transport_file_of_sas_is_read_with_its_labels(tmp_path):
    frame = pd.DataFrame({"BP": [120.5, np.nan, 130], "ARM": ["a", "", "b"]})
    pyreadstat.write_xport(
        frame, str(path := tmp_path / "DEMO.XPT"), column_labels=["Pressure", ""]
    )
    table = read_table(path)[0]
    np.testing.assert_array_equal(table["BP"].values, frame["BP"])
    assert (table["BP"].title, texts(table["ARM"])) == ("Pressure", ["a", "", "b"])


def test_a_transport_file_in_another_encoding_asks_which(tmp_path):
    frame = pd.DataFrame({"TOWN": ["Koln", "Bern"], "Y": [1.5, 2]})
    pyreadstat.write_xport(frame, str(path := tmp_path / "towns.xpt"))
    path.write_bytes(path.read_bytes().replace(b"Koln", "Köln".encode("cp1252")))
    with pytest.raises(InputError, match="--encoding"):
        read_table(path)
    assert texts(read_table(path, Dialect(encoding="cp1252"))[0]["TOWN"]) == ["Köln", "Bern"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.rds", gzip.compress(b"X\n\0\0\0\3\0\4"), "data file of R"),
        ("t.RData", gzip.compress(b"RDX3\nX\n\0\0\0\3"), "data file of R"),
        ("t.csv", gzip.compress(b"a,b\n1,2\n"), "add .gz"),
        ("t.csv", b"PK\3\4" + bytes(40), "zip archive"),
        ("t.pkl", pickle.dumps([1.5]), "pickle"),
        ("t.bin", np.random.default_rng(0).bytes(2000), "binary file"),
        ("t.sas7bdat", b"a,b\n1,2\n", "Can't read t.sas7bdat"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_binary_file_is_refused_for_what_it_is(tmp_path, name, content, cause):
    (path := tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_table(path)


def test_a_small_file_gives_the_same_rows_from_text_or_a_workbook(tmp_path):
    rows = [["variable", "stage"], ["Größe", "1"], ["=y", "output"]]
    text = "sep=;\r\nvariable;stage\r\n;\r\n Größe ;1\r\n'=y;output\r\n"
    (tmp_path / "t.csv").write_text(text, "utf-16", newline="")
    cells = pd.DataFrame([rows[0], [None, None], [" Größe", 1], ["'=y", "output"]])
    cells.to_excel(tmp_path / "t.xlsx", index=False, header=False)
    assert read_rows(tmp_path / "t.csv") == read_rows(tmp_path / "t.xlsx") == rows
