"""The rows of the workbook. Each has one list of replies, so a checklist takes a row for a line."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from app.reporting.phrases import questionnaire as phrases
from app.reporting.phrases.questions import asking
from app.reporting.phrases.wording import Label
from app.session.prompt import KEYS, Reply, replies
from app.study import Study
from core.interview.questions import CausesQuestion, Question
from core.knowledge.answers import Claim
from core.knowledge.timeline import INPUT, OUTPUT, placement

_STAGES = INPUT, 1, 2, 3, 4, 5, OUTPUT


class Row(NamedTuple):
    text: str
    names: tuple[str, ...]
    replies: list[Reply]


def carries_timeline(study: Study) -> bool:
    return study.reviews_graph and not study.timeline


def rows(study: Study, questions: Sequence[Question], label: Label) -> Iterator[Row]:
    for name in study.variables if carries_timeline(study) else ():
        places = [Reply((placement(name, at),), phrases.place(at)) for at in _STAGES]
        yield Row(phrases.placing(name, label), (name,), places)
    for question in questions:
        if not isinstance(question, CausesQuestion):
            yield Row(asking(question, label), question.names, _offered(question, label))
            continue
        for cause in sorted(question.candidates, key=label):  # Their rank would sway the answers.
            line = CausesQuestion(question.effect, (cause,))
            yield Row(phrases.line(cause, line.effect, label), line.names, _offered(line, label))


def _offered(question: Question, label: Label) -> list[Reply]:
    """The replies that have a button in the window, and the rarer ones that none covers."""
    telling = Claim.RANDOMISED, Claim.CAUSES_CONFOUNDED
    every = replies(question, label)
    rare = (reply for reply in every[KEYS:] if reply and reply.answers[0].claim in telling)
    return [*filter(None, every[:KEYS]), *rare]
