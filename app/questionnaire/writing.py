"""The workbook as it is sent: questions, descriptions and drop-down lists, and none of the data."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, Cell
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.worksheet import Worksheet

from app.questionnaire.rows import Row, carries_timeline, rows
from app.questionnaire.sheet import NAME_PROMPT, Heading, ResponseOption, Statement, encode_key
from app.reporting.phrases.answers import CONFIDENCES
from app.reporting.phrases.questionnaire import instructions
from app.reporting.phrases.wording import Label
from app.study import Study
from core.files import replacing
from core.interview.questions import (
    Question,
)

_WIDTHS = {
    Heading.NUMBER: 5,
    Heading.QUESTION: 34,
    Heading.MEANING: 42,
    Heading.ANSWER: 44,
    Heading.CONFIDENCE: 13,
    Heading.REASON: 32,
}
"""In characters, so that they fit a laptop's screen together. The other columns are hidden."""
_COLUMNS = {heading: number for number, heading in enumerate(Heading, 1)}
_LINE_HEIGHT = 15
_TALLEST_ROW = 409
"""In points, as Excel allows."""
_LIKE_AN_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")
"""The format writes "A" as "_x0041_", so a name that looks so must have its underscore escaped."""
_BOLD = Font("Calibri", 11, bold=True)
_RULE = Side("thin", color="C5CBD3")
_BOX = Border(_RULE, _RULE, _RULE, _RULE)
_TO_FILL_IN = PatternFill("solid", fgColor="FFF9E0")
_HEADER = PatternFill("solid", fgColor="DDE6F5")


def write_workbook(study: Study, questions: Sequence[Question], expert: str, path: Path) -> None:
    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title = "Questions"
    label = _unambiguous(study)
    paragraphs = instructions(study, questions, label, timeline=carries_timeline(study))
    header = _introduce(sheet, study.title, paragraphs, expert)
    for heading, column in _COLUMNS.items():
        cell = _put(sheet, header, column, heading)
        cell.font, cell.fill, cell.border = _BOLD, _HEADER, _BOX
    for number, question in enumerate(rows(study, questions, label), 1):
        _ask(sheet, header + number, number, question, study, label)
    _lay_out(sheet)
    with replacing(path) as file:
        book.save(file)


def _unambiguous(study: Study) -> Label:
    uses = Counter(map(study.label, study.variables))

    def label(name: str) -> str:
        title = study.label(name)
        return f"{title} ({name})" if uses[title] > 1 else title

    return label


def _introduce(sheet: Worksheet, title: str, paragraphs: list[str], expert: str) -> int:
    """Returns the row where the questions' headings go."""
    for row, text in enumerate([title, *paragraphs], 1):
        _put(sheet, row, 1, text)
        sheet.merge_cells(start_row=row, end_row=row, start_column=1, end_column=len(_WIDTHS))
        sheet.row_dimensions[row].height = _height(text, sum(_WIDTHS.values()))
    sheet["A1"].font = Font(_BOLD.name, 14, bold=True)
    row = len(paragraphs) + 2
    prompt = _put(sheet, row, _COLUMNS[Heading.QUESTION], NAME_PROMPT)
    prompt.font, prompt.alignment = _BOLD, Alignment(horizontal="right", indent=1)
    _leave_blank(sheet, row, prompt.column + 1, expert)
    return row + 2


def _ask(
    sheet: Worksheet, row: int, number: int, question: Row, study: Study, label: Label
) -> None:
    described = (name for name in question.names if study.describe(name))
    texts = {
        Heading.NUMBER: f"{number}.",
        Heading.QUESTION: question.text,
        Heading.MEANING: "\n".join(f"{label(name)}: {study.describe(name)}" for name in described),
    }
    for heading, text in texts.items():
        _put(sheet, row, _COLUMNS[heading], text).border = _BOX
    answer, confidence, _ = (
        _leave_blank(sheet, row, _COLUMNS[heading])
        for heading in (Heading.ANSWER, Heading.CONFIDENCE, Heading.REASON)
    )

    key = tuple(
        ResponseOption(_printable(reply.sentence), tuple(map(Statement.of, reply.answers)))
        for reply in question.replies
    )
    _put(sheet, row, _COLUMNS[Heading.KEY], encode_key(key), wrap=False)
    # With its number in front, a choice can't be taken for a formula when it is picked.
    choices = [f"{place}. {choice.words}" for place, choice in enumerate(key, 1)]
    first, *_, last = (
        _put(sheet, row, column, choice, wrap=False)
        for column, choice in enumerate(choices, _COLUMNS[Heading.CHOICES])
    )
    # A list written into the rule itself would be cut at each comma, and at 255 characters.
    _drop_down(sheet, answer, f"${first.coordinate}:${last.coordinate}")
    _drop_down(sheet, confidence, '"' + ",".join(CONFIDENCES.values()) + '"')

    texts[Heading.ANSWER] = max(choices, key=len)
    sheet.row_dimensions[row].height = max(_height(texts[h], _WIDTHS[h]) for h in texts)


def _put(sheet: Worksheet, row: int, column: int, text: str, *, wrap: bool = True) -> Cell:
    """Write a cell as text, even if it starts with "="."""
    cell = sheet.cell(row, column)
    if text:
        cell.value = _LIKE_AN_ESCAPE.sub("_x005F_", _printable(text))
        cell.data_type = "s"
    cell.alignment = Alignment(vertical="top", wrap_text=wrap)
    return cell


def _printable(text: str) -> str:
    return ILLEGAL_CHARACTERS_RE.sub(" ", text)


def _leave_blank(sheet: Worksheet, row: int, column: int, text: str = "") -> Cell:
    """A cell for the expert. It is formatted as text, so that a reason may start with a dash."""
    cell = _put(sheet, row, column, text)
    cell.fill, cell.border, cell.number_format = _TO_FILL_IN, _BOX, "@"
    return cell


def _drop_down(sheet: Worksheet, cell: Cell, source: str) -> None:
    rule = DataValidation(
        type="list",
        formula1=source,
        allow_blank=True,
        showErrorMessage=True,
        errorStyle="warning",
        error=f"Please choose from the list. Your own words are welcome under {Heading.REASON}.",
    )
    rule.add(cell)
    sheet.add_data_validation(rule)


def _height(text: str, width: int) -> float:
    """Spreadsheets don't all fit a row to its text. Breaking at words wastes some of each line."""
    lines = sum(math.ceil(len(line) / (0.9 * width)) for line in text.split("\n"))
    return min(_TALLEST_ROW, _LINE_HEIGHT * (lines + 0.5))


def _lay_out(sheet: Worksheet) -> None:
    for heading, width in _WIDTHS.items():
        sheet.column_dimensions[get_column_letter(_COLUMNS[heading])].width = width
    for column in range(_COLUMNS[Heading.KEY], sheet.max_column + 1):
        sheet.column_dimensions[get_column_letter(column)].hidden = True
    sheet.sheet_view.showGridLines = False
    sheet.page_setup.orientation = "landscape"
    sheet.page_setup.fitToHeight = 0
    sheet.sheet_properties.pageSetUpPr.fitToPage = True
