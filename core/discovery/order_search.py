"""FLOP's search over causal orders (Wienöbst, Henckel and Weichwald), for any table.

It is written out here because flopsearch takes no seed, no knowledge and no categories. A category
enters as a block of indicators, which gives the degenerate Gaussian BIC of Andrews, Ramsey and
Cooper. For continuous columns that is the usual BIC.
"""

import math
from typing import NamedTuple

import numpy as np

from core.compiled import kernel
from core.design import correlation
from core.graph import Graph, Mark
from core.progress import Progress, silent

_GAIN = 1e-6
"""A step must gain this much, so that rounding can't make equivalent graphs take turns."""


class _Problem(NamedTuple):
    correlation: np.ndarray
    starts: np.ndarray
    """Variable v owns the features from `starts[v]` up to `starts[v + 1]`."""
    rows: float
    penalty: float
    allowed: np.ndarray
    """[child, parent], like `required`."""
    required: np.ndarray
    after: np.ndarray
    loaded: np.ndarray
    factor: np.ndarray
    """The Cholesky factor of the `loaded` features, with reciprocals on its diagonal."""


class _Fit(NamedTuple):
    order: np.ndarray
    parents: np.ndarray
    costs: np.ndarray


def best_dag(
    names: tuple[str, ...],
    covariance: np.ndarray,
    owner: np.ndarray,
    rows: int,
    allowed: np.ndarray,
    required: np.ndarray,
    rng: np.random.Generator,
    *,
    patience: int,
    penalty: float,
    progress: Progress = silent,
    precedence: np.ndarray | None = None,
    start: list[int] | None = None,
) -> Graph:
    """Shake the best order and descend again, until `patience` restarts in a row gain nothing.

    `allowed` and `required` are indexed [cause, effect]. Each coefficient costs `penalty`.
    """
    size = len(names)
    required = np.ascontiguousarray(required.T)
    after = required if precedence is None else required | precedence.T
    problem = _Problem(
        correlation(covariance),
        np.searchsorted(owner, np.arange(size + 1)),
        float(rows),
        float(penalty),
        np.ascontiguousarray(allowed.T),
        required,
        np.ascontiguousarray(after),
        np.zeros(len(owner), np.int64),
        np.zeros_like(covariance),
    )

    def descend(order: list[int], parents: np.ndarray, known: float = math.inf) -> _Fit:
        fit, spare = (
            _Fit(_causes_first(order, after), parents.copy(), np.zeros(size)) for _ in "12"
        )
        _descend(problem, fit, spare, known)
        return fit

    # A variable of an earlier tier may have fewer causes, so it starts out earlier.
    start = start or sorted(_strongest_first(problem), key=lambda v: allowed[:, v].sum())
    best = descend(start, required)
    idle, shown = 0, 0.0
    while idle < patience:
        order = list(best.order)
        for a, b in rng.integers(size, size=(max(2, round(math.log(size))), 2)):
            order[a], order[b] = order[b], order[a]
        fit = descend(order, best.parents, best.costs.sum())
        gain = best.costs.sum() - fit.costs.sum()
        idle = 0 if gain > _GAIN else idle + 1
        best = fit if gain > -_GAIN else best
        progress("Searching causal orders", shown := max(shown, idle / patience))
    return Graph.of(
        ((names[a], Mark.DIRECTED, names[b]) for b, a in np.argwhere(best.parents)), names
    )


def _strongest_first(problem: _Problem) -> list[int]:
    """An order in which each variable follows one that it is strongly correlated with."""
    starts = problem.starts[:-1]
    strength = np.abs(problem.correlation)
    strength = np.maximum.reduceat(np.maximum.reduceat(strength, starts), starts, axis=1)
    np.fill_diagonal(strength, 0)
    order = [int(strength.max(axis=0).argmax())]
    pull = np.zeros(len(starts))
    while len(order) < len(starts):
        pull = np.maximum(pull, strength[order[-1]])
        pull[order] = -1
        order.append(int(pull.argmax()))
    return order


def _causes_first(order: list[int], required: np.ndarray) -> np.ndarray:
    placed: dict[int, None] = {}

    def place(node: int) -> None:
        if node not in placed:
            for cause in np.flatnonzero(required[node]).tolist():
                place(cause)
            placed[node] = None

    for node in order:
        place(node)
    return np.array(list(placed), np.int64)


