"""Dialogs that know nothing of a study: a file, a decision, a form."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QMessageBox,
    QTextBrowser,
    QWidget,
)

from app.window.widgets import Part, captioned, column, label, say
from core.errors import InputError

TABLE_FILES = (
    "Tables (*.csv *.tsv *.txt *.xlsx *.xlsm *.xls *.ods *.dta *.sav *.xpt *.sas7bdat *.parquet "
    "*.gz);;All files (*)"
)
GRAPH_FILES = (
    "Graphs (*.txt *.dagitty *.dot *.gv *.graphml *.json *.csv *.gml *.bif *.gz);;All files (*)"
)


def file_to_open(parent: QWidget, title: str, kinds: str = "") -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, str(_last_folder(parent)), kinds)
    if name:
        remember_folder(parent, Path(name))
    return Path(name) if name else None


def file_to_write(parent: QWidget, title: str, stem: str, kinds: Mapping[str, str]) -> Path | None:
    """`kinds` names each extension. The first is the default."""
    filters = {f"{name} (*{suffix})": suffix for suffix, name in kinds.items()}
    proposed = _last_folder(parent) / (stem + next(iter(kinds)))
    name, chosen = QFileDialog.getSaveFileName(parent, title, str(proposed), ";;".join(filters))
    if name:
        remember_folder(parent, Path(name))
    if not name or Path(name).suffix.lower() in kinds:
        return Path(name) if name else None
    # The dialog has only asked about overwriting the name as it was typed.
    path = Path(name + filters.get(chosen, next(iter(kinds))))
    return (
        path if not path.exists() or decide(parent, f"Replace {path.name}?", ["Replace"]) else None
    )


def remember_folder(parent: QWidget, file: Path) -> None:
    """The next dialog for a file starts beside this one, in this run or a later one."""
    if settings := parent.window().findChild(QSettings):
        settings.setValue("folder", str(file.resolve().parent))


def _last_folder(parent: QWidget) -> Path:
    settings = parent.window().findChild(QSettings)
    name = settings.value("folder") if settings else None
    return Path(name) if isinstance(name, str) and Path(name).is_dir() else Path.home()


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


def form[T](
    parent: QWidget,
    title: str,
    fields: Mapping[str, QWidget],
    read: Callable[[], T],
    intro: str = "",
    more: QWidget | None = None,
) -> T | None:
    """Run a form. It stays open, showing the reason, while `read` refuses what was entered."""
    dialog, result = QDialog(parent, windowTitle=title, minimumWidth=460), list[T]()
    about, complaint = label(role="muted"), label(role="warning")
    buttons = QDialogButtonBox(
        QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel
    )
    parts: list[Part] = [about, captioned(fields), *([more] if more else []), complaint, buttons]
    dialog.setLayout(column(*parts, margin=14, spacing=10))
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
