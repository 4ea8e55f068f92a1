"""One variable: its histogram, and all that can be said about it."""

from typing import Any

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from app.session.session import Session
from app.study.mending import with_order
from app.window import theme
from app.window.dialogs.columns import order_levels
from app.window.widgets import Fold, button, captioned, choice, column, label, panel, row, shorten
from core.tables import Column, Kind, Transform
from core.tables.kinds import MOST_LEVELS

_MOST_COUNTED = 50_000
_BINARY = [("Binary", (Kind.BINARY, False))]
_KINDS = [
    ("Continuous", (Kind.CONTINUOUS, False)),
    ("Categorical", (Kind.CATEGORICAL, False)),
    ("Ordered categories", (Kind.CATEGORICAL, True)),
]


class HistogramView(QWidget):
    def __init__(self) -> None:
        super().__init__(accessibleName="Histogram")
        self.setFixedHeight(58)
        self.counts: np.ndarray = np.zeros(0)
        self._ends = "", ""

    def show_column(self, data: Column) -> None:
        values = data.values[:: 1 + len(data.values) // _MOST_COUNTED]
        values = values[~np.isnan(values)]
        levels, self.counts = np.unique(values, return_counts=True)
        if len(levels) > 24:
            self.counts = np.histogram(values, 24)[0]
        self._ends = (
            (data.text(levels[0], 4), data.text(levels[-1], 4)) if len(levels) else ("", "")
        )
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        tall = self.height() - self.fontMetrics().height()
        with QPainter(self) as painter:
            for k, count in enumerate(self.counts):
                width, height = self.width() / len(self.counts), tall * count / self.counts.max()
                painter.fillRect(
                    QRectF(k * width, tall - height, width - 1, height),
                    QColor(theme.colours().accent),
                )
            painter.setPen(theme.colours().muted)
            for text, side in zip(
                self._ends, (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight), strict=True
            ):
                painter.drawText(
                    self.rect(),
                    side | Qt.AlignmentFlag.AlignBottom,
                    shorten(self, text, self.width() // 2),
                )


class VariableEditor(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._column: Column | None = None
        self.histogram, self._facts = HistogramView(), label(role="muted")
        self.label = QLineEdit(accessibleName="Label")
        self.description = QLineEdit(
            accessibleName="Description", placeholderText="What it measures, and its unit"
        )
        self.label.editingFinished.connect(lambda: self._set("label", self.label.text().strip()))
        self.description.editingFinished.connect(
            lambda: self._set("description", self.description.text().strip())
        )
        self.kind = choice("Type", chosen=self._set_kind)
        self.order = button("Order the levels…", self._order_levels, "link")
        self.transform = choice(
            "Transform for learning the graph",
            [(t.capitalize(), t) for t in Transform],
            lambda t: self._set("transform", t),
        )
        form = captioned({"Label": self.label, "About": self.description, "Type": self.kind})
        self.more = Fold("Transform", panel(captioned({"Transform": self.transform})))
        parts = self.histogram, self._facts, form, row(self.order, None), self.more
        self.setLayout(column(*parts, margin=6, spacing=3))

    def show_column(self, data: Column) -> None:
        if data is self._column:
            return
        self._column = data
        self.histogram.show_column(data)
        self._facts.setText(
            f"{data.missing:,} missing." + (data.left_out and f" Left out: {data.left_out}.")
        )
        self.label.setPlaceholderText(data.name)
        for field, text in (self.label, data.label), (self.description, data.description):
            field.setText(text)
            field.setCursorPosition(0)
        self.kind.offer(_BINARY if data.kind is Kind.BINARY else _KINDS)
        self.kind.select((data.kind, data.ordered and data.kind is Kind.CATEGORICAL))
        self.order.setVisible(1 < len(data.levels) <= MOST_LEVELS)
        self.transform.select(data.transform)
        self.transform.setEnabled(data.kind is Kind.CONTINUOUS)

    def _set(self, field: str, value: Any) -> None:
        data = self._column
        if data is None or getattr(data, field) == value:
            return
        self._column = None  # So that a refresh resets the field if this is refused.
        study = self._session.study.with_column(data.name, **{field: value})
        self._session.edit(f"Change the {field} of {data.name}", study)

    def _set_kind(self, chosen: tuple[Kind, bool]) -> None:
        data, (kind, ordered) = self._column, chosen
        if data is None or chosen == (data.kind, data.ordered):
            return
        self._column = None  # So that a refresh resets the field if this is refused.
        if ordered and data.levels:
            self._ask_order(data)
        else:
            study = self._session.study.with_column(data.name, kind=kind, ordered=ordered)
            self._session.edit(f"Change the type of {data.name}", study)

    def _order_levels(self) -> None:
        if self._column:
            self._ask_order(self._column)

    def _ask_order(self, data: Column) -> None:
        if levels := order_levels(self, data):
            study = with_order(self._session.study, data.name, levels)
            self._session.edit(f"Order the levels of {data.name}", study)
        else:
            self.show_column(data)