@kernel
def _descend(problem: _Problem, fit: _Fit, spare: _Fit, known: float) -> None:
    """Move each variable to its best place in the order, until none gains.

    Most restarts come back to the `known` optimum, and need not prove again that it is one.
    """
    size = len(fit.order)
    for position in range(size):
        for later in range(position, size):
            fit.parents[fit.order[position], fit.order[later]] = False
        _choose_parents(problem, fit, position)
    moved = True
    while moved:
        moved = False
        for node in range(size):
            if abs(fit.costs.sum() - known) < _GAIN:
                return
            start = 0
            while fit.order[start] != node:
                start += 1
            best, goal = -_GAIN, start
            for end in (size - 1, 0):
                _copy(fit, spare)
                change, position = _slide(problem, spare, start, end)
                if change < best:
                    best, goal = change, position
            if goal != start:
                _slide(problem, fit, start, goal)
                moved = True


@kernel
def _slide(problem: _Problem, fit: _Fit, position: int, end: int) -> tuple[float, int]:
    """Move a variable to `end`, a swap at a time. Returns the best change on the way, and where."""
    order, parents, costs = fit
    step = 1 if end > position else -1
    change, best, goal = 0.0, 0.0, position
    while position != end:
        left = min(position, position + step)
        early, late = order[left], order[left + 1]
        if problem.after[late, early]:
            break
        order[left], order[left + 1] = late, early
        change -= costs[early] + costs[late]
        if parents[late, early]:
            parents[late, early] = False
            _choose_parents(problem, fit, left)
        # A new candidate that doesn't help by itself leaves the parents as they were.
        if problem.allowed[early, late]:
            loaded = _load(problem, late, _load_parents(problem, parents[early]))[0]
            if _cost(problem, early, loaded) < costs[early] - _GAIN:
                parents[early, late] = True
                _choose_parents(problem, fit, left + 1)
        change += costs[early] + costs[late]
        position += step
        if change < best - _GAIN:
            best, goal = change, position
    return best, goal


@kernel
def _choose_parents(problem: _Problem, fit: _Fit, position: int) -> None:
    """Grow and shrink a variable's parents among those before it."""
    node = fit.order[position]
    parents = fit.parents[node]
    changed = True
    while changed:
        changed = False
        loaded = _load_parents(problem, parents)
        cost = _cost(problem, node, loaded)
        for other in fit.order[:position]:
            if problem.allowed[node, other] and not parents[other]:
                more = _load(problem, other, loaded)[0]
                trial = _cost(problem, node, more)
                if trial < cost - _GAIN:
                    parents[other], loaded, cost, changed = True, more, trial, True
        for other in fit.order[:position]:
            if parents[other] and not problem.required[node, other]:
                parents[other] = False
                trial = _cost(problem, node, _load_parents(problem, parents))
                if trial < cost:
                    cost, changed = trial, True
                else:
                    parents[other] = True
        fit.costs[node] = cost


@kernel
def _cost(problem: _Problem, node: int, loaded: int) -> float:
    """The BIC of a variable, given the first `loaded` features."""
    end, determinant = _load(problem, node, loaded)
    return problem.rows * math.log(determinant) + problem.penalty * loaded * (end - loaded)


@kernel
def _load_parents(problem: _Problem, parents: np.ndarray) -> int:
    loaded = 0
    for node in range(len(parents)):
        if parents[node]:
            loaded = _load(problem, node, loaded)[0]
    return loaded


@kernel
def _load(problem: _Problem, node: int, row: int) -> tuple[int, float]:
    """Extend the factor by a variable. Returns its new size, and the residual's determinant."""
    factor, determinant = problem.factor, 1.0
    for feature in range(problem.starts[node], problem.starts[node + 1]):
        problem.loaded[row] = feature
        rest = 1.0
        for column in range(row):
            value = problem.correlation[feature, problem.loaded[column]]
            for k in range(column):
                value -= factor[row, k] * factor[column, k]
            value *= factor[column, column]
            factor[row, column] = value
            rest -= value * value
        rest = max(rest, 1e-9)
        factor[row, row] = 1 / math.sqrt(rest)
        determinant *= rest
        row += 1
    return row, determinant


@kernel
def _copy(source: _Fit, target: _Fit) -> None:
    for a in range(len(source.order)):
        target.order[a], target.costs[a] = source.order[a], source.costs[a]
        for b in range(len(source.order)):
            target.parents[a, b] = source.parents[a, b]
