"""The headline: one estimate once it is settled, and until then a range and what it depends on."""

import math

from app.reporting.phrases import contradictions, designs
from app.reporting.phrases.assumptions import depends_on, statement
from app.reporting.phrases.cautions import caution_sentence
from app.reporting.phrases.disputes import name_of
from app.reporting.phrases.estimands import (
    basis,
    estimand_name,
    late_covariates,
    obstruction,
    verdict_on_route,
)
from app.reporting.phrases.mediation import split_sentence, split_warnings
from app.reporting.phrases.wording import figure, figures, joined
from app.study import Origin, Study
from core.effects import Population, Scale, TimeToEvent
from core.effects.effect import Effect, Estimate
from core.effects.options import Contrast, contrast_for, event_of
from core.errors import listed
from core.identification.estimand import Instrument, NoEffect
from core.interview.assumptions import Caveat, ChoiceIsValid, GraphFits, PlainDesign, SplitHolds
from core.interview.finding import Finding
from core.interview.questions import DesignQuestion
from core.interview.summary import Span
from core.tables import Column

_COMPARISONS = {"!=": "≠", "<=": "≤", ">=": "≥"}


def contrast_of(study: Study) -> Contrast:
    return contrast_for(study.require_table(), study.require_query().x, study.options)


def value_of(column: Column, value: float) -> str:
    worded = column.levels or value in dict(column.value_labels)
    return column.wording(value) if worded else figure(value, 4)


def change(x: Column, contrast: Contrast) -> str:
    low, high = (value_of(x, end) for end in contrast)
    return f"{x.title} from {low} to {high}"


def outcome(study: Study, odds: bool = False) -> str:
    y = study.require_table()[study.require_query().y]
    if (event := event_of(y, study.options)) is None:
        return y.title
    chance = "odds" if odds else "chance"
    return f"the {chance} that {y.title} is {y.wording(event)}{by_horizon(study)}"


def by_horizon(study: Study) -> str:
    if not isinstance(measure := study.options.outcome, TimeToEvent):
        return ""
    time = study.require_table()[measure.time]
    return f" (up to {time.title} = {time.text(measure.horizon)})"


def headline(finding: Finding, study: Study) -> str:
    """Empty while there is nothing to say until a fit arrives."""
    warning, claim = contradictions.warning(finding, study.label), _claim(finding, study)
    return joined(warning, "Taking the graph as it is:" if warning and claim else "", claim)


def _claim(finding: Finding, study: Study) -> str:
    interview, query, label = finding.interview, study.require_query(), study.label
    unmet = finding.assumptions.unmet
    if unmet.first(ChoiceIsValid):
        return verdict_on_route(finding.options, interview, label)
    if interview.verdict and interview.verdict.obstacle:
        why = obstruction(interview.verdict.obstacle, query, label)
        return f"No amount of data can tell this effect: {why}."
    if interview.estimand == NoEffect():
        source = "By the graph" if interview.trusted else "By what was said"
        return f"{source}, {label(query.x)} can't cause {label(query.y)}, so the effect is zero."
    if beyond := [
        each for each in unmet if each.set_aside and isinstance(each.premise, PlainDesign)
    ]:
        return statement(beyond[0], label)
    if finding.fits and finding.fits.refusal:
        seen = (designs.seen(q, label) for q in unmet.questions if isinstance(q, DesignQuestion))
        return joined(finding.fits.refusal, *seen)
    if not interview.estimands:
        return (
            "Too many links lack a direction to put a range on the effect. Answer some questions."
        )
    if all(isinstance(each.premise, GraphFits | SplitHolds) for each in unmet):
        if not (effect := finding.effect):
            return ""
        return joined(_settled(effect, study), if_one_wrong(effect.interval, finding.if_one_wrong))
    return _open(finding, study)


def _settled(effect: Effect, study: Study) -> str:
    (low, high), ratio = effect.interval, effect.outcome.scale is not Scale.DIFFERENCE
    if math.isinf(high):
        return _without_ends(effect, study)
    verb = "multiplies" if ratio else "raises" if effect.estimate > 0 else "changes"
    size, least, most = figures(effect.estimate, low, high)
    if high < 0 and not ratio:  # The verb takes the sign from the interval too, or from neither.
        verb, (size, least, most) = "lowers", figures(-effect.estimate, -high, -low)
    return joined(
        f"{changing(study, verb)} by {size} on average over "
        f"{who(effect, study)} (95% interval: {least} to {most}).",
        "The data can't rule out no effect." if low < effect.outcome.scale.none < high else "",
    )


def if_one_wrong(interval: Span, span: Span | None) -> str:
    """Empty unless a wrong answer could move the effect beyond what the figures show."""
    if not (span and all(map(math.isfinite, span))):
        return ""
    *usual, low, high = figures(*interval, *span)
    if usual == [low, high]:
        return ""
    if interval[1] < 0:  # The headline gives a fall without its sign.
        least, most = (end.lstrip("−") for end in (high, low))
        other = f"a {'fall' if span[1] < 0 else 'rise'} of {least}"
        return f"If any one answer is wrong, it lies between a fall of {most} and {other}."
    return f"If any one answer is wrong, it lies between {low} and {high}."


def _without_ends(effect: Effect, study: Study) -> str:
    gap = effect.ruled_out
    but = f" but those from {figure(gap[0])} to {figure(gap[1])}" if gap else ""
    return (
        f"{changing(study, 'changes')} by an amount that the instrument is too weak to tell: "
        f"the 95% interval holds all values{but}."
    )


