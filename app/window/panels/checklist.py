"""The form on the card for "Which of these directly affect V?"."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QStringListModel, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QMouseEvent, QShortcut
from PySide6.QtWidgets import (
    QCheckBox,
    QCompleter,
    QFrame,
    QLineEdit,
    QProgressBar,
    QWidget,
)

from app.reporting.phrases import review
from app.session.conversation import Conversation
from app.session.prompt import Prompt, Tick, ticking
from app.window.widgets import button, column, label, refill, row, tip
from core.interview.assumptions import Candidate
from core.interview.questions import CausesQuestion

_DIGITS = "1234567890"
_BAR_WIDTH, _WORDS_WIDTH = 44, 84
_CONFIRMING_KEYS = Qt.Key.Key_Return, Qt.Key.Key_Enter


class CandidateRow(QFrame):
    """One possible cause: its tick, what the table says of it, and "not sure"."""

    def __init__(
        self, candidate: Candidate, title: str, meaning: str, changed: Callable[[], None]
    ) -> None:
        super().__init__()
        self.setProperty("role", "line")
        self.name, self._changed = candidate.name, changed
        # A check box's own text can't wrap, and long names may differ only in their middles.
        self.box, words = QCheckBox(accessibleName=title), label(title)
        words.setToolTip(tip(meaning))
        self.unsure = button("?", partial(self._keep_one, sure=False), "unsure", "Not sure (?)")
        self.unsure.setAccessibleName(f"Not sure of {title}")
        self.unsure.setCheckable(True)
        self.unsure.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.box.clicked.connect(lambda: self._keep_one(sure=True))
        self.key = label(role="muted", wrap=False)
        self.key.setFixedWidth(12)
        self.setLayout(row(self.key, self.box, (words, 1), *_evidence(candidate), self.unsure))

    @property
    def tick(self) -> Tick:
        if self.unsure.isChecked():
            return Tick.UNSURE
        return Tick.YES if self.box.isChecked() else Tick.NO

    def _keep_one(self, *, sure: bool) -> None:
        (self.unsure if sure else self.box).setChecked(False)
        self.box.setFocus()
        self._changed()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.box.click()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.text() == "?":
            self.unsure.click()
        else:
            event.ignore()


def _evidence(candidate: Candidate) -> list[QWidget]:
    if candidate.chance is None:
        return []
    words = label(review.evidence(candidate), "muted", wrap=False)
    words.setFixedWidth(_WORDS_WIDTH)
    words.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
    bar = QProgressBar(textVisible=False, accessibleName="How likely, by the table")
    bar.setValue(round(100 * candidate.chance))
    bar.setFixedWidth(_BAR_WIDTH)
    for each in words, bar:
        each.setToolTip(tip(review.evidence_sentence(candidate)))
    return [words, bar]


class CauseFinder(QLineEdit):
    """Finds a variable by any part of its name. Enter takes the first match, or the one marked."""

    def __init__(self, found: Callable[[str], None]) -> None:
        super().__init__(placeholderText="Another cause…", accessibleName="Another cause")
        self._found, self.titles = found, QStringListModel(self)
        self._matches = QCompleter(self.titles, self)
        self._matches.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self._matches.setFilterMode(Qt.MatchFlag.MatchContains)
        self._matches.setWidget(self)
        self._matches.activated.connect(found)
        self.textEdited.connect(self._suggest)

    def _suggest(self, text: str) -> None:
        self._matches.setCompletionPrefix(text.strip())
        self._matches.complete()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        popup = self._matches.popup()
        if popup and self.text() and event.key() in _CONFIRMING_KEYS:
            title = popup.currentIndex().data() or self._matches.currentCompletion()
            popup.hide()
            self._found(title)
        else:
            super().keyPressEvent(event)


class Checklist(QWidget):
    """Every line starts unticked, so that a tick is the expert's own word."""

    def __init__(self, conversation: Conversation, answered: Callable[[], None]) -> None:
        super().__init__(accessibleName="Checklist")
        self._conversation, self._answered = conversation, answered
        self._question: CausesQuestion | None = None
        self._others: dict[str, str] = {}
        self.lines: list[CandidateRow] = []
        self._rows = column(spacing=0)
        self.search = CauseFinder(self._add_cause)
        self.confirm = button("Confirm", self._confirm, "primary")
        self.setLayout(
            column(label(review.DIRECTLY, "muted"), self._rows, row((self.search, 1), self.confirm))
        )
        for number, digit in enumerate(_DIGITS):
            QShortcut(QKeySequence(digit), self, partial(self._toggle, number))

    def show_prompt(self, prompt: Prompt) -> None:
        """The ticks stay for as long as the question does."""
        question = prompt.question if isinstance(prompt.question, CausesQuestion) else None
        self.setVisible(question is not None)
        if question == self._question:
            return
        self._question, had_focus = question, self.isAncestorOf(self.window().focusWidget())
        self.lines = []
        refill(self._rows, ())
        self.search.clear()
        if question:
            study, known = self._conversation.results.study, {x.name: x for x in prompt.candidates}
            for name in question.candidates:
                self._add_line(known.get(name, Candidate(name, False, None)))
            others = (name for name in study.variables if name not in question.names)
            self._others = {study.label(name): name for name in others}
            self._update()
            if had_focus and self.lines:
                self.lines[0].box.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """On an untouched list it takes two presses, so that a stray one denies nothing."""
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.focusNextPrevChild(event.key() == Qt.Key.Key_Down)
        elif event.key() not in _CONFIRMING_KEYS or event.isAutoRepeat():
            event.ignore()
        elif all(line.tick is Tick.NO for line in self.lines):
            self.confirm.setFocus()
        else:
            self.confirm.click()

    def _add_line(self, candidate: Candidate) -> CandidateRow:
        study, name = self._conversation.results.study, candidate.name
        line = CandidateRow(candidate, study.label(name), study.describe(name), self._update)
        line.key.setText(_DIGITS[len(self.lines) : len(self.lines) + 1])
        self._rows.addWidget(line)
        line.show()
        self.lines.append(line)
        if before := self.search.previousInFocusChain():
            QWidget.setTabOrder(before, line.box)
        return line

    def _add_cause(self, title: str) -> None:
        if name := self._others.pop(title, None):
            self.search.clear()
            self._add_line(Candidate(name, False, None)).box.click()

    def _toggle(self, number: int) -> None:
        for line in self.lines[number : number + 1]:
            line.box.click()

    def _update(self) -> None:
        ticks = [line.tick for line in self.lines]
        self.confirm.setText(review.confirming(ticks.count(Tick.YES), ticks.count(Tick.UNSURE)))
        self.confirm.setEnabled(bool(ticks))
        self.search.titles.setStringList(sorted(self._others, key=str.casefold))
        self.search.setEnabled(bool(self._others))

    def _confirm(self) -> None:
        if self._question:
            ticks = {line.name: line.tick for line in self.lines}
            name = self._conversation.results.study.label
            self._conversation.reply(ticking(self._question.effect, ticks, name))
            self._answered()
