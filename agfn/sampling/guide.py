"""The GFlowNet of one run: it learns from the run's chains, and proposes graphs to them."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import torch

from agfn.gflownet.devices import candidates, fastest
from agfn.gflownet.environment import Environment
from agfn.gflownet.learner import Learner
from agfn.gflownet.network import Network
from agfn.gflownet.replay import ReplayBuffer
from agfn.mcmc.jumps import Jumps
from agfn.target import Target

RECENT_PROPOSALS = 2048
"""They show what the policy itself believes."""
GRAPHS_FOR_MARGINALS = 2048
STEPS_BETWEEN_LOOKS = 25
"""A GPU is given so many at a time, so that it stops soon after the chains do."""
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
        """Go on from earlier `weights`, if they are of this network, or else from the buffer."""
        # The matrices are small, and the chains need the other cores.
        torch.set_num_threads(1)
        self._buffer = buffer
        pairs = np.argwhere(np.tri(len(presence), k=-1))
        self._order = weights.get(_ORDER, np.zeros(0)).astype(np.int64)
        if not np.array_equal(np.sort(self._order), np.arange(len(pairs))):
            # The surest links come first. How they point then tells which of the others are needed.
            self._order, weights = np.argsort(-presence[*pairs.T], kind="stable"), {}
        self._environment = Environment.of(pairs[self._order], target.allowed)

        network = Network(self._environment, target.answered, rng)
        if not network.restore(weights):
            graphs = buffer.sample(GRAPHS_FOR_MARGINALS).graphs
            network.match_marginals(self._environment.trajectories(graphs))
        self.learner = Learner(network, fastest(candidates(device), network))
        self.policy = network.policy()
        self.steps, self.loss, self.acceptance = 0, np.nan, 0.0
        self.proposals = np.zeros((0, 3, len(presence)), np.int64)

    def weights(self) -> dict[str, np.ndarray]:
        state = self.learner.network.state_dict()
        return {_ORDER: self._order, **{key: w.cpu().numpy().copy() for key, w in state.items()}}

    def train(self, steps: int, pace: float, chains_busy: Callable[[], bool]) -> None:
        """Take so many steps. A device other than the CPU then goes on while the chains run."""
        graphs, log_densities = self._buffer.sample(self.learner.lesson_size)
        self.learner.load(self._environment.trajectories(graphs), log_densities, pace)
        self._descend(steps)
        while self.learner.device.type != "cpu" and chains_busy():
            self._descend(STEPS_BETWEEN_LOOKS)
        self.policy = self.learner.network.policy()

    def observe(self, records: Sequence[Jumps]) -> None:
        """Take in what came of the policy's turns on each ladder."""
        self.acceptance = float(np.mean([record.accepted for record in records]))
        newer = [np.concatenate(record.proposals) for record in records]
        self.proposals = np.concatenate([self.proposals, *newer])[-RECENT_PROPOSALS:]

    def _descend(self, steps: int) -> None:
        self.learner.train(steps)
        self.loss = self.learner.finish()
        self.steps += steps
