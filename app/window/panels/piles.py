"""The columns of the timeline, and the gaps between them. Each takes a drop or a click."""

import re
from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QFrame, QListWidget, QSizePolicy

from app.methods.timeline import Place
from app.reporting.phrases.timeline import place_meaning, place_name
from app.session.timeline import Entry
from app.window.lines import Lines
from app.window.widgets import breakable, button, column, label, literal, tip

_NARROWEST, _GAP = 132, 22
_WORD = re.compile(r"[^\s\u200b]+")
_BESIDE_TEXT = 30
"""A list's margins and its scroll bar."""


class DropZone(QFrame):
    """Somewhere that the selected variables can go."""

    def __init__(self, chosen: Callable[[], object]) -> None:
        super().__init__(acceptDrops=True)
        self.chosen = chosen
        self.setProperty("role", "target")

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if isinstance(event.source(), Names):
            event.accept()
            self._light(True)

    def dragLeaveEvent(self, event: object) -> None:
        self._light(False)

    def dropEvent(self, event: QDropEvent) -> None:
        event.accept()
        self._light(False)
        self.chosen()

    def _light(self, lit: bool) -> None:
        self.setProperty("lit", lit)
        self.style().polish(self)
        self.update()


class Gap(DropZone):
    """The place for a new stage."""

    def __init__(self, chosen: Callable[[], object]) -> None:
        super().__init__(chosen)
        self.add = button("+", chosen, "gap", "Add a stage here")
        self.add.setAccessibleName("Add a stage here")
        self.add.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        self.setFixedWidth(_GAP)
        self.setLayout(column(self.add))


class Names(Lines):
    """A list whose entries can be dragged out. It never changes itself."""

    pressed_key = Signal(object)
    clicked_beside = Signal()

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.setProperty("role", "pile")
        self.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.setDragDropMode(QListWidget.DragDropMode.DragOnly)

    def select(self, names: set[str]) -> None:
        rows = [row for row, name in enumerate(self.values) if name in names]
        self.clearSelection()
        if rows:
            self.setCurrentRow(rows[0])
        for row in rows:
            self.item(row).setSelected(True)

    def startDrag(self, actions: Qt.DropAction) -> None:
        super().startDrag(Qt.DropAction.CopyAction)  # After a move, Qt would delete the rows.

    def keyPressEvent(self, event: QKeyEvent) -> None:
        sideways = event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right)
        removing = event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace)
        if sideways or removing or event.text().isalnum() or event.text() == "+":
            self.pressed_key.emit(event)
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        beside = self.itemAt(event.position().toPoint()) is None
        if beside and event.button() == Qt.MouseButton.LeftButton:
            self.clicked_beside.emit()
        super().mousePressEvent(event)


class Pile(DropZone):
    """The variables of one place, under a heading that moves the selected ones here."""

    def __init__(self, place: Place, key: str, chosen: Callable[[], object]) -> None:
        super().__init__(chosen)
        self.place, self.key = place, key
        self.heading = button(place_name(place), chosen, "stage")
        self.heading.setToolTip(tip(f"Move the selected here{f' ({key})' if key else ''}"))
        self.heading.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.names = Names(place_name(place))
        self.names.clicked_beside.connect(chosen)
        meaning = label(place_meaning(place), "muted")
        meaning.setAlignment(Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop)
        meaning.setFixedHeight(2 * self.fontMetrics().lineSpacing())
        self.setLayout(column(self.heading, (self.names, 1), meaning, margin=2, spacing=4))

    def offer(self, entries: Sequence[Entry], total: int, *, roomy: bool) -> None:
        """`total` counts those that the filter hides. A narrow pile describes in tooltips."""
        names, bar = self.names, self.names.verticalScrollBar()
        selected, scrolled = set(names.selected), bar.value()
        names.offer([(entry.text(described=roomy), entry.name) for entry in entries])
        for row, entry in enumerate(entries):
            names.item(row).setToolTip("" if roomy else tip(entry.text(described=True)))
        if set(names.selected) != selected:
            names.select(selected)
        # Names often differ only at their ends, so none may be cut short.
        words = (word for entry in entries for word in _WORD.findall(breakable(entry.title)))
        widest = max(map(self.fontMetrics().horizontalAdvance, words), default=0)
        names.setMinimumWidth(max(_NARROWEST, widest + _BESIDE_TEXT))
        names.doItemsLayout()
        bar.setValue(scrolled)
        share = f"{len(entries)} of " if len(entries) < total else ""
        count = f" ({share}{total})" if total else ""
        self.heading.setText(literal(place_name(self.place) + count))

    def invite(self, inviting: bool) -> None:
        """Stand out while a click would move something here."""
        if inviting != bool(self.heading.property("lit")):
            self.heading.setProperty("lit", inviting)
            self.heading.style().polish(self.heading)
