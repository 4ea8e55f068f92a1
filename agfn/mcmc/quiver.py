"""Which darts are worth throwing, and how often. That changes only between rounds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from agfn.mcmc.darts import MOST_PAIRS, A, B, Darts

MOST_PROVEN = MOST_NEW = 2000
PROVEN_THROWS = 3000
"""The proven darts share about so many places in the schedule. A new one has one place."""
MEMORY = 0.7
"""Each round multiplies the earlier records by this."""
TEST_COST = 20
"""A throw that matches, and so is tested, takes this many times as long as one that does not."""
THROWN, MATCHED, ACCEPTED = range(3)


class Volley(NamedTuple):
    """One chain's darts for a round."""

    darts: Darts
    schedule: np.ndarray  # The darts to throw, in turn and over again.
    record: np.ndarray  # [dart, count], with the counts above.


class Quiver:
    def __init__(self) -> None:
        self._darts, self._record = Darts.blank(0), np.zeros((0, 3))
        self._places = np.zeros(0, np.int64)

    def volley(self, rng: np.random.Generator) -> Volley:
        schedule = rng.permutation(np.arange(len(self._places)).repeat(self._places))
        return Volley(self._darts, schedule, np.zeros_like(self._record))

    def note(self, volleys: Sequence[Volley]) -> None:
        self._record = MEMORY * self._record + sum(each.record for each in volleys)

    def restock(self, candidates: Darts, need: np.ndarray, rng: np.random.Generator) -> None:
        """Keep the most valuable darts, and try new ones. `need[a, b]` says where it matters."""
        values = self._values(need)
        proven = np.argsort(-values, kind="stable")[: min(MOST_PROVEN, np.count_nonzero(values))]
        new = np.flatnonzero(~np.isin(candidates.keys, self._darts.keys[proven]))
        new = rng.permutation(new)[:MOST_NEW]
        # The root keeps a dart that was merely lucky from crowding out the others.
        shares = np.sqrt(values[proven]) / np.sqrt(values[proven]).sum()
        self._places = np.r_[np.ceil(PROVEN_THROWS * shares), np.ones(len(new))].astype(np.int64)
        self._darts = Darts.joined(self._darts.at(proven), candidates.at(new))
        self._record = np.concatenate([self._record[proven], np.zeros((len(new), 3))])

    def _values(self, need: np.ndarray) -> np.ndarray:
        """Hits for the time spent, each worth its share of all the changes to a pair in need."""
        thrown, matched, accepted = self._record.T
        owners, slots = np.nonzero(np.arange(MOST_PAIRS) < self._darts.lengths[:, None])
        ends = self._darts.pairs[owners, slots].T
        pairs = np.ravel_multi_index((ends[A], ends[B]), need.shape)
        changes = 1 + np.bincount(pairs, accepted[owners], need.size)
        worth = np.zeros(len(accepted))
        np.maximum.at(worth, owners, (need.ravel() / changes)[pairs])
        return worth * accepted / (1 + thrown + TEST_COST * matched)
