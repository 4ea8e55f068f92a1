"""What a result rests on.

A graph or an effect comes with a list of assumptions. Whether it is settled, what to ask next, the
warnings and the report are all read off that list, in both workspaces.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from typing import NamedTuple

from core.effects.cautions import Caution
from core.features.formulas import Formula
from core.graph import Pair
from core.identification import Query
from core.identification.estimand import Estimand
from core.identification.obstacles import Flaw, Obstacle
from core.independence import IndependenceTest
from core.interview.questions import DesignQuestion, Question
from core.interview.quick_regression import QuickFit
from core.interview.signs.sign import Sign
from core.interview.stakes import Stake
from core.interview.timing import Placing, Timing
from core.knowledge.disputes import Dispute
from core.knowledge.loops import Loop
from core.tables.table import LeftOut


class State(StrEnum):
    MET = "met"
    """Somebody has vouched for it, or it has been checked."""
    OPEN = "open"
    DISPUTED = "disputed"
    """Another expert, the graph or the table speaks against it."""
    UNKNOWABLE = "unknowable"
    """No table can confirm it. It is stated beside the result, and does not hold it up."""


@dataclass(frozen=True)
class GraphIsRight:
    """The starting graph is taken at its word."""


class Candidate(NamedTuple):
    """One line of a checklist."""

    name: str
    shown: bool
    """Whether the graph has its arrow."""
    chance: float | None
    """That it is a direct cause, by the table. None without one."""


@dataclass(frozen=True)
class CausesAreKnown:
    """An expert has said which of the candidates directly affect a variable."""

    effect: str
    candidates: tuple[Candidate, ...]

    @property
    def expected_corrections(self) -> float:
        """How many arrows the answer is expected to add or remove."""
        return sum(abs(x.shown - x.chance) for x in self.candidates if x.chance is not None)


@dataclass(frozen=True)
class ResultIsKnown:
    """It is known which of the columns that a formula ties was computed from the others."""

    formula: Formula


@dataclass(frozen=True)
class ArrowsAgree:
    """The stated arrows can all hold. It is listed only where some close a loop."""

    loop: Loop


@dataclass(frozen=True)
class LinkIsKnown:
    """It is known how two variables are related."""

    pair: Pair


@dataclass(frozen=True)
class GraphFits:
    """The graph is right to leave two variables unlinked, though a test finds them related."""

    test: IndependenceTest


@dataclass(frozen=True)
class Sorted:
    """These variables came before the anchor, or after it."""

    names: tuple[str, ...]
    timing: Timing
    anchor: str
    otherwise: tuple[QuickFit | None, ...] = ()
    """For each, the effect if it alone is on the wrong side."""


class Doubt(Enum):
    """Why an answer may have been a slip."""

    TABLE = auto()
    """The opposite order fits the table far better."""
    FIXES_OUTCOME = auto()
    ENDS_INTERVIEW = auto()


@dataclass(frozen=True)
class Confirmed:
    """An answer that is in doubt was meant."""

    placing: Placing
    anchor: str
    doubt: Doubt
    otherwise: QuickFit | None


@dataclass(frozen=True)
class Unopposed:
    """The table does not speak against these answers, on which the estimate hangs."""

    placings: tuple[tuple[Placing, QuickFit | None], ...]
    timing: tuple[tuple[str, Timing], ...]
    """All that has been said of order."""


@dataclass(frozen=True)
class Usable:
    """A column that came first can be adjusted for. It is listed only where it can't."""

    name: str
    reason: LeftOut


@dataclass(frozen=True)
class Unsorted:
    """It is known whether a variable, on which the estimate depends, came before the anchor."""

    variable: str
    anchor: str
    stake: Stake | None = None


@dataclass(frozen=True)
class Negligible:
    """To adjust for these unsorted variables as well would hardly move the estimate."""

    names: tuple[str, ...]
    """From the one that is likely to move it least."""
    estimand: Estimand
    anchor: str


@dataclass(frozen=True)
class Identified:
    """Some route leads to the effect. It is listed only where an obstacle is in the way."""

    obstacle: Obstacle
    query: Query


@dataclass(frozen=True)
class ChoiceIsValid:
    """The analyst's own route is valid. It is listed only where it has a flaw."""

    flaw: Flaw
    query: Query


@dataclass(frozen=True)
class RouteHolds:
    """The estimand's own condition: no hidden cause, or the exclusion of an instrument."""

    estimand: Estimand
    query: Query


