"""From a graph and a query to an estimand, or to the reason why there is none."""

from core.identification.query import Query
from core.identification.verdict import Adjustment, Verdict, identify, possible_adjustments

__all__ = ["Adjustment", "Query", "Verdict", "identify", "possible_adjustments"]
