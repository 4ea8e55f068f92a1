"""Which link, order or checklist tells most about the graph for the effort, and when to stop."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple, Self

import numpy as np

from agfn.posterior.belief import Belief
from agfn.posterior.results import RankedQuestion
from agfn.space import BACKWARD, FORWARD, HIDDEN, RELATIONS
from core.graph import pair
from core.interview.questions import CausesQuestion, LinkQuestion, OrderQuestion, Question
from core.knowledge.answers import ORDERS, SIDE_CLAIMS, Answer, Claim

YES_OR_NO, FURTHER_LINE = 0.7, 0.5
"""The effort of an order or a checklist's first line, and of each further one. A link's is 1."""
MOST_LINES = 8
WORTH_MENDING = 0.1
"""A question is worth the time if it is expected to mend so many wrong pairs for its effort."""


class _Worth(NamedTuple):
    """Of an answer on each pair."""

    bits: np.ndarray
    mends: np.ndarray
    """How much likelier the pair's likeliest relation is to be right, once it is given."""

    @classmethod
    def of(cls, chances: np.ndarray, expert: np.ndarray) -> Self:
        after = (chances[..., None] * expert).max(axis=-2).sum(axis=-1)
        return cls(bits_told(chances, expert), after - chances.max(axis=-1))


def answer_chances(confidence: float) -> np.ndarray:
    """[truth, answer], for an expert who is right with chance `confidence`."""
    return np.where(np.eye(RELATIONS, dtype=bool), confidence, (1 - confidence) / 3)


def bits_told(chances: np.ndarray, expert: np.ndarray) -> np.ndarray:
    """The mutual information between a pair's relation and the answer."""

    def entropy(shares: np.ndarray) -> np.ndarray:
        return -(shares * np.log2(shares.clip(min=1e-300))).sum(axis=-1)

    return (entropy(chances @ expert) - entropy(expert[0])).clip(min=0)


def about_the_graph(
    belief: Belief, confidence: float, asked: Sequence[Answer], *, checklists: bool
) -> list[RankedQuestion]:
    """The worthwhile first, each valued in bits for its effort. Hidden causes on show lead."""
    nodes, chances = belief.nodes, belief.probabilities
    yes = np.where(np.arange(RELATIONS) == FORWARD, confidence, 1 - confidence)
    link = _Worth.of(chances, answer_chances(confidence))
    arrow = _Worth.of(chances, np.c_[yes, 1 - yes])

    spoken = {x.pair for x in asked if x.claim not in SIDE_CLAIMS}
    denied = {(x.a, x.b) for x in asked if x.claim is Claim.CANNOT_CAUSE}
    ordered = {x.pair for x in asked if x.claim in ORDERS}
    is_open = belief.draws.target.allowed.sum(axis=-1) > 1
    is_open &= [[pair(a, b) not in spoken for b in nodes] for a in nodes]

    ranked, hidden = [], set()
    for a, b in (ends for ends in combinations(range(len(nodes)), 2) if is_open[ends]):
        ends = pair(nodes[a], nodes[b])
        ranked.append(_rated(LinkQuestion(ends), link.bits[a, b], link.mends[a, b], 1))
        if chances[a, b].argmax() == HIDDEN:
            hidden.add(ranked[-1].question)
            ranked[-1] = ranked[-1]._replace(worthwhile=True)
        # An order settles a pair only if nothing but its direction is in doubt.
        elif ends not in ordered and chances[a, b, [FORWARD, BACKWARD]].sum() > confidence:
            order = _rated(OrderQuestion(*ends), arrow.bits[a, b], arrow.mends[a, b], YES_OR_NO)
            ranked[-1] = max(ranked[-1], order, key=lambda each: each.value)
    if checklists:
        lines = is_open & [[a != b and (a, b) not in denied for b in nodes] for a in nodes]
        ranked += _checklists(nodes, arrow, lines)
    return sorted(ranked, key=lambda x: (x.question not in hidden, not x.worthwhile, -x.value))


def _rated(question: Question, bits: float, mends: float, effort: float) -> RankedQuestion:
    return RankedQuestion(question, float(bits / effort), bool(mends / effort >= WORTH_MENDING))


def _checklists(
    nodes: tuple[str, ...], arrow: _Worth, lines: np.ndarray
) -> Iterator[RankedQuestion]:
    """For each variable, its possible causes that are each worth a further line."""
    lines = lines & (arrow.mends >= WORTH_MENDING * FURTHER_LINE)
    for b, effect in enumerate(nodes):
        causes = sorted(np.flatnonzero(lines[:, b]), key=lambda a: -arrow.bits[a, b])[:MOST_LINES]
        if len(causes) > 1:
            question = CausesQuestion(effect, tuple(nodes[a] for a in causes))
            effort = YES_OR_NO + FURTHER_LINE * (len(causes) - 1)
            bits, mends = (each[causes, b].sum() for each in arrow)
            yield _rated(question, bits, mends, effort)
