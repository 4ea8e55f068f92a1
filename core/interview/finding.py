"""An interview, with what the table has added to it: the fits, and the tests of the graph."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from core.effects import EffectOptions
from core.effects.effect import Effect
from core.graph import Pair
from core.identification.estimand import BackDoor
from core.independence import GraphCheck, IndependenceTest
from core.interview.assumptions import (
    Assumption,
    Assumptions,
    Audit,
    Auditable,
    Caveat,
    Confirmed,
    Estimable,
    GraphFits,
    Sorted,
    State,
)
from core.interview.fits import Fits, Request
from core.interview.interview import Interview
from core.interview.order import setting_aside
from core.interview.questions import LinkQuestion, Question
from core.interview.summary import Span, Summary, worth_fitting
from core.interview.timing import Timing
from core.knowledge.answers import SIDE_CLAIMS, Answer, Claim


def request_for(interview: Interview, options: EffectOptions) -> Request:
    query, graph, verdict = interview.query, interview.state.graph, interview.verdict
    assert query is not None and verdict is not None
    free = interview.trusted and options.adjust is None and not interview.through
    routes = verdict.estimands[1:] if free else ()
    # On a graph that is only a guess, the analyst's choice of rows counts for more than its arrows.
    later = {name for name, when in interview.timing.items() if when is Timing.LATER}
    later |= set(graph.names(graph.descendants(query.x)) if interview.trusted else ())
    splits = (options.by or "", *(condition.column for condition in options.where))
    return Request(
        query,
        replace(options, through=interview.through),
        worth_fitting(interview.estimands),
        to_audit(interview.assumptions),
        tuple(route for route in routes if isinstance(route, BackDoor)),
        interview.alternatives,
        tuple(name for name in splits if name in later and name not in query),
    )


def to_audit(assumptions: Assumptions) -> tuple[Auditable, ...]:
    """They take a while, so they wait until there is nothing else to ask."""
    return () if assumptions.questions else assumptions.unaudited


def after_fits(
    assumptions: Iterable[Assumption], fits: Fits | None, unknown: Collection[Pair]
) -> Iterator[Assumption]:
    """The same list, with the audits' verdicts and with what the estimator has assumed."""
    audits: Mapping[Any, Audit] = fits.audits if fits else {}
    for each in assumptions:
        if not (audit := audits.get(each.premise)):
            yield each
        else:
            yield from setting_aside(audit.raised, unknown) or [replace(each, state=State.MET)]
    if fits and fits.refusal:
        yield Assumption(Estimable(fits.refusal), State.DISPUTED)
    for effect in fits.effects[:1] if fits else ():
        yield from (Assumption(Caveat(each), State.UNKNOWABLE) for each in effect.cautions)


class Hinge(NamedTuple):
    """A statement on order, with the effect if it alone is wrong."""

    variable: str
    timing: Timing
    anchor: str
    estimate: float
    interval: Span


def hinges(assumptions: Assumptions, summary: Summary) -> list[Hinge]:
    """Those that would move the estimate most come first. That X came before Y is held fixed."""
    found = [
        Hinge(name, each.timing, each.anchor, *summary.placed(fit))
        for each in (assumptions.premises(Sorted) if summary.anchors else ())
        for name, fit in zip(each.names, each.otherwise, strict=False)
        if fit
    ]
    return sorted(found, key=lambda each: -abs(each.estimate - summary.anchors[0][1].estimate))


def spanning(*spans: Span | None) -> Span | None:
    ends = [end for span in spans if span for end in span]
    return (min(ends), max(ends)) if ends else None


