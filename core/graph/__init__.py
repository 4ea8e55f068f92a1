"""The one graph type, and the algorithms on it."""

from core.graph.diagram import Diagram
from core.graph.graph import Edge, Graph, Mark, Pair, Point, pair
from core.graph.paths import Path
from core.graph.roles import Role

__all__ = ["Diagram", "Edge", "Graph", "Mark", "Pair", "Path", "Point", "Role", "pair"]
