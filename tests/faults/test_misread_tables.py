"""Tables as accidents leave them. Each is read rightly, or the doubt is put to the user."""

import gzip

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest

from core.errors import InputError
from core.files import WhichEncoding
from core.problems import doubts
from core.tables import Kind
from core.tables.codes import WhichCode, require_plain, with_codes
from core.tables.layout import SAMPLE_ROWS, Dialect
from core.tables.numbers import WhichDecimal
from core.tables.reading import read_table
from core.tables.repeats import copied_rows, without_repeats

ROWS = 2 * SAMPLE_ROWS
EARLY_OR_LATE = pytest.mark.parametrize("row", [5, SAMPLE_ROWS + 100])


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def frame(rng):
    return pd.DataFrame(rng.normal(10, 2, (ROWS, 3)).round(2), columns=list("zxy"))


@pytest.fixture
def read(tmp_path):
    def read(content, **dialect):
        if isinstance(content, pd.DataFrame):
            content = content.to_csv(index=False)
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, Dialect(**dialect))

    return read


def lines_of(frame):
    return frame.to_csv(index=False).splitlines()


@EARLY_OR_LATE
@pytest.mark.parametrize("closed", [True, False])
def test_a_stray_quote_is_named_by_its_line(read, frame, row, closed):
    lines = lines_of(frame.assign(note="ok"))
    lines[row] = lines[row].replace("ok", '"tall')
    if closed:
        lines[row + 50] = lines[row + 50].replace("ok", '6 ft 2"')
    with pytest.raises(InputError, match=f"quotation mark on line {row + 1} "):
        read("\n".join(lines))


@EARLY_OR_LATE
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_rows_that_a_failed_copy_blanked_are_named_by_their_line(read, frame, row, encoding):
    lines = lines_of(frame)
    assert read("\n".join(lines).encode(encoding))[0].rows == ROWS
    lines[row : row + 9] = ["\0" * 150 + lines[row + 9]]
    with pytest.raises(InputError, match=f"NUL character on line {row + 1}\\."):
        read("\n".join(lines).encode(encoding))


@EARLY_OR_LATE
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_an_accent_and_a_space_before_a_quote_count_in_any_block(read, frame, row, encoding):
    lines = lines_of(frame.assign(**{"home town": "Bern"}))
    lines[row] = lines[row].replace("Bern", ' "Zürich,Ost"')
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("core.files._BLOCK", 4)
        table, dialect = read("\n".join(lines).encode(encoding))
    assert (table["home town"].levels, dialect.encoding) == (("Bern", "Zürich,Ost"), encoding)


def test_accents_as_a_mac_codes_them_give_levels_that_can_be_typed(read, frame):
    table, _ = read(frame.assign(town=["Bern", "Ko\u0308ln"] * SAMPLE_ROWS))
    assert table["town"].levels == ("Bern", "K\u00f6ln")


def test_a_remark_on_two_lines_is_one_cell_and_is_reported(read, frame):
    frame["note"] = "ok"
    frame.loc[7, "note"] = "tired, cold,\nand late"
    table, dialect = read(frame)
    assert table.rows == ROWS and "1 cell, from line 9" in dialect.notes[0]


@EARLY_OR_LATE
def test_the_decimal_mark_is_the_same_wherever_it_shows(read, row):
    lines = ["a;income", *(f"{k % 7};{k % 90 + 100}" for k in range(ROWS))]
    lines[row] = "3;76.130"
    with pytest.raises(WhichDecimal, match=r"76\.130"):
        read("\n".join(lines))
    assert read("\n".join([*lines, "2,5;100"]))[0]["income"].values.max() == 76_130


@EARLY_OR_LATE
def test_a_wider_row_is_judged_the_same_wherever_it_is(read, frame, row):
    lines = lines_of(frame)
    lines[row] += ",,"
    assert read("\n".join(lines))[0].names == ("z", "x", "y")
    lines[row] += "7"
    with pytest.raises(InputError, match=f"Row {row + 1} has 5 cells"):
        read("\n".join(lines))


def test_a_late_fraction_keeps_a_column_from_being_a_score(read):
    table, _ = read("a,b\n" + "1,0\n2,1\n4,0\n" * 400 + "2.5,1\n")
    assert table["a"].kind is Kind.CONTINUOUS


