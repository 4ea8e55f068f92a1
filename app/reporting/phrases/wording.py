"""How numbers, counts, edges and paths are written within a sentence."""

import math
from collections.abc import Callable
from itertools import pairwise

from core.graph import Edge, Graph, Mark, Path

Label = Callable[[str], str]
"""Gives the title by which the reader knows a variable."""

_SIGNS = {Mark.DIRECTED: "→", Mark.UNDIRECTED: "—", Mark.BIDIRECTED: "↔"}
_STEPS = {"->": "→", "<-": "←", "--": "—", "<->": "↔"}


def figure(value: float, digits: int = 3) -> str:
    """A number to a few digits, without an exponent in everyday sizes."""
    text = f"{value:,.0f}" if 10 ** (digits - 1) <= abs(value) < 1e12 else f"{value + 0:.{digits}g}"
    return text.replace("-", "−")


def figures(*values: float, digits: int = 3) -> list[str]:
    """Numbers that are read together, each to the decimal place that suits the largest."""
    largest = max((abs(value) for value in values if math.isfinite(value)), default=0)
    if not 1e-4 <= largest < 1e12:
        return [figure(value, digits) for value in values]
    places = max(0, digits - 1 - math.floor(math.log10(largest)))
    rounded = (round(value, places) for value in values)
    return [f"{value:,.{places}f}".replace("-", "−") if value else "0" for value in rounded]


def decimal(value: float | None) -> str:
    """A number between −1 and 1 or thereabouts, for a column in which the points line up."""
    return "" if value is None or math.isnan(value) else f"{value:z.2f}".replace("-", "−")


def percent(chance: float) -> str:
    """A sample can't show certainty, so rounding must not."""
    return "under 1%" if chance < 0.005 else "over 99%" if chance >= 0.995 else f"{chance:.0%}"


def joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences))


def spell(edge: Edge | None, label: Label = str) -> str:
    if edge is None:
        return "no link"
    return f"{label(edge.a)} {_SIGNS.get(edge.mark, edge.mark)} {label(edge.b)}"


def spell_path(path: Path, label: Label = str) -> str:
    steps = zip(path.signs, path.nodes[1:], strict=True)
    return label(path.nodes[0]) + "".join(f" {_STEPS[sign]} {label(node)}" for sign, node in steps)


def spell_route(graph: Graph, nodes: tuple[str, ...], label: Label = str) -> str:
    """A possibly causal path, which has only arrows that point onward and open links."""
    text = label(nodes[0])
    for a, b in pairwise(nodes):
        directed = graph.children[graph.index[a]] >> graph.index[b] & 1
        text += f" {_SIGNS[Mark.DIRECTED if directed else Mark.UNDIRECTED]} {label(b)}"
    return text
