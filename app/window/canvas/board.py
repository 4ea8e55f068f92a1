"""The canvas with its tools and its legend, and what gestures on it do to the study."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QPoint, QStringListModel, Qt, Signal
from PySide6.QtWidgets import QBoxLayout, QCompleter, QFrame, QLineEdit, QMenu

from app.study import Layout
from app.window.canvas import picture
from app.window.canvas.legend import Legend
from app.window.canvas.picture import Picture
from app.window.canvas.view import GraphView
from app.window.conversation import Conversation
from app.window.panels.card import Card
from app.window.results import View
from app.window.widgets import button, column, label, panel, row
from core.answers import Claim
from core.graph import Edge

_READABLE = 0.5


class Board(QFrame):
    role_chosen = Signal(int, str)
    """A variable was made the cause (0) or the outcome (1)."""

    def __init__(
        self, conversation: Conversation, card: Card, add_variable: Callable[[], None]
    ) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._conversation, self._results, self._card = conversation, conversation.results, card
        self._add_variable = add_variable
        self._followed: object = None
        self.view, self.second = GraphView("The graph"), GraphView("The Bayesian graph")
        for view, twin in (self.view, self.second), (self.second, self.view):
            view.twin = twin
            twin.graph.settled.connect(view.refit)
            view.describe = self._describe
            view.edge_clicked.connect(lambda edge: conversation.ask(*edge.pair))
            view.arrow_drawn.connect(lambda a, b: card.record(a, Claim.CAUSES, b))
            view.node_moved.connect(self._move)
            view.graph.settled.connect(self._follow_question)
            view.menu_wanted.connect(self._show_menu)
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
        self.add = button("Add a variable", add_variable)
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
        for part in self._caption, self._right:
            part.setVisible(comparing)
        places = np.array(list(study.layout.positions.values()) or [(0, 0)])
        wide = np.ptp(places[:, 0]) * self.height() > np.ptp(places[:, 1]) * self.width()
        self._views.setDirection(
            QBoxLayout.Direction.TopToBottom if wide else QBoxLayout.Direction.LeftToRight
        )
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
        self._follow_question()

    def fit(self) -> None:
        for view in self.view, self.second:
            view.fit()

    def zoom(self, factor: float) -> None:
        for view in self.view, self.second:
            view.zoom(factor)

    def _start_afresh(self) -> None:
        self._followed = None
        self.fit()

    def _pictures(self) -> list[Picture]:
        results, study, conversation = self._results, self._results.study, self._conversation
        interview, outlook, analysis = (
            results.interview.value,
            results.outlook.value,
            results.analysis.current,
        )
        ours = theirs = Picture()
        if results.view != View.BAYESIAN and interview:
            verdict = interview.verdict
            adjust = (
                verdict.parents
                if verdict and verdict.identified and not verdict.zero and not study.table
                else ()
            )
            ours = picture.deterministic(
                study,
                interview,
                (analysis and analysis.effect and analysis.effect.adjust) or adjust,
            )
        elif results.view != View.BAYESIAN and study.start and results.interview.error:
            ours = picture.plain(study, study.start.graph)
        if results.view != View.DETERMINISTIC and outlook:
            theirs = picture.bayesian(
                study,
                outlook,
                outlook.summary if results.view == View.COMPARE else conversation.browsing,
            )
        if results.view == View.COMPARE:
            both = results.comparison
            return [each.disputing(both.disagreements if both else ()) for each in (ours, theirs)]
        shown, ends = theirs if results.view == View.BAYESIAN else ours, self._card.prompt.pair
        if ends and set(ends) <= shown.nodes.keys() and not conversation.browsing:
            shown = shown.asking(
                ends, neutral=results.view == View.BAYESIAN and not conversation.revealed
            )
        return [shown]

    def _follow_question(self) -> None:
        """Where the whole graph is too small to read, or the user has moved, go to the question,
        or else to the query."""
        ends, view = self._card.prompt.pair or self._results.study.query, self.view
        if (
            ends
            and ends != self._followed
            and self._results.view != View.COMPARE
            and not view.graph.busy
            and ends[0] in view.graph.nodes
        ):
            self._followed = ends
            visible = view.mapToScene(view.viewport().rect()).boundingRect()
            hidden = any(
                not visible.contains(view.graph.nodes[end].box)
                for end in ends
                if end in view.graph.nodes
            )
            if hidden or view.transform().m11() < _READABLE:
                view.reveal(*ends)

    def _describe(self, target: str | Edge) -> str:
        if isinstance(target, Edge):
            return (
                self._conversation.leaning(target.pair)
                if target.pair != self._card.prompt.pair
                else ""
            )
        table = self._results.study.table
        about = table[target].description if table and target in table.names else ""
        return f"{self._results.study.label(target)}\n{about}".strip()

    def _find(self) -> None:
        study, text = self._results.study, self.finder.text().casefold()
        found = [
            name for name in study.variables if text in f"{study.label(name)}\n{name}".casefold()
        ]
        for view in (self.view, self.second) if found else ():
            view.reveal(min(found, key=lambda name: len(study.label(name))))

    def _toggle_drawing(self) -> None:
        self.view.drawing = self.second.drawing = self.draw.isChecked()

    def _toggle_focus(self) -> None:
        self.view.fitted = self.second.fitted = True
        self.refresh()

    def _move(self, name: str, x: float, y: float) -> None:
        study = self._results.study
        routes = tuple(route for route in study.layout.routes if name not in route[:2])
        layout = Layout(study.layout.positions | {name: (x, y)}, routes)
        self._results.session.edit(f"Move {study.label(name)}", replace(study, layout=layout))

    def _show_menu(self, target: str | Edge | None, place: QPoint) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if isinstance(target, Edge):
            self._card.fill_menu(menu, (target.a, target.b))
        elif target:
            for role, text in enumerate(("Make this the cause", "Make this the outcome")):
                menu.addAction(text, partial(self.role_chosen.emit, role, target))
        else:
            menu.addAction("Add a variable…", self._add_variable)
            menu.addAction("Tidy the layout", self._results.tidy)
        menu.popup(place)
