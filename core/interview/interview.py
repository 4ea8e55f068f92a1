"""Where the deterministic interview stands, before anything is fitted to the table."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, combinations, repeat

from core.graph import Diagram, Edge, Mark, Pair, Path, pair
from core.graph.meek import Pdag
from core.identification import Query, Verdict, identify
from core.identification.estimand import BackDoor, Estimand, Instrument, NoEffect
from core.interview.associations import Associations
from core.interview.assumptions import (
    Assumption,
    Assumptions,
    ExpertsAgree,
    GraphIsRight,
    LinkIsKnown,
    State,
)
from core.interview.order import (
    adjusted_by_order,
    cause_first,
    left_out_assumptions,
    order_assumptions,
    setting_aside,
)
from core.interview.questions import LinkQuestion, OrderQuestion, Question
from core.interview.quick_regression import QuickRegression
from core.interview.ranking import NO_LINKS, Ranking
from core.interview.route import Routing, find_route
from core.interview.slips import doubts
from core.interview.stakes import NEGLIGIBLE, Stakes, shift, weigh
from core.interview.summary import WeightedEstimand
from core.interview.testimony import Testimony
from core.interview.timing import Timing, guessed_later
from core.knowledge.disputes import Dispute
from core.knowledge.orientation import Orientation
from core.knowledge.provenance import Coverage


@dataclass(frozen=True, eq=False)
class Interview:
    state: Orientation
    assumptions: Assumptions
    ranking: Ranking = NO_LINKS
    """Of the open links, by the paper's worst-case count."""
    query: Query | None = None
    verdict: Verdict | None = None
    """What the graph says of the query."""
    estimands: tuple[WeightedEstimand, ...] = ()
    """All that further answers could lead to, the likeliest first."""
    alternatives: tuple[Estimand, ...] = ()
    """Other routes to the same effect."""
    biasing: tuple[Path, ...] = ()
    """The paths behind an obstacle or a flaw."""
    timing: Mapping[str, Timing] = field(default_factory=dict)
    """What has been vouched for, where the graph is not trusted."""
    unknown: Collection[Pair] = ()
    """The pairs that the experts could not speak for, or dispute."""
    views: Mapping[str, "Interview"] = field(default_factory=dict)
    """The interview as each expert in a dispute would have it."""
    coverage: Coverage | None = None
    """In a review of the whole graph, how much of it has been vouched for."""
    through: tuple[str, ...] = ()
    """The mediators by which the effect is to be split, unless something forbids it."""

    @property
    def questions(self) -> tuple[Question, ...]:
        return self.assumptions.questions

    @property
    def trusted(self) -> bool:
        """Whether the graph is taken to be right."""
        return self.assumptions.first(GraphIsRight) is not None

    @property
    def divided(self) -> bool:
        """Whether the effect depends on which expert is right."""
        return self.assumptions.unmet.first(ExpertsAgree) is not None

    @property
    def estimand(self) -> Estimand | None:
        """The likeliest, unless open links block the effect.

        On a learned graph the link between X and Y is no obstacle, since X is taken to come first.
        """
        links = {each.pair for each in self.assumptions.unmet.premises(LinkIsKnown)}
        harmless = set() if self.trusted or not self.query else {pair(*self.query)}
        return self.estimands[0].estimand if self.estimands and links <= harmless else None


def for_effect(
    testimony: Testimony,
    regression: QuickRegression | None,
    seconds: float,
    *,
    own_graph: bool = False,
) -> Interview:
    """After `seconds`, the ranking of the links makes do with bounds."""
    query, options, timing = testimony.query, testimony.options, testimony.timing
    chosen = bool(options.instrument or options.mediators)
    trusted = own_graph if chosen else testimony.trusted
    if chosen:  # To choose such a route is to say that X can affect Y.
        timing = timing | {query.y: Timing.LATER}
    if trusted or timing.get(query.y) is not Timing.EARLIER:
        route = find_route(testimony, seconds, own_graph=own_graph)
    else:
        route = Routing(Verdict((NoEffect(),)), (NoEffect(),))

    estimands = [WeightedEstimand(each) for each in route.estimands]
    alternatives, order = route.alternatives, list[Assumption]()
    if not trusted and route.estimands:
        order, stakes = [cause_first(query, timing)], Stakes({}, ())
        found = regression.associations if regression else Associations()
        if options.adjust is None and len(route.estimands) == 1 and not route.verdict.zero:
            first, *rest = _adjusted(testimony, route)
            estimands, stakes, more = _unsorted(testimony, regression, first, route)
            alternatives, order = tuple(rest), order + more
            if not testimony.is_randomised(query.x):
                order += left_out_assumptions(query.x, timing, found)
                estimands += _with_overlooked(first, timing, found)
        if regression and isinstance(route.estimands[0], BackDoor | NoEffect):
            order[:0] = doubts(query, timing, testimony.history, stakes, found.fixing)
        order = setting_aside(order, testimony.unknown)
        if query.y not in timing:
            estimands.append(WeightedEstimand(NoEffect(), 0))
    trust = [Assumption(GraphIsRight(), State.UNKNOWABLE)] if trusted else []
    return Interview(
        testimony.state,
        Assumptions([*_links_first(route.assumptions, order), *trust]),
        route.ranking,
        query,
        route.verdict,
        tuple(estimands),
        alternatives,
        route.biasing,
        {} if trusted else timing,
        testimony.unknown,
    )


