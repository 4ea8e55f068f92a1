"""Scouts: short chains from random restarts, which find modes that tempering misses.

A narrow mode has no weight on the hot rungs, however heavy it is on the coldest. A search over
causal orders finds it in milliseconds. A scout's visits are not posterior draws. They only train
the policy, whose jumps then give each mode its true weight.
"""

import numpy as np

from agfn.density import Density
from agfn.mcmc.parallel_tempering import ParallelTempering, Visits
from agfn.mcmc.temperatures import Temperatures, sparsity
from agfn.score.bic import Fitter, starting_graph
from agfn.space import NONE, shares_by_relation
from agfn.target import Target

SWEEPS = 150
"""Enough to turn a DAG's arrows into hidden causes where those fit better."""
ANNEALING = {1: 0.55, 0.6: 0.3, 0.25: 0.15}
"""For each stage: the power of the lowest penalty factor that it uses, and its share of sweeps."""


def scout(target: Target, fitter: Fitter, rng: np.random.Generator, annealing: int = 0) -> Visits:
    """Run one scout, after `annealing` sweeps under a lower edge penalty.

    A mode with many hidden causes is far from any good DAG. A chain reaches it through graphs with
    extra edges, and drops those as the penalty returns to its full size.
    """
    graphs = starting_graph(target.evidence, target.allowed, rng, target.evidence.rows)[None]
    presence, cheapest = 1 - shares_by_relation(graphs)[..., NONE], sparsity(graphs[0]) ** 2
    stages = [(cheapest**power, int(share * annealing)) for power, share in ANNEALING.items()]
    for factor, sweeps in (*stages, (1, SWEEPS)):
        if sweeps:
            rung = Temperatures.at([Density.of(target, penalty=factor)])
            chain = ParallelTempering(rung, graphs, fitter, rng)
            chain.presence = presence
            visits, graphs, presence = chain.advance(sweeps), chain.rungs, chain.presence
    return visits
