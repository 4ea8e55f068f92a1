"""Exact posteriors over ancestral graphs, and how far a sample is from one."""

from functools import cache
from itertools import combinations

import numpy as np

from agfn.score.evidence import gather
from agfn.space import BACKWARD, CHILDREN, FORWARD, HIDDEN, PARENTS, SPOUSES, shares_by_relation
from agfn.target import Target
from core.knowledge.constraints import Knowledge
from tests.notation import table_with_covariance


def case_target(case: dict) -> Target:
    table = table_with_covariance(case["nodes"], case["covariance"], case["rows"])
    return Target.of(gather(table), Knowledge())


def pair_error(case: dict, graphs: np.ndarray) -> float:
    """The largest error in a pair's probability, against a solved case."""
    found = shares_by_relation(graphs)
    errors = (
        found[tuple(map(case["nodes"].index, exact["pair"]))]
        - [exact[sign] for sign in ("none", "->", "<-", "<->")]
        for exact in case["pairs"]
    )
    return max(np.abs(error).max() for error in errors)


@cache
def every_graph(size: int) -> np.ndarray:
    """All the ancestral graphs, packed, by trying every relation on every pair."""
    pairs = list(combinations(range(size), 2))
    codes = np.arange(4 ** len(pairs))
    graphs = np.zeros((3, size, len(codes)), np.uint8)
    ends = {FORWARD: (CHILDREN, PARENTS), BACKWARD: (PARENTS, CHILDREN), HIDDEN: (SPOUSES, SPOUSES)}
    for place, (a, b) in enumerate(pairs):
        for relation, (at_a, at_b) in ends.items():
            has = (codes >> 2 * place & 3 == relation).astype(np.uint8)
            graphs[at_a, a] |= has << b
            graphs[at_b, b] |= has << a
    ancestors = graphs[PARENTS].copy()
    for via in range(size):
        ancestors |= (ancestors >> via & 1) * ancestors[via]
    itself = (1 << np.arange(size))[:, None]
    ancestral = ~(ancestors & (itself | graphs[SPOUSES])).any(axis=0)
    return np.ascontiguousarray(np.moveaxis(graphs[..., ancestral], -1, 0), np.int64)
