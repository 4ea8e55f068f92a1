"""The one screen for order: the variables in stages, or before and after the cause."""

from functools import partial
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QCheckBox, QFrame, QLineEdit, QScrollArea, QWidget

from app.methods.timeline import Place, stage_between
from app.session.conversation import Conversation
from app.session.timeline import Chart
from app.window.dialogs import list_variables
from app.window.panels.card import confidence_choice
from app.window.panels.piles import Gap, Pile
from app.window.widgets import button, column, label, literal, panel, refill, row, say, shorten
from core.interview.timing import Timing
from core.knowledge.timeline import INPUT, OUTPUT

_KEYS: dict[Place, str] = {
    INPUT: "I",
    OUTPUT: "O",
    Timing.EARLIER: "B",
    Timing.LATER: "A",
    **{stage: str(stage) for stage in range(1, 10)},
}
_STEPS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}
_NARROW_TRAY, _WIDE_TRAY, _NAME_WIDTH = 280, 400, 220
_HOW = "Drag variables to a column, or select some and click its heading."
_ON_STAGES = f"{_HOW} A later stage never affects an earlier one, and within a stage anything may."
_ON_SIDES = f"{_HOW} The ones that matter most are on top."
_KEYS_ON_STAGES = "Keys:  I input  ·  1 to 9 stage  ·  O output  ·  + new stage  ·  Del takes back"
_KEYS_ON_SIDES = "Keys:  ← before  ·  → after  ·  Del takes back"


