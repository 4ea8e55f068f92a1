"""How an effect is identified, and what stands in the way where it is not."""

from app.reporting.phrases.wording import Label, spell, spell_path
from core.errors import listed
from core.identification import Query
from core.identification.estimand import BackDoor, Basis, Estimand, NoEffect
from core.identification.obstacles import (
    Confounding,
    Flaw,
    Forbidden,
    InvisibleArrow,
    NotMeasured,
    Obstacle,
    OpenEdges,
    OpenPath,
    SelectionBias,
)

_MOST_NAMED = 12
_BASES = {
    Basis.PARENTS: "the direct causes of {x}",
    Basis.OPTIMAL: "the optimal set, which gives a tighter interval than the direct causes",
    Basis.RANDOMISED: "{x} was randomised, so this only narrows the interval",
    Basis.EARLIER: "what came before {x} and bears on the estimate",
    Basis.OWN: "your own set",
}


def adjusted_for(estimand: Estimand) -> tuple[str, ...]:
    return estimand.adjust if isinstance(estimand, BackDoor) else ()


def estimand_name(estimand: Estimand, label: Label = str, most: int = 3) -> str:
    """A few words, as for a plot's legend."""
    match estimand:
        case NoEffect():
            return "No causal path"
        case BackDoor(adjust):
            return f"Adjusted for {listed(map(label, adjust), most) or 'nothing'}"


def basis(estimand: Estimand, query: Query, label: Label) -> str:
    """Which adjustment set is in use, and why."""
    x = label(query.x)
    match estimand:
        case NoEffect():
            return "Nothing was fitted."
        case BackDoor((), Basis.RANDOMISED):
            return f"No adjustment is needed: {x} was randomised."
        case BackDoor((), Basis.EARLIER):
            return f"Nothing is adjusted for: nothing taken to precede {x} moves the estimate."
        case BackDoor((), Basis.PARENTS | Basis.OPTIMAL):
            return "No adjustment is needed: no back-door path is open."
        case BackDoor(_, why):
            return f"{estimand_name(estimand, label, _MOST_NAMED)}: {_BASES[why].format(x=x)}."


def obstruction(obstacle: Obstacle | Flaw, query: Query, label: Label) -> str:
    """A clause that says why an effect is not identified, or why a set is not valid."""

    def named(names: tuple[str, ...]) -> str:
        return listed(map(label, names))

    match obstacle:
        case Confounding(path, measure):
            remedy = f", which measuring {named(measure)} would" if measure else ""
            return f"nothing measured blocks the path {spell_path(path, label)}{remedy}"
        case SelectionBias(selected):
            return f"the rows were selected by {named(selected)}, which distorts this effect"
        case InvisibleArrow(arrow):
            return f"in an ancestral graph, {spell(arrow, label)} may hide a common cause"
        case NotMeasured(names):
            return f"the table lacks {named(names)}, or leaves it out"
        case Forbidden(names):
            return f"{named(names)} may follow from {label(query.x)}"
        case OpenPath(path):
            return f"it leaves the path {spell_path(path, label)} open"
        case OpenEdges(pairs):
            links = listed(" — ".join(map(label, ends)) for ends in pairs)
            return f"that depends on which way {links} points"
