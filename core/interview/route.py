"""By which route the effect is to be found: the analyst's own, or the graph's."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from core.effects import EffectOptions
from core.graph import Diagram, Mark, Path, Role, pair
from core.identification import Query, Verdict, flaw, identify, possible_estimands
from core.identification.estimand import BackDoor, Estimand, FrontDoor, Instrument, Rationale
from core.identification.obstacles import (
    Confounding,
    Flaw,
    Forbidden,
    NotMeasured,
    Obstacle,
    OpenEdges,
    OpenPath,
    SelectionBias,
)
from core.identification.routes import (
    as_instrument,
    biasing_paths,
    front_doors,
    possible_instruments,
)
from core.identification.validity import front_door_flaw, instrument_flaw
from core.interview.assumptions import (
    Assumption,
    ChoiceIsValid,
    Identified,
    LinkIsKnown,
    RouteHolds,
    State,
)
from core.interview.questions import ConfoundingQuestion, ExclusionQuestion, LinkQuestion
from core.interview.ranking import NO_LINKS, Ranking, rank
from core.interview.testimony import Testimony
from core.interview.timing import Timing
from core.knowledge.answers import Answer, Claim
from core.knowledge.constraints import Knowledge
from core.knowledge.orientation import orient

MOST_ESTIMANDS = 64
"""Each that an open graph allows takes a fit of its own, so with more there are no bounds."""
_MOST_CANDIDATES = 3
"""So many would-be instruments are asked about at a time."""
_MOST_PATHS = 8


@dataclass(frozen=True)
class Routing:
    verdict: Verdict
    """What the graph says of the query."""
    estimands: tuple[Estimand, ...] = ()
    """The one to use, or while open links block the effect, all that the graph allows."""
    assumptions: tuple[Assumption, ...] = ()
    ranking: Ranking = NO_LINKS
    """Of the open links, by the paper's worst-case count."""
    alternatives: tuple[Estimand, ...] = ()
    """Other routes to the same effect, to show beside an instrument's or a front door's."""
    biasing: tuple[Path, ...] = ()
    """The paths behind an obstacle or a flaw."""
    criterion: Diagram | None = None
    """A learned graph with hidden causes, which says what may join the adjustment set."""


def chosen_route(options: EffectOptions) -> BackDoor | Instrument | FrontDoor | None:
    """The analyst's, with the covariates that they named."""
    given = options.adjust or ()
    if options.instrument:
        return Instrument(options.instrument, given)
    if options.mediators:
        return FrontDoor(options.mediators, given)
    return None if options.adjust is None else BackDoor(given)


def find_route(testimony: Testimony, seconds: float, *, own_graph: bool) -> Routing:
    """After `seconds`, the ranking makes do with bounds."""
    own = chosen_route(testimony.options)
    if isinstance(own, Instrument | FrontDoor):
        return _by_choice(testimony, own, own_graph)
    if testimony.trusted:
        return _by_the_graph(testimony, testimony.diagram, own, seconds)
    if _has_hidden_causes(testimony.diagram):
        return _round_hidden_causes(testimony, own, seconds)
    return _by_order(testimony, own, seconds)


def _by_the_graph(
    testimony: Testimony, diagram: Diagram, own: BackDoor | None, seconds: float
) -> Routing:
    """The paper's method: ask about the open links that block the effect, until none does."""
    query, set_aside = testimony.query, testimony.state.set_aside
    verdict = identify(diagram, query)
    ranking = rank(diagram.causal_graph, query, set_aside, seconds)
    if verdict.obstacle:
        blocked = Assumption(Identified(verdict.obstacle, query), State.DISPUTED)
        ways = (blocked, *_would_be_instruments(testimony, verdict))
        paths = _biasing(testimony, own, verdict.obstacle)
        return Routing(verdict, (), ways, replace(ranking, worst_case=None), biasing=paths)
    if verdict.blocking_paths:
        # Beside a hidden cause, an edge can be in the way that the ranking's game doesn't know of.
        blocking = list(dict.fromkeys(pair(*path[:2]) for path in verdict.blocking_paths))
        asked = [link.pair for link in ranking.questions] or blocking
        links = tuple(
            Assumption(LinkIsKnown(ends), State.OPEN, LinkQuestion(ends), ends in set_aside)
            for ends in dict.fromkeys([*asked, *(ends for ends in blocking if ends in set_aside)])
        )
        ranking = replace(ranking, worst_case=ranking.worst_case or None)
        return Routing(verdict, _possible(diagram, query), links, ranking)
    first, *others = verdict.estimands
    if own and not verdict.zero:
        if problem := flaw(diagram, query, own.adjust):
            return _refused(testimony, verdict, own, problem)
        first, others = own, []
    alternatives = () if isinstance(first, BackDoor) else tuple(others)
    return Routing(verdict, (first,), _conditions(testimony, first), ranking, alternatives)


