"""How much of the runs' start to throw away.

A quarter always goes. A run may find a heavy mode late, and then all that it drew before is wrong.
So more goes where that makes the runs agree far better.
"""

from collections.abc import Sequence
from concurrent.futures import Executor
from typing import NamedTuple

import numpy as np

from agfn.sampling.draws import disagreement
from agfn.space import totals_by_relation

STARTS = 0.25, 0.5, 0.75
MARKED_GAIN = 1.5
"""A later start must divide the disagreement by this. Picking the least of several noisy figures
would flatter the sample."""


class Sample(NamedTuple):
    graphs: np.ndarray
    """[run, draw]"""
    shares: np.ndarray
    """[a, b, relation]: its share of them all."""
    disagreement: float


def after_burn_in(runs: Sequence[np.ndarray], pool: Executor) -> Sample:
    """`runs` are equally long."""
    starts = [int(start * len(runs[0])) for start in STARTS]

    def totals_from_each_start(graphs: np.ndarray) -> np.ndarray:
        parts = [totals_by_relation(p, np.ones(len(p))) for p in np.split(graphs, starts)[1:]]
        return np.cumsum(parts[::-1], axis=0)[::-1]

    totals = np.stack(list(pool.map(totals_from_each_start, runs)), axis=1)
    gaps = [disagreement(*each) for each in totals]
    best = int(np.argmin(gaps * MARKED_GAIN ** np.arange(len(gaps))))
    graphs = np.stack([each[starts[best] :] for each in runs])
    return Sample(graphs, totals[best].mean(axis=0) / graphs.shape[1], gaps[best])
