"""How an effect is identified, and what stands in the way where it is not."""

from collections import defaultdict
from dataclasses import replace

from app.methods import deterministic
from app.reporting.phrases.wording import Label, spell, spell_path
from app.study import Study
from app.study.routes import Route
from core.effects import EffectOptions
from core.errors import counted, listed
from core.graph import Role
from core.identification import Query
from core.identification.estimand import (
    BackDoor,
    Estimand,
    FrontDoor,
    Instrument,
    NoEffect,
    Rationale,
)
from core.identification.obstacles import (
    Confounding,
    Flaw,
    Forbidden,
    InvisibleArrow,
    NoFrontDoor,
    NotMeasured,
    Obstacle,
    OpenEdges,
    OpenPath,
    SelectionBias,
    Unrelated,
)
from core.identification.routes import Routes
from core.interview.assumptions import ChoiceIsValid, Negligible
from core.interview.finding import Finding
from core.interview.interview import Interview
from core.interview.route import chosen_route
from core.interview.timing import Timing

_MOST_IN_A_LEGEND, _MOST_NAMED, _MOST_LISTED = 3, 12, 200
_BASES = {
    Rationale.PARENTS: "the direct causes of {x}",
    Rationale.OPTIMAL: "the optimal set, which removes the bias with the tightest interval",
    Rationale.RANDOMISED: "{x} was randomised, so this only narrows the interval",
    Rationale.EARLIER: "what came before {x}",
    Rationale.OWN: "your own set",
}


def estimand_name(estimand: Estimand, label: Label = str, most: int = 3) -> str:
    """A few words, as for a plot's legend."""
    match estimand:
        case NoEffect():
            return "No effect, by the graph"
        case BackDoor(adjust):
            return f"Adjusted for {listed(map(label, adjust), most) or 'nothing'}"
        case Instrument(node, given):
            return f"By the instrument {label(node)}{_given(given, label, most)}"
        case FrontDoor(mediators, given):
            way = listed(map(label, mediators), most)
            return f"By the front door through {way}{_given(given, label, most)}"


def _given(names: tuple[str, ...], label: Label, most: int) -> str:
    return f" (given {listed(map(label, names), most)})" if names else ""


def route_lines(routes: Routes, label: Label) -> list[tuple[str, str, Route]]:
    """For each route, its kind and its variables."""

    def named(names: tuple[str, ...], given: tuple[str, ...] = ()) -> str:
        text = listed(map(label, names), _MOST_LISTED) or "no adjustment"
        return text + _given(given, label, _MOST_LISTED)

    kinds = {} if routes.optimal is None else {routes.optimal: "Optimal set"}
    for names in routes.minimal:
        kinds[names] = "Optimal and minimal set" if names in kinds else "Minimal set"
    return [
        *((kind, named(names), BackDoor(names)) for names, kind in kinds.items()),
        *(("Front door", named(door.mediators, door.given), door) for door in routes.front_doors),
        *(("Instrument", named((each.node,), each.given), each) for each in routes.instruments),
    ]


def verdict_on_route(options: EffectOptions, interview: Interview, label: Label) -> str:
    """On the one that the analyst chose."""
    query, verdict = interview.query, interview.verdict
    assert query is not None and verdict is not None
    route = chosen_route(options) or BackDoor()
    if interview.estimand and type(interview.estimand) is type(route):
        route = route.with_covariates(interview.estimand.covariates)
    match route:
        case Instrument(node, given):
            subject = f"Using {label(node)} as an instrument{_given(given, label, _MOST_NAMED)}"
        case FrontDoor(mediators, given):
            way = listed(map(label, mediators))
            subject = f"The front door through {way}{_given(given, label, _MOST_NAMED)}"
        case BackDoor(adjust):
            subject = f"Adjusting for {listed(map(label, adjust)) or 'nothing'}"
    refused = interview.assumptions.first(ChoiceIsValid)
    if problem := refused.flaw if refused else verdict.obstacle:
        return f"{subject} is not valid: {obstruction(problem, query, label)}."
    if verdict.zero:
        return f"{subject} is not needed: by the graph, the effect is zero."
    if not interview.estimand:
        return f"{subject} can't be judged until more links have a direction."
    return f"{subject} is valid, as far as the graph can tell."


def condition(estimand: Estimand, query: Query, label: Label) -> str:
    """What no table can confirm."""
    x, y = map(label, query)
    match estimand:
        case Instrument(node, given):
            apart = ", apart from what is adjusted for," if given else ""
            return (
                f"This holds if{apart} {label(node)} reaches {y} only through {x}, and shares "
                f"no hidden cause with {y}."
            )
        case FrontDoor(mediators):
            return (
                f"This holds if {x} acts only through {listed(map(label, mediators))}, on which no "
                "hidden cause acts directly."
            )
        case BackDoor(_, Rationale.RANDOMISED):
            return f"This holds if {x} was truly set by chance."
        case BackDoor() | NoEffect():
            return f"This holds if nothing unmeasured drives both {x} and {y}."


