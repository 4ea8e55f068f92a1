"""Setting a variable, and ranking an outcome's causes, in the window."""

from PySide6.QtCore import QPoint, Qt

from core.identification import Query
from tests.notation import answers


def test_a_setting_shows_on_the_nodes_and_a_driver_opens_its_analysis(user):
    window, said = user.window, answers("sleep -> coffee, workload -> coffee, workload -> sleep")
    window.session.edit("Answer", user.study.answered(*said))

    def notes():
        return {
            n: item.look.note.text
            for n, item in window.board.view.graph.nodes.items()
            if item.look.note
        }

    user.wait()
    user.right_click(user.node("coffee"), "What if this were set?")
    assert notes().keys() == {"coffee", "alertness", "mistakes"}
    assert notes()["alertness"].startswith("+")
    assert "Coffee → Alertness" in window.what_if.settings.note.text()
    (control,) = window.what_if.settings.controls.values()
    user.bot.keyClick(control.input, Qt.Key.Key_Home)
    user.wait()
    assert notes()["alertness"].startswith("−")

    user.right_click(user.node("sleep"), "What drives this?")
    assert not notes()
    user.click(window.what_if.drivers.plot, QPoint(200, 10))
    assert user.study.query == Query("workload", "sleep")
    assert window.effect.isVisible()
