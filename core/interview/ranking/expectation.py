"""The expected number of questions under the best strategy, with all DAGs equally likely."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice

from core.graph.bits import members, reach
from core.graph.meek import Arrow, Pdag
from core.interview.ranking.game import Game, X

# Past these sizes the count is no longer cheap.
MOST_EDGES = 9
MOST_DAGS = 40


def expected_counts(game: Game, askable: Sequence[Arrow]) -> dict[Arrow, float]:
    """For each edge asked first, and the best edges after it. Empty for a large game."""
    if len(game.graph.lines()) > MOST_EDGES:
        return {}
    dags = list(islice(_dags(game.graph), MOST_DAGS + 1))
    if len(dags) > MOST_DAGS:
        return {}

    # From here on, a set of DAGs is a bitset over `dags`.
    def having(a: int, b: int) -> int:
        return sum(1 << k for k, dag in enumerate(dags) if dag.children[a] >> b & 1)

    causes = [reach(game.exits, dag.parents) for dag in dags]
    doubts = [
        (having(node, X), having(X, node) & sum((c >> node & 1) << k for k, c in enumerate(causes)))
        for node in members(game.blockers(game.graph))
    ]
    splits = {edge: having(*edge) for edge in askable}

    def asking(split: int, left: int) -> int:
        return left.bit_count() + total(left & split) + total(left & ~split)

    @cache
    def total(left: int) -> int:
        """T(S) = min over edges of |S| + T(S with a -> b) + T(the rest), or 0 if identified."""
        if not any(left & confounds and left & mediates for confounds, mediates in doubts):
            return 0
        parts = {left & split for split in splits.values()} - {0, left}
        return min((asking(part, left) for part in parts), default=0)

    everything = (1 << len(dags)) - 1
    return {edge: asking(split, everything) / len(dags) for edge, split in splits.items()}


def _dags(graph: Pdag) -> Iterator[Pdag]:
    for a, others in enumerate(graph.neighbours):
        for b in members(others):
            yield from _dags(graph.after((a, b)))
            yield from _dags(graph.after((b, a)))
            return
    yield graph
