"""The window, driven by clicks and keys."""

import os
import subprocess
import sys
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QImage, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QLabel,
    QLineEdit,
    QMenu,
    QPushButton,
    QSplitter,
    QTextBrowser,
)

from app.palette import DARK, LIGHT
from app.study import file
from app.window import theme
from app.window.canvas.picture import Stroke
from app.window.main_window import MainWindow
from app.window.results import View
from benchmarks.driver import close, settle, wait_until
from benchmarks.harness import ROOT
from core.formats import read_graph
from core.tables import Kind
from tests.app.user import CONTROL, LEFT, User, named


@pytest.fixture
def fresh(qtbot, monkeypatch, tmp_path):
    window = MainWindow(tmp_path / "home")
    window.resize(1366, 700)
    window.show()
    yield User(window, qtbot, monkeypatch)
    close(window)


@pytest.fixture(scope="module")
def shared_window(qapp, tmp_path_factory):
    """Its workers take seconds to load their libraries, so most tests share it."""
    window = MainWindow(tmp_path_factory.mktemp("home"))
    window.resize(1366, 700)
    window.show()
    yield window
    close(window)


@pytest.fixture
def user(shared_window, qtbot, monkeypatch, coffee):
    shared_window.results.show(View.DETERMINISTIC)
    shared_window.session.open(coffee)
    settle(shared_window)
    return User(shared_window, qtbot, monkeypatch)


def test_a_deterministic_interview_from_a_table_to_an_exported_graph(fresh, coffee_file, tmp_path):
    user, window, card = fresh, fresh.window, fresh.window.card
    user.will_choose(coffee_file)
    user.click(window.start.open)
    assert card.answers[0].isVisible() and "orient every link" in card.progress.text()

    user.pick(window.query.ends[0], "coffee")
    user.pick(window.query.ends[1], "alertness")
    assert (
        card.title.text() == "How are coffee and sleep related?"
        and "At most 2" in card.progress.text()
    )
    assert "sign is still open" in window.effect.summary.text()
    places = user.study.layout.positions

    user.bot.keyClicks(card.expert, "The nutritionist")
    user.bot.keyClicks(card.note, "it was 1 night earlier")
    user.pick(card.confidence, "Very sure")
    user.press("2")
    (answer,) = user.study.answers
    assert (str(answer), answer.expert, answer.note, answer.confidence) == (
        "sleep -> coffee",
        "The nutritionist",
        "it was 1 night earlier",
        0.97,
    )
    assert (
        card.title.text() == "The effect is identified."
        and "raises alertness" in window.effect.summary.text()
    )
    assert (
        user.strokes["sleep -> coffee"] is Stroke.EXPERT and user.study.layout.positions == places
    )
    assert window.board.view.graph.nodes["sleep"].look.role == "adjust"

    user.will_choose(tmp_path / "final.dagitty")
    user.press("e", CONTROL)
    assert ("sleep", "->", "coffee") in read_graph(tmp_path / "final.dagitty").graph.edges
    user.will_choose(tmp_path / "study.whichway")
    user.press("s", CONTROL)
    assert (
        file.load(tmp_path / "study.whichway").answers == user.study.answers
        and not window.isWindowModified()
    )
    assert window.files.recent == [tmp_path / "study.whichway", coffee_file]
    assert window.minimumSizeHint().width() <= 1366 and window.height() == 700


