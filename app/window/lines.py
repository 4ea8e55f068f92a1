"""A list whose entries wrap. The first line of each is its title, and any others are details."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QListWidget, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from app.window import theme
from app.window.widgets import Index, breakable

_MARGIN, _SCROLL_BAR = 5, 12


class Lines(QListWidget):
    """Each entry stands for a Python value."""

    def __init__(self, name: str, chosen: Callable[[Any], object] | None = None) -> None:
        super().__init__(accessibleName=name, wordWrap=True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setItemDelegate(_Entry(self))
        self._lines: list[tuple[str, Any]] = []
        if chosen:
            for signal in self.itemClicked, self.itemActivated:
                signal.connect(lambda: chosen(self.value))

    def offer(self, lines: list[tuple[str, Any]]) -> None:
        if [text for text, _ in lines] != [text for text, _ in self._lines]:
            self.clear()
            self.addItems([text for text, _ in lines])
        self._lines = lines

    @property
    def values(self) -> list[Any]:
        return [value for _, value in self._lines]

    @property
    def selected(self) -> list[Any]:
        return [self._lines[index.row()][1] for index in self.selectedIndexes()]

    @property
    def value(self) -> Any:
        return self._lines[self.currentRow()][1] if self.currentRow() >= 0 else None


class _Entry(QStyledItemDelegate):
    def __init__(self, lines: Lines) -> None:
        super().__init__(lines)
        self._lines = lines

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(1, self._parts(index)[-1][1].bottom() + 1 + _MARGIN)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        colours = theme.colours()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, colours.accent_soft)
        elif option.state & (QStyle.StateFlag.State_MouseOver | QStyle.StateFlag.State_HasFocus):
            painter.fillRect(option.rect, colours.window)
        for (text, box), ink in zip(
            self._parts(index), (colours.text, colours.muted), strict=False
        ):
            painter.setPen(ink)
            painter.drawText(box.translated(option.rect.topLeft()), Qt.TextFlag.TextWordWrap, text)

    def _parts(self, index: Index) -> list[tuple[str, QRect]]:
        """Always leave room for the scroll bar, or its appearing would change every height."""
        width, top, parts = self._lines.width() - 2 * _MARGIN - _SCROLL_BAR, _MARGIN, []
        for text in breakable(index.data()).split("\n", 1):
            box = self._lines.fontMetrics().boundingRect(
                QRect(0, 0, width, 0), Qt.TextFlag.TextWordWrap, text
            )
            parts.append((text, QRect(_MARGIN, top, width, box.height())))
            top += box.height()
        return parts
