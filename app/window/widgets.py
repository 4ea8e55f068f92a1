"""Widget builders. All text goes through them, so that it is never read as markup."""

import html
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSignalBlocker, Qt
from PySide6.QtGui import QKeyEvent, QPaintEvent
from PySide6.QtWidgets import (
    QApplication,
    QBoxLayout,
    QComboBox,
    QFormLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QStyle,
    QStyleOptionComboBox,
    QStylePainter,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

type Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | None
"""What a box holds: a widget or a layout, perhaps with its stretch, or None for empty space."""


type Index = QModelIndex | QPersistentModelIndex


def breakable(text: str) -> str:
    """Give a very long word places to break, between its parts where it has any."""

    def loosen(word: re.Match[str]) -> str:
        parts = re.findall(r".{1,20}?(?:(?<=[_./])|(?<=[a-z])(?=[A-Z])|$)|.{20}", word[0])
        return "\u200b".join(parts)

    return re.sub(r"\S{24,}", loosen, text)


class _Label(QLabel):
    def setText(self, text: str) -> None:
        super().setText(breakable(text))


def label(text: str = "", role: str = "", *, wrap: bool = True) -> QLabel:
    result = _Label(textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    result.setText(text)
    result.setProperty("role", role)
    return result


def say(target: QLabel, text: str) -> None:
    """Set a label's text, and hide the label if that is empty."""
    target.setText(text)
    target.setVisible(bool(text))


def tip(text: str) -> str:
    """Tooltips guess whether they hold HTML, so they are always given it, escaped."""
    return text and "<qt>" + html.escape(text).replace("\n", "<br>") + "</qt>"


def literal(text: str) -> str:
    """Escape `&`, which marks a shortcut in buttons and menus."""
    return text.replace("&", "&&")


def shorten(widget: QWidget, text: str, pixels: int) -> str:
    """Elide the middle, since long names often differ only at their ends."""
    return widget.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, pixels)


def button(text: str, action: Callable[[], object], role: str = "", hint: str = "") -> QPushButton:
    result = QPushButton(literal(text), toolTip=tip(hint), accessibleName=text)
    result.setAutoDefault(True)  # So that Enter presses it, as Space does.
    result.setProperty("role", role)
    result.clicked.connect(lambda: action())
    return result


def choice(
    name: str,
    options: Iterable[tuple[str, Any]] = (),
    chosen: Callable[[Any], object] | None = None,
) -> Choice:
    result = Choice(accessibleName=name, toolTip=name, minimumContentsLength=7)
    result.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    result.offer(options)
    if chosen:
        result.activated.connect(lambda: chosen(result.value))
    return result


class Choice(QComboBox):
    """A combo box of Python values, which Qt's own item data would convert."""

    _options: tuple[tuple[str, Any], ...] = ()

    def offer(self, options: Iterable[tuple[str, Any]]) -> None:
        if (options := tuple(options)) != self._options:
            self._options = options
            with QSignalBlocker(self):
                self.clear()
                self.addItems([text for text, _ in options])

    @property
    def value(self) -> Any:
        return self._options[self.currentIndex()][1] if self._options else None

    def select(self, value: Any) -> None:
        values = [each for _, each in self._options]
        self.setCurrentIndex(values.index(value) if value in values else 0)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Open the list, since Qt would otherwise choose every entry that the keys pass."""
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down) or event.text().isalnum():
            self.showPopup()
            QApplication.sendEvent(self.view(), event)
        else:
            super().keyPressEvent(event)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(600, self.view().sizeHintForColumn(0) + 30))
        super().showPopup()

    def paintEvent(self, event: QPaintEvent) -> None:
        """Paint as Qt does, but elide a long text where Qt would clip it."""
        self.initStyleOption(option := QStyleOptionComboBox())
        option.currentText = shorten(self, self.currentText(), self.width() - 28)
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)


class Fold(QWidget):
    """A link that expands and collapses a section."""

    def __init__(self, title: str, content: QWidget, *, unfolded: bool = False) -> None:
        super().__init__()
        self._title, self._content = title, content
        self.link = button(title, lambda: self.unfold(content.isHidden()), "link")
        self.setLayout(column(row(self.link, None), (content, 1), spacing=2))
        self.unfold(unfolded)

    def unfold(self, shown: bool) -> None:
        self._content.setVisible(shown)
        self.link.setText(literal(f"{self._title} {'▾' if shown else '▸'}"))
        height = QSizePolicy.Policy.Preferred if shown else QSizePolicy.Policy.Maximum
        self.setSizePolicy(QSizePolicy.Policy.Preferred, height)


class YieldingTabs(QTabWidget):
    """Tabs that take what height is left, since their pages can scroll."""

    def __init__(self, name: str) -> None:
        super().__init__(accessibleName=name)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)

    def hasHeightForWidth(self) -> bool:
        return False


def row(*parts: Part, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    return _fill(QHBoxLayout(), parts, margin, spacing)


def column(*parts: Part, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    return _fill(QVBoxLayout(), parts, margin, spacing)


def captioned(fields: Mapping[str, QWidget]) -> QFormLayout:
    rows = QFormLayout()
    rows.setContentsMargins(0, 0, 0, 0)
    rows.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for text, field in fields.items():
        field.setAccessibleName(field.accessibleName() or text)
        rows.addRow(text, field)
    return rows


def panel(layout: QLayout, role: str = "") -> QFrame:
    result = QFrame()
    result.setProperty("role", role)
    result.setLayout(layout)
    return result


def scrolling(layout: QLayout) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(panel(layout, "page"))
    return area


def refill(layout: QBoxLayout, widgets: Iterable[QWidget]) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
    for widget in widgets:
        layout.addWidget(widget)


def _fill(box: QBoxLayout, parts: tuple[Part, ...], margin: int, spacing: int) -> QBoxLayout:
    box.setContentsMargins(margin, margin, margin, margin)
    box.setSpacing(spacing)
    for part in parts:
        item, stretch = part if isinstance(part, tuple) else (part, 0)
        if item is None:
            box.addStretch(1)
        elif isinstance(item, QLayout):
            box.addLayout(item, stretch)
        else:
            box.addWidget(item, stretch)
    return box
