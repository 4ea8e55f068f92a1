"""What setting some variables would do, and what drives an outcome."""

from app.methods.analyses import Analysed
from app.methods.what_if import GraphModel, Scenario
from app.reporting.phrases import analyses, effect
from app.reporting.phrases.cautions import caution_sentence
from app.reporting.phrases.wording import figure, figures, joined, percent, spell
from app.study import Study, Workspace
from core.effects.nuisance import MOST_TRAINING_ROWS
from core.effects.outcome import time_in
from core.errors import counted, listed
from core.graph import Edge
from core.model.what_if import Change, Response

UNKNOWN = "a hidden cause leaves it unknown"
_MOST_DIGITS = 4
_NOTABLE = 0.05
"""A share of the rows, or of the graphs, that is worth a warning."""


def headline(scenario: Scenario, study: Study) -> str:
    table = study.require_table()
    settings = listed(
        f"{table[name].title} to {effect.value_of(table[name], value)}"
        for name, value in scenario.settings.items()
    )
    if not (reached := scenario.reached):
        return f"By the graph, setting {settings} changes nothing else."
    return (
        f"Setting {settings} in every row would change {counted(len(reached), 'other variable')}."
    )


def shift(change: Change) -> str:
    """The difference and its interval, in a few characters."""
    if change.after is None or change.interval is None:
        return "unknown: hidden cause"
    return "{} ({} to {})".format(*_shift_figures(change))


def _shift_figures(change: Change) -> tuple[str, str, str]:
    assert change.after is not None and change.interval is not None
    for digits in range(2, _MOST_DIGITS + 1):
        size, low, high = figures(change.after - change.before, *change.interval, digits=digits)
        if low != high:
            break
    return "+" * (change.after > change.before and size != "0") + size, low, high


def measure(name: str, change: Change, study: Study) -> str:
    column = study.require_table()[name]
    share = "" if change.level is None else f", share of {column.wording(change.level)}"
    return column.title + share


def response_lines(response: Response, study: Study) -> list[str]:
    if response.unknown:
        return [f"{study.label(response.name)}: {UNKNOWN}"]
    return [
        f"{measure(response.name, each, study)}: {shift(each)}, "
        f"from {figure(each.before, 4)} to {figure(each.after or 0, 4)}"
        for each in response.changes
    ]


def node_notes(scenario: Scenario, study: Study) -> dict[str, str]:
    """What to write on each variable that is set or reached."""
    table = study.require_table()

    def note(response: Response) -> str:
        change = response.changes[0]
        if response.unknown:
            return "unknown"
        size = _shift_figures(change)[0]
        return (
            size if change.level is None else f"{table[response.name].wording(change.level)} {size}"
        )

    settings = scenario.settings.items()
    notes = {name: f"set to {effect.value_of(table[name], value)}" for name, value in settings}
    return notes | {each.name: note(each) for each in scenario.reached}


def leaning(edges: tuple[Edge, ...], study: Study) -> str:
    links = listed(spell(edge, study.label) for edge in edges)
    return f"It leans on {links}, which nobody has confirmed." if edges else ""


def grounds(model: GraphModel, scenario: Scenario, study: Study) -> str:
    """What the intervals allow for, and what they don't."""
    if model.workspace is Workspace.BAYESIAN:
        allowed = "The 95% intervals, in brackets, span all the likely graphs."
    elif len(model.fitted.structures) > 1:
        allowed = "The 95% intervals span the ways that links with no direction could point."
    else:
        allowed = "The 95% intervals, in brackets, take the graph to be right."
    edges = (edge for each in scenario.reached for edge in scenario.leans_on[each.name])
    learned = model.workspace is Workspace.DETERMINISTIC and not study.has_own_graph
    faint = "The graph may lack faint links, so settle any effect that matters by itself."
    return joined(allowed, leaning(tuple(dict.fromkeys(edges)), study), faint if learned else "")


def warnings(model: GraphModel, scenario: Scenario, study: Study) -> list[str]:
    found = [caution_sentence(each, study.label) for each in model.fitted.cautions]
    if model.fitted.rows == MOST_TRAINING_ROWS < study.require_table().rows:
        found.append(f"The model is fitted to {model.fitted.rows:,} rows drawn at random.")
    if unit := study.options.design.unit:
        found.append(
            f"Unlike the effect, this does not compare each {study.label(unit)} with itself."
        )
    if study.query and time_in(study.options.outcome):
        outcome = study.label(study.query.y)
        found.append(
            f"Unlike the effect, this takes {outcome} as it is, however long follow-up was."
        )
    known = [each for each in scenario.reached if not each.unknown]
    if beyond := [study.label(each.name) for each in known if each.beyond > _NOTABLE]:
        found.append(
            f"This takes {listed(beyond)} beyond the values that the table has, in some of the "
            "rows. What follows from there is extrapolated."
        )
    found += [
        f"In {percent(each.unidentified)} of the graphs a hidden cause leaves the change in "
        f"{study.label(each.name)} unknown, so its interval is from the rest."
        for each in known
        if each.unidentified > _NOTABLE
    ]
    return found


def contrast(driver: Analysed) -> str:
    study = driver.study
    return effect.change(study.require_table()[driver.query.x], effect.contrast_of(study))


def driver_line(driver: Analysed) -> str:
    finding = driver.finding
    if finding and finding.effect:
        unsettled = "" if finding.settled else ", not settled"
        return f"{contrast(driver)}: {effect.stated(finding.effect)}{unsettled}"
    if finding and finding.range and not finding.summary.refusal:
        low, high = figures(*finding.range)
        return f"{contrast(driver)}: between {low} and {high}, not settled"
    return f"{driver.study.label(driver.query.x)}: {analyses.state(driver)}"


def drivers_headline(drivers: list[Analysed], y: str, study: Study) -> str:
    if not drivers:
        return f"By the graph, nothing in the table causes {study.label(y)}."
    count = f"{counted(len(drivers), 'cause')} of {study.label(y)}"
    if unsettled := sum(not (each.finding and each.finding.settled) for each in drivers):
        return f"The graph shows {count}, with {counted(unsettled, 'effect')} not settled yet."
    return f"Of {count}, {study.label(drivers[0].query.x)} has the largest estimated effect."
