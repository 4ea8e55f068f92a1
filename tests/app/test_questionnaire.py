"""The workbook for an absent expert: what it asks, what it holds, and how it comes back."""

import csv
import zipfile
from dataclasses import replace
from itertools import islice, product
from pathlib import Path

import numpy as np
import openpyxl
import pytest

from app.methods import deterministic
from app.methods.batch import questions_to_send
from app.questionnaire.importing import RowStatus, imported, signature
from app.questionnaire.reading import read_returned
from app.questionnaire.sending import write_questionnaire
from app.study import Origin, Start, Study, file
from app.study.opening import with_table
from core.errors import InputError
from core.graph import Graph
from core.identification import Query
from core.knowledge.answers import Answer, Claim
from core.knowledge.timeline import INPUT
from core.tables import Table

SAVED_BY_LIBREOFFICE = Path(__file__).parents[1] / "studies" / "coffee-answers.xlsx"


def drawn(*edges, query):
    graph = Graph.of(edges)
    return Study(given=Start(graph, Origin.IMPORTED, graph.marked("->"))).asking(Query(*query))


@pytest.fixture
def diamond():
    """a and b may each be a confounder or a mediator. Nothing hangs on c."""
    lines = ["ax", "bx", "ab", "cx"]
    arrows = ["ay", "by", "xy"]
    edges = [(a, "--", b) for a, b in lines] + [(a, "->", b) for a, b in arrows]
    return drawn(*edges, query="xy")


class Form:
    """A workbook as an expert sees it: by its headings and its drop-down lists alone."""

    def __init__(self, study, path):
        self.path, self.questions = path, write_questionnaire(study, "", path)
        self.book = openpyxl.load_workbook(path)
        self.sheet = self.book.active
        rules = self.sheet.data_validations.dataValidation
        self.lists = {
            str(rule.sqref): [cell.value for cell in self.sheet[rule.formula1.replace("$", "")][0]]
            for rule in rules
            if rule.formula1.startswith("$")
        }

    def choose(self, words):
        address, choice = next(
            (address, choice)
            for address, choices in self.lists.items()
            for choice in choices
            if choice.endswith(words)
        )
        self.sheet[address] = choice
        return self.sheet[address]

    def returned(self):
        self.book.save(self.path)
        return read_returned(self.path)


def test_a_workbook_carries_the_timeline_and_each_line_of_a_checklist(tmp_path):
    study = Study(given=Start(Graph(("dose", "pain", "age")), Origin.DRAWN))
    form = Form(study, tmp_path / "q.xlsx")
    assert len(form.lists) == 3 + 6
    for words in "Stage 2", "age causes pain", "dose does not directly affect age":
        form.choose(words)
    form.sheet[list(form.lists)[2]] = "1"
    answered = imported(study, returned := form.returned(), "A").study
    assert answered.timeline == {"dose": 2, "age": INPUT}
    assert {"age -> pain", "dose -/> age"} < set(map(str, answered.answers))
    assert imported(answered, returned, "A").study is answered


def test_a_batch_holds_each_link_that_could_block_and_no_other(diamond):
    assert {question.pair for question in questions_to_send(diamond)} == {("a", "x"), ("b", "x")}


def test_a_batch_serves_every_analysis_and_asks_each_pair_once(diamond):
    both = diamond.asking(Query("a", "y"))
    pairs = [question.pair for question in questions_to_send(both)]
    assert sorted(pairs) == [("a", "b"), ("a", "x"), ("b", "x")]


def test_what_one_expert_could_not_say_is_sent_to_the_next(diamond):
    study = diamond.answered(Answer("a", Claim.UNKNOWN, "x"), Answer("b", Claim.CAUSES, "x"))
    assert [question.pair for question in questions_to_send(study)] == [("a", "x")]


def test_one_batch_settles_the_effect_whatever_the_answers():
    """b only copies a, so it matters only if a turns out to be unfit for adjustment."""
    names = "a", "b", "x", "y", "idle", "spare"
    columns = dict(zip(names, np.random.default_rng(0).normal(size=(6, 500)), strict=True))
    columns["b"] += 2 * columns["a"]
    columns["x"] += columns["a"]
    columns["y"] += columns["x"] + columns["a"]
    study = with_table(Study(), Table.of(columns)).asking(Query("x", "y"))
    batch = questions_to_send(study := deterministic.with_graph(study))
    assert {each.variable for each in batch[:3]} == {"a", "b", "y"} and len(batch) == 5
    for ways in islice(product((1, -1), repeat=len(batch)), 0, None, 3):
        orders = (question.pair[::way] for question, way in zip(batch, ways, strict=True))
        answered = study.answered(*(Answer(a, Claim.BEFORE, b, 1) for a, b in orders))
        assert deterministic.certified(answered, deterministic.interview(answered)).settled


