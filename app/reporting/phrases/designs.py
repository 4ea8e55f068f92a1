"""The questions on a table's design: what was seen, what is asked, and what can be said."""

from typing import NamedTuple

from app.reporting.phrases.wording import Label, figure
from core.effects.design import Pattern
from core.interview.assumptions import PlainDesign, State
from core.interview.questions import DesignQuestion
from core.interview.signs.sign import (
    ClusterBy,
    Confirm,
    Counted,
    DesignReply,
    RuleOut,
    Timed,
    Within,
)


class _Words(NamedTuple):
    """{a} and {b} are the sign's columns, and {x} and {y} the query's."""

    question: str
    seen: str
    doubt: str
    """It follows "whether"."""
    no: str
    yes: str = ""
    method: str = ""
    """What it takes, where Whichway has no estimator."""


_WORDS = {
    Pattern.FOLLOW_UP: _Words(
        "Is {b} the length of follow-up, and {a} how it ended?",
        "If so, some cases were followed for longer than others, and the estimate must allow "
        "for that. A plain average of {a} or {b} would not.",
        "{b} is the length of follow-up for {a}",
        "No: take {y} as it is",
    ),
    Pattern.COMPETING: _Words(
        "Can another kind of {a} rule the event out?",
        "{a} has more than two values, and all but the event are taken for the end of follow-up.",
        "another kind of event competes",
        "No: follow-up only ended",
        "Yes: it could then never happen",
        "a competing-risks analysis, such as Aalen and Johansen's cumulative incidence",
    ),
    Pattern.UNITS: _Words(
        "Do rows with the same {a} belong to one person, place or thing?",
        "Rows with the same {a} resemble each other, so they may count for less than their number.",
        "rows with the same {a} belong together",
        "No: {a} is a measurement",
    ),
    Pattern.LASTING: _Words(
        "Does something lasting about each {a} drive both {x} and {y}?",
        "Each {a} has several rows, so it can be compared with itself. That removes all that "
        "never changes in it, measured or not. It speaks for those whose {x} changes.",
        "something lasting about each {a} drives both {x} and {y}",
        "No, nothing does",
    ),
    Pattern.SERIES: _Words(
        "Are the rows one series, in the order of time?",
        "Each row resembles the one before it, in both {x} and {y}, so the interval is too narrow.",
        "the rows are one series in time",
        "No: the rows are separate cases",
        "Yes: they follow each other in time",
        "a time-series method, such as a regression with lags and Newey and West's errors",
    ),
    Pattern.COUNTS: _Words(
        "Does {a} say how many cases each row stands for?",
        "No two rows have the same values, and {a} holds whole numbers, as in a table of counts.",
        "{a} counts the cases in each row",
        "No: each row is one case",
    ),
    Pattern.IMPUTATIONS: _Words(
        "Does {a} number imputed copies of the same cases?",
        "{a} splits the rows into parts of one size, and each part would count as new cases.",
        "{a} numbers imputed copies",
        "No: they are different cases",
        "Yes: they are stacked imputations",
        "Rubin's rules over the copies, or else the original rows, whose gaps Whichway fills",
    ),
    Pattern.LIMIT: _Words(
        "Could the values of {a} beyond its limit of {value} lie far from it?",
        "Some values of {a} are only known to lie beyond {value}, and are taken to be {value}.",
        "{a} lies far beyond its limit of {value}",
        "No: the limit will do for them",
        "Yes, they could",
        "a censored regression, such as Tobit's",
    ),
    Pattern.CUTOFF: _Words(
        "Was {x} decided by a cutoff in {a}?",
        "A cutoff in {a}, at about {value}, fixes {x}, so no row has a like one to compare with.",
        "a cutoff in {a} fixes {x}",
        "No: {a} did not decide it",
        "Yes: the cutoff decided it",
        "a regression discontinuity design",
    ),
    Pattern.ADOPTION: _Words(
        "Could the effect of {x} grow or fade after it starts?",
        "{x} switches in a different {b} for each {a}, and never back. Those that switched early "
        "then serve as controls for the rest, which can even turn the sign.",
        "the effect of {x} changes after its staggered start",
        "No: it is the same from the start",
        "Yes, it could",
        "a staggered difference-in-differences, such as Callaway and Sant'Anna's",
    ),
}


def _words(about: DesignQuestion | PlainDesign, label: Label) -> _Words:
    sign, (x, y) = about.sign, map(label, about.query)
    a, b, *_ = *map(label, sign.columns), "", ""
    names = {"a": a, "b": b, "x": x, "y": y, "value": figure(sign.value)}
    return _Words(*(text.format_map(names) for text in _WORDS[sign.pattern]))


def asking(question: DesignQuestion, label: Label) -> str:
    return _words(question, label).question


def seen(question: DesignQuestion, label: Label) -> str:
    """What raised the question, and what it would take."""
    words = _words(question, label)
    return f"{words.seen} If so, it takes {words.method}." if words.method else words.seen


def doubt(about: DesignQuestion | PlainDesign, label: Label) -> str:
    return f"whether {_words(about, label).doubt}"


def statement(premise: PlainDesign, state: State, label: Label) -> str:
    words = _words(premise, label)
    match state:
        case State.MET:
            return f"By what was said, it is not so that {words.doubt}."
        case State.UNKNOWABLE:
            return f"This holds unless {words.doubt}."
        case State.OPEN:
            return f"It is not known whether {words.doubt}."
        case State.DISPUTED:
            return f"{words.seen} Whichway can't settle this: it takes {words.method}."


def reply_text(reply: DesignReply, question: DesignQuestion, label: Label) -> str:
    match reply:
        case RuleOut():
            return _words(question, label).no
        case Confirm():
            return _words(question, label).yes
        case Timed(status, time, event):
            return f"Yes: the event is {label(status)} = {event}, at {label(time)}"
        case Counted(column):
            return f"Yes: count each row {label(column)} times"
        case ClusterBy(column):
            return f"Rows with the same {label(column)} belong together"
        case Within(unit, period):
            net = f", net of {label(period)}" if period else ""
            return f"Yes: compare each {label(unit)} with itself{net}"


def reply_arguments(reply: DesignReply) -> list[str]:
    """What gives the reply on the command line."""
    match reply:
        case RuleOut(pattern):
            return ["--rule-out", pattern.value]
        case Confirm(pattern):
            return ["--confirm", pattern.value]
        case Timed(status, time, event, horizon):
            return ["-y", status, "--event", event, "--time", time, "--horizon", f"{horizon:g}"]
        case Counted(column):
            return ["--counts", column]
        case ClusterBy(column):
            return ["--cluster", column]
        case Within(unit, period):
            return ["--unit", unit, *(["--period", period] if period else [])]
