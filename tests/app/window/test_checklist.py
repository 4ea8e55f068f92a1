"""The review of a whole graph, driven by clicks and keys."""

from PySide6.QtCore import Qt

from app.study import Origin, Start, Study
from core.graph import Graph
from core.interview.questions import CausesQuestion
from core.knowledge.timeline import INPUT, OUTPUT, placement
from tests.app.window.user import CONTROL

ENTER = Qt.Key.Key_Return


def test_a_card_is_answered_by_keys_and_undone_in_one_step(user, coffee):
    window, form = user.window, user.window.card.checklist
    stages = {"workload": INPUT, "daylight": INPUT, "sleep": 1, "coffee": 2, "alertness": 3}
    placed = [placement(*each) for each in (stages | {"mistakes": OUTPUT}).items()]
    window.session.open(coffee.asking(None).answered(*placed))
    user.wait()
    assert window.progress.isVisible() and window.progress.count.text().startswith("0 of ")

    window.conversation.ask(CausesQuestion("coffee", ("sleep", "daylight", "mistakes")))
    user.wait()
    user.press("1")
    user.type(Qt.Key.Key_Down, "?")
    form.search.setFocus()
    user.type("l", "o", "a", ENTER)
    assert form.confirm.text() == "Confirm 2 causes"
    user.type(ENTER)
    said = ["sleep -> coffee", "daylight ? coffee", "mistakes -/> coffee", "workload -> coffee"]
    assert user.log[len(placed) :] == said and window.progress.count.text().startswith("2 of ")

    assert window.card.prompt.candidates[0].chance is not None
    user.type(ENTER)  # On an untouched card, one press denies nothing.
    assert user.log[len(placed) :] == said
    user.press(Qt.Key.Key_Z, CONTROL)
    assert len(user.log) == len(placed)


def test_with_no_table_the_cards_build_the_graph(user):
    window, form = user.window, user.window.card.checklist
    window.session.open(Study(given=Start(Graph(("rain", "mud")), Origin.DRAWN)))
    user.wait()
    assert window.card.title.text() == "Which of these directly affect rain?"
    user.click(form.confirm)
    user.press("1")
    user.click(form.confirm)
    assert user.log == ["mud -/> rain", "rain -> mud"]
    assert "resolved" in window.card.title.text() and window.progress.export.isVisible()
