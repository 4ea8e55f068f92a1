"""The GFlowNet's policy, and the trajectories that it walks forwards and backwards."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from agfn.gflownet.environment import Environment, States
from agfn.space import from_matrices, to_matrices

WIDTH = 256
MOST_EDGES_A_NODE = 6
"""An untrained policy would go on to the complete graph, which can take gigabytes."""


class Policy(nn.Module):
    def __init__(self, environment: Environment, learn_backward: bool = False) -> None:
        super().__init__()
        edges = environment.stop
        self.body = nn.Sequential(
            nn.Linear(edges, WIDTH), nn.SiLU(), nn.Linear(WIDTH, WIDTH), nn.SiLU()
        )
        self.onward = nn.Linear(WIDTH, edges + 1)
        self.backward = nn.Linear(WIDTH, edges) if learn_backward else None
        self.log_z = nn.Parameter(torch.zeros(()))

    def forward(self, taken: Tensor, legal: Tensor) -> Tensor:
        """[state, action]: log probabilities, given the actions that built each state."""
        return self.onward(self.body(taken)).masked_fill(~legal, -torch.inf).log_softmax(1)


@dataclass(frozen=True)
class Trajectories:
    """The steps of a batch of trajectories, all in one list. Each ends with its stop."""

    graphs: np.ndarray
    """The packed graph that each trajectory ends in."""
    owner: Tensor
    taken: Tensor
    legal: Tensor
    actions: Tensor

    def log_forward(self, policy: Policy) -> Tensor:
        steps = policy(self.taken, self.legal).gather(1, self.actions[:, None])[:, 0]
        return self._per_trajectory(steps)

    def log_backward(self, policy: Policy) -> Tensor:
        """The log probability of undoing each trajectory's edges in just the reverse order."""
        adding = self.actions < self.taken.shape[1]
        if policy.backward is None:
            return self._per_trajectory(-(self.taken.sum(1) + 1).log() * adding)
        last = self.actions.clamp(max=self.taken.shape[1] - 1)[:, None]
        after = self.taken.scatter(1, last, 1.0)
        logits = policy.backward(policy.body(after)).masked_fill(after == 0, -torch.inf)
        return self._per_trajectory(logits.log_softmax(1).gather(1, last)[:, 0] * adding)

    def _per_trajectory(self, steps: Tensor) -> Tensor:
        return steps.new_zeros(len(self.graphs)).index_add(0, self.owner, steps)


@torch.no_grad()
def roll_out(
    environment: Environment,
    policy: Policy,
    generator: torch.Generator,
    fresh: int,
    replayed: np.ndarray | None = None,
    *,
    keep_steps: bool = True,
) -> Trajectories:
    """Trajectories to the `replayed` graphs, in random orders, and then `fresh` on-policy ones."""
    device, size, stop = environment.device, environment.size, environment.stop
    given = np.zeros((0, 3, size), np.int64) if replayed is None else replayed
    goals = environment.taken(*(torch.tensor(m, device=device) for m in to_matrices(given)))
    # The goal's edges sort first, at random, and stopping comes straight after them.
    keys = torch.rand(goals.shape, generator=generator, device=device) + 3 * ~goals
    scripts = torch.nn.functional.pad(keys, (0, 1), value=2.0).argsort(1)

    batch = len(given) + fresh
    states, ends = environment.start(batch), environment.start(batch)
    owner = torch.arange(batch, device=device)
    steps: list[tuple[Tensor, ...]] = []
    for depth in range(stop + 1):
        taken, legal = environment.taken(states.arrows, states.hidden), environment.legal(states)
        scripted = int((owner < len(given)).sum())
        actions = scripts[owner[:scripted], depth]
        if scripted < len(owner):
            legal[scripted:, :-1] &= depth < MOST_EDGES_A_NODE * size
            chances = policy(taken[scripted:], legal[scripted:]).exp()
            actions = torch.cat([actions, _draw(chances, generator)])
        if keep_steps or not steps:
            steps.append((owner, taken, legal, actions))
        done = actions == stop
        if done.any():
            ends.arrows[owner[done]], ends.hidden[owner[done]] = (
                states.arrows[done],
                states.hidden[done],
            )
            states, owner, actions = states[~done], owner[~done], actions[~done]
        if not len(owner):
            break
        states = environment.step(states, actions)
    return Trajectories(_packed(ends), *map(torch.cat, zip(*steps, strict=True)))


def _draw(chances: Tensor, generator: torch.Generator) -> Tensor:
    """One action a row. Inverting the running sum is many times quicker than `multinomial`."""
    running = chances.cumsum(1)
    level = torch.rand((len(chances), 1), generator=generator, device=chances.device)
    actions = torch.searchsorted(running, level * running[:, -1:], right=True)[:, 0]
    actions = actions.clamp(max=chances.shape[1] - 1)
    # Rounding in a parallel sum could land on an illegal action. Stopping is always legal.
    return actions.where(chances.gather(1, actions[:, None])[:, 0] > 0, chances.shape[1] - 1)


def _packed(states: States) -> np.ndarray:
    return from_matrices(*(part.bool().cpu().numpy() for part in (states.arrows, states.hidden)))