class SplitCondition(Enum):
    ADJUSTMENT = auto()
    """The total effect is found by adjustment."""
    ORDER = auto()
    """The first of the names came after the second."""
    UNCONFOUNDED = auto()
    """The two names share no hidden cause."""
    NO_SIDE_PATH = auto()
    """Nothing that follows from X confounds a mediator and Y. The names are a suspect and that
    mediator, if there is one."""
    GRAPH = auto()
    """The graph closes every back door. The names are the ends of a link that is still open."""


@dataclass(frozen=True)
class SplitHolds:
    """One condition on splitting the effect into direct and indirect."""

    condition: SplitCondition
    query: Query
    through: tuple[str, ...]
    names: tuple[str, ...]


@dataclass(frozen=True)
class ExpertsAgree:
    """The effect is the same whichever side of a dispute is right."""

    dispute: Dispute


@dataclass(frozen=True)
class LinksMayErr:
    """The links on show are right, but for so many. Faint ones may be missing."""

    shown: int
    expected_wrong: float


@dataclass(frozen=True)
class Converged:
    """The sampled graphs are a fair picture of the belief."""


@dataclass(frozen=True)
class Estimable:
    """The rows allow the comparison. It is listed only where the estimator refuses."""

    refusal: str


@dataclass(frozen=True)
class Caveat:
    """What the estimator took for granted about the rows, or had to give up."""

    caution: Caution


@dataclass(frozen=True)
class PlainDesign:
    """The rows are independent cases with a plain outcome. It is listed only against a sign."""

    sign: Sign
    query: Query


type Premise = (
    GraphIsRight
    | CausesAreKnown
    | ResultIsKnown
    | ArrowsAgree
    | LinkIsKnown
    | GraphFits
    | Sorted
    | Confirmed
    | Unopposed
    | Usable
    | Unsorted
    | Negligible
    | Identified
    | ChoiceIsValid
    | RouteHolds
    | SplitHolds
    | ExpertsAgree
    | LinksMayErr
    | Converged
    | Estimable
    | Caveat
    | PlainDesign
)


@dataclass(frozen=True)
class Assumption:
    premise: Premise
    state: State
    question: Question | None = None
    """The one whose answer would meet it."""
    set_aside: bool = False
    """Whether the question was put, and the experts could not say."""

    @property
    def unmet(self) -> bool:
        return self.state in (State.OPEN, State.DISPUTED)


@dataclass(frozen=True)
class Audit:
    """What came of checking a premise against the table."""

    raised: tuple[Assumption, ...] = ()
    """The open assumptions that take its place. There are none if it holds."""
    interval: tuple[float, float] | None = None
    """The effect's 95% interval if they go the other way."""


type Auditable = Unopposed | Negligible
"""The premises that take a search or many fits to check, and no question."""


class Assumptions(tuple[Assumption, ...]):
    """The most pressing first."""

    @property
    def unmet(self) -> "Assumptions":
        return Assumptions(each for each in self if each.unmet)

    @property
    def settled(self) -> bool:
        return not self.unmet

    @property
    def questions(self) -> tuple[Question, ...]:
        """What is left to ask, best first."""
        return self._questions(set_aside=False)

    @property
    def unanswered(self) -> tuple[Question, ...]:
        """What still matters, but the experts could not say."""
        return self._questions(set_aside=True)

    @property
    def revisable_design(self) -> tuple[DesignQuestion, ...]:
        """The questions on the table's design that need no answer, and may be given one."""
        asked = (each.question for each in self if not each.unmet)
        return tuple(each for each in asked if isinstance(each, DesignQuestion))

    @property
    def unaudited(self) -> tuple[Auditable, ...]:
        return (*self.unmet.premises(Unopposed), *self.unmet.premises(Negligible))

    def premises[P](self, kind: type[P]) -> Iterator[P]:
        return (each.premise for each in self if isinstance(each.premise, kind))

    def first[P](self, kind: type[P]) -> P | None:
        return next(self.premises(kind), None)

    def behind(self, question: Question) -> "Assumptions":
        """Those that raise this question."""
        return Assumptions(each for each in self if each.question == question)

    def _questions(self, *, set_aside: bool) -> tuple[Question, ...]:
        asked = (each.question for each in self.unmet if each.set_aside == set_aside)
        return tuple(dict.fromkeys(filter(None, asked)))
