"""From a diagram and a query to an estimand, or to the reason why there is none."""

from core.identification.query import Query
from core.identification.validity import flaw
from core.identification.verdict import Verdict, identify, possible_estimands

__all__ = ["Query", "Verdict", "flaw", "identify", "possible_estimands"]
