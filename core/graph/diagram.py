"""A causal graph, with the role of each variable: measured, latent, selected or randomised."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from core.graph.bits import members
from core.graph.graph import Graph, Mark
from core.graph.meek import Pdag
from core.graph.roles import Role


@dataclass(frozen=True)
class Diagram:
    """The graph is acyclic, and its `--` edges are those that Meek's rules leave open."""

    graph: Graph
    roles: Mapping[str, Role] = field(default_factory=dict, hash=False)
    """A node that is not here is measured."""
    ancestral: bool = False
    """Whether it is a maximal ancestral graph, in which an arrow may also hide confounding."""

    def role(self, name: str) -> Role:
        return self.roles.get(name, Role.MEASURED)

    def having(self, *roles: Role) -> int:
        """The nodes with one of these roles, as a bitset."""
        return self.graph.bits(name for name in self.graph.nodes if self.role(name) in roles)

    @cached_property
    def measured(self) -> int:
        return self.having(Role.MEASURED, Role.RANDOMISED)

    @cached_property
    def selected(self) -> int:
        return self.having(Role.SELECTED)

    @cached_property
    def causal_graph(self) -> Graph:
        """Without `->` or `<->` into a randomised variable, and with its `--` edges outward."""
        randomised = self.having(Role.RANDOMISED)
        if not randomised:
            return self.graph
        state = Pdag.of(self.graph)
        outward = [
            (node, other)
            for node in members(randomised)
            for other in members(state.neighbours[node])
        ]
        for node, other in outward:
            if state.neighbours[node] >> other & 1:
                state.direct(node, other)
        for node in members(randomised):
            for parent in members(state.parents[node]):
                state.children[parent] &= ~(1 << node)
            state.parents[node] = 0
        state.propagate((a, b) for a, b in outward if state.children[a] >> b & 1)
        edges = [
            edge
            for edge in state.to_graph(self.graph).edges
            if edge.mark is not Mark.BIDIRECTED or not self.graph.bits(edge.pair) & randomised
        ]
        return Graph.of(edges, self.graph.nodes)