def test_a_bayesian_interview_from_a_table_to_an_exported_graph(user, coffee_file, tmp_path):
    window, card = user.window, user.window.card
    user.open(coffee_file)
    user.click(window.query.views[View.BAYESIAN])
    ends, before = card.prompt.pair, window.results.outlook.value
    assert (
        before.converged
        and not card.hint.isVisible()
        and user.strokes["{} -- {}".format(*ends)] is Stroke.ASKED
    )
    user.click(card.reveal)
    assert "%" in card.hint.text()

    user.click(card.answers[0])
    assert window.results.outlook.value.chances(*ends)[1] > max(0.8, before.chances(*ends)[1])
    assert card.prompt.pair != ends
    user.press("5")
    assert user.log == ["{} -> {}".format(*ends), user.log[1]] and " ? " in user.log[1]

    user.tab(window.tabs, "Graphs")
    user.line(window.graphs.lines, 2)
    assert set(user.strokes) == set(map(str, window.results.outlook.value.likeliest[1][1].edges))
    user.tab(window.tabs, "Matrix")
    outlook, grid = window.results.outlook.value, window.matrix.grid
    cell = grid.model().index(*map(outlook.nodes.index, ends))
    assert int(cell.data()) == pytest.approx(100 * outlook.chances(*ends)[1], abs=1)
    user.click(grid.viewport(), grid.visualRect(cell).center())
    assert card.prompt.pair == ends
    for command, name in (
        ("Graph…", "summary.json"),
        ("The plot", "matrix.svg"),
        ("Pair prob", "pairs.csv"),
        ("Sampled", "graphs.csv"),
        ("Report", "report.pdf"),
    ):
        user.will_choose(tmp_path / name)
        user.menu(command)
        assert (tmp_path / name).stat().st_size > 200
    summary = read_graph(tmp_path / "summary.json")
    assert summary.ancestral and (ends[0], "->", ends[1]) in summary.graph.edges

    user.will_choose(tmp_path / "study.whichway")
    user.menu("Save")
    trained = user.study.sampler
    user.open(tmp_path / "study.whichway")
    assert len(user.log) == 2 and user.study.sampler.seconds == trained.seconds


def test_the_comparison_marks_the_hidden_cause_and_runs_a_trial(user):
    window = user.window
    user.menu("Example: A hidden")
    user.press("3", CONTROL)
    right = {str(edge): item.look.stroke for edge, item in window.board.second.graph.edges.items()}
    assert (
        right["harvest <-> leaves"] is Stroke.DISPUTED
        and "Harvest ↔ Leaf area" in window.comparison.differences.item(0).text()
    )
    user.line(window.comparison.differences, 0)
    user.drag(QPoint(5, 5), QPoint(45, 25))
    ours, theirs = (view.mapToScene(0, 0) for view in (window.board.view, window.board.second))
    assert not window.board.second.fitted and (ours - theirs).manhattanLength() < 3
    user.tab(window.tabs, "Known truth")
    window.trial.runs.setValue(2)
    window.trial.questions.setValue(2)
    user.click(window.trial.start)
    assert window.results.trial.value.errors.shape == (2, 2, 3, 2) and window.trial.plot.isVisible()


def test_training_pauses_resumes_and_can_be_cancelled(user):
    window, training = user.window, user.window.results.training
    user.menu("Example: Diabetes")
    window.query.views[View.BAYESIAN].click()
    window.tabs.setCurrentWidget(window.training)
    wait_until(lambda: window.results.outlook.value)
    window.tabs.setCurrentWidget(window.training)
    user.click(window.training.toggle)
    paused = user.study.sampler
    assert not training.busy and not paused.finished and window.training.toggle.text() == "Resume"
    window.training.toggle.click()
    wait_until(
        lambda: user.study.sampler.seconds > paused.seconds and window.work.cancel.isVisible()
    )
    user.click(window.work.cancel)
    assert not training.busy and window.card.prompt.pair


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


def test_answers_can_be_undone_revised_and_removed(user):
    window = user.window
    user.tab(window.tabs, "Questions")
    user.line(window.questions.lines, 2)
    user.press("1")
    assert user.log == ["sleep -> workload"]
    user.press("z", CONTROL)
    assert user.log == [] and "sleep -- workload" in user.strokes
    user.click(window.query.redo)
    user.tab(window.tabs, "History")
    user.line(window.history.lines, 0)
    user.click(window.history.revise)
    user.press("2")
    assert user.log == ["workload -> sleep"]
    user.line(window.history.lines, 0)
    user.click(window.history.remove)
    assert user.log == []