def test_a_workbook_that_libreoffice_saved_comes_back_whole_and_only_once(whichway, coffee):
    file.save(coffee, saved := Path("coffee.whichway"))
    command = "rank", saved, "--answers", SAVED_BY_LIBREOFFICE, "--save", saved
    whichway(*command)
    log = file.load(saved).log
    assert [(str(answer), answer.confidence, answer.note) for answer in log] == [
        ("coffee before alertness", 1, "The test is at noon."),
        ("sleep before coffee", 0.97, "- the night before;\nso “earlier”, naïvely"),
        ("workload before coffee", 0.9, ""),
        ("mistakes ? coffee", 0.5, ""),
        ("daylight neither coffee", 0.7, "=1+1"),
    ]
    assert {answer.expert for answer in log} == {"Simulated expert"}
    whichway(*command, "--answers", SAVED_BY_LIBREOFFICE)
    assert file.load(saved).log == log


def test_the_workbook_holds_descriptions_and_no_number(coffee, tmp_path):
    cells = [c for row in Form(coffee, tmp_path / "q.xlsx").sheet for c in row if c.value]
    assert {cell.data_type for cell in cells} == {"s"}
    text = "\n".join(cell.value for cell in cells)
    assert "Sleep: Hours slept the night before." in text
    assert not any(f"{value:.2f}" in text for c in coffee.table.columns for value in c.values[:50])


@pytest.mark.parametrize(
    "name", ["=SUM(A1)", "#N/A", "007", 'a, "b"', "a_x0041_b", "bell\a", "体重"]
)
def test_any_name_stays_text_and_comes_back(name, tmp_path):
    study = drawn((name, "--", "x"), (name, "->", "y"), ("x", "->", "y"), query="xy")
    form = Form(study, tmp_path / "q.xlsx")
    with zipfile.ZipFile(form.path) as archive:
        assert b"<f>" not in archive.read("xl/worksheets/sheet1.xml")
    form.choose(" causes x")
    [answer] = imported(study, form.returned(), "A").study.answers
    assert (answer.a, answer.claim, answer.b) == (name, Claim.CAUSES, "x")


def test_cells_that_cannot_be_understood_are_named(diamond, whichway):
    file.save(diamond, Path("s.whichway"))
    form = Form(diamond, Path("q.xlsx"))
    first, second = form.choose("a causes x"), form.choose("b causes x")
    first.value, second.offset(0, 1).value = "x, probably", "quite"
    assert not form.returned().responses
    error = whichway("rank", "s.whichway", "--answers", "q.xlsx", status=2)
    assert f'Cell {first.coordinate} says "x, probably"' in error
    assert f'Cell {second.offset(0, 1).coordinate} says "quite"' in error
    assert "--force" in whichway("questionnaire", "s.whichway", "-o", "q.xlsx", status=2)


@pytest.mark.parametrize(
    ("answer", "sureness", "read"),
    [
        (2, 0.8, ("x -> a", 0.8)),
        (" A  causes X. ", "very sure", ("a -> x", 0.97)),
        ("don’t know", "75 %", ("a ? x", 0.75)),
        ("1.", "0,6", ("a -> x", 0.6)),
    ],
)
def test_typed_answers(diamond, tmp_path, answer, sureness, read):
    form = Form(diamond, tmp_path / "q.xlsx")
    cell = form.choose("a causes x")
    cell.value, cell.offset(0, 1).value = answer, sureness
    [taken] = imported(diamond, form.returned(), "A").study.answers
    assert (str(taken), taken.confidence) == read


