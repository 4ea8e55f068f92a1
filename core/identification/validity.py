"""Whether a way to estimate the effect is right in every graph that a diagram allows."""

from collections.abc import Callable, Collection

from core.errors import require_names
from core.graph import Diagram, Role, pair
from core.identification import front_door, instruments
from core.identification.adjustment import Criterion
from core.identification.estimand import FrontDoor, Instrument
from core.identification.obstacles import Flaw, InvisibleArrow, NoFrontDoor, NotMeasured, OpenEdges
from core.identification.orientations import (
    beside_hidden_causes,
    invisible_start,
    orientations,
    undirected_starts,
)
from core.identification.query import Query


def flaw(diagram: Diagram, query: Query, adjust: Collection[str]) -> Flaw | None:
    """Why adjusting for these variables could bias the effect, if it could."""
    bits = diagram.graph.bits
    return _in_any_orientation(diagram, query, adjust, lambda each: each.flaw(bits(adjust)))


def instrument_flaw(diagram: Diagram, query: Query, instrument: Instrument) -> Flaw | None:
    """Why the graph says that this is no instrument, if it does."""
    bits = diagram.graph.bits

    def judge(criterion: Criterion) -> Flaw | None:
        return instruments.flaw(criterion, bits([instrument.node]), bits(instrument.given))

    return _in_any_orientation(diagram, query, instrument.uses, judge)


def front_door_flaw(diagram: Diagram, query: Query, door: FrontDoor) -> Flaw | None:
    bits = diagram.graph.bits

    def judge(criterion: Criterion) -> Flaw | None:
        holds = front_door.holds(criterion, bits(door.mediators), bits(door.given))
        return None if holds else NoFrontDoor(door.mediators)

    return _in_any_orientation(diagram, query, door.uses, judge)


def _in_any_orientation(
    diagram: Diagram, query: Query, used: Collection[str], judge: Callable[[Criterion], Flaw | None]
) -> Flaw | None:
    graph = diagram.causal_graph
    query.check(graph.nodes, "the graph")
    require_names(used, graph.nodes, "the graph")
    if absent := tuple(name for name in used if diagram.role(name) is Role.UNMEASURED):
        return NotMeasured(absent)
    if paths := undirected_starts(graph, query):
        return OpenEdges(tuple(pair(*path[:2]) for path in paths))
    if arrow := invisible_start(diagram, query):
        return InvisibleArrow(arrow)
    flaws = [judge(criterion) for criterion in orientations(diagram, query, graph.bits(used))]
    if not flaws or (any(flaws) and not all(flaws)):
        bearing_on = graph.bits([*query, *used]) | diagram.selected
        return OpenEdges(beside_hidden_causes(graph, bearing_on))
    return flaws[0]