def test_a_graph_is_drawn_and_a_conflict_offers_to_withdraw_an_answer(user):
    user.press("n", CONTROL)
    for name in "a", "b & <c>", "d":
        user.will_fill(
            lambda dialog, name=name: user.bot.keyClicks(dialog.findChild(QLineEdit), name)
        )
        user.click(user.window.board.add)
    shift = Qt.KeyboardModifier.ShiftModifier
    for cause, effect in ("a", "b & <c>"), ("b & <c>", "d"), ("d", "a"):
        user.drag(user.node(cause), user.node(effect), shift)
    assert user.window.card.title.text() == "These answers conflict"
    user.click(user.button("d causes a"))
    assert set(user.strokes) == {"a -> b & <c>", "b & <c> -> d"}

    user.will_fill(lambda dialog: user.bot.keyClicks(named(dialog, "Name"), "e"))
    user.right_click(user.node("d"), "Rename")
    assert user.log == ["a -> b & <c>", "b & <c> -> e"]
    user.right_click(user.node("a"), "Remove")
    assert user.log == list(user.strokes) == ["b & <c> -> e"]
    user.press("z", CONTROL)
    assert set(user.strokes) == {"a -> b & <c>", "b & <c> -> e"}


def test_the_canvas_zooms_pans_drags_finds_focuses_and_asks(user):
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
    user.click(board.focus)
    assert [name for name, item in view.graph.nodes.items() if item.look.faded] == ["mistakes"]
    user.click(board.focus)


def test_a_change_to_the_data_marks_results_as_out_of_date_and_keeps_the_answers(user):
    window, dataset = user.window, user.window.dataset
    user.press("2")
    user.tab(dataset.tabs, "Variables")
    user.click(window.board.view.viewport(), user.node("sleep"))
    dataset.editor.label.selectAll()
    user.bot.keyClicks(dataset.editor.label, "Rest\r")
    user.wait()
    assert (
        window.board.view.graph.nodes["sleep"].look.title == "Rest"
        and not window.outdated.isVisible()
    )
    assert dataset.editor.histogram.counts.sum() == 1500
    user.pick(dataset.editor.tier, "2")
    dataset.select("workload")
    user.wait()
    user.pick(dataset.editor.tier, "1")
    dataset.select("mistakes")
    user.bot.keyClick(dataset.variables, Qt.Key.Key_Space)
    user.wait()
    user.click(window.outdated.button)
    assert user.log == ["sleep -> coffee"] and user.strokes["workload -> sleep"] is Stroke.GIVEN
    assert "mistakes" not in window.board.view.graph.nodes and not window.outdated.isVisible()
    user.click(window.query.undo)
    assert "mistakes" in window.board.view.graph.nodes


def test_a_dropped_file_shows_how_it_was_read_and_its_problems_have_fixes(user, tmp_path):
    rows = "".join(
        f"{k % 7},5;{2 * (k % 7) + 1};{k * k % 11};{k % 3 if k else -9}\n" for k in range(60)
    )
    (path := tmp_path / "odd.csv").write_text("a;twice;c;d\n" + rows)
    (dropped := QMimeData()).setUrls([QUrl.fromLocalFile(path)])
    user.window.dropEvent(
        QDropEvent(
            QPointF(), Qt.DropAction.CopyAction, dropped, LEFT, Qt.KeyboardModifier.NoModifier
        )
    )
    user.wait()
    dataset = user.window.dataset
    assert user.window.card.title.text() == "Some columns are redundant"
    user.tab(dataset.tabs, "Rows")
    assert dataset.rows.model().index(1, 0).data() == "1.5"
    user.will_fill(lambda dialog: user.bot.keyClicks(named(dialog, "Also missing"), "-9"))
    user.click(dataset.reread)
    assert (user.study.table["d"].missing, user.study.table["d"].kind) == (1, Kind.CATEGORICAL)
    user.tab(dataset.tabs, "Problems")
    user.click(user.button("Leave out twice"))
    assert user.study.start.graph.nodes == ("a", "c", "d")


def test_knowledge_an_imported_graph_and_the_effects_options(user, tmp_path):
    def require_workload_causes_sleep(dialog):
        user.button("Add", dialog).click()

    user.will_fill(require_workload_causes_sleep)
    user.menu("Required and forbidden")
    assert user.study.knowledge.required == (("workload", "sleep"),)

    (tmp_path / "graph.txt").write_text(
        "dag { Sleeep -> coffee; Sleeep -> alertness; coffee -> alertness }"
    )
    user.will_choose(tmp_path / "graph.txt")
    user.will_fill(lambda dialog: user.button("Match them", dialog).click())
    user.menu("Import a graph")
    assert user.strokes["sleep -> coffee"] is Stroke.GIVEN

    user.tab(user.window.tabs, "Effect")
    user.will_fill(lambda dialog: named(dialog, "To").setText("99"))
    user.click(user.window.effect.options)
    assert "only seen from" in user.window.effect.summary.text()
    user.click(user.window.effect.offer)
    assert "raises Alertness" in user.window.effect.summary.text()


