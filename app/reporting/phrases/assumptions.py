"""Each assumption as a sentence, and the status that the list of them amounts to."""

from app.reporting.phrases import contradictions, designs, disputes, review
from app.reporting.phrases.answers import said
from app.reporting.phrases.cautions import caution_sentence
from app.reporting.phrases.estimands import condition, obstruction
from app.reporting.phrases.mediation import split_condition
from app.reporting.phrases.wording import Label, figure
from core.errors import counted, listed
from core.identification import Query
from core.identification.estimand import FrontDoor, Instrument
from core.interview.assumptions import (
    ArrowsAgree,
    Assumption,
    Assumptions,
    CausesAreKnown,
    Caveat,
    ChoiceIsValid,
    Confirmed,
    Converged,
    Doubt,
    Estimable,
    ExpertsAgree,
    GraphFits,
    GraphIsRight,
    Identified,
    LinkIsKnown,
    LinksMayErr,
    Negligible,
    PlainDesign,
    ResultIsKnown,
    RouteHolds,
    Sorted,
    SplitHolds,
    State,
    Unopposed,
    Unsorted,
    Usable,
)
from core.interview.finding import Finding, Hinge
from core.interview.interview import Interview
from core.interview.questions import LinkQuestion
from core.interview.stakes import NEGLIGIBLE
from core.interview.timing import Timing

_MOST_NAMED = 12


def statement(assumption: Assumption, label: Label = str) -> str:
    def named(names: tuple[str, ...]) -> str:
        return listed(map(label, names), _MOST_NAMED)

    met = assumption.state is State.MET
    match assumption.premise:
        case GraphIsRight():
            return "The starting graph is taken to be right."
        case CausesAreKnown(effect, candidates):
            names = named(tuple(each.name for each in candidates))
            return f"Nobody has said of {names} whether it directly affects {label(effect)}."
        case ResultIsKnown(formula):
            return (
                f"A formula ties {named(formula.columns)}, and nobody has said which was computed."
            )
        case ArrowsAgree(loop):
            return review.loop_sentence(loop, label)
        case LinkIsKnown(ends):
            return f"It is not known how {named(ends)} are related."
        case GraphFits(test) if met:
            return f"An expert stands by the graph, although {contradictions.related(test, label)}."
        case GraphFits(test):
            return f"The table contradicts the graph: {contradictions.related(test, label)}."
        case Sorted(names, timing, anchor):
            side = "before" if timing is Timing.EARLIER else "after"
            return f"By what was said, {named(names)} came {side} {label(anchor)}."
        case Confirmed() as doubted:
            return why_in_doubt(doubted, label)
        case Unopposed() if met:
            return "The table does not speak against the answers that the estimate hangs on."
        case Unopposed():
            return "It is yet to be checked whether the table speaks against an answer."
        case Usable(name, reason):
            return (
                f"{label(name)} came first, but is not adjusted for, since {reason}. Mend that "
                "column, or leave it out yourself."
            )
        case Unsorted(variable, anchor):
            return f"It is not known whether {label(variable)} came before {label(anchor)}."
        case Negligible(names, _, anchor):
            unplaced = f"Nobody has placed {named(names[::-1])} before or after {label(anchor)}"
            if not met:
                return f"{unplaced}, and it is yet to be checked whether that matters."
            return f"{unplaced}, but that moves the estimate by under {NEGLIGIBLE} standard errors."
        case Identified(obstacle, query):
            return f"No amount of data can tell this effect: {obstruction(obstacle, query, label)}."
        case ChoiceIsValid(flaw, query):
            return f"The route that was chosen is not valid: {obstruction(flaw, query, label)}."
        case RouteHolds(estimand, query):
            return condition(estimand, query, label)
        case SplitHolds() as premise:
            return split_condition(premise, assumption.state, label)
        case ExpertsAgree(dispute):
            about = f"{disputes.parties(dispute)} on {disputes.subject(dispute, label)}"
            return f"{about}, which {"doesn't change" if met else 'changes'} the effect."
        case LinksMayErr() as doubt:
            return review.expected_wrong(doubt)
        case Converged():
            return f"Two independent searches of the data {'agree' if met else "don't agree yet"}."
        case Estimable(refusal):
            return refusal
        case PlainDesign() as premise:
            return designs.statement(premise, assumption.state, label)
        case Caveat(caution):
            return caution_sentence(caution, label)


