"""The table, its variables and the knowledge, as the window edits them."""

from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QLabel

from app.study.opening import open_table
from app.window.canvas.picture import Stroke
from core.identification import Query
from core.tables import Kind
from tests.app.window.user import CONTROL, LEFT, named


def test_a_change_to_the_data_is_learned_from_unasked_and_keeps_the_answers(user):
    window, dataset = user.window, user.show_table()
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
    window.session.edit("", user.study.with_tier(["workload"], 0).with_tier(["sleep"], 1))
    dataset.select("mistakes")
    user.bot.keyClick(dataset.variables, Qt.Key.Key_Space)
    user.wait()
    assert user.log == ["sleep -> coffee"] and user.strokes["workload -> sleep"] is Stroke.TIMED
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
    user.click(user.button("Look at the table first ("))
    dataset = user.window.dataset
    assert [each.name for each in user.study.start.redundant] == ["twice"]
    user.tab(dataset.tabs, "Rows")
    assert dataset.rows.model().index(1, 0).data() == "1.5"
    user.will_fill(lambda dialog: user.bot.keyClicks(named(dialog, "Also missing"), "-9"))
    user.click(dataset.reread)
    assert (user.study.table["d"].missing, user.study.table["d"].kind) == (1, Kind.CATEGORICAL)
    user.tab(dataset.tabs, "Problems")
    assert any("twice follows from a" in text.text() for text in dataset.findChildren(QLabel))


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
    user.menu("A graph…")
    assert user.strokes["sleep -> coffee"] is Stroke.GIVEN

    user.tab(user.window.tabs, "Effect")
    user.will_fill(lambda dialog: named(dialog, "To").setText("99"))
    user.click(user.window.effect.options)
    assert "only seen from" in user.window.effect.summary.text()
    user.click(user.window.effect.offer)
    assert "raises Alertness" in user.window.effect.summary.text()
    user.click(user.button("Sensitivity", user.window.effect))
    assert "E-value" in user.window.effect.note.text()


def test_many_variables_are_chosen_and_described_at_once(user, whichway, tmp_path):
    window, dataset = user.window, user.show_table()
    whichway("simulate", "-o", "wide.csv", "--variables", 14)
    user.open(tmp_path / "wide.csv")
    user.click(window.ways_in.look)
    (tmp_path / "book.csv").write_text(
        "Codebook\nName;Description\nv2;Dose, in mg\nV3;Dose again\nW;Absent"
    )
    user.will_choose(tmp_path / "book.csv")
    user.menu("A codebook")
    assert (
        user.study.table["V2"].description == "Dose, in mg" and "2 of 14" in window.work.news.text()
    )

    user.tab(dataset.tabs, "Variables")
    user.bot.keyClicks(dataset.filter, "dose")
    user.bot.keyClick(dataset.variables, Qt.Key.Key_A, CONTROL)
    user.wait()
    user.pick(window.query.ends[0], "V5")
    user.pick(window.query.ends[1], "V6")
    user.click(window.timeline.done)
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
    user.window.conversation.ask_about("sleep", "workload")
    user.wait()
    user.press("2")
    assert user.log == [] and user.window.card.answers[0].isEnabled()


def test_a_doubtful_code_is_asked_about_and_levels_are_put_in_order(user, tmp_path):
    rows = "".join(f"{k % 5 + 1 if k % 9 else 9},{k * k % 17},{'abc'[k % 3]}\n" for k in range(90))
    (path := tmp_path / "survey.csv").write_text("mood,y,ward\n" + rows)
    window, dataset = user.window, user.show_table()
    window.session.open(open_table(path).asking(Query("mood", "y")).configured(trust_graph=True))
    user.wait()
    assert "mood has 9 in 10 rows" in window.doubt.text.text()
    user.will_fill(lambda dialog: None)
    user.click(window.doubt.button)
    assert user.study.table["mood"].missing == 10 and not window.doubt.isVisible()

    user.tab(dataset.tabs, "Variables")
    dataset.select("ward")
    user.wait()
    user.will_fill(lambda dialog: user.button("Down", dialog).click())
    user.click(dataset.editor.order)
    assert (user.study.table["ward"].levels, dataset.editor.kind.currentText()) == (
        ("b", "a", "c"),
        "Ordered categories",
    )