@pytest.mark.parametrize("first", ["yes,no,no", "Ann,no,yes", "Ann,no,1.5"])
def test_a_file_of_words_without_names_keeps_every_row(read, rng, first):
    cells = rng.choice(["yes", "no"], (ROWS, 3)).tolist()
    rows = [[a, b, "2.5" if "1.5" in first else c] for a, b, c in cells]
    table, _ = read("\n".join([first, *map(",".join, rows)]))
    assert (table.names, table.rows) == (("V1", "V2", "V3"), ROWS + 1)


def test_a_name_that_is_also_a_value_is_still_a_name(read):
    table, _ = read("smoker,age\n" + "smoker,30\nnever,41\n" * 9)
    assert table.names == ("smoker", "age")


def test_every_row_that_is_skipped_is_counted(read):
    table, dialect = read("Trial,\na,b\n1,2\n,\nNA,NA\na,b\n3,4\n5,7\n")
    assert table.rows == 3
    assert dialect.notes == (
        "Skipped 1 row above the names.",
        "Skipped 2 rows with no value in any column.",
        "Skipped 1 row in which the names are repeated.",
    )


@pytest.mark.parametrize(("bare", "percent"), [("0.25", 25), ("25", 25)])
def test_percentages_are_put_on_one_scale(read, bare, percent):
    table, dialect = read(f"p,q\n50%,1\n{bare},2\n75%,4\n")
    assert list(table["p"].values) == [50, percent, 75] and "% sign" in dialect.notes[0]


def test_a_workbook_gives_its_visible_data_with_merged_cells_filled_in(tmp_path):
    book = openpyxl.Workbook()
    for row in [["Trial"], ["site", "y"], ["north", 1.5], [None, 2.5], ["south", 4], [None, 3]]:
        book.active.append(row)
    for cells in "A1:B1", "A3:A4", "A5:A6":
        book.active.merge_cells(cells)
    notes, old = book.create_sheet("Notes"), book.create_sheet("Old")
    notes["A1"], notes["Z400"] = "see", "above"
    old.sheet_state = "hidden"
    for k in range(50):
        old.append([k, k / 7])
    book.save(path := tmp_path / "book.xlsx")
    table, dialect = read_table(path)
    sites = [table["site"].text(value) for value in table["site"].values]
    assert sites == ["north", "north", "south", "south"] and '"Notes"' in dialect.notes[0]
    assert read_table(path, Dialect(sheet="Old"))[0].rows == 50


def coded(values, *codes):
    values = values.astype(float)
    values[: 30 * len(codes)] = np.repeat(codes, 30)
    return values


@pytest.mark.parametrize(
    ("low", "high", "codes", "kind"),
    [
        (18, 80, [-999], Kind.CONTINUOUS),
        (18, 80, [-9], Kind.CONTINUOUS),
        (18, 80, [998, 999], Kind.CONTINUOUS),
        (-9, 9, [-99], Kind.CONTINUOUS),
        (1, 5, [99], Kind.CATEGORICAL),
        (1, 8, [98, 99], Kind.CONTINUOUS),
        (0, 1, [9], Kind.BINARY),
    ],
)
def test_a_plain_code_is_missing_unless_the_user_says_not(read, frame, rng, low, high, codes, kind):
    frame["v"] = coded(rng.integers(low, high + 1, ROWS), *codes)
    table, dialect = read(frame)
    column = table["v"]
    assert (column.missing, column.kind, column.suspects) == (30 * len(codes), kind, ())
    assert f"--not-missing v={codes[0]}" in dialect.notes[0]
    kept = read(frame, not_missing=tuple(f"v={code}" for code in codes))[0]["v"]
    assert (kept.missing, kept.suspects) == (0, ())


@pytest.mark.parametrize(
    ("low", "high", "code"), [(1, 5, 9), (18, 80, 99), (18, 80, -1), (0, 5000, 999), (70, 180, 0)]
)
def test_no_result_rests_on_a_doubtful_code(read, frame, rng, low, high, code):
    frame["v"] = coded(rng.integers(low, high + 1, ROWS), code)
    frame["ill"] = rng.integers(2, size=ROWS)
    table, _ = read(frame)
    assert [problem.suspect for problem in doubts(table)] == ["v"]
    require_plain(table, ["x", "y"], ["z"])
    with pytest.raises(WhichCode, match=f"--missing v={code}"):
        require_plain(table, ["v", "y"])
    entry = (f"v={code}",)
    for mended in read(frame, missing=entry)[0], with_codes(table, missing=entry):
        assert (mended["v"].missing >= 30, mended["ill"].missing, doubts(mended)) == (True, 0, [])
    for confirmed in read(frame, not_missing=entry)[0], with_codes(table, real=entry):
        assert (confirmed["v"].missing, doubts(confirmed)) == (0, [])


