"""Dialogs that know nothing of a study: a file, a decision, a form."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QMessageBox,
    QTextBrowser,
    QWidget,
)

from app.window.widgets import column, label, say
from core.errors import InputError

T = TypeVar("T")

TABLE_FILES = (
    "Tables (*.csv *.tsv *.txt *.xlsx *.xlsm *.xls *.ods *.dta *.sav *.parquet *.gz);;All files (*)"
)
GRAPH_FILES = (
    "Graphs (*.txt *.dagitty *.dot *.gv *.graphml *.json *.csv *.gml *.bif *.gz);;All files (*)"
)


def file_to_open(parent: QWidget, title: str, kinds: str = "") -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, "", kinds)
    return Path(name) if name else None


def file_to_write(parent: QWidget, title: str, stem: str, kinds: Mapping[str, str]) -> Path | None:
    """`kinds` names each extension. The first is the default."""
    filters = {f"{name} (*{suffix})": suffix for suffix, name in kinds.items()}
    name, chosen = QFileDialog.getSaveFileName(
        parent, title, stem + next(iter(kinds)), ";;".join(filters)
    )
    if not name or Path(name).suffix.lower() in kinds:
        return Path(name) if name else None
    # The dialog has only asked about overwriting the name as it was typed.
    path = Path(name + filters.get(chosen, next(iter(kinds))))
    return (
        path if not path.exists() or decide(parent, f"Replace {path.name}?", ["Replace"]) else None
    )


def decide(parent: QWidget, text: str, options: Sequence[str]) -> str | None:
    box = QMessageBox(
        QMessageBox.Icon.Question, "Whichway", text, QMessageBox.StandardButton.Cancel, parent
    )
    box.setTextFormat(Qt.TextFormat.PlainText)
    buttons = {
        option: box.addButton(option, QMessageBox.ButtonRole.AcceptRole) for option in options
    }
    box.setDefaultButton(buttons[options[0]])
    box.exec()
    box.deleteLater()
    return next((option for option, each in buttons.items() if each is box.clickedButton()), None)


def page(parent: QWidget, title: str, markdown: str) -> None:
    """Text to read, which stays open beside the work."""
    dialog, text = QDialog(parent, windowTitle=title), QTextBrowser(accessibleName=title)
    text.document().setDocumentMargin(14)
    text.setMarkdown(markdown)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setLayout(column(text))
    dialog.resize(680, 620)
    dialog.show()


def form(
    parent: QWidget,
    title: str,
    fields: Mapping[str, QWidget],
    read: Callable[[], T],
    intro: str = "",
) -> T | None:
    """It stays open, with the reason shown, for as long as `read` refuses what was entered."""
    dialog, rows, result = (
        QDialog(parent, windowTitle=title, minimumWidth=460),
        QFormLayout(),
        list[T](),
    )
    rows.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for text, field in fields.items():
        field.setAccessibleName(text)
        rows.addRow(text, field)
    about, complaint = label(role="muted"), label(role="warning")
    buttons = QDialogButtonBox(
        QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel
    )
    dialog.setLayout(column(about, rows, complaint, buttons, margin=14, spacing=10))
    say(about, intro)
    say(complaint, "")

    def accept() -> None:
        try:
            result.append(read())
            dialog.accept()
        except InputError as error:
            say(complaint, str(error))

    buttons.accepted.connect(accept)
    buttons.rejected.connect(dialog.reject)
    dialog.exec()
    dialog.deleteLater()
    return result[0] if result else None
