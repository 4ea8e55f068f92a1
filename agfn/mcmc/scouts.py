"""Scouts: short chains from fresh starts, which find the modes that no ladder may ever reach.

A narrow mode has no weight on the hot rungs, so tempering does not lead to it, whatever it weighs
on the coldest. A search over causal orders finds it in milliseconds. What a scout visits is no
sample, and only teaches the policy, whose jumps then give each mode its true weight.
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
"""The powers of the cheapest edge price that a scout goes through, and their shares of its time."""


def scout(target: Target, fitter: Fitter, rng: np.random.Generator, annealing: int = 0) -> Visits:
    """It first spends so many sweeps under cheaper edges.

    A mode with many hidden causes is far from any good DAG. With edges to spare, a chain gets
    there without ever fitting badly, and sheds them as their price comes back.
    """
    graphs = starting_graph(target.evidence, target.allowed, rng, target.evidence.rows)[None]
    presence, cheapest = 1 - shares_by_relation(graphs)[..., NONE], sparsity(graphs[0]) ** 2
    stages = [(cheapest**power, int(share * annealing)) for power, share in ANNEALING.items()]
    for price, sweeps in (*stages, (1, SWEEPS)):
        if sweeps:
            rung = Temperatures.at([Density.of(target, penalty=price)])
            chain = ParallelTempering(rung, graphs, fitter, rng)
            chain.presence = presence
            visits, graphs, presence = chain.advance(sweeps), chain.rungs, chain.presence
    return visits
