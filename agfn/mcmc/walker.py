"""Running Metropolis chains: sweeps of local moves, darts and the policy's jumps.

Work is counted in rough estimates of its seconds on one core, and never by a clock, so that a seed
fixes the result.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from agfn.density import Density, ScoredGraphs
from agfn.mcmc.darts import throw
from agfn.mcmc.jumps import Jumps, jump
from agfn.mcmc.moves import Chain, accept_or_reject, fill_costs, pick, propose
from agfn.mcmc.quiver import ACCEPTED, MATCHED, THROWN, Quiver, Volley
from agfn.score.bic import Fitter
from agfn.score.evidence import Evidence
from agfn.space import HIDDEN, RELATIONS, all_nodes, copy_graph
from core.compiled import kernel

MOVES_A_VARIABLE, THROWS_A_VARIABLE = 6, 30
"""In a sweep, after which the graph is recorded."""
MOVE, THROW = 1.1e-7, 1e-8
"""Seconds for a tested move, apart from its fits, and for a dart that does not match."""
CALL = 2.5e-4
"""Seconds to set a chain going."""
SLOWEST_RELAXING = 8
"""Times as long as its moves would take without fits."""
LINK_WEIGHT = 30
"""A move picks a pair with weight 1 + this · √(how often the pair has been linked)."""


class Moves(NamedTuple):
    """Where local moves are made."""

    pairs: np.ndarray  # [ticket, end]: each pair as many times as its weight.
    hidden: float
    """The share of moves that may add or remove a hidden cause."""

    @classmethod
    def of(cls, presence: np.ndarray, hidden: float, focus: np.ndarray | float = 1) -> Self:
        """`presence[a, b]` is how often the pair has been linked. `focus` multiplies its weight."""
        pairs = np.argwhere(np.tri(len(presence), k=-1))
        weights = (focus * (1 + LINK_WEIGHT * np.sqrt(presence)))[*pairs.T]
        return cls(pairs.repeat(np.rint(weights).astype(int), axis=0), hidden)


class Walker:
    """One thread's means of running chains."""

    def __init__(self, evidence: Evidence, rng: np.random.Generator) -> None:
        self.fitter, self.rng = Fitter.of(evidence), rng
        self._no_darts = Quiver().volley(rng)

    @property
    def spent(self) -> float:
        return float(self.fitter.spent[0])

    def walk(
        self,
        start: np.ndarray,
        density: Density,
        moves: Moves,
        seconds: float,
        volley: Volley | None = None,
        jumps: Jumps | None = None,
    ) -> ScoredGraphs:
        """One chain's graph after each sweep."""
        most = math.ceil(seconds / (MOVE * MOVES_A_VARIABLE * start.shape[-1]))
        visits, costs = np.empty((most, *start.shape), np.int64), np.empty(most)
        count = _sweep(
            start[None].copy(), self._chain(start, density), moves, volley or self._no_darts, jumps,
            seconds, self.fitter, self.rng, visits, costs,
        )  # fmt: skip
        return ScoredGraphs(visits[:count], density.logs(visits[:count], costs[:count]))

    def relax(self, starts: np.ndarray, density: Density, moves: Moves, sweeps: int) -> np.ndarray:
        """Where a chain from each graph ends. It stops early if its fits are slow."""
        graphs, size = starts.copy(), starts.shape[-1]
        self.fitter.spent[0] += CALL
        seconds = SLOWEST_RELAXING * sweeps * MOVE * MOVES_A_VARIABLE * size
        _sweep(
            graphs, self._chain(graphs[0], density), moves, self._no_darts, None, seconds,
            self.fitter, self.rng, np.empty((sweeps, 3, size), np.int64), np.empty(sweeps),
        )  # fmt: skip
        return graphs

    def _chain(self, like: np.ndarray, density: Density) -> Chain:
        costs = np.zeros(like.shape[-1])
        return Chain(like.copy(), like.copy(), costs, costs.copy(), density)


@kernel
def _sweep(
    graphs: np.ndarray,
    chain: Chain,
    moves: Moves,
    volley: Volley,
    jumps: Jumps | None,
    seconds: float,
    fitter: Fitter,
    rng: np.random.Generator,
    visits: np.ndarray,
    costs: np.ndarray,
) -> int:
    """Move each graph on, until its time is up or `visits` is full. Returns how many it holds."""
    darts, schedule, record = volley
    local = MOVES_A_VARIABLE * graphs.shape[2]
    throws = min(THROWS_A_VARIABLE * graphs.shape[2], len(schedule))
    place = turn = sweep = dart = 0
    for k in range(len(graphs)):
        copy_graph(graphs[k], chain.graph)
        copy_graph(graphs[k], chain.trial)
        sweep, began = 0, fitter.spent[0]
        fill_costs(chain.graph, all_nodes(chain.graph), math.inf, chain.costs, fitter)
        while sweep < len(visits) and (not sweep or fitter.spent[0] < began + seconds):
            tests = local
            for step in range(local + throws):
                if step < local:
                    pair = pick(len(moves.pairs), rng)
                    kinds = RELATIONS if rng.random() < moves.hidden else HIDDEN
                    a, b = moves.pairs[pair, 0], moves.pairs[pair, 1]
                    touched = propose(chain.trial, a, b, kinds, rng)
                else:
                    place = place + 1 if place + 1 < len(schedule) else 0
                    dart = schedule[place]
                    record[dart, THROWN] += 1
                    touched = throw(darts, dart, chain.trial)
                if touched:
                    accepted = accept_or_reject(chain, touched, 0.0, fitter, rng)
                    if step >= local:
                        tests += 2
                        record[dart, MATCHED] += 1
                        record[dart, ACCEPTED] += accepted
            fitter.spent[0] += MOVE * tests + THROW * throws
            if jumps is not None:
                while turn < len(jumps.accepted) * min(1, (fitter.spent[0] - began) / seconds):
                    jump(jumps, turn, chain, fitter, rng)
                    turn += 1
            copy_graph(chain.graph, visits[sweep])
            costs[sweep] = 0
            for node in range(len(chain.costs)):
                costs[sweep] += chain.costs[node]
            sweep += 1
        copy_graph(chain.graph, graphs[k])
    return sweep
