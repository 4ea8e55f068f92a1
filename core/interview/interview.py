"""Where the interview stands, and the paper's method for a graph that is taken on trust."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import combinations, islice

from core.graph import Diagram, Edge, Mark, Path, pair
from core.graph.meek import Pdag
from core.identification import Query, Verdict, flaw, identify, possible_estimands
from core.identification.estimand import BackDoor, Estimand, Instrument
from core.identification.obstacles import Flaw
from core.independence import GraphCheck, IndependenceTest
from core.interview.questions import Kind, Question
from core.interview.ranking import Ranking, rank, rank_whole_graph
from core.interview.stakes import CONFOUNDER, Stakes, shift
from core.interview.timing import Timing
from core.knowledge.orientation import Orientation

MOST_READINGS = 64
"""Each possible estimand takes a fit of its own, so with more there are no bounds."""


@dataclass(frozen=True, eq=False)
class Interview:
    state: Orientation
    ranking: Ranking
    """Of the links, by the paper's worst-case count."""
    questions: tuple[Question, ...]
    """Best first."""
    query: Query | None = None
    verdict: Verdict | None = None
    """What the graph says of the query."""
    estimands: tuple[Estimand, ...] = ()
    """What to fit. If the effect is `estimable`, the first is it, and any other is a rival."""
    estimable: bool = False
    settled: bool = False
    """Whether the effect rests on nothing that only the data has vouched for."""
    unanswered: tuple[Question, ...] = ()
    """What still matters, but the expert could not say."""
    flaw: Flaw | None = None
    """Why the analyst's own route is not valid."""
    trusted: bool = True
    timing: Mapping[str, Timing] = field(default_factory=dict)
    """What has been vouched for, where the graph is not trusted."""
    stakes: Stakes | None = None
    views: Mapping[str, "Interview"] = field(default_factory=dict)
    """The interview as each expert in a dispute would have it."""
    divided: bool = False
    """Whether their views give different effects."""
    alternatives: tuple[Estimand, ...] = ()
    """Other routes to the same effect, to show beside an instrument's or a front door's."""
    biasing: tuple[Path, ...] = ()
    """The paths behind the obstacle or the flaw."""
    check: GraphCheck | None = None
    contradictions: tuple[IndependenceTest, ...] = ()
    """The failed tests that bear on the effect, and that no expert has overruled."""

    @property
    def identified(self) -> bool:
        """By the graph, or by what has been said in spite of it."""
        if self.verdict is None:
            return self.ranking.worst_case == 0
        return self.verdict.identified or self.settled

    @property
    def instrument(self) -> Instrument | None:
        """The first estimand, if it is by one."""
        first = next(iter(self.estimands), None)
        return first if isinstance(first, Instrument) else None

    @property
    def may_be_zero(self) -> bool:
        """Whether the outcome may yet turn out to have come first."""
        return not self.trusted and self.query is not None and self.query.y not in self.timing


def whole_graph(state: Orientation) -> Interview:
    """Without a query, the aim is to orient every link."""
    ranking = rank_whole_graph(state.graph, state.set_aside)
    return Interview(state, ranking, tuple(Question(Kind.LINK, q.pair) for q in ranking.questions))


def on_trust(
    state: Orientation, diagram: Diagram, query: Query, own: BackDoor | None, seconds: float
) -> Interview:
    """The paper's method. After `seconds`, the ranking makes do with bounds."""
    verdict = identify(diagram, query)
    ranking = rank(diagram.causal_graph, query, state.set_aside, seconds)
    if not verdict.identified and not ranking.worst_case:
        ranking = replace(ranking, worst_case=None)
    # Beside a hidden cause, an edge can be in the way that the ranking's game doesn't know of.
    blocking = list(dict.fromkeys(pair(*path[:2]) for path in verdict.blocking_paths))
    links = [q.pair for q in ranking.questions] or [p for p in blocking if p not in state.set_aside]
    interview = Interview(
        state,
        ranking,
        tuple(Question(Kind.LINK, ends) for ends in links),
        query,
        verdict,
        unanswered=tuple(Question(Kind.LINK, ends) for ends in blocking if ends in state.set_aside),
    )
    if not verdict.identified:
        return replace(interview, estimands=_readings(diagram, query, verdict))
    if verdict.zero or own is None:
        return replace(interview, estimands=verdict.estimands[:1], estimable=True, settled=True)
    if problem := flaw(diagram, query, own.adjust):
        return replace(interview, flaw=problem)
    return replace(interview, estimands=(own,), estimable=True, settled=True)


def _readings(diagram: Diagram, query: Query, verdict: Verdict) -> tuple[Estimand, ...]:
    """All the estimands that remain, if there are few enough and none is unidentified."""
    if verdict.obstacle:
        return ()
    found = list(islice(possible_estimands(diagram, query), MOST_READINGS + 1))
    known = tuple(estimand for estimand in found if estimand)
    return known if len(known) == len(found) <= MOST_READINGS else ()


def consequences(interview: Interview, tail: str, head: str) -> tuple[list[Edge], bool]:
    """The other arrows that directing an open link forces, and whether that ends the interview."""
    graph, query = interview.state.graph, interview.query
    after = Pdag.of(graph).after((graph.index[tail], graph.index[head])).to_graph(graph)
    forced = sorted(set(after.edges) - {*graph.edges, (tail, Mark.DIRECTED, head)})
    if query is None:
        return forced, not after.marked(Mark.UNDIRECTED)
    return forced, interview.trusted and not identify(Diagram(after), query).blocking_paths


def with_views(common: Interview, views: Mapping[str, Interview]) -> Interview:
    """An effect is not settled while it depends on who is right."""
    divided = not all(_same_effect(a, b) for a, b in combinations(views.values(), 2))
    return replace(common, views=views, divided=divided, settled=common.settled and not divided)


def _same_effect(a: Interview, b: Interview) -> bool:
    if a.stakes and b.stakes:
        return shift(a.stakes.reading, b.stakes.reading) < CONFOUNDER
    if (
        a.verdict
        and b.verdict
        and a.trusted
        and set(a.verdict.estimands) & set(b.verdict.estimands)
    ):
        return True
    return set(a.estimands) == set(b.estimands)