def _by_order(testimony: Testimony, own: BackDoor | None, seconds: float) -> Routing:
    """On a learned graph. Its open links are asked about first, since each tells of the order."""
    query = testimony.query
    graph = _by_the_graph(testimony, testimony.diagram, None, 0 if own else seconds)
    if own:
        return _own_set(testimony, graph.verdict, own)
    if graph.verdict.obstacle:
        return graph
    randomised = testimony.is_randomised(query.x)
    estimand = BackDoor((), Rationale.RANDOMISED if randomised else Rationale.EARLIER)
    verdict = graph.verdict
    if verdict.zero:  # A missing link is no proof of a missing effect.
        parents = tuple(name for name in verdict.parents if name != query.y)
        verdict = replace(verdict, estimands=(BackDoor(parents, Rationale.PARENTS),))
    links = (each for each in graph.assumptions if each.unmet and not each.set_aside)
    return Routing(verdict, (estimand,), (*links, *_conditions(testimony, estimand)), graph.ranking)


def _round_hidden_causes(testimony: Testimony, own: BackDoor | None, seconds: float) -> Routing:
    """On a learned graph in which somebody has named one, so that order alone is not enough."""
    query, graph = testimony.query, testimony.diagram.causal_graph
    # The data may have missed the effect, or turned it round.
    arrow = Answer(query.x, Claim.CAUSES, query.y)
    with_effect = orient(graph, Knowledge(), [arrow], graph.marked(Mark.DIRECTED)).graph
    diagram = replace(testimony.diagram, graph=with_effect)
    route = _by_the_graph(testimony, diagram, None, seconds)
    verdict = route.verdict
    adjustable = verdict.blocking_paths or any(isinstance(e, BackDoor) for e in verdict.estimands)
    if own:
        problem = None if adjustable else flaw(diagram, query, own.adjust)
        return _own_set(testimony, verdict, own, problem)
    instruments = [each for each in verdict.estimands if isinstance(each, Instrument)]
    if adjustable or not verdict.estimands:
        return replace(route, criterion=diagram)
    # That a learned graph has no link from an instrument to Y is only the data's word.
    exclusions = {each: _exclusion(testimony, each) for each in instruments}
    if vouched := [each for each in instruments if not exclusions[each].unmet]:
        conditions = (exclusions[vouched[0]],)
        return Routing(verdict, (vouched[0],), conditions, alternatives=tuple(vouched[1:]))
    unvouched = Assumption(RouteHolds(route.estimands[0], query), State.OPEN)
    return Routing(verdict, route.estimands, tuple(exclusions.values()) or (unvouched,))


def _own_set(
    testimony: Testimony, verdict: Verdict, own: BackDoor, problem: Flaw | None = None
) -> Routing:
    """The analyst's word counts for more than any learned link, but not than the expert's."""
    later = [name for name, when in testimony.timing.items() if when is Timing.LATER]
    if problem := _misuse(testimony, own, [*testimony.query, *later]) or problem:
        return _refused(testimony, verdict, own, problem)
    return Routing(Verdict((own,), parents=verdict.parents), (own,), _conditions(testimony, own))


def _by_choice(testimony: Testimony, own: Instrument | FrontDoor, own_graph: bool) -> Routing:
    """The user's own graph may contradict the choice, and gives the covariates if none is named."""
    diagram, query = testimony.diagram, testimony.query
    problem = _misuse(testimony, own, list(query))
    if own_graph and not problem:
        own = _completed(diagram, query, own) if testimony.options.adjust is None else own
        problem = _contradiction(diagram, query, own)
    if problem:
        return _refused(testimony, Verdict(), own, problem)
    others = identify(diagram, query).estimands if own_graph else ()
    alternatives = tuple(other for other in others if other != own)
    return Routing(Verdict((own,)), (own,), _conditions(testimony, own), alternatives=alternatives)


