"""The distribution to sample: the posterior over ancestral graphs, given knowledge and answers."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from agfn.score.evidence import Evidence
from core.errors import InputError
from core.knowledge.answers import Answer, Relation
from core.knowledge.constraints import Knowledge
from core.knowledge.log import standing

DEFAULT_TEMPERATURE = 2.0
IMPOSSIBLE = -1e7
"""The log-likelihood under an answer given as certain. Being finite, chains can climb out of it."""


class FlexibleFit(NamedTuple):
    """A second opinion: one graph, learned from all the rows and pruned by a flexible fit."""

    needs: np.ndarray
    """[a, b]: whether it has `a -> b`, or a link that may run that way."""
    found: np.ndarray
    """[a, b]: whether the search linked them, before the pruning."""
    support: np.ndarray
    """[a, b]: what `a` adds to the fit of `b` on its other causes, in standard errors, had the
    table as many rows as it counts for."""
    explained: np.ndarray
    """[b]: the share of its variance that its causes predict."""


@dataclass(frozen=True, eq=False)
class Target:
    """Proportional to exp(score / temperature), times the likelihood of each answer."""

    evidence: Evidence
    temperature: float
    allowed: np.ndarray
    """[a, b, relation]: whether the knowledge permits it."""
    answered: np.ndarray
    """[a, b, relation]: the log-likelihood of the answers on that pair."""
    misfit: float | None = None
    """Of the model to the table. None takes the model at its word."""
    fit: FlexibleFit | None = None
    """What the sampled graphs are judged by, where there is a `misfit`."""

    @classmethod
    def of(
        cls,
        evidence: Evidence,
        knowledge: Knowledge,
        log: Iterable[Answer] = (),
        temperature: float = DEFAULT_TEMPERATURE,
    ) -> Self:
        if not 0 < temperature < math.inf:
            raise InputError(f"The temperature must be a positive number, not {temperature}.")
        nodes = evidence.nodes
        return cls(evidence, temperature, knowledge.table(nodes), log_likelihoods(nodes, log))


def log_likelihoods(nodes: tuple[str, ...], log: Iterable[Answer]) -> np.ndarray:
    table = np.zeros((len(nodes), len(nodes), len(Relation)))
    for answer in standing(log):
        if answer.a in nodes and answer.b in nodes:
            a, b = nodes.index(answer.a), nodes.index(answer.b)
            for relation, chance in zip(Relation, answer.likelihood(), strict=True):
                value = math.log(chance) if chance else IMPOSSIBLE
                table[a, b, relation] += value
                table[b, a, relation.reverse] += value
    # Only differences within a pair matter. This way, "don't know" leaves the table at zero.
    return np.round(table - table.max(axis=-1, keepdims=True), 12)
