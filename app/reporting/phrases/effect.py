"""The headline: one estimate once it is settled, and until then a range and what it depends on."""

from app.reporting.phrases.cautions import caution_sentence
from app.reporting.phrases.disputes import subject
from app.reporting.phrases.estimands import basis, obstruction
from app.reporting.phrases.wording import figure, joined
from app.study import Origin, Study
from core.effects import Population, default_contrast
from core.effects.effect import Effect
from core.effects.options import Contrast
from core.errors import listed
from core.identification.estimand import NoEffect
from core.interview.finding import Finding
from core.interview.interview import Interview
from core.interview.questions import Kind as QuestionKind
from core.tables import Column, Kind

_MOST_DOUBTS = 3


def contrast_of(study: Study) -> Contrast:
    return study.options.contrast or default_contrast(
        study.require_table()[study.require_query().x]
    )


def change(x: Column, contrast: Contrast) -> str:
    low, high = (x.text(end) if x.levels else figure(end, 4) for end in contrast)
    return f"{x.title} from {low} to {high}"


def outcome(y: Column) -> str:
    binary = y.kind is Kind.BINARY
    return f"the chance that {y.title} is {y.text(y.distinct[-1])}" if binary else y.title


def headline(finding: Finding, study: Study) -> str:
    """Empty while there is nothing to say until a fit arrives."""
    interview, query, label = finding.interview, study.require_query(), study.label
    if interview.flaw:
        names = listed(map(label, finding.options.adjust or ())) or "nothing"
        return f"Adjusting for {names} is not valid: {obstruction(interview.flaw, query, label)}."
    if interview.verdict and interview.verdict.obstacle:
        return f"Not identified: {obstruction(interview.verdict.obstacle, query, label)}."
    if interview.estimands == (NoEffect(),):
        source = "By the graph" if interview.trusted else "By what was said"
        return f"{source}, {label(query.x)} can't cause {label(query.y)}, so the effect is zero."
    if finding.fits and finding.fits.refusal:
        return finding.fits.refusal
    if not interview.estimands:
        return "The open links leave the effect without bounds for now. Answer some questions."
    if interview.settled:
        return _settled(finding.effect, study) if finding.effect else ""
    return _open(finding, study)


def _settled(effect: Effect, study: Study) -> str:
    x, y = (study.require_table()[name] for name in study.require_query())
    low, high = effect.interval
    verb = "raises" if effect.estimate > 0 else "lowers"
    return joined(
        f"Changing {change(x, contrast_of(study))} {verb} {outcome(y)} by "
        f"{figure(abs(effect.estimate))} on average over {_who(effect, study)} "
        f"(95% interval for the change: {figure(low)} to {figure(high)}).",
        "The data can't rule out no effect." if low < 0 < high else "",
    )


def _open(finding: Finding, study: Study) -> str:
    if not (span := finding.range):
        return ""
    x, y = (study.require_table()[name] for name in study.require_query())
    who = f" on average over {_who(finding.effects[0], study)}" if finding.effects else ""
    return joined(
        f"Changing {change(x, contrast_of(study))} changes {outcome(y)} by between "
        f"{figure(span[0])} and {figure(span[1])}{who}, depending on "
        f"{depends_on(finding.interview, study)}.",
        "Its sign is still open." if span[0] < 0 < span[1] else "",
    )


def depends_on(interview: Interview, study: Study) -> str:
    """What nobody has vouched for yet."""
    x, y = study.require_query()
    if interview.divided:
        return f"who is right about {subject(study.disputes[-1], study.label)}"
    doubts = (*interview.questions, *interview.unanswered)
    names = [q.stake.variable for q in doubts if q.stake]
    if interview.may_be_zero:
        names.append(y)
    if names:
        titles = listed(map(study.label, names), _MOST_DOUBTS)
        return f"whether {titles} came before {study.label(x)}"
    links = any(question.kind is QuestionKind.LINK for question in doubts)
    return "the open links" if links else "the learned graph"


def _who(effect: Effect, study: Study) -> str:
    x = study.require_table()[study.require_query().x]
    start, end = (x.text(value) for value in contrast_of(study))
    return {
        Population.ALL: "everyone",
        Population.TREATED: f"those with {x.title} = {end}",
        Population.UNTREATED: f"those with {x.title} = {start}",
        Population.OVERLAP: f"those who could well have had either value of {x.title}",
    }[effect.population]


def details(finding: Finding, study: Study) -> list[str]:
    """What the estimate was adjusted for, and how much it would take to explain it away."""
    if not (effect := finding.effect):
        return []
    reason = basis(effect.estimand, study.require_query(), study.label)
    if not finding.interview.settled:
        low, high = map(figure, effect.interval)
        guess = f"The likeliest reading gives {figure(effect.estimate)} ({low} to {high})."
        return [guess, reason]
    if effect.robustness is None:
        return [reason]
    return [
        reason,
        "To explain this away, a hidden confounder would have to account for "
        f"{effect.robustness:.0%} of the unexplained variation in both variables.",
    ]


def cautions(finding: Finding, study: Study) -> list[str]:
    interview, (x, y) = finding.interview, map(study.label, study.require_query())
    shown = (finding.effect,) if finding.effect else finding.effects
    found = [caution_sentence(each, study.label) for effect in shown for each in effect.cautions]
    learned = study.require_start().origin is Origin.LEARNED
    if learned and interview.trusted and interview.estimands == (NoEffect(),):
        found.append(
            "A learned graph can miss a weak link, or turn one round. If the expert holds that "
            f"{x} causes {y}, give that answer to estimate it."
        )
    return list(dict.fromkeys(found))
