"""Scouts: short searches for the modes that no chain would walk to.

What they find is no posterior draw. Darts are cut from it, and those give each mode its weight.
"""

import math

import numpy as np

from agfn.density import Density, ScoredGraphs
from agfn.mcmc.atlas import Atlas
from agfn.mcmc.reordering import reordered
from agfn.mcmc.walker import Moves, Walker
from agfn.score.bic import fit_all
from agfn.space import HIDDEN, RELATIONS, edge_counts
from agfn.target import Target

SLIDES, FRESH_SLIDES = (1, 16), 8
"""For each variable."""
LEAST_SLIDES = 100
"""In a call. Short scouts go in a party, to be worth it."""
HOTTEST_ORDER = 12
"""Nats."""
SETTLING_SWEEPS = 8

STAGES = 8
SWEEPS = 2, 30
"""In each stage of annealing. Short scouts suit many easy parts, and long ones a hard one."""
LEAST_WORK = 400
"""Sweeps times variables, in a call."""
HEAT, DISCOUNT, SPARSITY_POWER = (0, 3.5), (0, 1.5), (2, 4)
"""Each scout draws its own from these ranges, since no one setting suits all tables."""

QUENCHING_SWEEPS, QUENCHING_POWER = 2, 4


def afresh(atlas: Atlas, target: Target, moves: Moves, walker: Walker) -> np.ndarray:
    """By order, from no graph at all."""
    size = len(target.allowed)
    party = np.zeros((math.ceil(LEAST_SLIDES / (size * FRESH_SLIDES)), 3, size), np.int64)
    return _slid(party, size * FRESH_SLIDES, target, moves, walker)


def by_order(atlas: Atlas, target: Target, moves: Moves, walker: Walker) -> np.ndarray:
    """From known peaks."""
    slides = round(len(target.allowed) * _log_uniform(SLIDES, walker.rng))
    party = atlas.bases(math.ceil(LEAST_SLIDES / slides), walker.rng)
    return _slid(party, slides, target, moves, walker)


def by_edges(atlas: Atlas, target: Target, moves: Moves, walker: Walker) -> np.ndarray:
    """From known peaks, heated so that arrows can leave, and with arrows cheap so others enter."""
    heat = walker.rng.uniform(*HEAT)
    discounts = (heat + walker.rng.uniform(*DISCOUNT)) * (np.arange(RELATIONS) != HIDDEN)
    return _cooled(atlas, heat, discounts, target, moves, walker)


def by_hidden_causes(atlas: Atlas, target: Target, moves: Moves, walker: Walker) -> np.ndarray:
    """From known peaks, through graphs with extra edges, which lead to many hidden causes.

    The sparser the peaks, the less edges are cheapened, or stray ones would make the fits slow.
    """
    pairs = math.comb(len(target.allowed), 2)
    sparsity = 1 - edge_counts(atlas.scouted.graphs[0]) / (pairs + 1)
    heat = -walker.rng.uniform(*SPARSITY_POWER) * math.log(sparsity)
    return _cooled(atlas, heat, heat, target, moves._replace(hidden=1.0), walker)


SHARES = {afresh: 0.15, by_order: 0.4, by_edges: 0.2, by_hidden_causes: 0.25}
"""Of the scouts' time."""


def quenched(graphs: np.ndarray, density: Density, moves: Moves, walker: Walker) -> ScoredGraphs:
    """Each near the top of its mode, so that two differ in their modes and not in stray edges."""
    peaks = walker.relax(graphs, density.sharpened(QUENCHING_POWER), moves, QUENCHING_SWEEPS)
    return scored(peaks, density, walker)


def scored(graphs: np.ndarray, density: Density, walker: Walker) -> ScoredGraphs:
    graphs, costs = np.ascontiguousarray(graphs), np.zeros(len(graphs))
    fit_all(graphs, walker.fitter, costs)
    return ScoredGraphs(graphs, density.logs(graphs, costs))


def _slid(
    graphs: np.ndarray, slides: int, target: Target, moves: Moves, walker: Walker
) -> np.ndarray:
    """Annealed over causal orders. Hidden causes then enter while the graphs settle."""
    rng, density = walker.rng, Density.of(target)
    temperatures = np.linspace(rng.uniform(0, HOTTEST_ORDER), 0, slides)
    graphs = reordered(graphs, density, temperatures, walker.fitter, rng)
    return walker.relax(graphs, density, moves, SETTLING_SWEEPS)


def _cooled(
    atlas: Atlas,
    heat: float,
    discounts: np.ndarray | float,
    target: Target,
    moves: Moves,
    walker: Walker,
) -> np.ndarray:
    """At first the likelihood weighs exp(−heat), and each relation's penalty exp(−its discount)."""
    sweeps = round(_log_uniform(SWEEPS, walker.rng))
    graphs = atlas.bases(math.ceil(LEAST_WORK / (sweeps * len(target.allowed))), walker.rng)
    for left in np.linspace(1, 0, STAGES):
        density = Density.of(target, math.exp(-left * heat), np.exp(-left * discounts))
        graphs = walker.relax(graphs, density, moves, sweeps)
    return graphs


def _log_uniform(bounds: tuple[float, float], rng: np.random.Generator) -> float:
    return math.exp(rng.uniform(*np.log(bounds)))
