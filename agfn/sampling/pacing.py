"""How much of each kind of work goes into a round.

Work is measured by rough estimates of its time on one core, and never by a clock, so that a seed
fixes the result. An estimate that is off only shifts the balance between chains and policy.
"""

import math

import numpy as np

from agfn.bits import count, reach
from agfn.mcmc.parallel_tempering import MOVES_A_VARIABLE
from agfn.space import SPOUSES, all_nodes
from core.compiled import kernel

FIRST_ROUND, LONGEST_ROUND = 0.1, 1.2
"""Seconds. The first belief comes at once, and a pause is soon heard."""
ROUND_GROWTH = 1.25

MOVE, FIT = 6e-7, 1.3e-7
"""Seconds for a move, and what it adds for the cube of the size of a district that it refits."""
TURN_A_VARIABLE = 1.5e-5
STEP, STEP_A_VARIABLE = 1.5e-3, 2e-4

LEAST_SHARE, MOST_SHARE = 0.04, 0.3
"""Of the chains' time, for training, and as much again for jumps."""


def round_length(rounds_done: int) -> float:
    growth = min(rounds_done * math.log(ROUND_GROWTH), math.log(LONGEST_ROUND / FIRST_ROUND))
    return FIRST_ROUND * math.exp(growth)


def sweeps(seconds: float, ladders: np.ndarray) -> int:
    """How many fit in the time, for chains that stand at `ladders[ladder, rung]`."""
    _, height, _, size = ladders.shape
    cubes = np.mean([_district_cubes(graph) for graph in np.concatenate(ladders)])
    return math.ceil(seconds / (height * MOVES_A_VARIABLE * (size * MOVE + cubes * FIT)))


def policy_share(coverage: float) -> float:
    """Chains that keep meeting the same graphs are held in a few modes, and there the policy helps
    most. Chains that seldom do are mixing well by themselves."""
    return LEAST_SHARE + (MOST_SHARE - LEAST_SHARE) * coverage


def turns(seconds: float, size: int, tempers: int) -> int:
    return math.ceil(seconds / (tempers * size * TURN_A_VARIABLE))


def steps(seconds: float, size: int) -> int:
    return math.ceil(seconds / (STEP + size * STEP_A_VARIABLE))


@kernel
def _district_cubes(graph: np.ndarray) -> int:
    total, nodes = 0, all_nodes(graph)
    while nodes:
        district = reach(nodes & -nodes, graph[SPOUSES])
        nodes &= ~district
        total += count(district) ** 3
    return total
