"""Someone at the window, who has only a mouse and a keyboard."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction, QContextMenuEvent
from PySide6.QtWidgets import (
    QApplication,
    QDialogButtonBox,
    QFileDialog,
    QPushButton,
    QWidget,
)

from app.window.canvas.picture import Stroke
from tests.app.window.driver import settle, wait_until

LEFT, CONTROL = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ControlModifier


class User:
    def __init__(self, window, qtbot, monkeypatch):
        self.window, self.bot, self._patch = window, qtbot, monkeypatch

    @property
    def study(self):
        return self.window.session.study

    @property
    def log(self):
        return [str(answer) for answer in self.study.answers]

    @property
    def strokes(self):
        """Of the links on the canvas, without those that a checklist only asks about."""
        edges = self.window.board.view.graph.edges
        strokes = {str(edge): item.look.stroke for edge, item in edges.items()}
        return {edge: stroke for edge, stroke in strokes.items() if stroke is not Stroke.LISTED}

    def wait(self):
        settle(self.window)

    def click(self, widget, place=None):
        assert widget.isVisible() and widget.isEnabled()
        self.bot.mouseClick(widget, LEFT, pos=place or widget.rect().center())
        self.wait()

    def button(self, text, within=None):
        return next(
            b
            for b in (within or self.window).findChildren(QPushButton)
            if text in b.text() and b.isVisible()
        )

    def press(self, key, modifier=Qt.KeyboardModifier.NoModifier):
        self.window.activateWindow()
        self.window.board.view.setFocus()
        wait_until(self.window.isActiveWindow)
        self.bot.keyClick(self.window.board.view, key, modifier)
        self.wait()

    def type(self, *keys, modifier=Qt.KeyboardModifier.NoModifier):
        """Into whatever has the focus."""
        for key in keys:
            focused = QApplication.activePopupWidget() or self.window
            if focused is self.window:
                self.window.activateWindow()
                wait_until(self.window.isActiveWindow)
            self.bot.keyClick(focused.focusWidget(), key, modifier)
        self.wait()

    def pick(self, box, text):
        box.showPopup()
        box.view().setCurrentIndex(
            box.model().index(box.findText(text, Qt.MatchFlag.MatchStartsWith), 0)
        )
        self.bot.keyClick(box.view(), Qt.Key.Key_Return)
        self.wait()

    def show_table(self):
        if self.window.dataset.isHidden():
            self.click(self.window.board.table)
        return self.window.dataset

    def tab(self, tabs, title):
        position = next(k for k in range(tabs.count()) if tabs.tabText(k).startswith(title))
        self.click(tabs.tabBar(), tabs.tabBar().tabRect(position).center())

    def line(self, lines, number):
        self.click(lines.viewport(), lines.visualItemRect(lines.item(number)).center())

    def will_choose(self, path):
        for dialog in "getOpenFileName", "getSaveFileName":
            self._patch.setattr(QFileDialog, dialog, lambda *_: (str(path), ""))

    def will_fill(self, fill):
        """Act on the next dialog, and press OK if that leaves it open."""

        def act():
            if not (dialog := QApplication.activeModalWidget()):
                return QTimer.singleShot(10, act)
            fill(dialog)
            return (
                dialog.isVisible()
                and dialog.findChild(QDialogButtonBox)
                .button(QDialogButtonBox.StandardButton.Ok)
                .click()
            )

        QTimer.singleShot(0, act)

    def menu(self, text):
        next(
            a
            for a in self.window.findChildren(QAction)
            if a.text().replace("&", "").startswith(text)
        ).trigger()
        self.wait()

    def choose(self, menu, text):
        action = next(action for action in menu.actions() if action.text().startswith(text))
        self.click(menu, menu.actionGeometry(action).center())

    def right_click(self, place, text, on=None):
        event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, place, place)
        QApplication.sendEvent(on or self.window.board.view.viewport(), event)
        self.choose(QApplication.activePopupWidget(), text)

    def open(self, path):
        self.will_choose(path)
        self.menu("Open…")

    def node(self, name):
        view = self.window.board.view
        return view.mapFromScene(view.graph.nodes[name].pos())

    def drag(self, start, end, modifier=Qt.KeyboardModifier.NoModifier, on=None):
        canvas = on or self.window.board.view.viewport()
        self.bot.mousePress(canvas, LEFT, modifier, start)
        self.bot.mouseMove(canvas, end)
        self.bot.mouseRelease(canvas, LEFT, modifier, end)
        self.wait()


def named(dialog, name):
    return next(
        widget for widget in dialog.findChildren(QWidget) if widget.accessibleName() == name
    )
