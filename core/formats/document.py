"""A graph as files hold it."""

import math
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from core.errors import InputError
from core.graph import Edge, Graph, Mark, Point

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
ROLES = ("exposure", "outcome", "latent", "selected", "adjusted", "randomised")
"""What a file can say of a node. All but the last are dagitty's words."""
FLAGS = ("ancestral", "learned", "provisional")
"""What a file can say of the whole graph."""


@dataclass(frozen=True)
class Document:
    graph: Graph
    x: str | None = None
    y: str | None = None
    positions: dict[str, Point] = field(default_factory=dict)
    ancestral: bool = False
    """Whether it is an ancestral graph, in which an arrow may also hide confounding."""
    latent: tuple[str, ...] = ()
    selected: tuple[str, ...] = ()
    """The nodes by whose values the rows were chosen."""
    adjusted: tuple[str, ...] = ()
    randomised: tuple[str, ...] = ()
    other_exposures: tuple[str, ...] = ()
    other_outcomes: tuple[str, ...] = ()
    learned: bool = False
    """Whether it was learned from a table, and so is not to be trusted as an expert's graph is."""
    ambiguous: tuple[tuple[str, str, str], ...] = ()
    """Paths a, b, c on which the search that wrote the file couldn't tell if b is a collider."""
    provisional: bool = False
    """Whether it comes from a sampler that had not converged."""
    edge_attributes: dict[Edge, dict[str, str | float]] = field(default_factory=dict)
    """Further facts to write on edges, in each format that has room. They are not read back."""

    @classmethod
    def of(
        cls,
        graph: Graph,
        roles: Mapping[str, Collection[str]],
        flags: Collection[str] = (),
        positions: Mapping[str, Point | None] | None = None,
    ) -> Self:
        """From the `ROLES` of each node and the `FLAGS` of the graph. Other words are ignored."""
        having = {role: tuple(name for name in roles if role in roles[name]) for role in ROLES}
        return cls(
            graph,
            x=next(iter(having["exposure"]), None),
            y=next(iter(having["outcome"]), None),
            positions={name: point for name, point in (positions or {}).items() if point},
            ancestral="ancestral" in flags,
            latent=having["latent"],
            selected=having["selected"],
            adjusted=having["adjusted"],
            randomised=having["randomised"],
            other_exposures=having["exposure"][1:],
            other_outcomes=having["outcome"][1:],
            learned="learned" in flags,
            provisional="provisional" in flags,
        )

    @property
    def exposures(self) -> tuple[str, ...]:
        return (self.x, *self.other_exposures) if self.x else self.other_exposures

    @property
    def outcomes(self) -> tuple[str, ...]:
        return (self.y, *self.other_outcomes) if self.y else self.other_outcomes

    @property
    def flags(self) -> list[str]:
        return [flag for flag in FLAGS if getattr(self, flag)]

    @property
    def by_role(self) -> dict[str, tuple[str, ...]]:
        """The nodes that have each role, for the roles that occur."""
        groups = self.latent, self.selected, self.adjusted, self.randomised
        every = zip(ROLES, (self.exposures, self.outcomes, *groups), strict=True)
        return {role: names for role, names in every if names}

    def roles(self, name: str) -> list[str]:
        return [role for role, names in self.by_role.items() if name in names]

    def renamed(self, names: Mapping[str, str]) -> Self:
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
            positions={new(name): point for name, point in self.positions.items()},
            latent=tuple(map(new, self.latent)),
            selected=tuple(map(new, self.selected)),
            adjusted=tuple(map(new, self.adjusted)),
            randomised=tuple(map(new, self.randomised)),
            other_exposures=tuple(map(new, self.other_exposures)),
            other_outcomes=tuple(map(new, self.other_outcomes)),
            ambiguous=tuple((new(a), new(b), new(c)) for a, b, c in self.ambiguous),
            edge_attributes={
                Edge.of(new(a), mark, new(b)): facts
                for (a, mark, b), facts in self.edge_attributes.items()
            },
        )


def roles_in(attributes: Mapping[str, object]) -> list[str]:
    """A node's roles in a format of free attributes: ours, and DoWhy's `observed="no"`."""
    roles = str(attributes.get("role", "")).split()
    return [*roles, "latent"] if attributes.get("observed") == "no" else roles


def role_attributes(roles: list[str]) -> dict[str, str]:
    """The inverse of `roles_in`."""
    attributes = {"role": " ".join(roles)} if roles else {}
    return attributes | {"observed": "no"} if "latent" in roles else attributes


def flags_in(attributes: Mapping[str, object]) -> list[str]:
    return [flag for flag in FLAGS if str(attributes.get(flag)).lower() in ("true", "1")]


def edge_between(a: str, at_a: str, at_b: str, b: str) -> tuple[str, Mark, str]:
    return (a, _ENDS[at_a, at_b], b) if (at_a, at_b) in _ENDS else (b, _ENDS[at_b, at_a], a)


def edge_from_sign(a: str, sign: str, b: str) -> tuple[str, Mark, str]:
    """For signs such as `->`, `<--`, `o-o` and dagitty's `@->`."""
    ends = {"<": ">", ">": ">", "o": "o", "@": "o", "-": "-"}
    if not re.fullmatch(r"[<o@-].?[>o@-]", sign) or "-" not in sign:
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
