"""Whether a graph identifies the effect of X on Y, and the possible estimands if it does not."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from core.graph import Diagram, Role
from core.identification.estimand import BackDoor, Estimand, NoEffect, Rationale
from core.identification.obstacles import InvisibleArrow, NotMeasured, Obstacle
from core.identification.orientations import (
    MOST_UNDECIDED,
    beside_hidden_causes,
    both_ways,
    causal_paths,
    invisible_start,
    orientations,
    undirected_starts,
)
from core.identification.query import Query
from core.identification.routes import all_instruments, front_doors, optimal_set
from core.identification.validity import flaw

MOST_INSTRUMENTS = 3
"""Each instrument is fitted and shown, so only a few are returned."""
MOST_WAYS = 1000
"""A limit on the orientations tried, which can multiply without giving a new estimand."""


@dataclass(frozen=True)
class Verdict:
    """Exactly one of `estimands`, `blocking_paths` and `obstacle` is there."""

    estimands: tuple[Estimand, ...] = ()
    """Best first. Front doors and instruments are here only if no adjustment set works."""
    blocking_paths: tuple[tuple[str, ...], ...] = ()
    """Each starts with an undirected edge that stands in the way.

    It is a possibly causal path from X to Y, or else just the two ends of an edge whose direction
    decides whether a hidden cause matters.
    """
    obstacle: Obstacle | None = None
    """Why the effect is not identified in any orientation."""
    parents: tuple[str, ...] = ()
    """The direct causes of X that are known so far, measured or not."""

    @property
    def identified(self) -> bool:
        return bool(self.estimands)

    @property
    def zero(self) -> bool:
        """Whether Y descends from X in none of the graphs that remain."""
        return NoEffect() in self.estimands


def identify(diagram: Diagram, query: Query) -> Verdict:
    graph = diagram.causal_graph
    query.check(graph.nodes, "the graph")
    verdict = Verdict(parents=graph.names(graph.parents[graph.index[query.x]]))
    if paths := undirected_starts(graph, query):
        return replace(verdict, blocking_paths=paths)
    # A randomised cause is estimated even if the graph says that it has no effect.
    if not causal_paths(graph, query) and diagram.role(query.x) is not Role.RANDOMISED:
        return replace(verdict, estimands=(NoEffect(),))
    if absent := graph.names(graph.bits(query) & ~diagram.measured):
        return replace(verdict, obstacle=NotMeasured(absent))
    if arrow := invisible_start(diagram, query):
        return replace(verdict, obstacle=InvisibleArrow(arrow))
    if estimands := _back_doors(diagram, query) or _other_estimands(diagram, query):
        return replace(verdict, estimands=estimands)
    criteria = orientations(diagram, query)
    if criteria and all(criterion.optimal_set() is None for criterion in criteria):
        return replace(verdict, obstacle=criteria[0].obstacle())
    edges = beside_hidden_causes(graph, graph.bits(query) | diagram.selected)
    return replace(verdict, blocking_paths=edges)


def possible_estimands(diagram: Diagram, query: Query) -> Iterator[Estimand | None]:
    """The first estimand under each way to orient the blocking edges, without repeats.

    None stands for the ways that leave the effect unidentified, and for any too many to try. Each
    choice is propagated before the next, so a set that no consistent DAG has never appears.
    """
    seen: set[Estimand | None] = set()
    pending = [diagram.causal_graph]
    for _ in range(MOST_WAYS):
        graph = pending.pop()
        verdict = identify(replace(diagram, graph=graph), query)
        undecided = beside_hidden_causes(graph, graph.bits(query) | diagram.selected)
        if verdict.blocking_paths and len(undecided) > MOST_UNDECIDED:
            break
        if verdict.blocking_paths:
            pending += reversed(list(both_ways(graph, *verdict.blocking_paths[0][:2])))
        elif (estimand := next(iter(verdict.estimands), None)) not in seen:
            seen.add(estimand)
            yield estimand
        if not pending:
            return
    if None not in seen:
        yield None


def _back_doors(diagram: Diagram, query: Query) -> tuple[BackDoor, ...]:
    """X's parents and the optimal set, where they are valid."""
    graph, x = diagram.causal_graph, diagram.graph.index[query.x]
    randomised = diagram.role(query.x) is Role.RANDOMISED
    parents = graph.names(graph.parents[x] & ~diagram.selected)
    found = {}
    if not flaw(diagram, query, parents):
        found[parents] = Rationale.RANDOMISED if randomised else Rationale.PARENTS
    # A graph with an arrow into a randomised X is wrong about what comes before X.
    doubtful = randomised and diagram.graph.parents[x] and found
    if not doubtful and (optimal := optimal_set(diagram, query)) is not None:
        found.setdefault(optimal, Rationale.OPTIMAL)
    return tuple(BackDoor(adjust, why) for adjust, why in found.items())


def _other_estimands(diagram: Diagram, query: Query) -> tuple[Estimand, ...]:
    """The front door comes first: it gives the average effect, and an instrument a local one."""
    return (
        *islice(front_doors(diagram, query), 1),
        *all_instruments(diagram, query)[:MOST_INSTRUMENTS],
    )
