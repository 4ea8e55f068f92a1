"""A policy that adds one edge at a time, trained by trajectory balance on its own trajectories."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from agfn.density import Density
from agfn.gflownet.learner import Adam
from agfn.gflownet.published.environment import EdgeEnvironment
from agfn.score.bic import deviances
from agfn.space import from_matrices
from agfn.target import Target

WIDTH = 256
BATCH = 64
DRAWING_BATCH = 4096
LEARNING_RATE = 1e-3
LOG_Z_GAIN = 25
"""log Z has much further to move than any weight, so it learns this many times faster."""
MOST_EDGES_A_NODE = 6
"""An untrained policy would go on to the complete graph, which can take gigabytes."""


class _ForwardPolicy(nn.Module):
    def __init__(self, edges: int) -> None:
        super().__init__()
        hidden = nn.Linear(edges, WIDTH), nn.SiLU(), nn.Linear(WIDTH, WIDTH), nn.SiLU()
        self.layers = nn.Sequential(*hidden, nn.Linear(WIDTH, edges + 1))
        self.scaled_log_z = nn.Parameter(torch.zeros(()))

    def forward(self, taken: Tensor, legal: Tensor) -> Tensor:
        """[state, action]: log probabilities, given the actions that built each state."""
        return self.layers(taken).masked_fill(~legal, -torch.inf).log_softmax(1)


class _Trajectories(NamedTuple):
    graphs: np.ndarray
    log_forward: Tensor
    log_backward: Tensor
    """Under the uniform backward policy, which removes the edges in any order: −log |E|!"""


class OnPolicyLearner:
    def __init__(self, target: Target, device: torch.device, seed: int) -> None:
        self._evidence, self._density = target.evidence, Density.of(target)
        self._environment = EdgeEnvironment(target.allowed, device)
        torch.manual_seed(seed)
        self._policy = _ForwardPolicy(self._environment.stop).to(device)
        self._optimiser = Adam(list(self._policy.parameters()))
        self._generator = torch.Generator(device).manual_seed(seed)
        self._offset: Tensor | None = None

    def step(self) -> float:
        """One step on the loss (log R + log P_B − log P_F − log Z)², whose mean is returned."""
        graphs, log_forward, log_backward = self._roll_out(BATCH)
        costs = deviances(graphs, self._evidence) / self._evidence.rows
        log_rewards = log_forward.new_tensor(self._density.logs(graphs, costs))
        gaps = log_rewards + log_backward - log_forward
        if self._offset is None:
            # The normaliser is hundreds of nats from zero, which gradient steps would never cover.
            self._offset = gaps.detach().median()
        loss = (gaps - self._offset - LOG_Z_GAIN * self._policy.scaled_log_z).square().mean()
        self._optimiser.descend(loss, LEARNING_RATE)
        return loss.item()

    @torch.no_grad()
    def sample(self, count: int) -> np.ndarray:
        batches = (min(DRAWING_BATCH, count - done) for done in range(0, count, DRAWING_BATCH))
        return np.concatenate([self._roll_out(batch).graphs for batch in batches])

    def _roll_out(self, batch: int) -> _Trajectories:
        environment = self._environment
        states, ends = environment.start(batch), environment.start(batch)
        growing = torch.arange(batch, device=environment.device)
        log_forward, edges = (torch.zeros(batch, device=environment.device) for _ in range(2))
        for depth in range(environment.stop + 1):
            legal = environment.legal(states)
            legal[:, :-1] &= depth < MOST_EDGES_A_NODE * environment.size
            logs = self._policy(environment.taken(states.arrows, states.hidden), legal)
            actions = torch.multinomial(logs.detach().exp(), 1, generator=self._generator)
            log_forward = log_forward.index_add(0, growing, logs.gather(1, actions)[:, 0])

            done = actions[:, 0] == environment.stop
            ended = growing[done]
            ends.arrows[ended], ends.hidden[ended] = states.arrows[done], states.hidden[done]
            edges[ended] = depth
            growing = growing[~done]
            if not len(growing):
                break
            states = environment.step(states[~done], actions[~done, 0])
        graphs = from_matrices(ends.arrows.bool().cpu().numpy(), ends.hidden.bool().cpu().numpy())
        return _Trajectories(graphs, log_forward, -(edges + 1).lgamma())