def _open(finding: Finding, study: Study) -> str:
    if not (span := finding.range):
        return ""
    if finding.effect and math.isinf(span[1]):
        return _without_ends(finding.effect, study)
    scale, effect = finding.options.outcome.scale, next(iter(finding.effects), None)
    verb = "changes" if scale is Scale.DIFFERENCE else "multiplies"
    over = f" on average over {who(effect, study)}" if effect else ""
    doubts = depends_on(finding.assumptions, study.require_query(), study.label)
    lacking = effect and finding.summary.unidentified > 0
    if sides := _by_expert(finding):
        return f"{changing(study, verb)} by {sides}."
    return joined(
        f"{changing(study, verb)} by between {figure(span[0])} and "
        f"{figure(span[1])}{over}, depending on {doubts}.",
        "The range includes the 95% intervals.",
        "Some possibilities leave no rows to compare." if lacking else "",
        "It may still go either way." if span[0] < scale.none < span[1] else "",
    )


def _by_expert(finding: Finding) -> str:
    """Empty unless only a dispute keeps the effect open."""
    sizes = {
        expert: seen.effect.estimate
        for expert, seen in finding.views.items()
        if seen.effect and seen.settled and math.isfinite(seen.effect.interval[1])
    }
    if sizes.keys() != finding.views.keys():
        return ""
    views = zip(sizes, figures(*sizes.values()), strict=True)
    return listed(f"{size} if {name_of(expert)} is right" for expert, size in views)


def changing(study: Study, verb: str) -> str:
    x = study.require_table()[study.require_query().x]
    changed = outcome(study, odds=study.options.outcome.scale is Scale.ODDS)
    return f"Changing {change(x, contrast_of(study))} {verb} {changed}"


def who(effect: Effect, study: Study) -> str:
    table = study.require_table()
    x = table[study.require_query().x]
    start, end = (value_of(x, value) for value in contrast_of(study))
    population = {
        Population.ALL: "everyone",
        Population.TREATED: f"those with {x.title} = {end}",
        Population.UNTREATED: f"those with {x.title} = {start}",
        Population.OVERLAP: f"those who could well have had either value of {x.title}",
    }[effect.population]
    if isinstance(effect.estimand, Instrument):
        population = f"those whose {x.title} is moved by {study.label(effect.estimand.node)}"
    if effect.design.unit:
        population = f"each {study.label(effect.design.unit)} whose {x.title} changes"
    tests = listed(
        f"{table[test.column].title} {_COMPARISONS.get(test.comparison, test.comparison)} "
        f"{table[test.column].wording(test.value)}"
        for test in study.options.where
    )
    if not tests:
        return population
    return f"{population} {'with' if population == 'everyone' else 'and'} {tests}"


def details(finding: Finding, study: Study) -> list[str]:
    """What the estimate was adjusted for, and why."""
    if not (effect := finding.effect):
        return []
    reason = basis(effect.estimand, study.require_query(), study.label)
    tested = contradictions.aside(finding, study.label)
    lines = [
        *_over_time(effect, study),
        _within(effect, study),
        split_sentence(finding, study.label),
        reason,
    ]
    lines += [*_other_routes(finding, study), tested]
    if not (finding.settled or finding.contradictions or finding.interview.divided):
        lines.insert(0, f"The likeliest answers would give {stated(effect)}.")
    if effect.rows.pending:
        seen = f"{effect.rows.used:,} rows drawn at random"
        lines.insert(0, f"So far this is from {seen}. The rest will narrow the interval.")
    return list(filter(None, lines))


def _within(effect: Effect, study: Study) -> str:
    if not (unit := effect.design.unit):
        return ""
    net = f", net of {study.label(effect.design.period)}" if effect.design.period else ""
    return f"Each {study.label(unit)} is compared with itself{net}, so nothing lasting distorts it."


def _over_time(effect: Effect, study: Study) -> list[str]:
    if not (curves := effect.survival) or not isinstance(effect.outcome, TimeToEvent):
        return []
    before, after = (f"{1 - share:.1%}" for share in curves.shares[:, -1])
    ratio = f", a ratio of {stated(curves.ratio)}" if curves.ratio else ""
    return [
        f"The risk goes from {before} to {after}{ratio}. Up to then, the mean "
        f"{study.label(effect.outcome.time)} without the event changes by "
        f"{stated(curves.restricted_mean)}."
    ]


def _other_routes(finding: Finding, study: Study) -> list[str]:
    lines = [
        f"{estimand_name(each.estimand, study.label)}, it is {stated(each)}."
        for each in finding.routes[1:]
    ]
    lows, highs = zip(*(each.interval for each in finding.routes), strict=True)
    if max(lows) > min(highs):
        lines.append("The routes disagree: one is wrong, or they describe different groups.")
    return lines


def stated(estimate: Estimate | Effect | None) -> str:
    if estimate is None:
        return "too few comparable rows"
    value = estimate.estimate if isinstance(estimate, Effect) else estimate.value
    if math.isinf(estimate.interval[1]):
        return f"{figure(value)} (an interval without ends)"
    return "{} ({} to {})".format(*figures(value, *estimate.interval))


def cautions(finding: Finding, study: Study) -> list[str]:
    interview, (x, y) = finding.interview, map(study.label, study.require_query())
    caveats = finding.assumptions.premises(Caveat)
    found = [caution_sentence(each.caution, study.label) for each in caveats]
    if finding.effect and (
        late := late_covariates(finding.effect.estimand, interview, study.label)
    ):
        found.append(late)
    found += split_warnings(finding, study.label)
    learned = study.require_start().origin is Origin.LEARNED
    if learned and interview.trusted and interview.estimand == NoEffect():
        found.append(
            "A learned graph can miss a weak link, or turn one round. If the expert holds that "
            f"{x} causes {y}, give that answer to estimate it."
        )
    return list(dict.fromkeys(found))
