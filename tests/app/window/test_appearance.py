"""Themes, sizes, names for screen readers, and what the window remembers."""

from itertools import combinations

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QLabel,
    QLineEdit,
    QListWidget,
    QMenu,
    QPushButton,
    QSplitter,
    QTextBrowser,
)

from app.methods.layout.labels import TITLE_PIXELS
from app.reporting.palette import DARK, LIGHT
from app.session.results import View
from app.window import theme
from app.window.dialogs import edit_effect_options
from app.window.main_window import MainWindow
from tests.app.window.driver import close
from tests.app.window.user import CONTROL


def test_every_control_has_a_name_and_the_theme_turns(user):
    for kind in QAbstractButton, QComboBox, QLineEdit, QAbstractItemView:
        visible = [
            widget
            for widget in user.window.findChildren(kind)
            if widget.isVisible() and not widget.objectName()
        ]
        assert all(
            w.accessibleName() and w.focusPolicy() != Qt.FocusPolicy.NoFocus for w in visible
        )
    for palette in DARK, LIGHT:
        user.press("t", CONTROL)
        assert theme.colours() is palette
        assert (
            user.window.board.view.viewport().grab().toImage().pixelColor(2, 2).name()
            == palette.surface
        )


def test_the_layout_and_the_recent_files_are_remembered(fresh, coffee_file, tmp_path):
    user, window = fresh, fresh.window
    user.open(coffee_file)
    user.click(window.ways_in.look)
    handle = window.findChild(QSplitter).handle(2)
    user.drag(QPoint(3, 50), QPoint(-77, 50), on=handle)
    assert window.dataset.isVisible()
    user.press("d", CONTROL)
    assert not window.dataset.isVisible()
    width = window.card.width()
    window.resize(1366, 650)
    user.wait()
    assert window.close()

    user.window = again = MainWindow(tmp_path / "home")
    again.show()
    height = again.height()
    again.resize(1366, height)
    (recent,) = (menu for menu in again.findChildren(QMenu) if "recent" in menu.title())
    recent.popup(QPoint())
    user.choose(recent, "coffee.csv")
    user.click(again.ways_in.look)
    assert width > 500 and (height, again.card.width()) == (650, pytest.approx(width, abs=10))
    assert again.card.prompt.pair
    close(again)


def test_plots_are_drawn_at_the_density_of_the_screen(user, monkeypatch):
    plot = user.window.effect.plot
    user.tab(user.window.tabs, "Effect")
    monkeypatch.setattr(plot, "devicePixelRatioF", lambda: 2.0)
    user.window.refresh()
    user.wait()
    assert QImage.fromData(plot.task.value).width() == pytest.approx(2 * plot.width(), abs=2)


def test_nothing_is_clipped_by_long_names_on_a_small_screen(user):
    window, study = user.window, user.study
    user.tab(user.show_table().tabs, "Variables")
    for name in study.variables:
        window.dataset.select(name)
        user.wait()
        user.bot.keyClicks(window.dataset.editor.label, f"_as_measured_{'OnTheFirstDay' * 3}\r")
    user.click(window.board.table)
    boxes = [node.box for node in window.board.view.graph.nodes.values()]
    assert len(boxes) == 6 and not any(a.intersects(b) for a, b in combinations(boxes, 2))
    for view in View:
        user.click(window.query.views[view])
        assert TITLE_PIXELS * window.board.view.transform().m11() >= 11
        assert window.board.view.width() >= 800 and window.board.view.height() >= 460
        for position in filter(window.tabs.isTabVisible, range(window.tabs.count())):
            user.tab(window.tabs, window.tabs.tabText(position))
            for text in filter(QLabel.isVisible, window.findChildren(QLabel)):
                assert text.heightForWidth(text.width()) <= text.height(), text.text()
                assert text.minimumSizeHint().width() <= text.width(), text.text()
            for control in filter(QPushButton.isVisible, window.findChildren(QPushButton)):
                assert control.size().expandedTo(control.sizeHint()) == control.size(), (
                    control.text()
                )
    assert window.size().toTuple() == (1366, 700)


def test_the_rows_of_the_adjustment_list_keep_their_height_when_ticked(user):
    heights = set()

    def tick(dialog):
        ticks = dialog.findChild(QListWidget)
        heights.add(ticks.visualItemRect(ticks.item(0)).height())
        ticks.item(0).setCheckState(Qt.CheckState.Checked)
        ticks.doItemsLayout()
        heights.add(ticks.visualItemRect(ticks.item(0)).height())

    user.will_fill(tick)
    edit_effect_options(user.window, user.study)
    assert len(heights) == 1


def test_the_guide_opens_beside_the_work(user):
    user.press(Qt.Key.Key_F1)
    guide = user.window.findChild(QTextBrowser)
    assert "Hidden cause" in guide.toPlainText() and not QApplication.activeModalWidget()
    guide.window().close()
