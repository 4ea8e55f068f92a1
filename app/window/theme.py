"""Light and dark. Both are set in full, since not every platform honours a request for one."""

from dataclasses import asdict
from importlib.resources import files
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from app.reporting.palette import DARK, LIGHT, Palette

_current = LIGHT


def colours() -> Palette:
    return _current


def system_is_dark() -> bool:
    return QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark


def icon() -> QIcon:
    return QIcon(str(files("resources") / "icon.svg"))


def apply(dark: bool) -> None:
    global _current
    _current = c = DARK if dark else LIGHT
    role = QPalette.ColorRole
    palette = QPalette(QColor(c.surface), QColor(c.window))
    for colour, roles in (
        (c.surface, (role.Base, role.Button, role.ToolTipBase)),
        (c.window, (role.Window, role.AlternateBase)),
        (c.text, (role.Text, role.WindowText, role.ButtonText, role.ToolTipText)),
        (c.muted, (role.PlaceholderText,)),
        (c.accent, (role.Highlight, role.Link, role.Accent)),
        (c.on_accent, (role.HighlightedText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in role.Text, role.WindowText, role.ButtonText:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(c.muted))
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    if not application.styleSheet():  # Each change of style goes over every widget.
        application.setStyle("Fusion")
    application.setPalette(palette)
    sheet = files("resources").joinpath("style.qss").read_text("utf-8")
    application.setStyleSheet(Template(sheet).substitute(asdict(c)))