class TimelinePage(QFrame):
    def __init__(self, conversation: Conversation) -> None:
        super().__init__(accessibleName="Timeline")
        self.setProperty("role", "card")
        self._timeline, self._results = conversation.timeline, conversation.results
        self._shown: object = None
        timeline = self._timeline
        self.title, self._advice = label(role="question"), label(role="muted")
        self.sides = button("", partial(timeline.open, around=True), "link")
        self.stages = button("All stages", partial(timeline.open, around=False), "link")
        self.draft = button("", self._adopt_draft, "link")
        self.filter = QLineEdit(
            placeholderText="Filter, and Enter selects all",
            accessibleName="Filter the variables",
            clearButtonEnabled=True,
        )
        self.filter.textChanged.connect(lambda: self.refresh())
        self.filter.returnPressed.connect(self._select_all)
        self._made: dict[Place, Pile] = {}
        self.tray = self._pile(None)
        self.piles: list[Pile] = []
        self.gaps: list[Gap] = []
        self._cause, self._about_cause = label(role="question"), label(role="muted")
        self.randomised = QCheckBox("It was randomised")
        self.randomised.clicked.connect(timeline.randomise)
        self._columns = row(spacing=0)
        self._scroll = QScrollArea(widgetResizable=True, focusPolicy=Qt.FocusPolicy.NoFocus)
        self._scroll.setWidget(panel(self._columns, "page"))
        self._keys = label(role="muted", wrap=False)
        self.add = button("Add variables…", self._add_variables, "link")
        self.confidence = confidence_choice(self._results)
        self.done = button("Continue", timeline.close, "primary", "Ctrl+Enter")
        for keys in "Escape", "Ctrl+Return":
            QShortcut(QKeySequence(keys), self, timeline.close)
        self._arrange()

    def _arrange(self) -> None:
        for control in self.sides, self.stages:
            control.setCheckable(True)
        for text in self._cause, self._about_cause:
            text.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        ticked = row(None, self.randomised, None)
        self._middle = panel(column(None, self._cause, self._about_cause, ticked, None, margin=10))
        self._middle.setFixedWidth(_NAME_WIDTH)
        self._columns.addWidget(self._middle)
        waiting = column(self.filter, (self.tray, 1))
        self.select_all = button("Select all", self._select_all, "link")
        arrow = row(label("← Earlier", "muted"), None, self.draft, None, label("Later →", "muted"))
        arrow.setContentsMargins(4, 0, 4, 0)
        time = panel(arrow)
        time.setFixedHeight(self.filter.sizeHint().height())
        ending = self.confidence, self.done
        self.setLayout(
            column(
                row((self.title, 1), self.sides, self.stages, spacing=14),
                self._advice,
                (row(waiting, (column(time, (self._scroll, 1)), 1), spacing=22), 1),
                row(self.select_all, self.add, None, self._keys, None, *ending, spacing=14),
                margin=16,
                spacing=8,
            )
        )

    def refresh(self) -> None:
        timeline, study = self._timeline, self._results.study
        if not timeline.is_open:
            self._shown = None
            return
        opening = self._shown is None
        if opening:
            self.filter.blockSignals(True)
            self.filter.clear()
            self.filter.blockSignals(False)
        if not self.confidence.view().isVisible():
            self.confidence.select(self._results.confidence)
        chart = timeline.chart(hold_still=not opening and bool(self._selected))
        if (shown := (chart, self.filter.text(), study.query)) == self._shown:
            return
        self._shown = shown
        self._word(chart)
        if list(chart.places) != [pile.place for pile in self.piles]:
            self._lay_out(chart.places)
        wanted = self.filter.text().casefold()
        for pile in self.tray, *self.piles:
            entries = [entry for entry in chart.entries if entry.place == pile.place]
            found = [entry for entry in entries if wanted in entry.searched]
            pile.offer(found, len(entries), roomy=pile is self.tray or timeline.around)
        if opening:
            self._deselect()
            self._follow({answer.a for answer in timeline.revising})

    def _word(self, chart: Chart) -> None:
        study, around = self._results.study, self._timeline.around
        x = study.query.x if study.query else ""
        self.title.setText(
            f"What came before {study.label(x)}, and what came after?"
            if around
            else "In what order do things happen?"
        )
        self._advice.setText(_ON_SIDES if around else _ON_STAGES)
        for part in self.filter, self.tray:
            part.setFixedWidth(_WIDE_TRAY if around else _NARROW_TRAY)
        self._keys.setText(_KEYS_ON_SIDES if around else _KEYS_ON_STAGES)
        self.sides.setText(literal(f"Around {shorten(self, study.label(x), _NAME_WIDTH)}"))
        for control, chosen in (self.sides, around), (self.stages, not around):
            control.setVisible(bool(x))
            control.setChecked(chosen)
        self._cause.setText(study.label(x))
        say(self._about_cause, study.describe(x))
        self.randomised.setChecked(chart.randomised)
        self.draft.setText(literal(shorten(self, chart.draft, 3 * _NAME_WIDTH)))
        self.draft.setVisible(bool(chart.draft))
        self.add.setVisible(study.table is None)

    def _lay_out(self, places: tuple[Place, ...]) -> None:
        """Piles are kept and not made anew, since one of them may be in the midst of a drag."""
        for kept in self._middle, *self.piles:
            self._columns.removeWidget(kept)
            kept.hide()
        self.piles, self.gaps = [self._pile(place) for place in places], []
        parts: list[QWidget] = [self.piles[0]]
        for left, right in pairwise(self.piles):
            if isinstance(left.place, int | float) and isinstance(right.place, int | float):
                self.gaps.append(Gap(partial(self._insert, stage_between(left.place, right.place))))
            parts += self.gaps[-1] if self.gaps else self._middle, right
        refill(self._columns, parts)
        for position, part in enumerate(parts):
            self._columns.setStretch(position, 1)
            part.show()
        stops = [self.filter, self.tray.names, *(pile.names for pile in self.piles)]
        for earlier, later in pairwise([*stops, self.randomised, self.select_all]):
            self.setTabOrder(earlier, later)

    def _pile(self, place: Place) -> Pile:
        if place not in self._made:
            pile = self._made[place] = Pile(place, _KEYS.get(place, ""), partial(self._move, place))
            pile.names.itemSelectionChanged.connect(partial(self._keep_one_selection, pile))
            pile.names.pressed_key.connect(partial(self._on_key, pile))
        return self._made[place]

    @property
    def _selected(self) -> list[str]:
        return [name for pile in (self.tray, *self.piles) for name in pile.names.selected]

    def _keep_one_selection(self, source: Pile) -> None:
        piles = self._made.values()
        for pile in piles if source.names.selectedIndexes() else ():
            if pile is not source:
                pile.names.clearSelection()
        selecting = any(pile.names.selectedIndexes() for pile in piles)
        for pile in piles:
            pile.invite(selecting and not pile.names.selectedIndexes())

    def _deselect(self) -> None:
        for pile in self._made.values():
            pile.names.clearSelection()

    def _select_all(self) -> None:
        """All but the outcome, so that it is never put before the cause by accident."""
        pile = next((each for each in (self.tray, *self.piles) if each.names.count()), self.tray)
        names, query = set(pile.names.values), self._results.study.query
        spared = {query.y} if query and self._timeline.around and len(names) > 1 else set()
        pile.names.setFocus()
        pile.names.select(names - spared)

    def _move(self, place: Place) -> None:
        names = self._selected
        self._deselect()
        if names:
            self._timeline.move(names, place)
            self.refresh()

    def _insert(self, stage: float) -> None:
        self._timeline.add_stage(stage)
        self._move(stage)
        self.refresh()

    def _on_key(self, source: Pile, event: QKeyEvent) -> None:
        """Moving from the tray selects its next variable. Otherwise the selection goes along."""
        names, place = set(source.names.selected), source.place
        position = min((index.row() for index in source.names.selectedIndexes()), default=0)
        if not names:
            return
        if event.text() == "+" and self.gaps:
            last = source is self.tray or place == OUTPUT
            self.gaps[-1 if last else self.piles.index(source)].chosen()
        elif target := self._target(source, event):
            target.chosen()
        else:
            return
        if place is None and self.tray.names.count():
            self.tray.names.setFocus()
            self.tray.names.setCurrentRow(min(position, self.tray.names.count() - 1))
        else:
            self._follow(names)

    def _target(self, source: Pile, event: QKeyEvent) -> Pile | None:
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            return self.tray
        if not (step := _STEPS.get(Qt.Key(event.key()))):
            return next((pile for pile in self.piles if pile.key == event.text().upper()), None)
        if source is self.tray:
            return self.piles[0 if step < 0 else -1]
        position = self.piles.index(source) + step
        return self.piles[position] if 0 <= position < len(self.piles) else None

    def _follow(self, names: set[str]) -> None:
        pile = next((each for each in self.piles if names & {*each.names.values}), self.tray)
        pile.names.setFocus()
        pile.names.select(names)
        if pile is not self.tray:
            self._scroll.ensureWidgetVisible(pile)

    def _adopt_draft(self) -> None:
        self.tray.names.setFocus()  # The link is about to go.
        self._timeline.adopt_draft()

    def _add_variables(self) -> None:
        if study := list_variables(self, self._results.study):
            self._results.session.edit("Add variables", study)
