"""The question card."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtGui import QKeySequence, QResizeEvent, QShortcut
from PySide6.QtWidgets import QFrame, QLineEdit, QPushButton, QSizePolicy

from app.reporting.phrases.answers import CONFIDENCES
from app.reporting.phrases.questions import asking
from app.session import hints
from app.session.conversation import Conversation
from app.session.prompt import KEYS, Prompt, Reply, replies
from app.session.results import Results, View
from app.window.panels.checklist import Checklist
from app.window.widgets import (
    Choice,
    Fold,
    button,
    choice,
    column,
    label,
    literal,
    panel,
    refill,
    row,
    say,
    shorten,
    tip,
)
from core.interview.questions import CausesQuestion, DesignQuestion

_WIDE_KEYS = 2
"""The first replies name the variables, so each has a line to itself."""
_SHOWN_KEYS = "12340"
"""The last reply is 0 as well as 5, so that a question with fewer shows no gap in its numbers."""
_RULED_OUT = "The tiers, or the required and forbidden arrows, rule this out."


def confidence_choice(results: Results) -> Choice:
    def choose(confidence: float) -> None:
        results.confidence = confidence
        results.notify()

    confidences = ((text, chance) for chance, text in CONFIDENCES.items())
    control = choice("How sure the expert is", confidences, choose)
    control.setMinimumContentsLength(8)
    return control


class Card(QFrame):
    more_wanted = Signal(object, object)
    """Asks for the menu of a question's rarer replies, at a position on the screen."""

    def __init__(self, conversation: Conversation) -> None:
        super().__init__(accessibleName="Question")
        self.setProperty("role", "card")
        self._conversation, self._results = conversation, conversation.results
        self.prompt = Prompt("")
        self.progress, self.title = label(role="progress"), label(role="question")
        self.context, self.text, self.hint = label(role="muted"), label(), label(role="muted")
        self.answers: list[QPushButton] = []
        self._replies: list[Reply | None] = [None] * KEYS
        for key in range(KEYS):
            answer = button("", partial(self._give, key), "answer" if key < _WIDE_KEYS else "other")
            answer.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            answer.installEventFilter(self)
            for digit in {str(key + 1), _SHOWN_KEYS[key]}:
                QShortcut(QKeySequence(digit), answer, answer.click)
            self.answers.append(answer)
        self.more = button("More…", self._show_more, "other", "Other answers")
        self.confidence = confidence_choice(self._results)
        self.note = QLineEdit(
            placeholderText="Why (optional)", accessibleName="A note on the answer"
        )
        self.note.textChanged.connect(partial(setattr, conversation, "note"))
        self.note.returnPressed.connect(self.answers[0].setFocus)
        self.reveal = button("What does the data say?", self._reveal, "link")
        self.sort = button("Open the timeline…", conversation.start_sorting, "link")
        self.checklist = Checklist(conversation, self.refresh)
        self._buttons = panel(
            column(
                *self.answers[:_WIDE_KEYS],
                row(*((answer, 1) for answer in self.answers[_WIDE_KEYS:-1])),
                row((self.answers[-1], 1), self.more),
            )
        )
        self._form = panel(
            column(
                self._buttons,
                self.checklist,
                row(self.confidence, (self.note, 1)),
                row(self.reveal, None, self.sort),
            )
        )
        self._offers, self._extras = column(), column(spacing=0)
        self.extras = Fold("Corrections and next steps", panel(self._extras))
        self.instruments = choice("An instrument of your own", (), self._take_instrument)
        # What changes under the pointer comes last, so that the buttons never move away from it.
        self.setLayout(
            column(
                self.progress,
                self.title,
                self.context,
                self._form,
                self.hint,
                self.text,
                self._offers,
                self.instruments,
                self.extras,
                margin=12,
                spacing=5,
            )
        )
        self._foreseen = ""

    def refresh(self) -> None:
        before, prompt, study = self.prompt, self._conversation.prompt(), self._results.study
        for answer in (*self.answers, self.checklist.confirm):
            answer.blockSignals(prompt.waiting)
        if self.note.text() != self._conversation.note:
            self.note.setText(self._conversation.note)
        if not self.confidence.view().isVisible():
            self.confidence.select(self._results.confidence)
        if prompt.waiting:
            return
        self.prompt, ends = prompt, prompt.pair
        if ends != before.pair:
            self._foreseen = ""
        self._form.setVisible(not isinstance(prompt.question, DesignQuestion | None))
        self._buttons.setVisible(prompt.has_buttons)
        self.checklist.show_prompt(prompt)
        self.reveal.setVisible(ends is not None and not self._conversation.revealed)
        self.sort.setVisible(self._results.view == View.DETERMINISTIC)
        title = asking(prompt.question, study.label) if prompt.question else prompt.title
        leaning = hints.leaning(self._results, ends) if ends and self._conversation.revealed else ""
        named = (prompt.question.effect,) if isinstance(prompt.question, CausesQuestion) else ends
        meanings = (
            f"{study.label(n)}: {study.describe(n)}" for n in named or () if study.describe(n)
        )
        say(self.progress, prompt.progress)
        say(self.title, title)
        if (style := "font-size: 10.5pt" * (len(title) > 70)) != self.title.styleSheet():
            self.title.setStyleSheet(style)
        earlier = hints.said_before(study, ends) if ends else ""
        say(self.context, "\n".join([*meanings, earlier]).strip())
        say(self.hint, self._foreseen or leaning)
        say(self.text, "" if self._foreseen else prompt.text)
        self._name_answers()
        numbered = ((text, k) for k, (text, _) in enumerate(prompt.instruments))
        self.instruments.offer([("Or choose an instrument of your own…", None), *numbered])
        self.instruments.setVisible(bool(prompt.instruments))
        self.extras.setVisible(bool(prompt.extras))
        texts = [text for text, _ in prompt.offers + prompt.extras]
        if texts != [text for text, _ in before.offers + before.extras]:
            first = len(prompt.offers)
            numbered_texts = list(enumerate(texts))
            refill(self._offers, (self._offer(*each, "") for each in numbered_texts[:first]))
            refill(self._extras, (self._offer(*each, "link") for each in numbered_texts[first:]))

    def _offer(self, number: int, text: str, role: str) -> QPushButton:
        shown = shorten(self, text, self.width() - 60)
        return button(shown, partial(self._accept, number), role, hint=text)

    def _accept(self, offer: int) -> None:
        (self.prompt.offers + self.prompt.extras)[offer][1]()

    def _take_instrument(self, offer: int | None) -> None:
        self.instruments.select(None)
        if offer is not None:
            self.prompt.instruments[offer][1]()

    def _give(self, key: int) -> None:
        if reply := self._replies[key]:
            self._conversation.reply(reply)
            self.refresh()

    def _show_more(self) -> None:
        self.more_wanted.emit(
            self.prompt.question, self.more.mapToGlobal(self.more.rect().bottomLeft())
        )

    def _name_answers(self) -> None:
        question, name = self.prompt.question, self._results.study.label
        self._replies = (
            replies(question, name)[:KEYS]
            if question and self.prompt.has_buttons
            else [None] * KEYS
        )
        for key, control, reply in zip(_SHOWN_KEYS, self.answers, self._replies, strict=True):
            control.setVisible(reply is not None)
            if reply:
                control.setAccessibleName(reply.sentence)
                control.setEnabled(possible := self._conversation.admits(reply))
                control.setToolTip(tip(reply.sentence if possible else _RULED_OUT))
                control.setText(literal(f"{key}  {reply.brief or self._fitted(reply, control)}"))

    def _fitted(self, reply: Reply, control: QPushButton) -> str:
        """The sentence, on two lines if the names are long."""
        room = self.width() - 90
        if control.fontMetrics().horizontalAdvance(reply.sentence) <= room:
            return reply.sentence
        names = map(self._results.study.label, reply.answers[0].names)
        subject = next(filter(reply.sentence.startswith, names), "")
        rest = reply.sentence.removeprefix(subject).strip()
        return f"{shorten(control, subject, room)}\n    {shorten(control, rest, room)}"

    def _reveal(self) -> None:
        self._conversation.revealed = True
        self._results.notify()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._name_answers()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Enter, QEvent.Type.Leave) and isinstance(
            watched, QPushButton
        ):
            entering = event.type() == QEvent.Type.Enter and watched.isEnabled()
            reply = self._replies[self.answers.index(watched)] if entering else None
            self._foreseen = self._conversation.foresee(reply)
        return False
