"""From a table to the design matrix, and the moments, that both methods learn structure from."""

from core.features.covariance import correlation
from core.features.encoding import completed
from core.features.matrix import FeatureIndex
from core.features.moments import Moments, Preparation
from core.features.redundancy import Redundancy, redundancies

__all__ = [
    "FeatureIndex", "Moments", "Preparation", "Redundancy", "completed", "correlation",
    "redundancies",
]  # fmt: skip
