"""What testing the graph against the table has shown."""

from app.reporting.phrases.wording import Label
from core.errors import counted, listed
from core.independence import GraphCheck, IndependenceTest
from core.interview.assumptions import GraphFits
from core.interview.finding import Finding

_MOST_GIVEN = 5
_SMALLEST_P = 0.001


def claim(test: IndependenceTest, label: Label) -> str:
    a, b, given = test.claim
    return f"{label(a)} and {label(b)}{_allowing_for(given, label)}"


def evidence(test: IndependenceTest) -> str:
    p = f"p < {_SMALLEST_P}" if test.p < _SMALLEST_P else f"p = {test.p:.2g}"
    return f"strength {test.strength:.2f}, {p}"


def outcome_of(test: IndependenceTest) -> str:
    return f"{'Related' if test.violated else 'No sign of a link'}: {evidence(test)}"


def failure_sentence(test: IndependenceTest, label: Label) -> str:
    return f"The graph has no link between them, but {related(test, label)} ({evidence(test)})."


def tally(check: GraphCheck) -> str:
    tested, failed = len(check.tests), len(check.failures)
    if not tested:
        if check.untested:
            return (
                "The table has too few complete rows, or too little variation, to test the graph."
            )
        return (
            "The graph allows any two measured variables to go together, so no table can test it."
        )
    rest = f" Another {check.untested:,} could not be tested." if check.untested else ""
    if not check.complete:
        rest = " The graph implies more, which were too many to test."
    if failed:
        return f"The table contradicts the graph in {failed:,} of {counted(tested, 'test')}.{rest}"
    passed = {1: "its one test", 2: "both of its tests"}.get(tested, f"all {tested:,} tests")
    return f"The graph passes {passed} against the table, which does not prove it right.{rest}"


def warning(finding: Finding, label: Label) -> str:
    """What must be said before the estimate, if anything."""
    if not finding.contradictions:
        return ""
    worst, *others = finding.contradictions
    more = f", and {counted(len(others), 'other pair')} too" if others else ""
    return f"The table contradicts the graph: {related(worst, label)}{more}."


def aside(finding: Finding, label: Label) -> str:
    """What may be said after it."""
    check = finding.check
    if check is None or finding.contradictions or not check.tests:
        return ""
    if overruled := finding.assumptions.first(GraphFits):
        return (
            f"{tally(check)} An expert stands by the graph, although "
            f"{related(overruled.test, label)}, which bears on this effect."
        )
    return f"{tally(check)} That does not bear on this effect." if check.failures else tally(check)


def related(test: IndependenceTest, label: Label) -> str:
    a, b, given = test.claim
    return f"{label(a)} and {label(b)} go together{_allowing_for(given, label, 'even ')}"


def _allowing_for(given: tuple[str, ...], label: Label, stress: str = "") -> str:
    return f", {stress}allowing for {listed(map(label, given), _MOST_GIVEN)}" if given else ""
