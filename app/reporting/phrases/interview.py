"""The questions of the deterministic workspace, and how far the interview has to go."""

from app.reporting.phrases.contradictions import failure_sentence
from app.reporting.phrases.estimands import obstruction
from app.reporting.phrases.wording import Label, figures, spell_route
from core.errors import counted, listed
from core.graph import pair
from core.identification.estimand import FrontDoor, Instrument
from core.interview.checks import Check
from core.interview.finding import Finding
from core.interview.interview import Interview
from core.interview.questions import Kind, Question
from core.interview.ranking import RankedLink


def asking(question: Question, label: Label) -> str:
    a, b = map(label, question.pair)
    if question.kind is Kind.ORDER:
        return f"Which came first, {a} or {b}?"
    if question.confounding:
        return f"Does something unmeasured drive both {a} and {b}?"
    if question.exclusion:
        instrument, (x, y) = question.exclusion
        return f"Could {label(instrument.node)} affect {label(y)} except through {label(x)}?"
    return f"How are {a} and {b} related?"


def standing(interview: Interview, label: Label = str) -> str:
    verdict, query = interview.verdict, interview.query
    if interview.contradictions:
        return "The table contradicts the graph where it bears on the effect."
    if interview.flaw:
        return "The route that was chosen is not valid."
    if verdict and verdict.obstacle and any(each.exclusion for each in interview.questions):
        return "A hidden cause stands in the way, unless there is an instrument."
    if verdict and query and verdict.obstacle:
        return f"Not identified: {obstruction(verdict.obstacle, query, label)}."
    if interview.divided and not interview.questions:
        return "The effect depends on which expert is right."
    if interview.trusted:
        return _standing_on_trust(interview)
    if interview.settled:
        zero = verdict and verdict.zero
        return "The effect is settled: it is zero." if zero else "The effect is settled."
    if interview.questions:
        # Of the links that are listed, the first few answers orient the rest.
        links = sum(question.kind is Kind.LINK for question in interview.questions)
        count = len(interview.questions) - links + min(links, interview.ranking.worst_case or links)
        return f"About {counted(count, 'more question')} to settle the effect."
    if interview.unanswered:
        return "With what was set aside, no question is left that could settle the effect."
    return "The learned graph identifies the effect, but that is only the data's word."


def _standing_on_trust(interview: Interview) -> str:
    verdict, count = interview.verdict, interview.ranking.worst_case
    goal = "settle the effect" if verdict else "orient every link"
    if interview.identified:
        if verdict is None:
            return "Every link has its direction."
        ways = {Instrument: ", by an instrument", FrontDoor: ", by the front door"}
        way = ways.get(type(verdict.estimands[0]), "") if verdict.estimands else ""
        zero = ", and by the graph it is zero" if verdict.zero else ""
        return f"The effect is identified{zero or way}."
    if count:
        return f"At most {counted(count, 'more question')} to {goal}."
    if interview.questions:
        return f"No order of questions is sure to {goal}, but these might."
    return f"With what was set aside, no question is left that could {goal}."


def why_it_matters(question: Question, finding: Finding, label: Label) -> str:
    """The stake, or else the path that the link leaves open."""
    interview = finding.interview
    if question.failure:
        return failure_sentence(question.failure, label)
    if question.exclusion:
        given = listed(map(label, question.exclusion.instrument.given), 4)
        allowed = f" Ways through {given} don't count, being adjusted for." if given else ""
        instrument, (x, y) = question.exclusion
        return (
            f"If {label(instrument.node)} reaches {label(y)} only through {label(x)}, it is an "
            f"instrument, which gets round the hidden cause.{allowed}"
        )
    if interview.query is None or question not in (*interview.questions, *interview.unanswered):
        return ""
    if stake := question.stake:
        ends = finding.scaled(stake.if_earlier), finding.scaled(stake.if_later)
        first, later = figures(*ends, digits=2 if len(set(figures(*ends, digits=2))) > 1 else 3)
        name = label(stake.variable)
        return f"If {name} came first, the effect is about {first}, and if later, {later}."
    if question.kind is Kind.ORDER:
        return f"If {label(interview.query.y)} came first, there is no effect."
    paths = interview.verdict.blocking_paths if interview.verdict else ()
    if own := [path for path in paths if set(question.pair) <= set(path)]:
        route = spell_route(interview.state.graph, own[0], label)
        return f"It matters because this path is open: {route}"
    cause = label(interview.query.x)
    return f"Its direction may force that of an open link at {cause}." if paths else ""


def worth(question: Question, finding: Finding, label: Label) -> str:
    """For a list of the questions."""
    ranked = {link.pair: link for link in finding.interview.ranking.questions}
    if finding.interview.trusted and (link := ranked.get(pair(*question.pair))):
        return _worst_case(link)
    return why_it_matters(question, finding, label)


def _worst_case(link: RankedLink) -> str:
    if not link.worst_case:
        return "Might settle it"
    text = f"At most {counted(link.worst_case, 'question')} in all"
    varies = link.worst_case > 1 and link.expected
    return f"{text}, and {link.expected:.1f} on average" if varies else text


def worth_checking(check: Check) -> str:
    doubt = (
        "is only a guess" if check.share is None else f"differs in {check.share:.0%} of resamples"
    )
    return f"Worth checking: it {doubt}, and bears on the effect"
