"""What drives an outcome: the total effect of each of its causes, as the interview gives it."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

from app.methods import deterministic
from app.methods.analyses import Analysed, analysed
from app.study import Study
from core.effects import EffectOptions, Scale
from core.effects.options import parse_value
from core.effects.outcome import outcome_for, require_measurable, with_event
from core.errors import InputError, require_names
from core.identification import Query
from core.interview.finding import Finding, request_for
from core.interview.fits import fit
from core.progress import Progress, silent


def causes(study: Study, y: str) -> list[str]:
    """The measured variables that lead to Y, or would if an open link pointed that way."""
    drawn = deterministic.diagram(study, deterministic.resolve(study))
    graph = drawn.causal_graph
    require_names([y], graph.nodes, "the graph")
    if not drawn.measured & graph.bits([y]):
        raise InputError(f"The table lacks {y}, or leaves it out.")
    found = graph.names(graph.possible_ancestors(graph.bits([y])) & drawn.measured)
    return [name for name in found if name != y]


def shared_options(study: Study, y: str, event: str | None = None) -> EffectOptions:
    """How Y is measured and how the rows were sampled, as in an analysis of it, if there is one."""
    own = next((each.options for each in study.analyses if each.query.y == y), None)
    outcome = own.outcome if own else EffectOptions().outcome
    if event is not None:
        outcome = with_event(outcome, parse_value(study.require_table()[y], event))
    return EffectOptions(outcome=outcome, design=(own or study.options).design)


def asking(study: Study, query: Query, shared: EffectOptions) -> Study:
    """The study turned to one driver's analysis. Its other options, if it has any, stay."""
    study = study.asking(query)
    return study.with_options(replace(study.options, outcome=shared.outcome, design=shared.design))


def drivers(
    study: Study,
    y: str,
    shared: EffectOptions,
    progress: Progress = silent,
    analyse: Callable[[Study, Query], Analysed] = analysed,
) -> list[Analysed]:
    """The strongest first. Those without an estimate come last."""
    names = [name for name in causes(study, y) if name not in shared.reserved]
    column, found = study.require_table()[y], list[Analysed]()
    require_measurable(column, outcome_for(column, shared.outcome))
    for query in (Query(name, y) for name in names):
        progress(f"Fitting each cause: {query.x}", len(found) / len(names))
        found.append(analyse(asking(study, query, shared), query))
    return sorted(found, key=_weakness)


def refining(study: Study, y: str, progress: Progress = silent) -> Iterator[list[Analysed]]:
    """By each cause's first fit, which takes a fraction of the time, and then by its last."""
    for analyse in _first_fit, analysed:
        yield drivers(study, y, shared_options(study, y), progress, analyse)


def _first_fit(study: Study, query: Query) -> Analysed:
    try:
        interview = deterministic.interview(study, deterministic.BRIEF_SECONDS)
        fits = next(fit(study.require_table(), request_for(interview, study.options)))
    except InputError as error:
        return Analysed(query, study, obstacle=str(error))
    return Analysed(query, study, Finding(interview, study.options, fits))


def _weakness(driver: Analysed) -> float:
    if not (effect := driver.finding and driver.finding.effect):
        return math.inf
    ratio = effect.outcome.scale is not Scale.DIFFERENCE
    return -abs(math.log(effect.estimate) if ratio else effect.estimate)
