"""Writing the workbook for an absent expert, and taking in its answers after a preview."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLineEdit, QWidget

from app.questionnaire.importing import Import, Item, RowStatus, imported, signature, unsigned
from app.questionnaire.reading import Returned, read_returned
from app.questionnaire.sending import SUFFIX, write_questionnaire
from app.reporting.phrases.answers import circumstances, said
from app.reporting.phrases.questionnaire import written
from app.reporting.phrases.wording import joined
from app.session.session import Session
from app.study import Study
from app.window.files import Files
from app.window.lines import Lines
from app.window.widgets import column, label, row, say
from core.errors import listed
from core.interview.questions import (
    Question,
)

_WORKBOOKS = "Workbooks (*.xlsx *.xlsm *.xls *.ods *.csv);;All files (*)"


class Questionnaires:
    def __init__(self, window: QWidget, session: Session, files: Files) -> None:
        self._window, self._session, self._files = window, session, files

    def send(self) -> None:
        study, files = self._session.study, self._files
        title, stem = "Write questions for an absent expert", f"{study.title} questions"
        if path := files.to_write(title, stem, {SUFFIX: "Workbook"}):
            job = write_questionnaire, study, "", path
            files.start(partial(self._sent, path), files.failed.emit, *job)

    def receive(self) -> None:
        if path := self._files.to_open("Import an expert's answers", _WORKBOOKS):
            self._files.start(self._preview, self._files.failed.emit, read_returned, path)

    def _sent(self, path: Path, questions: list[Question]) -> None:
        signal = self._files.done if questions else self._files.told
        signal.emit(written(len(questions), path))

    def _preview(self, returned: Returned) -> None:
        preview = Preview(self._window, self._session.study, returned)
        preview.accepted.connect(lambda: self._take(returned, preview.expert))
        preview.finished.connect(preview.deleteLater)
        preview.open()

    def _take(self, returned: Returned, expert: str) -> None:
        """Import into the present study, which may have gained results during the preview."""
        taken = imported(self._session.study, returned, expert)
        self._session.edit(f"Import the answers of {expert}", taken.study)
        self._files.done.emit(taken.summary)


class Preview(QDialog):
    def __init__(self, parent: QWidget, study: Study, returned: Returned) -> None:
        self._signature = signature(study, returned)
        first = imported(study, returned, self._signature)
        super().__init__(parent, windowTitle="Import an expert's answers")
        self._study, self._returned = study, returned
        self.name = QLineEdit(first.expert, accessibleName="Whose answers these are")
        self.summary, self.lines = label(role="heading"), Lines("The answers in the workbook")
        unread = label(role="warning")
        say(unread, _unread(returned))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.take = buttons.addButton("Import", QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        whose = row(label("Under the name", wrap=False), self.name)
        self.setLayout(
            column(self.summary, whose, unread, (self.lines, 1), buttons, margin=14, spacing=10)
        )
        self.resize(620, 480)
        self.name.textChanged.connect(lambda: self._show(imported(study, returned, self.expert)))
        self._show(first)

    @property
    def expert(self) -> str:
        return self.name.text().strip() or self._signature

    def _show(self, taken: Import) -> None:
        troubles = [
            *(f"Not understood\n{problem}" for problem in self._returned.problems),
            *(f"Not an answer\n{remark}" for remark in self._returned.remarks),
        ]
        entries = [*troubles, *(_entry(item, taken) for item in taken.items)]
        self.lines.offer([(text, None) for text in entries])
        self.summary.setText(taken.summary if taken.expert else unsigned(self._returned))
        self.take.setEnabled(bool(taken.new and taken.expert))


def _unread(returned: Returned) -> str:
    if not returned.problems:
        return ""
    return (
        "The rows that are not understood will be left out. You can mend them in the workbook, "
        "and import it again."
    )


def _entry(item: Item, taken: Import) -> str:
    first, study = item.answers[0], taken.study
    rivals = {
        expert
        for dispute in study.disputes
        if first.pair in dispute.pairs and item.status is RowStatus.NEW
        for expert in dispute.experts
        if expert != taken.expert
    }
    names = listed(sorted(expert or "an unnamed expert" for expert in rivals))
    sentence = ", and ".join(said(answer, study.label) for answer in item.answers)
    status = joined(item.status, names and f"This disagrees with {names}.")
    return "\n".join(filter(None, (sentence, circumstances(first), status)))
