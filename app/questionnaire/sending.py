"""From a study to the workbook for its absent expert."""

from pathlib import Path

from app.methods.batch import questions_to_send
from app.questionnaire.reading import read_returned
from app.study import Study
from core.errors import InputError
from core.interview.questions import (
    Question,
)
from core.progress import Progress, silent
lazy from app.questionnaire.writing import write_workbook

SUFFIX = ".xlsx"


def write_questionnaire(
    study: Study, expert: str, path: Path, progress: Progress = silent
) -> list[Question]:
    """Write the workbook, unless there is nothing to ask. `expert` is a name to fill in."""
    if path.suffix.lower() != SUFFIX:
        raise InputError(f"A questionnaire's name must end in {SUFFIX}, and {path.name} doesn't.")
    if questions := questions_to_send(study, progress):
        write_workbook(study, questions, expert, path)
    return questions


def may_replace(path: Path) -> bool:
    """Whether nothing would be lost: there is no such file, or it is a blank questionnaire."""
    try:
        return not path.exists() or read_returned(path).is_blank
    except InputError:
        return False
