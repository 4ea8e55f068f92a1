"""The deterministic workspace, as functions of the study."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from app.study import Origin, Start, Study
from core.discovery.learning import moments_of, refinements
from core.discovery.stability import stability
from core.errors import require_names
from core.features import Moments
from core.graph import Diagram, Graph, Role
from core.identification.estimand import BackDoor
from core.identification.routes import Routes, list_routes
from core.independence import GraphCheck, check_graph
from core.interview import checks, doubt
from core.interview.contradictions import confronted
from core.interview.detours import Detour, by_choice, chosen_detour, towards_detours
from core.interview.finding import Finding, Request, fit_whole
from core.interview.interview import Interview, on_trust, whole_graph, with_views
from core.interview.screening import Regression, screen
from core.interview.timing import Timing, vouched_timing
from core.knowledge.answers import SIDE_CLAIMS, Answer, Claim
from core.knowledge.orientation import Conflict, Orientation, orient
from core.progress import Progress, silent
from core.simulation import SimulatedExpert

BRIEF_SECONDS = 1
"""For a ranking that is only a small part of the work in hand."""
_SIMULATED_SECONDS = 0.2
"""For each ranking, when nobody is there to wait for an exact one."""


class Learning(NamedTuple):
    start: Start
    final: bool
    moments: Moments
    """To pass back in, for as long as the table, the query and the randomised columns hold."""


def learning(
    study: Study, moments: Moments | None = None, progress: Progress = silent
) -> Iterator[Learning]:
    """Under all that has been said of order. If that is all that is new, from the last graph."""
    table, settings, last = study.require_table(), study.settings, study.derived.learned
    said, spare = study.constraints, study.query or ()
    resumes = last and last.graph.nodes == study.variables and (said.order or said.randomised)
    earlier = last.graph if last and resumes else None
    progress("Preparing the table", 0)
    moments = moments or moments_of(table, said, spare)
    for found in refinements(
        table, moments, said, settings.method, settings.seed, progress, spare, earlier
    ):
        start = Start(found.graph, Origin.LEARNED, redundant=found.redundant, remarks=found.remarks)
        yield Learning(start, found.final, moments)


def learn(study: Study, progress: Progress = silent) -> Start:
    return deque(learning(study, None, progress), maxlen=1).pop().start


def with_graph(study: Study, progress: Progress = silent) -> Study:
    """The study with a starting graph that is up to date, learning one if need be."""
    if study.graph_is_current:
        return study
    return study.deriving(learned=learn(study, progress), learned_from=study.graph_inputs)


def resampled(study: Study, progress: Progress = silent, moments: Moments | None = None) -> Start:
    """The learned graph, with how often each edge survives resampling."""
    table, seed = study.require_table(), study.settings.seed
    shares = stability(table, study.constraints, seed, progress, study.query or (), moments)
    return replace(study.require_start(), stability=tuple(sorted(shares.items())))


def with_stability(
    study: Study, progress: Progress = silent, moments: Moments | None = None
) -> Study:
    """The study with its learned graph resampled, unless it has been, or was given one."""
    if study.given or study.require_start().stability:
        return study
    return study.deriving(learned=resampled(study, progress, moments))


def resolve(study: Study, *further: Answer) -> Orientation:
    """The graph under the knowledge, the answers, and any further ones."""
    start = study.require_start()
    # A graph takes in any other column that an answer links to it. A learned one takes them all.
    links = (x for x in study.agreed if x.claim not in (*SIDE_CLAIMS, Claim.RANDOMISED))
    others = [name for answer in links for name in answer.pair if name in study.names]
    others = [*study.variables] if start.origin is Origin.LEARNED else others
    graph = Graph.of(start.graph.edges, (*start.graph.nodes, *others))
    return orient(graph, study.knowledge, (*study.agreed, *further), start.given)


def diagram(study: Study, state: Orientation) -> Diagram:
    return Diagram(state.graph, study.roles, study.require_start().ancestral)


def screening(study: Study, progress: Progress = silent) -> Regression | None:
    """The quick regression, which both workspaces weigh their questions by."""
    return screen(study.table, study.query, study.options) if study.table and study.query else None


def interview(
    study: Study,
    seconds: float = 5,
    regression: Regression | None = None,
    progress: Progress = silent,
) -> Interview:
    """The graph as it stands, and what to ask. `regression` is the `screening`, if at hand."""
    if regression is None and not study.trusts_graph:
        regression = screening(study)
    common = _interview(study, seconds, regression)
    if not (study.query and study.disputes):
        return common
    experts = dict.fromkeys(expert for dispute in study.disputes for expert in dispute.experts)
    return with_views(common, {e: _interview(study.as_seen_by(e), 0, regression) for e in experts})


def _interview(study: Study, seconds: float, regression: Regression | None) -> Interview:
    state = resolve(study)
    if study.query is None:
        return whole_graph(state)
    now = _by_any_route(study, state, seconds, regression)
    if now.instrument and now.settled and study.options.adjust is None and not study.trusts_graph:
        beside = timing(study, now.instrument.node)
        return doubt.vetting_instrument(now, _testimony(study, regression), beside)
    return now


def _by_any_route(
    study: Study, state: Orientation, seconds: float, regression: Regression | None
) -> Interview:
    query, options, drawn = study.require_query(), study.options, diagram(study, state)
    require_names(options.route_variables, study.names, "the study")
    if detour := own_detour(study):
        said, whole = timing(study, query.x), options.adjust is not None
        checked = study.has_own_graph
        return by_choice(state, drawn, query, detour, said, checked=checked, whole=whole)
    own = None if options.adjust is None else BackDoor(options.adjust)
    if study.trusts_graph:
        now = on_trust(state, drawn, query, own, seconds)
    else:
        now = doubt.in_doubt(state, drawn, query, own, seconds, _testimony(study, regression))
    links = {x.pair: x.claim for x in study.agreed if x.claim not in SIDE_CLAIMS}
    return towards_detours(now, drawn, options, links, partial(_earlier, study))


def timing(study: Study, name: str) -> dict[str, Timing]:
    """Which variables came before this one, and which after, by what people have said."""
    return vouched_timing(study.variables, name, study.constraints, study.agreed)


def own_detour(study: Study) -> Detour | None:
    """The instrument or front door that the analyst chose, with its covariates."""
    options = study.options
    if not (study.query and chosen_detour(options)):
        return None
    return chosen_detour(options, _earlier(study, options.instrument))


def _earlier(study: Study, instrument: str | None) -> list[str]:
    """What was said to precede the cause or the instrument, given which that is likelier valid.

    What was said to follow the instrument is left out, since it may carry the instrument's pull on
    the cause, or tie it to the hidden one.
    """
    options, query = study.options, study.require_query()
    said, beside = timing(study, query.x), timing(study, instrument) if instrument else {}
    return [
        name
        for name in study.variables
        if {said.get(name), beside.get(name)} - {None} == {Timing.EARLIER}
        and name not in (*query, *options.design.columns)
        and study.roles.get(name) not in (Role.UNMEASURED, Role.SELECTED)
    ]


def _testimony(study: Study, regression: Regression | None) -> doubt.Testimony:
    return doubt.Testimony(
        timing(study, study.require_query().x),
        {answer.pair for answer in study.agreed if answer.claim is Claim.UNKNOWN}.union(
            *(dispute.pairs for dispute in study.disputes)
        ),
        regression,
        [{each.name, *each.sources} for each in study.require_start().redundant],
    )


def routes(study: Study, most: int, progress: Progress = silent) -> Routes:
    return list_routes(diagram(study, resolve(study)), study.require_query(), most)


def graph_check(study: Study, progress: Progress = silent) -> GraphCheck:
    """Of the graph as the answers have left it."""
    drawn = diagram(study, resolve(study))
    return check_graph(study.require_table(), drawn, study.query or (), progress)


def doubtful_links(study: Study, progress: Progress = silent) -> list[checks.Check]:
    return checks.checks(
        partial(resolve, study),
        diagram(study, resolve(study)),
        study.require_query(),
        dict(study.require_start().stability),
        {answer.pair for answer in study.answers},
    )


def finding(study: Study, now: Interview | None = None, progress: Progress = silent) -> Finding:
    """With its final fits. `now` is the study's interview, if at hand."""
    table = study.require_table()
    study.require_query()
    now = now or interview(study)
    if study.has_own_graph and now.check is None:
        now = confronted(now, graph_check(study, progress), study.agreed)
    fits = deque(fit_whole(table, Request.of(now, study.options), (), progress), maxlen=1).pop()
    return Finding(now, study.options, fits, views(study, now, progress))


def views(study: Study, now: Interview, progress: Progress = silent) -> dict[str, Finding]:
    """The effect under each expert's view, where they differ."""
    table, options = study.require_table(), study.options
    return {
        expert: Finding(
            view, options, next(fit_whole(table, Request.of(view, options), (), progress))
        )
        for expert, view in (now.views.items() if now.divided else ())
    }


def simulate(
    study: Study,
    expert: SimulatedExpert,
    regression: Regression | None = None,
    *,
    to_whole_graph: bool = False,
) -> Iterator[tuple[Study, Interview]]:
    """The study before any question, and after each. It may go on to whatever links are open."""
    regression = regression or screening(study)
    while True:
        study = with_graph(study)
        yield study, (now := interview(study, _SIMULATED_SECONDS, regression))
        questions = now.questions or (whole_graph(now.state).questions if to_whole_graph else ())
        if not questions:
            return
        with suppress(Conflict):  # The question is spent, and the answer is refused.
            answered = study.answered(expert.reply(questions[0]))
            resolve(answered)
            study = answered
