"""What an expert can be asked. Each kind is a type, and `Question` is matched exhaustively."""

from dataclasses import dataclass
from itertools import combinations

from core.features.formulas import Formula
from core.graph import Pair, pair
from core.identification import Query
from core.identification.estimand import Instrument
from core.interview.signs.sign import Sign
from core.knowledge.answers import Answer, Claim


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
class RepeatQuestion:
    """An earlier question in other words, since its answer may have been a slip."""

    first: LinkQuestion | OrderQuestion | ConfoundingQuestion
    rivals: tuple[Answer, ...] = ()
    """If the expert has answered it both ways, the two answers to choose between."""

    @property
    def pair(self) -> Pair:
        return self.first.pair

    names = pair


@dataclass(frozen=True)
class CausesQuestion:
    """A checklist: which of the candidates directly affect a variable?"""

    effect: str
    candidates: tuple[str, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return self.effect, *self.candidates


@dataclass(frozen=True)
class FormulaQuestion:
    """A formula ties some columns: which of the `results` was computed from the others?"""

    formula: Formula
    results: tuple[str, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return self.formula.columns

    def answers(self, result: str | None) -> tuple[Answer, ...]:
        """What it comes to that `result` was computed, or with None, that nobody can say."""
        if result is None:
            return tuple(Answer(a, Claim.UNKNOWN, b) for a, b in combinations(self.names, 2))
        return tuple(Answer(a, Claim.CAUSES, b) for a, b in self.formula.arrows(result))


@dataclass(frozen=True)
class DesignQuestion:
    """Is the table what this sign suggests? A reply changes the options, and is not logged."""

    sign: Sign
    query: Query

    @property
    def names(self) -> tuple[str, ...]:
        return self.query


type PairQuestion = (
    LinkQuestion | OrderQuestion | ConfoundingQuestion | ExclusionQuestion | RepeatQuestion
)
type Question = PairQuestion | CausesQuestion | FormulaQuestion | DesignQuestion
"""Each has the `names` of the variables concerned."""