def test_a_rearranged_sheet_saved_as_text_reads_the_same(diamond, tmp_path):
    form = Form(diamond, tmp_path / "q.xlsx")
    form.choose("a causes x"), form.choose("x causes b")
    *above, first, second = ([cell.value for cell in row][::-1] for row in form.sheet)
    with (text := tmp_path / "q.csv").open("w", encoding="utf-16", newline="") as stream:
        csv.writer(stream, delimiter=";").writerows([[], above[-1], second, [], first])
    returned = read_returned(text)
    taken = imported(diamond, returned, signature(diamond, returned))
    assert {(str(x), x.expert) for x in taken.study.answers} == {("a -> x", "q"), ("x -> b", "q")}


def test_a_second_unnamed_workbook_of_the_same_name_needs_a_name(diamond, whichway):
    file.save(diamond, saved := Path("s.whichway"))
    for folder, words in ("one", "a causes x"), ("two", "x causes a"):
        Path(folder).mkdir()
        form = Form(diamond, Path(folder, "questions.xlsx"))
        form.choose(words), form.returned()
    command = "rank", saved, "--save", saved, "--answers"
    whichway(*command, "one/questions.xlsx")
    whichway(*command, "one/questions.xlsx")
    assert "--expert" in whichway(*command, "two/questions.xlsx", status=2)
    whichway(*command, "two/questions.xlsx", "--expert", "B")
    said = {(str(answer), answer.expert) for answer in file.load(saved).answers}
    assert said == {("a -> x", "questions"), ("x -> a", "B")}


@pytest.mark.parametrize("order", ["+012345", "01+2345", "012+345", "201345", "543210", "034512"])
def test_the_name_is_kept_when_columns_are_added_or_moved(diamond, tmp_path, order):
    form = Form(diamond, tmp_path / "q.xlsx")
    form.choose("a causes x")
    next(c for row in form.sheet for c in row if c.value == "Your name").offset(0, 1).value = "A B"
    rows = (
        ["seen" if place == "+" else row[int(place)] for place in order] + list(row[6:])
        for row in form.sheet.values
    )
    with (text := tmp_path / "q.csv").open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows(rows)
    assert read_returned(text).expert == "A B"


def test_a_revised_workbook_replaces_its_answers_and_an_old_one_undoes_nothing(coffee, tmp_path):
    form, study, versions = Form(coffee, tmp_path / "q.xlsx"), coffee, []
    expected = {
        "Neither Sleep nor Coffee can affect the other": 1,
        "Sleep came before Coffee": 1,
        "Coffee came before Sleep": 1,
    }
    for words, count in expected.items():
        form.choose(words)
        versions.append(form.returned())
        study = imported(study, versions[-1], "A").study
        assert len(study.answers) == count
    again = imported(study, versions[0], "A")
    assert again.study is study and again.items[0].status is RowStatus.OVERTAKEN
    assert [str(answer) for answer in study.answers] == ["coffee before sleep"]
    assert len(imported(study, versions[-1], "B").study.answers) == 2


def test_an_answer_on_a_link_leaves_what_was_said_of_the_order(diamond, tmp_path):
    form = Form(diamond, tmp_path / "q.xlsx")
    form.choose("a causes x")
    study = diamond.answered(Answer("a", Claim.BEFORE, "x", expert="A"))
    answers = imported(study, form.returned(), "A").study.answers
    assert list(map(str, answers)) == ["a before x", "a -> x"]


def test_answers_that_do_not_fit_the_study(coffee, diamond):
    returned = read_returned(SAVED_BY_LIBREOFFICE)
    taken = imported(coffee.leaving_out(["sleep"]), returned, "A")
    assert taken.new == 4 and "D9" in taken.remarks[0]
    with pytest.raises(InputError, match="another study"):
        imported(diamond, returned, "A")
    assert imported(coffee, replace(returned, responses=()), "A").study is coffee


def test_other_files_are_refused(coffee_file, tmp_path):
    with pytest.raises(InputError, match="not a questionnaire"):
        read_returned(coffee_file)
    (cut := tmp_path / "cut.xlsx").write_bytes(SAVED_BY_LIBREOFFICE.read_bytes()[:3000])
    with pytest.raises(InputError, match="Can't read cut"):
        read_returned(cut)


def test_nothing_is_written_when_nothing_needs_asking(whichway):
    Path("g.dagitty").write_text("dag { x -> y }")
    command = "questionnaire", "g.dagitty", "-x", "x", "-y", "y", "-o", "q.xlsx", "--json"
    assert whichway(*command) == {"questions": []} and not Path("q.xlsx").exists()
