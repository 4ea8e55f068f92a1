"""The effect at a glance: the figure for large type, one line under it, and what must not wait."""

import math
from dataclasses import replace

from app.methods.bayesian import Posterior
from app.reporting.phrases import disputes
from app.reporting.phrases.assumptions import grounds
from app.reporting.phrases.cautions import caution_sentence
from app.reporting.phrases.effect import cautions, contrast_of, details
from app.reporting.phrases.estimands import basis, estimand_name, not_adjusted_for
from app.reporting.phrases.wording import figure, figures, joined
from app.study import Study
from core.effects import Scale
from core.effects.cautions import (
    Caution,
    Censored,
    CodesAveraged,
    CovariatesImputed,
    InstrumentStrength,
    OutcomesWeighted,
)
from core.effects.effect import Effect
from core.effects.outcome import is_chance
from core.errors import counted, listed
from core.identification.estimand import Estimand, FrontDoor, Instrument
from core.interview.assumptions import Caveat
from core.interview.finding import Finding
from core.tables import Kind

_MOST_NAMED = 3
_RARELY_NONE = 0.05
"""With a greater chance of no effect, one figure would mislead."""


def answer(finding: Finding, study: Study) -> str:
    return _large(effect.estimate, effect.interval, study) if (effect := _final(finding)) else ""


def _final(finding: Finding) -> Effect | None:
    """A figure in large type is taken for final, so it waits until nothing speaks against it."""
    effect = finding.effect
    if not (effect and effect.curve and finding.settled):
        return None
    weak = any(isinstance(each, InstrumentStrength) and each.weak for each in effect.cautions)
    return None if weak else effect


def believed_answer(posterior: Posterior, study: Study) -> str:
    effect, by_graph = posterior.effect, posterior.by_graph
    if not (effect and by_graph and effect.known and posterior.assumptions.settled):
        return ""
    doubted = by_graph.no_effect + effect.unidentified > _RARELY_NONE
    return "" if doubted else _large(effect.mean, effect.interval, study)


def _large(value: float, interval: tuple[float, ...], study: Study) -> str:
    if not all(map(math.isfinite, interval)):
        return ""
    return "{} ({} to {})".format(*_in_units(study, value, *interval))


def _in_units(study: Study, value: float, *ends: float) -> list[str]:
    """The first has its sign. All are in the units of the sentences and the plots."""
    size, *rest = figures(value, *ends)
    ratio = study.options.outcome.scale is not Scale.DIFFERENCE
    return [f"{'×' if ratio else '+' * (value > 0)}{size}", *rest]


def _in_every(difference: float) -> str:
    """A difference between two chances as a natural frequency."""
    if not difference:
        return ""
    among = 10 ** max(2, -math.floor(math.log10(abs(difference))))
    way = "more" if difference > 0 else "fewer"
    return f"The estimate is about {abs(difference) * among:.0f} {way} in every {among:,}."


def by_unit(finding: Finding, study: Study) -> str:
    """A slope, where the contrast is between two values of a number, or else a frequency."""
    if not (effect := _final(finding)) or effect.outcome.scale is not Scale.DIFFERENCE:
        return ""
    x, (low, high) = study.require_table()[study.require_query().x], contrast_of(study)
    if x.kind is not Kind.CONTINUOUS or high - low == 1:
        return _in_every(effect.estimate) if is_chance(effect.outcome) else ""
    slope = figure(effect.estimate / (high - low))
    return f"The estimate averages {slope} for each unit of {x.title}."


def in_brief(finding: Finding, study: Study) -> str:
    if not (effect := finding.effect) or not effect.curve or not finding.settled:
        return ""
    crude = finding.fits.unadjusted if finding.fits else None
    return joined(
        f"{_route(effect.estimand, study)}.",
        f"Unadjusted, it is {_in_units(study, crude.estimate)[0]}."
        if crude and crude.population is effect.population and effect.estimand.uses
        else "",
    )


def _route(estimand: Estimand, study: Study) -> str:
    names = estimand.covariates
    few = listed(map(study.label, names)) or "nothing"
    covariates = counted(len(names), "variable") if len(names) > _MOST_NAMED else few
    if isinstance(estimand, Instrument | FrontDoor):
        way = estimand_name(replace(estimand, given=()), study.label)
        return f"{way}, adjusted for {covariates}"
    return f"Adjusted for {covariates}"


def remarks(finding: Finding, study: Study) -> tuple[list[str], list[str]]:
    """All that there is to say beside the headline: what must be seen, and what can wait."""
    lines = [*disputes.consequences(finding), *details(finding, study), *cautions(finding, study)]
    caveats = (each.caution for each in finding.assumptions.premises(Caveat))
    routine = {caution_sentence(each, study.label) for each in caveats if _is_routine(each)}
    whole = []
    if effect := finding.effect:
        routine.add(reason := basis(effect.estimand, study.require_query(), study.label))
        names = list(map(study.label, effect.estimand.covariates))
        if listed(names, len(names)) not in reason:
            whole = [f"The whole set: {listed(names, len(names))}."]
        whole += not_adjusted_for(effect.estimand, finding, study)
        whole += grounds(finding.assumptions, study.label)
    pressing = [line for line in lines if line not in routine]
    return pressing, [*(line for line in lines if line in routine), *whole]


def _is_routine(caution: Caution) -> bool:
    if isinstance(caution, InstrumentStrength):
        return not caution.weak
    return isinstance(caution, Censored | CovariatesImputed | OutcomesWeighted | CodesAveraged)
