"""The adjustment sets, instruments and front doors that are valid in every orientation.

The lists are lazy, since a graph can have exponentially many sets.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from core.graph import Diagram, Graph, Path, Role, pair
from core.graph.bits import members
from core.identification import front_door, instruments
from core.identification.adjustment import Criterion
from core.identification.estimand import FrontDoor, Instrument
from core.identification.orientations import (
    invisible_start,
    orientations,
    oriented,
    undirected_starts,
)
from core.identification.query import Query
from core.identification.validity import instrument_flaw

MOST_TRIED = 1000
"""The most adjustment sets to try when looking for one that is valid in every orientation."""


@dataclass(frozen=True)
class Routes:
    minimal: tuple[tuple[str, ...], ...]
    optimal: tuple[str, ...] | None
    instruments: tuple[Instrument, ...]
    front_doors: tuple[FrontDoor, ...]
    complete: bool
    """Whether no minimal set was left out."""


def list_routes(diagram: Diagram, query: Query, most: int) -> Routes:
    """At most `most` minimal sets and front doors, the smallest first."""
    sets = list(islice(minimal_sets(diagram, query), most + 1))
    return Routes(
        tuple(sorted(sets[:most], key=lambda names: (len(names), names))),
        optimal_set(diagram, query),
        tuple(all_instruments(diagram, query)),
        tuple(islice(front_doors(diagram, query), most)),
        complete=len(sets) <= most,
    )


def minimal_sets(diagram: Diagram, query: Query) -> Iterator[tuple[str, ...]]:
    """The minimal valid adjustment sets, from those nearest to Y to those nearest to X."""
    criteria, names = _criteria(diagram, query), diagram.graph.names
    if len(criteria) == 1:
        yield from map(names, criteria[0].minimal_sets())
        return
    sets = (each for criterion in criteria for each in islice(criterion.minimal_sets(), MOST_TRIED))
    for adjust in dict.fromkeys(sets):
        if not any(criterion.flaw(adjust) for criterion in criteria):
            yield names(adjust)


def optimal_set(diagram: Diagram, query: Query) -> tuple[str, ...] | None:
    """The valid set that gives the least variance, if any set is valid."""
    criteria = _criteria(diagram, query)
    for adjust in (criterion.optimal_set() for criterion in criteria):
        if adjust is not None and not any(criterion.flaw(adjust) for criterion in criteria):
            return diagram.graph.names(adjust)
    return None


def biasing_paths(diagram: Diagram, query: Query, adjust: tuple[str, ...]) -> Iterator[Path]:
    """The paths that a set leaves open, shortest first, in one orientation of the graph."""
    criterion = Criterion.of(oriented(diagram.causal_graph), diagram, query)
    return criterion.open_paths(diagram.graph.bits(adjust))


def all_instruments(diagram: Diagram, query: Query) -> list[Instrument]:
    """Best first: the randomised, then X's direct causes, then those with fewest covariates."""
    criteria = _direct_criteria(diagram, query)
    found = list(_instruments(diagram, query, criteria, -1))
    graph = diagram.causal_graph
    parents = graph.names(graph.parents[graph.index[query.x]])

    def priority(instrument: Instrument) -> tuple[bool, bool, int]:
        randomised = diagram.role(instrument.node) is Role.RANDOMISED
        return not randomised, instrument.node not in parents, len(instrument.given)

    return sorted(found, key=priority)


def as_instrument(diagram: Diagram, query: Query, name: str) -> Instrument | None:
    """One variable with the covariates that make it an instrument, if any do."""
    criteria = _direct_criteria(diagram, query)
    return next(_instruments(diagram, query, criteria, diagram.graph.bits([name])), None)


def possible_instruments(diagram: Diagram, query: Query) -> Iterator[Instrument]:
    """The variables next to X that are instruments if they have no link of their own to Y.

    Those with the fewest other effects are the likeliest, and come first.
    """
    graph = diagram.causal_graph
    x = graph.index[query.x]
    beside = members((graph.parents[x] | graph.spouses[x]) & diagram.measured)
    for node in sorted(beside, key=lambda node: graph.children[node].bit_count()):
        if (name := graph.nodes[node]) != query.y:
            edges = tuple(edge for edge in graph.edges if edge.pair != pair(name, query.y))
            excluded = replace(diagram, graph=Graph(graph.nodes, edges))
            if instrument := as_instrument(excluded, query, name):
                yield instrument


def front_doors(diagram: Diagram, query: Query) -> Iterator[FrontDoor]:
    """Those that need no covariates come first."""
    criteria, names = _direct_criteria(diagram, query), diagram.graph.names
    for mediators, given in front_door.minimal_sets(criteria[0]) if criteria else ():
        if all(front_door.holds(criterion, mediators, given) for criterion in criteria[1:]):
            yield FrontDoor(names(mediators), names(given))


def _criteria(diagram: Diagram, query: Query) -> tuple[Criterion, ...]:
    query.check(diagram.graph.nodes, "the graph")
    if undirected_starts(diagram.causal_graph, query) or invisible_start(diagram, query):
        return ()
    return orientations(diagram, query)


def _direct_criteria(diagram: Diagram, query: Query) -> tuple[Criterion, ...]:
    """None in an ancestral graph, whose arrows don't say that a cause is direct or unconfounded."""
    return () if diagram.ancestral else _criteria(diagram, query)


def _instruments(
    diagram: Diagram, query: Query, criteria: tuple[Criterion, ...], candidates: int
) -> Iterator[Instrument]:
    graph = diagram.causal_graph
    # The instrument's own ancestors may have undirected edges that X's and Y's have not.
    undirected = any(graph.neighbours)
    for node, given in instruments.among(criteria[0], candidates) if criteria else ():
        instrument = Instrument(graph.names(node)[0], graph.names(given))
        if not (undirected and instrument_flaw(diagram, query, instrument)):
            yield instrument
