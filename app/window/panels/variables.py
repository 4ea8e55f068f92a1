"""The list of variables, in which many can be used or left out at once."""

from collections.abc import Collection

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from app.session.session import Session
from app.window.widgets import tip
from core.errors import listed
from core.tables import Kind, Table

_KINDS = {Kind.CONTINUOUS: "number", Kind.BINARY: "binary", Kind.CATEGORICAL: "category"}


class VariableList(QTreeWidget):
    chosen = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(
            rootIsDecorated=False,
            headerHidden=True,
            uniformRowHeights=True,
            textElideMode=Qt.TextElideMode.ElideMiddle,
            columnCount=2,
            accessibleName="Variables: ticked ones are used",
        )
        self._session = session
        self._names: tuple[str, ...] = ()
        self._items: list[QTreeWidgetItem] = []
        self._shown: object = None
        self.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.itemSelectionChanged.connect(self.chosen)
        self.itemChanged.connect(self._tick)

    @property
    def current(self) -> str:
        """The variable to show in detail, which is among the selected if any are."""
        name, selected = self._names[max(0, self.currentIndex().row())], self.selected
        return name if name in selected or not selected else selected[0]

    @property
    def selected(self) -> list[str]:
        pairs = zip(self._names, self._items, strict=True)
        return [name for name, item in pairs if item.isSelected() and not item.isHidden()]

    def show_table(self, table: Table) -> None:
        if table == self._shown:
            return
        self._shown = table
        with QSignalBlocker(self):
            if table.names != self._names:
                self.clear()
                self._names, self._items = table.names, [QTreeWidgetItem() for _ in table.names]
                self.addTopLevelItems(self._items)
                self.select((table.used or table.columns)[0].name)
            for item, data in zip(self._items, table.columns, strict=True):
                item.setText(0, data.title)
                item.setText(1, _KINDS[data.kind])
                item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight)
                item.setToolTip(0, tip(f"{data.name}\n{data.description}".strip()))
                item.setCheckState(
                    0, Qt.CheckState.Unchecked if data.left_out else Qt.CheckState.Checked
                )

    def select(self, name: str) -> None:
        if name in self._names:
            self.setCurrentItem(self._items[self._names.index(name)])

    def narrow(self, text: str) -> None:
        """Show only the variables whose name, label or description contains the text."""
        for item, data in zip(
            self._items, self._session.study.require_table().columns, strict=True
        ):
            about = f"{data.name}\n{data.label}\n{data.description}"
            item.setHidden(text.casefold() not in about.casefold())
        self.chosen.emit()

    def use(self, names: Collection[str], used: bool) -> None:
        study = self._session.study
        self._session.edit(
            f"{'Use' if used else 'Leave out'} {listed(names, 3)}",
            study.using(names) if used else study.leaving_out(names),
        )

    def keep_only(self) -> None:
        study = self._session.study
        kept = {*self.selected, *(study.query or ())} & {*self._names}
        others = [name for name in study.variables if name in self._names and name not in kept]
        self._session.edit("Use only some variables", study.using(kept).leaving_out(others))

    def _tick(self, item: QTreeWidgetItem) -> None:
        self._shown = None  # So that a refresh resets the tick if this is refused.
        names = self.selected if item.isSelected() else [self._names[self._items.index(item)]]
        self.use(names, item.checkState(0) == Qt.CheckState.Checked)
