"""Moves on the timeline log what the expert said, and no more."""

import random
from itertools import permutations

import pytest

from app.methods.timeline import (
    adopting,
    in_stage,
    on_side,
    randomising,
    sides_of,
    stage_between,
    stages_of,
)
from app.reporting.phrases.timeline import beside_sides, beside_stages
from app.study import Study
from app.study.drawing import with_listed
from core.errors import InputError
from core.identification import Query
from core.interview.timing import Timing
from core.knowledge.answers import Answer, Claim, parse_answers
from core.knowledge.constraints import Knowledge
from core.knowledge.timeline import INPUT, OUTPUT

ANN, BO, UNNAMED = (Answer("any", Claim.STAGE, expert=name) for name in ("Ann", "Bo", ""))
EARLIER, LATER = Timing


def told(*texts, expert="Ann"):
    study = with_listed(Study(), "a, b, x, y").asking(Query("x", "y"))
    parsed = (each for text in texts for each in parse_answers(text, study.variables))
    return study.answered(*(Answer(x.a, x.claim, x.b, expert=expert) for x in parsed))


def log(study):
    return list(map(str, study.answers))


def test_sides_say_nothing_of_the_outcome_or_of_each_other():
    study = on_side(on_side(told("x ? y"), ["a"], EARLIER, ANN), ["b"], LATER, ANN)
    assert log(study) == ["x ? y", "a before x", "x before b"]
    assert study.constraints.allows("b", "a") and "y" not in sides_of(study, "Ann")


@pytest.mark.parametrize("seed", range(20))
def test_after_any_moves_the_order_in_force_is_the_one_on_show(seed):
    chance, study, shown = random.Random(seed), told(), {}
    for _ in range(8):
        names = chance.sample("abxy", chance.randint(1, 2))
        stage = chance.choice([None, INPUT, 1, 1.5, 2, OUTPUT])
        study = in_stage(study, names, stage, ANN)
        shown = {n: s for n, s in (shown | dict.fromkeys(names, stage)).items() if s is not None}
        assert stages_of(study, "ann ") == shown and len(study.answers) == len(shown)
        assert set(study.constraints.order) == {
            (a, b)
            for a, b in permutations("abxy", 2)
            if shown.get(a) == INPUT
            or shown.get(b) == OUTPUT
            or shown.get(a, OUTPUT) < shown.get(b, INPUT)
        }


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        *((text, False) for text in ("b before a", "b -> a", "a mutual b")),
        *((text, True) for text in ("a -> b", "a before b", "a neither b", "a none b", "a -/> b")),
    ],
)
def test_a_move_withdraws_only_the_answers_that_it_contradicts(text, kept):
    study = in_stage(in_stage(told(text), ["a"], 1, ANN), ["b"], 2, ANN)
    assert (text in log(study)) == kept and ("a", "b") in study.constraints.order


def test_a_move_never_withdraws_another_experts_answer():
    study = on_side(told("a before x"), ["a"], LATER, BO)
    assert log(study) == ["a before x", "x before a"] and study.disputes
    assert (sides_of(study, "Ann")["a"], sides_of(study, "Bo")["a"]) == (EARLIER, LATER)


def test_a_side_wins_over_an_arrow_and_a_stage():
    assert log(on_side(told("x -> a"), ["a"], EARLIER, ANN)) == ["a before x"]
    study = adopting(told(), {"a": 1, "b": 1, "x": 2}, ANN)
    assert beside_sides(study, sides_of(study, "Ann"), "Ann")["a"] == "✓ by the stages"
    assert log(on_side(study, ["a"], LATER, ANN)) == ["b stage 1", "x stage 2", "x before a"]
    assert sides_of(on_side(study, ["a"], None, ANN), "Ann") == {"b": EARLIER}


def test_taking_back_revives_no_replaced_answer():
    assert log(on_side(told("a before x", "x before a"), ["a"], None, ANN)) == []
    study = randomising(randomising(told(), True, ANN), True, ANN)
    assert log(study) == ["x randomised"] and log(randomising(study, False, ANN)) == []


def test_tiers_show_and_hold_until_a_move_goes_against_them():
    study = told("y before a").with_tier(["a"], 0).with_tier(["b"], 1)
    assert beside_stages(study, "Ann") == {
        "a": "✓ after y · tier 1",
        "b": "✓ tier 2",
        "y": "✓ before a",
    }
    study = in_stage(study, ["a"], 2, ANN)
    assert in_stage(study, ["b"], 3, ANN).knowledge == study.knowledge
    assert in_stage(study, ["b"], 1, ANN).knowledge.tier_of == {"a": 0}


def test_a_move_against_a_required_arrow_is_refused():
    with pytest.raises(InputError, match="a must cause b"):
        in_stage(told().knowing(Knowledge(required=(("a", "b"),))), ["b"], INPUT, ANN)


def test_a_late_name_takes_over_what_was_placed_under_none():
    study = adopting(told(), {"a": INPUT, "b": 1}, UNNAMED)
    assert stages_of(study, "Ann") == {} and "unnamed" in beside_stages(study, "Ann")["b"]
    study = adopting(study, stages_of(study, ""), ANN)
    assert [answer.expert for answer in study.answers] == ["Ann", "Ann"]


@pytest.mark.parametrize(
    ("earlier", "later", "new"),
    [(1, 2, 1.5), (1.5, 4, 2), (3, OUTPUT, 4), (INPUT, 1, 0.5), (INPUT, 5, 1), (INPUT, 0, -1)],
)
def test_a_new_stage_renumbers_no_other(earlier, later, new):
    assert stage_between(earlier, later) == new


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Rain\r\n\r\n Soil,  top \nrain", ("Rain", "Soil, top")),
        ("• Rain\n2. Soil\n- Yield\n3.5 mm rain", ("Rain", "Soil", "Yield", "3.5 mm rain")),
        ("Rain\tSoil, top\n", ("Rain", "Soil, top")),
        ("Rain, Soil,", ("Rain", "Soil")),
    ],
)
def test_a_list_is_read_as_people_paste_it(text, names):
    assert with_listed(Study(), text).variables == names


def test_an_empty_list_is_refused():
    with pytest.raises(InputError, match="at least one"):
        with_listed(Study(), " \n- \n")
