"""Burn-in: the first quarter of each run is dropped.

More is dropped if that makes the runs agree far better, as when one found a heavy mode late.
"""

from collections.abc import Sequence
from concurrent.futures import Executor
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from agfn.sampling.draws import disagreement, standard_error
from agfn.space import totals_by_relation

BATCHES = 12
STARTS = 3, 6, 9
"""The batches of a run from which it may be kept."""
MARKED_GAIN = 1.5
"""A later start must divide the disagreement by this, or noise alone would pick the start."""


class Retained(NamedTuple):
    graphs: np.ndarray  # [run, draw]
    shares: np.ndarray  # [a, b, relation]: its share of the graphs.
    disagreement: float
    error: float
    """The largest standard error of a share."""


def after_burn_in(runs: Sequence[np.ndarray], pool: Executor) -> Retained:
    """`runs` are equally long."""
    edges = np.linspace(0, len(runs[0]), BATCHES + 1).astype(int)

    def totals_by_batch(graphs: np.ndarray) -> list[np.ndarray]:
        return [totals_by_relation(graphs[i:j], np.ones(j - i)) for i, j in pairwise(edges)]

    totals = np.array(list(pool.map(totals_by_batch, runs)))
    gaps = [disagreement(*totals[:, start:].sum(axis=1)) for start in STARTS]
    best = int(np.argmin(gaps * MARKED_GAIN ** np.arange(len(gaps))))
    graphs = np.stack([each[edges[STARTS[best]] :] for each in runs])
    batches = np.concatenate(totals[:, STARTS[best] :])
    shares = batches.sum(axis=0) / (len(runs) * graphs.shape[1])
    return Retained(graphs, shares, gaps[best], standard_error(batches))
