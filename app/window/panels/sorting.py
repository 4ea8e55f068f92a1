"""One screen on which the expert sorts the variables into before the cause, and after it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QDropEvent, QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QCheckBox, QFrame, QLineEdit, QListWidget

from app.methods.sorting import by_stake
from app.session.conversation import Conversation
from app.window.lines import Lines
from app.window.panels.card import confidence_choice
from app.window.widgets import button, column, label, literal, row, say, shorten
from core.interview.timing import Timing, vouched_timing

_PLACES = Timing.EARLIER, None, Timing.LATER
_KEYS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}


class Pile(Lines):
    """One column of variables, which can be moved out by dragging or by an arrow key."""

    def __init__(self, place: int, move: Callable[[Pile, int], None]) -> None:
        super().__init__(("Before", "Don't know", "After")[place])
        self.place, self._move = place, move
        self.heading = label(role="progress", wrap=False)
        self.setProperty("role", "pile")
        self.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.setDragDropMode(QListWidget.DragDropMode.DragDrop)
        self.setDropIndicatorShown(False)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := _KEYS.get(Qt.Key(event.key())):
            self._move(self, min(max(self.place + step, 0), len(_PLACES) - 1))
        else:
            super().keyPressEvent(event)

    def dropEvent(self, event: QDropEvent) -> None:
        if isinstance(source := event.source(), Pile):
            self._move(source, self.place)


class SortingPage(QFrame):
    def __init__(self, conversation: Conversation) -> None:
        super().__init__(accessibleName="Sort the variables")
        self.setProperty("role", "card")
        self._conversation, self._results = conversation, conversation.results
        self._subject: object = None
        self._said: dict[str, Timing] = {}
        self._moved: dict[str, Timing | None] = {}
        self._order: list[str] = []
        self._title, self.meaning = label(role="question"), label()
        self.confidence = confidence_choice(self._results)
        self.piles = [Pile(place, self._move) for place in range(len(_PLACES))]
        self.filter = QLineEdit(
            placeholderText="Filter by name or description", accessibleName="Filter the variables"
        )
        self.filter.textChanged.connect(lambda: self._show())
        self.filter.returnPressed.connect(self._select_all)
        self.randomised = QCheckBox()
        self.earlier = button("← Before", partial(self._move, self.piles[1], 0))
        self.later = button("After →", partial(self._move, self.piles[1], 2))
        self.skip = button("Skip: ask me one at a time", conversation.stop_sorting)
        self.done = button("Done", self._finish, "primary", "Ctrl+Enter")
        QShortcut(QKeySequence(Qt.Key.Key_Escape), self, conversation.stop_sorting)
        QShortcut(QKeySequence("Ctrl+Return"), self, self._finish)
        before, unknown, after = (column(pile.heading, (pile, 1)) for pile in self.piles)
        unknown.addLayout(row(self.earlier, button("Select all", self._select_all), self.later))
        advice = label(
            "Drag, or select and press ← or →. Whatever the cause can't have affected counts as "
            "before. The ones that matter most are on top. Leave any that you are unsure of.",
            "muted",
        )
        self.setLayout(
            column(
                self._title,
                self.meaning,
                row((advice, 2), (self.filter, 1)),
                (row((before, 1), (unknown, 1), (after, 1), spacing=14), 1),
                row(self.randomised, None, self.skip, self.confidence, self.done),
                margin=16,
                spacing=10,
            )
        )

    def refresh(self) -> None:
        study, interview = self._results.study, self._results.interview.current
        if not (self._conversation.sorting and study.query):
            self._subject = None
            return
        x, y = study.query
        if (subject := (study.query, study.answers, study.variables)) != self._subject:
            self._subject, self._moved, self._order = subject, {}, []
            self._said = vouched_timing(study.variables, x, study.knowledge, study.agreed)
            if y not in self._said:
                self._moved[y] = Timing.LATER
            self.randomised.setChecked(x in study.constraints.randomised)
            self.confidence.select(self._results.confidence)
            self.filter.clear()
            self.piles[1].setFocus()
        if interview and not self._order:  # Once, so that nothing moves under the pointer.
            self._order = by_stake(study, interview)
        self._title.setText(f"What came before {study.label(x)}, and what came after?")
        say(self.meaning, study.describe(x) and f"{study.label(x)}: {study.describe(x)}")
        self.randomised.setText(literal(f"{shorten(self, study.label(x), 300)} was randomised"))
        self._show()

    def _timing(self, name: str) -> Timing | None:
        return self._moved.get(name, self._said.get(name))

    def _show(self) -> None:
        study, wanted = self._results.study, self.filter.text().casefold()
        marks = {study.query.y: " (the outcome)"} if study.query else {}
        texts = {
            name: f"{study.label(name)}{marks.get(name, '')}\n{study.describe(name)}".strip()
            for name in self._order
        }
        for pile, timing in zip(self.piles, _PLACES, strict=True):
            names = [name for name in texts if self._timing(name) is timing]
            pile.offer([(texts[n], n) for n in names if wanted in f"{n}\n{texts[n]}".casefold()])
            share = f"{pile.count()} of " if pile.count() < len(names) else ""
            pile.heading.setText(f"{pile.accessibleName()} ({share}{len(names)})")

    def _move(self, source: Pile, place: int) -> None:
        position = min((index.row() for index in source.selectedIndexes()), default=0)
        self._moved |= dict.fromkeys(source.selected, _PLACES[place])
        self._show()
        source.setCurrentRow(min(position, source.count() - 1))

    def _select_all(self) -> None:
        """Select all except the outcome, so that it is never put before the cause by accident."""
        pile, outcome = self.piles[1], self._results.study.require_query().y
        pile.setFocus()
        for position, name in enumerate(pile.values):
            pile.item(position).setSelected(name != outcome or pile.count() == 1)

    def _finish(self) -> None:
        moved = {name: to for name, to in self._moved.items() if to is not self._said.get(name)}
        self._conversation.sort(moved, self.randomised.isChecked())
