import csv
import io

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import InputError
from core.problems import find_problems
from core.tables import Kind, layout
from core.tables.codebook import read_codebook
from core.tables.layout import Dialect
from core.tables.reading import read_table

ROWS = [
    ["Größe", "dose mg", "arm"],
    ["1.5", "1200.25", "yes"],
    ["2.25", "", "no"],
    ["-3", "7", "yes"],
    ["4", "8.5", "no"],
]
EXPECTED = {"Größe": [1.5, 2.25, -3, 4], "dose mg": [1200.25, np.nan, 7, 8.5], "arm": [1, 0, 1, 0]}


def spelt(rows=ROWS, separator=",", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, **{"lineterminator": "\n"} | options).writerows(rows)
    return text.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(content, dialect=None):
        (path := tmp_path / "table.csv").write_bytes(
            content if isinstance(content, bytes) else content.encode()
        )
        return read_table(path, dialect)

    return read


def assert_is_the_sample(table):
    np.testing.assert_equal({column.name: list(column.values) for column in table.used}, EXPECTED)


RESPELLINGS = {
    "plain": spelt(),
    "tabs": spelt(separator="\t"),
    "bars": spelt(separator="|"),
    "decimal commas": spelt(separator=";").replace(".", ","),
    "quoted decimal commas": spelt([[cell.replace(".", ",") for cell in row] for row in ROWS]),
    "grouped digits": spelt(separator=";").replace(".", ",").replace("1200", "1.200"),
    "thousands": spelt().replace("1200.25", '"1,200.25"'),
    "sep line": "sep=;\n" + spelt(separator=";"),
    "title": "Trial results, spring\n\n" + spelt(),
    "padded title": "Trial results,,\n,,\n" + spelt(),
    "empty rows": spelt().replace("\n", "\n,,\n\n"),
    "empty columns": spelt([["", *row, "", ""] for row in ROWS]),
    "index": spelt([[k - 1 if k else "", *row] for k, row in enumerate(ROWS)]),
    "row names": spelt([[f"r{k}", *row] if k else row for k, row in enumerate(ROWS)]),
    "all quoted": spelt(quoting=csv.QUOTE_ALL),
    "spaces": spelt().replace(",", " , "),
    "windows": spelt(lineterminator="\r\n").encode("cp1252"),
    "old mac": spelt(lineterminator="\r"),
    "byte order mark": spelt().encode("utf-8-sig"),
    "utf-16": spelt(separator="\t", lineterminator="\r\n").encode("utf-16"),
    "letter case": spelt().replace("7,yes", "7,YES"),
    "real minus": spelt().replace("-", "−"),
    "trailing minus": spelt().replace("-3", "3-"),
    "full-width": spelt().replace("7,yes", "\uff17,\uff59es."),
    "units": spelt([ROWS[0], ["cm", "mg", ""], *ROWS[1:]]),
    "total": spelt() + "Total,1215.75,\n",
    "statistics": spelt() + "Mean,405.25,\nSD,688.5,\n",
    "footnote": spelt() + "\nSource: the clinic\n",
    "repeated header": spelt([*ROWS[:3], ROWS[0], *ROWS[3:]]),
    **{
        f"missing {mark}": spelt().replace(",,", f",{mark},")
        for mark in ("NA", "*", "?", ".", "-", "n/a")
    },
}


@pytest.mark.parametrize("name", RESPELLINGS)
def test_a_respelling_reads_as_the_clean_file(read, name):
    assert_is_the_sample(read(RESPELLINGS[name])[0])


@pytest.mark.parametrize("suffix", [".xlsx", ".ods"])
def test_a_workbook_gives_its_fullest_sheet_or_the_one_asked_for(tmp_path, suffix):
    path = tmp_path / f"book{suffix}"
    with pd.ExcelWriter(path, engine="odf" if suffix == ".ods" else "openpyxl") as book:
        pd.DataFrame({"note": ["a", "b"]}).to_excel(book, sheet_name="About", index=False)
        pd.read_csv(io.StringIO(spelt())).to_excel(
            book, sheet_name="Data", index=False, startrow=2, startcol=1
        )
    table, dialect = read_table(path)
    assert_is_the_sample(table)
    assert (dialect.sheet, dialect.sheets) == ("Data", ("About", "Data"))
    assert read_table(path, Dialect(sheet="About"))[0].names == ("note",)


def test_parquet(tmp_path):
    pd.read_csv(io.StringIO(spelt())).to_parquet(tmp_path / "table.parquet")
    assert_is_the_sample(read_table(tmp_path / "table.parquet")[0])


@pytest.mark.parametrize(
    ("suffix", "write"), [(".sav", pyreadstat.write_sav), (".dta", pyreadstat.write_dta)]
)
def test_a_statistics_package_keeps_its_labels(tmp_path, suffix, write):
    frame, path = (
        pd.DataFrame({"bp": [120.5, 99, 130], "arm": [2, 1, 2]}),
        tmp_path / f"trial{suffix}",
    )
    write(
        frame,
        str(path),
        column_labels=["Blood pressure", None],
        variable_value_labels={"arm": {1: "placebo", 2: "drug"}},
    )
    table = read_table(path)[0]
    assert table["bp"].title == "Blood pressure"
    assert [table["arm"].text(value) for value in table["arm"].values] == [
        "drug",
        "placebo",
        "drug",
    ]


