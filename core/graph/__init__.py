"""The one graph type, and the algorithms on it."""

from core.graph.graph import Edge, Graph, Mark, Pair, Point, pair
from core.graph.roles import Role

__all__ = ["Edge", "Graph", "Mark", "Pair", "Point", "Role", "pair"]
