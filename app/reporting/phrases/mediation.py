"""The split of an effect into direct and indirect, and what it rests on."""

from app.reporting.phrases.wording import Label, figures
from core.errors import listed
from core.interview.assumptions import Assumptions, SplitCondition, SplitHolds, State
from core.interview.finding import Finding


def split_sentence(finding: Finding, label: Label) -> str:
    """Empty unless the effect has been split."""
    if not (split := finding.effect and finding.effect.mediation):
        return ""
    parts = (split.indirect.value, *split.indirect.interval, split.direct.value)
    lead = "Of the total" if finding.settled else "If the open questions go as expected"
    return "{lead}, {} ({} to {}) goes through {way}, and {} ({} to {}) is direct.".format(
        *figures(*parts, *split.direct.interval), lead=lead, way=listed(map(label, split.through))
    )


def split_warnings(finding: Finding, label: Label) -> list[str]:
    """What speaks against a split, and that the front door is none."""
    disputed = Assumptions(each for each in finding.assumptions if each.state is State.DISPUTED)
    found = [split_condition(x, State.DISPUTED, label) for x in disputed.premises(SplitHolds)]
    if way := listed(map(label, finding.options.mediators)):
        found.append(
            f"The front door gives the whole effect, and not the part that goes through {way}. "
            "For that part, split the effect into direct and indirect instead (--through)."
        )
    return found


def split_condition(premise: SplitHolds, state: State, label: Label) -> str:
    (x, y), names = map(label, premise.query), list(map(label, premise.names))
    way, refused = listed(map(label, premise.through)), state is State.DISPUTED
    match premise.condition:
        case SplitCondition.ADJUSTMENT:
            return "The effect can't be split, since it is not found by adjustment."
        case SplitCondition.ORDER:
            return f"The split needs {names[0]} to follow {names[1]}, and it is said to come first."
        case SplitCondition.UNCONFOUNDED if refused:
            return f"The effect can't be split, since a hidden cause drives both {listed(names)}."
        case SplitCondition.UNCONFOUNDED:
            return f"The split holds if nothing unmeasured drives both {listed(names)}."
        case SplitCondition.GRAPH if refused:
            return (
                f"The effect can't be split: by the graph, the set leaves {way} confounded with "
                f"{x} or {y}. If that is by something that follows from {x}, split through it too."
            )
        case SplitCondition.GRAPH:
            return f"The split depends on how {listed(names)} are related."
        case SplitCondition.NO_SIDE_PATH if refused:
            return (
                f"The effect can't be split, since {names[0]} follows from {x} and affects both "
                f"{names[1]} and {y}. Split it through {names[0]} too."
            )
        case SplitCondition.NO_SIDE_PATH if names:
            return f"The split fails if {names[0]} affects both {names[1]} and {y}."
        case SplitCondition.NO_SIDE_PATH:
            return (
                f"The split holds if nothing else that follows from {x} affects both {way} and {y}."
            )
