"""The report's first page: how the answer was reached, its warnings, and what is still open."""

from app.reporting.phrases import disputes
from app.reporting.phrases.assumptions import read_back, standing
from app.reporting.phrases.diagnostics import sensitivity_sentence
from app.reporting.phrases.effect import details
from app.reporting.phrases.questions import asking, why_it_matters
from app.reporting.phrases.wording import joined
from app.study import Study
from core.errors import counted, listed
from core.identification.estimand import FrontDoor, Instrument
from core.interview.finding import Finding
from core.problems import find_problems

_MOST_QUESTIONS = 5


def how_reached(finding: Finding, study: Study) -> list[str]:
    lines, effect = details(finding, study), finding.effect
    if effect and effect.curve:
        grouped = (
            f", in clusters of {study.label(effect.design.cluster)}"
            if effect.design.cluster
            else ""
        )
        taken = grouped or ", taken to be independent of each other"
        lines.insert(0, f"{counted(effect.rows.used, 'row')} of {study.source}{taken}.")
    lines += [read_back(hinge, study.label) for hinge in finding.hinges[:_MOST_QUESTIONS]]
    if answers := study.answers:
        experts = listed(sorted({answer.expert for answer in answers} - {""}))
        whose = f" from {experts}" if experts else ""
        lines.append(f"{counted(len(answers), 'answer')}{whose}, listed further on.")
    return lines


def table_warnings(study: Study) -> list[str]:
    """What the window lists under Problems."""
    problems = find_problems(study.table, study.query or ()) if study.table else []
    return [*study.dialect.notes, *(problem.text for problem in problems)]


def still_open(finding: Finding, study: Study) -> list[str]:
    assumptions, label = finding.assumptions, study.label
    questions = (*assumptions.questions, *assumptions.unanswered)
    lines = [] if finding.settled else [standing(finding, label)]
    lines += [
        joined(asking(question, label), why_it_matters(question, finding, label))
        for question in questions[:_MOST_QUESTIONS]
    ]
    if more := questions[_MOST_QUESTIONS:]:
        lines.append(f"And {counted(len(more), 'smaller question')}.")
    lines += disputes.account(finding, study)
    effect = finding.effect
    if effect and isinstance(effect.estimand, Instrument | FrontDoor):
        lines.append("No data can confirm what this way round a hidden cause assumes.")
    if (
        effect
        and effect.diagnostics
        and study.require_query().x not in study.constraints.randomised
    ):
        doubt = "No data can rule out a common cause that nobody measured."
        lines.append(joined(doubt, sensitivity_sentence(effect, study)))
    return lines or ["No question is left that could change the answer."]
