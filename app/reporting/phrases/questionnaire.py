"""What is said in the workbook for an absent expert, and about it."""

from collections.abc import Sequence
from pathlib import Path

from app.reporting.phrases.wording import Label
from app.study import Study
from core.errors import counted, listed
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
from core.knowledge.timeline import INPUT, OUTPUT

_TIMELINE = (
    "First put the variables on a timeline. Nothing affects a variable of an earlier stage, and "
    "those of one stage may affect each other. Use as few stages as you like."
)


def instructions(
    study: Study, questions: Sequence[Question], label: Label, *, timeline: bool
) -> list[str]:
    """They say nothing of what the data suggests, which would sway the answers."""
    effects = listed(f"of {label(x)} on {label(y)}" for x, y in study.usable_queries)
    aim = f"the effect {effects}" if effects else "what causes what"
    return [
        f"We are working out {aim}. The data can't settle the questions below, but your knowledge "
        "of the subject may. Those that matter most come first.",
        "Click a yellow cell, and choose from its list. Say how sure you are, and why if you wish. "
        "“Don't know” is a useful answer, and you may leave any question blank. Then save the "
        "file, and send it back.",
        *[_TIMELINE] * timeline,
        *dict.fromkeys(map(_gloss, questions)),
    ]


def placing(name: str, label: Label) -> str:
    return f"Where in time does {label(name)} come?"


def place(stage: float) -> str:
    ends = {
        INPUT: "An input: nothing else here affects it",
        OUTPUT: "An output: it affects nothing",
    }
    return ends.get(stage, f"Stage {stage:g}")


def line(cause: str, effect: str, label: Label) -> str:
    return f"Does {label(cause)} directly affect {label(effect)}?"


def _gloss(question: Question) -> str:
    match question:
        case OrderQuestion() | RepeatQuestion():
            return (
                "“A came before B” means that B cannot have affected A, even by way of something "
                "else. Go by when each came about, and not by when it was recorded."
            )
        case DesignQuestion():
            raise TypeError("A question on the table's design is for the analyst.")
        case FormulaQuestion():
            return "“Computed” means worked out from other columns, and not measured."
        case LinkQuestion() | ConfoundingQuestion() | ExclusionQuestion() | CausesQuestion():
            return (
                "“A causes B” means that changing A would change B, other than by way of the other "
                "things that the study measures."
            )


def written(count: int, path: Path) -> str:
    if not count:
        return "No question is left that is worth sending, so no workbook was written."
    return f"Wrote {counted(count, 'question')} to {path.name}. It holds none of the data."