def _refused(testimony: Testimony, verdict: Verdict, own: Estimand, problem: Flaw) -> Routing:
    refusal = Assumption(ChoiceIsValid(problem, testimony.query), State.DISPUTED)
    return Routing(verdict, assumptions=(refusal,), biasing=_biasing(testimony, own, problem))


def _misuse(testimony: Testimony, own: Estimand, forbidden: list[str]) -> Flaw | None:
    if names := tuple(name for name in own.uses if name in forbidden):
        return Forbidden(names)
    absent = tuple(name for name in own.uses if testimony.diagram.role(name) is Role.UNMEASURED)
    return NotMeasured(absent) if absent else None


def _conditions(testimony: Testimony, estimand: Estimand) -> tuple[Assumption, ...]:
    """What no table can confirm of an estimand, though an expert may vouch for it."""
    query = testimony.query
    premise = RouteHolds(estimand, query)
    if not isinstance(estimand, BackDoor):
        return (Assumption(premise, State.UNKNOWABLE),) if estimand.uses else ()
    denied = any(
        x.claim is Claim.UNCONFOUNDED and x.pair == pair(*query) for x in testimony.answers
    )
    if denied or testimony.is_randomised(query.x):
        return (Assumption(premise, State.MET),)
    return (Assumption(premise, State.UNKNOWABLE, ConfoundingQuestion(*query)),)


def _exclusion(testimony: Testimony, instrument: Instrument) -> Assumption:
    question = ExclusionQuestion(instrument, testimony.query)
    said = testimony.links.get(question.pair)
    state = State.MET if said is Claim.NONE else State.OPEN
    return Assumption(RouteHolds(instrument, testimony.query), state, question, said is not None)


def _would_be_instruments(testimony: Testimony, verdict: Verdict) -> Iterator[Assumption]:
    if isinstance(verdict.obstacle, Confounding):
        candidates = possible_instruments(testimony.diagram, testimony.query)
        exclusions = (_exclusion(testimony, each) for each in candidates)
        yield from islice((each for each in exclusions if not each.set_aside), _MOST_CANDIDATES)


def _possible(diagram: Diagram, query: Query) -> tuple[Estimand, ...]:
    """All the estimands that remain, if there are few enough and none is unidentified."""
    found = list(islice(possible_estimands(diagram, query), MOST_ESTIMANDS + 1))
    known = tuple(estimand for estimand in found if estimand)
    return known if len(known) == len(found) <= MOST_ESTIMANDS else ()


def _has_hidden_causes(diagram: Diagram) -> bool:
    named = diagram.having(Role.UNMEASURED, Role.SELECTED)
    return bool(named or diagram.graph.marked(Mark.BIDIRECTED))


def _completed(
    diagram: Diagram, query: Query, own: Instrument | FrontDoor
) -> Instrument | FrontDoor:
    """With the covariates that the graph calls for, if any will do."""
    graph = diagram.graph
    if not graph.index.keys() >= set(own.uses):
        # The graph is silent on the route, but still says what came before the cause.
        causes = graph.names(graph.ancestors(query.x) & diagram.measured)
        return own.with_covariates(name for name in causes if name not in (*query, *own.uses))
    if isinstance(own, Instrument):
        return as_instrument(diagram, query, own.node) or own
    same = (door for door in front_doors(diagram, query) if {*door.mediators} == {*own.mediators})
    return next(same, own)


def _contradiction(diagram: Diagram, query: Query, own: Instrument | FrontDoor) -> Flaw | None:
    """A graph says nothing against a column that it lacks, or while that hangs on open edges."""
    nodes = diagram.graph.index.keys()
    own = own.with_covariates(name for name in own.given if name in nodes)
    if not nodes >= set(own.uses):
        return None
    if isinstance(own, Instrument):
        found = instrument_flaw(diagram, query, own)
    else:
        found = front_door_flaw(diagram, query, own)
    return None if isinstance(found, OpenEdges) else found


def _biasing(
    testimony: Testimony, own: Estimand | None, problem: Obstacle | Flaw
) -> tuple[Path, ...]:
    """All the paths that the analyst's set leaves open, or else the one that the problem names."""
    diagram = testimony.diagram
    tried = isinstance(own, BackDoor) and diagram.graph.index.keys() >= set(own.uses)
    if own and tried and isinstance(problem, OpenPath | Confounding):
        return tuple(islice(biasing_paths(diagram, testimony.query, own.uses), _MOST_PATHS))
    if isinstance(problem, OpenPath | Confounding | SelectionBias) and problem.path:
        return (problem.path,)
    return ()
