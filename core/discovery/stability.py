"""Bootstrap stability: how often each edge is found again when the rows are resampled."""

from collections import Counter
from collections.abc import Collection

import numpy as np

from core.discovery.learning import moments_of, under_formulas, with_copies
from core.features import Moments
from core.graph import Edge, Graph
from core.graph.equivalence import cpdag
from core.knowledge.constraints import Knowledge
from core.knowledge.orientation import orient
from core.progress import Progress, silent
from core.tables import Table
from core.threads import side_by_side, single_threaded

RESAMPLES, RESAMPLES_IF_LARGE = 100, 30
LARGE_VARIABLES, LARGE_ROWS = 30, 100_000
EFFORT = 0.04
"""The share of a full search that each resample gets."""


def stability(
    table: Table,
    knowledge: Knowledge,
    seed: int = 0,
    progress: Progress = silent,
    spare: Collection[str] = (),
    moments: Moments | None = None,
) -> dict[Edge, float]:
    """For each edge ever found by the default search, the share of resamples that have it.

    `moments` are those that the graph was learned from, if they are at hand.
    """
    from core.discovery.search import best_dag, constraints_of

    moments = moments or moments_of(table, knowledge, spare)
    moments, with_formulas = under_formulas(table, moments, knowledge, spare)
    resample, constraints = moments.resampler(table), constraints_of(moments, with_formulas)
    is_large = len(moments.names) > LARGE_VARIABLES or moments.rows > LARGE_ROWS
    resamples = RESAMPLES_IF_LARGE if is_large else RESAMPLES

    def once(rng: np.random.Generator) -> Graph:
        dag = best_dag(resample(rng), constraints, rng, EFFORT).graph(moments.names)
        return orient(cpdag(with_copies(dag, moments, knowledge, spare)), knowledge).graph

    counts: Counter[Edge] = Counter()
    rngs = np.random.default_rng(seed).spawn(resamples)
    with single_threaded():
        for done, graph in enumerate(side_by_side(once, rngs)):
            counts.update(graph.edges)
            progress("Checking how stable each edge is", done / resamples)
    return {edge: count / resamples for edge, count in counts.items()}
