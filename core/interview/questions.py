"""What the deterministic workspace can ask."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from core.graph import Pair
from core.identification import Query
from core.identification.estimand import Instrument
from core.independence import IndependenceTest
from core.interview.stakes import Stake


class Kind(StrEnum):
    LINK = "link"
    """Answered by a claim about the edge."""
    ORDER = "order"
    """Answered by which came first."""


class Exclusion(NamedTuple):
    """Whether a variable reaches Y only through X, which would make it this instrument."""

    instrument: Instrument
    query: Query


@dataclass(frozen=True)
class Question:
    kind: Kind
    pair: Pair
    """In an order question, the cause comes second."""
    stake: Stake | None = None
    exclusion: Exclusion | None = None
    failure: IndependenceTest | None = None
    """The test that the graph fails for lack of this link."""
    confounding: bool = False
    """Whether it asks only if something unmeasured drives both, the first being the cause."""
