"""The two ways in, and the timeline, driven by clicks and keys."""

from types import SimpleNamespace

from PySide6.QtCore import QPoint, Qt

from tests.app.window.user import CONTROL, LEFT, named

Key = Qt.Key


def shown(page):
    return {p.heading.accessibleName(): p.names.values for p in page.piles if p.names.values}


def test_one_effect_starts_with_before_and_after_and_the_map_can_follow(user, coffee_file):
    window, page = user.window, user.window.timeline
    user.open(coffee_file)
    assert not window.ways_in.settle.isEnabled()
    for end, name in zip(window.ways_in.ends, ("coffee", "alertness"), strict=True):
        user.pick(end, name)
    user.click(window.ways_in.settle)
    before, after = page.piles
    assert page.tray.names.values[:2] == ["alertness", "sleep"] and user.log == []
    page.select_all.click()
    user.bot.keyClick(page.tray.names, Key.Key_Left)
    assert page.tray.names.values == ["alertness"]
    user.bot.keyClick(page.tray.names, Key.Key_Right)
    before.names.select({"mistakes"})
    user.click(after.names.viewport(), QPoint(20, 300))
    assert sorted(after.names.values) == ["alertness", "mistakes"] and len(user.log) == 5
    user.click(page.done)
    assert window.card.title.text() == "The effect is settled."

    user.click(window.card.extras.link)
    user.click(user.button("Map the whole system"))
    assert user.study.query is None and len(user.study.analyses) == 1
    assert any("before coffee" in page.tray.names.item(k).text() for k in range(6))


def test_a_pasted_list_is_put_in_stages_and_each_move_can_be_undone_or_revised(user):
    window, page = user.window, user.window.timeline
    user.will_fill(lambda d: named(d, "Variables").setPlainText("Rain\nSoil\nRoots\nYield"))
    user.menu("New from a list")
    user.type(Key.Key_Space, "i", "1", "2", "o")
    assert user.log == ["Rain input", "Soil stage 1", "Roots stage 2", "Yield output"]
    user.bot.keyClicks(page.filter, "yie\r")
    page.gaps[1].dropEvent(SimpleNamespace(accept=lambda: None))
    page.filter.clear()
    assert list(shown(page)) == ["Inputs", "Stage 1", "Stage 1.5", "Stage 2"]
    user.click(window.query.undo)
    assert shown(page)["Outputs"] == ["Yield"]

    user.type(Key.Key_Return, modifier=CONTROL)
    places = user.study.layout.positions
    assert sorted(places, key=lambda name: places[name][1]) == ["Rain", "Soil", "Roots", "Yield"]
    user.tab(window.tabs, "History")
    user.line(window.history.lines, 2)
    user.click(window.history.revise)
    user.type(Key.Key_Left)
    assert shown(page)["Inputs"] == ["Rain", "Soil"]
    user.type(Key.Key_Delete)
    assert page.tray.names.selected == ["Soil"] and len(user.log) == 3


def test_a_double_click_on_a_drawing_adds_a_variable(user):
    user.menu("New drawn graph")
    user.will_fill(lambda dialog: named(dialog, "Name").setText("Rain"))
    user.bot.mouseDClick(user.window.board.view.viewport(), LEFT, pos=QPoint(40, 40))
    user.wait()
    user.click(user.button("put them in order"))
    assert user.window.timeline.tray.names.values == ["Rain"]
