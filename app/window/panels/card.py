"""The question card."""

from functools import partial

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QKeySequence, QResizeEvent, QShortcut
from PySide6.QtWidgets import QFrame, QLineEdit, QMenu, QPushButton, QSizePolicy

from app.window.conversation import Conversation, Prompt
from app.window.widgets import (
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
from core.graph import Pair
from core.knowledge.answers import DEFAULT_CONFIDENCE, Answer, Claim

CONFIDENCES = (
    ("Certain", 1.0),
    ("Very sure", 0.97),
    ("Fairly sure", DEFAULT_CONFIDENCE),
    ("Leaning", 0.7),
    ("A hunch", 0.5),
)
# Each is the claim, whether the pair is read backwards, and the text where it names no variable.
_MAIN = (
    (Claim.CAUSES, False, ""),
    (Claim.CAUSES, True, ""),
    (Claim.HIDDEN, False, "Hidden cause"),
    (Claim.NONE, False, "No direct link"),
    (Claim.UNKNOWN, False, "Don't know"),
)
_MORE = (
    (Claim.CAUSES_CONFOUNDED, False), (Claim.CAUSES_CONFOUNDED, True),
    (Claim.CANNOT_CAUSE, False), (Claim.CANNOT_CAUSE, True), (Claim.LINKED, False),
)  # fmt: skip
_RULED_OUT = "The tiers, or the required and forbidden arrows, rule this out."


class Card(QFrame):
    def __init__(self, conversation: Conversation) -> None:
        super().__init__(accessibleName="Question")
        self.setProperty("role", "card")
        self._conversation, self._results = conversation, conversation.results
        self.prompt = Prompt("")
        self.progress, self.title = label(role="progress"), label(role="question")
        self.context, self.text, self.hint = label(role="muted"), label(), label(role="muted")
        self.answers: list[QPushButton] = []
        for key, (claim, backwards, text) in enumerate(_MAIN, 1):
            answer = button(
                f"{key}  {text}",
                partial(self._give, claim, backwards),
                "other" if text else "answer",
            )
            answer.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            answer.installEventFilter(self)
            QShortcut(QKeySequence(str(key)), answer, answer.click)
            self.answers.append(answer)
        self.more = QPushButton("More…", accessibleName="Other answers")
        self.more.setProperty("role", "other")
        self.more.setMenu(menu := QMenu(self))
        menu.aboutToShow.connect(lambda: self.fill_menu(menu, self.prompt.pair, rare_only=True))
        self.confidence = choice("How sure the expert is", CONFIDENCES, self._set_confidence)
        self.confidence.select(DEFAULT_CONFIDENCE)
        self.confidence.setMinimumContentsLength(8)
        self.expert = QLineEdit(placeholderText="Who", accessibleName="The expert's name")
        self.note = QLineEdit(
            placeholderText="Why (optional)", accessibleName="A note on the answer"
        )
        for field in self.expert, self.note:
            field.returnPressed.connect(self.answers[0].setFocus)
        self.reveal = button("What does the data say?", self._reveal, "link")
        self._form = panel(
            column(
                *self.answers[:2],
                row(*((answer, 1) for answer in self.answers[2:]), self.more),
                row(self.confidence, (self.expert, 2), (self.note, 3)),
                row(self.reveal, None),
            )
        )
        self._offers = column()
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
                margin=12,
                spacing=5,
            )
        )
        self._foreseen = ""

    def refresh(self) -> None:
        before, prompt, study = self.prompt, self._conversation.prompt(), self._results.study
        for answer in self.answers:
            answer.blockSignals(prompt.waiting)
        if prompt.waiting:
            return
        self.prompt, ends = prompt, prompt.pair
        if ends != before.pair:
            self._foreseen = ""
        self._form.setVisible(ends is not None)
        self.reveal.setVisible(not self._conversation.revealed)
        title = (
            "How are {} and {} related?".format(*map(study.label, ends)) if ends else prompt.title
        )
        leaning = self._conversation.leaning(ends) if ends and self._conversation.revealed else ""
        columns = [c for c in study.table.columns if c.name in (ends or ())] if study.table else []
        meanings = (f"{c.title}: {c.description}" for c in columns if c.description)
        say(self.progress, prompt.progress)
        say(self.title, title)
        if (style := "font-size: 10.5pt" * (len(title) > 70)) != self.title.styleSheet():
            self.title.setStyleSheet(style)
        earlier = self._conversation.said_before(ends) if ends else ""
        say(self.context, "\n".join([*meanings, earlier]).strip())
        say(self.hint, self._foreseen or leaning)
        say(self.text, "" if self._foreseen else prompt.text)
        self._name_answers()
        if [text for text, _ in prompt.offers] != [text for text, _ in before.offers]:
            offers = (
                button(shorten(self, text, self.width() - 60), partial(self._accept, k), hint=text)
                for k, (text, _) in enumerate(prompt.offers)
            )
            refill(self._offers, offers)

    def fill_menu(self, menu: QMenu, ends: Pair | None, rare_only: bool = False) -> None:
        menu.clear()
        if ends is None:
            return
        for claim, backwards, *_ in _MORE if rare_only else (*_MAIN, *_MORE):
            a, b = ends[::-1] if backwards else ends
            sentence = Answer(a, claim, b).sentence(
                lambda name: shorten(self, self._results.study.label(name), 260)
            )
            action = menu.addAction(literal(sentence), partial(self.record, a, claim, b))
            action.setEnabled(self._results.study.knowledge.admits(Answer(a, claim, b)))

    def record(self, a: str, claim: Claim, b: str) -> None:
        """Log an answer, with the confidence, the name and the note that are on the card."""
        note = self.note.text().strip()
        self.note.clear()
        self._conversation.answer(
            Answer(a, claim, b, self.confidence.value, self.expert.text().strip(), note=note)
        )
        self.refresh()

    def _accept(self, offer: int) -> None:
        self.prompt.offers[offer][1]()

    def _answer(self, claim: Claim, backwards: bool) -> Answer | None:
        ends = self.prompt.pair
        return ends and Answer(ends[backwards], claim, ends[not backwards])

    def _give(self, claim: Claim, backwards: bool) -> None:
        if answer := self._answer(claim, backwards):
            self.record(answer.a, claim, answer.b)

    def _name_answers(self) -> None:
        name = self._results.study.label
        for key, (control, (claim, backwards, text)) in enumerate(
            zip(self.answers, _MAIN, strict=True), 1
        ):
            if answer := self._answer(claim, backwards):
                control.setAccessibleName(answer.sentence(name))
                control.setEnabled(possible := self._results.study.knowledge.admits(answer))
                control.setToolTip(tip(answer.sentence(name) if possible else _RULED_OUT))
                if not text:
                    control.setText(literal(f"{key}   {self._fitted(answer, control)}"))

    def _fitted(self, answer: Answer, control: QPushButton) -> str:
        """The answer's sentence, on two lines if the names are long."""
        name, room = self._results.study.label, self.width() - 90
        if control.fontMetrics().horizontalAdvance(whole := answer.sentence(name)) <= room:
            return whole
        second = shorten(control, f"causes {name(answer.b)}", room)
        return f"{shorten(control, name(answer.a), room)}\n     {second}"

    def _reveal(self) -> None:
        self._conversation.revealed = True
        self._results.notify()

    def _set_confidence(self, confidence: float) -> None:
        self._results.confidence = confidence
        self._results.notify()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._name_answers()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Enter, QEvent.Type.Leave) and isinstance(
            watched, QPushButton
        ):
            claim, backwards, _ = _MAIN[self.answers.index(watched)]
            entering = event.type() == QEvent.Type.Enter and watched.isEnabled()
            self._foreseen = self._conversation.foresee(
                self._answer(claim, backwards) if entering else None
            )
        return False
