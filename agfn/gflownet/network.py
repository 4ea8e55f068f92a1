"""The forward policy in torch, for training: all steps of a batch of trajectories in one pass."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor, nn

from agfn.gflownet.environment import ACTION_SHIFT, Environment
from agfn.gflownet.policy import Policy
from agfn.space import NONE, RELATIONS

WIDTH = 96
PAIRS_A_VARIABLE = 6
"""Only this many pairs a variable, the first in the order, use the hidden units. The rest are
rarely linked and get biases alone, so the work is linear in the number of variables."""
BIAS_GAIN = 4
"""Makes the logit biases learn faster, since they must move by nats when a mode is found."""
ILLEGAL = -1e4
"""Added to a logit. Its probability is then exactly zero, and its gradient is still finite."""
LEAST_LOG_LIKELIHOOD = -20
"""Clips an answer given as certain, which would swamp the logits in single precision."""


class Network(nn.Module):
    def __init__(
        self, environment: Environment, answered: np.ndarray, rng: np.random.Generator
    ) -> None:
        """`answered[a, b, relation]` is added to the logits, so that what was learned under some
        answers is a good start under others."""
        super().__init__()
        self.environment = environment
        steps = len(environment.pairs)
        self._in_network = in_network = min(steps, PAIRS_A_VARIABLE * len(answered))
        self._units_ready = np.ceil(np.linspace(0, WIDTH, in_network)).astype(np.int64)
        unused = np.arange(WIDTH) >= self._units_ready[:, None]

        def noise(fan_in: float, *shape: int) -> nn.Parameter:
            return nn.Parameter(_tensor(rng.normal(0, fan_in**-0.5, shape)))

        self.inputs = noise(in_network, RELATIONS - 1, in_network, WIDTH)
        self.middle = noise(WIDTH, WIDTH, WIDTH)
        self.outputs = nn.Parameter(torch.zeros(WIDTH, RELATIONS, in_network))
        self.unit_biases = nn.Parameter(torch.zeros(2, WIDTH))
        self.logit_biases = nn.Parameter(torch.zeros(RELATIONS, steps))
        self.marginals = nn.Buffer(torch.zeros(RELATIONS, steps))

        answers = answered[*environment.pairs.T].T.clip(min=LEAST_LOG_LIKELIHOOD)
        self.answers = nn.Buffer(_tensor(answers), persistent=False)
        self.input_mask = nn.Buffer(_tensor(unused), persistent=False)
        self.output_mask = nn.Buffer(_tensor(~unused.T[:, None]), persistent=False)
        codes = torch.arange(RELATIONS, dtype=torch.uint8)[:, None]
        self.relations = nn.Buffer(codes, persistent=False)

    def forward(self, steps: Tensor) -> Tensor:
        """The log probability of each trajectory in `steps[trajectory, step]`."""
        taken, illegal = self._decoded(steps)
        inputs, middle, outputs, logit_biases = self._masked_weights()
        edges = taken[:, NONE + 1 :, : self._in_network].flatten(1)
        units = (edges @ inputs.flatten(0, 1) + self.unit_biases[0]).relu()
        units = units + (units @ middle + self.unit_biases[1]).relu()
        logits = (units @ outputs.flatten(1)).unflatten(1, (RELATIONS, -1))
        logits = nn.functional.pad(logits, (0, steps.shape[1] - self._in_network))
        logits = logits + logit_biases + ILLEGAL * illegal
        return (logits.log_softmax(1) * taken).sum((1, 2))

    def weights(self) -> dict[str, np.ndarray]:
        return {key: value.cpu().numpy().copy() for key, value in self.state_dict().items()}

    def restore(self, weights: Mapping[str, np.ndarray]) -> bool:
        """Take the weights, unless they are of a network of another shape."""
        own = self.state_dict()
        if any(key not in weights or weights[key].shape != own[key].shape for key in own):
            return False
        self.load_state_dict({key: _tensor(weights[key]) for key in own})
        return True

    @torch.no_grad()
    def match_marginals(self, steps: np.ndarray) -> None:
        """Initialise each relation's logit to the log of its frequency in `steps`, where legal."""
        taken, illegal = self._decoded(torch.tensor(steps))
        # Add-half smoothing keeps unseen relations possible.
        shares = (taken.sum(0) + 0.5) / ((1 - illegal).sum(0) + 1)
        self.marginals.copy_(shares.log() - self.answers)

    @torch.no_grad()
    def policy(self) -> Policy:
        """A copy for the chains, laid out so that a roll-out reads it in order."""
        inputs, middle, outputs, logit_biases = self._masked_weights()
        parts = (
            inputs.transpose(0, 1),
            middle,
            outputs.mT.flatten(1),
            self.unit_biases,
            logit_biases.T.flatten(),
        )
        return Policy(self.environment, self._units_ready, *(p.cpu().numpy().copy() for p in parts))

    def _decoded(self, steps: Tensor) -> tuple[Tensor, Tensor]:
        """[trajectory, relation, step]: whether it was taken, and whether it was illegal."""
        steps = steps[:, None]
        taken, illegal = steps >> ACTION_SHIFT == self.relations, ~steps >> self.relations & 1
        return taken.float(), illegal.float()

    def _masked_weights(self) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The weights, masked so that no step sees itself or a later one, and the logit biases."""
        return (
            self.inputs * self.input_mask,
            self.middle.triu(),
            self.outputs * self.output_mask,
            self.marginals + self.answers + BIAS_GAIN * self.logit_biases,
        )


def _tensor(values: np.ndarray) -> Tensor:
    return torch.tensor(values, dtype=torch.float32).contiguous()
