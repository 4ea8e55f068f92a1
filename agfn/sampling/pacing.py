"""How much of each kind of work goes into a round.

Its seconds are rough estimates for one core, and never read off a clock, so that a seed fixes the
result. An estimate that is off only shifts the balance between the kinds.
"""

import math
from typing import NamedTuple

SHORTEST_ROUND_A_VARIABLE, LONGEST_ROUND = 0.003, 0.3
"""Seconds. Short at first for a prompt belief, and never so long that new darts have to wait."""
ROUND_SHARE = 0.2
"""Of the time so far."""
SCOUTING_SHARE = 0.35
PEAKS_A_SECOND, DIFFERENCES_A_SECOND = 700, 6000
TURN_A_VARIABLE = 1.2e-5
"""Seconds for one turn of the policy's jumps."""
STEP, STEP_A_VARIABLE = 8e-4, 1e-4
"""Seconds for one step of training."""


class Round(NamedTuple):
    """The work of each chain of a run."""

    walking: float  # Seconds.
    scouting: float  # Seconds.
    peaks: int  # So many of its graphs are quenched.
    differences: int  # Between peaks, to cut darts from.
    turns: int  # Of the policy's jumps.
    steps: int  # Of the policy's training on the CPU, for all of the run's chains.
    rate_scale: float  # Multiplies the learning rate.


def round_seconds(so_far: float, size: int) -> float:
    return min(max(SHORTEST_ROUND_A_VARIABLE * size, ROUND_SHARE * so_far), LONGEST_ROUND)


def next_round(
    seconds: float, size: int, jumping: float = 0, training: float = 0, rate_scale: float = 1
) -> Round:
    """The policy's `jumping` and `training` come on top of the seconds, as multiples of them."""
    return Round(
        (1 - SCOUTING_SHARE) * seconds,
        SCOUTING_SHARE * seconds,
        math.ceil(PEAKS_A_SECOND * seconds),
        math.ceil(DIFFERENCES_A_SECOND * seconds),
        math.ceil(jumping * seconds / (size * TURN_A_VARIABLE)),
        math.ceil(training * seconds / (STEP + size * STEP_A_VARIABLE)),
        rate_scale,
    )
