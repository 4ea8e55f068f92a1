"""How far the review of a whole graph has come."""

from app.reporting.phrases.wording import Label
from core.errors import counted, listed
from core.interview.assumptions import ArrowsAgree, Assumptions
from core.knowledge.loops import Loop
from core.knowledge.provenance import Coverage


def progress(coverage: Coverage) -> str:
    if not coverage.edges:
        return "No arrows yet"
    return f"{coverage.confirmed:,} of {counted(coverage.edges, 'arrow')} confirmed"


def standing(coverage: Coverage, assumptions: Assumptions) -> str:
    if questions := assumptions.questions:
        return f"{progress(coverage)}. About {counted(len(questions), 'question')} to go."
    if assumptions.first(ArrowsAgree):
        return f"{progress(coverage)}, and one that would close a loop is left out."
    if coverage.confirmed < coverage.edges:
        return f"{progress(coverage)}. The experts were not sure of the rest."
    return "The graph is resolved: every arrow is confirmed." if coverage.edges else "No arrows."


def absences(coverage: Coverage) -> str:
    """Other tools read an absent link as a claim."""
    if not coverage.unchecked:
        return "Every absent link has been ruled out."
    return f"Nobody has checked {counted(coverage.unchecked, 'absent link')}."


def loop_sentence(loop: Loop, label: Label) -> str:
    arrows = [f"{label(x.a)} → {label(x.b)}" for x in (*loop.earlier, loop.closing)]
    return (
        f"With {listed(arrows, 12)}, something would cause itself or what came before it, "
        f"so {arrows[-1]} is left out for now."
    )
