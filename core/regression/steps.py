"""Finding the jumps that smooth terms can't follow, such as a rule of who is eligible."""

from typing import NamedTuple

import numpy as np

LEAST_ROWS = 10
"""On either side of a cut."""
STEPS_AT_ONCE = 4
"""Before all the terms are fitted again, which may explain the rest."""
REFINEMENTS = 2
"""Each of two crossing cuts is moved once more, given the other."""


class Cut(NamedTuple):
    input: int
    threshold: float

    def above(self, inputs: np.ndarray) -> np.ndarray:
        return inputs[:, self.input] > self.threshold


Step = tuple[Cut, ...]
"""A term that is 1 in the rows that are above all its cuts."""


class StepFinder:
    """Searches residuals for one cut, or for two that cross.

    A greedy tree misses two cuts that matter only together, as it sees no gain in the first. So
    each leading input is cut at its median, and the two cuts then take turns to move.
    """

    def __init__(self, inputs: np.ndarray, leading: list[int]) -> None:
        self._inputs, self._leading = inputs, leading
        self._order = np.argsort(inputs.T, axis=1)
        self._sorted = np.take_along_axis(inputs.T, self._order, axis=1)
        self._cuttable = np.diff(self._sorted, axis=1) > 0
        self._cuttable[:, :LEAST_ROWS] = self._cuttable[:, -LEAST_ROWS:] = False
        self._starts = [self._middle(k) for k in leading if self._cuttable[k].any()]

    def find(self, residuals: np.ndarray, noise: float) -> list[Step]:
        """The steps that stand out from residuals whose variance by chance is `noise`.

        As in the BIC, a step's squared z-score must reach log(rows) for its height, and as much
        again for the place of each cut.
        """
        steps: list[Step] = []
        price = np.log(len(residuals))
        for _ in range(STEPS_AT_ONCE):
            gain, cut = self._best_cut(residuals, None, list(range(len(self._order))))
            candidates: list[tuple[float, Step]] = [(gain / noise - 2 * price, (cut,))]
            if self._starts:
                gain, pair = self._best_pair(residuals)
                candidates.append((gain / noise - 3 * price, pair))
            surplus, cuts = max(candidates)
            if surplus <= 0:
                break
            steps += [*((cut,) for cut in cuts), cuts]
            cells = sum(cut.above(self._inputs) << k for k, cut in enumerate(cuts))
            means = np.bincount(cells, residuals) / np.bincount(cells).clip(min=1)
            residuals = residuals - means[cells]
        return steps

    def _middle(self, k: int) -> Cut:
        places = np.flatnonzero(self._cuttable[k])
        return self._cut(k, places[np.abs(places - len(self._inputs) / 2).argmin()])

    def _cut(self, k: int, place: int) -> Cut:
        return Cut(k, float(self._sorted[k, place : place + 2].mean()))

    def _best_pair(self, residuals: np.ndarray) -> tuple[float, Step]:
        tries = [(*self._best_cut(residuals, cut, self._leading), cut) for cut in self._starts]
        gain, moved, held = max(tries)
        for _ in range(REFINEMENTS):
            held, (gain, moved) = moved, self._best_cut(residuals, moved, [held.input])
        return gain, (held, moved)

    def _best_cut(
        self, residuals: np.ndarray, across: Cut | None, among: list[int]
    ) -> tuple[float, Cut]:
        """The sum of squares that the best cut explains, on both sides of another if given."""
        order = self._order[among]
        sums, counts = residuals[order].cumsum(axis=1), np.arange(1.0, len(residuals) + 1)[None]
        if across is None:
            gains = _explained(sums, counts)
        else:
            side = across.above(self._inputs)
            side_sums = (residuals * side)[order].cumsum(axis=1)
            side_counts = (1.0 * side)[order].cumsum(axis=1)
            gains = _explained(side_sums, side_counts)
            gains += _explained(sums - side_sums, counts - side_counts)
        gains = gains[:, :-1] * self._cuttable[among]
        row, place = np.unravel_index(gains.argmax(), gains.shape)
        return float(gains[row, place]), self._cut(among[row], int(place))


def _explained(sums: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """By the means before and after each place, from running totals. Tiny groups count for less."""
    before = sums**2 / np.maximum(counts, LEAST_ROWS)
    return before + (sums[:, -1:] - sums) ** 2 / np.maximum(counts[:, -1:] - counts, LEAST_ROWS)
