"""The Bayesian effect: the estimands of the belief's graphs, each weighted by its share."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import compress

import numpy as np

from agfn.posterior.results import ADJUSTED, CONFOUNDED, NO_EFFECT, RESTS_ON, GraphEffects
from agfn.rows import distinct
from app.study import Study
from core.effects import Scale
from core.graph import Diagram
from core.identification import identify
from core.identification.estimand import BackDoor, NoEffect, Rationale
from core.interview.assumptions import Assumption, Assumptions
from core.interview.finding import to_audit
from core.interview.fits import Fits, Request, fit_whole
from core.interview.order import (
    adjusted_by_order,
    cause_first,
    left_out_assumptions,
    order_assumptions,
    setting_aside,
)
from core.interview.quick_regression import QuickFit, QuickRegression
from core.interview.slips import doubted_confounders, doubts
from core.interview.stakes import Stakes, weigh
from core.interview.summary import Summary, WeightedEstimand, worth_fitting
from core.knowledge.answers import unknown_pairs
from core.knowledge.timeline import ever_said
from core.progress import Progress, silent
from core.tables.codes import WhichCode, require_plain

_MOST_ROUTES = 4
"""Round a hidden cause. Each takes a fit of its own."""


def assumptions(
    study: Study, by_graph: GraphEffects, regression: QuickRegression, raised: Iterable[Assumption]
) -> list[Assumption]:
    """Those on order, beside the ones that the ranking has `raised`.

    The graphs are no surer of a variable's timing than their model is right, so the estimate must
    not hang on one that nobody has placed.
    """
    query, unknown = by_graph.query, unknown_pairs(study.answers)
    history = ever_said(study.log, study.variables)
    assumed = [*doubted_confounders(query.x, study.answers, history)]
    if np.mean(by_graph.verdicts == CONFOUNDED) > 1 - RESTS_ON:
        return setting_aside(assumed, unknown)
    timing = {name: by_graph.timing[name] for name in by_graph.variables if name in by_graph.timing}
    estimand = adjusted_by_order(BackDoor(), timing, query)
    stakes = Stakes({}, ())
    adjusts = np.mean(by_graph.verdicts == ADJUSTED) > RESTS_ON
    if adjusts and query.x not in study.constraints.randomised:
        unsorted = [name for name in by_graph.variables if name not in timing]
        stakes = weigh(regression, estimand.covariates, unsorted, unsorted)
    said, found = by_graph.timing, regression.associations
    assumed += doubts(query, said, history, stakes, found.fixing)
    assumed.append(cause_first(query, said))
    assumed += order_assumptions(estimand, query.x, timing, stakes)
    assumed += left_out_assumptions(query.x, said, found) if stakes.fit else ()
    asked = Assumptions(raised).questions
    return setting_aside((each for each in assumed if each.question not in asked), unknown)


def rough(study: Study, by_graph: GraphEffects) -> Summary | None:
    """By the quick regression, which knows only differences and adjustment sets."""
    if study.options.outcome.scale is not Scale.DIFFERENCE or by_graph.confounded:
        return None
    adjusted = compress(by_graph.variables, by_graph.adjusted.any(axis=0))
    try:
        require_plain(study.require_table(), by_graph.query, list(adjusted))
    except WhichCode:  # The fits will say why.
        return None
    return Summary.of(weighted(by_graph), None, Scale.DIFFERENCE)


def fitted(
    study: Study,
    by_graph: GraphEffects,
    assumptions: Assumptions,
    known: Fits | None = None,
    progress: Progress = silent,
) -> Iterator[Summary]:
    """Ever steadier summaries. `known` are earlier fits to the same table, query and options."""
    estimands, options = weighted(by_graph), replace(study.options, by=None, through=())
    request = Request(by_graph.query, options, worth_fitting(estimands), to_audit(assumptions))
    for fits in fit_whole(study.require_table(), request, known, progress):
        yield Summary.of(estimands, fits, options.outcome.scale)


def weighted(by_graph: GraphEffects) -> list[WeightedEstimand]:
    """The weights are counts of graphs."""
    verdicts = by_graph.verdicts
    graphs = np.flatnonzero(verdicts == ADJUSTED)
    found = [WeightedEstimand(NoEffect(), int((verdicts == NO_EFFECT).sum()))]
    found += _round_hidden_causes(by_graph, int((verdicts == CONFOUNDED).sum()))
    if len(graphs):
        first, which = distinct(np.c_[np.ones(len(graphs), bool), by_graph.adjusted[graphs]])
        fits = np.c_[by_graph.estimates, by_graph.errors][graphs[first]].tolist()
        sets, counts = by_graph.adjusted[graphs[first]].tolist(), np.bincount(which).tolist()
        for adjust, (estimate, error), count in zip(sets, fits, counts, strict=True):
            estimand = BackDoor(tuple(compress(by_graph.variables, adjust)), Rationale.EARLIER)
            if error > 0:
                found.append(WeightedEstimand(estimand, count, QuickFit(estimate, error)))
            else:  # It leaves nothing to compare. If most graphs say so, the estimator explains it.
                found.append(WeightedEstimand(estimand if 2 * count > len(graphs) else None, count))
    return [each for each in found if each.weight]


def _round_hidden_causes(by_graph: GraphEffects, graphs: int) -> list[WeightedEstimand]:
    """For the graphs that no set works in, their likeliest front doors and instruments."""
    routes = (identify(Diagram(graph), by_graph.query).estimands for graph in by_graph.confounded)
    counts = Counter(each[0] for each in routes if each).most_common(_MOST_ROUTES)
    found = [WeightedEstimand(e, graphs * count / len(by_graph.confounded)) for e, count in counts]
    return [*found, WeightedEstimand(None, max(0, graphs - sum(each.weight for each in found)))]
