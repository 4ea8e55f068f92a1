"""What a graph with hidden causes says to fit, and which changes it leaves unknown.

A district is a set of variables that hidden causes tie together. By Tian and Pearl, a joint
distribution is a product of one factor for each district, and setting a variable removes its own
term. That term can be told apart unless the variable's district holds one of its children.
"""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import NamedTuple, Self

import numpy as np

from core.graph import Diagram, Graph, Mark
from core.graph.bits import members, reach, union
from core.graph.projection import project
from core.identification import Query
from core.identification.orientations import both_ways, invisible_start, oriented

ORIENTATIONS = 16
"""Open links are directed at random so many times, so that each way has over 2.5% of the weight."""


class Family(NamedTuple):
    """A variable, and what it is fitted on: its district among its ancestors, and their parents."""

    name: str
    inputs: tuple[str, ...]


@dataclass(frozen=True)
class Structure:
    graph: Graph
    """Of the measured variables, with only `->` and `<->`."""

    @classmethod
    def of(cls, diagram: Diagram, measured: Collection[str]) -> Self:
        """The diagram has no open link. Whatever may confound two variables becomes `<->`."""
        graph = diagram.causal_graph
        # To choose rows by a variable ties its causes together, as a hidden cause would.
        tied = list(combinations(graph.names(reach(diagram.selected, graph.parents)), 2))
        for a, _, b in graph.marked(Mark.DIRECTED) if diagram.ancestral else ():
            if invisible := invisible_start(diagram, Query(a, b)):
                tied.append(invisible.pair)
        graph = Graph.of([*graph.edges, *((a, Mark.BIDIRECTED, b) for a, b in tied)], graph.nodes)
        return cls(project(graph, set(graph.nodes) - set(measured)))

    @cached_property
    def families(self) -> tuple[Family, ...]:
        """Causes come before their effects."""
        graph, found = self.graph, []
        for name in sorted(graph.nodes, key=lambda name: graph.ancestors(name).bit_count()):
            district = self._district(name, graph.ancestors(name))
            inputs = (district | union(district, graph.parents)) & ~graph.bits([name])
            found.append(Family(name, tuple(sorted(graph.names(inputs)))))
        return tuple(found)

    def downstream(self, names: Iterable[str]) -> set[str]:
        """The variables that any of these affects."""
        graph = self.graph
        return set(graph.names(reach(union(graph.bits(names), graph.children), graph.children)))

    def tied_to(self, name: str) -> tuple[str, ...]:
        """Its inputs that only stand in for a hidden cause, so that to set one moves nothing."""
        return self.graph.names(self._district(name, self.graph.ancestors(name)))

    def is_confounded(self, name: str, settings: Collection[str]) -> bool:
        """Whether hidden causes leave unknown what the settings do to this variable."""
        graph, fixed = self.graph, self.graph.bits(settings)
        ancestors, carriers = graph.ancestors(name), self._carriers(name, fixed)
        districts = (
            (node, self._district(graph.nodes[node], ancestors)) for node in members(fixed)
        )
        return any(own & carriers and own & graph.children[node] for node, own in districts)

    def pathway(self, name: str, settings: Collection[str]) -> set[str]:
        """The variables on the paths from the settings to this one, with both ends."""
        graph, fixed = self.graph, self.graph.bits(settings)
        carriers = self._carriers(name, fixed) & reach(fixed, graph.children)
        return set(graph.names(carriers | union(carriers, graph.parents) & fixed))

    def _carriers(self, name: str, fixed: int) -> int:
        """A variable's ancestors, once the arrows into the `fixed` ones are cut."""
        return reach(self.graph.bits([name]), self.graph.parents, ~fixed)

    def _district(self, name: str, within: int) -> int:
        return reach(self.graph.bits([name]) & within, self.graph.spouses, within)


def orientations(graph: Graph) -> Counter[Graph]:
    """Ways to direct the open links, each with how often it was drawn."""
    rng, found = np.random.default_rng(0), Counter[Graph]()
    for _ in range(ORIENTATIONS):
        way = graph
        while lines := way.marked(Mark.UNDIRECTED):
            ways = list(both_ways(way, *lines[rng.integers(len(lines))].pair)) or [oriented(way)]
            way = ways[rng.integers(len(ways))]
        found[way] += 1
    return found
