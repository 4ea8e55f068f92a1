"""The plain types that callers see. The window holds them without loading any compiled code."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from core.graph import Graph, Pair
from core.identification import Query
from core.interview.questions import (
    Question,
)
from core.interview.timing import Timing

NO_EFFECT, ADJUSTED, CONFOUNDED = range(3)
"""What a graph says of the effect: there is none, a set identifies it, or no set does."""
RESTS_ON = 0.1
"""An arrow that could hide a confounder is asked about if so much of the belief rests on it."""


class Strategy(StrEnum):
    QUERY_AIMED = "query-aimed"
    INFORMATION_GAIN = "information-gain"
    CROSS_ENTROPY = "cross-entropy"
    RANDOM = "random"


class RankedQuestion(NamedTuple):
    question: Question
    value: float
    worthwhile: bool

    @property
    def pair(self) -> Pair:
        a, b = self.question.names[:2]
        return a, b


@dataclass(frozen=True)
class Trust:
    """How far the data is believed."""

    rows: float
    """What the table counts as."""
    misfit: float
    links_right: float
    """The chance that a link which the data shows is there, and runs that way."""
    links_right_at_first: float
    """The same, before the data was checked against the answers."""


@dataclass(frozen=True, eq=False)
class GraphEffects:
    """What each of the belief's whole graphs says of one effect, by a quick regression."""

    query: Query
    variables: tuple[str, ...]
    adjusted: np.ndarray
    """[graph, variable]: whether it is in the graph's adjustment set."""
    verdicts: np.ndarray
    estimates: np.ndarray
    """Zero where there is no effect, and NaN where there is no telling. So are the `errors`."""
    errors: np.ndarray
    causes: float
    """The chance that X causes Y: by a path, or without one, as far as the estimate suggests."""
    no_effect: float
    """The chance that X can't affect Y. The verdicts leave aside what the expert has denied."""
    timing: Mapping[str, Timing]
    """The variables that somebody has placed before or after X."""
    unvouched: dict[str, float]
    """The head of each arrow out of X that could hide a confounder, and the share on it."""
    identified: float
    """The share whose effect rests on no such arrow."""
    confounded: tuple[Graph, ...]
    """Some equally likely graphs in which no set works, with the confounders that were named."""
