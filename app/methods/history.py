"""The log of answers, with what each has caused."""

from dataclasses import dataclass

from app.methods.bayesian import Posterior, percent
from app.study import Study
from core.explanation import spell
from core.knowledge.answers import Answer
from core.knowledge.log import standing
from core.knowledge.orientation import Orientation, Source


@dataclass(frozen=True)
class Entry:
    answer: Answer
    sentence: str
    caused: str


def history(study: Study, state: Orientation | None, posterior: Posterior | None) -> list[Entry]:
    forced: dict[Answer, list[str]] = {answer: [] for answer in standing(study.answers)}
    for edge, reason in state.reasons.items() if state else ():
        for answer in reason.answers if reason.source is Source.PROPAGATED else ():
            forced.get(answer, []).append(spell(edge, study.label))

    def caused(answer: Answer) -> str:
        if answer not in forced:
            return "Replaced by a later answer."
        if not {answer.a, answer.b} <= set(study.variables):
            return "Not in use: a variable is left out."
        sentences = [f"Also settles {', '.join(forced[answer])}."] * bool(forced[answer])
        if posterior and (chance := posterior.credences.get(answer, 1)) < 0.5:
            sentences.append(f"The Bayesian belief outweighs it, and gives it {percent(chance)}.")
        return " ".join(sentences)

    return [Entry(answer, answer.sentence(study.label), caused(answer)) for answer in study.answers]
