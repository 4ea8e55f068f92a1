"""The deterministic workspace, as functions of the study."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import NamedTuple

from app.methods import designs
from app.methods.review import reviewed
from app.study import Origin, Start, Study
from app.study.designs import taken_as_plain
from core.discovery.learning import moments_of, refinements
from core.discovery.stability import stability
from core.errors import require_names
from core.features import Moments
from core.features.moments import has_enough_rows
from core.graph import Diagram, Graph
from core.identification.routes import Routes, list_routes
from core.independence import GraphCheck, check_graph
from core.interview import checks
from core.interview.assumptions import Assumptions
from core.interview.finding import Finding, request_for, to_audit
from core.interview.fits import Fits, audited, fit_whole
from core.interview.interview import Interview, for_effect, with_views
from core.interview.mediation import with_mediation
from core.interview.quick_regression import QuickRegression, approximate
from core.interview.testimony import Testimony
from core.interview.timing import Timing, vouched_timing
from core.interview.whole_graph import orienting
from core.knowledge.answers import SIDE_CLAIMS, Answer, Claim
from core.knowledge.orientation import Conflict, Orientation, orient
from core.knowledge.timeline import ever_said
from core.progress import Progress, silent
from core.simulation import SimulatedExpert
from core.tables import Table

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
    """Under all that has been said. If that is all that is new, from the last graph."""
    table, settings, last = _learnable(study), study.settings, study.derived.learned
    said, spare = study.link_constraints, study.query or ()
    resumes = last and last.graph.nodes == study.variables and said
    earlier = (last.searched or last.graph) if last and resumes else None
    progress("Preparing the table", 0)
    moments = moments or moments_of(table, said, spare)
    for found in refinements(
        table, moments, said, settings.method, settings.seed, progress, spare, earlier
    ):
        start = Start(found.graph, Origin.LEARNED, redundant=found.redundant, remarks=found.remarks)
        start = replace(start, searched=found.searched)
        yield Learning(start, found.final, moments)


def _learnable(study: Study) -> Table:
    """Of a table too wide for its rows, the columns that the analyst's own route uses."""
    table, options = study.require_table(), study.options
    if has_enough_rows(table.used) or not (study.query and options.chooses_route):
        return table
    needed = {*study.query, *options.route_variables, *options.through}
    return Table(tuple(column for column in table.columns if column.name in needed))


def learn(study: Study, progress: Progress = silent) -> Start:
    return deque(learning(study, None, progress), maxlen=1).pop().start


def with_graph(study: Study, progress: Progress = silent) -> Study:
    """The study with a starting graph that is up to date, learning one if need be."""
    if study.graph_is_current:
        return study
    return study.deriving(learned=learn(study, progress), learned_from=study.graph_inputs)


def relearned(study: Study, moments: Moments | None) -> tuple[Study, Moments | None]:
    """As `with_graph`, for one graph after another: pass the `Learning.moments` back in."""
    if study.graph_is_current:
        return study, moments
    start, _, moments = deque(learning(study, moments), maxlen=1).pop()
    return study.deriving(learned=start, learned_from=study.graph_inputs), moments


def resampled(study: Study, progress: Progress = silent, moments: Moments | None = None) -> Start:
    """The learned graph, with how often each edge survives resampling."""
    table, seed = _learnable(study), study.settings.seed
    shares = stability(table, study.link_constraints, seed, progress, study.query or (), moments)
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
    # A review asks about a loop. Elsewhere it is a conflict.
    answers = study.loop_free if study.reviews_graph else study.agreed
    return orient(graph, study.knowledge, (*answers, *further), start.given)


def refuse_loops(study: Study) -> None:
    """Where no question can be put, the answers that close a loop are a `Conflict`."""
    orient(Graph(study.variables), study.knowledge, study.agreed)


def diagram(study: Study, state: Orientation) -> Diagram:
    return Diagram(state.graph, study.roles, study.require_start().ancestral)


