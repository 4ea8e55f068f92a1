"""The dataset panel: the variables, the rows, and what is wrong with them."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtWidgets import QLineEdit, QTableView, QTabWidget, QWidget

from app.reporting.phrases.learning import graph_notes
from app.session.results import Results
from app.study.mending import without_repeats
from app.window.dialogs.columns import settle_codes
from app.window.panels.editor import VariableEditor
from app.window.panels.variables import VariableList
from app.window.widgets import (
    Fold,
    Index,
    button,
    column,
    label,
    panel,
    refill,
    row,
    say,
    scrolling,
    shorten,
    tip,
)
from core.problems import TableProblem
from core.tables import Table
from core.tables.codes import WhichCode, suspicion

_MOST_PROBLEMS = 40
_FEW = 12
"""With this many variables or fewer, the filter is hidden."""


class RowsModel(QAbstractTableModel):
    """Only the cells on the screen are ever turned into text."""

    def __init__(self, table: Table, parent: QWidget) -> None:
        super().__init__(parent)
        self._table = table

    def rowCount(self, parent: Index | None = None) -> int:
        return self._table.rows

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self._table.columns)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        data = self._table.columns[index.column()]
        return data.text(data.values[index.row()], digits=5)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return None
        name = self._table.names[section]
        texts: dict[int, str] = {
            Qt.ItemDataRole.DisplayRole: name,
            Qt.ItemDataRole.ToolTipRole: tip(name),
        }
        return texts.get(role)


class DatasetPanel(QWidget):
    def __init__(
        self, results: Results, reread: Callable[[], None], attach: Callable[[], None]
    ) -> None:
        super().__init__(minimumWidth=250)
        self._results, self._session = results, results.session
        self._fingerprint = ""
        self._listed: object = None
        self.problems = 0
        self._title, self._shape = label(role="heading"), label(role="muted")
        self.variables = VariableList(self._session)
        self.variables.chosen.connect(results.notify)
        self.filter = QLineEdit(placeholderText="Filter", accessibleName="Filter the variables")
        self.filter.textChanged.connect(self.variables.narrow)
        hint = label("Select several, and right-click.", "muted")
        self._aids = panel(column(self.filter, hint, margin=4, spacing=2))
        self.editor = VariableEditor(self._session)
        self.rows = QTableView(accessibleName="The rows of the table")
        self.rows.verticalHeader().hide()
        self.rows.verticalHeader().setDefaultSectionSize(22)
        self.rows.horizontalHeader().setDefaultSectionSize(82)
        self.rows.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self.rows.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.rows.setTabKeyNavigation(False)
        self._dialect = label(role="muted")
        self.reread = button("Read the file differently…", reread, "link")
        self._problems, self._notes = column(spacing=4), label(role="muted")
        self.notes = Fold("How the graph was learned", self._notes)
        self.tabs = QTabWidget(accessibleName="Dataset")
        self.tabs.addTab(panel(column(self._aids, (self.variables, 1), self.editor)), "Variables")
        self.tabs.addTab(
            panel(column(self._dialect, row(self.reread, None), (self.rows, 1), margin=4)), "Rows"
        )
        self.tabs.addTab(scrolling(column(self._problems, self.notes, None, margin=8)), "Problems")
        self._attach = panel(column(button("Attach a table…", attach), None))
        layout = column(self._title, self._shape, (self.tabs, 1), (self._attach, 1), spacing=2)
        layout.setContentsMargins(8, 0, 0, 0)
        self.setLayout(layout)

    def refresh(self) -> None:
        study, table = self._session.study, self._session.study.table
        self.tabs.setVisible(table is not None)
        self._attach.setVisible(table is None)
        self._title.setText(
            shorten(self._title, study.source, self.width() - 12) if table else "No table"
        )
        if table is None:
            self.problems = 0
            self._shape.setText("A graph is enough to rank questions. An effect needs data.")
            return
        self._shape.setText(
            f"{table.rows:,} rows, {len(table.used)} of {len(table.columns)} variables in use"
        )
        self.variables.show_table(table)
        self._aids.setVisible(len(table.columns) > _FEW)
        if study.fingerprint != self._fingerprint:
            self._fingerprint, old = study.fingerprint, self.rows.model()
            self.filter.clear()
            self.rows.setModel(RowsModel(table, self))
            if old:
                old.deleteLater()
        self.editor.show_column(table[self.variables.current])
        say(
            self._dialect,
            f"Read as {study.dialect.describe()}." if study.dialect.header is not None else "",
        )
        self.reread.setVisible(study.dialect.header is not None)
        self._show_problems(self._results.problems.value or [], graph_notes(study))

    @property
    def doubt(self) -> str:
        """What must be settled before there can be an effect, in either workspace."""
        study = self._session.study
        for error in self._results.fits.error, self._results.mixture.error:
            if isinstance(error, WhichCode):
                return str(error)
        columns = study.table.columns if study.table else ()
        asked = [each for each in columns if each.suspects and each.name in (study.query or ())]
        return " ".join(map(suspicion, asked))

    def settle_codes(self) -> None:
        if study := settle_codes(self, self._session.study):
            self._session.edit("Say which values are missing", study)

    def select(self, name: str) -> None:
        self.variables.select(name)

    def _show_problems(self, problems: list[TableProblem], remarks: list[str]) -> None:
        # What was dropped or changed on reading may be a loss, so it counts as a problem.
        losses = self._session.study.dialect.notes
        self.problems = count = len(problems) + len(losses)
        self.tabs.setTabText(2, f"Problems ({count})" if count else "Problems")
        if (problems, losses, remarks) == self._listed:
            return
        self._listed, parts = (problems, losses, remarks), list[QWidget](map(label, losses))
        for problem in problems[:_MOST_PROBLEMS]:
            parts.append(label(problem.text))
            if mend := self._mend(problem):
                parts.append(button(*mend, "link"))
        refill(self._problems, parts or [label("None found.", "muted")])
        self._notes.setText("\n\n".join(remarks[:_MOST_PROBLEMS]))
        self.notes.setVisible(bool(remarks))

    def _mend(self, problem: TableProblem) -> tuple[str, Callable[[], None]] | None:
        if problem.suspect:
            return "Missing or real?…", self.settle_codes
        if problem.repeats:
            return "Drop the repeats", self._drop_repeats
        if problem.restore:
            return "Use it anyway", partial(self.variables.use, problem.restore, True)
        return None

    def _drop_repeats(self) -> None:
        self._session.edit("Drop repeated rows", without_repeats(self._session.study))
