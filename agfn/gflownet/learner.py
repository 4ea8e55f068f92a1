"""Training the policy by trajectory balance, on graphs from the replay buffer.

A step has fixed shapes and never waits for the host, so CUDA can record it once and replay it.
"""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import huber_loss
from torch.optim.adam import adam

from agfn.gflownet.network import Network

CPU_BATCH, GPU_BATCH = 128, 1024
REPLAY_SIZE = 4096
"""Trajectories in each `load`. Preparing them takes CPU time, so a GPU gets no more than a CPU."""
GPU_REPLAYS_KEPT = 8
"""A GPU takes so many steps that it would overfit the latest replay alone."""
LEARNING_RATE = 0.01
WEIGHT_DECAY = 0.3
LIKELIHOOD_WEIGHT = 0.3
"""Of the negative log-likelihood in the loss. Trajectory balance only sets the ratios among the
replayed graphs, and this term takes probability away from the graphs outside them."""
LOSS_MEMORY = 10  # Steps in the moving average of the reported loss.


def trajectory_balance(log_forward: Tensor, log_rewards: Tensor) -> Tensor:
    """The mean of Huber(log R(G) − log P_F(G) − log Z), which is zero when P_F is R / Z.

    log Z is hundreds of nats from zero and shifts as modes are found, so it is not learned: it is
    the batch's median of log R − log P_F.
    """
    gaps = log_rewards - log_forward
    log_z = gaps.detach().sort().values[len(gaps) // 2]
    # One graph can be off by hundreds of nats, and would dominate a squared loss.
    return huber_loss(gaps, log_z.expand_as(gaps))


class Learner:
    def __init__(self, network: Network, device: torch.device, batch: int = 0) -> None:
        self.network, self.device = network.to(device), device
        self.batch = batch or (CPU_BATCH if device.type == "cpu" else GPU_BATCH)
        self._replays, self._loaded = 1 if device.type == "cpu" else GPU_REPLAYS_KEPT, 0

        with device:
            shape = self._replays * REPLAY_SIZE, len(network.environment.pairs)
            self._steps = torch.zeros(shape, dtype=torch.uint8)
            self._log_rewards = torch.zeros(len(self._steps))
            self._picks = torch.arange(self.batch)
            self._rate, self._loss = torch.zeros(()), torch.zeros(())
        self._optimiser = Adam(list(network.parameters()), WEIGHT_DECAY)
        self._recording = self._record() if device.type == "cuda" else None

    def load(self, steps: np.ndarray, log_rewards: np.ndarray, rate_scale: float = 1) -> None:
        """Replace the oldest replay, or at first all of them. No batch spans two replays."""
        # Only differences matter, and single precision would lose them on a long table.
        log_rewards = log_rewards - log_rewards.max()
        oldest = self._loaded % self._replays if self._loaded else slice(None)
        for kept, new in (self._steps, steps), (self._log_rewards, log_rewards.astype(np.float32)):
            kept.unflatten(0, (-1, REPLAY_SIZE))[oldest] = torch.from_numpy(new).to(self.device)
        self._loaded += 1
        self._rate.fill_(rate_scale * LEARNING_RATE)

    def train(self, steps: int) -> float:
        """Take the steps, and return the recent loss."""
        step = self._recording.replay if self._recording else self.step
        for _ in range(steps):
            step()
        if self._recording:
            # Sleep until the GPU is done. `item` would spin, on a core that the chains need.
            done = torch.cuda.Event(blocking=True)
            done.record()
            done.synchronize()
        return self._loss.item()

    def step(self) -> None:
        self._picks.add_(self.batch).remainder_(len(self._steps))
        log_forward = self.network(self._steps.index_select(0, self._picks))
        balance = trajectory_balance(log_forward, self._log_rewards.index_select(0, self._picks))
        loss = balance - LIKELIHOOD_WEIGHT * log_forward.mean()
        self._optimiser.descend(loss, self._rate)
        self._loss.lerp_(balance.detach(), 1 / LOSS_MEMORY)

    def _record(self) -> "torch.cuda.CUDAGraph":
        """CUDA needs a warm-up step on a side stream. The rate is still 0, so no weight moves."""
        side = torch.cuda.Stream()
        side.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(side):
            self.step()
        torch.cuda.current_stream().wait_stream(side)
        recording = torch.cuda.CUDAGraph()
        with torch.cuda.graph(recording, capture_error_mode="thread_local"):
            self.step()
        self._optimiser.reset()
        return recording


class Adam:
    """Torch's functional AdamW. Its class imports torch's compiler, which takes 1.7 s."""

    def __init__(self, parameters: list[torch.nn.Parameter], decay: float = 0) -> None:
        self._decay = decay
        self._parameters: list[Tensor] = [*parameters]
        self._means = [torch.zeros_like(p) for p in parameters]
        self._squares = [torch.zeros_like(p) for p in parameters]
        self._counts = [p.new_zeros(()) for p in parameters]

    def reset(self) -> None:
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
