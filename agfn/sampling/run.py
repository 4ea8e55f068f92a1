"""One of the independent runs: a ladder of chains for each of its cores, and their policy."""

from collections.abc import Sequence
from concurrent.futures import Executor
from typing import TYPE_CHECKING

import numpy as np

from agfn.density import Density
from agfn.gflownet.replay import ReplayBuffer
from agfn.mcmc.parallel_tempering import ParallelTempering, Visits
from agfn.mcmc.temperatures import Temperatures
from agfn.sampling import pacing
from agfn.sampling.draws import Draws
from agfn.score.bic import Fitter, fit_all, starting_graph
from agfn.space import shares_by_relation
from agfn.target import Target

if TYPE_CHECKING:
    from agfn.sampling.guide import Guide

MOST_KEPT = 24_000
BURN_IN = 0.25
"""The share of the kept graphs that may remember the start."""
RECALLED = 1000
"""So many graphs of an earlier sample tell the replay buffer where the modes are."""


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
            rows = target.tempers[0].rows
            rungs = starting_graph(target.evidence, target.allowed, rng, rows)[None]
        self._temperatures = temperatures = Temperatures.of(target, rungs[0])
        rungs = rungs[np.linspace(0, len(rungs) - 1, len(temperatures.scales)).round().astype(int)]
        self.ladders = [
            ParallelTempering(temperatures, rungs, Fitter.of(target.evidence), own)
            for own in rng.spawn(ladders)
        ]
        self._buffers = [
            ReplayBuffer(Density.of(target, temper.rows), rng.spawn(1)[0])
            for temper in (target.tempers if guided else ())
        ]
        self._shares = np.array([temper.share for temper in target.tempers])
        self.guide: Guide | None = None
        self._kept, self._kept_tempers = rungs[:0], np.zeros(0, np.uint8)
        self.spacing = 1
        self.probabilities = np.zeros(target.allowed.shape)
        """[a, b, relation]: its share of the sample."""

    @property
    def sample(self) -> tuple[np.ndarray, np.ndarray]:
        """The graphs after burn-in, in order, and the temper of each."""
        start = int(BURN_IN * len(self._kept))
        return self._kept[start:], self._kept_tempers[start:]

    def recall(self, earlier: Draws, index: int) -> None:
        """Learn from that run of an earlier sample, and keep its graphs if they still serve."""
        graphs, target = earlier.graphs[index], self._target
        same_answers = np.array_equal(earlier.target.answered, target.answered)
        if same_answers and earlier.target.tempers == target.tempers:
            self._kept, self._kept_tempers = graphs, earlier.tempers[index]
            self.spacing = earlier.spacing
        if self._buffers:
            some = graphs[:: 1 + len(graphs) // RECALLED].copy()
            costs = np.zeros(len(some))
            fit_all(some, Fitter.of(target.evidence), costs)
            for buffer in self._buffers:
                buffer.add(some[None], costs[None], 0)

    def start_policy(self, device: str, weights: dict[str, np.ndarray]) -> None:
        from agfn.sampling.guide import Guide

        presence, rng = self.ladders[0].presence, self._rng.spawn(1)[0]
        self.guide = Guide(self._target, self._buffers, presence, weights, device, rng)
        self.ladders[0].advance(1, self.guide.policy, turns=1)  # To compile the jumps.

    def advance(
        self, sweeps: int, seconds: float, pool: Executor, training: float = 0, pace: float = 1
    ) -> None:
        """One round, whose sweeps take about `seconds`. The policy trains meanwhile, for at least
        `training` times as long, and the chains get the better policy in the next round."""
        if self.guide:
            visits = self._advance_with(self.guide, sweeps, seconds, pool, training, pace)
        else:
            visits = list(pool.map(lambda ladder: ladder.advance(sweeps), self.ladders))
        graphs, costs = _in_order_of_time(visits)
        for buffer, rung in zip(self._buffers, self._temperatures.sampled, strict=False):
            buffer.add(graphs, costs, rung)
        self._keep(graphs)
        self.probabilities = shares_by_relation(self.sample[0])

    def proposed_probabilities(self, guide: "Guide") -> np.ndarray:
        """[a, b, relation]: its share of the policy's own recent graphs."""
        by_temper = [shares_by_relation(each.graphs) for each in guide.proposals]
        return np.average(by_temper, axis=0, weights=self._shares)

    def draw_from_policy(self, guide: "Guide", count: int) -> tuple[np.ndarray, np.ndarray]:
        """Its own graphs, uncorrected, and the temper of each."""
        tempers = self._draw_tempers(count)
        graphs = np.repeat(self.ladders[0].rungs[:1], count, axis=0)
        for temper in np.unique(tempers):
            chosen = tempers == temper
            graphs[chosen] = guide.policy.sample(graphs[chosen], int(temper), self._rng)
        return graphs, tempers

    def _advance_with(
        self,
        guide: "Guide",
        sweeps: int,
        seconds: float,
        pool: Executor,
        training: float,
        pace: float,
    ) -> list[Visits]:
        size = len(self._target.evidence.nodes)
        share = pacing.policy_share(self._shares @ [buffer.coverage for buffer in self._buffers])
        turns = pacing.turns(share * seconds, size, len(self._shares))
        jobs = [pool.submit(each.advance, sweeps, guide.policy, turns) for each in self.ladders]
        # One thread trains for all the ladders, and should not keep them waiting.
        training = max(training, min(1, share * len(self.ladders)))
        steps = pacing.steps(training * seconds, size)
        guide.train(steps, pace, lambda: not all(job.done() for job in jobs))
        visits = [job.result() for job in jobs]
        guide.observe([each.jumps for each in visits if each.jumps])
        return visits

    def _keep(self, graphs: np.ndarray) -> None:
        """Draw from a round's `graphs[rung, visit]`. Thinning is at random, to favour no ladder."""
        visits = self._thin(graphs.shape[1], self.spacing)
        tempers = self._draw_tempers(len(visits))
        drawn = graphs[self._temperatures.sampled[tempers], visits]
        self._kept = np.concatenate([self._kept, drawn])
        self._kept_tempers = np.concatenate([self._kept_tempers, tempers])
        while len(self._kept) > MOST_KEPT:
            half = self._thin(len(self._kept), 2)
            self._kept, self._kept_tempers = self._kept[half], self._kept_tempers[half]
            self.spacing *= 2

    def _thin(self, count: int, spacing: int) -> np.ndarray:
        """One index out of each stretch of `spacing`."""
        starts = np.arange(0, count, spacing)
        return (starts + self._rng.integers(spacing, size=len(starts))).clip(max=count - 1)

    def _draw_tempers(self, count: int) -> np.ndarray:
        return self._rng.choice(len(self._shares), count, p=self._shares).astype(np.uint8)


def _in_order_of_time(visits: Sequence[Visits]) -> tuple[np.ndarray, np.ndarray]:
    """The graphs and costs of all ladders, indexed [rung, visit]."""
    graphs = np.stack([each.graphs for each in visits], axis=2)
    costs = np.stack([each.costs for each in visits], axis=2)
    return graphs.reshape(len(graphs), -1, *graphs.shape[3:]), costs.reshape(len(costs), -1)
