"""The published environment: batches of ancestral graphs that grow one edge at a time."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from agfn.space import FORWARD, HIDDEN, NONE


@dataclass(frozen=True)
class States:
    """A batch of graphs, as 0/1 floats [batch, a, b]."""

    arrows: Tensor
    hidden: Tensor
    reaches: Tensor
    """Whether a is b or an ancestor of b."""

    def __getitem__(self, rows: Tensor) -> "States":
        return States(self.arrows[rows], self.hidden[rows], self.reaches[rows])


class EdgeEnvironment:
    """An action adds `a -> b`, adds `a <-> b`, or stops. Stopping is the last one."""

    def __init__(self, allowed: np.ndarray, device: torch.device) -> None:
        """`allowed[a, b, relation]` says what the knowledge permits."""
        self.size = size = len(allowed)
        self.device = device
        self._required = allowed[..., FORWARD] & ~allowed[..., NONE]
        free = allowed[..., NONE] & ~np.eye(size, dtype=bool)
        moves = np.stack([free & allowed[..., FORWARD], np.triu(free & allowed[..., HIDDEN])])
        self._kind, self._a, self._b = torch.tensor(np.argwhere(moves).T, device=device)
        self._cells = torch.tensor(np.flatnonzero(moves), device=device)
        self.stop = len(self._cells)

    def start(self, batch: int) -> States:
        """The graph of the required arrows."""
        arrows = torch.tensor(self._required, dtype=torch.float32, device=self.device)
        reaches = arrows + torch.eye(self.size, device=self.device)
        for _ in range(self.size.bit_length()):
            reaches = (reaches @ reaches).clamp(max=1)
        parts = arrows, torch.zeros_like(arrows), reaches
        return States(*(part.repeat(batch, 1, 1) for part in parts))

    def taken(self, arrows: Tensor, hidden: Tensor) -> Tensor:
        """[batch, action]: which edge-adding actions built each graph."""
        return torch.cat([arrows, hidden], 1).flatten(1)[:, self._cells]

    def legal(self, states: States) -> Tensor:
        """[batch, action]: exactly the steps that keep the graph ancestral."""
        reached = states.reaches.mT
        linked = states.arrows + states.arrows.mT + states.hidden
        # a -> b makes each ancestor of a an ancestor of each descendant of b, so none of the
        # first may share a `<->` with one of the second.
        no_arrow = linked + reached + reached @ states.hidden @ reached
        no_hidden = linked + reached + states.reaches
        return torch.nn.functional.pad(self.taken(no_arrow, no_hidden) == 0, (0, 1), value=True)

    def step(self, states: States, actions: Tensor) -> States:
        """Add one edge to each graph."""
        rows = torch.arange(len(actions), device=self.device)
        a, b, is_hidden = self._a[actions], self._b[actions], self._kind[actions].float()
        arrows, hidden = states.arrows.clone(), states.hidden.clone()
        arrows[rows, a, b] = 1 - is_hidden
        hidden[rows, a, b] = hidden[rows, b, a] = is_hidden
        above = states.reaches[rows, :, a] * (1 - is_hidden)[:, None]
        reaches = torch.maximum(
            states.reaches, above[:, :, None] * states.reaches[rows, b][:, None]
        )
        return States(arrows, hidden, reaches)
