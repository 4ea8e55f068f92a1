"""A graph as files hold it."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from core.errors import InputError
from core.graph import Graph, Mark, Point

_ENDS = {
    ("-", ">"): Mark.DIRECTED,
    ("-", "-"): Mark.UNDIRECTED,
    (">", ">"): Mark.BIDIRECTED,
    ("o", ">"): Mark.CIRCLE_ARROW,
    ("o", "-"): Mark.CIRCLE_TAIL,
    ("o", "o"): Mark.CIRCLES,
}
ENDS = {mark: ends for ends, mark in _ENDS.items()}
"""What each mark has at its two nodes: a tail `-`, an arrowhead `>` or a circle `o`."""


@dataclass(frozen=True)
class Document:
    graph: Graph
    x: str | None = None
    y: str | None = None
    positions: dict[str, Point] = field(default_factory=dict)
    ancestral: bool = False
    """Whether it is an ancestral graph, in which an arrow may also hide confounding."""
    latent: tuple[str, ...] = ()
    """The nodes that are marked as unmeasured."""

    def renamed(self, names: Mapping[str, str]) -> "Document":
        def new(name: str) -> str:
            return names.get(name, name)

        nodes = [new(name) for name in self.graph.nodes]
        if len(set(nodes)) < len(nodes):
            twice = next(name for name in nodes if nodes.count(name) > 1)
            raise InputError(f'Two nodes are both called "{twice}".')
        return replace(
            self,
            graph=Graph.of(((new(a), mark, new(b)) for a, mark, b in self.graph.edges), nodes),
            x=self.x and new(self.x),
            y=self.y and new(self.y),
            latent=tuple(map(new, self.latent)),
            positions={new(name): point for name, point in self.positions.items()},
        )

    def role(self, name: str) -> str:
        return {self.x: "exposure", self.y: "outcome"}.get(name, "")


def edge_between(a: str, at_a: str, at_b: str, b: str) -> tuple[str, Mark, str]:
    return (a, _ENDS[at_a, at_b], b) if (at_a, at_b) in _ENDS else (b, _ENDS[at_b, at_a], a)


def edge_from_sign(a: str, sign: str, b: str) -> tuple[str, Mark, str]:
    """For signs such as `->`, `<--`, `o-o` and dagitty's `@->`."""
    ends = {"<": ">", ">": ">", "o": "o", "@": "o", "-": "-"}
    if (
        len(sign) not in (2, 3)
        or "-" not in sign
        or sign[0] not in "<o@-"
        or sign[-1] not in ">o@-"
    ):
        raise InputError(f'"{sign}", between {a} and {b}, is not a mark. Use ->, -- or <->.')
    return edge_between(a, ends[sign[0]], ends[sign[-1]], b)


def parse_point(text: str) -> Point | None:
    try:
        x, y = map(float, text.rstrip("!").split(","))
    except ValueError:
        return None
    return (x, y) if math.isfinite(x + y) else None


def substitutes(names: tuple[str, ...], spell: Callable[[str], str]) -> dict[str, str]:
    """New and distinct spellings for the names that a format can't hold as they are."""
    taken, result = set(names), {}
    for name in names:
        if (new := spell(name)) != name:
            while new in taken:
                new += "_"
            taken.add(new)
            result[name] = new
    return result
