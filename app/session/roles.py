"""What can be said of one variable's part in the analysis, for a front to offer."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from app.methods.deterministic import testimony
from app.study import Study
from app.study.drawing import with_role
from core.graph import Role
from core.interview.timing import Timing

_MARKS = {Role.UNMEASURED: "This is unmeasured", Role.SELECTED: "The rows were selected by this"}


def edits_of_role(study: Study, name: str) -> dict[str, Callable[[Study], Study]]:
    """By the words that offer them."""
    edits: dict[str, Callable[[Study], Study]] = {}
    role = study.roles.get(name, Role.MEASURED)
    if study.start is None or name in (study.query or ()):
        return edits
    if name in _own_set(study):
        edits["Don't adjust for this"] = partial(_toggling, name)
    elif study.query and role not in _MARKS:
        edits["Adjust for this"] = partial(_toggling, name)
    if may_be_instrument(study, name):
        edits["Use this as the instrument"] = partial(with_instrument, name)
    for mark, text in _MARKS.items():
        if mark is not role:
            edits[text] = partial(with_role, name=name, role=mark)
    if study.given and study.given.roles.get(name) in _MARKS:
        edits[f"Take off the mark “{role}”"] = partial(with_role, name=name, role=Role.MEASURED)
    return edits


def may_be_instrument(study: Study, name: str) -> bool:
    taken = (*(study.query or ()), study.options.instrument)
    return study.query is not None and name not in taken and study.roles.get(name) not in _MARKS


def _own_set(study: Study) -> tuple[str, ...]:
    """The analyst's, which is the covariates of any instrument that they chose."""
    options = study.options
    if options.adjust is not None or study.has_own_graph or not options.chooses_route:
        return options.adjust or ()
    timing = testimony(study).covariate_timing(options.instrument)
    return tuple(n for n in timing if timing[n] is Timing.EARLIER and n not in options.mediators)


def _toggling(name: str, study: Study) -> Study:
    own = _own_set(study)
    names = tuple(each for each in own if each != name) if name in own else (*own, name)
    return study.with_options(replace(study.options, adjust=names))


def with_instrument(name: str | None, study: Study) -> Study:
    return study.with_options(replace(study.options.without_route(), instrument=name))
