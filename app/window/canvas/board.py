"""The canvas with its tools and its legend, and what gestures on it do to the study."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QStringListModel, Qt, QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QCompleter, QFrame, QLineEdit

from app.session.conversation import Conversation
from app.session.results import View
from app.window.canvas import picture
from app.window.canvas.legend import Legend
from app.window.canvas.picture import Picture
from app.window.canvas.view import GraphView
from app.window.dialogs import name_variable
from app.window.panels.card import Card
from app.window.widgets import button, column, label, panel, row
from core.graph import Edge, pair
from core.knowledge.answers import Answer, Claim

_READABLE, _RECOGNISABLE = 0.45, 0.25
"""The least zoom for answering a question, and for an overview."""


class Board(QFrame):
    menu_wanted = Signal(object, object)
    """For a variable, an edge or None, at a point of the screen."""

    def __init__(self, conversation: Conversation, card: Card) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._conversation, self._results, self._card = conversation, conversation.results, card
        self._followed: object = None
        # A change of view resizes the panels, which must finish before the zoom is judged.
        self._looking = QTimer(self, singleShot=True, interval=30)
        self._looking.timeout.connect(self._follow_question)
        self.view, self.second = GraphView("The graph"), GraphView("The Bayesian graph")
        for view, twin in (self.view, self.second), (self.second, self.view):
            view.twin = twin
            twin.graph.settled.connect(view.refit)
            view.describe = self._describe
            view.edge_clicked.connect(lambda edge: conversation.ask_about(*edge.pair))
            view.arrow_drawn.connect(lambda a, b: conversation.tell(Answer(a, Claim.CAUSES, b)))
            view.node_moved.connect(self._move)
            view.graph.settled.connect(self._look_soon)
            view.menu_wanted.connect(self.menu_wanted)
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
        self.add = button("Add a variable", self.name_variable)
        self.draw = button(
            "Draw",
            self._toggle_drawing,
            hint="Drag from a cause to its effect. Holding Shift does the same.",
        )
        self.focus = button(
            "Focus", self._toggle_focus, hint="Fade whatever has no bearing on the effect."
        )
        for toggle in self.draw, self.focus:
            toggle.setCheckable(True)
        zooms = [
            button(sign, partial(self.zoom, factor)) for sign, factor in (("−", 0.8), ("+", 1.25))
        ]
        for control, name in zip(zooms, ("Zoom out", "Zoom in"), strict=True):
            control.setAccessibleName(name)
        self._caption = label("Deterministic", "heading")
        self._right = panel(column(label("Bayesian", "heading"), self.second))
        self.legend = Legend()
        tools = row(
            self.finder,
            None,
            self.add,
            self.draw,
            self.focus,
            *zooms,
            button("Fit", self.fit),
            spacing=4,
        )
        self._views = row((panel(column(self._caption, self.view)), 1), (self._right, 1))
        self.setLayout(column(tools, (self._views, 1), self.legend, margin=8))
        self._results.session.replaced.connect(self._start_afresh)

    def refresh(self) -> None:
        results, study = self._results, self._results.study
        comparing = results.view == View.COMPARE
        if comparing != self._right.isVisibleTo(self):
            for part in self._caption, self._right:
                part.setVisible(comparing)
            self._start_afresh()
        self._split()
        self.add.setVisible(study.table is None)
        self.focus.setEnabled(study.query is not None)
        if (titles := [study.label(name) for name in study.variables]) != self._names.stringList():
            self._names.setStringList(titles)

        pictures = self._pictures()
        self.legend.explain(*pictures)
        for view, shown in zip((self.view, self.second), pictures, strict=False):
            shown = (
                shown.previewing(self._conversation.preview)
                if self._conversation.preview
                else shown
            )
            view.graph.show(
                shown.focused(*study.query) if study.query and self.focus.isChecked() else shown,
                study.layout,
            )
        self._look_soon()

    def fit(self) -> None:
        for view in self.view, self.second:
            view.fit()

    def zoom(self, factor: float) -> None:
        self.view.zoom(factor)

    def reveal(self, names: tuple[str, ...]) -> None:
        self.view.reveal(*names)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._split()

    def name_variable(self, old: str = "") -> None:
        """Add a variable, or rename `old`."""
        if study := name_variable(self, self._results.study, old):
            self._results.session.edit(f"Rename {old}" if old else "Add a variable", study)

    def _start_afresh(self) -> None:
        self._followed = None
        self.fit()

    def _split(self) -> None:
        """Put the two compared graphs side by side or one above the other, whichever is larger."""
        places = np.array(list(self._results.study.layout.positions.values()) or [(0, 0)])
        scales = (self.width(), self.height() - 100) / np.add(np.ptp(places, axis=0), (180, 80))
        stacked = min(scales * (1, 0.45)) > min(scales * (0.5, 1))
        self._views.setDirection(
            QBoxLayout.Direction.TopToBottom if stacked else QBoxLayout.Direction.LeftToRight
        )

    def _pictures(self) -> list[Picture]:
        results, study, conversation = self._results, self._results.study, self._conversation
        interview, posterior = results.interview.value, results.posterior.value
        ours = theirs = Picture()
        if results.view != View.BAYESIAN and interview:
            effect = results.finding.effect if results.finding else None
            ours = picture.deterministic(study, interview, effect.estimand if effect else None)
        elif results.view != View.BAYESIAN and study.start and results.interview.error:
            ours = picture.plain(study, study.start.graph)
        if results.view != View.DETERMINISTIC and posterior:
            theirs = picture.bayesian(
                study,
                posterior,
                posterior.summary if results.view == View.COMPARE else conversation.browsing,
            )
        if results.view == View.COMPARE:
            both = results.comparison
            return [each.disputing(both.disagreements if both else ()) for each in (ours, theirs)]
        shown, ends = theirs if results.view == View.BAYESIAN else ours, self._card.prompt.pair
        if ends and set(ends) <= shown.nodes.keys() and not conversation.browsing:
            shown = shown.asking(
                pair(*ends), neutral=results.view == View.BAYESIAN and not conversation.revealed
            )
        return [shown]

    def _look_soon(self) -> None:
        if not self._looking.isActive():
            self._looking.start()

    def _follow_question(self) -> None:
        """Go to the question, or else to the query, if it is out of sight or too small to read."""
        asked = self._results.view != View.COMPARE and self._card.prompt.pair
        ends, view = asked or self._results.study.query, self.view
        if ends and ends != self._followed and not view.graph.busy and ends[0] in view.graph.nodes:
            self._followed = ends
            visible = view.mapToScene(view.viewport().rect()).boundingRect()
            hidden = any(
                not visible.contains(view.graph.nodes[end].box)
                for end in ends
                if end in view.graph.nodes
            )
            if hidden or view.transform().m11() < (_READABLE if asked else _RECOGNISABLE):
                view.reveal(*ends)

    def _describe(self, target: str | Edge) -> str:
        if isinstance(target, Edge):
            return (
                self._conversation.leaning(target.pair)
                if target.pair != self._card.prompt.pair
                else ""
            )
        study = self._results.study
        return f"{study.label(target)}\n{study.describe(target)}".strip()

    def _find(self) -> None:
        study, text = self._results.study, self.finder.text().casefold()
        found = [
            name for name in study.variables if text in f"{study.label(name)}\n{name}".casefold()
        ]
        if found:
            self.view.reveal(min(found, key=lambda name: len(study.label(name))))

    def _toggle_drawing(self) -> None:
        self.view.drawing = self.second.drawing = self.draw.isChecked()

    def _toggle_focus(self) -> None:
        self.view.fitted = self.second.fitted = True
        self.refresh()

    def _move(self, name: str, x: float, y: float) -> None:
        study = self._results.study
        layout = replace(study.layout.placing(name, (x, y)), automatic=False)
        self._results.session.edit(f"Move {study.label(name)}", replace(study, layout=layout))
