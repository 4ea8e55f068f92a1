"""Parallel tempering: a ladder with a Metropolis chain on each rung, and swaps between rungs.

Rungs i and j swap graphs with chance min(1, p_i(G_j) p_j(G_i) / (p_i(G_i) p_j(G_j))). Rung 0, the
coldest, samples the target.
"""

import math
from typing import NamedTuple

import numpy as np

from agfn.density import Density, log_density
from agfn.gflownet.policy import Policy
from agfn.mcmc.jumps import Jumps, jump
from agfn.mcmc.moves import Chain, accept_or_reject, fill_costs, pick, propose
from agfn.mcmc.temperatures import Temperatures
from agfn.score.bic import Fitter
from agfn.space import NONE, all_nodes, copy_graph, shares_by_relation
from core.compiled import kernel

MOVES_A_VARIABLE = 2
"""Of each chain in a sweep, between two rounds of swaps."""
LINK_WEIGHT = 30
"""A move picks a pair with weight 1 + this · √(how often the pair has been linked)."""
PRESENCE_SWEEPS = 200
"""About this many sweeps of each `advance` are read to tell how often each pair is linked."""


class Visits(NamedTuple):
    """The chains' graphs after each sweep."""

    graphs: np.ndarray  # [rung, sweep]
    costs: np.ndarray  # [rung, sweep]: the sum over the graph's districts.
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
        """Run the sweeps, with the policy's turns on the coldest rung spread among them."""
        height, _, size = self.rungs.shape
        pairs = np.argwhere(np.tri(size, k=-1))
        pairs = pairs.repeat(
            1 + (LINK_WEIGHT * np.sqrt(self.presence[*pairs.T])).astype(int), axis=0
        )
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
        fill_costs(graph, all_nodes(graph), math.inf, chains.costs[rung], fitter)
    for sweep in range(sweeps):
        for rung in range(height):
            chain = _chain(chains, rung)
            for _ in range(MOVES_A_VARIABLE * size):
                a, b = pairs[pick(len(pairs), rng)]
                propose(chain.trial, a, b, rng)
                accept_or_reject(chain, 0.0, fitter, rng)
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
