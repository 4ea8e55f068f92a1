"""The strips around the workspace: the view and the query above, a message, and progress below."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, QTimer
from PySide6.QtWidgets import (
    QComboBox,
    QCompleter,
    QFrame,
    QProgressBar,
    QStatusBar,
    QToolBar,
    QWidget,
)

from app.session.conversation import Conversation
from app.session.results import View
from app.session.tasks import Task
from app.window.panels.analyses import AnalysesPanel
from app.window.widgets import button, choice, label, panel, row, shorten, tip
from core.identification import Query

_VIEWS = {
    View.DETERMINISTIC: "One graph, and the fewest questions that settle the effect.",
    View.BAYESIAN: "Probabilities over graphs, with hidden causes and a fallible expert.",
    View.COMPARE: "Both methods side by side.",
}
_LONGEST_LINE, _MOST_LINES = 600, 8
_ANALYSES = "Keep several causes and outcomes in the study, and turn from one to another."


class QueryBar(QToolBar):
    def __init__(self, conversation: Conversation) -> None:
        super().__init__("Workspace and query", movable=False, objectName="query")
        self._conversation = conversation
        self._results = results = conversation.results
        self.toggleViewAction().setVisible(False)
        self.views = {
            view: button(view.capitalize(), partial(results.show, view), hint=hint)
            for view, hint in _VIEWS.items()
        }
        self.ends = [
            choice(name, chosen=partial(self.choose, role))
            for role, name in enumerate(("The cause", "The outcome"))
        ]
        self._chosen: list[str | None] = [None, None]
        self._query: Query | None = None
        for control in self.views.values():
            control.setCheckable(True)
        for end in self.ends:
            end.setMinimumContentsLength(18)
            end.setMinimumWidth(110)  # These shrink first on a narrow screen.
        self.undo, self.redo = (
            button("Undo", results.session.undo),
            button("Redo", results.session.redo),
        )
        self.expert = QComboBox(editable=True, accessibleName="Who is answering", minimumWidth=130)
        self.expert.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        # The default completer would turn "Ann" into an earlier "Anna".
        self.expert.setCompleter(QCompleter(self))
        self.expert.editTextChanged.connect(partial(setattr, conversation, "expert"))
        if field := self.expert.lineEdit():
            field.setPlaceholderText("Your name")
            field.setAccessibleName(self.expert.accessibleName())
            field.returnPressed.connect(self.expert.clearFocus)
        self._experts: tuple[str, ...] = ()
        speaker = label("Answering", "muted", wrap=False), self.expert
        self.analyses = AnalysesPanel(self, results)
        self.others = button("Analyses", self.show_analyses, hint=_ANALYSES)
        question = (
            label("What is the effect of", "heading", wrap=False),
            self.ends[0],
            label("on", "heading", wrap=False),
            self.ends[1],
            self.others,
        )
        self.addWidget(
            panel(row(*self.views.values(), None, *question, None, *speaker, self.undo, self.redo))
        )
        results.session.replaced.connect(self._forget)

    def refresh(self) -> None:
        study, session = self._results.study, self._results.session
        for view, control in self.views.items():
            control.setChecked(view == self._results.view)
        if study.query != self._query:
            self._query, self._chosen = study.query, list(study.query or (None, None))
        for end, name, prompt in zip(
            self.ends, self._chosen, ("choose a cause", "choose an outcome"), strict=True
        ):
            end.offer([(prompt, None), *((study.label(each), each) for each in study.variables)])
            if not end.view().isVisible():
                end.select(name)
        if (self._experts, self.expert.currentText()) != (study.experts, self._conversation.expert):
            self._experts = study.experts
            with QSignalBlocker(self.expert):
                self.expert.clear()
                self.expert.addItems(self._experts)
                self.expert.setEditText(self._conversation.expert)
        count = len(study.analyses)
        self.others.setText(f"{count} analyses ▾" if count > 1 else "Analyses ▾")
        self.analyses.refresh()
        for control, steps in (self.undo, session.past), (self.redo, session.future):
            control.setEnabled(bool(steps))
            control.setToolTip(tip(steps[-1].text) if steps else "")

    def show_analyses(self) -> None:
        self.analyses.drop_from(self.others)

    def choose(self, role: int, name: str | None) -> None:
        """Choosing the variable that has the other role swaps the two."""
        if name and name == self._chosen[1 - role]:
            self._chosen[1 - role] = self._chosen[role]
        self._chosen[role] = name
        x, y = self._chosen
        self._query = Query(x, y) if x and y else None
        self._conversation.pose(self._query)

    def _forget(self) -> None:
        self._query, self._chosen = None, [None, None]


class Banner(QFrame):
    def __init__(self, verb: str, action: Callable[[], object] | None = None) -> None:
        super().__init__(visible=False)
        self.setProperty("role", "banner")
        self.text = label()
        self.button = button(verb, action or self.hide)
        self.setLayout(row((self.text, 1), self.button, margin=6))

    def tell(self, text: str, details: str = "") -> None:
        """A long text is cut short, and is whole in the tooltip."""
        lines = text.splitlines()
        shown = [f"{line[:_LONGEST_LINE]}…" if line[_LONGEST_LINE:] else line for line in lines]
        self.text.setText("\n".join([*shown[:_MOST_LINES], "…"] if shown[_MOST_LINES:] else shown))
        self.setToolTip(tip(details or text))
        self.setVisible(bool(text))


class WorkBar(QStatusBar):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, sizeGripEnabled=False)
        self._task: Task[Any] | None = None
        self.stage = label(role="muted", wrap=False)
        self.bar = QProgressBar(textVisible=False, maximumWidth=160, accessibleName="Progress")
        self.cancel = button("Cancel", self._cancel, "link")
        self.news = label(role="progress", wrap=False)
        self._fading = QTimer(self, singleShot=True, interval=8000)
        self._fading.timeout.connect(self.news.clear)
        line = row(self.stage, self.bar, self.cancel, None, self.news, spacing=10)
        line.setContentsMargins(8, 0, 8, 0)
        self.addWidget(holder := panel(line), 1)
        holder.setMinimumHeight(22)

    def refresh(self, tasks: Sequence[Task[Any]]) -> None:
        self._task = next((task for task in tasks if task.busy and task.progress[0]), None)
        stage, share = self._task.progress if self._task else ("", 0)
        self.stage.setText(stage)
        self.bar.setRange(0, 100 if share else 0)
        self.bar.setValue(round(100 * share))
        for part in self.bar, self.cancel:
            part.setVisible(self._task is not None)

    def confirm(self, text: str) -> None:
        self.news.setText(shorten(self.news, text, self.width() // 2))
        self._fading.start()

    def _cancel(self) -> None:
        if self._task:
            self._task.cancel()
