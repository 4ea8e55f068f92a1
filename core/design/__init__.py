"""From a table to the design matrix, and the moments, that both methods learn structure from."""

from core.design.covariance import correlation
from core.design.encoding import completed
from core.design.features import Layout
from core.design.moments import Moments, Preparation
from core.design.redundancy import Redundancy, redundancies

__all__ = [
    "Layout", "Moments", "Preparation", "Redundancy", "completed", "correlation", "redundancies",
]  # fmt: skip
