"""Every pair's probabilities, as a grid that scrolls and can be clicked."""

from functools import partial
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QHeaderView, QTableView, QWidget

from app.reporting import plots
from app.session import hints
from app.session.conversation import Conversation
from app.window import theme
from app.window.widgets import Index, choice, column, label, shorten, tip
from core.knowledge.answers import Relation

_SHOWN = (
    ("Chance that the row causes the column, %", (Relation.FORWARD,)),
    ("Chance of a hidden common cause, %", (Relation.HIDDEN,)),
    ("Chance of any link, %", (Relation.FORWARD, Relation.BACKWARD, Relation.HIDDEN)),
)
_LEAST_CELL, _NAME_WIDTH = 24, 100
Role = Qt.ItemDataRole


class MatrixPanel(QWidget):
    def __init__(self, conversation: Conversation) -> None:
        super().__init__()
        self._conversation, self._results = conversation, conversation.results
        self._empty = label(
            "Probabilities appear once the first graphs have been drawn from the data.", "muted"
        )
        self.shown = choice("Which probability", _SHOWN, lambda _: self._results.notify())
        self.grid = QTableView(accessibleName="The probabilities of every pair")
        self._cells = _Cells(conversation, self.grid)
        self.grid.setHorizontalHeader(_UprightHeader(self.grid))
        self.grid.setModel(self._cells)
        self.grid.setTabKeyNavigation(False)
        self.grid.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.grid.horizontalHeader().setMinimumSectionSize(_LEAST_CELL)
        self.grid.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.grid.verticalHeader().setDefaultSectionSize(22)
        for signal in self.grid.clicked, self.grid.activated:
            signal.connect(self._ask)
        self.setLayout(column(self._empty, self.shown, (self.grid, 1), margin=6))

    @property
    def plot(self) -> plots.Plot | None:
        """The same as a figure, for export."""
        posterior, study = self._results.posterior.value, self._results.study.deriving(draws=None)
        return partial(plots.probability_matrix, posterior, study) if posterior else None

    def refresh(self) -> None:
        posterior = self._results.posterior.value
        self._empty.setVisible(posterior is None)
        self._cells.show(posterior.nodes if posterior else (), self.shown.value)
        self.grid.viewport().update()

    def _ask(self, cell: QModelIndex) -> None:
        if cell.row() != cell.column():
            self._conversation.ask_about(
                self._cells.nodes[cell.row()], self._cells.nodes[cell.column()]
            )


class _UprightHeader(QHeaderView):
    """Columns are too narrow for their names, so these read upwards."""

    def __init__(self, grid: QTableView) -> None:
        super().__init__(Qt.Orientation.Horizontal, grid)

    def sectionSizeFromContents(self, section: int) -> QSize:
        return QSize(_LEAST_CELL, self.fontMetrics().horizontalAdvance(self._name(section)) + 10)

    def paintSection(self, painter: QPainter, area: QRect, section: int) -> None:
        painter.fillRect(area, self.palette().window())
        painter.translate(area.bottomLeft())
        painter.rotate(-90)
        line = QRect(4, 0, area.height(), area.width())
        painter.drawText(line, Qt.AlignmentFlag.AlignVCenter, self._name(section))

    def _name(self, section: int) -> str:
        return self.model().headerData(section, self.orientation(), Role.DisplayRole)


class _Cells(QAbstractTableModel):
    def __init__(self, conversation: Conversation, grid: QTableView) -> None:
        super().__init__(grid)
        self._conversation, self._grid = conversation, grid
        self.nodes: tuple[str, ...] = ()
        self._relations: tuple[Relation, ...] = ()

    def show(self, nodes: tuple[str, ...], relations: tuple[Relation, ...]) -> None:
        self._relations = relations
        if nodes != self.nodes:
            self.beginResetModel()
            self.nodes = nodes
            self.endResetModel()
        if nodes:
            for orientation in Qt.Orientation:
                self.headerDataChanged.emit(orientation, 0, len(nodes) - 1)

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.nodes)

    columnCount = rowCount

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        results, (a, b) = self._conversation.results, (index.row(), index.column())
        posterior, colours = results.posterior.value, theme.colours()
        if a == b or not posterior or posterior.nodes != self.nodes:
            return QColor(colours.window) if role == Role.BackgroundRole else None
        chance = posterior.probabilities[a, b, list(self._relations)].sum()
        if role == Role.DisplayRole:
            return f"{min(99, 100 * chance):.0f}" * bool(chance >= 0.02)
        if role == Role.BackgroundRole:
            hidden = self._relations == (Relation.HIDDEN,)
            shade = QColor(colours.hidden if hidden else colours.accent)
            shade.setAlphaF(min(1, 0.55 * chance))
            return shade
        if role == Role.ToolTipRole:
            return tip(hints.leaning(self._conversation.results, (self.nodes[a], self.nodes[b])))
        return Qt.AlignmentFlag.AlignCenter if role == Role.TextAlignmentRole else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        name = self._conversation.results.study.label(self.nodes[section])
        if role != Role.DisplayRole:
            return tip(name) if role == Role.ToolTipRole else None
        return shorten(self._grid, name, _NAME_WIDTH)
