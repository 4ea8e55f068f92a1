"""The interview where adjusting won't do: towards an instrument, or by a route that was chosen."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from itertools import islice

from core.effects.options import EffectOptions
from core.graph import Diagram, Pair, Path, Role, pair
from core.identification import Query, Verdict, identify
from core.identification.estimand import FrontDoor, Instrument
from core.identification.obstacles import (
    Confounding,
    Flaw,
    Forbidden,
    NotMeasured,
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
from core.interview.interview import Interview
from core.interview.questions import Exclusion, Kind, Question
from core.interview.ranking import NO_LINKS
from core.interview.timing import Timing
from core.knowledge.answers import Claim
from core.knowledge.orientation import Orientation

Detour = Instrument | FrontDoor

MOST_CANDIDATES = 3
"""So many would-be instruments are asked about at a time."""
MOST_PATHS = 8


def chosen_detour(options: EffectOptions, earlier: Iterable[str] = ()) -> Detour | None:
    """Its covariates are the analyst's own, or else the `earlier` variables."""
    own = (options.instrument, *options.mediators)
    names = earlier if options.adjust is None else options.adjust
    given = tuple(name for name in names if name not in own)
    if options.instrument:
        return Instrument(options.instrument, given)
    return FrontDoor(options.mediators, given) if options.mediators else None


def by_choice(
    state: Orientation,
    diagram: Diagram,
    query: Query,
    detour: Detour,
    vouched: Mapping[str, Timing],
    *,
    checked: bool,
    whole: bool,
) -> Interview:
    """On the analyst's word.

    If the graph is `checked`, it may contradict that, and it gives the covariates unless the
    analyst chose the `whole` route.
    """
    flaw: Flaw | None = None
    others = identify(diagram, query).estimands if checked else ()
    if ends := tuple(name for name in detour.uses if name in query):
        flaw = Forbidden(ends)
    elif absent := tuple(name for name in detour.uses if diagram.role(name) is Role.UNMEASURED):
        flaw = NotMeasured(absent)
    elif checked:
        detour = detour if whole else _completed(diagram, query, detour)
        flaw = _contradiction(diagram, query, detour)
    # To choose the route is to vouch for when its covariates came, where nobody else has.
    timing = {**dict.fromkeys(detour.given, Timing.EARLIER), **vouched, query.y: Timing.LATER}
    interview = Interview(state, NO_LINKS, (), query, trusted=checked, timing=timing)
    if flaw:
        paths = (flaw.path,) if isinstance(flaw, OpenPath) else ()
        return replace(interview, verdict=Verdict(), flaw=flaw, biasing=paths)
    return replace(
        interview,
        verdict=Verdict((detour,)),
        estimands=(detour,),
        alternatives=tuple(other for other in others if other != detour),
        estimable=True,
        settled=True,
    )


def towards_detours(
    interview: Interview,
    diagram: Diagram,
    options: EffectOptions,
    said: Mapping[Pair, Claim],
    earlier: Callable[[str], Iterable[str]],
) -> Interview:
    """With the paths that are in the way, and the questions that may lead round them.

    `earlier` gives the variables that an instrument is safe to adjust for, by what was said.
    """
    query, verdict = interview.query, interview.verdict
    assert query is not None and verdict is not None
    interview = replace(interview, biasing=_biasing(interview, diagram, query, options))

    def exclusion(instrument: Instrument) -> Question:
        asked = Exclusion(instrument, query)
        return Question(Kind.LINK, pair(instrument.node, query.y), exclusion=asked)

    if isinstance(verdict.obstacle, Confounding):
        candidates = map(exclusion, possible_instruments(diagram, query))
        unasked = (question for question in candidates if question.pair not in said)
        questions = (*islice(unasked, MOST_CANDIDATES), *interview.questions)
        return replace(interview, questions=questions)
    if not (interview.estimands and isinstance(interview.estimands[0], Detour)):
        return interview
    if interview.trusted:
        return replace(interview, alternatives=verdict.estimands[1:])

    # That a learned graph has no link from an instrument to Y is only the data's word.
    instruments = [each for each in verdict.estimands if isinstance(each, Instrument)]
    vouched = [each for each in instruments if said.get(exclusion(each).pair) is Claim.NONE]
    if vouched:
        # The graph may have missed a link to an earlier variable, so they all join the covariates.
        nodes = {each.node for each in vouched}
        vouched = [
            each.also_given(name for name in earlier(each.node) if name not in nodes)
            for each in vouched
        ]
        return replace(interview, estimands=(vouched[0],), alternatives=tuple(vouched[1:]))
    wanted = list(map(exclusion, instruments))
    return replace(
        interview,
        questions=(*interview.questions, *(each for each in wanted if each.pair not in said)),
        unanswered=(*interview.unanswered, *(each for each in wanted if each.pair in said)),
        settled=False,
    )


def _completed(diagram: Diagram, query: Query, detour: Detour) -> Detour:
    """With the covariates that the graph calls for, if any will do."""
    graph, bare = diagram.graph, replace(detour, given=())
    if not graph.index.keys() >= set(bare.uses):
        # The graph is silent on the route, but still says what came before the cause.
        causes = (n for n in graph.names(graph.ancestors(query.x)) if n not in (*query, *bare.uses))
        measured = (n for n in causes if diagram.role(n) not in (Role.UNMEASURED, Role.SELECTED))
        return replace(detour, given=tuple(dict.fromkeys([*detour.given, *measured])))
    if isinstance(detour, Instrument):
        return as_instrument(diagram, query, detour.node) or bare
    same = (
        door for door in front_doors(diagram, query) if {*door.mediators} == {*detour.mediators}
    )
    return next(same, bare)


def _contradiction(diagram: Diagram, query: Query, detour: Detour) -> Flaw | None:
    """A graph says nothing against a column that it lacks, or while that hangs on open edges."""
    nodes = diagram.graph.index.keys()
    detour = replace(detour, given=tuple(name for name in detour.given if name in nodes))
    if not nodes >= set(detour.uses):
        return None
    if isinstance(detour, Instrument):
        flaw = instrument_flaw(diagram, query, detour)
    else:
        flaw = front_door_flaw(diagram, query, detour)
    return None if isinstance(flaw, OpenEdges) else flaw


def _biasing(
    interview: Interview, diagram: Diagram, query: Query, options: EffectOptions
) -> tuple[Path, ...]:
    obstacle = interview.verdict.obstacle if interview.verdict else None
    tried = options.adjust is not None and diagram.graph.index.keys() >= set(options.adjust)
    if tried and isinstance(interview.flaw or obstacle, OpenPath | Confounding):
        return tuple(islice(biasing_paths(diagram, query, options.adjust or ()), MOST_PATHS))
    if isinstance(obstacle, Confounding | SelectionBias) and obstacle.path:
        return (obstacle.path,)
    return ()
