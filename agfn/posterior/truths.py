"""From the data's accounts to whole graphs that may be true, each ancestral and true to the order.

Order answers are held as `against[b, a]`: the log-likelihood of those that deny a path from b to a,
if there is one.
"""

from typing import NamedTuple

import numpy as np

from agfn.bits import lowest, reach
from agfn.space import (
    BACKWARD,
    CHILDREN,
    FORWARD,
    HIDDEN,
    NONE,
    PARENTS,
    is_ancestral_at,
    relation,
    set_relation,
)
from core.compiled import kernel


class Amendment(NamedTuple):
    """How an account is turned into a truth."""

    chances: np.ndarray
    """[a, b, the data's relation, the true one], each row adding up to 1."""
    edges: np.ndarray
    """[edge, (a, b, relation)]: those to be placed first come first."""
    denied: np.ndarray
    """[b]: the nodes that it has been said not to cause."""
    holds: np.ndarray
    """[b, a]: the chance that such an answer is right, where the account has a path against it."""


def denied_by(against: np.ndarray) -> np.ndarray:
    return (against < 0) @ (np.int64(1) << np.arange(len(against)))


def weigh_paths(graphs: np.ndarray, against: np.ndarray) -> np.ndarray:
    """For each graph, the sum of `against` over its paths that are more than a single arrow."""
    totals = np.zeros(len(graphs))
    if against.any():
        _weigh_paths(np.ascontiguousarray(graphs), denied_by(against), against, totals)
    return totals


def has_path(graphs: np.ndarray, start: int, end: int) -> np.ndarray:
    below = np.zeros(len(graphs), np.int64)
    _descendants(graphs, start, below)
    return below >> end & 1 > 0


def amended(
    accounts: np.ndarray, amendment: Amendment, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """A truth for each account, and [a, b, drawn, placed]: how often one became the other."""
    size = accounts.shape[-1]
    truths, moves = np.zeros_like(accounts), np.zeros(amendment.chances.shape)
    drawn, barred = np.zeros((size, size), np.int64), np.zeros(size, np.int64)
    _amend(accounts, amendment, rng, drawn, barred, truths, moves)
    return truths, moves


@kernel
def place(graph: np.ndarray, a: int, b: int, way: int, barred: np.ndarray) -> bool:
    """Link a free pair, unless the graph would not be ancestral or have a `barred` path."""
    set_relation(graph, a, b, way)
    fits = is_ancestral_at(graph, 1 << a | 1 << b)
    if fits and way != HIDDEN:
        tail, head = (a, b) if way == FORWARD else (b, a)
        above, below = reach(1 << tail, graph[PARENTS]), reach(1 << head, graph[CHILDREN])
        while above and fits:
            fits = not barred[lowest(above)] & below
            above &= above - 1
    if not fits:
        set_relation(graph, a, b, NONE)
    return fits


@kernel
def _weigh_paths(
    graphs: np.ndarray, denied: np.ndarray, against: np.ndarray, totals: np.ndarray
) -> None:
    for k in range(len(graphs)):
        children = graphs[k, CHILDREN]
        for start in range(len(denied)):
            ends = denied[start] & ~children[start]
            if ends:
                ends &= reach(children[start], children)
            while ends:
                totals[k] += against[start, lowest(ends)]
                ends &= ends - 1


@kernel
def _descendants(graphs: np.ndarray, start: int, below: np.ndarray) -> None:
    for k in range(len(graphs)):
        below[k] = reach(graphs[k, CHILDREN, start], graphs[k, CHILDREN])


@kernel
def _amend(
    accounts: np.ndarray,
    amendment: Amendment,
    rng: np.random.Generator,
    drawn: np.ndarray,
    barred: np.ndarray,
    truths: np.ndarray,
    moves: np.ndarray,
) -> None:
    for k in range(len(accounts)):
        account, truth = accounts[k], truths[k]
        _draw_relations(account, amendment.chances, rng, drawn)
        _draw_order(account, amendment, drawn, rng, barred)
        for edge in amendment.edges:
            a, b, way = edge[0], edge[1], edge[2]
            if drawn[a, b] == way:
                placed = way if place(truth, a, b, way, barred) else NONE
                # A link that the data shows is kept, if it can run another way.
                if placed == NONE and relation(account, a, b) != NONE:
                    placed = _place_otherwise(truth, a, b, amendment.chances, barred)
                moves[a, b, way, placed] += 1


@kernel
def _draw_relations(
    account: np.ndarray, chances: np.ndarray, rng: np.random.Generator, drawn: np.ndarray
) -> None:
    for b in range(len(drawn)):
        for a in range(b):
            shown, left, way = relation(account, a, b), rng.random(), NONE
            while way < HIDDEN and left >= chances[a, b, shown, way]:
                left -= chances[a, b, shown, way]
                way += 1
            drawn[a, b] = way


@kernel
def _draw_order(
    account: np.ndarray,
    amendment: Amendment,
    drawn: np.ndarray,
    rng: np.random.Generator,
    barred: np.ndarray,
) -> None:
    """Bar the paths of those order answers that are right in this draw."""
    children = account[CHILDREN]
    for start in range(len(barred)):
        barred[start] = ends = amendment.denied[start]
        indirect = reach(children[start], children) & ~children[start] if ends else 0
        while ends:
            end = lowest(ends)
            ends &= ends - 1
            direct = drawn[start, end] == FORWARD if start < end else drawn[end, start] == BACKWARD
            if direct or (indirect >> end & 1 and rng.random() >= amendment.holds[start, end]):
                barred[start] &= ~(1 << end)


@kernel
def _place_otherwise(
    truth: np.ndarray, a: int, b: int, chances: np.ndarray, barred: np.ndarray
) -> int:
    for way in FORWARD, BACKWARD, HIDDEN:
        if chances[a, b, way, way] > 0 and place(truth, a, b, way, barred):
            return way
    return NONE
