"""Testing a graph against a table, by the independences that it implies."""

from core.independence.check import GraphCheck, IndependenceTest, check_graph

__all__ = ["GraphCheck", "IndependenceTest", "check_graph"]
