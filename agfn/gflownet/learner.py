"""Training the policy by trajectory balance, and using it to propose graphs."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor
from torch.optim.adam import adam

from agfn.gflownet.environment import Environment
from agfn.gflownet.policy import Policy, Trajectories, roll_out
from agfn.score.bic import scores
from agfn.space import sum_over_pairs
from agfn.target import Target
from core.errors import InputError

LEARNING_RATES = 4e-3, 0.1
"""Of the network, and of the log normaliser."""


def choose_device(name: str) -> torch.device:
    present = {"cuda": torch.cuda.is_available(), "mps": torch.mps.is_available(), "cpu": True}
    if name == "auto":
        return torch.device(next(kind for kind, found in present.items() if found))
    if not present.get(name):
        raise InputError(f'There is no "{name}" device here. Use "auto" or "cpu".')
    return torch.device(name)


def balance_gaps(
    log_z: Tensor, log_forward: Tensor, log_backward: Tensor, reward: Tensor
) -> Tensor:
    """Zero on every trajectory exactly when the policy samples in proportion to the reward."""
    return log_z + log_forward - log_backward - reward


class Learner:
    def __init__(
        self,
        target: Target,
        device: str,
        seed: int,
        weights: Mapping[str, np.ndarray] | None = None,
        *,
        batch: int = 0,
        learn_backward: bool = False,
    ) -> None:
        self._target = target
        self._environment = Environment(target.allowed, choose_device(device))
        self.device = self._environment.device
        # The memory of a batch grows with the number of actions and of steps.
        roomy = min(1024, 2**24 // max(1, self._environment.stop * self._environment.size))
        self.batch = batch or (64 if self.device.type == "cpu" else roomy)
        torch.manual_seed(seed)
        self._policy = Policy(self._environment, learn_backward).to(self.device)
        if weights:
            self._policy.load_state_dict({key: torch.tensor(w) for key, w in weights.items()})
        network = [p for p in self._policy.parameters() if p is not self._policy.log_z]
        self._optimisers = [_Adam(network), _Adam([self._policy.log_z])]
        self._generator = torch.Generator(self.device).manual_seed(seed)
        self._rng = np.random.default_rng(seed)
        self._calibrated = False

    def weights(self) -> dict[str, np.ndarray]:
        return {key: w.cpu().numpy().copy() for key, w in self._policy.state_dict().items()}

    def imitate(self, replay: np.ndarray, pace: float = 1) -> None:
        """One step of maximum likelihood on backward trajectories, to warm the policy up."""
        walks = self._walk(0, self._rng.choice(replay, self.batch))
        self._descend(-walks.log_forward(self._policy).mean(), pace)

    def balance(self, replay: np.ndarray | None, pace: float = 1) -> float:
        """One step of trajectory balance: half replayed, or all on-policy as it was published."""
        replayed = None if replay is None else self._rng.choice(replay, self.batch // 2)
        walks = self._walk(self.batch if replay is None else self.batch // 2, replayed)
        policy = self._policy
        flows = walks.log_forward(policy), walks.log_backward(policy), self._log_reward(walks)
        if not self._calibrated:
            # The normaliser is hundreds of nats from zero, which gradient steps would never cover.
            policy.log_z.data -= balance_gaps(policy.log_z, *flows)[: self.batch // 2].median().data
            self._calibrated = True
        gaps = balance_gaps(policy.log_z, *flows)
        # A stray graph can miss by hundreds. Under a squared loss it would swamp the replayed half.
        loss = (
            gaps.square() if replay is None else torch.nn.functional.huber_loss(gaps, 0 * gaps.data)
        )
        self._descend(loss.mean(), pace)
        return loss.mean().item()

    def draw(self, count: int) -> np.ndarray:
        """The policy's own graphs, with no weights and no moves."""
        batches = (
            self._walk(min(4096, count - at), keep_steps=False) for at in range(0, count, 4096)
        )
        return np.concatenate([walks.graphs for walks in batches])

    @torch.no_grad()
    def jump(self, graph: np.ndarray) -> np.ndarray:
        """Replace a chain's graph by one of the policy's, or keep it, by importance weight.

        The present graph competes with a random trajectory that leads to it. Resampling among them
        all leaves the target invariant, however poor the policy is.
        """
        walks = self._walk(self.batch, graph[None])
        policy = self._policy
        log_weights = (
            self._log_reward(walks) + walks.log_backward(policy) - walks.log_forward(policy)
        )
        noise = self._rng.gumbel(size=len(log_weights))
        return walks.graphs[(log_weights.cpu().numpy() + noise).argmax()]

    def _walk(
        self, fresh: int, replayed: np.ndarray | None = None, *, keep_steps: bool = True
    ) -> Trajectories:
        world = self._environment, self._policy, self._generator
        return roll_out(*world, fresh, replayed, keep_steps=keep_steps)

    def _log_reward(self, walks: Trajectories) -> Tensor:
        target = self._target
        reward = scores(walks.graphs, target.evidence) / target.temperature
        reward += sum_over_pairs(walks.graphs, target.answered)
        return torch.tensor(reward, dtype=torch.float32, device=self.device)

    def _descend(self, loss: Tensor, pace: float) -> None:
        self._policy.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self._policy.parameters(), 1)
        for optimiser, rate in zip(self._optimisers, LEARNING_RATES, strict=True):
            optimiser.step(rate * pace)


class _Adam:
    """The state for torch's functional Adam.

    Torch's own class imports the compiler, which takes longer than importing torch itself.
    """

    def __init__(self, parameters: list[torch.nn.Parameter]) -> None:
        self._states = [
            (p, torch.zeros_like(p), torch.zeros_like(p), p.new_zeros(())) for p in parameters
        ]

    @torch.no_grad()
    def step(self, rate: float) -> None:
        if states := [(p, p.grad, *rest) for p, *rest in self._states if p.grad is not None]:
            parameters, gradients, means, squares, steps = map(list, zip(*states, strict=True))
            adam(
                parameters, gradients, means, squares, [], steps, fused=True, lr=rate,
                beta1=0.9, beta2=0.999, eps=1e-8, weight_decay=0, amsgrad=False, maximize=False,
            )  # fmt: skip
