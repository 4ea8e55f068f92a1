"""Burn-in: the first third of each run is dropped.

The share is fixed. Were it chosen to make the runs agree, slow ones would often agree by chance.
"""

import math
from collections.abc import Sequence
from concurrent.futures import Executor
from typing import NamedTuple

import numpy as np

from agfn.rows import evenly
from agfn.sampling.draws import BATCHES, disagreement, standard_errors
from agfn.space import totals_by_relation


class Retained(NamedTuple):
    graphs: np.ndarray  # [run, draw]
    shares: np.ndarray  # [a, b, relation]: its share of the graphs.
    disagreement: float
    errors: np.ndarray  # [a, b]: the largest standard error of a share.


def after_burn_in(runs: Sequence[np.ndarray], pool: Executor) -> Retained:
    """The longer of the `runs` is thinned to the length of the shorter."""
    tails = [run[len(run) // 3 :] for run in runs]
    length = math.ceil(min(map(len, tails)) / BATCHES)
    graphs = np.array([evenly(tail, BATCHES * length) for tail in tails])

    def totals_by_batch(run: np.ndarray) -> list[np.ndarray]:
        return [totals_by_relation(batch, np.ones(length)) for batch in np.split(run, BATCHES)]

    totals = np.array(list(pool.map(totals_by_batch, graphs)))
    shares, errors = totals.mean(axis=(0, 1)) / length, standard_errors(np.concatenate(totals))
    return Retained(graphs, shares, disagreement(*totals.sum(axis=1)), errors)
