"""How much time the policy gets: a trial once the chains prove slow, and then what it earns."""

HEAD_START = 10.0
"""Seconds that the chains must have run, and must still need, before torch is loaded. A trial that
comes to nothing then adds under a fifth to the time."""
TRIAL = 1.0
"""Seconds of the chains' time in which the policy may learn, before it is judged."""
FIRST_SHARE, LEAST_SHARE, MOST_SHARE = 0.25, 0.05, 0.5
"""Its training and its jumps each take such a multiple of the chains' time."""
CHANGE = 1.5


class Allowance:
    def __init__(self) -> None:
        self._share = 0.0
        self._began: float | None = None

    def next(self, so_far: float, to_come: float, contribution: float) -> float:
        """Its share in the next round, given its `contribution` to the last.

        It pays if its part of the changes to the slowest pairs exceeds its part of the time.
        """
        if self._began is None:
            if min(so_far, to_come) >= HEAD_START:
                self._share, self._began = FIRST_SHARE, so_far
        elif so_far >= self._began + TRIAL:
            pays = contribution > 2 * self._share / (1 + 2 * self._share)
            share = min(MOST_SHARE, self._share * CHANGE if pays else self._share / CHANGE)
            self._share = share * (share >= LEAST_SHARE)
        return self._share
