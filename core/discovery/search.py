"""The default search: which score, which penalty, where to start and when to stop."""

import math
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from core.discovery.contingency import contingencies
from core.discovery.order_search import Constraints, Dag, Score, descend, fitted, restarts
from core.discovery.penalties import calibrated_penalty, probing_penalties
from core.discovery.regression import choose_parents, regressions
from core.features import Moments
from core.graph import Graph
from core.graph.equivalence import extend
from core.knowledge.answers import Relation
from core.knowledge.constraints import Knowledge

PATIENCE = 80
"""The restarts in a row that may gain nothing. It is lowered past 37 variables."""
WORK = 7e8, 1.2e3
"""A search may spend `a + b p³` operations on p variables. Only dense tables use that up. Work is
counted rather than timed, so that a seed always gives the same graph."""
ORDER_PENALTY_SHARE = 0.7
"""The share of the penalty under which the order is chosen. Links too weak to be kept still inform
the order, and without them one missed link can reverse many arrows."""
RESUMED_EFFORT = 0.1
"""The share of a full search that is run when starting from an earlier graph."""
FEW_CORRECTIONS = 3
"""If new knowledge overrules no more of its arrows, no restart is made. One could come upon quite
another graph that is about as good, and the expert would see links change for no reason."""
COUNTING_WORK = 10
"""The multinomial score gets this many times more, since its operations are on bytes."""


class Stage(NamedTuple):
    """The best DAG so far."""

    dag: Dag
    done: float


def constraints_of(moments: Moments, knowledge: Knowledge) -> Constraints:
    return constraints_from(knowledge.table(moments.names), knowledge.precedence(moments.names))


def constraints_from(relations: np.ndarray, precedence: np.ndarray | None = None) -> Constraints:
    """From the possible `relations` [a, b, relation], and where a must come before b."""
    allowed = relations[..., Relation.FORWARD]
    required = allowed & ~relations[..., Relation.NONE]
    first = required if precedence is None else required | precedence
    return Constraints(*(np.ascontiguousarray(each.T) for each in (allowed, required, first)))


def best_dag(
    moments: Moments,
    constraints: Constraints,
    rng: np.random.Generator,
    effort: float = 1,
    penalty: float | None = None,
) -> Dag:
    return deque(search(moments, constraints, rng, effort, penalty=penalty), maxlen=1).pop().dag


def search(
    moments: Moments,
    constraints: Constraints,
    rng: np.random.Generator,
    effort: float = 1,
    earlier: Graph | None = None,
    penalty: float | None = None,
) -> Iterator[Stage]:
    """Ever better DAGs, the first at once. `effort` scales the restarts that follow a descent.

    Without a `penalty`, a regression's is calibrated on the table.
    """
    size = len(moments.names)
    budget = WORK[0] + WORK[1] * size**3
    score: Score
    if moments.codes is None:
        score = regressions(moments, penalty or probing_penalties(moments.rows)[0])
    else:
        score, budget = contingencies(moments.codes), budget * COUNTING_WORK

    budget *= math.sqrt(effort)
    if earlier:
        order, parents = _resumed(earlier, moments.names)
        overruled = (parents & ~constraints.allowed) | (constraints.required & ~parents)
        effort *= RESUMED_EFFORT * (overruled.sum() > FEW_CORRECTIONS)
    else:
        order, parents = _strongest_first(moments, constraints), constraints.required
    dag = fitted(score, constraints, order, parents)
    yield Stage(dag, 0)
    if effort or moments.codes is not None:
        dag = descend(score, constraints, dag, budget / 2)
    pruning = None
    if moments.codes is None and penalty is None:
        penalty = _calibrate(moments, constraints, dag)
        pruning = regressions(moments, penalty)
        score = regressions(moments, ORDER_PENALTY_SHARE * penalty)._replace(work=score.work)
        dag = fitted(score, constraints, dag.order.tolist(), dag.parents | parents)
        dag = descend(score, constraints, dag, budget)
    patience = math.ceil(effort * min(PATIENCE, max(8, 3000 // size)))
    yield Stage(dag, 0)
    for best, done in restarts(score, constraints, dag, rng, patience, budget):
        dag = best
        yield Stage(dag, done)
    if pruning is not None:
        yield Stage(fitted(pruning, constraints, dag.order.tolist(), dag.parents), 1)


def nonlinear_terms(moments: Moments, candidates: np.ndarray) -> np.ndarray:
    """[child, feature]: the curves and products that are selected, given [child, parent]."""
    score = regressions(moments, probing_penalties(moments.rows)[0])
    terms = np.zeros((len(candidates), len(moments.correlation)), bool)
    for child, among in enumerate(np.ascontiguousarray(candidates)):
        choose_parents(score, child, among, np.zeros_like(among), among.copy(), among.copy())
        terms[child] = score.taken
    terms[:, : moments.layout.responses] = False
    return terms


def _calibrate(moments: Moments, constraints: Constraints, dag: Dag) -> float:
    strict = regressions(moments, probing_penalties(moments.rows)[1])
    strong = fitted(strict, constraints, dag.order.tolist(), dag.parents)
    return calibrated_penalty(
        moments.rows, len(moments.names), int(dag.parents.sum()), int(strong.parents.sum())
    )


def _strongest_first(moments: Moments, constraints: Constraints) -> list[int]:
    """A first order, by Prim's algorithm: the variable most associated with one placed is next."""
    ties = moments.layout.ties(moments.correlation)
    order = [int(ties.max(axis=0).argmax())]
    strongest = np.zeros(len(ties))
    while len(order) < len(ties):
        strongest = np.maximum(strongest, ties[order[-1]])
        strongest[order] = -1
        order.append(int(strongest.argmax()))
    # A variable that may have fewer causes starts out earlier.
    return sorted(order, key=lambda variable: constraints.allowed[variable].sum())


def _resumed(graph: Graph, names: tuple[str, ...]) -> tuple[list[int], np.ndarray]:
    """A causal order of the graph, and its links as [child, parent].

    A variable has more ancestors than any of its causes has.
    """
    dag = extend(graph)[0]
    ancestors = {name: dag.ancestors(name).bit_count() for name in dag.nodes}
    arrows = {(a, b) for a, _, b in dag.edges}
    parents = np.array([[(cause, effect) in arrows for cause in names] for effect in names])
    return sorted(range(len(names)), key=lambda k: ancestors.get(names[k], 0)), parents
