"""The values that a study is made of."""

from dataclasses import dataclass, field, replace
from enum import StrEnum

from agfn.posterior.results import Strategy
from agfn.sampling.draws import Draws
from core.discovery import Algorithm, Remarks
from core.effects import EffectOptions
from core.features import Redundancy
from core.graph import Edge, Graph, Pair, Point, Role
from core.identification import Query
from core.knowledge.answers import DEFAULT_CONFIDENCE


class Workspace(StrEnum):
    DETERMINISTIC = "deterministic"
    BAYESIAN = "bayesian"


QUESTIONNAIRE = "questionnaire"
"""The `workspace` of an answer that came in a workbook."""


class Origin(StrEnum):
    LEARNED = "learned"
    IMPORTED = "imported"
    DRAWN = "drawn"


@dataclass(frozen=True)
class Start:
    """The graph before any answer."""

    graph: Graph
    origin: Origin
    given: tuple[Edge, ...] = ()
    """The arrows that a person asserted. Any other holds only while the collider behind it does."""
    roles: dict[str, Role] = field(default_factory=dict)
    """The roles that the graph's author marked."""
    ancestral: bool = False
    notes: tuple[str, ...] = ()
    redundant: tuple[Redundancy, ...] = ()
    """The columns that it was learned without."""
    stability: tuple[tuple[Edge, float], ...] = ()
    remarks: Remarks = field(default_factory=Remarks)
    searched: Graph | None = None
    """The DAG from which learning resumes after an answer."""
    exposures: tuple[str, ...] = ()
    """This and the next two are the marks in the graph's file, kept for export."""
    outcomes: tuple[str, ...] = ()
    adjusted: tuple[str, ...] = ()


@dataclass(frozen=True)
class Analysis:
    """One causal question, and how it is to be answered."""

    query: Query
    options: EffectOptions = field(default_factory=EffectOptions)


@dataclass(frozen=True)
class Settings:
    method: Algorithm = Algorithm.AUTO
    seed: int = 0
    trust_graph: bool = False
    """Whether a learned graph is taken as right, as the paper takes it."""
    temperature: float | None = None
    """Fixes the posterior's temperature. None sets it from how well the model fits the data."""
    graph_confidence: float = DEFAULT_CONFIDENCE
    """The Bayesian workspace's confidence in each pair of an imported or drawn graph."""
    strategy: Strategy | None = None
    around: int = 0
    """How many variables around the query the Bayesian method takes. 0 is all, if they fit."""


@dataclass(frozen=True)
class Layout:
    positions: dict[str, Point] = field(default_factory=dict)
    automatic: bool = False
    """Whether the positions were computed, and so may be recomputed without asking."""
    links: tuple[Pair, ...] = ()
    """Those that they were computed for."""

    def placing(self, name: str, place: Point | None) -> Layout:
        """Move a node, or with None remove it."""
        others = {each: at for each, at in self.positions.items() if each != name}
        return replace(self, positions=others | {name: place} if place else others)


@dataclass(frozen=True, eq=False)
class Derived:
    """Results that are slow to compute, each with a digest of the inputs that it was made from."""

    learned: Start | None = None
    learned_from: str = ""
    draws: Draws | None = None
    trained_on: str = ""