def test_ordinary_columns_raise_no_doubt(read, rng):
    draws = {
        "count": lambda: rng.poisson(rng.uniform(0.5, 4), ROWS),
        "change": lambda: rng.normal(0, 3, ROWS).round(),
        "cost": lambda: rng.lognormal(2, 1, ROWS).round(),
        "wage": lambda: rng.lognormal(8, 0.8, ROWS).round() * rng.integers(2, size=ROWS),
        "dose": lambda: rng.choice([0, 3, 6, 9], ROWS),
        "mark": lambda: rng.integers(100, size=ROWS),
        "level": lambda: rng.normal(size=ROWS).round(1),
    }
    columns = {f"{name}{k}": draw() for name, draw in draws.items() for k in range(10)}
    table, dialect = read(pd.DataFrame(columns))
    assert (dialect.notes, doubts(table), table.rows) == ((), [], ROWS)


def test_a_value_labelled_as_no_answer_is_missing(tmp_path, frame, rng):
    frame["age"], frame["arm"] = coded(rng.integers(18, 91, ROWS), 0), rng.integers(1, 4, ROWS)
    labels = {"age": {0: "Refused", 90: "90 or more"}, "arm": {1: "a", 2: "b", 3: "Don't know"}}
    pyreadstat.write_dta(frame, str(path := tmp_path / "lab.dta"), variable_value_labels=labels)
    table, _ = read_table(path)
    assert (table["age"].missing, table["age"].distinct[-1]) == (30, 90)
    assert (table["arm"].levels, table["arm"].kind) == (("a", "b"), Kind.BINARY)


def test_a_word_can_be_called_missing_or_real_in_one_column(read):
    text = "land,arm\n" + "EU,a\nNA,b\nAS,NA\nEU,other\n" * 5
    table, _ = read(text, not_missing=("land=NA",))
    assert (table["land"].levels, table["arm"].missing) == (("AS", "EU", "NA"), 5)
    arm = with_codes(table, ["arm=other"])["arm"]
    assert (arm.levels, arm.kind, arm.missing) == (("a", "b"), Kind.BINARY, 10)
    with pytest.raises(InputError, match='Did you mean "land"'):
        read(text, missing=("lamd=EU",))


@pytest.mark.parametrize("place", ["top", "foot"])
def test_a_row_of_sums_needs_no_label(read, frame, place):
    total = frame.sum().round(2).to_frame().T
    table, dialect = read(pd.concat([total, frame] if place == "top" else [frame, total]))
    np.testing.assert_array_equal(table["x"].values, frame["x"])
    assert "1 row of sums" in dialect.notes[0]


