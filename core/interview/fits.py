"""Fitting the estimands that a workspace asks for, for someone who is waiting."""

import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace

from core.effects import EffectOptions, Estimator, Population, Unsupported
from core.effects.effect import Effect
from core.effects.estimate import estimate, estimates
from core.effects.preview import preview
from core.errors import InputError, listed
from core.identification import Query
from core.identification.estimand import BackDoor, Estimand, NoEffect
from core.interview.assumptions import Audit, Auditable, Negligible, Unopposed
from core.interview.certification import certify
from core.interview.slips import weigh_answers
from core.progress import Progress, silent
from core.tables import Table
from core.tables.codes import require_plain

_CLEARLY_TIGHTER = 0.97
"""The paper's set stays unless another has a standard error below this share of its own."""


@dataclass(frozen=True)
class Request:
    """All that the fits depend on, but for the table. Most answers leave it as it was."""

    query: Query
    options: EffectOptions
    estimands: tuple[Estimand, ...]
    """The likeliest first."""
    to_audit: tuple[Auditable, ...] = ()
    substitutes: tuple[BackDoor, ...] = ()
    """Sets that are as valid as the first estimand, and may be tighter."""
    alternatives: tuple[Estimand, ...] = ()
    """Other routes to the same effect."""
    later: tuple[str, ...] = ()
    """The variables that choose rows or form subgroups, and yet may follow from the cause."""

    @property
    def uses(self) -> set[str]:
        return {name for route in (*self.estimands, *self.alternatives) for name in route.uses}


@dataclass(frozen=True, eq=False)
class Fits:
    effects: tuple[Effect, ...] = ()
    """Of the likeliest estimand, and of each other that the data can answer for its population."""
    unadjusted: Effect | None = None
    refusal: str = ""
    """Why the data can't answer what was asked."""
    offer: EffectOptions | None = None
    """What it can answer."""
    alternatives: tuple[Effect, ...] = ()
    audits: Mapping[Auditable, Audit] = field(default_factory=dict)


def fit(
    table: Table, request: Request, known: Fits | None = None, progress: Progress = silent
) -> Iterator[Fits]:
    """As `fit_whole`, but on a long table the first fits are to a random part of it."""
    known = known if known and not any(each.rows.pending for each in known.effects) else Fits()
    first = {*request.estimands[:1], *request.substitutes}
    at_hand = first <= {NoEffect()} or any(each.estimand in first for each in known.effects)
    if not at_hand and (fits := _previewed_fits(table, request, progress)):
        yield fits
    yield from fit_whole(table, request, known, progress)


def fit_whole(
    table: Table, request: Request, known: Fits | None = None, progress: Progress = silent
) -> Iterator[Fits]:
    """All the estimands, then the audits, and then the first again, ever more steadily.

    `known` are earlier fits to the same table, query and options.
    """
    query, options, known = request.query, request.options, known or Fits()
    if request.later or not request.estimands:
        yield _refusing_later(request) if request.estimands else Fits()
        return
    require_plain(table, query, request.uses)
    first, *others = request.estimands
    first = _tightest(*_previewed(table, request)) if request.substitutes else first
    # A rival's population was set by the effect that it stood beside.
    reusable = [each for each in known.effects if each.population is Population.ALL]
    done = {each.estimand: each for each in (*reusable, *known.effects[:1])}

    def answerable(estimands: Iterable[Estimand], options: EffectOptions) -> Iterator[Effect]:
        for estimand in estimands:
            at_hand = estimand in done and options.population in (None, done[estimand].population)
            with suppress(Unsupported):
                yield done[estimand] if at_hand else estimate(table, query, estimand, options)

    steady = first in done and _is_complete(done[first], options)
    refined = iter([done[first]]) if steady else estimates(table, query, first, options, progress)
    try:
        effect = next(refined)
    except Unsupported as refusal:
        if request.alternatives and not options.chooses_route:
            second, rest = request.alternatives[:1], request.alternatives[1:]
            fallback = replace(request, estimands=second, alternatives=rest)
            yield from fit_whole(table, fallback, None, progress)
        else:
            # A slip may be what left nothing to compare.
            slips = [each for each in request.to_audit if isinstance(each, Unopposed)]
            audits = audited(table, query, slips, options, known.audits, progress)
            yield Fits(refusal=str(refusal), offer=refusal.offer, audits=audits)
        return
    overall = replace(options, by=None, through=())
    alike = replace(overall, population=effect.population) if effect.curve else overall
    rivals = tuple(answerable(others, alike))
    plain = replace(
        overall, estimator=Estimator.DEBIASED, population=None, design=options.design.pooled
    )
    fitted = any(each.curve for each in (effect, *rivals))
    fits = Fits(
        (effect, *rivals),
        known.unadjusted or estimate(table, query, BackDoor(), plain) if fitted else None,
        alternatives=tuple(answerable(request.alternatives, overall)),
        audits=known.audits,
    )
    if not known.audits.keys() >= set(request.to_audit):
        yield fits
        audits = audited(table, query, request.to_audit, overall, known.audits, progress)
        fits = replace(fits, audits=audits)
    yield fits
    for effect in refined:
        yield replace(fits, effects=(effect, *rivals))


