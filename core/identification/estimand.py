"""What identification returns and estimation takes: the effect in terms of what was measured."""

from dataclasses import dataclass


@dataclass(frozen=True)
class NoEffect:
    """X can't cause Y, so there is nothing to fit."""


@dataclass(frozen=True)
class BackDoor:
    """Compare rows that differ in X and are alike in `adjust`."""

    adjust: tuple[str, ...] = ()


Estimand = NoEffect | BackDoor