def why_in_doubt(premise: Confirmed, label: Label) -> str:
    placing = premise.placing
    answer, name = f"“{said(placing.answer, label)}”", label(placing.variable)
    if placing.opposed:
        return f"The estimate hangs on whether {name} came before {label(premise.anchor)}."
    match premise.doubt:
        case Doubt.TABLE:
            return f"The estimate hangs on the answer {answer}, and the table suggests otherwise."
        case Doubt.FIXES_OUTCOME:
            return f"The answer was {answer}, but {name} nearly fixes the outcome."
        case Doubt.ENDS_INTERVIEW:
            return f"The answer {answer} would mean that there is no effect."


def read_back(hinge: Hinge, label: Label) -> str:
    first, second = map(label, hinge.timing.ordered(hinge.variable, hinge.anchor))
    return f"{first} came before {second}. If not, the effect is about {figure(hinge.estimate)}."


def standing(finding: Finding, label: Label = str) -> str:
    """How far the interview has to go, by the most pressing assumption that is not met."""
    unmet, interview = finding.assumptions.unmet, finding.interview
    if interview.coverage:
        return review.standing(interview.coverage, finding.assumptions)
    if not unmet:
        return _finished(interview)
    lead = min(unmet, key=_remoteness)
    goal = "settle the effect" if interview.query else "give every link a direction"
    match lead.premise:
        case GraphFits():
            return "The table contradicts the graph where it bears on the effect."
        case Identified() if unmet.questions:
            return "A hidden cause stands in the way, unless there is an instrument."
        case ExpertsAgree():
            return "The effect depends on which expert is right."
        case Estimable():
            return "The table can't answer this question."
        case PlainDesign() if lead.set_aside:
            return statement(lead, label)
        case PlainDesign():
            return "First, a question about the table."
        case _ if lead.set_aside:
            return f"With what was set aside, no question is left that could {goal}."
        case _ if lead.question:
            return _to_go(unmet, interview, goal)
        case RouteHolds():
            return "The learned graph shows a way to the effect, but that is only the data's word."
        case _:
            return statement(lead, label)


def depends_on(assumptions: Assumptions, query: Query, label: Label) -> str:
    """What nobody has vouched for yet, as the end of a sentence."""
    unmet = assumptions.unmet
    if design := unmet.first(PlainDesign):
        return designs.doubt(design, label)
    if disputed := unmet.first(ExpertsAgree):
        return f"who is right about {disputes.subject(disputed.dispute, label)}"
    if open_ := sorted(unmet.premises(Unsorted), key=lambda each: each.variable == query.y):
        names = listed((label(each.variable) for each in open_), 3)
        return f"whether {names} came before {label(open_[0].anchor)}"
    if doubted := unmet.first(Confirmed):
        return f"whether {label(doubted.placing.variable)} came before {label(doubted.anchor)}"
    if unusable := unmet.first(Usable):
        return f"{label(unusable.name)}, which could not be adjusted for"
    if (route := unmet.first(RouteHolds)) and isinstance(route.estimand, Instrument):
        return f"whether {label(route.estimand.node)} acts only through {label(query.x)}"
    if unmet.first(LinkIsKnown):
        return "which way some links point"
    return "some last checks" if unmet.unaudited else "the learned graph"


def grounds(assumptions: Assumptions, label: Label) -> list[str]:
    """Those that don't hold the result up. The estimator's caveats are given as warnings."""
    kept = (each for each in assumptions if not each.unmet)
    return [statement(each, label) for each in kept if not isinstance(each.premise, Caveat)]


def _remoteness(assumption: Assumption) -> tuple[bool, bool]:
    """What can be asked or is disputed comes first, and then what was set aside."""
    live = assumption.question and not assumption.set_aside
    return not (live or assumption.state is State.DISPUTED), not assumption.set_aside


def _finished(interview: Interview) -> str:
    if (verdict := interview.verdict) is None:
        return "Every link has its direction."
    if not interview.trusted:
        return "The effect is settled: it is zero." if verdict.zero else "The effect is settled."
    if verdict.zero:
        return "The effect is identified: by the graph it is zero."
    ways = {Instrument: ", by an instrument", FrontDoor: ", by the front door"}
    return f"The effect is identified{ways.get(type(verdict.estimands[0]), '')}: data can tell it."


def _to_go(unmet: Assumptions, interview: Interview, goal: str) -> str:
    links = sum(isinstance(question, LinkQuestion) for question in unmet.questions)
    others, worst_case = len(unmet.questions) - links, interview.ranking.worst_case
    if interview.query and not interview.trusted:
        # Of the links that are listed, the first few answers orient the rest.
        count = others + min(links, worst_case or links)
        return f"About {counted(count, 'more question')} to {goal}."
    if worst_case:
        return f"At most {counted(worst_case, 'more question')} to {goal}."
    return f"No order of questions is sure to {goal}, but these might."
