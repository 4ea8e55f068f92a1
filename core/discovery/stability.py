"""How often each edge survives resampling the rows, and which doubts bear on a query."""

import os
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from core.design import Moments, correlation
from core.design.covariance import fit_normal
from core.design.moments import design
from core.discovery.learning import require_learnable, search
from core.graph import Edge, Graph
from core.graph.equivalence import cpdag
from core.knowledge.constraints import Knowledge
from core.knowledge.orientation import orient
from core.progress import Progress, silent
from core.tables import Table


def stability(
    table: Table, knowledge: Knowledge, seed: int = 0, progress: Progress = silent
) -> dict[Edge, float]:
    """For each edge ever found by the default search, the share of resamples that have it."""
    require_learnable(table)
    data, features = Moments.of(table), design(table.used, ())[1]
    whole = fit_normal(features)
    resamples = 100 if len(data.names) <= 30 and data.rows <= 100_000 else 30

    def once(rng: np.random.Generator) -> Graph:
        # Smooth weights never drop a row, so a rare category can't vanish from a resample.
        fit = fit_normal(features, rng.exponential(size=data.rows), whole)
        moments = replace(data, correlation=correlation(fit.covariance))
        return orient(cpdag(search(table, moments, knowledge, rng, 3)), knowledge).graph

    counts: Counter[Edge] = Counter()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for done, graph in enumerate(pool.map(once, np.random.default_rng(seed).spawn(resamples))):
            counts.update(graph.edges)
            progress("Checking how stable each edge is", done / resamples)
    return {edge: count / resamples for edge, count in counts.items()}
