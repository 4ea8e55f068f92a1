"""What the deterministic workspace can ask."""

from dataclasses import dataclass
from enum import StrEnum

from core.graph import Pair
from core.interview.stakes import Stake


class Kind(StrEnum):
    LINK = "link"
    """Answered by a claim about the edge."""
    ORDER = "order"
    """Answered by which came first."""


@dataclass(frozen=True)
class Question:
    kind: Kind
    pair: Pair
    """In an order question, the cause comes second."""
    stake: Stake | None = None
