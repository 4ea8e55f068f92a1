"""The GFlowNet of one run: it learns from the run's chains, and proposes graphs to them."""

import copy
from collections.abc import Callable, Mapping, Sequence

import numpy as np
import torch

from agfn.density import ScoredGraphs
from agfn.gflownet import devices
from agfn.gflownet.environment import Environment
from agfn.gflownet.learner import REPLAY_SIZE, Learner
from agfn.gflownet.network import Network
from agfn.gflownet.replay import ReplayBuffer
from agfn.mcmc.jumps import Jumps
from agfn.space import relations
from agfn.target import Target

RECENT_PROPOSALS = 2048
"""This many are kept, to estimate the policy's own pair probabilities."""
GRAPHS_FOR_MARGINALS = 2048
GPU_STEPS = 16
"""A GPU is given this many at a time, so that it stops soon after the chains do."""
SLOW = 0.8
"""A pair is among the slowest if its error is this share of the largest."""
_ORDER = "order"


class Guide:
    def __init__(
        self,
        target: Target,
        buffer: ReplayBuffer,
        presence: np.ndarray,
        weights: Mapping[str, np.ndarray],
        device: str,
        rng: np.random.Generator,
    ) -> None:
        """Resume from `weights` if they fit this network, or else from the buffer's marginals."""
        # The matrices are small, and the chains need the other cores.
        torch.set_num_threads(1)
        self.buffer = buffer
        pairs = np.argwhere(np.tri(len(presence), k=-1))
        self._order = weights.get(_ORDER, np.zeros(0)).astype(np.int64)
        if not np.array_equal(np.sort(self._order), np.arange(len(pairs))):
            # The likeliest links come first, since their directions decide which others are needed.
            self._order, weights = np.argsort(-presence[*pairs.T], kind="stable"), {}
        self._environment = Environment.of(pairs[self._order], target.allowed)

        network = Network(self._environment, target.answered, rng)
        if not network.restore(weights):
            graphs = buffer.sample(GRAPHS_FOR_MARGINALS).graphs
            network.match_marginals(self._environment.trajectories(graphs))
        self.policy = network.policy()
        self._cuda = devices.load_cuda(copy.deepcopy(network)) if device == "auto" else None
        first = devices.named(device)
        self.learner = devices.call(first, Learner, network, first)
        self.steps, self.loss, self.acceptance = 0, np.nan, 0.0
        self.contribution = 0.0
        """Its jumps' share of the last round's changes to the slowest pairs."""
        self.proposals = np.zeros((0, 3, len(presence)), np.int64)

    @property
    def on_gpu(self) -> bool:
        return self.learner.device != devices.CPU

    def weights(self) -> dict[str, np.ndarray]:
        return {_ORDER: self._order, **self._call(self.learner.network.weights)}

    def train(self, steps: int, rate_scale: float, chains_busy: Callable[[], bool]) -> None:
        """The CPU takes `steps` steps. A GPU trains for just as long as the chains run."""
        if self._cuda and self._cuda.done() and (to := self._cuda.result()) != self.learner.device:
            self.learner = devices.call(to, Learner, self.learner.network, to)
        graphs, log_densities = self.buffer.sample(REPLAY_SIZE)
        trajectories = self._environment.trajectories(graphs)
        self._call(self.learner.load, trajectories, log_densities, rate_scale)
        self._descend(GPU_STEPS if self.on_gpu else steps)
        while self.on_gpu and chains_busy():
            self._descend(GPU_STEPS)
        self.policy = self._call(self.learner.network.policy)

    def observe(self, visited: ScoredGraphs, records: Sequence[Jumps], errors: np.ndarray) -> None:
        """Take in a round's visits and jumps. `errors[a, b]` is each pair's standard error."""
        self.buffer.add(visited)
        slowest = np.argwhere(np.triu(errors >= SLOW * errors.max(), 1))
        made = sum(record.changes[*slowest.T] for record in records)
        every = [np.count_nonzero(np.diff(relations(visited.graphs, a, b))) for a, b in slowest]
        self.contribution = float(np.mean(made / np.maximum(every, np.maximum(made, 1))))
        self.acceptance = float(np.mean([record.accepted for record in records]))
        newer = [np.concatenate(record.proposals) for record in records]
        self.proposals = np.concatenate([self.proposals, *newer])[-RECENT_PROPOSALS:]

    def _descend(self, steps: int) -> None:
        self.loss = self._call(self.learner.train, steps)
        self.steps += steps

    def _call[T](self, work: Callable[..., T], *args: object) -> T:
        return devices.call(self.learner.device, work, *args)
