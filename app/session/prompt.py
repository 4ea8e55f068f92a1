"""What is put to the expert: a question with its answers, or a message with things to do."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from enum import Enum

from app.reporting.phrases.answers import said
from app.reporting.phrases.wording import Label
from core.graph import Pair
from core.interview.assumptions import Candidate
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
from core.knowledge.answers import Answer, Claim, Scope

Offer = tuple[str, Callable[[], object]]


@dataclass(frozen=True)
class Prompt:
    progress: str
    question: Question | None = None
    title: str = ""
    text: str = ""
    offers: tuple[Offer, ...] = ()
    extras: tuple[Offer, ...] = ()
    """Offers that few will need, which are shown on request."""
    waiting: bool = False
    """Whether the last answer is still being worked through, so that another must wait."""
    instruments: tuple[Offer, ...] = ()
    """The variables that the analyst may take as one, on their own word."""
    candidates: tuple[Candidate, ...] = ()
    """The evidence on each line of a checklist."""

    @property
    def pair(self) -> Pair | None:
        """The link that is asked about, if it is one link."""
        asked = self.question
        others = CausesQuestion, FormulaQuestion, DesignQuestion
        return None if asked is None or isinstance(asked, others) else asked.pair

    @property
    def has_buttons(self) -> bool:
        """Whether the question is answered by choosing one of its `replies`."""
        return not isinstance(self.question, CausesQuestion | DesignQuestion | None)


@dataclass(frozen=True)
class Reply:
    """One thing that the expert can say, as the answers that it amounts to."""

    answers: tuple[Answer, ...]
    sentence: str
    brief: str = ""
    """A few words, where they are enough for a button."""


KEYS = 5
"""So many replies have a key. "Don't know" always has the last."""


class Tick(Enum):
    """What can be said on one line of a checklist."""

    YES = Claim.CAUSES
    NO = Claim.CANNOT_CAUSE
    UNSURE = Claim.UNKNOWN


def ticking(effect: str, ticks: Mapping[str, Tick], label: Label) -> Reply:
    """A whole checklist as one reply, and so as one step to undo."""
    answers = tuple(Answer(name, tick.value, effect) for name, tick in ticks.items())
    sentence = f"The causes of {label(effect)}" if answers[1:] else said(answers[0], label)
    return Reply(answers, sentence)


def _computing(question: FormulaQuestion, label: Label) -> list[Reply | None]:
    results: list[Reply | None] = [
        Reply(question.answers(name), f"{label(name)} was computed") for name in question.results
    ]
    unknown = Reply(question.answers(None), "None was, or don't know")
    return [*(results + [None] * KEYS)[: KEYS - 1], unknown, *results[KEYS - 1 :]]


def replies(question: Question, label: Label) -> list[Reply | None]:
    """First those that have a key, with None for a key that is free, and then the rarer ones."""

    def saying(first: str, claim: Claim, second: str = "", brief: str = "") -> Reply:
        answer = Answer(first, claim, second)
        return Reply((answer,), said(answer, label), brief)

    if isinstance(question, CausesQuestion):
        yes, no, unsure = (
            ticking(question.effect, dict.fromkeys(question.candidates, tick), label)
            for tick in Tick
        )
        return [yes, no, None, None, unsure]
    if isinstance(question, DesignQuestion):  # Its replies are no answers, and come as offers.
        return [None] * KEYS
    if isinstance(question, FormulaQuestion):
        return _computing(question, label)
    unknown = saying(question.pair[0], Claim.UNKNOWN, question.pair[1], "Don't know")
    match question:
        case RepeatQuestion(OrderQuestion(a, b), ()):
            return [
                saying(b, Claim.BEFORE, a, f"Yes: {label(b)} came first"),
                saying(a, Claim.BEFORE, b, f"No: {label(a)} was already fixed"),
                *replies(question.first, label)[2:],
            ]
        case RepeatQuestion(first):
            return replies(first, label)
        case OrderQuestion(a, b):
            return [
                saying(a, Claim.BEFORE, b), saying(b, Claim.BEFORE, a),
                saying(a, Claim.NEITHER, b, "Neither affects the other"),
                saying(a, Claim.MUTUAL, b, "Each may affect the other"), unknown,
                saying(b, Claim.RANDOMISED), saying(a, Claim.HIDDEN, b),
                saying(a, Claim.CAUSES_CONFOUNDED, b), saying(b, Claim.CAUSES_CONFOUNDED, a),
            ]  # fmt: skip
        case ConfoundingQuestion(a, b):
            not_known = Answer(a, Claim.UNKNOWN, b, scope=Scope.HIDDEN_CAUSE)
            return [
                saying(a, Claim.UNCONFOUNDED, b, "No, nothing does"),
                saying(a, Claim.CAUSES_CONFOUNDED, b, f"Yes, and {label(a)} acts too"),
                saying(a, Claim.HIDDEN, b, "Yes, and neither affects the other"), None,
                replace(unknown, answers=(not_known,)),
                saying(a, Claim.RANDOMISED), saying(a, Claim.CAUSES, b), saying(b, Claim.CAUSES, a),
            ]  # fmt: skip
        case ExclusionQuestion(instrument, (x, y)):
            z = instrument.node
            only = f"{label(z)} affects {label(y)} only through {label(x)}"
            also = f"{label(z)} could also affect {label(y)} in another way"
            return [
                Reply((Answer(z, Claim.NONE, y),), only, f"No, only through {label(x)}"),
                Reply((Answer(z, Claim.MAY_CAUSE, y),), also, "Yes, it could"),
                saying(z, Claim.HIDDEN, y, "They share a cause"), None, unknown,
                saying(z, Claim.CAUSES_CONFOUNDED, y), saying(y, Claim.CAUSES, z),
            ]  # fmt: skip
        case LinkQuestion((a, b)):
            rare = Claim.CAUSES_CONFOUNDED, Claim.BEFORE, Claim.CANNOT_CAUSE
            return [
                saying(a, Claim.CAUSES, b),
                saying(b, Claim.CAUSES, a),
                saying(a, Claim.HIDDEN, b, "Hidden cause"),
                saying(a, Claim.NONE, b, "No direct link"),
                unknown,
                *(saying(one, claim, other) for claim in rare for one, other in ((a, b), (b, a))),
                saying(a, Claim.LINKED, b),
                saying(a, Claim.UNCONFOUNDED, b),
            ]
