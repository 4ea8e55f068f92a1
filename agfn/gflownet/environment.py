"""The GFlowNet's environment: a graph is built by deciding its pairs one by one, in a fixed order.

Each graph has a single trajectory, so the backward policy is P_B = 1, and the probability of a
graph is exactly that of its trajectory.
"""

from typing import NamedTuple, Self

import numpy as np

from agfn.bits import lowest
from agfn.space import BACKWARD, FORWARD, HIDDEN, NONE, RELATIONS, relation
from core.compiled import kernel

# Rows of an ancestry: for each node, a set of nodes. A node is its own ancestor and descendant.
ANCESTORS, DESCENDANTS, ANCESTORS_SPOUSES = range(3)

EVERY_NODE = -1  # All bits set.
ACTION_SHIFT = RELATIONS
"""A step is one byte: a bit for each relation that was legal, and above them the one taken."""


class Environment(NamedTuple):
    pairs: np.ndarray  # [step, end]: the pairs, in the order in which they are decided.
    permitted: np.ndarray  # [step]: a bit for each relation that the knowledge permits.

    @classmethod
    def of(cls, pairs: np.ndarray, allowed: np.ndarray) -> Self:
        """`allowed[a, b, relation]` says what the knowledge permits."""
        permitted = allowed[pairs[:, 0], pairs[:, 1]] @ (1 << np.arange(RELATIONS))
        return cls(np.ascontiguousarray(pairs), permitted)

    def trajectories(self, graphs: np.ndarray) -> np.ndarray:
        """[..., step]: the steps that build each packed graph."""
        listed = np.ascontiguousarray(graphs.reshape(-1, *graphs.shape[-2:]))
        steps = np.zeros((len(listed), len(self.pairs)), np.uint8)
        _retrace(self, listed, np.zeros_like(listed[0]), steps)
        return steps.reshape(*graphs.shape[:-2], -1)


@kernel
def is_open(environment: Environment, step: int, nodes: int) -> bool:
    """Whether the step's pair lies within `nodes`, and is no edge that the knowledge requires."""
    a, b = environment.pairs[step]
    return nodes >> a & nodes >> b & environment.permitted[step] >> NONE & 1 != 0


@kernel
def start(environment: Environment, graph: np.ndarray, nodes: int, ancestry: np.ndarray) -> None:
    """Set the ancestry to that of the graph without the pairs that are open within `nodes`."""
    for node in range(graph.shape[1]):
        ancestry[ANCESTORS, node] = ancestry[DESCENDANTS, node] = 1 << node
        ancestry[ANCESTORS_SPOUSES, node] = 0
    for step in range(len(environment.pairs)):
        if not is_open(environment, step, nodes):
            a, b = environment.pairs[step]
            extend(ancestry, a, b, relation(graph, a, b))


@kernel
def legal(environment: Environment, step: int, ancestry: np.ndarray) -> int:
    """A bit for each relation that the step may take. Exactly these keep the graph ancestral."""
    a, b = environment.pairs[step]
    related = (ancestry[ANCESTORS, a] | ancestry[DESCENDANTS, a]) >> b & 1
    ancestral = (
        1 << NONE
        | _may_cause(ancestry, a, b) << FORWARD
        | _may_cause(ancestry, b, a) << BACKWARD
        | (1 - related) << HIDDEN
    )
    return ancestral & environment.permitted[step]


@kernel
def extend(ancestry: np.ndarray, a: int, b: int, action: int) -> None:
    """Bring the ancestry up to date with one more relation."""
    if action == HIDDEN:
        _add_to_each(ancestry[ANCESTORS_SPOUSES], ancestry[DESCENDANTS, a], 1 << b)
        _add_to_each(ancestry[ANCESTORS_SPOUSES], ancestry[DESCENDANTS, b], 1 << a)
    elif action != NONE:
        cause, effect = (a, b) if action == FORWARD else (b, a)
        above, below = ancestry[ANCESTORS, cause], ancestry[DESCENDANTS, effect]
        _add_to_each(ancestry[ANCESTORS], below, above)
        _add_to_each(ancestry[DESCENDANTS], above, below)
        _add_to_each(ancestry[ANCESTORS_SPOUSES], below, ancestry[ANCESTORS_SPOUSES, cause])


@kernel
def _may_cause(ancestry: np.ndarray, cause: int, effect: int) -> bool:
    """Whether no ancestor of the cause, nor a spouse of one, is a descendant of the effect."""
    barred = ancestry[ANCESTORS, cause] | ancestry[ANCESTORS_SPOUSES, cause]
    return barred & ancestry[DESCENDANTS, effect] == 0


@kernel
def _add_to_each(sets: np.ndarray, nodes: int, members: int) -> None:
    while nodes:
        sets[lowest(nodes)] |= members
        nodes &= nodes - 1


@kernel
def _retrace(
    environment: Environment, graphs: np.ndarray, ancestry: np.ndarray, steps: np.ndarray
) -> None:
    for k in range(len(graphs)):
        start(environment, graphs[k], EVERY_NODE, ancestry)
        for step in range(len(environment.pairs)):
            a, b = environment.pairs[step]
            action = relation(graphs[k], a, b)
            choices = 1 << action
            if is_open(environment, step, EVERY_NODE):
                choices = legal(environment, step, ancestry)
                extend(ancestry, a, b, action)
            steps[k, step] = action << ACTION_SHIFT | choices
