"""Both interviews and their comparison, driven by clicks and keys."""

from dataclasses import replace

import numpy as np
import pytest

from app.cli.tables import write_table
from app.session.results import View
from app.study import file
from app.window.canvas.picture import Stroke
from core.formats import read_graph
from core.interview.assumptions import Assumptions
from core.interview.questions import CausesQuestion
from core.knowledge.answers import Answer, Claim
from core.simulation import LinearModel, random_dag
from tests.app.window.driver import wait_until
from tests.app.window.user import CONTROL


def test_a_deterministic_interview_from_a_table_to_an_exported_graph(fresh, coffee_file, tmp_path):
    user, window, card = fresh, fresh.window, fresh.window.card
    user.will_choose(coffee_file)
    user.click(window.start.open)
    user.click(window.ways_in.look)
    assert card.answers[0].isVisible() and "questions to go" in card.progress.text()

    user.pick(window.query.ends[0], "coffee")
    user.pick(window.query.ends[1], "alertness")
    user.click(window.timeline.done)
    assert (
        card.title.text() == "How are coffee and sleep related?"
        and "If sleep came first" in card.text.text()
    )
    assert "may still go either way" in window.effect.summary.text()
    places = user.study.layout.positions

    user.bot.keyClicks(window.query.expert, "The nutritionist")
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
    assert "depending on whether" in window.effect.summary.text()
    assert card.title.text() == "Which came first, alertness or coffee?"
    for key in "221":  # On alertness, mistakes and daylight.
        user.press(key)
    assert (
        card.title.text() == "The effect is settled."
        and "raises alertness" in window.effect.summary.text()
    )
    assert user.strokes["sleep -> coffee"] is Stroke.EXPERT
    now = user.study.layout.positions
    assert now["daylight"][1] < now["coffee"][1] and len(now.items() & places.items()) >= 4
    looks = {name: node.look for name, node in window.board.view.graph.nodes.items()}
    assert (looks["sleep"].role, looks["sleep"].vouched) == ("adjust", True)
    assert (looks["mistakes"].role, looks["workload"].vouched) == ("after", False)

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


def test_two_experts_who_disagree_see_both_effects_and_resolve_it(user, coffee):
    window, card = user.window, user.window.card
    for expert, key in ("The nutritionist", "2"), ("The foreman", "1"):
        window.query.expert.lineEdit().selectAll()
        user.bot.keyClicks(window.query.expert, expert)
        window.conversation.ask_about("coffee", "sleep")
        user.wait()
        user.bot.keyClicks(card.note, f"reason {key}")
        user.press(key)
    assert card.title.text() == "The nutritionist and The foreman disagree"
    assert "changes the effect" in card.text.text() and "reason 1" in card.text.text()
    assert user.strokes["coffee -- sleep"] is Stroke.CONTESTED
    assert window.results.finding.views["The nutritionist"].effect.estimate > 0
    user.click(user.button("Agree on The nutritionist"))
    assert user.log == ["sleep -> coffee"] and "raises Alertness" in window.effect.summary.text()
    user.tab(window.tabs, "History")
    foreman, nutritionist = (window.history.lines.item(k).text() for k in (1, 2))
    assert foreman.endswith("set aside.") and nutritionist.endswith("agreed on.")
    window.session.open(coffee)
    user.wait()
    assert window.query.expert.currentText() == ""


def test_a_bayesian_interview_from_a_table_to_an_exported_graph(user, coffee_file, tmp_path):
    window, card = user.window, user.window.card
    user.open(coffee_file)
    user.click(window.ways_in.look)
    user.click(window.query.views[View.BAYESIAN])
    before = window.results.posterior.value
    assert "expected to be wrong" in window.progress.note.text()
    assert [line.name for line in card.checklist.lines] == list(card.prompt.question.candidates)
    ends = next(q.pair for q in before.questions if not isinstance(q.question, CausesQuestion))
    window.conversation.ask_about(*ends)
    user.wait()
    assert (
        before.converged
        and not card.hint.isVisible()
        and user.strokes["{} -- {}".format(*ends)] is Stroke.ASKED
    )
    user.click(card.reveal)
    assert "%" in card.hint.text()

    user.click(card.answers[0])
    assert window.results.posterior.value.chances(*ends)[1] > max(0.8, before.chances(*ends)[1])
    assert card.prompt.pair != ends
    window.conversation.ask_about("daylight", "mistakes")
    user.wait()
    user.press("0")
    assert user.log == ["{} -> {}".format(*ends), user.log[1]] and " ? " in user.log[1]

    user.tab(window.tabs, "Chances")
    user.click(user.button("Graphs"))
    user.line(window.belief.graphs.lines, 2)
    assert set(user.strokes) == set(map(str, window.results.posterior.value.likeliest[1][1].edges))
    user.click(user.button("Matrix"))
    posterior, grid = window.results.posterior.value, window.belief.matrix.grid
    cell = grid.model().index(*map(posterior.nodes.index, ends))
    assert int(cell.data()) == pytest.approx(100 * posterior.chances(*ends)[1], abs=1)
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
    trained = user.study.draws
    user.open(tmp_path / "study.whichway")
    assert len(user.log) == 2 and user.study.draws.seconds == trained.seconds


