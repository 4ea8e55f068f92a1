"""Conditional instruments, in one oriented graph.

Z is an instrument given W if, in the proper back-door graph, W separates Z from Y and not from X,
and neither holds a forbidden node (Henckel, Buttenschoen and Maathuis).
"""

from core.graph.bits import members
from core.graph.separation import Separators
from core.identification.adjustment import Criterion
from core.identification.obstacles import Forbidden, OpenPath, SelectionBias, Unrelated


def covariates(criterion: Criterion, node: int) -> int | None:
    """The measured nodes nearest to Y that separate it from the node, if any do.

    If any ancestors of the two make the node an instrument, these do (van der Zander, Textor and
    Liśkiewicz).
    """
    return Separators.of(
        criterion.back_doors, criterion.y, node, criterion.allowed, criterion.selected
    ).nearest()


def flaw(
    criterion: Criterion, node: int, given: int
) -> Forbidden | SelectionBias | OpenPath | Unrelated | None:
    graph, back_doors = criterion.graph, criterion.back_doors
    if forbidden := (node | given) & criterion.forbidden:
        return Forbidden(graph.names(forbidden))
    if forbidden := criterion.selected & criterion.forbidden:
        return SelectionBias(graph.names(forbidden), None)
    given |= criterion.selected
    connected = back_doors.connected(node, given)
    if connected & criterion.y:
        start, goal = next(members(node)), next(members(criterion.y))
        return OpenPath(next(back_doors.open_paths(start, goal, given)))
    return None if connected & criterion.x else Unrelated(*graph.names(node))
