"""FLOP's search over causal orders (Wienöbst, Henckel and Weichwald), for any score.

It minimises the sum over variables of cost(v | v's best parents among those before it). This is
iterated local search: each variable in turn is reinserted at its best position, and at a local
optimum log(p) random pairs are swapped. flopsearch has no seed, knowledge or nonlinear score.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numba.extending import overload

from core.compiled import kernel
from core.discovery import contingency, regression
from core.discovery.contingency import Contingencies
from core.discovery.regression import LEAST_GAIN, Regressions
from core.graph import Graph, Mark

Score = Regressions | Contingencies


class Constraints(NamedTuple):
    """Each is indexed [effect, cause]."""

    allowed: np.ndarray
    required: np.ndarray
    after: np.ndarray
    """Whether the first must follow the second in the order. It holds no cycle."""


class Dag(NamedTuple):
    order: np.ndarray
    parents: np.ndarray
    """[child, parent]"""
    wanted: np.ndarray
    """[child, variable]: whether the child may gain from it, if it came earlier."""
    costs: np.ndarray

    @property
    def cost(self) -> float:
        return float(self.costs.sum())

    def graph(self, names: Sequence[str]) -> Graph:
        arrows = ((names[a], Mark.DIRECTED, names[b]) for b, a in np.argwhere(self.parents))
        return Graph.of(arrows, names)


class _Search(NamedTuple):
    score: Score
    constraints: Constraints
    candidates: np.ndarray
    """Scratch space."""


def fitted(
    score: Score, constraints: Constraints, order: Sequence[int], parents: np.ndarray
) -> Dag:
    """The best parents, starting from these, in the nearest order that the constraints allow."""
    size = len(order)
    order = _causes_first(order, constraints.after)
    dag = Dag(np.array(order), parents.copy(), np.zeros((size, size), bool), np.zeros(size))
    _choose_all(_Search(score, constraints, np.zeros(size, bool)), dag)
    return dag


def descend(
    score: Score, constraints: Constraints, dag: Dag, budget: float, known: float = math.inf
) -> Dag:
    """Move each variable to its best position, until none gains or the work passes `budget`.

    It also stops at the `known` cost of an optimum, to which most restarts return.
    """
    dag, spare = (Dag(*(array.copy() for array in dag)) for _ in range(2))
    search = _Search(score, constraints, np.zeros(len(dag.order), bool))
    _descend(search, dag, spare, budget, known)
    return dag


def restarts(
    score: Score,
    constraints: Constraints,
    best: Dag,
    rng: np.random.Generator,
    patience: int,
    budget: float,
) -> Iterator[tuple[Dag, float]]:
    """Perturb the best order and descend again, until `patience` tries in a row gain nothing.

    After each try, yields the best DAG so far and the share of the search that is done.
    """
    size, idle, done = len(best.order), 0, 0.0
    while done < 1 and patience:
        order = best.order.tolist()
        for a, b in rng.integers(size, size=(max(2, round(math.log(size))), 2)):
            order[a], order[b] = order[b], order[a]
        perturbed = fitted(score, constraints, order, best.parents)
        dag = descend(score, constraints, perturbed, budget, best.cost)
        gain = best.cost - dag.cost
        idle = 0 if gain > LEAST_GAIN else idle + 1
        if gain > -LEAST_GAIN:
            best = dag
        done = min(1.0, max(done, idle / patience, score.work[0] / budget))
        yield best, done


def _causes_first(order: Sequence[int], after: np.ndarray) -> list[int]:
    """A topological sort of the constraints, which otherwise keeps to `order`."""
    if not after.any():
        return list(order)
    waiting, rest, placed = after.sum(axis=1), list(order), []
    while rest:
        node = next(node for node in rest if not waiting[node])
        rest.remove(node)
        placed.append(node)
        waiting -= after[:, node]
    return placed


@kernel
def _choose_all(search: _Search, dag: Dag) -> None:
    for position in range(len(dag.order)):
        _choose(search, dag, position)


@kernel
def _descend(search: _Search, dag: Dag, spare: Dag, budget: float, known: float) -> None:
    size = len(dag.order)
    moved = True
    while moved:
        moved = False
        for node in range(size):
            if abs(dag.costs.sum() - known) < LEAST_GAIN or search.score.work[0] > budget:
                return
            start = 0
            while dag.order[start] != node:
                start += 1
            best, goal = -LEAST_GAIN, start
            for end in (size - 1, 0):
                change, position = _reinsert(search, spare, start, end)
                _copy(dag, spare)
                if change < best:
                    best, goal = change, position
            if goal != start:
                _reinsert(search, dag, start, goal)
                _copy(dag, spare)
                moved = True


@kernel
def _reinsert(search: _Search, dag: Dag, position: int, end: int) -> tuple[float, int]:
    """Move a variable to `end`, a swap at a time. Returns the best change on the way, and where."""
    order, parents, wanted, costs = dag
    step = 1 if end > position else -1
    change, best, goal = 0.0, 0.0, position
    while position != end:
        left = min(position, position + step)
        early, late = order[left], order[left + 1]
        if search.constraints.after[late, early]:
            break
        order[left], order[left + 1] = late, early
        change -= costs[early] + costs[late]
        if parents[late, early]:
            _choose(search, dag, left)
        if wanted[early, late] and search.constraints.allowed[early, late]:
            _choose(search, dag, left + 1)
        change += costs[early] + costs[late]
        position += step
        if change < best - LEAST_GAIN:
            best, goal = change, position
    return best, goal


@kernel
def _choose(search: _Search, dag: Dag, position: int) -> None:
    score, (allowed, required, _), candidates = search
    node = dag.order[position]
    candidates[:] = False
    for other in dag.order[:position]:
        candidates[other] = allowed[node, other]
    family = node, candidates, required[node], dag.parents[node], dag.wanted[node]
    dag.costs[node] = _choose_parents(score, family)


def _choose_parents(score: Score, family: tuple[Any, ...]) -> float:
    """A stub. Compiled code calls the overload below, which dispatches on the score's type."""
    raise TypeError("only compiled code can choose parents")


@overload(_choose_parents, jit_options={"_nrt": False})  # type: ignore[typeddict-unknown-key]
def _for_the_score(score, family):  # type: ignore[no-untyped-def]
    module = regression if score.instance_class is Regressions else contingency
    choose = module.choose_parents
    return lambda score, family: choose(score, *family)


@kernel
def _copy(source: Dag, target: Dag) -> None:
    size = len(source.order)
    for a in range(size):
        target.order[a], target.costs[a] = source.order[a], source.costs[a]
        _copy_row(source.parents[a], target.parents[a])
        _copy_row(source.wanted[a], target.wanted[a])


@kernel
def _copy_row(source: np.ndarray, target: np.ndarray) -> None:
    for k in range(len(source)):
        target[k] = source[k]
