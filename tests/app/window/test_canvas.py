"""Looking at the graph, and drawing on it."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import (
    QApplication,
    QLineEdit,
)

from app.window.canvas.picture import Stroke
from core.knowledge.answers import Answer, Claim
from tests.app.window.user import CONTROL, named


def test_hovering_previews_what_an_answer_would_orient(user, tmp_path):
    (tmp_path / "chain.txt").write_text("pdag { a -- b; b -- c; c -- d }")
    user.open(tmp_path / "chain.txt")
    user.bot.mouseMove(user.window.card.title)
    user.bot.mouseMove(user.window.card.answers[0])
    user.wait()
    assert user.strokes["c -> d"] is Stroke.PREVIEW and "c → d" in user.window.card.hint.text()
    user.click(user.window.card.answers[0])
    assert (
        user.strokes["c -> d"] is Stroke.PROPAGATED
        and Stroke.PROPAGATED in user.window.board.legend.strokes
    )
    user.tab(user.window.tabs, "History")
    assert "Also settles c → d" in user.window.history.lines.item(0).text()
    user.bot.mouseMove(user.window.card.title)


def test_a_graph_is_drawn_and_an_arrow_that_closes_a_cycle_is_refused(user, monkeypatch):
    monkeypatch.setattr("sys.excepthook", lambda kind, error, trace: user.window.report(error))
    user.press("n", CONTROL)
    for name in "a", "b & <c>", "d":
        user.will_fill(
            lambda dialog, name=name: user.bot.keyClicks(dialog.findChild(QLineEdit), name)
        )
        user.click(user.window.board.add)
    shift = Qt.KeyboardModifier.ShiftModifier
    for cause, effect in ("a", "b & <c>"), ("b & <c>", "d"), ("d", "a"):
        user.drag(user.node(cause), user.node(effect), shift)
    assert "a → b & <c> → d → a" in user.window.message.text.text()
    assert user.log == sorted(user.strokes) == ["a -> b & <c>", "b & <c> -> d"]
    user.window.conversation.tell(Answer("d", Claim.CAUSES, "a"))
    user.wait()
    assert user.window.card.prompt.pair == ("a", "d")
    assert list(user.strokes.values()) == [Stroke.CYCLE] * 3
    user.press("z", CONTROL)
    assert set(user.strokes) == {"a -> b & <c>", "b & <c> -> d"}

    user.will_fill(lambda dialog: user.bot.keyClicks(named(dialog, "Name"), "e"))
    user.right_click(user.node("d"), "Rename")
    assert user.log == ["a -> b & <c>", "b & <c> -> e"]
    user.right_click(user.node("a"), "Remove")
    assert user.log == list(user.strokes) == ["b & <c> -> e"]
    user.press("z", CONTROL)
    assert set(user.strokes) == {"a -> b & <c>", "b & <c> -> e"}


def test_the_canvas_zooms_pans_drags_finds_and_asks(user):
    board = user.window.board
    view, fitted = board.view, board.view.transform().m11()
    middle = (
        next(item for edge, item in view.graph.edges.items() if edge.b == "mistakes")
        .path()
        .pointAtPercent(0.5)
    )
    user.click(view.viewport(), view.mapFromScene(middle) + QPoint(4, 0))
    assert user.window.card.prompt.pair == ("alertness", "mistakes")

    before = user.study.layout.positions["daylight"]
    user.drag(user.node("daylight"), user.node("daylight") + QPoint(30, 40))
    assert user.study.layout.positions["daylight"][1] == pytest.approx(
        before[1] + 40 / fitted, abs=2
    )
    user.press("z", CONTROL)
    assert user.study.layout.positions["daylight"] == before

    place = user.node("coffee")
    user.drag(QPoint(5, 5), QPoint(45, 5))
    assert user.node("coffee") - place == QPoint(40, 0)
    wheel = QWheelEvent(
        QPointF(50, 50),
        QPointF(),
        QPoint(),
        QPoint(0, 240),
        Qt.MouseButton.NoButton,
        Qt.KeyboardModifier.NoModifier,
        Qt.ScrollPhase.NoScrollPhase,
        False,
    )
    QApplication.sendEvent(view.viewport(), wheel)
    assert view.transform().m11() > fitted
    user.bot.keyClicks(board.finder, "mist")
    board.finder.completer().popup().hide()
    user.bot.keyClick(board.finder, Qt.Key.Key_Return)
    assert (user.node("mistakes") - view.viewport().rect().center()).manhattanLength() < 5
    user.press("0", CONTROL)
    assert view.transform().m11() == pytest.approx(fitted, rel=0.05)


def test_the_keyboard_alone_holds_the_interview(user, coffee):
    window, view, key = user.window, user.window.board.view, Qt.Key
    window.session.open(coffee.asking(None))
    user.wait()
    user.press("j", CONTROL)
    user.type(*"cof", key.Key_Return)
    window.query.ends[1].setFocus()
    user.type(*"al", key.Key_Return)
    assert user.study.query == ("coffee", "alertness") and window.timeline.isVisible()
    user.type(key.Key_Space, key.Key_Right)
    user.type(key.Key_Return, modifier=CONTROL)
    user.type("1")
    assert user.log[0] == "coffee before alertness" and len(user.log) == 2

    user.type(key.Key_Down)
    assert view.accessibleDescription().startswith("Coffee")
    user.type(key.Key_Space)
    link = view.pointer.target
    user.type(key.Key_Return)
    assert "coffee" in link.pair and window.card.prompt.pair == link.pair
    user.type(key.Key_Down)
    assert view.graph.nodes[view.pointer.target].y() > view.graph.nodes["coffee"].y()
    user.type(key.Key_Return)
    user.choose(QApplication.activePopupWidget(), "This was randomised")
    assert user.study.constraints.randomised == (view.pointer.target,)


def test_strengths_are_shown_on_request(user):
    board = user.window.board
    user.click(board.strengths)
    shown = {edge.pair: item.look.strength for edge, item in board.view.graph.edges.items()}
    alertness, mistakes = (user.study.table[name].values for name in ("alertness", "mistakes"))
    plain = np.corrcoef(alertness, mistakes)[0, 1]
    assert float(shown["alertness", "mistakes"].replace("−", "-")) == pytest.approx(plain, abs=0.05)
    user.click(board.strengths)
    assert not any(item.look.strength for item in board.view.graph.edges.values())


def test_a_large_graph_shows_what_bears_on_the_effect_and_nothing_jumps(user, tmp_path):
    chain = "; ".join(f"v{k} -> v{k + 1}" for k in range(30))
    (tmp_path / "wide.txt").write_text(
        f"pdag {{ x [exposure]; y [outcome]; z -- x; z -> y; x -> y; y -> v0; {chain} }}"
    )
    user.open(tmp_path / "wide.txt")
    board = user.window.board
    places = {name: user.node(name) for name in board.view.graph.nodes}
    assert places.keys() == set("xyz") and board.view.transform().m11() > 0.8

    user.press("f", CONTROL)
    user.bot.keyClicks(board.finder, "v20")
    board.finder.completer().popup().hide()
    user.bot.keyClick(board.finder, Qt.Key.Key_Return)
    user.wait()
    assert "v20" in board.view.graph.nodes
    assert {name: user.node(name) for name in places} == places
    user.window.conversation.tell(Answer("x", Claim.BEFORE, "z"))
    user.wait()
    assert user.node("z").y() > user.node("x").y() == places["x"].y()
    user.click(user.button("Show all 34"))
    assert len(board.view.graph.nodes) == 34
