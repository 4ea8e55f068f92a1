"""The learned links that resampling casts doubt on, and that would change the adjustment."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from core.graph import Diagram, Edge, Graph, Mark, Pair
from core.identification import Query, possible_estimands
from core.knowledge.answers import Answer, Claim
from core.knowledge.orientation import Conflict, Orientation, Source

RIVAL_SHARE = 0.25
"""A different edge on a pair is worth a check if so many resamples prefer it."""
_MOST_COMPARED = 16
"""So many estimands are enough to tell whether two open graphs differ."""


@dataclass(frozen=True)
class Check:
    """A pair that could well be otherwise, in a way that changes what must be adjusted for."""

    rival: Answer
    share: float | None
    """Of the resamples that prefer the rival. None where the present arrow is only a guess."""

    @property
    def pair(self) -> Pair:
        return self.rival.pair


def checks(
    resolve: Callable[..., Orientation],
    diagram: Diagram,
    query: Query,
    shares: Mapping[Edge, float],
    answered: Collection[Pair],
) -> list[Check]:
    """The most doubtful first. `resolve` gives the graph after any further answers."""

    def estimands(graph: Graph) -> set[object]:
        return set(islice(possible_estimands(replace(diagram, graph=graph), query), _MOST_COMPARED))

    state, found = resolve(), dict[Pair, Check]()
    before = estimands(state.graph)
    for check in sorted(_rivals(state, shares), key=lambda check: -(check.share or 1)):
        if check.pair not in answered and check.pair not in found:
            with suppress(Conflict):
                if estimands(resolve(check.rival).graph) != before:
                    found[check.pair] = check
    return list(found.values())


def _rivals(state: Orientation, shares: Mapping[Edge, float]) -> Iterator[Check]:
    for edge, reason in state.reasons.items():
        if reason.source is Source.GUESS:
            yield Check(Answer(edge.b, Claim.CAUSES, edge.a), None)
    present = {edge.pair: edge for edge in state.graph.marked(Mark.DIRECTED, Mark.UNDIRECTED)}
    linked: dict[Pair, float] = defaultdict(float)
    for edge, share in shares.items():
        linked[edge.pair] += share
        now = present.get(edge.pair)
        if share < RIVAL_SHARE or edge == now:
            continue
        if now is None:
            claim = Claim.CAUSES if edge.mark is Mark.DIRECTED else Claim.LINKED
            yield Check(Answer(edge.a, claim, edge.b), share)
        elif now.mark is Mark.DIRECTED:
            yield Check(Answer(now.b, Claim.CAUSES, now.a), share)
    for a, b in present if shares else ():
        if (absent := 1 - linked[a, b]) >= RIVAL_SHARE:
            yield Check(Answer(a, Claim.NONE, b), absent)
