"""The simulated expert errs, and fails to know, as often and as steadily as it is told to."""

from itertools import combinations

import numpy as np
import pytest

from core.interview.questions import CausesQuestion, LinkQuestion
from core.knowledge.answers import Claim, relation_in
from core.simulation import SimulatedExpert, random_dag

TRUTH = random_dag(30, 60, np.random.default_rng(0))
PAIRS = list(combinations(sorted(TRUTH.nodes), 2))


def expert(slips=0, **traits):
    return SimulatedExpert(TRUTH, 0.8, np.random.default_rng(slips), **traits)


def replies(expert):
    return [expert.reply(LinkQuestion(ends))[0] for ends in PAIRS]


def wrong(answers):
    return {x.pair for x in answers if relation_in(TRUTH, x.a, x.b) not in x.relations}


@pytest.mark.parametrize("persistent", [False, True])
def test_errors_come_at_the_stated_rate_and_recur_only_if_they_persist(persistent):
    one = expert(persistent=persistent)
    first, second = wrong(replies(one)), wrong(replies(one))
    assert len(first) / len(PAIRS) == pytest.approx(0.2, abs=0.05)
    assert len(first & second) / len(first) == pytest.approx(1 if persistent else 0.2, abs=0.1)


def test_a_pair_that_it_cant_speak_for_is_unknown_however_it_is_asked():
    unknown = {x.pair for x in replies(expert(dont_know=0.3)) if x.claim is Claim.UNKNOWN}
    other = expert(slips=1, dont_know=0.3)
    lines = [other.reply(CausesQuestion(a, (b,)))[0] for a, b in PAIRS]
    assert {x.pair for x in lines if x.claim is Claim.UNKNOWN} == unknown
    assert len(unknown) / len(PAIRS) == pytest.approx(0.3, abs=0.05)


def test_its_stated_confidence_need_not_be_its_accuracy():
    said = replies(expert(confidence=0.99, sure_of=frozenset(PAIRS[:200])))
    assert {x.confidence for x in said} == {0.99}
    assert not wrong(said[:200]) and wrong(said[200:])
