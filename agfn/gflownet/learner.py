"""Training the policy by trajectory balance.

A step has fixed shapes, and touches nothing on the host. On CUDA it is recorded once as a graph,
and replayed with a single launch.
"""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import huber_loss
from torch.optim.adam import adam

from agfn.gflownet.network import Network

CPU_BATCH, GPU_BATCH = 128, 1024
BATCHES_A_LESSON = 32
LEARNING_RATE = 0.01
WEIGHT_DECAY = 0.3
"""A GPU passes over the same graphs so often that it would otherwise learn them by heart."""
LIKELIHOOD_WEIGHT = 0.3
"""Balance sets the weights among the replayed graphs. It is blind to how much probability is
spent outside them, so a little maximum likelihood draws that in."""
LOSS_MEMORY = 10
"""The loss that is reported is a mean over about so many steps."""


def trajectory_balance(log_forward: Tensor, log_rewards: Tensor) -> Tensor:
    """Zero exactly when the policy draws these graphs in proportion to their rewards.

    The backward policy is certain, so it drops out. The log normaliser is hundreds of nats from
    zero, and moves as modes are found, so it is solved for on each batch, rather than learned.
    """
    gaps = log_rewards - log_forward
    log_z = gaps.detach().sort().values[len(gaps) // 2]
    # A stray graph can miss by hundreds. Under a squared loss it would swamp all the others.
    return huber_loss(gaps, log_z.expand_as(gaps))


class Learner:
    def __init__(self, network: Network, device: torch.device, batch: int = 0) -> None:
        self.network, self.device = network.to(device), device
        self.batch = batch or (CPU_BATCH if device.type == "cpu" else GPU_BATCH)
        self.lesson_size = BATCHES_A_LESSON * self.batch
        """How many trajectories `load` takes."""

        with device:
            shape = self.lesson_size, len(network.environment.pairs)
            self._steps = torch.zeros(shape, dtype=torch.uint8)
            self._log_rewards = torch.zeros(self.lesson_size)
            self._picks = torch.arange(self.batch)
            self._rate, self._loss = torch.zeros(()), torch.zeros(())
        self._optimiser = Adam(list(network.parameters()), WEIGHT_DECAY)
        self._recording = self._record() if device.type == "cuda" else None

    def load(self, steps: np.ndarray, log_rewards: np.ndarray, pace: float = 1) -> None:
        """Set the trajectories to train on. `pace` scales the learning rate."""
        # Only differences matter, and single precision would lose them on a long table.
        log_rewards = log_rewards - log_rewards.max()
        self._steps.copy_(torch.from_numpy(steps))
        self._log_rewards.copy_(torch.from_numpy(log_rewards.astype(np.float32)))
        self._rate.fill_(pace * LEARNING_RATE)

    def train(self, steps: int) -> None:
        """A GPU may still be at work on them when this returns."""
        step = self._recording.replay if self._recording else self._step
        for _ in range(steps):
            step()

    def finish(self) -> float:
        """Wait for the device, and return the recent loss."""
        return self._loss.item()

    def _step(self) -> None:
        self._picks.add_(self.batch).remainder_(self.lesson_size)
        log_forward = self.network(self._steps.index_select(0, self._picks))
        balance = trajectory_balance(log_forward, self._log_rewards.index_select(0, self._picks))
        loss = balance - LIKELIHOOD_WEIGHT * log_forward.mean()
        self._optimiser.descend(loss, self._rate)
        self._loss.lerp_(balance.detach(), 1 / LOSS_MEMORY)

    def _record(self) -> "torch.cuda.CUDAGraph":
        """CUDA wants one step run first, on a side stream. With no rate yet, it learns nothing."""
        side = torch.cuda.Stream()
        side.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(side):
            self._step()
        torch.cuda.current_stream().wait_stream(side)
        recording = torch.cuda.CUDAGraph()
        with torch.cuda.graph(recording):
            self._step()
        self._optimiser.forget()
        return recording


class Adam:
    """Holds the state for torch's functional Adam.

    Torch's own class imports its compiler, which would add 1.7 s to the start of every run.
    """

    def __init__(self, parameters: list[torch.nn.Parameter], decay: float = 0) -> None:
        self._decay = decay
        self._parameters: list[Tensor] = [*parameters]
        self._means = [torch.zeros_like(p) for p in parameters]
        self._squares = [torch.zeros_like(p) for p in parameters]
        self._counts = [p.new_zeros(()) for p in parameters]

    def forget(self) -> None:
        for state in *self._means, *self._squares, *self._counts:
            state.zero_()

    def descend(self, loss: Tensor, rate: Tensor | float) -> None:
        # The fused kernel takes each gradient to be laid out as its parameter is.
        gradients = [each.contiguous() for each in torch.autograd.grad(loss, self._parameters)]
        with torch.no_grad():
            adam(
                self._parameters, gradients, self._means, self._squares, [], self._counts,
                fused=True, lr=rate, beta1=0.9, beta2=0.99, eps=1e-8,
                weight_decay=self._decay, decoupled_weight_decay=True,
                amsgrad=False, maximize=False,
            )  # fmt: skip
