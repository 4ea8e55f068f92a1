"""What can be said of the effect so far: one estimate, or a range while questions are open."""

import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain

from core.effects import EffectOptions, Estimator, Scale, Unsupported
from core.effects.effect import Effect
from core.effects.estimate import estimate, estimates
from core.effects.preview import preview
from core.errors import InputError, listed
from core.identification import Query
from core.identification.estimand import BackDoor, Estimand, NoEffect
from core.interview.interview import Interview
from core.interview.timing import Timing
from core.progress import Progress, silent
from core.tables import Table
from core.tables.codes import require_plain

Span = tuple[float, float]

_CLEARLY_TIGHTER = 0.97
"""The paper's set stays unless another has a standard error below this share of its own."""


@dataclass(frozen=True)
class Request:
    """All that a fit depends on, but for the table. Most answers leave it as it was."""

    query: Query
    options: EffectOptions
    estimands: tuple[Estimand, ...]
    substitutes: tuple[BackDoor, ...] = ()
    """Sets that are as valid as the first estimand, and may be tighter."""
    later: tuple[str, ...] = ()
    """The variables that choose rows or form subgroups, and yet may follow from the cause."""
    alternatives: tuple[Estimand, ...] = ()

    @classmethod
    def of(cls, interview: Interview, options: EffectOptions) -> "Request":
        assert interview.query is not None and interview.verdict is not None
        free = interview.trusted and options.adjust is None
        routes = interview.verdict.estimands[1:] if free else ()
        sets = tuple(route for route in routes if isinstance(route, BackDoor))
        later = _later(interview, options)
        return cls(
            interview.query, options, interview.estimands, sets, later, interview.alternatives
        )

    @property
    def uses(self) -> set[str]:
        return {name for route in (*self.estimands, *self.alternatives) for name in route.uses}


def _later(interview: Interview, options: EffectOptions) -> tuple[str, ...]:
    """On a graph that is only a guess, the analyst's choice counts for more than its arrows."""
    assert interview.query is not None
    graph, x = interview.state.graph, interview.query.x
    if interview.trusted:
        effects = set(graph.names(graph.descendants(x)))
    else:
        effects = {name for name, when in interview.timing.items() if when is Timing.LATER}
    splits = (options.by or "", *(condition.column for condition in options.where))
    return tuple(name for name in splits if name in effects and name not in interview.query)


@dataclass(frozen=True, eq=False)
class Fits:
    effects: tuple[Effect, ...] = ()
    unadjusted: Effect | None = None
    refusal: str = ""
    """Why the data can't answer what was asked."""
    offer: EffectOptions | None = None
    """What it can answer."""
    alternatives: tuple[Effect, ...] = ()
    """By the other routes that the data can answer."""


def fit(
    table: Table, request: Request, known: Iterable[Effect] = (), progress: Progress = silent
) -> Iterator[Fits]:
    """For someone who is waiting. On a long table, the first fits are to a random part of it."""
    known = [effect for effect in known if not effect.rows.pending]
    first = {*request.estimands[:1], *request.substitutes}
    at_hand = set(request.estimands) <= {NoEffect()} or any(e.estimand in first for e in known)
    if not at_hand and (fits := _glimpsed_fits(table, request, progress)):
        yield fits
    yield from fit_whole(table, request, known, progress)


def _glimpsed_fits(table: Table, request: Request, progress: Progress) -> Fits | None:
    """None if the part can't answer, since the whole still may."""
    part, asked = _glimpsed(table, request)
    if part is table:
        return None
    try:
        fits = next(fit_whole(part, asked, (), progress))
    except InputError:
        return None

    def marked(effect: Effect) -> Effect:
        rows = replace(effect.rows, pending=table.rows - part.rows)
        return replace(effect, rows=rows, final=False)

    if not (fits.effects and fits.unadjusted):
        return None
    effects, others = (tuple(map(marked, each)) for each in (fits.effects, fits.alternatives))
    return Fits(effects, marked(fits.unadjusted), alternatives=others)


def _glimpsed(table: Table, request: Request) -> tuple[Table, Request]:
    """The two as they are, unless the table is long."""
    uses = request.uses.union(*(route.uses for route in request.substitutes))
    if not (seen := preview(table, request.query, uses, request.options)):
        return table, request
    return seen[0], replace(request, options=seen[1])


