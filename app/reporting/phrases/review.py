"""How far the review of a whole graph has come."""

from app.reporting.phrases.wording import Label
from core.errors import counted, listed
from core.interview.assumptions import ArrowsAgree, Assumptions, Candidate, LinksMayErr
from core.knowledge.loops import Loop
from core.knowledge.provenance import Coverage

DIRECTLY = "Leave unticked any that acts only through another variable."


def progress(coverage: Coverage) -> str:
    if not coverage.edges:
        return "No arrows yet"
    return f"{coverage.confirmed:,} of {counted(coverage.edges, 'arrow')} confirmed"


def standing(coverage: Coverage, assumptions: Assumptions) -> str:
    if questions := assumptions.questions:
        return f"{progress(coverage)}. {to_go(len(questions))}"
    if assumptions.first(ArrowsAgree):
        return f"{progress(coverage)}, and one that would close a loop is left out."
    if not assumptions.settled:
        return f"{progress(coverage)}. The experts were not sure of the rest."
    return "The graph is resolved: every arrow is confirmed." if coverage.edges else "No arrows."


def to_go(questions: int) -> str:
    return f"About {questions:,} questions to go." if questions > 1 else "This may be the last one."


def expected_wrong(doubt: LinksMayErr) -> str:
    if not doubt.shown:
        return "No link is shown, though faint ones may be there."
    count = round(doubt.expected_wrong)
    wrong = f"about {count:,} are" if count > 1 else "about one is" if count else "none is"
    return (
        f"Of the {counted(doubt.shown, 'link')} on show, {wrong} expected to be wrong. "
        "Faint links may be missing."
    )


def evidence(candidate: Candidate) -> str:
    """In a word or two, beside a line of a checklist."""
    return "suggested" if candidate.shown else ""


def evidence_sentence(candidate: Candidate) -> str:
    where = "The data suggests" if candidate.shown else "The data does not suggest"
    return f"{where} this arrow. Its chance is roughly {candidate.chance:.0%}."


def confirming(ticked: int, unsure: int) -> str:
    """The words on a checklist's button."""
    if ticked:
        return f"Confirm {counted(ticked, 'cause')}"
    return "Go on" if unsure else "None of these"


def absences(coverage: Coverage) -> str:
    """Other tools read an absent link as a claim."""
    if not coverage.unchecked:
        return "Every other link has been ruled out."
    return f"Nobody has ruled out a link in {counted(coverage.unchecked, 'other pair')}."


def of_export(coverage: Coverage) -> str:
    left, edges = coverage.edges - coverage.confirmed, counted(coverage.edges, "link")
    verb = "are" if left > 1 else "is"
    return f"Of its {edges}, {left or 'none'} {verb} unconfirmed. {absences(coverage)}"


def loop_sentence(loop: Loop, label: Label) -> str:
    arrows = [f"{label(x.a)} → {label(x.b)}" for x in (*loop.earlier, loop.closing)]
    return (
        f"With {listed(arrows, 12)}, something would cause itself or what came before it, "
        f"so {arrows[-1]} is left out for now."
    )
