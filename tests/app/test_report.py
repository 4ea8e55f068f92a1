"""The report: what it says of an effect, and of a graph."""

import html
import re
from itertools import combinations

import numpy as np
import pytest
from PySide6.QtCore import QSizeF
from PySide6.QtGui import QTextDocument

from app.methods import deterministic
from app.reporting.pdf import mend_page_breaks
from app.reporting.phrases import glance
from app.reporting.report import AtHand, report_html
from app.study import Origin, Start, Study
from core.graph import Graph
from core.identification import Query
from core.knowledge.answers import Answer, Claim
from core.tables import Table


def learned(table, graph, query, *answers):
    study = Study(table=table).asking(query).answered(*answers)
    return study.deriving(learned=Start(graph, Origin.LEARNED), learned_from=study.graph_inputs)


def rows_of(page):
    """The cells of every row of every table."""
    rows = (re.findall(r"<td.*?>(.*?)</td>", row, re.DOTALL) for row in page.split("<tr>"))
    return [[html.unescape(re.sub("<.*?>", "", cell)) for cell in row] for row in rows if row]


@pytest.fixture(scope="module")
def trial():
    rng = np.random.default_rng(0)
    age, drug = rng.normal(size=600), 1.0 * (rng.random(600) < 0.5)
    died = 1.0 * (rng.random(600) < 0.4 - 0.2 * drug)
    died[:20] = np.nan
    table = Table.of({"age": age, "drug": drug, "died": died})
    graph = Graph.of((a, "->", b) for a, b in combinations(table.names, 2))
    study = learned(
        table,
        graph,
        Query("drug", "died"),
        Answer("age", Claim.BEFORE, "drug", confidence=1.0, expert="First"),
        Answer("drug", Claim.BEFORE, "died", expert="Second"),
    )
    finding = deterministic.finding(study)
    return study, finding, report_html(study, AtHand(finding))


def test_each_assumption_says_who_vouched_for_it_and_no_learned_link_is_listed(trial):
    rows = rows_of(trial[2])
    vouchers = {row[0]: row[2] for row in rows if len(row) == 3}
    assert vouchers["By what was said, age came before drug."] == "First (certain)"
    assert vouchers["By what was said, died came after drug."] == "Second (fairly sure)"
    assert vouchers["This holds if nothing unmeasured drives both drug and died."] == "Nobody"
    assert not any("→" in row[0].partition("\n")[0] for row in rows)


def test_the_events_are_counted_among_the_recorded_and_the_risk_ratio_is_given(trial):
    study, _, page = trial
    drug, died = (study.table[name].values[20:] for name in ("drug", "died"))
    for arm in 0, 1:
        assert f"{died[drug == arm].sum():.0f} of the {(drug == arm).sum()} rows with drug" in page
    ratio = float(re.search(r"risk ratio is ([\d.]+) \(", page)[1])
    assert ratio == pytest.approx(died[drug == 1].mean() / died[drug == 0].mean(), abs=0.03)


def test_the_report_has_every_warning_that_the_window_gives(trial):
    study, finding, page = trial
    pressing, routine = glance.remarks(finding, study)
    assert any("missing in 20 rows" in line for line in routine)
    assert all(line in html.unescape(page) for line in (*pressing, *routine))
    assert "Values are missing in died (20)" in page


def test_a_risk_difference_has_one_unit(trial):
    study, finding, page = trial
    size = glance.answer(finding, study).split()[0].removeprefix("−")
    assert f" by {size} on average" in page
    assert (
        glance.by_unit(finding, study)
        == f"The estimate is about {100 * float(size):.0f} fewer in every 100."
    )


def test_with_no_query_each_arrow_has_its_source_and_its_reason():
    a, b, c = np.random.default_rng(0).normal(size=(3, 300)).cumsum(axis=0)
    graph = Graph.of([("a", "--", "b"), ("b", "--", "c")])
    said = Answer("a", Claim.CAUSES, "b", expert="First", note="a <dial> sets it")
    study = learned(Table.of({"a": a, "b": b, "c": c}), graph, None, said)
    page = report_html(study, AtHand())
    arrows = {row[0]: row[1:3] for row in rows_of(page)}
    assert arrows["a → b"] == ["expert", "First (fairly sure). “a <dial> sets it”"]
    assert arrows["b → c"] == ["data", "Linked in the table; this way because of a → b."]
    assert 'alt="The graph"' in page and "1 of 2 arrows confirmed" in page


def test_no_row_of_a_table_is_split_between_two_pages(qapp):
    document, page = QTextDocument(), 200
    document.setPageSize(QSizeF(300, page))
    cells = (f"<tr><td>{'word ' * (k % 4 * 9)}end</td><td>{k}</td></tr>" for k in range(30))
    document.setHtml(f"<table width='100%'>{''.join(cells)}</table>")

    def split():
        document.pageCount()
        blocks = map(document.findBlockByNumber, range(document.blockCount()))
        boxes = map(document.documentLayout().blockBoundingRect, blocks)
        return [box for box in boxes if box.top() // page != box.bottom() // page]

    assert split()
    mend_page_breaks(document)
    assert not split()
