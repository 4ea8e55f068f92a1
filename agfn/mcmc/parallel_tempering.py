"""Parallel tempering: a Metropolis chain at each temperature, and swaps between neighbours."""

import math
from typing import NamedTuple

import numpy as np

from agfn.density import Density, log_density
from agfn.gflownet.policy import Policy
from agfn.mcmc.jumps import Jumps, jump
from agfn.mcmc.moves import Chain, pick, price, propose, settle
from agfn.mcmc.temperatures import Temperatures
from agfn.score.bic import Fitter
from agfn.space import NONE, all_nodes, copy_graph, shares_by_relation
from core.compiled import kernel

MOVES_A_VARIABLE = 2
"""Of each chain in a sweep, between two rounds of swaps."""
FAVOUR = 30
"""A pair that is always linked is picked so many times more than one that never is."""
PRESENCE_SWEEPS = 200
"""So many of the latest stretch's sweeps are enough to tell where the links are."""


class Visits(NamedTuple):
    """Where the chains stood after each sweep."""

    graphs: np.ndarray
    """[rung, sweep]"""
    costs: np.ndarray
    """[rung, sweep]: the sum over the graph's districts."""
    jumps: Jumps | None


class ParallelTempering:
    def __init__(
        self,
        temperatures: Temperatures,
        rungs: np.ndarray,
        fitter: Fitter,
        rng: np.random.Generator,
    ) -> None:
        self._temperatures, self._fitter, self._rng = temperatures, fitter, rng
        self.rungs = rungs.copy()
        """Each chain's packed graph."""
        self.presence = np.zeros((rungs.shape[-1], rungs.shape[-1]))
        """[a, b]: how often the pair has been linked lately, over all rungs."""

    def advance(self, sweeps: int, policy: Policy | None = None, turns: int = 0) -> Visits:
        """Make so many sweeps, in which the policy has so many turns on the coldest rung."""
        height, _, size = self.rungs.shape
        pairs = np.argwhere(np.tri(size, k=-1))
        pairs = pairs.repeat(1 + (FAVOUR * np.sqrt(self.presence[*pairs.T])).astype(int), axis=0)
        graphs, costs = np.zeros((height, sweeps, 3, size), np.int64), np.zeros((height, sweeps))
        jumps = Jumps.of(policy, self.presence, turns) if policy else None
        chains = _Chains(
            self.rungs, self.rungs.copy(), np.zeros((height, size)), np.zeros(size),
            self._temperatures,
        )  # fmt: skip
        _sweep(chains, pairs, jumps, self._fitter, self._rng, graphs, costs)

        lately = graphs[:, :: 1 + sweeps // PRESENCE_SWEEPS].reshape(-1, 3, size)
        linked = (1 - shares_by_relation(lately)[..., NONE]).clip(min=0)
        self.presence = (self.presence + linked) / 2 if self.presence.any() else linked
        return Visits(graphs, costs, jumps)


class _Chains(NamedTuple):
    graphs: np.ndarray
    trials: np.ndarray
    costs: np.ndarray
    new_costs: np.ndarray
    temperatures: Temperatures


@kernel
def _sweep(
    chains: _Chains,
    pairs: np.ndarray,
    jumps: Jumps | None,
    fitter: Fitter,
    rng: np.random.Generator,
    graphs: np.ndarray,
    costs: np.ndarray,
) -> None:
    height, sweeps, _, size = graphs.shape
    for rung in range(height):
        graph = chains.graphs[rung]
        price(graph, all_nodes(graph), math.inf, chains.costs[rung], fitter)
    for sweep in range(sweeps):
        for rung in range(height):
            chain = _chain(chains, rung)
            for _ in range(MOVES_A_VARIABLE * size):
                a, b = pairs[pick(len(pairs), rng)]
                propose(chain.trial, a, b, rng)
                settle(chain, 0.0, fitter, rng)
        # Alternating even and odd swaps carries a graph along the ladder without doubling back.
        for rung in range(sweep & 1, height - 1, 2):
            _offer_swap(_chain(chains, rung), _chain(chains, rung + 1), rng)
        if jumps is not None:
            turns = len(jumps.accepted)
            for turn in range(turns * sweep // sweeps, turns * (sweep + 1) // sweeps):
                jump(jumps, turn, _chain(chains, 0), fitter, rng)
        for rung in range(height):
            copy_graph(chains.graphs[rung], graphs[rung, sweep])
            costs[rung, sweep] = chains.costs[rung].sum()


@kernel
def _chain(chains: _Chains, rung: int) -> Chain:
    density = Density(chains.temperatures.scales[rung], chains.temperatures.priors[rung])
    return Chain(
        chains.graphs[rung], chains.trials[rung], chains.costs[rung], chains.new_costs, density
    )


@kernel
def _offer_swap(cold: Chain, hot: Chain, rng: np.random.Generator) -> None:
    gain = _gain_in_moving(cold, hot.density) + _gain_in_moving(hot, cold.density)
    if math.log(1 - rng.random()) <= gain:
        for node in range(len(cold.costs)):
            cold.costs[node], hot.costs[node] = hot.costs[node], cold.costs[node]
        copy_graph(hot.trial, cold.graph)
        copy_graph(cold.trial, hot.graph)
        copy_graph(cold.graph, cold.trial)
        copy_graph(hot.graph, hot.trial)


@kernel
def _gain_in_moving(chain: Chain, density: Density) -> float:
    graph, cost = chain.graph, chain.costs.sum()
    return log_density(density, graph, cost) - log_density(chain.density, graph, cost)