@dataclass(frozen=True, eq=False)
class Finding:
    interview: Interview
    options: EffectOptions = field(default_factory=EffectOptions)
    fits: Fits | None = None
    """None until they are ready. A range needs none, though they refine it."""
    check: GraphCheck | None = None
    """The tests of the user's own graph."""
    answers: tuple[Answer, ...] = ()
    views: Mapping[str, "Finding"] = field(default_factory=dict)
    """As each expert in a dispute would have it."""

    @cached_property
    def assumptions(self) -> Assumptions:
        fitted = after_fits(self.interview.assumptions, self.fits, self.interview.unknown)
        return Assumptions([*self._failed_tests(), *fitted])

    @property
    def settled(self) -> bool:
        return self.assumptions.settled

    @property
    def questions(self) -> tuple[Question, ...]:
        return self.assumptions.questions

    @property
    def identified(self) -> bool:
        """By the graph, or by what has been said in spite of it."""
        if verdict := self.interview.verdict:
            return verdict.identified or self.settled
        return self.interview.ranking.worst_case == 0

    @property
    def contradictions(self) -> tuple[IndependenceTest, ...]:
        """The failed tests that bear on the result, and that no expert has overruled."""
        return tuple(each.test for each in self.assumptions.unmet.premises(GraphFits))

    @cached_property
    def summary(self) -> Summary:
        return Summary.of(self.interview.estimands, self.fits, self.options.outcome.scale)

    @property
    def effects(self) -> tuple[Effect, ...]:
        return self.fits.effects if self.fits else ()

    @property
    def effect(self) -> Effect | None:
        """Of the likeliest estimand, where there is one."""
        return self.effects[0] if self.effects and self.interview.estimand else None

    @property
    def routes(self) -> tuple[Effect, ...]:
        """The effect, and then the same by each other route."""
        return (self.effect, *self.fits.alternatives) if self.effect and self.fits else ()

    @property
    def range(self) -> Span | None:
        """It spans the 95% intervals of all that further answers could lead to."""
        summary, audits = self.summary, self.fits.audits if self.fits else {}
        due = self.interview.assumptions.unaudited
        doubted = (each.otherwise for each in self.assumptions.premises(Confirmed))
        return spanning(
            summary.range,
            *(view.range for view in self.views.values()),
            *(audits[each].interval for each in due if each in audits),
            *(summary.placed(fit)[1] for fit in doubted if fit and summary.anchors),
        )

    @cached_property
    def hinges(self) -> list[Hinge]:
        """Those that would move the estimate by over a standard error."""
        if not (effect := self.effect):
            return []
        low, high = ((end + effect.estimate) / 2 for end in effect.interval)
        return [x for x in hinges(self.assumptions, self.summary) if not low < x.estimate < high]

    @property
    def if_one_wrong(self) -> Span | None:
        """It spans the 95% intervals that follow if any one answer on order is wrong."""
        if self.interview.trusted or not self.effect:
            return None
        return spanning(
            self.effect.interval,
            *(each.interval for each in hinges(self.assumptions, self.summary)),
        )

    def _failed_tests(self) -> Iterator[Assumption]:
        """Each unsettles the result, until an expert stands by the graph."""
        said = {x.pair: x.claim for x in self.answers if x.claim not in SIDE_CLAIMS}
        for test in filter(self._bears_on_result, self.check.failures if self.check else ()):
            state = State.MET if said.get(test.pair) is Claim.NONE else State.OPEN
            yield Assumption(GraphFits(test), state, LinkQuestion(test.pair), test.pair in said)

    def _bears_on_result(self, test: IndependenceTest) -> bool:
        """Whether one of the two may cause what the estimate uses, and neither follows from Y.

        It would not do to ask whether the one missing link spoils the estimate. Two may do so
        together, when neither does alone.
        """
        if (query := self.interview.query) is None:
            return True
        graph = self.interview.state.graph
        routes = filter(None, (each.estimand for each in self.interview.estimands))
        used = [name for route in routes for name in route.uses if name in graph.index]
        causes, ends = graph.possible_ancestors(graph.bits([*query, *used])), graph.bits(test.pair)
        return bool(ends & causes) and not ends & graph.descendants(query.y) & ~causes
