"""What an expert can be asked. Each kind is a type, and `Question` is matched exhaustively."""

from dataclasses import dataclass

from core.graph import Pair, pair
from core.identification import Query
from core.identification.estimand import Instrument


@dataclass(frozen=True)
class LinkQuestion:
    """How are two variables related?"""

    pair: Pair

    @property
    def names(self) -> Pair:
        return self.pair


@dataclass(frozen=True)
class OrderQuestion:
    """Which came first, a variable or the anchor? The anchor is the cause, or its instrument."""

    variable: str
    anchor: str

    @property
    def pair(self) -> Pair:
        return self.variable, self.anchor

    names = pair


@dataclass(frozen=True)
class ConfoundingQuestion:
    """Does something unmeasured drive both?"""

    cause: str
    effect: str

    @property
    def pair(self) -> Pair:
        return self.cause, self.effect

    names = pair


@dataclass(frozen=True)
class ExclusionQuestion:
    """Does a would-be instrument reach Y only through X?"""

    instrument: Instrument
    query: Query

    @property
    def pair(self) -> Pair:
        return pair(self.instrument.node, self.query.y)

    names = pair


@dataclass(frozen=True)
class CausesQuestion:
    """A checklist: which of the candidates directly affect a variable?"""

    effect: str
    candidates: tuple[str, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return self.effect, *self.candidates


type PairQuestion = LinkQuestion | OrderQuestion | ConfoundingQuestion | ExclusionQuestion
type Question = PairQuestion | CausesQuestion
"""Each has the `names` of the variables concerned."""
