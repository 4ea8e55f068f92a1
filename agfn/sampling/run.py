"""One of the independent runs: a ladder of chains for each of its cores, and their policy."""

from collections.abc import Sequence
from concurrent.futures import Executor
from typing import TYPE_CHECKING

import numpy as np

from agfn.density import Density
from agfn.gflownet.replay import ReplayBuffer
from agfn.mcmc.parallel_tempering import ParallelTempering, Visits
from agfn.mcmc.scouts import scout
from agfn.mcmc.temperatures import Temperatures
from agfn.sampling import pacing
from agfn.sampling.draws import Draws
from agfn.score.bic import Fitter, fit_all, starting_graph
from agfn.target import Target

if TYPE_CHECKING:
    from agfn.sampling.guide import Guide

MOST_KEPT = 24_000
RECALLED = 1000
"""About this many graphs of an earlier sample seed the replay buffer."""


class Run:
    def __init__(
        self,
        target: Target,
        ladders: int,
        rng: np.random.Generator,
        rungs: np.ndarray | None = None,
        *,
        guided: bool,
    ) -> None:
        """Continue from the graphs of earlier `rungs`, or else start at a well-fitting DAG."""
        self._target, self._rng = target, rng
        if rungs is None:
            evidence = target.evidence
            rungs = starting_graph(evidence, target.allowed, rng, evidence.rows)[None]
        temperatures = Temperatures.of(target, rungs[0])
        rungs = rungs[np.linspace(0, len(rungs) - 1, len(temperatures.scales)).round().astype(int)]
        self.ladders = [
            ParallelTempering(temperatures, rungs, Fitter.of(target.evidence), own)
            for own in rng.spawn(ladders)
        ]
        self._buffer = ReplayBuffer(Density.of(target), rng.spawn(1)[0]) if guided else None
        self._fitter = Fitter.of(target.evidence)
        self.guide: Guide | None = None
        self.kept = rungs[:0]
        """The coldest chains' graphs in order of time, one in every `spacing`."""
        self.spacing = 1

    def recall(self, earlier: Draws, index: int) -> None:
        """Seed the buffer from that earlier run, and keep its draws if the answers are the same."""
        graphs, target = earlier.graphs[index], self._target
        if np.array_equal(earlier.target.answered, target.answered):
            self.kept, self.spacing = graphs, earlier.spacing
        if self._buffer:
            some = graphs[:: 1 + len(graphs) // RECALLED].copy()
            costs = np.zeros(len(some))
            fit_all(some, self._fitter, costs)
            self._buffer.add(some[None], costs[None])

    def start_policy(self, device: str, weights: dict[str, np.ndarray]) -> None:
        """Load torch and build the policy, if the run is guided."""
        if self._buffer:
            from agfn.sampling.guide import Guide

            presence, rng = self.ladders[0].presence, self._rng.spawn(1)[0]
            self.guide = Guide(self._target, self._buffer, presence, weights, device, rng)
            self.ladders[0].advance(1, self.guide.policy, turns=1)  # To compile the jumps.

    def advance(self, work: pacing.Round, pool: Executor) -> None:
        """One round. The policy trains while the chains run with the last round's copy of it."""
        policy = self.guide.policy if self.guide else None
        jobs = [pool.submit(each.advance, work.sweeps, policy, work.turns) for each in self.ladders]
        if self._buffer and self.guide and work.scouts:
            found = [scout(self._target, self._fitter, self._rng, each) for each in work.scouts]
            self._buffer.add_candidates(*_in_order_of_time(found))
        if self.guide:
            self.guide.train(
                work.steps, work.rate_scale, lambda: not all(job.done() for job in jobs)
            )
        visits = [job.result() for job in jobs]
        if self.guide:
            self.guide.observe([each.jumps for each in visits if each.jumps])
        graphs, costs = _in_order_of_time(visits)
        if self._buffer:
            self._buffer.add(graphs, costs)
        self._keep(graphs[0])

    def _keep(self, graphs: np.ndarray) -> None:
        self.kept = np.concatenate([self.kept, self._thinned(graphs, self.spacing)])
        while len(self.kept) > MOST_KEPT:
            self.kept, self.spacing = self._thinned(self.kept, 2), 2 * self.spacing

    def _thinned(self, graphs: np.ndarray, spacing: int) -> np.ndarray:
        """One out of each stretch of `spacing`. It is picked at random, to favour no ladder."""
        starts = np.arange(0, len(graphs), spacing)
        picks = starts + self._rng.integers(spacing, size=len(starts))
        return graphs[picks.clip(max=len(graphs) - 1)]


def _in_order_of_time(visits: Sequence[Visits]) -> tuple[np.ndarray, np.ndarray]:
    """The graphs and costs of all ladders, indexed [rung, visit]."""
    graphs = np.stack([each.graphs for each in visits], axis=2)
    costs = np.stack([each.costs for each in visits], axis=2)
    return graphs.reshape(len(graphs), -1, *graphs.shape[3:]), costs.reshape(len(costs), -1)
