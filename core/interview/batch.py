"""The questions for an expert who answers them all at once, so that none can wait on another."""

from core.graph import pair
from core.interview.assumptions import Confirmed, LinkIsKnown, Negligible, PlainDesign, Unsorted
from core.interview.interview import Interview
from core.interview.questions import OrderQuestion, Question

MOST_QUESTIONS = 25
"""For one analysis. A longer form is unlikely to come back."""


def batch(interview: Interview) -> list[Question]:
    """Best first. What one expert could not say is asked again, since another may know.

    Any unsorted variable may come to matter once others are adjusted for, so all are asked about.
    """
    # Other links are only ranked in the hope of orienting several that block. A batch has them all.
    verdict, questions = interview.verdict, list[Question | None]()
    blocking = {pair(*path[:2]) for path in verdict.blocking_paths} if verdict else None
    for each in interview.assumptions.unmet:
        match each.premise:
            case Unsorted(variable, anchor):
                questions.append(OrderQuestion(variable, anchor))
            case Negligible(names, _, anchor):
                questions += [OrderQuestion(name, anchor) for name in reversed(names)]
            case LinkIsKnown(ends) if blocking is not None:
                # A learned link may be gone by the time that it is answered. An order stays.
                by_order = interview.estimands and interview.estimands[0].quick_fit
                questions += [each.question] if ends in blocking and not by_order else []
            case Confirmed():  # Its wording would tell the expert what the table suggests.
                pass
            case PlainDesign():  # It is for the analyst, who has the table.
                pass
            case _:
                questions.append(each.question)
    return list(dict.fromkeys(filter(None, questions)))[:MOST_QUESTIONS]
