"""The study's causes and outcomes, in a list that drops down from the query."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QFrame, QWidget

from app.reporting.phrases import analyses
from app.session import jobs
from app.session.results import Results
from app.window.lines import Lines
from app.window.widgets import button, column, label, row
from core.identification import Query

_WIDTH = 560
_HEIGHT_OF_ONE = 68
_MOST_SHOWN = 5


class AnalysesPanel(QFrame):
    def __init__(self, parent: QWidget, results: Results) -> None:
        super().__init__(parent, Qt.WindowType.Popup, accessibleName="Analyses")
        self.setProperty("role", "card")
        self._results = results
        self.lines = Lines("The study's analyses")
        self.lines.itemActivated.connect(lambda: self._open())
        self.add = button("Keep this and add another", self._add)
        self.remove, self.open = button("Remove", self._remove), button("Open", self._open)
        self.lines.currentRowChanged.connect(lambda: self._enable())
        about = label("Each analysis has its own options. They all share the answers.", "muted")
        controls = row(self.add, None, self.remove, self.open)
        self.setLayout(column(about, (self.lines, 1), controls, margin=10))

    def drop_from(self, control: QWidget) -> None:
        shown = min(_MOST_SHOWN, max(1, len(self._results.study.analyses)))
        self.lines.setFixedHeight(shown * _HEIGHT_OF_ONE)
        self.resize(_WIDTH, self.minimumSizeHint().height())
        self.move(control.mapToGlobal(control.rect().bottomRight() - QPoint(_WIDTH, -4)))
        self.show()
        self.refresh()
        self._select(self._results.study.query)
        self.lines.setFocus()

    def refresh(self) -> None:
        """Each analysis's state needs a fit, so they are computed only while the list shows."""
        if not self.isVisible():
            return
        study, task = self._results.study, self._results.overview
        inputs = study.table, study.graph_inputs, study.given, study.answers, study.analyses
        light, finding = study.deriving(draws=None), self._results.at_hand.finding
        task.want((inputs, study.settings), jobs.overview, light, finding)
        states, selected, entries = task.current or {}, self.lines.value, []
        for analysis in study.analyses:
            title = analyses.title(analysis.query, study.label)
            parts = (
                f"{title} (in hand)" if analysis.query == study.query else title,
                states.get(analysis.query, "Working it out…" if task.busy else ""),
                analyses.chosen(analysis.options, study),
            )
            entries.append(("\n".join(filter(None, parts)), analysis.query))
        self.lines.offer(entries)
        self._select(selected)

    def hideEvent(self, event: QHideEvent) -> None:
        if self._results.overview.busy:
            self._results.overview.reset()

    def _select(self, query: Query | None) -> None:
        if query in self.lines.values:
            self.lines.setCurrentRow(self.lines.values.index(query))
        self._enable()

    def _enable(self) -> None:
        study, selected = self._results.study, self.lines.value
        self.add.setEnabled(study.query is not None)
        self.remove.setEnabled(selected is not None)
        self.open.setEnabled(selected in study.usable_queries and selected != study.query)

    def _open(self) -> None:
        self._turn_to(self.lines.value, "Turn to another analysis")

    def _add(self) -> None:
        self._turn_to(None, "Add an analysis")

    def _turn_to(self, query: Query | None, text: str) -> None:
        self.hide()
        session = self._results.session
        session.keep_analysis()
        session.edit(text, session.study.asking(query))

    def _remove(self) -> None:
        study = self._results.study.without_analysis(self.lines.value)
        self._results.session.edit("Remove an analysis", study)
