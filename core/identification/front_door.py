"""The front-door criterion with covariates, in one oriented graph.

The mediators intercept every causal path. Given the covariates, none of which follows from X, no
back door is open from X to them, and given X too, none from them to Y (Pearl; Fulcher, Shpitser,
Marealle and Tchetgen Tchetgen).
"""

from collections.abc import Iterator

from core.graph import Graph
from core.graph.bits import members, reach, union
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
    singles = list(_single_mediators(criterion, candidates, given))
    yield from singles
    candidates &= ~sum(singles)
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


def _single_mediators(criterion: Criterion, candidates: int, given: int) -> Iterator[int]:
    """The nodes that are a front door alone, nearest to Y first, in one sweep for a chain.

    Each lies on any one causal path. In the moral graph without X and the covariates, it cuts Y
    off from X's other children, and from its own district and that district's parents.
    """
    if not (candidates := _largest(criterion, candidates, given) or 0) or not criterion.causal:
        return
    whole, x, y = Admg.of(criterion.graph), criterion.x, criterion.y
    given |= criterion.selected
    ancestors = whole.ancestors(y | given)
    adjacent = whole.moralised(ancestors)
    node = last = y
    beyond = 0  # What the last mediator cut off lies on Y's side of every earlier one too.
    while parents := union(node, whole.parents) & criterion.causal:
        node = parents & -parents
        if node & candidates:
            side = beyond | reach(last, adjacent, ancestors & ~(x | given | beyond | node))
            district = reach(node, whole.spouses, ancestors)
            if not side & (district | union(district, whole.parents) | union(x, whole.children)):
                last, beyond = node, side
                yield node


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
