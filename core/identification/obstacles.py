"""Why an effect is not identified, or why one way to estimate it would be biased."""

from dataclasses import dataclass

from core.graph import Edge, Pair, Path


@dataclass(frozen=True)
class Confounding:
    """No measured variables block this path without opening another."""

    path: Path
    measure: tuple[str, ...]
    """Unmeasured nodes that would complete a valid set. Empty if a `<->` edge is the cause."""


@dataclass(frozen=True)
class SelectionBias:
    """The way the rows were chosen distorts the effect, whatever is adjusted for."""

    selected: tuple[str, ...]
    path: Path | None
    """A path that it opens. Choosing rows by the outcome or a mediator biases without one."""


@dataclass(frozen=True)
class InvisibleArrow:
    """This arrow of an ancestral graph starts a causal path, and may hide a common cause."""

    arrow: Edge


@dataclass(frozen=True)
class OpenEdges:
    """Validity depends on which way these undirected edges point."""

    pairs: tuple[Pair, ...]


@dataclass(frozen=True)
class NotMeasured:
    names: tuple[str, ...]


@dataclass(frozen=True)
class Forbidden:
    """These are X, Y, nodes on a causal path between them, or descendants of such nodes."""

    names: tuple[str, ...]


@dataclass(frozen=True)
class OpenPath:
    """The set leaves this biasing path open, or opens it."""

    path: Path


@dataclass(frozen=True)
class Unrelated:
    """No open path joins this proposed instrument to X."""

    node: str


@dataclass(frozen=True)
class NoFrontDoor:
    """A causal path goes round these mediators, or a back door to or from them is open."""

    mediators: tuple[str, ...]


Obstacle = Confounding | SelectionBias | InvisibleArrow | NotMeasured
"""Why no estimand exists. `NotMeasured` is about X or Y themselves."""
Flaw = (
    NotMeasured
    | Forbidden
    | OpenPath
    | OpenEdges
    | SelectionBias
    | InvisibleArrow
    | Unrelated
    | NoFrontDoor
)
"""Why a given set, instrument or front door is not valid."""