def rival_name(estimand: Estimand, first: Estimand, label: Label) -> str:
    """Two long sets that differ in one variable are told apart by that variable."""
    if isinstance(estimand, BackDoor) and isinstance(first, BackDoor) and len(first.adjust) > 1:
        differing = set(estimand.adjust) ^ set(first.adjust)
        if len(differing) == 1:
            name = differing.pop()
            return f"The same, {'with' if name in estimand.adjust else 'without'} {label(name)}"
    if isinstance(estimand, Instrument | FrontDoor) and estimand.given:
        route = estimand_name(replace(estimand, given=()), label)
        return f"{route}, given {counted(len(estimand.given), 'other')}"
    if isinstance(estimand, BackDoor) and len(estimand.adjust) > _MOST_IN_A_LEGEND:
        return f"Adjusted for {len(estimand.adjust)} variables"
    return estimand_name(estimand, label)


def basis(estimand: Estimand, query: Query, label: Label) -> str:
    """Which route is in use, and why."""
    x = label(query.x)
    match estimand:
        case NoEffect():
            return "Nothing was fitted."
        case BackDoor((), Rationale.RANDOMISED):
            return f"No adjustment is needed: {x} was randomised."
        case BackDoor((), Rationale.EARLIER):
            return f"Nothing is adjusted for: nothing is taken to have come before {x}."
        case BackDoor((), Rationale.PARENTS | Rationale.OPTIMAL):
            return "No adjustment is needed: in the graph, nothing biases the comparison."
        case BackDoor(_, why):
            return f"{estimand_name(estimand, label, _MOST_NAMED)}: {_BASES[why].format(x=x)}."
        case Instrument(_, given) | FrontDoor(_, given):
            name = estimand_name(estimand, label, _MOST_NAMED)
            bare = "" if given else ", adjusted for nothing"
            return f"{name}{bare}."


def not_adjusted_for(estimand: Estimand, finding: Finding, study: Study) -> list[str]:
    """The other variables, by the reason. On a graph that is trusted, the graph is the reason."""
    interview, options, query = finding.interview, study.options, study.require_query()
    if interview.trusted or estimand == NoEffect():
        return []
    x, own = study.label(query.x), options.adjust is not None
    certified = (each.premise for each in finding.assumptions if not each.unmet)
    minor = {name for each in certified if isinstance(each, Negligible) for name in each.names}
    instrumented = isinstance(estimand, Instrument)
    after_instrument = deterministic.timing(study, estimand.uses[0]) if instrumented else {}

    def why(name: str) -> str:
        when = interview.timing.get(name)
        if when is Timing.LATER:
            return f"said to follow {x}"
        if own:
            return "left out of your own set"
        if isinstance(estimand, BackDoor) and estimand.rationale is Rationale.RANDOMISED:
            return f"not needed, since {x} was randomised"
        if after_instrument.get(name) is Timing.LATER:
            return "said to follow the instrument"
        if when is None:
            slight = ", and they hardly move the estimate" if name in minor else ""
            return f"not sorted into before or after {x}{slight}"
        return "tried as an instrument too" if instrumented else "adjusting for them would add bias"

    spoken_for = {*query, *estimand.uses, *options.reserved}
    groups = defaultdict(list)
    for name in study.variables:
        if name not in spoken_for and study.roles.get(name) is not Role.UNMEASURED:
            groups[why(name)].append(study.label(name))
    return [
        f"Not adjusted for {listed(names, _MOST_LISTED)}: {reason}."
        for reason, names in groups.items()
    ]


def late_covariates(estimand: Estimand, interview: Interview, label: Label) -> str:
    """Of those that the analyst chose against the expert's word."""
    assert interview.query is not None
    later = [name for name in estimand.covariates if interview.timing.get(name) is Timing.LATER]
    if not later:
        return ""
    return (
        f"It is adjusted for {listed(map(label, later), _MOST_NAMED)}, said to have come after "
        f"{label(interview.query.x)}. That can bias the estimate."
    )


def obstruction(obstacle: Obstacle | Flaw, query: Query, label: Label) -> str:
    """A clause that says why an effect is not identified, or why a set is not valid."""

    def named(names: tuple[str, ...]) -> str:
        return listed(map(label, names))

    match obstacle:
        case Confounding(path, measure):
            cause = named(measure) or "the hidden common cause on it"
            return (
                f"nothing measured can remove the bias along {spell_path(path, label)}. "
                f"That would take measuring {cause}"
            )
        case SelectionBias(selected):
            return f"the rows were selected by {named(selected)}, which distorts this effect"
        case InvisibleArrow(arrow):
            return f"in this kind of graph, {spell(arrow, label)} may hide a common cause"
        case NotMeasured(names):
            return f"the table lacks {named(names)}, or leaves it out"
        case Forbidden(names):
            return f"{named(names)} may follow from {label(query.x)}"
        case OpenPath(path):
            return f"it leaves the bias along {spell_path(path, label)}"
        case Unrelated(node):
            return f"in the graph, {label(node)} has no bearing on {label(query.x)}"
        case NoFrontDoor(mediators):
            return (
                f"in the graph, the effect can go round {named(mediators)}, or something else "
                "distorts a step of the way"
            )
        case OpenEdges(pairs):
            links = listed(" — ".join(map(label, ends)) for ends in pairs)
            return f"that depends on which way {links} points"
