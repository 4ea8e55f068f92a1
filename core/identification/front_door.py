"""The front-door criterion with covariates, in one oriented graph.

The mediators intercept every causal path. Given the covariates, none of which follows from X, no
back door is open from X to them, and given X too, none from them to Y (Pearl; Fulcher, Shpitser,
Marealle and Tchetgen Tchetgen).
"""

from collections.abc import Iterator

from core.graph import Graph
from core.graph.bits import members, reach
from core.graph.separation import Admg
from core.identification.adjustment import Criterion

MOST_SEARCHES = 200
"""A limit on the searches for further minimal sets, which can multiply without finding one."""


def holds(criterion: Criterion, mediators: int, given: int) -> bool:
    return _largest(criterion, mediators, given) == mediators


def minimal_sets(criterion: Criterion) -> Iterator[tuple[int, int]]:
    """Minimal sets of mediators, each with the covariates that it needs."""
    whole = Admg.of(criterion.graph)
    ancestors = whole.ancestors(criterion.y) & criterion.measured & ~(criterion.x | criterion.y)
    earlier = ancestors & ~whole.descendants(criterion.x)
    seen = set()
    for covariates in dict.fromkeys((0, earlier)):
        for mediators in _minimal_within(criterion, ancestors & ~covariates, covariates):
            if mediators not in seen and mediators & criterion.causal:
                seen.add(mediators)
                yield mediators, _fewest_covariates(criterion, mediators, covariates)


def _minimal_within(criterion: Criterion, candidates: int, given: int) -> Iterator[int]:
    """Any other minimal set lacks a member of each one found, so leave those out in turn."""
    pending, tried = [candidates], {candidates}
    for within in pending:
        mediators = _largest(criterion, within, given)
        if mediators is None:
            continue
        for node in members(mediators):
            fewer = _largest(criterion, mediators & ~(1 << node), given)
            mediators = mediators if fewer is None else fewer
        yield mediators
        for node in members(mediators):
            rest = within & ~(1 << node)
            if rest not in tried and len(tried) < MOST_SEARCHES:
                tried.add(rest)
                pending.append(rest)


def _largest(criterion: Criterion, candidates: int, given: int) -> int | None:
    """The largest valid set among the candidates, which holds all others (Jeong et al.)."""
    whole, x, y = Admg.of(criterion.graph), criterion.x, criterion.y
    given |= criterion.selected
    if given & whole.descendants(x):
        return None
    mediators = candidates & ~whole.without_arrows(x, -1).connected(x, given)
    while _intercepts(criterion.graph, mediators, x, y):
        confounded = mediators & whole.without_arrows(mediators, -1).connected(y, given | x)
        if not confounded:
            return mediators
        mediators &= ~confounded
    return None


def _intercepts(graph: Graph, mediators: int, x: int, y: int) -> bool:
    return not reach(x, graph.children, ~mediators) & y


def _fewest_covariates(criterion: Criterion, mediators: int, given: int) -> int:
    for node in members(given):
        if holds(criterion, mediators, given & ~(1 << node)):
            given &= ~(1 << node)
    return given