def test_cancelled_work_is_not_shown_as_current_and_can_start_again(user, coffee):
    window = user.window
    user.tab(window.tabs, "Effect")
    window.card.answers[1].click()
    window.results.analysis.cancel()
    user.wait()
    assert "cancelled" in window.effect.summary.text() and not window.effect.plot.isVisible()
    user.click(window.effect.resume)
    assert "raises Alertness" in window.effect.summary.text()

    window.session.open(coffee)
    window.results.learning.cancel()
    user.wait()
    user.click(user.button("Start again", window.card))
    assert window.card.prompt.pair


def test_an_empty_drawing_takes_a_table_and_stale_results_are_not_exported(
    user, coffee_file, tmp_path
):
    user.menu("New drawn")
    user.will_choose(coffee_file)
    user.menu("Attach")
    assert len(user.study.start.graph.nodes) == 6
    user.window.session.edit("Leave out", user.study.leaving_out(["mistakes"]))
    user.will_choose(tmp_path / "stale.dot")
    user.menu("Graph…")
    assert (
        "out of date" in user.window.message.text.text() and not (tmp_path / "stale.dot").exists()
    )


def test_errors_are_readable_and_leave_the_study_as_it_was(user, tmp_path):
    before = user.study
    (tmp_path / "bad.whichway").write_text("not a zip")
    user.open(tmp_path / "bad.whichway")
    assert "damaged" in user.window.message.text.text()
    user.window.results.analysis.run(int, "no number")
    user.wait()
    assert "Something went wrong" in user.window.message.text.text() and user.study is before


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


def test_a_result_for_a_study_that_has_since_changed_is_dropped(user):
    window = user.window
    window.card.answers[1].click()
    window.session.history.undo()
    user.wait()
    assert (
        not window.results.interview.value.verdict.identified
        and "still open" in window.effect.summary.text()
    )


CRASH = """
import os, sys
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from PySide6.QtWidgets import QApplication
from app.window.main_window import MainWindow
from benchmarks.driver import wait_until

if __name__ == "__main__":
    application, window = QApplication([]), MainWindow(Path(sys.argv[1]))
    window.show()
    window.start.examples["coffee"].click()
    for _ in range(2):
        wait_until(lambda: window.results.interview.fresh and not window.results.interview.busy)
        window.card.refresh()
        window.card.answers[0].click()
    os.kill(os.getpid(), 9)
"""


def test_every_answer_is_recovered_after_a_kill_and_closing_asks_first(fresh, tmp_path):
    (script := tmp_path / "crash.py").write_text(CRASH)
    ended = subprocess.run(
        [sys.executable, script, tmp_path / "home"],
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        check=False,
    )
    assert ended.returncode not in (0, 1)
    user, window = fresh, fresh.window
    window.files.begin(None)
    user.wait()
    assert (
        user.log == ["coffee -> sleep", "coffee -> workload"]
        and "lowers Alertness" in window.effect.summary.text()
    )

    user.will_fill(lambda dialog: user.button("Cancel", dialog).click())
    assert not window.close()
    user.will_choose(tmp_path / "kept.whichway")
    user.will_fill(lambda dialog: user.button("Save", dialog).click())
    assert window.close() and len(file.load(tmp_path / "kept.whichway").answers) == 2
    assert not list(Path(tmp_path / "home" / "recovery").iterdir())


