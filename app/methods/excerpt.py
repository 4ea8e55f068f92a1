"""The part of a large graph that is in hand, and what is known of its order in time."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from app.methods.layout.annealing import MOST_READABLE, Chronology
from app.study import Study
from core.graph import Graph, Mark, Pair
from core.graph.meek import Pdag
from core.graph.paths import possibly_causal
from core.identification import Query
from core.identification.estimand import BackDoor, Estimand, FrontDoor, Instrument
from core.interview.assumptions import Unsorted
from core.interview.interview import Interview
from core.interview.timing import Timing, vouched_timing

_CHOSEN = 12
"""An excerpt takes no more, which leaves room for what later questions bring."""
_NEXT_QUESTIONS = 4
_SMALL_SET = 5
_LONGEST_DOUBTED = 3
"""In variables. A longer path of a learned graph seldom outlasts the next answer."""


def is_large(study: Study) -> bool:
    return len(study.variables) > MOST_READABLE


def excerpt(
    graph: Graph,
    query: Query | None,
    interview: Interview | None,
    wanted: Sequence[Sequence[str]] = (),
) -> tuple[str, ...]:
    """The variables that matter most now, in that order.

    Each group of `wanted` comes before any other, and is taken whole or not at all. The rest bear
    on the query, or with no query are the neighbours of those wanted.
    """
    chosen = dict.fromkeys(query or ())
    _take(chosen, wanted, graph, MOST_READABLE)
    if query:
        _take_for_the_effect(chosen, graph, query, interview)
    else:
        _take_neighbours(chosen, graph)
    return tuple(chosen)


def _take(
    chosen: dict[str, None], groups: Iterable[Iterable[str]], graph: Graph, most: int = _CHOSEN
) -> None:
    for group in groups:
        wider = chosen | dict.fromkeys(name for name in group if name in graph.index)
        if len(wider) <= most:
            chosen.update(wider)


def _take_neighbours(chosen: dict[str, None], graph: Graph) -> None:
    """Each is the variable with the most links to those first chosen, and then to the rest."""
    core, links = graph.bits(chosen), dict(zip(graph.nodes, graph.adjacent, strict=True))
    while len(chosen) < min(_CHOSEN, len(links)):
        circles = core, graph.bits(chosen), graph.bits(links)
        closeness = {
            name: [(own & circle).bit_count() for circle in circles]
            for name, own in links.items()
            if name not in chosen
        }
        chosen[max(closeness, key=closeness.__getitem__)] = None


def _take_for_the_effect(
    chosen: dict[str, None], graph: Graph, query: Query, interview: Interview | None
) -> None:
    take = partial(_take, chosen, graph=graph)

    def singly(names: Iterable[str]) -> Iterator[list[str]]:
        return ([name] for name in _nearest_first(graph, query, names))

    doubted = interview is not None and not interview.trusted
    longest = _LONGEST_DOUBTED if doubted else _CHOSEN
    to_cause, to_outcome = (_routes_to(graph, end, longest) for end in query)
    questions = (*interview.questions, *interview.assumptions.unanswered) if interview else ()
    likeliest, at_stake = _likeliest(interview), _at_stake(interview)
    if isinstance(likeliest, Instrument | FrontDoor):
        take([likeliest.with_covariates(()).uses])
    take(path.nodes for path in (interview.biasing if interview else ()))
    take(question.names for question in questions[:_NEXT_QUESTIONS])
    take([to_outcome.get(query.x, ())])
    take(singly(likeliest.uses if likeliest else ()))
    take(([name] for name in at_stake) if doubted else (question.names for question in questions))
    take([routes.get(name, ()) for name in chosen for routes in (to_cause, to_outcome)])
    take(singly(interview.timing if interview else ()))
    # Where there are stakes, they say better than any learned link which causes matter.
    if not (interview and interview.estimands and interview.estimands[0].quick_fit):
        for end in map(graph.index.__getitem__, query):
            take(singly(graph.names(graph.adjacent[end] & ~graph.children[end])))


def adjusted(interview: Interview | None) -> tuple[str, ...]:
    """The likeliest adjustment set."""
    likeliest = _likeliest(interview)
    return likeliest.adjust if isinstance(likeliest, BackDoor) else ()


def subgraph(graph: Graph, names: Sequence[str], interview: Interview | None) -> Graph:
    """Without the arrows within a large adjustment set, which can carry no bias."""
    part, blocked = graph.among(names), set(adjusted(interview)).intersection(names)
    if len(blocked) <= _SMALL_SET:
        return part
    idle = [edge for edge in part.marked(Mark.DIRECTED) if blocked.issuperset(edge.pair)]
    return Graph.of(set(part.edges).difference(idle), names)


def chronology(study: Study, interview: Interview | None, names: Sequence[str]) -> Chronology:
    precedence = study.constraints.precedence(names)
    known: set[Pair] = {(names[a], names[b]) for a, b in zip(*precedence.nonzero(), strict=True)}
    if not (study.query and {*study.query} <= {*names}):
        return Chronology(frozenset(known))
    x, y = study.query
    timing = vouched_timing(names, x, study.constraints, study.agreed)
    for name in timing.keys() & set(names):
        first, second = (name, x) if timing[name] is Timing.EARLIER else (x, name)
        known = known - {(second, first)} | {(first, second)}
    # Whatever the learned arrows say, the outcome is drawn below the cause until somebody objects.
    known |= {(x, y)} if (y, x) not in known else set()
    likely = {(name, x) for name in adjusted(interview) if name in names}
    return Chronology(frozenset(known), frozenset(likely))


def _likeliest(interview: Interview | None) -> Estimand | None:
    return interview.estimands[0].estimand if interview and interview.estimands else None


def _at_stake(interview: Interview | None) -> list[str]:
    return [each.variable for each in interview.assumptions.premises(Unsorted)] if interview else []


def _routes_to(graph: Graph, end: str, longest: int) -> dict[str, list[str]]:
    """For each variable that may cause `end`, a shortest way by which it would."""
    routes = possibly_causal(Pdag.of(graph), graph.bits([end]), graph.bits(graph.nodes))
    short = (route for route in routes.values() if len(route) <= longest)
    return {graph.nodes[route[0]]: [graph.nodes[k] for k in route] for route in short}


def _nearest_first(graph: Graph, query: Query, names: Iterable[str]) -> list[str]:
    """Those linked to both ends of the query, then to one, and then by way of another."""
    ends = [graph.adjacent[graph.index[end]] for end in query]

    def closeness(name: str) -> tuple[int, int]:
        own = graph.index[name]
        direct = sum(links >> own & 1 for links in ends)
        return direct, sum((links & graph.adjacent[own]).bit_count() for links in ends)

    return sorted((name for name in names if name in graph.index), key=closeness, reverse=True)
