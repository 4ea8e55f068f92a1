"""What identification returns and estimation takes: the effect in terms of what was measured."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum


class Basis(StrEnum):
    """Why an adjustment set was picked."""

    PARENTS = "parents"
    """The direct causes of X, which is the paper's set."""
    OPTIMAL = "optimal"
    """The set nearest to Y, which gives the least variance."""
    RANDOMISED = "randomised"
    """X was set by chance, so the empty set will do."""
    EARLIER = "earlier"
    """They came before X, so they are safe whatever the links are."""
    OWN = "own"
    """The caller's choice."""


@dataclass(frozen=True)
class NoEffect:
    """X can't cause Y, so there is nothing to fit."""

    @property
    def uses(self) -> tuple[str, ...]:
        """The variables that an estimand needs, besides X and Y."""
        return ()


@dataclass(frozen=True)
class BackDoor:
    """Compare rows that differ in X and are alike in `adjust`."""

    adjust: tuple[str, ...] = ()
    basis: Basis = Basis.OWN

    @property
    def uses(self) -> tuple[str, ...]:
        return self.adjust


@dataclass(frozen=True)
class Instrument:
    """Among rows alike in `given`, see how far Y follows the part of X that `node` moves."""

    node: str
    given: tuple[str, ...] = ()

    @property
    def uses(self) -> tuple[str, ...]:
        return (self.node, *self.given)

    def also_given(self, names: Iterable[str]) -> "Instrument":
        return Instrument(self.node, tuple(dict.fromkeys([*self.given, *names])))


@dataclass(frozen=True)
class FrontDoor:
    """Among rows alike in `given`, chain X's effect on the mediators with theirs on Y."""

    mediators: tuple[str, ...]
    given: tuple[str, ...] = ()

    @property
    def uses(self) -> tuple[str, ...]:
        return (*self.mediators, *self.given)


Estimand = NoEffect | BackDoor | Instrument | FrontDoor
