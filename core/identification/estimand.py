"""What identification returns and estimation takes: the effect in terms of what was measured."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import ClassVar, Self


class Rationale(StrEnum):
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

    covariates: ClassVar[tuple[str, ...]] = ()
    uses: ClassVar[tuple[str, ...]] = ()
    """All the variables that an estimand needs, besides X and Y."""

    def with_covariates(self, names: Iterable[str]) -> Self:
        return self


@dataclass(frozen=True)
class BackDoor:
    """E[Y | do(x)] = E[E[Y | x, Z]], where Z is `adjust`."""

    adjust: tuple[str, ...] = ()
    rationale: Rationale = Rationale.OWN

    @property
    def covariates(self) -> tuple[str, ...]:
        return self.adjust

    uses = covariates

    def with_covariates(self, names: Iterable[str]) -> Self:
        return replace(self, adjust=tuple(names))


@dataclass(frozen=True)
class Instrument:
    """The effect is Cov(Y, Z | W) / Cov(X, Z | W), where Z is `node` and W is `given`."""

    node: str
    given: tuple[str, ...] = ()

    @property
    def covariates(self) -> tuple[str, ...]:
        return self.given

    @property
    def uses(self) -> tuple[str, ...]:
        return (self.node, *self.given)

    def with_covariates(self, names: Iterable[str]) -> Self:
        return replace(self, given=tuple(names))


@dataclass(frozen=True)
class FrontDoor:
    """E[Y | do(x), w] = Σ_m P(m | x, w) Σ_x' P(x' | w) E[Y | x', m, w], where w is `given`."""

    mediators: tuple[str, ...]
    given: tuple[str, ...] = ()

    @property
    def covariates(self) -> tuple[str, ...]:
        return self.given

    @property
    def uses(self) -> tuple[str, ...]:
        return (*self.mediators, *self.given)

    def with_covariates(self, names: Iterable[str]) -> Self:
        return replace(self, given=tuple(names))


Estimand = NoEffect | BackDoor | Instrument | FrontDoor
