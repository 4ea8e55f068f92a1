"""The effect in each of the belief's graphs, quickly enough to choose the next question by."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from agfn.posterior.belief import Belief
from agfn.posterior.estimands import Said, estimands
from agfn.posterior.results import ADJUSTED, CONFOUNDED, NO_EFFECT, GraphEffects
from agfn.rows import distinct
from agfn.space import unpack
from core.compiled import kernel
from core.effects.dataset import FIXED
from core.graph import Graph, Mark
from core.identification import Query
from core.interview.quick_regression import QuickRegression
from core.interview.timing import Timing, vouched_timing
from core.knowledge.answers import Answer, Claim, Relation
from core.knowledge.constraints import Knowledge

_MOST_OUTSIDERS = 8
"""With more variables outside the graphs, they were left out as being far from the query."""
_MOST_CONFOUNDED = 24


@dataclass(frozen=True, eq=False)
class Subject:
    """The effect that is asked about, and what is known of it outside the belief."""

    query: Query
    regression: QuickRegression
    knowledge: Knowledge


def graph_effects(belief: Belief, subject: Subject) -> GraphEffects:
    subject.query.check(belief.nodes, "the Bayesian method's variables")
    regression, nodes, rng = subject.regression, belief.nodes, np.random.default_rng(0)
    variables = tuple(regression.blocks)
    timing = vouched_timing((*nodes, *variables), subject.query.x, subject.knowledge, belief.log)
    said = _said(belief, subject, timing)
    found = estimands(belief.whole_graphs, said, rng)

    adjusted = np.zeros((len(found.verdicts), len(variables)), bool)
    few_outside = len(set(variables) - set(nodes)) <= _MOST_OUTSIDERS
    for column, name in enumerate(variables):
        if name in nodes:
            adjusted[:, column] = found.adjusted >> nodes.index(name) & 1
        elif name in timing:
            adjusted[:, column] = timing[name] is Timing.EARLIER
        elif few_outside and said.doubt:
            adjusted[:, column] = rng.random(len(adjusted)) < 0.5

    fitted = found.verdicts == ADJUSTED
    estimates, errors = np.tile(np.where(found.verdicts == NO_EFFECT, 0, np.nan), (2, 1))
    estimates[fitted], errors[fitted] = quick_fits(regression, adjusted[fitted])
    # Without a path, the odds of an effect are those that BIC gives its estimate.
    evidence = np.where(fitted & ~np.isnan(errors), (estimates / errors.clip(min=1e-300)) ** 2, 0)
    faint = 1 / (1 + np.exp((math.log(regression.rows) - evidence) / 2))
    heads = {name: float(np.mean(found.unvouched >> k & 1)) for k, name in enumerate(nodes)}
    return GraphEffects(
        subject.query,
        variables,
        adjusted,
        found.verdicts,
        estimates,
        errors,
        causes=float(np.where(found.linked, 1, faint * (1 - found.barred)).mean()),
        no_effect=float(found.barred.mean()),
        timing=timing,
        unvouched={name: share for name, share in heads.items() if share},
        identified=float(np.mean((found.unvouched == 0) & (found.verdicts != CONFOUNDED))),
        confounded=_with_confounders(belief.whole_graphs[found.verdicts == CONFOUNDED], belief),
    )


def quick_fits(regression: QuickRegression, adjusted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`QuickRegression.fit` for many sets [set, variable]: the estimates, and their errors."""
    if not len(adjusted):
        return np.zeros(0), np.zeros(0)
    size, used = (
        len(regression.contrast) + 1,
        np.ones((len(adjusted), len(regression.matrix)), bool),
    )
    for members, block in zip(adjusted.T, regression.blocks.values(), strict=True):
        used[:, block] = members[:, None]
    first, which = distinct(used)
    used, corners = used[first], np.zeros((len(first), size, size))
    room = used.sum(axis=1).max()
    _partial_out(regression.matrix, used, np.zeros(room, int), np.zeros((room, room)), corners)

    cause, tie, freedom = corners[:, :-1, :-1], corners[:, :-1, -1], regression.rows - used.sum(1)
    possible = (freedom > 0) & (cause.diagonal(axis1=1, axis2=2).min(axis=1) >= FIXED)
    inverse = np.linalg.inv(np.where(possible[:, None, None], cause, np.nan))
    slopes = (inverse @ tie[..., None])[..., 0]
    residual = (corners[:, -1, -1] - (slopes * tie).sum(axis=1)).clip(min=0)
    variance = residual * (inverse @ regression.contrast @ regression.contrast) / freedom
    return (slopes @ regression.contrast)[which], np.sqrt(regression.design_effect * variance)[
        which
    ]


def _said(belief: Belief, subject: Subject, timing: Mapping[str, Timing]) -> Said:
    (x, y), index = subject.query, belief.nodes.index
    randomised = x in subject.knowledge.randomised

    def bits(names: Iterable[str]) -> int:
        chosen = np.isin(belief.nodes, list(names))
        return int(chosen @ (np.int64(1) << np.arange(len(chosen))))

    def timed(when: Timing) -> int:
        return bits(name for name in timing if timing[name] is when)

    named = _named_confounders(belief)
    confounders = [
        bits({end for each in named if name in each.pair for end in each.pair} - {name})
        for name in belief.nodes
    ]
    clean = (each for each in belief.answers if Relation.HIDDEN not in each.relations)
    vouched = {name for each in clean if x in each.pair for name in each.pair}
    return Said(
        index(x),
        index(y),
        timed(Timing.EARLIER),
        timed(Timing.LATER) | bits([y] if randomised else []),
        bits(belief.nodes if randomised else vouched),
        np.array(confounders, np.int64),
        belief.doubt,
    )


def _named_confounders(belief: Belief) -> list[Answer]:
    return [answer for answer in belief.answers if answer.claim is Claim.CAUSES_CONFOUNDED]


def _with_confounders(graphs: np.ndarray, belief: Belief) -> tuple[Graph, ...]:
    """Some of these graphs, with each confounded arrow that the expert named.

    The data shows such a confounder as extra arrows into the arrow's head. Where the expert has
    denied one of those, the confounder explains it.
    """
    named = _named_confounders(belief)
    if not named:
        return ()
    heads = {answer.b for answer in named}
    denied = {x.pair for x in belief.answers if x.claim is Claim.NONE and heads & set(x.pair)}
    hidden = [(answer.a, Mark.BIDIRECTED, answer.b) for answer in named]
    some = (unpack(each, belief.nodes) for each in graphs[:: 1 + len(graphs) // _MOST_CONFOUNDED])
    return tuple(
        Graph.of([*(e for e in graph.edges if e.pair not in denied), *hidden], belief.nodes)
        for graph in some
    )


@kernel
def _partial_out(
    matrix: np.ndarray, used: np.ndarray, index: np.ndarray, work: np.ndarray, corners: np.ndarray
) -> None:
    """For each set of features, the first few's covariance given the rest, by elimination."""
    size = corners.shape[1]
    for k in range(len(used)):
        count = 0
        for feature in range(used.shape[1]):
            if used[k, feature]:
                index[count] = feature
                count += 1
        for i in range(count):
            for j in range(i + 1):
                work[i, j] = matrix[index[i], index[j]]
        for last in range(count - 1, size - 1, -1):
            for i in range(last):
                slope = work[last, i] / work[last, last]
                for j in range(i + 1):
                    work[i, j] -= slope * work[last, j]
        for i in range(size):
            for j in range(i + 1):
                corners[k, i, j] = corners[k, j, i] = work[i, j]
