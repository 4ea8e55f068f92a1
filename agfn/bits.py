"""Sets of nodes as the bits of an int64, for compiled code."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from core.compiled import kernel


@kernel
def lowest(nodes: int) -> int:
    return trailing_zeros(nodes)  # type: ignore[call-arg]


@kernel
def count(nodes: int) -> int:
    total = 0
    while nodes:
        nodes &= nodes - 1
        total += 1
    return total


@kernel
def reach(start: int, steps: np.ndarray) -> int:
    """The nodes reachable from `start`, itself included, where node i leads to `steps[i]`."""
    seen = frontier = start
    while frontier:
        new = steps[lowest(frontier)] & ~seen
        seen |= new
        frontier = frontier & (frontier - 1) | new
    return seen


@kernel
def mix(code: int) -> int:
    """A step of a hash."""
    code *= 0x2545F4914F6CDD1D
    return code ^ code >> 29 & (1 << 35) - 1
