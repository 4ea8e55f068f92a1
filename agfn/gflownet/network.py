"""The forward policy in torch, for training: all the steps of a batch of trajectories in one pass."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor, nn

from agfn.gflownet.environment import ACTION_SHIFT, Environment
from agfn.gflownet.policy import Policy
from agfn.space import NONE, RELATIONS

WIDTH = 192
LAYERS = 1
"""Residual ones, after that of the inputs."""
PAIRS_A_VARIABLE = 6
"""Only the first pairs in the order pass through the units. The rest are hardly ever linked, and
would make the work grow with the square of the number of variables."""
ILLEGAL = -1e4
"""Added to a logit. Its probability is then exactly zero, and its gradient is still a number."""
LEAST_LOG_LIKELIHOOD = -20
"""Under an answer given as certain, lest it swamp the logits in single precision."""


class Network(nn.Module):
    def __init__(
        self, environment: Environment, answered: np.ndarray, tempers: int, rng: np.random.Generator
    ) -> None:
        """`answered[a, b, relation]` is added to the logits, so that what was learned under some
        answers is a good start under others."""
        super().__init__()
        self.environment = environment
        steps = len(environment.pairs)
        self._informed = informed = min(steps, PAIRS_A_VARIABLE * len(answered))
        self._awake = np.ceil(np.linspace(0, WIDTH, informed)).astype(np.int64)
        asleep = np.arange(WIDTH) >= self._awake[:, None]

        def noise(fan_in: float, *shape: int) -> nn.Parameter:
            return nn.Parameter(_tensor(rng.normal(0, fan_in**-0.5, shape)))

        self.inputs = noise(informed, RELATIONS - 1, informed, WIDTH)
        self.layers = noise(WIDTH, LAYERS, WIDTH, WIDTH)
        self.outputs = nn.Parameter(torch.zeros(WIDTH, RELATIONS, informed))
        self.unit_biases = nn.Parameter(torch.zeros(tempers, LAYERS + 1, WIDTH))
        self.logit_biases = nn.Parameter(torch.zeros(tempers, RELATIONS, steps))

        answers = answered[*environment.pairs.T].T.clip(min=LEAST_LOG_LIKELIHOOD)
        self.answers = nn.Buffer(_tensor(answers), persistent=False)
        self.input_mask = nn.Buffer(_tensor(asleep), persistent=False)
        self.output_mask = nn.Buffer(_tensor(~asleep.T[:, None]), persistent=False)
        codes = torch.arange(RELATIONS, dtype=torch.uint8)[:, None]
        self.relations = nn.Buffer(codes, persistent=False)

    def forward(self, steps: Tensor) -> Tensor:
        """[temper, trajectory]: the log probability of `steps[temper, trajectory, step]`."""
        taken, illegal = self._decoded(steps)
        inputs, layers, outputs = self._masked()
        biases = self.unit_biases[:, None].unbind(2)
        edges = taken[:, :, NONE + 1 :, : self._informed].flatten(2)
        units = (edges @ inputs.flatten(0, 1) + biases[0]).relu()
        for weights, bias in zip(layers, biases[1:], strict=True):
            units = units + (units @ weights + bias).relu()
        logits = (units @ outputs.flatten(1)).unflatten(2, (RELATIONS, -1))
        logits = nn.functional.pad(logits, (0, steps.shape[-1] - self._informed))
        logits = logits + (self.logit_biases + self.answers)[:, None] + ILLEGAL * illegal
        return (logits.log_softmax(2) * taken).sum((2, 3))

    def restore(self, weights: Mapping[str, np.ndarray]) -> bool:
        """Take the weights, unless they are of a network of another shape."""
        own = self.state_dict()
        if any(key not in weights or weights[key].shape != own[key].shape for key in own):
            return False
        self.load_state_dict({key: _tensor(weights[key]) for key in own})
        return True

    @torch.no_grad()
    def match_marginals(self, steps: np.ndarray) -> None:
        """Start by taking each relation about as often as `steps` did when it was legal."""
        taken, illegal = self._decoded(torch.tensor(steps))
        # Half a count for and against keeps what was never seen possible.
        shares = (taken.sum(1) + 0.5) / ((1 - illegal).sum(1) + 1)
        self.logit_biases.copy_(shares.log() - self.answers)

    @torch.no_grad()
    def policy(self) -> Policy:
        """A copy for the chains, laid out so that a roll-out reads it in order."""
        inputs, layers, outputs = self._masked()
        parts = (
            inputs.transpose(0, 1),
            layers,
            outputs.mT.flatten(1),
            self.unit_biases,
            (self.logit_biases + self.answers).mT.flatten(1),
        )
        return Policy(self.environment, self._awake, *(p.cpu().numpy().copy() for p in parts))

    def _decoded(self, steps: Tensor) -> tuple[Tensor, Tensor]:
        """[temper, trajectory, relation, step]: whether it was taken, and whether it was illegal."""
        steps = steps[:, :, None]
        taken, illegal = steps >> ACTION_SHIFT == self.relations, ~steps >> self.relations & 1
        return taken.float(), illegal.float()

    def _masked(self) -> tuple[Tensor, Tensor, Tensor]:
        return self.inputs * self.input_mask, self.layers.triu(), self.outputs * self.output_mask


def _tensor(values: np.ndarray) -> Tensor:
    return torch.tensor(values, dtype=torch.float32).contiguous()
