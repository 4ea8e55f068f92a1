"""The words of the timeline: its places, and what else is known of a variable's order."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from app.methods.timeline import Place, stages_of
from app.study import Study
from core.errors import listed
from core.interview.timing import Timing
from core.knowledge.answers import ARROWS, PLACEMENTS, Claim
from core.knowledge.timeline import INPUT, OUTPUT, timeline_of

_MOST_NAMED = 2
_NAMES: dict[Place, str] = {
    None: "Not placed",
    INPUT: "Inputs",
    OUTPUT: "Outputs",
    Timing.EARLIER: "Before",
    Timing.LATER: "After",
}
_MEANINGS: dict[Place, str] = {
    None: "Leave here any that you are unsure of.",
    INPUT: "No other variable affects them.",
    OUTPUT: "They affect no other variable.",
    Timing.EARLIER: "The cause can't have affected them.",
    Timing.LATER: "They can't have affected the cause.",
}


def place_name(place: Place) -> str:
    return _NAMES.get(place) or f"Stage {place:g}"


def place_meaning(place: Place) -> str:
    return _MEANINGS.get(place, "")


def beside_stages(study: Study, expert: str) -> dict[str, str]:
    """What this expert's stages don't show: single answers, tiers and the stages of others."""
    stages, own = stages_of(study, expert), study.known_as(expert)
    known: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for answer in study.answers:
        first, second = answer.a, answer.b
        shown = stages.get(first, OUTPUT) < stages.get(second, INPUT)
        at_an_end = stages.get(first) == INPUT or stages.get(second) == OUTPUT
        if answer.claim in (Claim.BEFORE, *ARROWS) and not (shown or at_an_end):
            known[first, "before"][study.label(second)] = None
            known[second, "after"][study.label(first)] = None
    notes = [(n, f"{way} {listed(others, _MOST_NAMED)}") for (n, way), others in known.items()]
    notes += ((name, f"tier {rank + 1}") for name, rank in study.knowledge.tier_of.items())
    for answer in study.answers:
        if answer.claim in PLACEMENTS and answer.expert != own:
            place = place_name(timeline_of([answer])[answer.a])
            notes.append((answer.a, f"{answer.expert or 'an unnamed expert'}: {place}"))
    return _by_name(notes)


def beside_sides(study: Study, sides: Iterable[str], expert: str) -> dict[str, str]:
    """Why a variable is on its side, where this expert has not put it there."""
    x, own = study.require_query().x, study.known_as(expert)
    direct = [each for each in study.answers if each.b and x in each.names]
    put = {
        n for each in direct if (each.claim, each.expert) == (Claim.BEFORE, own) for n in each.names
    }
    staged, tiered = study.timeline, study.knowledge.tier_of

    def reasons() -> Iterator[tuple[str, str]]:
        answered = {name for each in direct for name in each.names}
        for name in set(sides) - put:
            if name in answered:
                yield name, "by an earlier answer"
            elif name in staged:
                yield name, "by the stages"
            else:
                yield name, "by the tiers" if name in tiered else "follows from other answers"

    return _by_name(reasons())


def _by_name(notes: Iterable[tuple[str, str]]) -> dict[str, str]:
    grouped: dict[str, list[str]] = defaultdict(list)
    for name, note in notes:
        grouped[name].append(note)
    return {name: "✓ " + " · ".join(each) for name, each in grouped.items()}
