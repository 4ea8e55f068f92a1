"""Getting round a hidden cause in the window, and answering for a graph's failed tests."""

from dataclasses import replace

from app.methods import deterministic
from app.study.examples import open_example
from app.window.canvas.picture import Stroke
from tests.notation import answers


def test_the_interview_leads_to_an_instrument_and_a_failed_test_comes_first(user, tmp_path):
    window = user.window
    window.session.open(open_example("college"))
    user.wait()
    assert window.card.title.text().startswith("Could Distance to college affect Wage except")
    assert user.strokes["Ability -> wage"] is Stroke.BIASING

    user.press("1")
    assert "moved by Distance to college" in window.effect.summary.text()
    assert "Distance to college, adjusted for " in window.effect.note.text()
    assert window.board.view.graph.nodes["distance"].look.role == "instrument"

    user.right_click(user.node("parents"), "Adjust for this")
    assert user.strokes["Ability -> schooling"] is Stroke.BIASING
    user.tab(window.tabs, "Routes")
    user.line(window.routes.lines, 0)
    assert (user.study.options.instrument, user.study.options.adjust) == ("distance", ("town",))

    forgetful = "dag { town -> distance -> schooling -> wage  parents -> wage  town -> wage }"
    (tmp_path / "a.dagitty").write_text(forgetful)
    user.will_choose(tmp_path / "a.dagitty")
    user.menu("A graph…")
    assert window.results.failed_test(window.card.prompt.question)
    assert window.tests.plot.isVisible()
    user.tab(window.tabs, "Effect")
    assert window.effect.summary.text().startswith("The table contradicts the graph")

    window.results.graph_check.run(deterministic.graph_check, user.study)
    window.results.graph_check.cancel()
    assert window.results.finding.effect is None


def test_a_settled_effect_leads_on_to_a_hidden_cause_and_an_instrument_of_ones_own(user):
    window = user.window
    study = replace(open_example("college"), given=None, log=())
    earlier = "distance before schooling, town before schooling, parents before schooling"
    window.session.open(study.answered(*answers(f"{earlier}, schooling before wage")))
    user.wait()
    assert not window.card.instruments.isVisible()
    user.click(user.button("Yes, something may…"))
    user.press("2")
    user.pick(window.card.instruments, "Distance to college")
    user.wait()
    found = window.board.view.graph.nodes
    assert found["distance"].look.role == "instrument"
    assert (found["town"].look.role, found["town"].look.vouched) == ("adjust", True)
    user.click(user.button("Stop using Distance to college"))
    assert user.study.options.instrument is None