@pytest.mark.parametrize("label", ["{} Total", "Subtotal", "Summe {}", None])
def test_subtotals_are_dropped_with_their_labels(read, frame, label):
    frame.insert(0, "site", np.repeat(list("ABC"), ROWS // 3))
    parts = []
    for site, part in [*frame.groupby("site"), ("Grand", frame)]:
        sums = {"site": label and label.format(site), **part[list("zxy")].sum().round(2)}
        parts += [pd.DataFrame([sums])] if part is frame else [part, pd.DataFrame([sums])]
    table, _ = read(pd.concat(parts))
    assert (table.rows, table["site"].levels) == (ROWS, ("A", "B", "C"))


def test_total_can_be_a_category(read, rng):
    for _ in range(10):
        cells = {"surgery": rng.choice(["Total", "Partial"], 40), "died": rng.integers(2, size=40)}
        assert read(pd.DataFrame(cells))[0].rows == 40


@pytest.mark.parametrize(("columns", "copies"), [("zxy", ROWS), ("zxy", 25), ("xt", ROWS)])
def test_copied_rows_are_reported_and_dropped_only_on_request(read, frame, rng, columns, copies):
    frame["t"] = rng.integers(2, size=ROWS)
    frame = frame[list(columns)].drop_duplicates()
    table, _ = read(pd.concat([frame, frame[:copies]]))
    assert copied_rows(table) == table.rows - len(frame) > 0
    np.testing.assert_array_equal(without_repeats(table)["x"].values, frame["x"])


def test_repeats_that_chance_explains_are_not_reported(read, rng):
    categories = pd.DataFrame(rng.integers(4, size=(ROWS, 5)), columns=list("abcde"))
    assert categories.duplicated().sum() > 100 and not copied_rows(read(categories)[0])
    design = pd.MultiIndex.from_product([range(3)] * 3, names=list("abc")).to_frame()
    assert not copied_rows(read(pd.concat([design] * 4))[0])


@pytest.mark.parametrize(
    ("levels", "ordered"),
    [
        (["Sepsis 1", "Sepsis 2", "Sepsis 3"], False),
        (["Market 1", "Market 2", "Market 3"], False),
        (["1:10", "1:20", "1:40"], False),
        (["*", "**", "***"], False),
        (["Decile 1", "Decile 2", "Decile 10"], True),
        (["low", "medium", "high"], True),
        (["Never", "Sometimes", "Often", "Always"], True),
        (["<18", "18-64", "65+"], True),
        (["none", "5 mg", "10 mg"], True),
        (["Stage I", "Stage II", "Stage IV"], True),
    ],
)
def test_categories_are_kept_and_put_in_their_own_order(read, frame, rng, levels, ordered):
    frame["v"] = rng.choice(levels, ROWS)
    column = read(frame)[0]["v"]
    assert (list(column.levels), column.ordered, column.left_out) == (levels, ordered, "")
    for each in column, column.reordered(levels[::-1]):
        assert [each.text(value) for value in each.values] == list(frame["v"])


def test_numbers_that_only_name_things_are_left_out(read, frame, rng):
    amounts = {name: rng.integers(100, 500, ROWS) for name in ("lipid", "COVID", "amount paID")}
    names = {
        "patient": rng.permutation(ROWS) + 10_000,
        "key": rng.permutation(ROWS) * 3,
        "subject_no": np.arange(ROWS) // 4,
        "seqn": np.cumsum(rng.integers(1, 30, ROWS)),
        "ptid": np.cumsum(rng.integers(1, 9, ROWS)),
        "zip": rng.choice([2134, 10001, 94110], ROWS),
        "day": rng.choice([20231231, 20220101, 20240215], ROWS),
    }
    frame = frame.assign(**amounts, **names, year=np.arange(ROWS) % 20 + 2000)
    frame["school_id"] = rng.integers(12, size=ROWS)
    frame.index = np.arange(ROWS) % (ROWS // 2)
    table, _ = read(frame.to_csv())
    assert [column.name for column in table.columns if column.left_out] == ["column 1", *names]
    assert (table["school_id"].kind, table["school_id"].ordered) == (Kind.CATEGORICAL, False)


@pytest.mark.parametrize(("encoding", "name"), [("cp1250", "płeć"), ("cp1251", "возраст")])
def test_the_encoding_is_stated_and_can_be_chosen(read, encoding, name):
    data = f"{name},y\n1.5,2\n3,4.5\n".encode(encoding)
    _, dialect = read(data)
    assert "cp1252" in dialect.describe() and "--encoding" in dialect.notes[0]
    assert read(data, encoding=encoding)[0].names == (name, "y")
    for wrong in "utf-8", "klingon":
        with pytest.raises(WhichEncoding, match="--encoding"):
            read(data, encoding=wrong)


@pytest.mark.parametrize(
    "text",
    [
        "400\nrain soil crop\n1.0\n0.5 1.0\n0.3 0.6 1.0\n",
        ",a,b,c\na,2,0.5,0.3\nb,0.5,1,0.6\nc,0.3,0.6,4\n",
    ],
)
def test_a_covariance_matrix_is_refused_by_name(read, text):
    with pytest.raises(InputError, match="covariance"):
        read(text)


def test_a_packed_table_is_read(tmp_path, frame):
    (path := tmp_path / "table.csv.gz").write_bytes(
        gzip.compress(frame.to_csv(index=False).encode())
    )
    np.testing.assert_array_equal(read_table(path)[0]["y"].values, frame["y"])
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(InputError, match="Can't read"):
        read_table(path)
