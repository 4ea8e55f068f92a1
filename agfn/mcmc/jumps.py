"""Metropolis-Hastings moves that the policy proposes.

A jump from G to G' is accepted with chance min(1, p(G') q(G) / (p(G) q(G'))), where p is the target
and q the policy. q is exact, so a poor policy causes no bias. Whole graphs cross between modes, but
on many variables are seldom accepted, so half of the jumps redraw only a block of linked variables.
"""

from typing import NamedTuple, Self

import numpy as np

from agfn.bits import count
from agfn.gflownet.environment import EVERY_NODE
from agfn.gflownet.policy import Policy, Scratch, roll_out
from agfn.mcmc.moves import Chain, accept_or_reject, pick
from agfn.score.bic import Fitter
from agfn.space import all_nodes, copy_graph, relation
from core.compiled import kernel

TRIES = 3
"""Proposals of each kind in a turn. They share the work of computing q(G)."""
SMALLEST_BLOCK, LARGEST_BLOCK = 4, 10
LINKS_A_VARIABLE = 2
LINKS_TRIED_A_VARIABLE = 40
"""Ends the growth of a block whose connected component is smaller than the size wanted."""


class Jumps(NamedTuple):
    """What the policy's turns need, and the record of their proposals."""

    policy: Policy
    scratch: Scratch
    links: np.ndarray  # [link, end]: pairs that are often linked, along which blocks grow.
    proposals: np.ndarray  # [turn, try]: the whole graphs that were proposed.
    accepted: np.ndarray
    """[turn]: the share of its proposals that were accepted, whole graphs and blocks alike."""
    changes: np.ndarray  # [a, b]: how many turns changed that pair's relation.
    before: np.ndarray  # Scratch space for a graph.

    @classmethod
    def of(cls, policy: Policy, presence: np.ndarray, turns: int) -> Self:
        """`presence[a, b]` is how often the pair has been linked."""
        size, pairs = len(presence), policy.environment.pairs
        links = pairs[np.argsort(-presence[*pairs.T], kind="stable")[: LINKS_A_VARIABLE * size]]
        proposals = np.zeros((turns, TRIES, 3, size), np.int64)
        records = proposals, np.zeros(turns), np.zeros((size, size))
        return cls(policy, policy.scratch(size), links, *records, np.zeros((3, size), np.int64))


@kernel
def jump(jumps: Jumps, turn: int, chain: Chain, fitter: Fitter, rng: np.random.Generator) -> None:
    """Offer the chain some whole graphs, and then some ways to redraw one block."""
    size = chain.graph.shape[1]
    copy_graph(chain.graph, jumps.before)
    choices = EVERY_NODE, _block(jumps.links, size, rng)
    for nodes in choices:
        present = roll_out(jumps.policy, chain.trial, nodes, False, jumps.scratch, rng)
        for attempt in range(TRIES):
            proposed = roll_out(jumps.policy, chain.trial, nodes, True, jumps.scratch, rng)
            if nodes == EVERY_NODE:
                copy_graph(chain.trial, jumps.proposals[turn, attempt])
            if accept_or_reject(
                chain, nodes & all_nodes(chain.graph), present - proposed, fitter, rng
            ):
                present = proposed
                jumps.accepted[turn] += 1 / (len(choices) * TRIES)
    for a in range(size):
        for b in range(size):
            jumps.changes[a, b] += relation(chain.graph, a, b) != relation(jumps.before, a, b)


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
