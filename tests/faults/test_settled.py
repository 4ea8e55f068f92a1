"""Effects that were once called settled while wrong, from the file to the last answer."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from app.methods import deterministic
from app.reporting.phrases.questions import asking
from app.study import Study
from app.study.designs import taken_as_plain
from app.study.opening import open_table
from core.effects import Estimator
from core.identification import Query
from core.interview.assumptions import Usable
from core.interview.questions import OrderQuestion, RepeatQuestion
from core.interview.timing import Timing, vouched_timing
from core.knowledge.answers import parse_answers
from core.knowledge.constraints import Knowledge
from core.tables.table import LeftOut
from tests.designs import table_of
from tests.notation import answers

FOLDER = Path(__file__).parent
SORTED = "* before x", "x before y"


def told(study, *said):
    parsed = (parse_answers(text, study.variables, "y", study.names) for text in said)
    return study.answered(*(answer for answers in parsed for answer in answers))


def opened(name, *said, **options):
    study = open_table(FOLDER / f"{name}.csv").asking(Query("x", "y"))
    design = replace(study.options.design, weights=options.pop("weights", None))
    return told(study.with_options(replace(study.options, design=design, **options)), *said)


def found(study):
    return deterministic.finding(deterministic.with_graph(study))


@pytest.mark.parametrize(
    ("name", "said", "options", "asked", "truth"),
    [
        ("product", ["x before y"], {"contrast": (0, 1)}, {"a", "b"}, 1),
        ("strata", ["x before y"], {"weights": "w"}, {"z"}, 0.93),
        ("trend_day", SORTED, {}, {"day"}, 0),
        ("hospitals", SORTED, {"estimator": Estimator.LINEAR}, {"hospital"}, 1),
        ("mostly_missing", SORTED, {"estimator": Estimator.LINEAR}, {"z"}, 1),
    ],
)
def test_a_confounder_that_is_hard_to_see_is_asked_about(name, said, options, asked, truth):
    study, names = opened(name, *said, **options), set()
    while questions := (finding := found(study)).questions:
        assert not finding.settled
        names.add(questions[0].variable)
        study = told(study, f"{questions[0].variable} before x")
    low, high = finding.effect.interval
    assert finding.settled and names == asked and low < truth < high


def test_the_range_allows_for_a_column_that_was_left_out():
    low, high = found(opened("trend_day", *SORTED)).range
    assert low < 0 and high > 2.3
    later = told(opened("trend_day", *SORTED), "x before day")
    assert "day" not in later.variables and found(later).settled


def test_an_earlier_column_that_can_no_longer_be_used_unsettles_the_effect():
    study = opened("mediator", "z before x", "x before *")
    finding = found(study.with_column("z", left_out=LeftOut.MIXED_UNITS))
    assert finding.assumptions.unmet.first(Usable) == Usable("z", LeftOut.MIXED_UNITS)


def test_a_correction_wins_and_the_range_if_one_is_wrong_held_the_truth():
    slipped = opened("mediator", *SORTED, contrast=(0, 1))
    before, after = found(slipped), found(told(slipped, "x before m"))
    assert before.effect.interval[1] < 1.5 and before.if_one_wrong[1] > 2
    assert (before.hinges[0].variable, round(before.hinges[0].estimate)) == ("m", 2)
    assert after.settled and after.effect.estimate == pytest.approx(2, abs=0.1)


def with_collider():
    """The table shows that m follows x: it is where x and w meet."""
    x, w, *noise = np.random.default_rng(0).normal(size=(4, 1000))
    m = x + w + noise[0]
    study = Study(table=table_of(x=x, w=w, m=m, y=m + noise[1])).asking(Query("x", "y"))
    return told(study, "w before x", "x before y", "m before x")


def test_an_answer_that_the_table_speaks_against_is_asked_again_until_it_leads():
    study = with_collider()
    assert found(study).questions == (RepeatQuestion(OrderQuestion("m", "x")),)
    assert found(told(study, "m before x")).settled
    (which,) = found(study := told(study, "x before m")).questions
    assert "both “m came before x” and “x came before m”" in asking(which, str)
    assert found(told(study, "x before m")).settled


def test_what_nearly_fixes_the_outcome_is_asked_again_even_if_said_in_bulk():
    x, noise = np.random.default_rng(0).normal(size=(2, 600))
    days = np.minimum(30 * np.exp(0.3 + 0.3 * x + noise), 30).round()
    study = Study(table=table_of(x=x, days=days, y=days < 30)).asking(Query("x", "y"))
    study = told(taken_as_plain(study), *SORTED)  # The days also look like a time to an event.
    assert found(study).questions[0].pair == ("days", "x")
    assert found(told(study, "x before days")).settled


def test_a_zero_waits_for_a_second_answer_that_the_outcome_came_first():
    once = opened("mediator", "y before x")
    assert not found(once).settled and found(told(once, "y before x")).settled


def test_a_zero_that_the_table_speaks_against_waits_for_a_third():
    x, z, noise = np.random.default_rng(0).normal(size=(3, 500))
    study = Study(table=table_of(x=x, z=z, y=x + z + noise)).asking(Query("x", "y"))
    twice = told(study, "y before x", "y before x")
    assert found(twice).questions == (RepeatQuestion(OrderQuestion("y", "x")),)
    assert found(told(twice, "y before x")).settled


def test_a_slip_on_another_link_does_not_put_the_outcome_first():
    said = answers("x before y, y -> z, z -> x")
    timing = vouched_timing("xyz", "x", Knowledge(), said)
    assert timing == {"y": Timing.LATER, "z": Timing.EARLIER}


def test_variables_that_were_measured_together_leave_a_range():
    finding = found(opened("mediator", "z before x", "x before y", "m mutual x", contrast=(0, 1)))
    assert (
        not (finding.settled or finding.questions) and finding.range[0] < 1 < 2 < finding.range[1]
    )


def test_neither_confirms_an_answer_that_was_asked_again():
    assert found(told(with_collider(), "m neither x")).settled


def test_a_hidden_cause_does_not_undo_a_path_of_stated_arrows():
    hidden, *noise = np.random.default_rng(0).normal(size=(4, 300))
    m = (x := hidden + noise[0]) + noise[1]
    study = Study(table=table_of(x=x, m=m, y=m + hidden + noise[2])).asking(Query("x", "y"))
    study = deterministic.with_graph(told(study, "x -> m", "m -> y", "x <-> y"))
    assert deterministic.interview(study).timing == {"m": Timing.LATER, "y": Timing.LATER}
