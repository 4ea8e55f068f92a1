"""Sets of nodes as the bits of an integer."""

from collections.abc import Iterator, Sequence


def members(nodes: int) -> Iterator[int]:
    """The indices in a set, in ascending order."""
    while nodes:
        lowest = nodes & -nodes
        yield lowest.bit_length() - 1
        nodes ^= lowest


def reach(start: int, steps: Sequence[int], within: int = -1) -> int:
    """`start`, and all that repeated `steps` lead to from it without leaving `within`."""
    seen = frontier = start
    while frontier:
        lowest = frontier & -frontier
        new = steps[lowest.bit_length() - 1] & within & ~seen
        seen |= new
        frontier ^= lowest | new
    return seen


def leads(start: int, end: int, forward: Sequence[int], backward: Sequence[int]) -> bool:
    """Whether `forward` steps lead from `start` to `end`. `backward` holds their reverses.

    It searches from both ends in turn, and so stops once the smaller side is exhausted.
    """
    ahead, behind = start, end
    while start and end and not ahead & behind:
        start, end = union(start, forward) & ~ahead, union(end, backward) & ~behind
        ahead, behind = ahead | start, behind | end
    return bool(ahead & behind)


def union(nodes: int, steps: Sequence[int]) -> int:
    """All that one of `steps` leads to from any of `nodes`."""
    found = 0
    while nodes:
        lowest = nodes & -nodes
        found |= steps[lowest.bit_length() - 1]
        nodes ^= lowest
    return found


def components(nodes: int, adjacent: Sequence[int]) -> Iterator[int]:
    """The connected pieces of the subgraph on `nodes`."""
    while nodes:
        piece = reach(nodes & -nodes, adjacent, nodes)
        yield piece
        nodes ^= piece


def renumber(nodes: int, kept: Sequence[int]) -> int:
    """A set in the numbering of a subgraph, whose node `k` is `kept[k]`."""
    return sum(1 << position for position, node in enumerate(kept) if nodes >> node & 1)
