"""The canvas with its tools and its legend, and what gestures on it do to the study."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QRectF, QStringListModel, Qt, QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCompleter, QFrame, QLineEdit, QSizePolicy

from app.methods.layout.annealing import ROOM
from app.reporting.phrases.wording import spell
from app.session import hints
from app.session.conversation import Conversation
from app.session.results import View
from app.study.drawing import cycle_closed_by
from app.window.canvas.legend import Legend
from app.window.canvas.presenter import Presenter
from app.window.canvas.view import GraphView
from app.window.dialogs import name_variable
from app.window.panels.card import Card
from app.window.widgets import button, column, label, row
from core.errors import InputError, counted
from core.graph import Edge, Point
from core.interview.questions import Question
from core.knowledge.answers import Answer, Claim

_READABLE = 0.75
"""The least zoom for answering a question."""
_MOST_STRETCH = 1.8
_OMITTED = "not drawn: arrows between the variables adjusted for"
_CHANGES = "under a name: how much its average would change"


class Board(QFrame):
    menu_wanted = Signal(object, object)
    """The variable, edge or None that was clicked, and the position on the screen."""

    def __init__(
        self, conversation: Conversation, card: Card, toggle_table: Callable[[], None]
    ) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._conversation, self._results, self._card = conversation, conversation.results, card
        self._presenter = Presenter(conversation)
        self.focus = self._presenter.focus
        self._followed: object = None
        self._advice = ""
        # A change of view resizes the panels, which must finish before the zoom is judged.
        self._looking = QTimer(self, singleShot=True, interval=30)
        self._looking.timeout.connect(self._follow_question)
        self.view = view = GraphView("The graph")
        view.describe = self._describe
        view.edge_clicked.connect(lambda edge: conversation.ask_about(*edge.pair))
        view.arrow_drawn.connect(self._add_arrow)
        view.space_chosen.connect(self._add_at)
        view.node_moved.connect(self._move)
        view.pointed.connect(self._advise)
        view.graph.settled.connect(self._look_soon)
        view.menu_wanted.connect(self.menu_wanted)
        self.view.resized.connect(self._results.notify)
        self._names = QStringListModel(self)
        completer = QCompleter(
            self._names,
            self,
            caseSensitivity=Qt.CaseSensitivity.CaseInsensitive,
            filterMode=Qt.MatchFlag.MatchContains,
        )
        self.finder = QLineEdit(
            placeholderText="Find a variable", accessibleName="Find a variable", maximumWidth=170
        )
        self.finder.setCompleter(completer)
        self.finder.returnPressed.connect(self._find)
        completer.activated.connect(self._find)
        self.table = button("Table", toggle_table, hint="Its variables, its rows and its problems.")
        self.add = button("Add a variable", self.name_variable)
        self.draw = button(
            "Draw",
            self._toggle_drawing,
            hint="Drag from a cause to its effect. Holding Shift does the same.",
        )
        self.strengths = button(
            "Strengths", self.toggle_strengths, hint="Show the sign and the strength of each link."
        )
        self.extent = button("", self.toggle_focus, "link")
        self._status = label(role="muted", wrap=False)
        self._status.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        for toggle in self.table, self.draw, self.strengths:
            toggle.setCheckable(True)
        zooms = [
            button(sign, partial(self.zoom, factor)) for sign, factor in (("−", 0.8), ("+", 1.25))
        ]
        for control, name in zip(zooms, ("Zoom out", "Zoom in"), strict=True):
            control.setAccessibleName(name)
        self.legend = Legend()
        tools = row(
            self.table,
            self.finder,
            None,
            self.add,
            self.draw,
            self.strengths,
            *zooms,
            button("Fit", self.fit),
            spacing=4,
        )
        status = row((self._status, 1), self.extent)
        self.setLayout(column(tools, status, (view, 1), self.legend, margin=8, spacing=3))
        self._results.session.replaced.connect(self._start_afresh)

    def refresh(self) -> None:
        study = self._results.study
        if self._conversation.sorting:  # The canvas is hidden, and every move would lay it out.
            return
        self.add.setVisible(study.table is None)
        self.strengths.setVisible(study.table is not None)
        self.strengths.setChecked(self._presenter.measuring)
        if (titles := [study.label(name) for name in study.variables]) != self._names.stringList():
            self._names.setStringList(titles)

        picture, places = self._presenter.drawing(self._question)
        remarks = {_OMITTED: self.focus.on and self.focus.omitted, _CHANGES: self._results.scenario}
        self.legend.explain(picture, [remark for remark, applies in remarks.items() if applies])
        across, down = self._stretch()
        places = {name: (x * across, y * down) for name, (x, y) in places.items()}
        width, height = ROOM[0] * across, ROOM[1] * down
        frame = QRectF(-width / 2, -height / 2, width, height) if self.focus.on else QRectF()
        self.view.fitted |= frame != self.view.frame_area
        self.view.frame_area = frame
        self.view.graph.show(picture, places)
        self._say_extent()
        self._look_soon()

    def offer_table(self, problems: int, *, shown: bool) -> None:
        count = f" ({counted(problems, 'problem')})" if problems and not shown else ""
        self.table.setText(f"Table{count}")
        self.table.setChecked(shown)

    def toggle_focus(self) -> None:
        """Switch between the whole graph and the part in hand."""
        self.focus.toggle()
        self._followed = self._subject
        self.refresh()

    def toggle_strengths(self) -> None:
        self._results.study.require_table()
        self._presenter.measuring = not self._presenter.measuring
        self.refresh()

    def tidy(self) -> None:
        if self.focus.on:
            self.focus.tidy()
            self.refresh()
        else:
            self._results.tidy()
        self.fit()

    def start_finding(self) -> None:
        self.finder.setFocus()
        self.finder.selectAll()

    def show_neighbours(self, name: str) -> None:
        self.reveal(self._presenter.neighbours(name))

    def fit(self) -> None:
        self.view.fit()

    def zoom(self, factor: float) -> None:
        self.view.zoom(factor)

    def reveal(self, names: tuple[str, ...]) -> None:
        if self.focus.on:
            self.focus.include(names)
            self.refresh()
            self.fit()
        else:
            self.view.reveal(*names)

    def name_variable(self, old: str = "") -> None:
        """Add a variable, or rename `old`."""
        if study := name_variable(self, self._results.study, old):
            self._results.session.edit(f"Rename {old}" if old else "Add a variable", study)

    def _add_at(self, x: float, y: float) -> None:
        """With a table, the variables are its columns, and a stray click must not add one."""
        if self._results.study.table is None and (
            study := name_variable(self, self._results.study)
        ):
            across, down = self._stretch()
            layout = study.layout.placing(study.variables[-1], (x / across, y / down))
            study = replace(study, layout=replace(layout, automatic=False))
            self._results.session.edit("Add a variable", study)

    def showEvent(self, event: QShowEvent) -> None:
        """While it was behind the timeline, it may have zoomed in on a question that has gone."""
        if not event.spontaneous():
            self._start_afresh()

    def _start_afresh(self) -> None:
        self._followed = None
        self.fit()

    def _stretch(self) -> Point:
        """The factors that spread the layout to the view's shape, in steps so that it rests."""
        room = self.view.room
        shape = round(max(room.width(), 1) / max(room.height(), 1) * ROOM[1] / ROOM[0], 1)
        shape = min(max(shape, 1 / _MOST_STRETCH), _MOST_STRETCH)
        return max(shape, 1), max(1 / shape, 1)

    def _advise(self, advice: str) -> None:
        self._advice = advice
        self._say_extent()

    def _say_extent(self) -> None:
        study, status = self._results.study, ""
        count, shown = len(study.variables), len(self.focus.layout.positions)
        if self.focus.on and study.query:
            status = f"The {shown} variables that matter most to the effect."
            if self.focus.unseen:
                status += f" The estimate allows for {self.focus.unseen} more."
        elif self.focus.on:
            status = f"{shown} of the {count} variables. Find one to bring it in."
        self._status.setText(self._advice or status)
        part = "Focus on the effect" if study.query else "Focus on the question"
        offer = f"Show all {count}" if self.focus.on else part
        self.extent.setText(offer)
        self.extent.setAccessibleName(offer)
        self.extent.setVisible(self.focus.offered)

    def _look_soon(self) -> None:
        if not self._looking.isActive():
            self._looking.start()

    @property
    def _question(self) -> Question | None:
        unasked = self._results.view == View.COMPARE and not self._conversation.invited
        return None if unasked else self._card.prompt.question

    @property
    def _subject(self) -> tuple[str, ...] | None:
        return self._question.names if self._question else self._results.study.query

    def _follow_question(self) -> None:
        """Go to the question, or else to the query, if it is out of sight or too small to read."""
        ends, view = self._subject, self.view
        if not ends or ends == self._followed or view.graph.busy or ends[0] not in view.graph.nodes:
            return
        self._followed = ends
        visible = view.mapToScene(view.viewport().rect()).boundingRect()
        boxes = (view.graph.nodes[end].box for end in ends if end in view.graph.nodes)
        if self.focus.on:
            self.fit()
        elif not all(map(visible.contains, boxes)) or view.transform().m11() < _READABLE:
            view.reveal(*ends)

    def _describe(self, target: str | Edge) -> str:
        study = self._results.study
        if isinstance(target, Edge):
            if set(target.pair) == set(self._card.prompt.pair or ()):
                return "The question on the card"
            leaning = hints.leaning(self._results, target.pair)
            return f"{spell(target, study.label)}\n{leaning}".strip()
        return f"{study.label(target)}\n{study.describe(target)}".strip()

    def _find(self) -> None:
        study, text = self._results.study, self.finder.text().casefold()
        found = [
            name for name in study.variables if text in f"{study.label(name)}\n{name}".casefold()
        ]
        if found:
            name = min(found, key=lambda name: len(study.label(name)))
            self.reveal((name,))
            self.view.setFocus()
            self.view.point_at(name)

    def _add_arrow(self, a: str, b: str) -> None:
        conversation, study = self._conversation, self._results.study
        if cycle := cycle_closed_by(study, a, b, conversation.expert):
            names = " → ".join(study.label(edge.a) for edge in (*cycle, cycle[0]))
            raise InputError(f"That arrow would close a cycle: {names}. Change another first.")
        conversation.tell(Answer(a, Claim.CAUSES, b))

    def _toggle_drawing(self) -> None:
        self.view.drawing = self.draw.isChecked()

    def _move(self, name: str, x: float, y: float) -> None:
        across, down = self._stretch()
        place = x / across, y / down
        if self.focus.on:
            self.focus.move(name, place)
            self.refresh()
            return
        study = self._results.study
        layout = replace(study.layout.placing(name, place), automatic=False)
        self._results.session.edit(f"Move {study.label(name)}", replace(study, layout=layout))
