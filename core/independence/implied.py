"""The independences that a diagram implies among its measured variables."""

from collections.abc import Collection, Iterator
from itertools import combinations
from typing import NamedTuple

from core.graph import Diagram
from core.graph.bits import members
from core.graph.separation import Admg, Separators
from core.identification.orientations import beside_hidden_causes, oriented


class Independence(NamedTuple):
    """`a` says nothing about `b`, once `given` is known. `b` does not cause `a`."""

    a: str
    b: str
    given: tuple[str, ...]


def implied_independences(diagram: Diagram, focus: Collection[str] = ()) -> Iterator[Independence]:
    """One for each pair that measured variables can separate, those nearest to `focus` first.

    The later of the two is given its direct causes, or what stands in for the unmeasured ones. A
    missing link then shows most strongly at its own two ends.
    """
    graph = diagram.causal_graph
    whole = Admg.of(oriented(graph))
    depth = {node: whole.ancestors(1 << node).bit_count() for node in members(diagram.measured)}
    order = sorted(depth, key=lambda node: (depth[node], graph.nodes[node]))
    may_be_ambiguous = any(graph.neighbours) and any(graph.spouses)
    centre = graph.bits(name for name in focus if name in graph.index)
    causes = whole.ancestors(centre)

    def remoteness(ends: tuple[int, int]) -> tuple[bool, int]:
        both = 1 << ends[0] | 1 << ends[1]
        return not both & centre, (both & ~causes).bit_count()

    for a, b in sorted(combinations(order, 2), key=remoteness):
        if graph.adjacent[a] >> b & 1:
            continue
        if may_be_ambiguous and beside_hidden_causes(graph, 1 << a | 1 << b | diagram.selected):
            continue
        given = Separators.of(whole, 1 << b, 1 << a, diagram.measured, diagram.selected).boundary()
        if given is not None:
            yield Independence(graph.nodes[a], graph.nodes[b], graph.names(given))
