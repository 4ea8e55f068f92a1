"""Scouts: short searches for the modes that no chain would walk to.

What they find is no posterior draw. Darts are cut from it, and those give each mode its weight.
"""

import math

import numpy as np

from agfn.density import Density, ScoredGraphs
from agfn.mcmc.atlas import Atlas
from agfn.mcmc.walker import Moves, Walker
from agfn.score.bic import fit_all, starting_graph
from agfn.space import HIDDEN, edge_counts
from agfn.target import Target

SEARCH_AN_EDGE = 2.2e-4
"""Seconds for a search over causal orders."""
SETTLING_SWEEPS = 30
STAGES = 8
FEWEST_SWEEPS, MOST_SWEEPS = 2, 50
"""In each stage of annealing. Short scouts suit many easy parts, and long ones a hard one."""
LEAST_WORK = 400
"""Sweeps times variables, in a stage. Short scouts go in a party, to be worth the call."""
HEAT = 1, 4
CHEAPER_EDGES = 0, 1.5
"""A scout begins with the log of the likelihood's weight lowered by a number in the first range,
so that edges can leave. That of the penalty is lower by one in the second, so that others enter."""
CHEAP_HIDDEN_CAUSES = 0.3
"""The share of scouts for which hidden causes get cheaper too. Their fits are slow."""
QUENCHING_SWEEPS, QUENCHING_POWER = 2, 4


def searched(target: Target, moves: Moves, walker: Walker) -> np.ndarray:
    """From a fresh search over causal orders, which knows nothing of hidden causes or answers."""
    graph = starting_graph(target.evidence, target.allowed, walker.rng, target.evidence.rows)
    walker.fitter.spent[0] += SEARCH_AN_EDGE * max(edge_counts(graph), graph.shape[-1])
    return walker.relax(graph[None], Density.of(target), moves, SETTLING_SWEEPS)[0]


def annealed(atlas: Atlas, target: Target, moves: Moves, walker: Walker) -> np.ndarray:
    """From heating some known peaks, and cooling them slowly."""
    rng, plain = walker.rng, Density.of(target)
    heat = rng.uniform(*HEAT)
    discount, dear = heat + rng.uniform(*CHEAPER_EDGES), rng.random() > CHEAP_HIDDEN_CAUSES
    sweeps = round(FEWEST_SWEEPS * (MOST_SWEEPS / FEWEST_SWEEPS) ** rng.random())
    graphs = atlas.bases(math.ceil(LEAST_WORK / (sweeps * len(target.allowed))), rng)
    for left in np.linspace(1, 0, STAGES):
        density = Density.of(target, math.exp(-left * heat), math.exp(-left * discount))
        if dear:
            density.prior[..., HIDDEN] = plain.prior[..., HIDDEN]
        graphs = walker.relax(graphs, density, moves, sweeps)
    return graphs


def quenched(graphs: np.ndarray, density: Density, moves: Moves, walker: Walker) -> ScoredGraphs:
    """Each near the top of its mode, so that two differ in their modes and not in stray edges."""
    peaks = walker.relax(graphs, density.sharpened(QUENCHING_POWER), moves, QUENCHING_SWEEPS)
    return scored(peaks, density, walker)


def scored(graphs: np.ndarray, density: Density, walker: Walker) -> ScoredGraphs:
    graphs, costs = np.ascontiguousarray(graphs), np.zeros(len(graphs))
    fit_all(graphs, walker.fitter, costs)
    return ScoredGraphs(graphs, density.logs(graphs, costs))