def test_the_layout_and_the_recent_files_are_remembered(fresh, coffee_file, tmp_path):
    user, window = fresh, fresh.window
    user.open(coffee_file)
    handle = window.findChild(QSplitter).handle(2)
    user.drag(QPoint(3, 50), QPoint(-77, 50), on=handle)
    user.press("d", CONTROL)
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
    assert width > 500 and (height, again.card.width()) == (650, pytest.approx(width, abs=10))
    assert again.card.prompt.pair and not again.dataset.isVisible()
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
    user.tab(window.dataset.tabs, "Variables")
    for name in study.variables:
        window.dataset.select(name)
        user.wait()
        user.bot.keyClicks(window.dataset.editor.label, f"_as_measured_{'OnTheFirstDay' * 3}\r")
    user.wait()
    boxes = [node.box for node in window.board.view.graph.nodes.values()]
    assert len(boxes) == 6 and not any(a.intersects(b) for a, b in combinations(boxes, 2))
    for view in View:
        user.click(window.query.views[view])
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


def test_many_variables_are_chosen_tiered_and_described_at_once(user, whichway, tmp_path):
    window, dataset = user.window, user.window.dataset
    whichway("simulate", "-o", "wide.csv", "--variables", 14)
    user.open(tmp_path / "wide.csv")
    (tmp_path / "book.csv").write_text(
        "Codebook\nName;Description\nv2;Dose, in mg\nV3;Dose again\nW;Absent"
    )
    user.will_choose(tmp_path / "book.csv")
    user.menu("Import a codebook")
    assert (
        user.study.table["V2"].description == "Dose, in mg" and "2 of 14" in window.work.news.text()
    )

    user.tab(dataset.tabs, "Variables")
    user.bot.keyClicks(dataset.filter, "dose")
    user.bot.keyClick(dataset.variables, Qt.Key.Key_A, CONTROL)
    user.wait()
    user.pick(dataset.editor.tier, "2")
    assert user.study.knowledge.tier_of == {"V2": 1, "V3": 1}
    user.pick(window.query.ends[0], "V5")
    user.pick(window.query.ends[1], "V6")
    user.right_click(QPoint(40, 5), "Use only", on=dataset.variables.viewport())
    assert user.study.variables == ("V2", "V3", "V5", "V6")
    user.bot.keyClick(dataset.variables, Qt.Key.Key_Down)
    user.bot.keyClick(dataset.variables, Qt.Key.Key_A, CONTROL)
    user.bot.keyClick(dataset.variables, Qt.Key.Key_Space)
    assert user.study.variables == ("V5", "V6")


def test_a_rule_holds_without_add_and_disables_the_answers_against_it(user):
    def forbid(dialog):
        named(dialog, "Rule").select("forbidden")

    user.will_fill(forbid)
    user.menu("Required and forbidden")
    assert user.study.knowledge.forbidden == (("workload", "sleep"),)
    user.window.conversation.ask("sleep", "workload")
    user.wait()
    user.press("2")
    assert user.log == [] and user.window.card.answers[0].isEnabled()


def test_an_answer_that_the_data_outweighs_is_pointed_out_and_can_be_insisted_on(user):
    window = user.window
    user.click(window.query.views[View.BAYESIAN])
    window.conversation.ask("alertness", "mistakes")
    user.wait()
    user.press("4")
    assert "The data strongly contradicts" in window.card.text.text()
    user.tab(window.tabs, "History")
    assert "outweighs it" in window.history.lines.item(0).text()
    user.click(user.button("Insist"))
    assert [answer.confidence for answer in user.study.answers] == [1]
    assert window.results.outlook.value.chances("alertness", "mistakes")[0] > 0.99


def test_a_card_at_rest_offers_a_late_question_and_does_not_put_it(user):
    window, task = user.window, user.window.results.outlook
    user.click(window.query.views[View.BAYESIAN])
    user.press("5")
    sharp, task.value = task.value, replace(task.value, questions=[])
    window.results.show(View.DETERMINISTIC)
    window.refresh()
    window.results.view = View.BAYESIAN
    window.refresh()
    assert window.card.title.text() == "No further question is worth asking"
    task.value = sharp
    window.refresh()
    assert window.card.prompt.pair is None
    user.wait()
    user.click(user.button("Ask about"))
    assert set(window.card.prompt.pair) == set(sharp.questions[0].pair)


def test_the_guide_opens_beside_the_work(user):
    user.press(Qt.Key.Key_F1)
    guide = user.window.findChild(QTextBrowser)
    assert "Hidden cause" in guide.toPlainText() and not QApplication.activeModalWidget()
    guide.window().close()
