"""How much of each kind of work goes into a round.

Work is measured by rough estimates of its time on one core, and never by a clock, so that a seed
fixes the result. An estimate that is off only shifts the balance between chains and policy.
"""

import math
from typing import NamedTuple

import numpy as np

from agfn.bits import lowest, reach
from agfn.mcmc.parallel_tempering import MOVES_A_VARIABLE
from agfn.mcmc.scouts import SWEEPS
from agfn.space import PARENTS, SPOUSES, edge_counts
from core.compiled import kernel

SHORTEST_ROUND_A_VARIABLE, SHORTEST_ROUND, LONGEST_ROUND = 0.004, 0.1, 1.2
"""Seconds. Short at first for a prompt belief, and never so long that a pause has to wait."""
ROUND_SHARE = 0.25
"""Of the time so far."""

MOVE = 6e-7
"""Seconds for a move that needs no fit."""
ITERATED_FIT, REGRESSION = 1.3e-7, 5e-9
"""Seconds that a move's fit adds: for the square of the number of features in the node's district,
and for the cube of the number in its family."""
TURN_A_VARIABLE = 1.2e-5
"""Seconds for one turn of the policy's jumps."""
STEP, STEP_A_VARIABLE = 8e-4, 1e-4
"""Seconds for one step of training."""

SEARCH_AN_EDGE = 2.2e-4
"""Seconds for the search that starts a scout."""
MOST_SCOUTS = 3
"""Without annealing, in a round. The rest of the scouts' time goes to one that anneals."""

SHARE_OF_DENSITY, LEAST_SHARE = 0.5, 0.04
"""Training, jumps and scouts each get max(0.04, 0.5 · the share of linked pairs) of the chains'
time, since modes lie far apart on dense graphs."""
MOST_TRAINING = 0.6
"""One thread trains for all the ladders of a run, and should not keep them waiting."""


class Round(NamedTuple):
    """The work of one run."""

    sweeps: int  # Of each of its ladders.
    turns: int  # Of the policy's jumps, on each ladder.
    steps: int  # Of training, on the CPU.
    scouts: tuple[int, ...] = ()  # For each, its sweeps of annealing.
    rate_scale: float = 1  # Multiplies the learning rate.


def round_seconds(so_far: float, size: int) -> float:
    shortest = min(SHORTEST_ROUND, SHORTEST_ROUND_A_VARIABLE * size)
    return min(max(shortest, ROUND_SHARE * so_far), LONGEST_ROUND)


def next_round(
    seconds: float,
    chains: np.ndarray,
    widths: np.ndarray,
    training: float | None,
    rate_scale: float,
) -> Round:
    """About `seconds` of work, for chains whose graphs are `chains[run, ladder, rung]`.

    `widths` has each node's number of features. The policy trains for `training` times as long as
    the chains run, if that is given.
    """
    _, ladders, height, _, size = chains.shape
    moves = np.mean([_move_on_each_node(graph, widths) for graph in chains.reshape(-1, 3, size)])
    sweep = height * MOVES_A_VARIABLE * moves
    edges = edge_counts(chains[:, :, 0]).mean()
    share = max(LEAST_SHARE, SHARE_OF_DENSITY * edges / math.comb(size, 2))
    training = training or min(MOST_TRAINING, share * ladders)
    scout = SEARCH_AN_EDGE * max(edges, size) + SWEEPS * sweep / height
    plain = min(MOST_SCOUTS, round(share * seconds / scout))
    annealing = int((share * seconds - (plain + 1) * scout) / (sweep / height))
    return Round(
        math.ceil(seconds / sweep),
        math.ceil(share * seconds / (size * TURN_A_VARIABLE)),
        math.ceil(training * seconds / (STEP + size * STEP_A_VARIABLE)),
        (0,) * plain + (annealing,) * (annealing > 0),
        rate_scale,
    )


@kernel
def _move_on_each_node(graph: np.ndarray, widths: np.ndarray) -> float:
    seconds = 0.0
    for node in range(len(widths)):
        family = _features(graph[PARENTS, node] | 1 << node, widths)
        seconds += MOVE + REGRESSION * family**3
        if graph[SPOUSES, node]:
            seconds += ITERATED_FIT * _features(reach(1 << node, graph[SPOUSES]), widths) ** 2
    return seconds


@kernel
def _features(nodes: int, widths: np.ndarray) -> int:
    total = 0
    while nodes:
        total += widths[lowest(nodes)]
        nodes &= nodes - 1
    return total