def quick_regression(study: Study, progress: Progress = silent) -> QuickRegression | None:
    """The quick regression, by which both workspaces rank their questions."""
    return (
        approximate(study.table, study.query, designs.options_for_interview(study))
        if study.table and study.query
        else None
    )


def testimony(study: Study) -> Testimony:
    state = resolve(study)
    require_names(study.options.route_variables, study.names, "the study")
    return Testimony(
        state,
        diagram(study, state),
        study.require_query(),
        designs.options_for_interview(study),
        study.variables,
        study.constraints,
        study.agreed,
        ever_said(study.log, study.variables),
        study.unknown_pairs,
        study.trusts_graph,
    )


def interview(
    study: Study,
    seconds: float = 5,
    regression: QuickRegression | None = None,
    progress: Progress = silent,
) -> Interview:
    """The graph as it stands, and what to ask. Pass the quick `regression` if it is at hand."""
    if study.query is None:
        state = resolve(study)
        return (
            reviewed(study, state) if study.reviews_graph else orienting(state, study.unknown_pairs)
        )
    if regression is None and not study.trusts_graph:
        regression = quick_regression(study)

    def of(study: Study, seconds: float) -> Interview:
        said = testimony(study)
        total = for_effect(said, regression, seconds, own_graph=study.has_own_graph)
        return with_mediation(total, said)

    experts = dict.fromkeys(expert for dispute in study.disputes for expert in dispute.experts)
    views = {expert: of(study.as_seen_by(expert), 0) for expert in experts}
    now = with_views(of(study, seconds), study.disputes, views)
    return replace(now, assumptions=Assumptions([*designs.assumptions(study), *now.assumptions]))


def timing(study: Study, name: str) -> dict[str, Timing]:
    """Which variables came before this one, and which after, by what people have said."""
    return vouched_timing(study.variables, name, study.constraints, study.agreed)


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
        {answer.pair for answer in study.statements},
    )


def finding(study: Study, now: Interview | None = None, progress: Progress = silent) -> Finding:
    """With its final fits. `now` is the study's interview, if at hand."""
    table, now = study.require_table(), now or interview(study)
    study.require_query()
    check = graph_check(study, progress) if study.has_own_graph else None
    fits = deque(fit_whole(table, request_for(now, study.options), None, progress), maxlen=1).pop()
    return Finding(now, study.options, fits, check, study.agreed, views(study, now, progress))


def certified(study: Study, now: Interview, progress: Progress = silent) -> Finding:
    """With no fits but those that tell whether a question is left."""
    if not (study.table and now.query):
        return Finding(now, study.options)
    premises = to_audit(now.assumptions)
    audits = audited(study.table, now.query, premises, study.options, {}, progress)
    return Finding(now, study.options, Fits(audits=audits) if audits else None)


def views(study: Study, now: Interview, progress: Progress = silent) -> dict[str, Finding]:
    """The effect under each expert's view, where they differ."""
    table, options = study.require_table(), study.options

    def seen(view: Interview) -> Finding:
        fits = fit_whole(table, request_for(view, options), None, progress)
        return Finding(view, options, deque(islice(fits, 2), maxlen=1).pop())

    return {expert: seen(view) for expert, view in now.views.items() if now.divided}


def simulate(
    study: Study, expert: SimulatedExpert, regression: QuickRegression | None = None
) -> Iterator[tuple[Study, Finding]]:
    """The study before any question, and after each."""
    study, regression = taken_as_plain(study), regression or quick_regression(study)
    while True:
        study = with_graph(study)
        now = interview(study, _SIMULATED_SECONDS, regression)
        yield study, (found := certified(study, now))
        if not (questions := found.questions):
            return
        with suppress(Conflict):  # The question is spent, and the answer is refused.
            answered = study.answered(*expert.reply(questions[0]))
            resolve(answered)
            study = answered