def test_columns_that_are_no_variables_are_left_out_and_named(read):
    rng = np.random.default_rng(0)
    rows = [
        [
            f"P{k}",
            7 * k,
            f"{k % 28 + 1}/3/2020",
            f"seen by the nurse {k}",
            1,
            "abc"[k % 3],
            k % 4,
            *rng.normal(size=2),
        ]
        for k in range(80)
    ]
    table, dialect = read(
        spelt([["patient", "Case ID", "seen", "notes", "site", "ward", "stage", "x", "x"], *rows])
    )
    assert [(c.name, c.kind) for c in table.used] == [
        ("ward", Kind.CATEGORICAL),
        ("stage", Kind.CATEGORICAL),
        ("x", Kind.CONTINUOUS),
        ("x (2)", Kind.CONTINUOUS),
    ]
    assert [problem.text for problem in find_problems(table)] == [
        "patient is left out: it is an identifier.",
        "Case ID is left out: it is an identifier.",
        "seen is left out: it holds dates or times.",
        "notes is left out: it is free text.",
        "site is left out: it is constant.",
    ]
    assert "more than once" in dialect.notes[0]


def test_a_word_among_numbers_is_missing_and_reported(read):
    table, dialect = read("a,b\n" + "".join(f"{k}.5,{k}\n" for k in range(30)) + "oops,3\n1,inf\n")
    assert (table["a"].missing, table["b"].missing, table["a"].kind) == (1, 1, Kind.CONTINUOUS)
    assert '"oops"' in dialect.notes[0] and "infinite" in dialect.notes[1]


def test_plus_and_minus_and_none_can_be_categories(read):
    table = read("sign,drug\n+,None\n-,aspirin\n+,aspirin\n-,None\n")[0]
    assert [(column.kind, column.missing) for column in table.columns] == [(Kind.BINARY, 0)] * 2


def test_overrides_settle_what_the_file_does_not(read):
    text = "a;b\n1,234;-999\n2,500;3\n4,100;5\n"
    with pytest.raises(InputError, match="decimal mark or a thousands separator"):
        read(text)
    table = read(text, Dialect(decimal=",", missing=("-999",)))[0]
    assert (table["a"].values[0], table["b"].missing) == (1.234, 1)


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("5.1,?,setosa\n4.9,3,setosa\n7,3.2,other\n", ("V1", "V2", "V3"), 3),
        ("country,2019,2020\nA,1.5,2\nB,3,4\n", ("country", "2019", "2020"), 2),
        (",smoker,ill\nAnn,yes,no\nBob,no,no\nCy,no,yes\n", ("column 1", "smoker", "ill"), 3),
        ("a\tb\nr1\t1.5\t\nr2\t2\t3\nr3\t4\t5\n", ("column 1", "a", "b"), 3),
    ],
)
def test_the_header_is_told_from_the_data(read, text, names, rows):
    table = read(text)[0]
    assert (table.names, table.rows) == (names, rows)


def test_genotypes_keep_their_case_and_none_is_a_level_among_small_counts(read):
    table = read("gene,kids\n" + "AA,none\nAa,1\naa,2\n" * 4)[0]
    assert [column.levels for column in table.used] == [("AA", "Aa", "aa"), ("none", "1", "2")]
    with pytest.raises(InputError, match="decimal mark"):
        read("income;age\n1.250;30\n980;41\n")


def test_a_file_without_names_keeps_its_first_row(read):
    table, dialect = read("1.5,2\n3,4.5\n5,1\n")
    assert (table.names, table.rows, dialect.header) == (("V1", "V2"), 3, 0)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"a,b\n", "no rows"),
        (b"\x89PNG\x00\x00\x01\x02\x03", "is a picture"),
        (b"a,b\n1,2\n3,4,5\n6,7\n", "Row 3 has 3 cells"),
        (b"a,b\n" + b"1,2\n" * 400 + b"3,4,5\n", "Row 402 has 3 cells"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_a_table_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(layout, "MOST_ROWS", 3)
    with pytest.raises(InputError, match="the limit is 3"):
        read(spelt())


@given(st.text(',;"\n\t .-1ab', max_size=40))
def test_any_text_is_read_or_refused_clearly(tmp_path_factory, text):
    (path := tmp_path_factory.getbasetemp() / "mangled.csv").write_text(text)
    try:
        table = read_table(path)[0]
    except InputError as error:
        assert str(error)
    else:
        assert table.rows and len(set(table.names)) == len(table.columns)
        find_problems(table)


def test_utf_8_is_read_as_such_in_any_mix_of_scripts(tmp_path):
    rows = "".join(f"{k * 1.5},{['病底拷干', 'placebo'][k % 2]}\n" for k in range(14))
    (path := tmp_path / "mixed.csv").write_text("Größe,arm\n" + rows, "utf-8")
    table = read_table(path)[0]
    assert table.names == ("Größe", "arm") and "病底拷干" in table["arm"].levels


def test_a_codebook_prefers_the_exact_name(tmp_path):
    (path := tmp_path / "book.csv").write_text("variable,label\nq11,Income\nq1_1,A dog\nAGE,Years")
    found = read_codebook(path, ["q11", "age"])
    assert found == {"q11": {"label": "Income"}, "age": {"label": "Years"}}
