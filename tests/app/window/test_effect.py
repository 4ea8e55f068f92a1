"""The effect at a glance, and its options."""

from types import SimpleNamespace

import numpy as np
import pytest
from PySide6.QtWidgets import QListWidget

from app.methods.comparison import Fate, Survival
from app.reporting.phrases import glance
from app.reporting.phrases.comparison import verdict
from app.study import Study
from core.identification import Query
from core.knowledge.answers import Answer, Claim
from core.tables import Kind, Table
from tests.app.window.user import named

EARLIER = [f"z{k:02}" for k in range(14)]


@pytest.fixture(scope="module")
def survey():
    """Coded 1 for yes and 2 for no. Help raises the chance of a yes by 0.3."""
    rng = np.random.default_rng(0)
    earlier = rng.normal(size=(len(EARLIER), 800))
    need = np.tanh(earlier.sum(0) / 4)
    helped = rng.random(800) < 0.5 + 0.3 * need
    passed = rng.random(800) < 0.35 + 0.3 * helped - 0.3 * need
    columns = {
        "help": 1.0 + helped,
        "passed": 2.0 - passed,
        **dict(zip(EARLIER, earlier, strict=True)),
    }
    study = Study(table=Table.of(columns), fingerprint="survey").asking(Query("help", "passed"))
    for name in study.query:
        study = study.with_column(name, kind=Kind.BINARY)
    order = [*((name, "help") for name in EARLIER), ("help", "passed")]
    return study.answered(*(Answer(a, Claim.BEFORE, b) for a, b in order))


def test_the_answer_is_large_its_event_can_be_switched_and_the_rest_is_folded(user, survey):
    window, panel = user.window, user.window.effect
    window.session.open(survey)
    user.tab(window.tabs, "Effect")
    assert panel.answer.text().startswith("−") and "passed is 2" in panel.event_choice.currentText()
    assert "lowers" in panel.summary.text() and "−" not in panel.summary.text()
    user.pick(panel.event_choice, "The chance that passed is 1")
    finding = window.results.finding
    figure = float(panel.answer.text().split()[0])
    assert figure == pytest.approx(finding.effect.estimate, abs=0.001)
    assert figure == pytest.approx(0.3, abs=0.1) and "raises" in panel.summary.text()
    assert panel.answer.font().pointSize() > window.card.title.font().pointSize()

    adjusted = finding.effect.estimand.adjust
    assert f"Adjusted for {len(adjusted)} variables. Unadjusted" in panel.note.text()
    assert not panel.details.isVisible()
    user.click(panel.fold.link)
    assert panel.details.isVisible() and all(name in panel.details.text() for name in adjusted)
    user.click(panel.fold.link)
    assert glance.remarks(finding, user.study)[0] == []


def test_options_show_the_set_in_use_and_pin_nothing_that_was_not_touched(user):
    window = user.window
    user.press("2")
    user.tab(window.tabs, "Effect")
    adjusted, seen = window.results.finding.effect.estimand.adjust, []
    assert "for each unit of Coffee" in window.effect.summary.text()

    def filter_rows(dialog):
        seen.append(dialog.findChild(QListWidget).names)
        seen.append([named(dialog, name).isVisible() for name in ("Label for Alertness", "Model")])
        named(dialog, "Only rows where").setText("sleep > 7")

    user.will_fill(filter_rows)
    user.click(window.effect.options)
    options = user.study.options
    assert (set(seen[0]), seen[1]) == (set(adjusted), [False, False])
    assert options.where and options.contrast is None and options.adjust is None

    user.will_fill(lambda dialog: user.button("All that came before", dialog).click())
    user.click(window.effect.options)
    assert user.study.options.adjust == ("sleep",)


def test_the_comparison_says_what_its_verdict_rests_on_and_why_a_row_is_empty(survey):
    def told(fate, unidentified, *answers):
        effect = SimpleNamespace(known=unidentified < 0.5, unidentified=unidentified, refusal="")
        belief = SimpleNamespace(effect=effect, query=survey.query, answers=answers, converged=True)
        both = SimpleNamespace(posterior=belief, survival=Survival(fate, 1 - unidentified))
        return verdict(both, survey)

    assert "once hidden causes are allowed for" in told(Fate.SURVIVES, 0)
    vouched = told(Fate.SURVIVES, 0, Answer("help", Claim.UNCONFOUNDED, "passed"))
    assert "given the answer “Nothing unmeasured drives both help and passed”" in vouched
    empty = told(Fate.CANT_TELL, 0.88)
    assert "gives no estimate: in 88%" in empty and "agrees" not in empty
