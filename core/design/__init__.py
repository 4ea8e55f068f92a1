"""From a table to the design matrix, and the moments, that both methods learn structure from."""

from core.design.covariance import correlation
from core.design.encoding import completed
from core.design.moments import Moments
from core.design.redundancy import Redundancy, redundancies

__all__ = ["Moments", "Redundancy", "completed", "correlation", "redundancies"]