def audited(
    table: Table,
    query: Query,
    premises: Iterable[Auditable],
    options: EffectOptions,
    known: Mapping[Auditable, Audit],
    progress: Progress = silent,
) -> dict[Auditable, Audit]:
    """Up to the first that raises a question, whose answer may change the rest."""
    audits = {}
    for premise in premises:
        match premise:
            case _ if premise in known:
                audits[premise] = known[premise]
            case Unopposed():
                audits[premise] = weigh_answers(table, query, premise, options)
            case Negligible():
                audits[premise] = certify(table, query, premise, options, progress)
        if audits[premise].raised:
            break
    return audits


def _is_complete(effect: Effect, options: EffectOptions) -> bool:
    """A rival is fitted with no split or subgroups, and an answer can forbid or allow a split."""
    parts = effect.mediation is not None, effect.subgroups is not None
    return effect.final and parts == (bool(options.through), bool(options.by))


def _refusing_later(request: Request) -> Fits:
    options = request.options
    refusal = (
        f"{listed(request.later)} may follow from {request.query.x}, so choosing or grouping rows "
        "by it would bias the effect."
    )
    where = tuple(test for test in options.where if test.column not in request.later)
    by = None if options.by in request.later else options.by
    return Fits(refusal=refusal, offer=replace(options, where=where, by=by))


def _previewed_fits(table: Table, request: Request, progress: Progress) -> Fits | None:
    """None if the part can't answer, since the whole still may."""
    part, asked = _previewed(table, request)
    if part is table:
        return None
    try:
        fits = next(fit_whole(part, asked, None, progress))
    except InputError:
        return None

    def marked(effect: Effect) -> Effect:
        rows = replace(effect.rows, pending=table.rows - part.rows)
        return replace(effect, rows=rows, final=False)

    if not (fits.effects and fits.unadjusted):
        return None
    effects, others = (tuple(map(marked, each)) for each in (fits.effects, fits.alternatives))
    return Fits(effects, marked(fits.unadjusted), alternatives=others)


def _previewed(table: Table, request: Request) -> tuple[Table, Request]:
    """The two as they are, unless the table is long."""
    uses = request.uses.union(*(route.uses for route in request.substitutes))
    if not (seen := preview(table, request.query, uses, request.options)):
        return table, request
    return seen[0], replace(request, options=seen[1])


def _tightest(table: Table, request: Request) -> Estimand:
    """By a linear fit."""
    first, linear = request.estimands[0], replace(request.options, estimator=Estimator.LINEAR)

    def width(estimand: Estimand) -> float:
        with suppress(Unsupported):
            error = estimate(table, request.query, estimand, linear).error
            return error * _CLEARLY_TIGHTER if estimand == first else error
        return math.inf

    return min((first, *request.substitutes), key=width)
