"""What a reader must know before leaning on an estimate."""

from dataclasses import dataclass

from core.effects.options import Population


@dataclass(frozen=True)
class RowsDropped:
    """Rows with gaps in columns that are never filled in, such as the cause."""

    rows: int
    columns: tuple[str, ...]


@dataclass(frozen=True)
class CovariatesImputed:
    rows: int
    columns: tuple[str, ...]


@dataclass(frozen=True)
class OutcomesWeighted:
    """Rows without an outcome, for which similar rows stand in."""

    rows: int
    outcome: str


@dataclass(frozen=True)
class ThinOverlap:
    cause: str
    share: float
    """Of the population that has few counterparts at another value of the cause."""


@dataclass(frozen=True)
class PopulationNarrowed:
    """The data can't speak for everyone."""

    cause: str
    unmatched: float
    """The share of everyone that has no counterpart."""
    population: Population


@dataclass(frozen=True)
class CodesAveraged:
    """The outcome is a score, whose steps were taken to be equal."""

    outcome: str


@dataclass(frozen=True)
class Clustered:
    """The interval takes a column's groups for clusters, until the analyst says otherwise."""

    column: str
    groups: int


@dataclass(frozen=True)
class Censored:
    """Rows that were lost before the horizon, for which similar rows stand in."""

    rows: int


@dataclass(frozen=True)
class FewClusters:
    column: str
    groups: int


@dataclass(frozen=True)
class WildValue:
    """One value lies far beyond all the others of its column."""

    column: str
    row: int
    """Of the table, counted from 1."""
    value: float
    nearest: float
    replaced: bool = False
    """Whether the nearest value stood in for it, as it does in a covariate."""


@dataclass(frozen=True)
class InstrumentStrength:
    """The estimate describes those whose cause the instrument moves."""

    instrument: str
    cause: str
    f: float
    """The first stage's F statistic."""
    compliers: float | None
    """Their share, if the instrument and the cause both have two values."""

    @property
    def weak(self) -> bool:
        """By Staiger and Stock's rule."""
        return self.f < 10


Caution = (
    RowsDropped
    | InstrumentStrength
    | CovariatesImputed
    | OutcomesWeighted
    | ThinOverlap
    | PopulationNarrowed
    | CodesAveraged
    | Clustered
    | Censored
    | FewClusters
    | WildValue
)
