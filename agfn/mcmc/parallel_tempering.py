"""One run of tempered Metropolis chains. The coldest rung samples the target.

Hotter rungs weigh the likelihood less, so that edges can leave, and the edge penalty less, so that
the extra edges that bridge two modes can come. The sparser the graph, the more of the penalty is
kept, since stray edges have more room to crowd it and make it slow to fit.
"""

import math

import numpy as np

from agfn.bits import count
from agfn.mcmc.moves import pick, price, propose, settle
from agfn.score.bic import Fitter, edge_penalty, starting_graph
from agfn.space import adjacent, edge_counts, tally
from agfn.target import Target
from core.compiled import kernel
from core.knowledge.answers import Relation

MOST_KEPT = 24_000


class ParallelTempering:
    def __init__(self, target: Target, rng: np.random.Generator, rungs: np.ndarray | None) -> None:
        """Continue from the graphs of earlier `rungs`, or start each at a well-fitting DAG."""
        evidence, size = target.evidence, len(target.evidence.nodes)
        self._rng = rng
        self._fitter = Fitter.of(evidence)
        penalty = edge_penalty(evidence.rows, size)
        self._prior = np.where(target.allowed, target.answered, -np.inf)
        self._penalty = penalty / target.temperature

        coldest = evidence.rows / target.temperature
        # The hottest rung sees the data as if it had about 50 rows, or a twentieth of them.
        span = min(3, max(1.5, math.log(coldest / 25)))
        if rungs is None:
            start = starting_graph(evidence, target.allowed, rng, evidence.rows)
            height = max(4, round(0.8 * span * math.sqrt(size)))
            rungs = np.repeat(start[None], height, axis=0)
        self._log_scales = math.log(coldest) - np.linspace(0, span, len(rungs))
        self._pairs = self._all_pairs = np.argwhere(np.tri(size, k=-1))
        self._floor = self._penalty * (1 - edge_counts(rungs[:1])[0] / len(self._pairs))
        self.rungs = rungs.copy()
        self.kept = rungs[:0].copy()
        """The coldest rung's graph after every `spacing` sweeps."""
        self.spacing = 2

    @property
    def moves_per_sweep(self) -> int:
        return 2 * self.rungs.shape[0] * self.rungs.shape[2]

    @property
    def sample(self) -> np.ndarray:
        """The kept graphs, less the first quarter, which may remember the start."""
        return self.kept[len(self.kept) // 4 :]

    def advance(self, moves: int) -> None:
        """Make about so many moves, and then tune the ladder by what they showed."""
        height, _, size = self.rungs.shape
        draws = max(1, moves // (self.moves_per_sweep * self.spacing))
        drawn = np.zeros((draws, 3, size), np.int64)
        refusals, seen = np.zeros(height - 1), np.zeros((size, size, len(Relation)))
        heat = np.exp(0.7 * (self._log_scales - self._log_scales[0]))
        penalties = np.maximum(self._penalty * heat, self._floor)
        _sweep(
            self.rungs,
            self.rungs.copy(),
            np.zeros((height + 1, size)),
            np.exp(self._log_scales),
            penalties,
            self._prior,
            self._pairs,
            self._fitter,
            self._rng,
            self.spacing,
            drawn,
            refusals,
            seen,
            np.full(height, 1 / (height * draws)),
        )
        self.kept = np.concatenate([self.kept, drawn])
        if len(self.kept) > MOST_KEPT:
            self.kept, self.spacing = self.kept[::2].copy(), 2 * self.spacing

        # Propose most where some rung has seen an edge, and space the rungs to swap equally often.
        presence = seen.sum(axis=-1)[tuple(self._all_pairs.T)]
        self._pairs = self._all_pairs.repeat(1 + (30 * np.sqrt(presence)).astype(int), axis=0)
        barrier = np.cumsum([0, *(2 * refusals / (draws * self.spacing) + 0.02)])
        even = np.interp(np.linspace(0, barrier[-1], height), barrier, self._log_scales)
        self._log_scales += (even - self._log_scales) / 2


@kernel
def _sweep(
    rungs: np.ndarray,
    trials: np.ndarray,
    costs: np.ndarray,
    scales: np.ndarray,
    penalties: np.ndarray,
    prior: np.ndarray,
    pairs: np.ndarray,
    fitter: Fitter,
    rng: np.random.Generator,
    spacing: int,
    drawn: np.ndarray,
    refusals: np.ndarray,
    seen: np.ndarray,
    shares: np.ndarray,
) -> None:
    height, _, size = rungs.shape
    for k in range(height):
        price(rungs[k], (2 << size - 1) - 1, math.inf, costs[k], fitter)
    for sweep in range(len(drawn) * spacing):
        for k in range(height):
            for _ in range(2 * size):
                a, b = pairs[pick(len(pairs), rng)]
                propose(trials[k], a, b, rng)
                settle(
                    rungs[k],
                    trials[k],
                    costs[k],
                    costs[height],
                    scales[k],
                    penalties[k],
                    prior,
                    fitter,
                    rng,
                )
        # Alternating even and odd swaps carries a graph along the ladder without doubling back.
        for k in range(sweep & 1, height - 1, 2):
            gap = (scales[k] - scales[k + 1]) * (costs[k].sum() - costs[k + 1].sum())
            for node in range(size):
                more = count(adjacent(rungs[k], node)) - count(adjacent(rungs[k + 1], node))
                gap += (penalties[k] - penalties[k + 1]) * more / 2
            chance = math.exp(min(0.0, gap))
            refusals[k] += 1 - chance
            if rng.random() < chance:
                for node in range(size):
                    costs[k, node], costs[k + 1, node] = costs[k + 1, node], costs[k, node]
                    for row in range(3):
                        rungs[k, row, node] = trials[k + 1, row, node]
                        rungs[k + 1, row, node] = trials[k, row, node]
                _copy(rungs[k], trials[k])
                _copy(rungs[k + 1], trials[k + 1])
        if sweep % spacing == spacing - 1:
            _copy(rungs[0], drawn[sweep // spacing])
            tally(rungs, shares, seen)


@kernel
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    for row in range(3):
        for node in range(source.shape[1]):
            target[row, node] = source[row, node]
