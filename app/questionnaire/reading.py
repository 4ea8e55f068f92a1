"""The workbook as it comes back, from whichever program saved it."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from string import ascii_uppercase

from app.questionnaire.sheet import NAME_PROMPT, Heading, Key, ResponseOption, Statement, decode_key
from app.reporting.phrases.answers import CONFIDENCES
from core.errors import InputError, listed
from core.files import read_text, require_readable
from core.knowledge.answers import LEAST_CONFIDENCE, Claim
from core.progress import Progress, silent
from core.spreadsheet import open_workbook
from core.tables.layout import find_separator, split

_MOST_BYTES = 2**24
_MOST_ROWS = 2000
_TEXT_FILES = ".csv", ".tsv", ".txt"

type Grid = list[list[str]]


@dataclass(frozen=True)
class Answered:
    """One question that was answered."""

    cell: str
    statements: tuple[Statement, ...]
    key: Key
    confidence: float | None
    reason: str


@dataclass(frozen=True)
class Returned:
    file: str
    expert: str
    questions: int
    responses: tuple[Answered, ...]
    problems: tuple[str, ...]
    """The cells that can't be understood. Their rows are not among the responses."""
    remarks: tuple[str, ...]

    @property
    def is_blank(self) -> bool:
        return not (self.responses or self.problems or self.remarks)


def read_returned(path: Path, progress: Progress = silent) -> Returned:
    """Read a workbook. If its sheet was copied, take the copy that has the answers."""
    sheets = [_read(grid, top, path.name) for grid in _grids(path) for top in _headers(grid)]
    if not sheets:
        raise InputError(
            f"{path.name} is not a questionnaire from Whichway, or it has lost its row of headings "
            "or its hidden columns. Ask for the file itself, and not a copy of its cells."
        )
    filled = [sheet for sheet in sheets if not sheet.is_blank]
    if len(set(filled)) > 1:
        raise InputError(f"{path.name} has several sheets of answers. Save each in its own file.")
    return (filled or sheets)[0]


def _grids(path: Path) -> list[Grid]:
    require_readable(path, _MOST_BYTES)
    if path.suffix.lower() in _TEXT_FILES:
        text = read_text(path, _MOST_BYTES)
        return [split(text, find_separator(text))]
    try:
        book = open_workbook(path)
        sheets = (book.get_sheet_by_name(n, load_merged_cells=False) for n in book.sheet_names)
        grids = [sheet.to_python(skip_empty_area=False, nrows=_MOST_ROWS) for sheet in sheets]
    except InputError:
        raise
    except Exception as error:  # The library has an error of its own for each kind of damage.
        raise InputError(f"Can't read {path.name} as a workbook: {error}") from error
    return [[list(map(_text, row)) for row in grid] for grid in grids]


def _text(cell: object) -> str:
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)


def _plain(text: str) -> str:
    """Normalise what typing, pasting or autocorrection may change."""
    text = unicodedata.normalize("NFKC", text).casefold().replace("’", "'")
    return " ".join(text.split()).rstrip(".:")


def _headers(grid: Grid) -> Iterator[int]:
    key = _plain(Heading.KEY)
    return (number for number, row in enumerate(grid) if key in map(_plain, row))


def _read(grid: Grid, top: int, file: str) -> Returned:
    columns = _columns(grid[top], file)
    width = max(map(len, grid))
    responses, problems, remarks = [], [], []
    questions = 0
    for number, cells in enumerate(grid[top + 1 :], top + 2):
        row = _Row(number, [*cells, *[""] * (width - len(cells))], columns)
        questions += bool(row[Heading.KEY])
        if row[Heading.ANSWER]:
            try:
                responses.append(row.response())
            except InputError as problem:
                problems.append(str(problem))
        elif row[Heading.REASON]:
            remarks.append(f"{row.quoted(Heading.REASON)}, but no answer was chosen beside it.")
    _require_one_each(responses, file)
    expert = _name(grid[:top], grid[top])
    return Returned(file, expert, questions, tuple(responses), tuple(problems), tuple(remarks))


