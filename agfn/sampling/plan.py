"""The sampler's settings."""

from dataclasses import dataclass
from enum import StrEnum


class Recipe(StrEnum):
    GUIDED = "guided"
    """The chains, with the policy's proposals where they are slow."""
    CHAINS = "chains"
    """The chains alone, which need no torch."""
    POLICY = "policy"
    """The policy alone, trained with replay from the chains."""
    ON_POLICY = "on-policy"
    """As published, the policy alone, on its own trajectories: see `agfn.gflownet.published`."""

    @property
    def alone(self) -> bool:
        """Whether the policy's graphs are reported uncorrected."""
        return self in (Recipe.POLICY, Recipe.ON_POLICY)


@dataclass(frozen=True)
class Plan:
    seconds: float = 600
    device: str = "auto"
    seed: int = 0
    recipe: Recipe = Recipe.GUIDED
    cores: int = 0
    """By default, all that the process may use."""
    repeatable: bool = False
    """Whether the seconds are estimated from the work done, so that no clock decides the result."""
