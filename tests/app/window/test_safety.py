"""Nothing is lost, and nothing stale passes for current."""

import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

from app.session.pool import WorkerPool
from app.study import file
from app.study.recovery import WorkingCopy
from app.window.launch import begin
from core.knowledge.answers import Answer, Claim
from tests.app.window.driver import close, wait_until
from tests.notation import ROOT


def test_cancelled_work_is_not_shown_as_current_and_can_start_again(user, coffee):
    window = user.window
    user.tab(window.tabs, "Effect")
    window.card.answers[1].click()
    wait_until(lambda: window.results.interview.fresh and window.results.fits.busy)
    window.results.fits.cancel()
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
    user.window.results.fits.run(int, "no number")
    user.wait()
    assert "Something went wrong" in user.window.message.text.text() and user.study is before


def test_a_result_for_a_study_that_has_since_changed_is_dropped(user):
    window = user.window
    window.card.answers[1].click()
    window.session.undo()
    user.wait()
    assert (
        not window.results.interview.value.verdict.identified
        and "depending on" in window.effect.summary.text()
    )


CRASH = """
import os, sys
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from PySide6.QtWidgets import QApplication
from app.window.main_window import MainWindow
from tests.app.window.driver import wait_until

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
    assert not begin(window, tmp_path / "home", None)
    user.wait()
    assert (
        user.log == ["coffee -> sleep", "coffee -> workload"]
        and "changes Alertness by between" in window.effect.summary.text()
    )

    user.will_fill(lambda dialog: user.button("Cancel", dialog).click())
    assert not window.close()
    user.will_choose(tmp_path / "kept.whichway")
    user.will_fill(lambda dialog: user.button("Save", dialog).click())
    assert window.close() and len(file.load(tmp_path / "kept.whichway").answers) == 2
    assert not list(Path(tmp_path / "home" / "recovery").iterdir())


def test_saving_takes_text_still_being_typed_and_spares_a_files_answers(user, coffee, tmp_path):
    file.save(coffee.answered(Answer("sleep", Claim.BEFORE, "coffee")), tmp_path / "s.whichway")
    editor = user.show_table().editor
    user.tab(user.window.dataset.tabs, "Variables")
    editor.description.setFocus()
    editor.description.selectAll()
    user.bot.keyClicks(editor.description, "Hours a day")
    user.will_choose(tmp_path / "s.whichway")
    user.will_fill(lambda dialog: user.button("Keep them", dialog).click())
    user.menu("Save")
    saved = file.load(tmp_path / "s.whichway")
    assert saved.table[user.window.dataset.variables.current].description == "Hours a day"
    assert user.log == ["sleep before coffee"] and saved.log == user.study.log


def test_each_crashed_study_gets_a_window_and_a_lost_table_is_admitted(
    fresh, coffee, tmp_path, monkeypatch
):
    monkeypatch.setattr(WorkerPool, "prepare_to_open", lambda self: None)
    for title in "whole", "answers only":
        folder = tmp_path / "home" / "recovery" / title
        WorkingCopy(folder, print).keep(replace(coffee, title=title))
    next(folder.glob("table-*")).unlink()
    windows = [fresh.window, *begin(fresh.window, tmp_path / "home", None)]
    wait_until(lambda: all(window.session.is_open for window in windows))
    told = {window.session.study.title: window.message.text.text() for window in windows}
    close(windows[1])
    assert "work has been recovered" in told["whole"] and "not the table" in told["answers only"]
