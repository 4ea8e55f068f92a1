"""The undirected edges that are worth a question, best first."""

import math
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

from core.graph import Graph, Pair, pair
from core.graph.bits import members
from core.graph.meek import Arrow, Pdag
from core.identification import Query
from core.interview.ranking.expectation import expected_counts
from core.interview.ranking.game import Game, X
from core.interview.ranking.search import Node, OutOfTime, Search


@dataclass(frozen=True)
class RankedLink:
    pair: Pair
    worst_case: int | None
    """An upper bound on the questions needed if this is asked first, or None if none is known."""
    at_least: int | None
    """The matching lower bound. None if no sequence of questions is sure to identify the effect."""
    expected: float | None = None

    @property
    def exact(self) -> bool:
        return self.worst_case == self.at_least


@dataclass(frozen=True)
class Ranking:
    questions: tuple[RankedLink, ...]
    worst_case: int | None
    exact: bool


NO_LINKS = Ranking((), 0, True)


def rank(
    graph: Graph, query: Query, set_aside: Collection[Pair] = (), seconds: float = 5
) -> Ranking:
    """Rank the edges of X's component. After `seconds`, the counts left open are proven bounds."""
    game = Game.of(graph, query)
    blockers = game.blockers(game.graph).bit_count()
    if not blockers:
        return NO_LINKS
    if game.graph.shielded != game.graph.adjacent:
        return _one_by_one(game, set_aside)
    root, bounds = _solve(game.around_x(), set_aside, seconds)

    edges = [edge for edge in game.graph.lines() if game.pair(edge) not in set_aside]
    expected = expected_counts(game, edges)
    ranked = []
    for edge in edges:
        ends = game.pair(edge)
        left = sum(game.blockers(game.graph.after(way)).bit_count() for way in (edge, edge[::-1]))
        if root.high == math.inf and ends not in bounds and left == 2 * blockers:
            continue  # No strategy is sure to finish, and neither answer here would help.
        # Away from X's neighbours, the worse answer tells nothing.
        low, high = bounds.get(ends, (root.low + 1, root.high + 1))
        question = RankedLink(ends, _finite(high), _finite(low), expected.get(edge))
        ranked.append(((high, expected.get(edge, 0), left, ends), question))
    questions = tuple(question for _, question in sorted(ranked))
    exact = root.low == root.high and all(question.exact for question in questions)
    return Ranking(questions, _finite(root.high), exact)


def _one_by_one(game: Game, set_aside: Collection[Pair]) -> Ranking:
    """With hidden causes the search does not apply, so ask about each blocking edge in turn."""
    pairs = [game.pair((X, node)) for node in members(game.blockers(game.graph))]
    count = None if any(ends in set_aside for ends in pairs) else len(pairs)
    questions = tuple(RankedLink(ends, count, 1) for ends in pairs if ends not in set_aside)
    return Ranking(questions, count, count == 1)


def _solve(
    game: Game, set_aside: Collection[Pair], seconds: float
) -> tuple[Node, dict[Pair, tuple[float, float]]]:
    """Bounds on the questions needed: overall, and with each edge asked first."""
    search = Search(game, set_aside, seconds)
    root = search.root
    outcomes = {game.pair(edge): search.outcomes(root, edge) for edge in search.edges}
    with suppress(OutOfTime):
        search.solve()
        # An answer never hurts, so asking an edge first costs the optimum or one more.
        for both in outcomes.values() if root.high < math.inf else ():
            any(search.refute(node, root.high - 1) for node in both)
    return root, {
        ends: (max(root.low, 1 + a.low, 1 + b.low), 1 + min(root.high, max(a.high, b.high)))
        for ends, (a, b) in outcomes.items()
    }


def rank_whole_graph(graph: Graph, set_aside: Collection[Pair] = ()) -> Ranking:
    """Rank every undirected edge by how many edges its less helpful answer orients.

    This is greedy, so the counts are bounds: each later question settles at least its own edge.
    """
    state = Pdag.of(graph)
    lines = {pair(graph.nodes[a], graph.nodes[b]): (a, b) for a, b in state.lines()}
    gains = {}
    for ends, edge in lines.items():
        if ends not in set_aside:
            gains[ends] = sorted(_edges_oriented(state, way) for way in (edge, edge[::-1]))
    sure = len(gains) == len(lines)
    questions = tuple(
        RankedLink(ends, len(lines) - gains[ends][0] + 1 if sure else None, 1)
        for ends in sorted(gains, key=lambda ends: (-gains[ends][0], -gains[ends][1], ends))
    )
    worst_case = questions[0].worst_case if questions else None if lines else 0
    return Ranking(questions, worst_case, all(asked.exact for asked in questions))


def _edges_oriented(state: Pdag, arrow: Arrow) -> int:
    trial = state.copy()
    trial.direct(*arrow)
    return 1 + len(trial.propagate([arrow]))


def _finite(count: float) -> int | None:
    return int(count) if count < math.inf else None
