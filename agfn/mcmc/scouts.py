"""Scouts: short chains from fresh starts, which find the modes that no ladder may ever reach.

A narrow mode has no weight on the hot rungs, so tempering does not lead to it, whatever it weighs
on the coldest. A search over causal orders finds it in milliseconds. What a scout visits is no
sample, and only teaches the policy, whose jumps then give each mode its true weight.
"""

import numpy as np

from agfn.mcmc.parallel_tempering import ParallelTempering, Visits
from agfn.mcmc.temperatures import Temperatures
from agfn.score.bic import Fitter, starting_graph
from agfn.space import NONE, shares_by_relation
from agfn.target import Target

SWEEPS = 150
"""Enough to turn a DAG's arrows into hidden causes where those fit better."""


def scout(target: Target, fitter: Fitter, rng: np.random.Generator) -> Visits:
    start = starting_graph(target.evidence, target.allowed, rng, target.evidence.rows)[None]
    coldest = Temperatures(*(part[:1] for part in Temperatures.of(target, start[0])))
    chain = ParallelTempering(coldest, start, fitter, rng)
    chain.presence = 1 - shares_by_relation(start)[..., NONE]
    return chain.advance(SWEEPS)
