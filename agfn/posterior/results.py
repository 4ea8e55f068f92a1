"""The plain types that callers see. The window holds them without loading any compiled code."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from core.graph import Pair


class Strategy(StrEnum):
    QUERY_AIMED = "query-aimed"
    INFORMATION_GAIN = "information-gain"
    CROSS_ENTROPY = "cross-entropy"
    RANDOM = "random"


class Question(NamedTuple):
    pair: Pair
    value: float
    worthwhile: bool


@dataclass(frozen=True, eq=False)
class EffectDistribution:
    """Of the change in Y over a contrast in X, with both structural and sampling uncertainty."""

    mean: float
    draws: np.ndarray
    """Equally likely values."""
    causes: float
    """The probability that X is an ancestor of Y. Otherwise the effect is exactly zero."""
    identified: float
    """The share of the belief whose effect holds even if an arrow may hide confounding."""

    @property
    def interval(self) -> tuple[float, float]:
        low, high = np.quantile(self.draws, [0.025, 0.975])
        return float(low), float(high)

    def given_any(self) -> "EffectDistribution":
        """The distribution in the graphs in which X causes Y. There must be some."""
        return replace(
            self, mean=self.mean / self.causes, draws=self.draws[self.draws != 0], causes=1
        )