def _columns(headings: Sequence[str], file: str) -> dict[Heading, int]:
    found = list(map(_plain, headings))
    needed = Heading.ANSWER, Heading.CONFIDENCE, Heading.REASON, Heading.KEY
    for heading in needed:
        if (count := found.count(_plain(heading))) != 1:
            raise InputError(f'{file} should have one column headed "{heading}", and has {count}.')
    return {heading: found.index(_plain(heading)) for heading in needed}


def _name(above: Grid, headings: Sequence[str]) -> str:
    """The expert's name, from the row of its prompt.

    It is after the prompt in the same cell, or in its own box, which moves with the column that it
    stands over. Failing those, it is the nearest text to the prompt's right.
    """
    for row in above:
        cells = [" ".join(cell.split()) for cell in row]
        for column, cell in enumerate(cells):
            if prompt := re.match(f"{NAME_PROMPT}\\b[ :]*(.*)", cell, re.IGNORECASE):
                under = dict(zip(map(_plain, headings), cells, strict=False))
                places = prompt[1], under.get(_plain(Heading.MEANING)), *cells[column + 1 :]
                return next((text for text in places if text and text != cell), "")
    return ""


def _require_one_each(responses: Sequence[Answered], file: str) -> None:
    """Check that no question was copied and then answered in another way."""
    firsts: dict[Key, Answered] = {}
    for response in responses:
        if (first := firsts.setdefault(response.key, response)).statements != response.statements:
            raise InputError(
                f"In {file}, cells {first.cell} and {response.cell} differ on one question."
            )


@dataclass(frozen=True)
class _Row:
    number: int
    cells: list[str]
    columns: dict[Heading, int]

    def __getitem__(self, heading: Heading) -> str:
        return self.cells[self.columns[heading]].strip()

    def address(self, heading: Heading) -> str:
        letters, column = "", self.columns[heading] + 1
        while column:
            column, place = divmod(column - 1, len(ascii_uppercase))
            letters = ascii_uppercase[place] + letters
        return f"{letters}{self.number}"

    def quoted(self, heading: Heading) -> str:
        return f'Cell {self.address(heading)} says "{self[heading]}"'

    def response(self) -> Answered:
        if not (key := decode_key(self[Heading.KEY])):
            raise InputError(f"{self.quoted(Heading.ANSWER)}, but there is no question in its row.")
        cell, statements = self.address(Heading.ANSWER), self._choice(key).statements
        return Answered(cell, statements, key, self._confidence(), self[Heading.REASON])

    def _choice(self, key: Key) -> ResponseOption:
        """Match the answer by its full text, its number or its words. Nothing else is guessed."""
        given = _plain(self[Heading.ANSWER])
        for place, choice in enumerate(key, 1):
            spellings = {_plain(f"{place}. {choice.words}"), str(place), _plain(choice.words)}
            if any(each.claim is Claim.UNKNOWN for each in choice.statements):
                spellings |= {"don't know", "dont know", "do not know"}
            if given in spellings:
                return choice
        raise InputError(f"{self.quoted(Heading.ANSWER)}, which is not in its list of choices.")

    def _confidence(self) -> float | None:
        """Read a confidence given in words, as a probability or as a percentage."""
        given = _plain(self[Heading.CONFIDENCE])
        words = {_plain(word): chance for chance, word in CONFIDENCES.items()}
        if not given or given in words:
            return words.get(given)
        if number := re.fullmatch(r"(\d*[.,]?\d+) ?(%?)", given):
            value = float(number[1].replace(",", "."))
            chance = value / 100 if number[2] or value > 1 else value
            if LEAST_CONFIDENCE <= chance <= 1:
                return chance
        raise InputError(
            f"{self.quoted(Heading.CONFIDENCE)}. A confidence is one of "
            f"{listed(CONFIDENCES.values())}, or a chance from {LEAST_CONFIDENCE:.0%} to 100%."
        )