def _adjusted(testimony: Testimony, route: Routing) -> Iterator[Estimand]:
    """The route's estimand and its alternatives, each with all that came first."""
    estimands = (*route.estimands, *route.alternatives)
    instruments = {each.node for each in estimands if isinstance(each, Instrument)}
    for estimand in estimands:
        timing = testimony.covariate_timing(_instrument_of(estimand))
        timing = {name: when for name, when in timing.items() if name not in instruments}
        yield adjusted_by_order(estimand, timing, testimony.query, route.criterion)


def _unsorted(
    testimony: Testimony, regression: QuickRegression | None, estimand: Estimand, route: Routing
) -> tuple[list[WeightedEstimand], Stakes, list[Assumption]]:
    """The estimands that further answers on order could lead to, and what this one rests on."""
    query, graph = testimony.query, testimony.diagram.causal_graph
    instrument = _instrument_of(estimand)
    anchor, timing = instrument or query.x, testimony.covariate_timing(instrument)
    spoken_for = {*timing, *estimand.uses, *map(_instrument_of, route.alternatives)}
    names = [name for name in testimony.candidates if name not in spoken_for]
    # Nothing causes what was randomised. And a route that is itself in doubt comes first.
    in_doubt = not isinstance(estimand, BackDoor) and not Assumptions(route.assumptions).settled
    if testimony.is_randomised(anchor) or in_doubt:
        names = []
    if regression and instrument in regression.blocks:
        regression = regression.reduced_form(anchor, estimand.covariates)
    elif not isinstance(estimand, BackDoor):
        regression = None
    later = guessed_later(graph, query) | guessed_later(graph, Query(anchor, query.y))
    stakes = weigh(regression, estimand.covariates, names, later)

    def adding(adjust: Collection[str]) -> Estimand:
        return estimand.with_covariates([*estimand.covariates, *(n for n in names if n in adjust)])

    # The likeliest set leads, and its rival gets a curve. The rest only widen the range, as does
    # an instrument's rival, whose interval may have no ends.
    weights = chain((2, 1) if isinstance(estimand, BackDoor) else (1,), repeat(0))
    weighted = [
        WeightedEstimand(adding(adjust), weight, fit)
        for (adjust, fit), weight in zip(stakes.sets, weights, strict=False)
    ]
    assumptions = order_assumptions(estimand, anchor, timing, stakes)
    return weighted or [WeightedEstimand(estimand)], stakes, list(assumptions)


def _with_overlooked(
    estimand: Estimand, timing: Mapping[str, Timing], found: Associations
) -> list[WeightedEstimand]:
    """The quick regression lacks the columns that are left out, so this one is fitted in full."""
    names = [name for name in found.overlooked if timing.get(name) is not Timing.LATER]
    wider = estimand.with_covariates([*estimand.covariates, *names])
    return [WeightedEstimand(wider)] if names else []


def _instrument_of(estimand: Estimand) -> str | None:
    return estimand.node if isinstance(estimand, Instrument) else None


def _links_first(route: Sequence[Assumption], order: Sequence[Assumption]) -> list[Assumption]:
    """An answer on a link gives the order of its ends too, so no pair is asked about twice."""
    asked = Assumptions(route).questions
    links = {question.pair: question for question in asked if isinstance(question, LinkQuestion)}

    def merged(each: Assumption) -> Assumption:
        link = isinstance(each.question, OrderQuestion) and links.get(pair(*each.question.pair))
        return replace(each, question=link) if link else each

    return sorted([*route, *map(merged, order)], key=lambda each: not each.unmet)


def consequences(interview: Interview, tail: str, head: str) -> tuple[list[Edge], bool]:
    """The other arrows that directing an open link forces, and whether that ends the interview."""
    graph, query = interview.state.graph, interview.query
    after = Pdag.of(graph).after((graph.index[tail], graph.index[head])).to_graph(graph)
    forced = sorted(set(after.edges) - {*graph.edges, (tail, Mark.DIRECTED, head)})
    if query is None:
        return forced, interview.trusted and not after.marked(Mark.UNDIRECTED)
    return forced, interview.trusted and not identify(Diagram(after), query).blocking_paths


def with_views(
    common: Interview, disputes: Sequence[Dispute], views: Mapping[str, Interview]
) -> Interview:
    """An effect is not settled while it depends on who is right."""
    alike = all(_same_effect(a, b) for a, b in combinations(views.values(), 2))
    agreed = (Assumption(ExpertsAgree(x), State.MET if alike else State.DISPUTED) for x in disputes)
    return replace(common, views=views, assumptions=Assumptions([*common.assumptions, *agreed]))


def _same_effect(a: Interview, b: Interview) -> bool:
    fits = [each.estimands[0].quick_fit if each.estimands else None for each in (a, b)]
    if fits[0] and fits[1]:
        return shift(fits[0], fits[1]) < NEGLIGIBLE
    if a.trusted and a.verdict and b.verdict and {*a.verdict.estimands} & {*b.verdict.estimands}:
        return True
    return {each.estimand for each in a.estimands} == {each.estimand for each in b.estimands}