def fit_whole(
    table: Table, request: Request, known: Iterable[Effect] = (), progress: Progress = silent
) -> Iterator[Fits]:
    """All the estimands, and then the first again, ever more steadily.

    `known` are earlier fits to the same table, query and options.
    """
    if not request.estimands:
        yield Fits()
        return
    query, options = request.query, request.options
    if request.later:
        refusal = (
            f"{listed(request.later)} may follow from {query.x}, so choosing or grouping rows by "
            "it would bias the effect."
        )
        where = tuple(test for test in options.where if test.column not in request.later)
        by = None if options.by in request.later else options.by
        yield Fits(refusal=refusal, offer=replace(options, where=where, by=by))
        return
    require_plain(table, query, request.uses)
    done = {effect.estimand: effect for effect in known}
    first, *others = request.estimands
    first = _tightest(*_glimpsed(table, request)) if request.substitutes else first

    def once(estimand: Estimand, options: EffectOptions = options) -> Effect:
        return done.get(estimand) or estimate(table, query, estimand, options, progress)

    try:
        steady = first in done and done[first].final
        refined = (
            iter([done[first]]) if steady else estimates(table, query, first, options, progress)
        )
        effect = next(refined)
        rivals = tuple(map(once, others))
    except Unsupported as refusal:
        if request.alternatives and not options.chooses_route:
            second, rest = request.alternatives[:1], request.alternatives[1:]
            yield from fit_whole(
                table, replace(request, estimands=second, alternatives=rest), (), progress
            )
            return
        yield Fits(refusal=str(refusal), offer=refusal.offer)
        return
    plain = replace(options, estimator=Estimator.DEBIASED, by=None, population=None)
    fitted = any(each.curve for each in (effect, *rivals))
    unadjusted = estimate(table, query, BackDoor(), plain) if fitted else None
    alternatives = []
    for route in request.alternatives:
        with suppress(Unsupported):
            alternatives.append(once(route, replace(options, by=None)))
    for each in chain([effect], refined):
        yield Fits((each, *rivals), unadjusted, alternatives=tuple(alternatives))


def _tightest(table: Table, request: Request) -> Estimand:
    """By a quick linear fit."""
    first, linear = request.estimands[0], replace(request.options, estimator=Estimator.LINEAR)

    def width(estimand: Estimand) -> float:
        with suppress(Unsupported):
            error = estimate(table, request.query, estimand, linear).error
            return error * _CLEARLY_TIGHTER if estimand == first else error
        return math.inf

    return min((first, *request.substitutes), key=width)


@dataclass(frozen=True)
class Finding:
    interview: Interview
    options: EffectOptions
    fits: Fits | None
    """None until they are ready. A range needs none, though they refine it."""
    views: Mapping[str, "Finding"] = field(default_factory=dict)
    """As each expert in a dispute would have it."""

    @property
    def effects(self) -> tuple[Effect, ...]:
        return self.fits.effects if self.fits else ()

    @property
    def effect(self) -> Effect | None:
        """Under the likeliest reading, where the graph has one."""
        return self.effects[0] if self.effects and self.interview.estimable else None

    @property
    def routes(self) -> tuple[Effect, ...]:
        """The effect, and then the same by each other route."""
        return (self.effect, *self.fits.alternatives) if self.effect and self.fits else ()

    @property
    def bounds(self) -> Span | None:
        """It spans the estimates under all the readings that are open."""
        values = [effect.estimate for effect in self.effects]
        if (stakes := self.interview.stakes) and self._is_open:
            values += [self.scaled(end.estimate) for end in (stakes.lowest, stakes.highest)]
        return self._span(values)

    @property
    def range(self) -> Span | None:
        """It spans their 95% intervals."""
        ends = [end for effect in self.effects for end in effect.interval]
        ends += [end for view in self.views.values() for end in view.range or ()]
        if (stakes := self.interview.stakes) and self._is_open:
            low, high = stakes.reading.interval
            centres = self.effects[0].interval if self.effects else (low, high)
            ends += [
                self._moved(centres[0], stakes.lowest.interval[0] - low),
                self._moved(centres[1], stakes.highest.interval[1] - high),
            ]
        return self._span(ends)

    def scaled(self, quick: float) -> float:
        """An estimate by the quick regression, as the full fit would roughly have it."""
        stakes = self.interview.stakes
        if stakes is None or not self.effects:
            return quick
        return self._moved(self.effects[0].estimate, quick - stakes.reading.estimate)

    @property
    def _is_open(self) -> bool:
        """The quick regression knows only differences, so other scales must wait for the fit."""
        ready = self.effects or (
            self.fits is None and self.options.outcome.scale is Scale.DIFFERENCE
        )
        return bool(ready) and not self.interview.settled

    def _moved(self, value: float, shift: float) -> float:
        if self.options.outcome.scale is Scale.DIFFERENCE:
            return value + shift
        assert self.interview.stakes is not None
        errors = shift / self.interview.stakes.reading.error
        return value * math.exp(min(errors * self.effects[0].error, math.log(1e6)))

    def _span(self, values: list[float]) -> Span | None:
        if values and self.interview.may_be_zero:
            values.append(self.options.outcome.scale.none)
        return (min(values), max(values)) if values else None
