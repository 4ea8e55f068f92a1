"""Which answers stand, and what a timeline says of each pair."""

from dataclasses import replace
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.session.prompt import KEYS, replies
from app.study import Origin, Start, Study
from core.graph import Graph
from core.interview.questions import ConfoundingQuestion
from core.knowledge.answers import Claim, parse_answers
from core.knowledge.timeline import INPUT, OUTPUT, placement

NAMES = tuple("abmx")


def study_after(text, study=None, expert=""):
    study = study or Study(given=Start(Graph(NAMES), Origin.DRAWN))
    said = (each for part in filter(None, text.split(",")) for each in parse_answers(part, NAMES))
    return study.answered(*(replace(each, expert=expert) for each in said))


def on(study, ends):
    return {str(each) for each in study.statements if each.pair == tuple(ends)}


@pytest.mark.parametrize(
    ("said", "left"),
    [
        ("m before x, x before m", {"x before m"}),
        ("* before x, x before m", {"x before m"}),
        ("x before m, * before x", {"x before m"}),
        ("x -> m, * before x", {"x -> m"}),
        ("* before x, x before *", {"x before m"}),
        ("m before *, x before *", {"m before x", "x before m"}),
        ("m before x, m neither x", {"m before x", "x before m"}),
        ("m neither x, x before m", {"x before m"}),
        ("m mutual x, * before x", {"m mutual x"}),
        ("m -> x, m mutual x", {"m mutual x"}),
        ("m ? x, * before x", {"m before x"}),
        ("m -> x, x -/> m", {"m -> x", "x -/> m"}),
        ("m -> x, m -/> x", {"m -/> x"}),
        ("m -/> x, x -/> m", {"m -/> x", "x -/> m"}),
        ("m -/> x, x ? m", {"m -/> x", "x ? m"}),
        ("m -/> x, m -> x", {"m -> x"}),
    ],
)
def test_a_later_answer_replaces_only_what_it_contradicts(said, left):
    assert on(study_after(said), "mx") == left


@pytest.mark.parametrize(("said", "left"), [("x -> m", {"x -> m"}), ("x unconfounded m", set())])
def test_not_to_know_of_a_hidden_cause_leaves_the_arrow(said, left):
    unsure = replies(ConfoundingQuestion("x", "m"), str)[KEYS - 1]
    study = study_after(said).answered(*unsure.answers)
    assert on(study, "mx") == {"x ? m", *left} and study.unknown_pairs == {("m", "x")}


def test_an_expert_who_concedes_ends_the_dispute_on_the_shared_view():
    disputed = study_after("x before m", study_after("m before x", expert="one"), "two")
    conceded = study_after("x before m", disputed, "one")
    assert disputed.disputes and not conceded.disputes and on(conceded, "mx") == {"x before m"}


STAGES = st.sampled_from([INPUT, 1, 2, 2.5, OUTPUT])


@given(st.lists(st.tuples(st.sampled_from(NAMES), STAGES), max_size=7))
def test_a_timeline_denies_the_paths_that_its_definition_does(moves):
    study, stages = study_after("").answered(*(placement(*move) for move in moves)), dict(moves)

    def comes_first(a, b):
        both = a in stages and b in stages
        return stages.get(a) == INPUT or stages.get(b) == OUTPUT or (both and stages[a] < stages[b])

    assert study.timeline == stages and len(study.answers) == len(stages)
    assert all(each.claim is Claim.BEFORE for each in study.statements)
    assert {*study.constraints.order} == {p for p in permutations(NAMES, 2) if comes_first(*p)}


def test_an_answer_on_one_pair_beats_the_timeline_there_alone():
    placed = study_after("x -> m").answered(*map(placement, "amx", (1, 1, 2)))
    assert on(placed, "mx") == {"x -> m"} and on(placed, "ax") == {"a before x"}
    (implied,) = (each for each in placed.statements if each.pair == ("a", "x"))
    assert not on(placed.withdrawing(implied), "ax")
