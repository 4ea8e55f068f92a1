"""What a returned workbook adds to a study's log."""

import hashlib
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path

import msgspec

from app.questionnaire.reading import Answered, Returned
from app.questionnaire.sheet import Statement
from app.study import Study
from app.study.parts import QUESTIONNAIRE
from core.errors import InputError, counted, listed
from core.knowledge.answers import DEFAULT_CONFIDENCE, Answer

_ID_LENGTH = 32


class RowStatus(StrEnum):
    NEW = ""
    KNOWN = "Already in the study."
    OVERTAKEN = "Imported before, and since withdrawn or replaced. It stays so."
    UNUSED = "Left aside, since one of its variables is not in use."


@dataclass(frozen=True)
class Item:
    response: Answered
    answers: tuple[Answer, ...]
    status: RowStatus


@dataclass(frozen=True)
class Import:
    returned: Returned
    expert: str
    items: tuple[Item, ...]
    study: Study
    """The study with the new answers, or the same object if there are none."""

    @property
    def new(self) -> int:
        return sum(item.status is RowStatus.NEW for item in self.items)

    @property
    def summary(self) -> str:
        answered = f"{len(self.items)} of {counted(self.returned.questions, 'question')}"
        news = counted(self.new, "new answer") if self.new else "nothing new"
        return f"In {self.returned.file}, {self.expert} answers {answered}: {news}."

    @property
    def remarks(self) -> list[str]:
        """Whatever the expert wrote that is not in force once it is imported."""
        lost = (
            item for item in self.items if item.status in (RowStatus.OVERTAKEN, RowStatus.UNUSED)
        )
        return [*self.returned.remarks, *(f"Cell {x.response.cell}: {x.status}" for x in lost)]


def signature(study: Study, returned: Returned, otherwise: str = "") -> str:
    """The expert's name, or else the file's. Empty if only the user can say whose it is.

    That is so once other answers have come under the file's name: this may be their revision, or
    a second expert's copy of the same workbook.
    """
    if name := returned.expert or otherwise:
        return name
    stem = Path(returned.file).stem
    taken = stem.casefold() in map(str.casefold, study.experts)
    return "" if taken and imported(study, returned, stem).new else stem


def unsigned(returned: Returned) -> str:
    return (
        f"{returned.file} has no name in it, and the study has other answers from a file so "
        f'called. Say whose these are: "{Path(returned.file).stem}" if they revise those.'
    )


def imported(study: Study, returned: Returned, expert: str) -> Import:
    """A new answer takes the place of whatever the same expert had said on that question."""
    _require_own(study, returned)
    items = tuple(_item(study, response, expert) for response in returned.responses)
    new = [item for item in items if item.status is RowStatus.NEW]
    choices = (choice for item in new for choice in item.response.key)
    asked = {statement for choice in choices for statement in choice.statements}
    in_file = {answer.id for item in items for answer in item.answers}
    revised = [
        answer
        for answer in study.answers
        if Statement.of(answer) in asked and answer.expert == expert and answer.id not in in_file
    ]
    answers = dict.fromkeys(answer for item in new for answer in item.answers)
    return Import(returned, expert, items, study.withdrawing(*revised).recording(*answers))


def _require_own(study: Study, returned: Returned) -> None:
    spoken_of = [_names(response) for response in returned.responses]
    if spoken_of and not any(names <= set(study.names) for names in spoken_of):
        strangers = sorted(set().union(*spoken_of) - set(study.names))
        raise InputError(
            f"{returned.file} seems to be for another study. This one has no {listed(strangers)}."
        )


def _names(response: Answered) -> set[str]:
    return {name for each in response.statements for name in each.answer.names}


def _item(study: Study, response: Answered, expert: str) -> Item:
    """The id is a hash of the row, so that a row is recognised when it is imported again."""
    confidence = response.confidence or DEFAULT_CONFIDENCE
    content = expert, response.statements, confidence, response.reason
    answers = tuple(
        replace(
            statement.answer,
            confidence=confidence,
            expert=expert,
            note=response.reason,
            workspace=QUESTIONNAIRE,
            id=hashlib.sha256(msgspec.json.encode((content, statement))).hexdigest()[:_ID_LENGTH],
        )
        for statement in response.statements
    )
    ids = {answer.id for answer in answers}
    if ids <= {answer.id for answer in study.answers}:
        return Item(response, answers, RowStatus.KNOWN)
    if ids & {entry.id for entry in study.log}:
        return Item(response, answers, RowStatus.OVERTAKEN)
    usable = _names(response) <= set(study.answerable)
    return Item(response, answers, RowStatus.NEW if usable else RowStatus.UNUSED)
