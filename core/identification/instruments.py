"""Conditional instruments, in one oriented graph.

Z is an instrument given W if, in the proper back-door graph, W separates Z from Y and not from X,
and neither holds a forbidden node (Henckel, Buttenschoen and Maathuis).
"""

from collections.abc import Iterator

from core.graph.bits import members
from core.graph.separation import Separators
from core.identification.adjustment import Criterion
from core.identification.obstacles import Forbidden, OpenPath, SelectionBias, Unrelated


def among(criterion: Criterion, candidates: int) -> Iterator[tuple[int, int]]:
    """Each candidate that is an instrument, with its covariates."""
    if criterion.selected & criterion.forbidden:
        return
    # A node with no open path to Y needs no covariates, so two searches settle all of those.
    connected = criterion.back_doors.connected
    to_x, to_y = (connected(end, criterion.selected) for end in (criterion.x, criterion.y))
    for position in members(candidates & criterion.allowed & (to_x | to_y)):
        node = 1 << position
        if not node & to_y:
            yield node, 0
        elif (given := covariates(criterion, node)) is not None and not flaw(
            criterion, node, given
        ):
            yield node, given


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
