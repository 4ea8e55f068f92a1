"""Metropolis-Hastings moves that the policy proposes.

The policy's probabilities are exact, so these leave the target invariant however poor it is. A
whole new graph crosses between modes in one move. On many variables that is seldom accepted, so
half of the jumps redraw only the pairs among a few linked variables.
"""

from typing import NamedTuple, Self

import numpy as np

from agfn.bits import count
from agfn.density import log_density
from agfn.gflownet.environment import EVERY_NODE
from agfn.gflownet.policy import Policy, Scratch, roll_out
from agfn.mcmc.moves import Chain, pick, settle
from agfn.score.bic import Fitter
from agfn.space import copy_graph
from core.compiled import kernel

TRIES = 3
"""Proposals in a row, which share the work of finding the policy's chance of the present graph."""
SMALLEST_BLOCK, LARGEST_BLOCK = 4, 10
LINKS_TRIED_A_VARIABLE = 40
"""A block may stay smaller than wanted, for its part of the graph may be."""
SLACK = 5.0
"""A whole graph is fitted in full unless it is rejected by so many nats. The policy learns from
it, and beyond that it only needs to learn that the graph is poor."""


class Jumps(NamedTuple):
    """A policy's turns in some sweeps, and the record of what came of them."""

    policy: Policy
    scratch: Scratch
    links: np.ndarray
    """[link, end]: pairs that are often linked, along which blocks grow."""
    proposals: np.ndarray
    """[temper, turn, try]: the whole graphs that were proposed."""
    log_densities: np.ndarray
    """[temper, turn, try]"""
    accepted: np.ndarray
    """[temper, turn]: how many of the whole graphs were accepted, and of the redrawn blocks."""

    @classmethod
    def of(cls, policy: Policy, presence: np.ndarray, turns: int) -> Self:
        """`presence[a, b]` is how often the pair has been linked."""
        size, shape = len(presence), (len(policy.logit_biases), turns)
        pairs = policy.environment.pairs
        links = pairs[np.argsort(-presence[*pairs.T], kind="stable")[: 2 * size]]
        proposals = np.zeros((*shape, TRIES, 3, size), np.int64)
        records = proposals, np.zeros((*shape, TRIES)), np.zeros(shape, np.int64)
        return cls(policy, policy.scratch(size), links, *records)

    @property
    def offered(self) -> int:
        return 2 * TRIES * self.accepted.size


@kernel
def jump(
    jumps: Jumps, temper: int, turn: int, chain: Chain, fitter: Fitter, rng: np.random.Generator
) -> None:
    """Offer the chain some whole graphs, and then some ways to redraw one block."""
    policy, scratch = jumps.policy, jumps.scratch
    for nodes in EVERY_NODE, _block(jumps.links, chain.graph.shape[1], rng):
        whole = nodes == EVERY_NODE
        present = roll_out(policy, temper, chain.trial, nodes, False, scratch, rng)
        for attempt in range(TRIES):
            proposed = roll_out(policy, temper, chain.trial, nodes, True, scratch, rng)
            if whole:
                copy_graph(chain.trial, jumps.proposals[temper, turn, attempt])
                before = log_density(chain.density, chain.graph, chain.costs.sum())
            accepted, gain = settle(chain, present - proposed, SLACK if whole else 0.0, fitter, rng)
            if whole:
                jumps.log_densities[temper, turn, attempt] = before + gain
            if accepted:
                present = proposed
                jumps.accepted[temper, turn] += 1


@kernel
def _block(links: np.ndarray, size: int, rng: np.random.Generator) -> int:
    """Some linked nodes. They must not depend on the chain's graph, or the jump would be biased."""
    wanted = SMALLEST_BLOCK + pick(LARGEST_BLOCK - SMALLEST_BLOCK + 1, rng)
    nodes = 1 << links[pick(len(links), rng), 0]
    for _ in range(LINKS_TRIED_A_VARIABLE * size):
        a, b = links[pick(len(links), rng)]
        if (nodes >> a | nodes >> b) & 1:
            nodes |= 1 << a | 1 << b
            if count(nodes) >= min(wanted, size):
                break
    return nodes
