"""Each question as it is put, and why it is worth asking."""

from app.reporting.phrases import designs
from app.reporting.phrases.answers import said
from app.reporting.phrases.assumptions import why_in_doubt
from app.reporting.phrases.contradictions import failure_sentence
from app.reporting.phrases.learning import formula
from app.reporting.phrases.mediation import split_condition
from app.reporting.phrases.review import loop_sentence
from app.reporting.phrases.wording import Label, figures, spell_route
from core.errors import counted, listed
from core.graph import Pair, pair
from core.interview.assumptions import (
    ArrowsAgree,
    Confirmed,
    GraphFits,
    SplitHolds,
    State,
    Unsorted,
)
from core.interview.checks import Check
from core.interview.finding import Finding
from core.interview.interview import Interview
from core.interview.questions import (
    CausesQuestion,
    ConfoundingQuestion,
    DesignQuestion,
    ExclusionQuestion,
    FormulaQuestion,
    LinkQuestion,
    OrderQuestion,
    Question,
    RepeatQuestion,
)
from core.interview.ranking import RankedLink


def asking(question: Question, label: Label) -> str:
    match question:
        case RepeatQuestion(_, (one, other)):
            both = f"“{said(one, label)}” and “{said(other, label)}”"
            return f"You have said both {both}. Which holds?"
        case RepeatQuestion(OrderQuestion(variable, anchor)):
            return f"To be sure: could a change in {label(anchor)} have affected {label(variable)}?"
        case RepeatQuestion(ConfoundingQuestion(a, b)):
            return f"To be sure: does the table lack a common cause of {label(a)} and {label(b)}?"
        case RepeatQuestion(pair=(a, b)):
            return f"To be sure: would changing one of {label(a)} and {label(b)} change the other?"
        case LinkQuestion((a, b)):
            return f"How are {label(a)} and {label(b)} related?"
        case OrderQuestion(variable, anchor):
            return f"Which came first, {label(variable)} or {label(anchor)}?"
        case ConfoundingQuestion(cause, effect):
            return f"Does something unmeasured drive both {label(cause)} and {label(effect)}?"
        case ExclusionQuestion(instrument, query):
            x, y = map(label, query)
            return f"Could {label(instrument.node)} affect {y} except through {x}?"
        case CausesQuestion():
            return f"Which of these directly affect {label(question.effect)}?"
        case DesignQuestion():
            return designs.asking(question, label)
        case FormulaQuestion():
            others = "others" if question.names[2:] else "other"
            return (
                f"Which of {listed(map(label, question.names), 5)} was computed from the {others}?"
            )


def subject(question: Question, label: Label) -> str:
    """What it is about, in a few words."""
    if isinstance(question, DesignQuestion):
        return designs.doubt(question, label)
    if isinstance(question, CausesQuestion):
        return f"the causes of {label(question.effect)}"
    return listed(map(label, question.names))


def why_it_matters(question: Question, finding: Finding, label: Label) -> str:
    """By the assumptions that raise it: a failed test, a stake, or a path that is left open."""
    behind, query = finding.assumptions.behind(question), finding.interview.query
    if isinstance(question, DesignQuestion):
        return designs.seen(question, label)
    if failed := behind.first(GraphFits):
        return failure_sentence(failed.test, label)
    if isinstance(question, ExclusionQuestion):
        return _gets_round(question, label)
    if isinstance(question, FormulaQuestion):
        return formula(question.formula, label)
    if doubted := behind.first(Confirmed):
        return why_in_doubt(doubted, label)
    if looped := behind.first(ArrowsAgree):
        return f"{loop_sentence(looped.loop, label)} Is this one right?"
    if isinstance(question, CausesQuestion) or not (query and behind.unmet):
        return ""
    if split := behind.first(SplitHolds):
        return split_condition(split, State.OPEN, label)
    if not (unsorted := behind.first(Unsorted)):
        return _open_path(question.pair, finding.interview, label)
    name = label(unsorted.variable)
    if unsorted.variable == query.y:
        return f"If {name} came first, there is no effect."
    if not (stake := unsorted.stake):
        return f"If {name} came first, it must be allowed for, and that could change the answer."
    ends = [finding.summary.placed(fit)[0] for fit in (stake.if_earlier, stake.if_later)]
    first, later = figures(*ends, digits=2 if len(set(figures(*ends, digits=2))) > 1 else 3)
    return f"If {name} came first, the effect is about {first}, and if later, {later}."


def _gets_round(question: ExclusionQuestion, label: Label) -> str:
    instrument, (x, y) = question.instrument, question.query
    given = listed(map(label, instrument.given), 4)
    allowed = f" Ways through {given} don't count, being adjusted for." if given else ""
    return (
        f"If {label(instrument.node)} reaches {label(y)} only through {label(x)}, it works like "
        f"a lottery for {label(x)} (an instrument), which gets round the hidden cause.{allowed}"
    )


def _open_path(ends: Pair, interview: Interview, label: Label) -> str:
    paths = interview.verdict.blocking_paths if interview.verdict else ()
    if own := [path for path in paths if set(ends) <= set(path)]:
        route = spell_route(interview.state.graph, own[0], label)
        return f"It matters because this chain of links could distort the effect: {route}"
    return f"Its direction may decide that of a link at {label(paths[0][0])}." if paths else ""


def worth(question: Question, finding: Finding, label: Label) -> str:
    """For a list of the questions."""
    if isinstance(question, DesignQuestion):
        return designs.seen(question, label)
    if isinstance(question, CausesQuestion):
        return listed(map(label, question.candidates), len(question.candidates))
    if isinstance(question, FormulaQuestion):
        return formula(question.formula, label)
    interview = finding.interview
    ranked = {link.pair: link for link in interview.ranking.questions}
    if interview.trusted and (link := ranked.get(pair(*question.pair))):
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
        "is only a guess"
        if check.share is None
        else f"changes in {check.share:.0%} of random draws of the rows"
    )
    return f"Worth checking: it {doubt}, and bears on the effect"
