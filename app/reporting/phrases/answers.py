"""What an expert said, and the log with what each answer has caused."""

from collections import defaultdict
from dataclasses import dataclass

from app.methods.bayesian import Posterior
from app.reporting.phrases.wording import Label, joined, percent, spell
from app.study import Study
from core.errors import listed
from core.knowledge.answers import DEFAULT_CONFIDENCE, PLACEMENTS, Answer, Claim
from core.knowledge.log import resolved, withdrawn
from core.knowledge.orientation import Orientation, Source

CONFIDENCES = {
    1.0: "Certain",
    0.97: "Very sure",
    DEFAULT_CONFIDENCE: "Fairly sure",
    0.7: "Leaning",
    0.5: "A hunch",
}
_MOST_NAMED = 200


def said(answer: Answer, label: Label = str) -> str:
    return _sentence(label(answer.a), answer.claim, label(answer.b), answer.stage)


def _sentence(a: str, claim: Claim, b: str, stage: float) -> str:
    match claim:
        case Claim.CAUSES:
            return f"{a} causes {b}"
        case Claim.CAUSES_CONFOUNDED:
            return f"{a} causes {b}, and they also share a hidden cause"
        case Claim.MAY_CAUSE:
            return f"{a} could affect {b} directly"
        case Claim.HIDDEN:
            return f"Something unmeasured drives both {a} and {b}; neither causes the other"
        case Claim.NONE:
            return f"{a} and {b} have no direct link"
        case Claim.LINKED:
            return f"{a} and {b} are linked, in a way not known"
        case Claim.CANNOT_CAUSE:
            return f"{a} does not directly affect {b}"
        case Claim.UNKNOWN:
            return f"Don't know about {a} and {b}"
        case Claim.BEFORE:
            return f"{a} came before {b}"
        case Claim.UNCONFOUNDED:
            return f"Nothing unmeasured drives both {a} and {b}"
        case Claim.RANDOMISED:
            return f"{a} was randomised"
        case Claim.NEITHER:
            return f"Neither {a} nor {b} can affect the other"
        case Claim.MUTUAL:
            return f"{a} and {b} may each affect the other, or were measured together"
        case Claim.INPUT:
            return f"Nothing in the table affects {a}"
        case Claim.STAGE:
            return f"{a} came at stage {stage:g}"
        case Claim.OUTPUT:
            return f"Nothing in the table is affected by {a}"


def quoted(answers: tuple[Answer, ...], label: Label) -> str:
    return listed(f"“{said(answer, label)}”" for answer in answers)


def circumstances(answer: Answer) -> str:
    sureness = CONFIDENCES.get(answer.confidence, f"{answer.confidence:.0%} sure")
    time, note = answer.time[:16].replace("T", " "), answer.note and f"“{answer.note}”"
    return " · ".join(filter(None, (sureness, answer.expert, time, note)))


@dataclass(frozen=True)
class Line:
    """One answer, or several of a kind that were given at one go."""

    answers: tuple[Answer, ...]
    sentence: str
    fate: str
    standing: bool


def history(study: Study, state: Orientation | None, posterior: Posterior | None) -> list[Line]:
    gone, standing = withdrawn(study.log), set(study.answers)
    settled, disputed = resolved(study.log), {x for each in study.disputes for x in each.answers}
    given = [entry for entry in study.log if isinstance(entry, Answer)]
    forced: dict[Answer, list[str]] = defaultdict(list)
    for edge, reason in state.reasons.items() if state else ():
        for answer in reason.answers if reason.source is Source.PROPAGATED else ():
            forced[answer].append(spell(edge, study.label))

    def doubt(answer: Answer) -> str:
        if answer.id in gone:
            return "Withdrawn."
        if answer.id in settled:
            kept = any(str(x) == str(answer) for x in given if answer.id in x.resolves)
            return f"It was disputed, and {'then agreed on' if kept else 'was set aside'}."
        if answer in disputed:
            return "Disputed."
        if answer not in standing:
            return "Replaced by a later or a more specific answer."
        if not set(answer.names) <= set(study.answerable):
            return "Not in use: a variable is left out."
        if posterior and (chance := posterior.credences.get(answer, 1)) < 0.5:
            return f"The data outweighs it: its Bayesian chance is {percent(chance)}."
        return ""

    def batch(answer: Answer) -> object:
        """A line for one stage, one side of the cause, or all that a checklist left unticked."""
        if answer.claim is Claim.CANNOT_CAUSE:
            return answer.b, circumstances(answer), doubt(answer)
        if answer.claim in PLACEMENTS:
            return answer.claim, answer.stage, circumstances(answer), doubt(answer)
        if answer.claim is not Claim.BEFORE or not study.query or study.query.x not in answer.pair:
            return answer.id
        return answer.a == study.query.x, answer.time, circumstances(answer), doubt(answer)

    batches: dict[object, list[Answer]] = defaultdict(list)
    for answer in given:
        batches[batch(answer)].append(answer)
    lines = []
    for answers in map(tuple, batches.values()):
        a, b = (
            listed(dict.fromkeys(map(study.label, ends)), _MOST_NAMED)
            for ends in zip(*((x.a, x.b) for x in answers), strict=True)
        )
        edges = dict.fromkeys(edge for answer in answers for edge in forced[answer])
        fate = joined(f"Also settles {listed(edges)}." if edges else "", doubt(answers[0]))
        sentence = _sentence(a, answers[0].claim, b, answers[0].stage)
        if answers[1:] and answers[0].claim is Claim.CANNOT_CAUSE:
            sentence = f"{a} do not directly affect {b}"
        sentence = f"Agreed: {sentence}" if answers[0].resolves else sentence
        lines.append(Line(answers, sentence, fate, answers[0] in standing))
    return lines
