"""The window: it lays the panels out, and refreshes them when the results change."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import QByteArray, QSettings, QSize, Qt
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QSplitter, QStackedWidget, QWidget

from app.reporting.plots import Plot
from app.session.conversation import Conversation
from app.session.exploration import Exploration, Topic
from app.session.process import Fault
from app.session.results import Results, View
from app.session.schedule import Schedule
from app.session.session import Session
from app.window import theme
from app.window.actions import Actions
from app.window.bars import Banner, QueryBar, WorkBar
from app.window.canvas.board import Board
from app.window.canvas.nodes import node_size
from app.window.dialogs import decide
from app.window.exports import Exports
from app.window.files import Files
from app.window.loop import EventLoop
from app.window.panels.belief import BeliefPanel
from app.window.panels.card import Card
from app.window.panels.compare import ComparisonPanel
from app.window.panels.dataset import DatasetPanel
from app.window.panels.effect import EffectPanel
from app.window.panels.lists import HistoryPanel, QuestionsPanel
from app.window.panels.progress import ProgressPanel
from app.window.panels.routes import RoutesPanel
from app.window.panels.start import StartPage
from app.window.panels.tests import GraphTestsPanel
from app.window.panels.timeline import TimelinePage
from app.window.panels.trial import TrialPanel
from app.window.panels.ways_in import WaysInPage
from app.window.panels.what_if import WhatIfPanel
from app.window.plot_view import PlotView
from app.window.questionnaires import Questionnaires
from app.window.widgets import YieldingTabs, column, panel
from core.errors import InputError

_USUAL_SIZE = QSize(1440, 860)
_FRAME = QSize(8, 40)
"""Room for the title bar and the borders, whose size is not known until the window shows."""


class MainWindow(QMainWindow):
    def __init__(self, home: Path) -> None:
        """`home` is the folder for the window's own settings and for working copies."""
        super().__init__(acceptDrops=True)
        self._settings = QSettings(str(home / "window.ini"), QSettings.Format.IniFormat)
        self._dark = bool(self._settings.value("dark", theme.system_is_dark(), bool))
        self.setWindowIcon(theme.icon())

        post = EventLoop(self).post
        self.session = Session(home / "recovery", post)
        self.results = results = Results(self.session, post, node_size)
        Schedule(results)
        self.conversation = conversation = Conversation(results)
        self.files = files = Files(self, results, self._settings)
        self.exports = Exports(self, results, files)
        self.questionnaires = Questionnaires(self, self.session, files)

        self.start = StartPage(
            files.browse, files.start_from_list, files.draw, files.open_example, files.open
        )
        self.query, self.work = QueryBar(conversation), WorkBar(self)
        self.message, self.outdated = Banner("Dismiss"), Banner("Update", results.update_all)
        self.dataset = DatasetPanel(results, files.reread, files.attach)
        self.doubt = Banner("Missing or real?…", self.dataset.settle_codes)
        self.ways_in = WaysInPage(conversation, self._look_at_table)
        self.timeline = TimelinePage(conversation)
        self.card = Card(conversation)
        self.board = Board(conversation, self.card, self.toggle_dataset)
        self.effect, self.questions = EffectPanel(results), QuestionsPanel(conversation)
        self.history, self.belief = HistoryPanel(conversation), BeliefPanel(conversation)
        self.comparison = ComparisonPanel(conversation)
        self.trial = TrialPanel(results, self.exports.trial)
        self.routes, self.tests = RoutesPanel(results), GraphTestsPanel(conversation, self.card)
        self.progress = ProgressPanel(conversation, self.exports.graph)
        self.exploration = Exploration(results)
        self.what_if = WhatIfPanel(self.exploration)
        self.what_if.analysis_opened.connect(lambda: self.tabs.setCurrentWidget(self.effect))
        asking = View.DETERMINISTIC, View.BAYESIAN
        self._pages: list[tuple[str, Any, tuple[View, ...]]] = [
            ("Effect", self.effect, asking),
            ("Progress", self.progress, asking),
            ("Questions", self.questions, asking),
            ("What if", self.what_if, asking),
            ("Routes", self.routes, (View.DETERMINISTIC,)),
            ("Tests", self.tests, (View.DETERMINISTIC,)),
            ("This study", self.comparison, (View.COMPARE,)),
            ("Known truth", self.trial, (View.COMPARE,)),
            ("History", self.history, tuple(View)),
            ("Chances", self.belief, (View.BAYESIAN,)),
        ]
        self._arrange()
        self._study_actions = self._install_actions()
        theme.apply(self._dark)  # Last, or each widget would be styled again as it is placed.

        self._shown_view: View | None = None
        self._shows_failure = False
        self._reported: set[Fault] = set()
        self.board.view.node_clicked.connect(self.dataset.select)
        self.tabs.currentChanged.connect(lambda: results.notify())
        self.session.replaced.connect(self._start_afresh)
        self.session.trouble.connect(self.message.tell)
        results.told.connect(self.message.tell)
        files.table_opened.connect(conversation.start_choosing)
        files.list_opened.connect(conversation.start_sorting)
        self.query.expert.editTextChanged.connect(lambda: self.timeline.refresh())
        files.told.connect(self.message.tell)
        files.done.connect(self.work.confirm)
        files.failed.connect(self.report)
        results.changed.connect(self.refresh)
        self.start.show_recent(files.recent)
        self.refresh()

    def _install_actions(self) -> list[QAction]:
        variables = self.dataset.variables
        actions = Actions(
            self, self.conversation, self.files, self.exports, self.questionnaires, self.board,
            self.query, variables, self.visible_plot, self.toggle_dataset, self.toggle_theme,
            self.explore,
        )  # fmt: skip
        self.board.menu_wanted.connect(lambda on, at: actions.pop_up(actions.on_canvas(on), at))
        self.card.more_wanted.connect(
            lambda question, at: actions.pop_up(actions.replies(question, rare_only=True), at)
        )
        variables.customContextMenuRequested.connect(
            lambda at: actions.pop_up(actions.on_variables(), variables.viewport().mapToGlobal(at))
        )
        return actions.install()

    def _arrange(self) -> None:
        self.tabs = YieldingTabs("Results")
        for title, page, _ in self._pages:
            self.tabs.addTab(page, title)
        side = panel(column(self.card, (self.tabs, 1), spacing=4))
        side.setMinimumWidth(420)
        self._splitter = QSplitter(childrenCollapsible=False)
        for part, stretch in (self.dataset, 0), (self.board, 1), (side, 0):
            self._splitter.addWidget(part)
            self._splitter.setStretchFactor(self._splitter.count() - 1, stretch)
        self.dataset.hide()
        self._stack = QStackedWidget()
        self._stack.addWidget(self.start)
        self._stack.addWidget(self._splitter)
        self._stack.addWidget(self.ways_in)
        self._stack.addWidget(self.timeline)
        content = column(self.message, self.outdated, self.doubt, (self._stack, 1))
        content.setContentsMargins(8, 2, 8, 0)
        self.setCentralWidget(panel(content))
        self.addToolBar(self.query)
        self.setStatusBar(self.work)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.resize((self.screen().availableSize() - _FRAME).boundedTo(_USUAL_SIZE))
        self.restoreGeometry(self._remembered("geometry"))
        self._splitter.setSizes([260, 640, max(490, self.screen().size().width() // 4)])
        self._splitter.restoreState(self._remembered("panes"))

    def refresh(self) -> None:
        session, results = self.session, self.results
        page: QWidget = self.ways_in if self.conversation.choosing else self._splitter
        page = self.timeline if self.conversation.sorting else page
        page = page if session.is_open else self.start
        if page is not self._stack.currentWidget():
            self._stack.setCurrentWidget(page)
            if page is self._splitter:  # In a text field, the answers' keys would only be typed.
                self.board.view.setFocus()
        self.query.setVisible(page not in (self.start, self.ways_in))
        for action in self._study_actions:
            action.setEnabled(session.is_open)
        self.setWindowTitle(
            f"{session.study.title}[*] – Whichway" if session.is_open else "Whichway"
        )
        self.setWindowModified(session.is_open and session.unsaved)
        self.work.refresh([*self.files.tasks, *results.tasks])
        for task in results.tasks:
            if isinstance(task.error, Fault) and task.error not in self._reported:
                self._reported.add(task.error)
                self.report(task.error)
        if not session.is_open:
            return
        if results.view != self._shown_view:
            self._shown_view = results.view
            for position, (_, _, views) in enumerate(self._pages):
                self.tabs.setTabVisible(position, results.view in views)
            self.tabs.setCurrentWidget(
                self.comparison if results.view == View.COMPARE else self._home
            )
        notice = (
            "The data or the settings have changed, so these results are out of date. The "
            "answers are kept."
        )
        failure = results.learning.error or results.training.error
        self.outdated.tell(
            f"{notice} {failure.args[0] if failure else ''}".strip() * results.out_of_date
        )
        self.doubt.tell(self.dataset.doubt)
        for part in (self.query, self.ways_in, self.timeline, self.dataset, self.card, self.board):
            part.refresh()
        self.board.offer_table(self.dataset.problems, shown=not self.dataset.isHidden())
        self._offer_graph_tabs()
        self._make_room()
        if self.tabs.currentWidget() is not self.what_if:
            self.exploration.show(None)
        self._pages[self.tabs.currentIndex()][1].refresh()

    def _start_afresh(self) -> None:
        self.message.hide()
        self._shown_view = None  # So that a new study opens on its first tab.

    def _make_room(self) -> None:
        """In Compare, the card shows only on request, and a trial takes the canvas's room."""
        comparing = self.results.view == View.COMPARE
        on_trial = self.tabs.currentWidget() is self.trial
        self.card.setVisible(not comparing or (self.conversation.invited and not on_trial))
        self.board.setVisible(not on_trial)

    @property
    def _home(self) -> QWidget:
        return self.effect if self.results.study.query else self.progress

    def _offer_graph_tabs(self) -> None:
        """Only a trusted graph has routes and tests. A failure's plot comes with its question."""
        study, shown = self.results.study, self.results.view == View.DETERMINISTIC
        asking = self.results.view != View.COMPARE
        wrong_home = self.tabs.currentWidget() in {self.effect, self.progress} - {self._home}
        offered = {
            self.tabs.indexOf(self.effect): asking and self._home is self.effect,
            self.tabs.indexOf(self.progress): asking and self._home is self.progress,
            self.tabs.indexOf(self.what_if): asking and bool(study.table),
            self.tabs.indexOf(self.routes): shown and study.trusts_graph,
            self.tabs.indexOf(self.tests): shown and study.has_own_graph and bool(study.table),
        }
        for position, wanted in offered.items():
            if wanted != self.tabs.isTabVisible(position):
                self.tabs.setTabVisible(position, wanted)
        if wrong_home:
            self.tabs.setCurrentWidget(self._home)
        failing = bool(shown and self.results.failed_test(self.card.prompt.question))
        if failing != self._shows_failure and not self.results.graph_check.busy:
            self._shows_failure = failing
            if failing or self.tabs.currentWidget() is self.tests:
                self.tabs.setCurrentWidget(self.tests if failing else self._home)

    def report(self, error: BaseException) -> None:
        """Say what went wrong. The study is immutable, so a failed step has left it as it was."""
        if isinstance(error, InputError):
            self.message.tell(str(error))
            self.results.notify()  # Reset the control whose edit was refused.
        else:
            summary, details = (error if isinstance(error, Fault) else Fault.of(error)).args
            self.message.tell(
                f"Something went wrong inside Whichway ({summary}). Your study is unharmed.",
                details,
            )

    def explore(self, topic: Topic, name: str) -> None:
        """Set a variable, or rank its causes."""
        if topic is Topic.WHAT_IF:
            self.exploration.add(name)
        else:
            self.exploration.choose_outcome(name)
        self.what_if.turn_to(topic)
        self.tabs.setCurrentWidget(self.what_if)

    def visible_plot(self) -> Plot | None:
        if self.belief.matrix.isVisible():
            return self.belief.matrix.plot
        return next((view.plot for view in self.findChildren(PlotView) if view.isVisible()), None)

    def toggle_theme(self) -> None:
        self._dark = not self._dark
        self._settings.setValue("dark", self._dark)
        theme.apply(self._dark)
        self.refresh()

    def toggle_dataset(self) -> None:
        self.dataset.setVisible(self.dataset.isHidden())
        self.refresh()

    def _look_at_table(self) -> None:
        self.dataset.show()
        self.conversation.stop_choosing()

    def _remembered(self, key: str) -> QByteArray:
        value = self._settings.value(key)
        return value if isinstance(value, QByteArray) else QByteArray()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            self.results.pool.prepare_to_read()
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.files.open(
            Path(next(url for url in event.mimeData().urls() if url.isLocalFile()).toLocalFile())
        )

    def closeEvent(self, event: QCloseEvent) -> None:
        event.ignore()  # Until the work is safe: a save that fails must leave the window open.
        writing = any(task.busy for task in self.files.tasks) and self.session.is_open
        if (
            writing and not decide(self, "A file is still being read or written.", ["Quit anyway"])
        ) or not self.files.may_leave():
            return
        self._settings.setValue("geometry", self.saveGeometry())
        self._settings.setValue("panes", self._splitter.saveState())
        self._settings.sync()
        self.results.close()
        self.session.close()
        event.accept()
