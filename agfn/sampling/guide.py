"""The GFlowNet of one run: it learns from the run's chains, and proposes graphs to them."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import torch

from agfn.gflownet.devices import candidates, fastest
from agfn.gflownet.environment import Environment
from agfn.gflownet.learner import Learner
from agfn.gflownet.network import Network
from agfn.gflownet.replay import ReplayBuffer, Scored
from agfn.mcmc.jumps import Jumps
from agfn.target import Target

RECENT_PROPOSALS = 2048
"""At each temper. They are trained on, and they show what the policy itself believes."""
STEPS_BETWEEN_LOOKS = 25
"""A GPU is given so many at a time, so that it stops soon after the chains do."""
_ORDER = "order"


class Guide:
    def __init__(
        self,
        target: Target,
        buffers: Sequence[ReplayBuffer],
        presence: np.ndarray,
        weights: Mapping[str, np.ndarray],
        device: str,
        rng: np.random.Generator,
    ) -> None:
        """Go on from earlier `weights`, if they are of this network, or else from the buffers."""
        # The matrices are small, and the chains need the other cores.
        torch.set_num_threads(1)
        self._buffers, self._rng = buffers, rng
        pairs = np.argwhere(np.tri(len(presence), k=-1))
        self._order = weights.get(_ORDER, np.zeros(0)).astype(np.int64)
        if not np.array_equal(np.sort(self._order), np.arange(len(pairs))):
            # The surest links come first. How they point then tells which of the others are needed.
            self._order, weights = np.argsort(-presence[*pairs.T], kind="stable"), {}
        self._environment = Environment.of(pairs[self._order], target.allowed)

        # Until the policy has proposed anything, replayed graphs stand in for its own.
        self.proposals = [buffer.sample(RECENT_PROPOSALS) for buffer in buffers]
        self._has_proposed = False
        network = Network(self._environment, target.answered, len(buffers), rng)
        if not network.restore(weights):
            graphs = np.array([each.graphs for each in self.proposals])
            network.match_marginals(self._environment.trajectories(graphs))
        self.learner = Learner(network, fastest(candidates(device), network))
        self.policy = network.policy()
        self.steps, self.loss, self.acceptance = 0, np.nan, 0.0

    def weights(self) -> dict[str, np.ndarray]:
        state = self.learner.network.state_dict()
        return {_ORDER: self._order, **{key: w.cpu().numpy().copy() for key, w in state.items()}}

    def train(self, steps: int, pace: float, chains_busy: Callable[[], bool]) -> None:
        """Take so many steps on a CPU. Any other device also trains for as long as the chains run."""
        size = self.learner.lesson_size
        halves = [
            half
            for buffer, own in zip(self._buffers, self.proposals, strict=True)
            for half in (buffer.sample(size), own.at(self._rng.choice(len(own.graphs), size)))
        ]
        graphs, log_densities = Scored.joined(*halves)
        shape = len(self._buffers), 2, size
        trajectories = self._environment.trajectories(graphs).reshape(*shape, -1)
        self.learner.load(trajectories, log_densities.reshape(shape), pace)
        self._descend(steps)
        while self.learner.device.type != "cpu" and chains_busy():
            self._descend(STEPS_BETWEEN_LOOKS)
        self.policy = self.learner.network.policy()

    def observe(self, records: Sequence[Jumps]) -> None:
        """Take in what came of the policy's turns on each ladder."""
        accepted = sum(record.accepted.sum() for record in records)
        self.acceptance = float(accepted / sum(record.offered for record in records))
        for temper, older in enumerate(self.proposals):
            newer = [
                Scored(np.concatenate(each.proposals[temper]), each.log_densities[temper].ravel())
                for each in records
            ]
            known = Scored.joined(older, *newer) if self._has_proposed else Scored.joined(*newer)
            self.proposals[temper] = known.at(slice(-RECENT_PROPOSALS, None))
        self._has_proposed = True

    def _descend(self, steps: int) -> None:
        self.learner.train(steps)
        self.loss = self.learner.finish()
        self.steps += steps
