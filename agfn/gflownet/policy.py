"""The forward policy as plain arrays, and its roll-outs in compiled code.

The network is masked and autoregressive (MADE): each hidden unit sees only the steps before it, so
it is computed once in a roll-out, which costs half a forward pass. `network.py` is the same
function in torch, for training.
"""

import math
from typing import NamedTuple

import numpy as np

from agfn.gflownet.environment import EVERY_NODE, Environment, extend, is_open, legal, start
from agfn.space import NONE, RELATIONS, relation, set_relation
from core.compiled import kernel


class Policy(NamedTuple):
    environment: Environment
    units_ready: np.ndarray
    """[step]: how many hidden units it reads. Steps past the end use their biases alone."""
    inputs: np.ndarray  # [step, edge, unit]
    middle: np.ndarray  # [unit, unit]: of the second layer, which is residual.
    outputs: np.ndarray  # [unit, step and relation]
    unit_biases: np.ndarray  # [layer, unit]
    logit_biases: np.ndarray  # [step and relation]

    def scratch(self, size: int) -> "Scratch":
        return Scratch(
            np.zeros((3, size), np.int64),
            np.zeros_like(self.unit_biases),
            np.zeros_like(self.logit_biases),
            np.zeros(RELATIONS),
        )

    def sample(self, like: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Draw one graph for each in `like`, which supplies the required edges."""
        graphs = like.copy()
        _sample(self, graphs, self.scratch(like.shape[-1]), rng)
        return graphs


class Scratch(NamedTuple):
    ancestry: np.ndarray
    units: np.ndarray
    logits: np.ndarray
    odds: np.ndarray


@kernel
def roll_out(
    policy: Policy,
    graph: np.ndarray,
    nodes: int,
    redraw: bool,
    scratch: Scratch,
    rng: np.random.Generator,
) -> float:
    """The log probability of the graph's pairs within `nodes`, after drawing them anew if asked."""
    environment = policy.environment
    ancestry, units, logits, odds = scratch
    start(environment, graph, nodes, ancestry)
    units[:], logits[:] = 0, 0
    for layer in range(len(units)):
        _add(units[layer], 1, policy.unit_biases[layer])
    _add(logits, 1, policy.logit_biases)

    log_probability, ready = 0.0, 0
    for step in range(len(environment.pairs)):
        in_network = step < len(policy.units_ready)
        while in_network and ready < policy.units_ready[step]:
            _propagate(policy, ready, step, units, logits)
            ready += 1
        a, b = environment.pairs[step]
        action = relation(graph, a, b)
        if is_open(environment, step, nodes):
            own = logits[RELATIONS * step : RELATIONS * (step + 1)]
            top, total = _fill_odds(own, legal(environment, step, ancestry), odds)
            if redraw:
                action = _choose(odds, total * rng.random())
                set_relation(graph, a, b, action)
            log_probability += own[action] - top - math.log(total)
            extend(ancestry, a, b, action)
        if in_network and action != NONE:
            _add(units[0, ready:], 1, policy.inputs[step, action - 1, ready:])
    return log_probability


@kernel
def _propagate(policy: Policy, unit: int, step: int, units: np.ndarray, logits: np.ndarray) -> None:
    """Pass a unit's value, which is now final, on to the later units and steps."""
    value = max(units[0, unit], 0)
    if value:
        _add(units[1, unit:], value, policy.middle[unit, unit:])
    value += max(units[1, unit], 0)
    if value:
        _add(logits[RELATIONS * step :], value, policy.outputs[unit, RELATIONS * step :])


@kernel
def _fill_odds(logits: np.ndarray, choices: int, odds: np.ndarray) -> tuple[float, float]:
    """Fill in exp(logit − top) for the legal relations. Returns the top logit, and their sum."""
    top = -math.inf
    for action in range(RELATIONS):
        if choices >> action & 1:
            top = max(top, logits[action])
    total = 0.0
    for action in range(RELATIONS):
        odds[action] = math.exp(logits[action] - top) if choices >> action & 1 else 0
        total += odds[action]
    return top, total


@kernel
def _choose(odds: np.ndarray, level: float) -> int:
    for action in range(RELATIONS - 1, NONE, -1):
        level -= odds[action]
        if level < 0:
            return action
    return NONE


@kernel
def _add(totals: np.ndarray, factor: float, values: np.ndarray) -> None:
    single = np.float32(factor)  # Twice as many fit in a vector register.
    for k in range(len(values)):
        totals[k] += single * values[k]


@kernel
def _sample(policy: Policy, graphs: np.ndarray, scratch: Scratch, rng: np.random.Generator) -> None:
    for k in range(len(graphs)):
        roll_out(policy, graphs[k], EVERY_NODE, True, scratch, rng)