def test_the_comparison_marks_the_hidden_cause_asks_about_it_and_runs_a_trial(user):
    window = user.window
    user.menu("A hidden")
    user.press("3", CONTROL)
    marked = {e.pair: item.look.stroke for e, item in window.board.view.graph.edges.items()}
    assert marked["harvest", "leaves"] is Stroke.DISPUTED and Stroke.AGREED in marked.values()
    assert "Harvest ↔ Leaf area" in window.comparison.differences.item(0).text()
    assert "against the true graph" in window.comparison.score.text()
    assert not window.card.isVisible()
    user.line(window.comparison.differences, 0)
    assert window.card.isVisible() and window.card.prompt.pair == ("harvest", "leaves")
    user.press("1")
    assert not window.card.isVisible()
    user.click(window.comparison.details.link)
    assert [step.answers for step in window.results.retrospect.value] == [0, 1]

    window.conversation.pose(None)
    user.tab(window.tabs, "Known truth")
    window.trial.runs.setValue(2)
    window.trial.judgements.setValue(2)
    user.click(window.trial.start)
    assert window.results.trial.value.runs == 2 and window.trial.plot.isVisible()


def test_training_pauses_resumes_and_can_be_cancelled(user, tmp_path):
    window, training = user.window, user.window.results.training
    # A small table would be finished before anyone could pause it.
    rng = np.random.default_rng(0)
    table = LinearModel.random(random_dag(25, 75, rng), rng).sample(300, rng)
    write_table(table, tmp_path / "dense.csv")
    user.open(tmp_path / "dense.csv")
    user.click(window.ways_in.look)
    window.query.views[View.BAYESIAN].click()
    window.tabs.setCurrentWidget(window.belief)
    wait_until(lambda: window.results.posterior.value)
    window.tabs.setCurrentWidget(window.belief)
    user.button("Training").click()
    user.click(window.belief.training.toggle)
    paused = user.study.draws
    assert (
        not training.busy
        and not paused.finished
        and window.belief.training.toggle.text() == "Resume"
    )
    window.belief.training.toggle.click()
    wait_until(lambda: user.study.draws.seconds > paused.seconds and window.work.cancel.isVisible())
    user.click(window.work.cancel)
    assert not training.busy and window.card.prompt.pair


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
    user.click(window.history.withdraw)
    assert user.log == []


def test_an_answer_that_the_data_outweighs_is_pointed_out_and_can_be_insisted_on(user):
    window = user.window
    user.click(window.query.views[View.BAYESIAN])
    window.conversation.ask_about("alertness", "mistakes")
    user.wait()
    user.press("4")
    assert "The data strongly contradicts" in window.card.text.text()
    user.tab(window.tabs, "History")
    assert "outweighs it" in window.history.lines.item(0).text()
    user.click(user.button("Insist"))
    assert [answer.confidence for answer in user.study.answers] == [1]
    assert window.results.posterior.value.chances("alertness", "mistakes")[0] > 0.99


def test_a_card_at_rest_offers_a_late_question_and_does_not_put_it(user):
    window, task = user.window, user.window.results.posterior
    user.click(window.query.views[View.BAYESIAN])
    user.press("5")
    sharp, task.value = task.value, replace(task.value, before_fits=Assumptions())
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


def test_an_order_is_drawn_as_no_more_than_was_said_and_history_keeps_each_sitting(user):
    said = (("sleep", "coffee"), ("coffee", "alertness"), ("workload", "coffee"))
    study = user.study.answered(*(Answer(a, Claim.BEFORE, b) for a, b in said))
    later = replace(study.log[0], a="daylight", id="later", time=study.log[0].time + " ")
    user.window.session.open(replace(study, log=(*study.log, later)))
    user.wait()
    user.tab(user.window.tabs, "History")
    assert user.strokes["sleep -> coffee"] is Stroke.TIMED
    assert [line.sentence for line in user.window.history.lines.values] == [
        "Daylight came before Coffee",
        "Coffee came before Alertness",
        "Sleep and Workload came before Coffee",
    ]
