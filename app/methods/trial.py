"""Both methods against a known truth, answered by a simulated expert over many runs."""

from dataclasses import dataclass, replace
from itertools import combinations, islice

import numpy as np

from agfn.sampling.plan import Plan
from app.methods import bayesian, deterministic
from app.study import Study, Workspace
from core.effects import Estimator, Scale
from core.effects.effect import Z_95
from core.effects.estimate import estimate
from core.errors import InputError, require_names
from core.formats import Document
from core.formats.matching import match_nodes
from core.graph import Diagram, Graph, Mark, pair
from core.graph.equivalence import extend, require_consistent
from core.graph.projection import ancestral_graph, project
from core.identification import identify
from core.identification.estimand import BackDoor, Estimand
from core.interview.interview import Interview
from core.interview.quick_regression import QuickRegression
from core.knowledge.answers import DEFAULT_CONFIDENCE, Relation, relation_in
from core.progress import Progress, silent
from core.simulation import SimulatedExpert

MEASURES = ("wrong pairs", "effect error")


@dataclass(frozen=True)
class Terms:
    accuracy: float = DEFAULT_CONFIDENCE
    runs: int = 20
    questions: int = 10
    seconds: float = 30
    """For training the sampler, once."""


@dataclass(frozen=True, eq=False)
class Trial:
    terms: Terms
    true_effect: float
    """Of the true graph, fitted to the table."""
    errors: np.ndarray
    """[run, workspace, questions asked, measure]"""

    def summary(self) -> np.ndarray:
        """[the mean, or an end of its 95% interval; workspace; questions asked; measure]"""
        mean = self.errors.mean(axis=0)
        margin = Z_95 * self.errors.std(axis=0) / np.sqrt(max(1, len(self.errors) - 1))
        return np.array([mean, (mean - margin).clip(min=0), mean + margin])

    def rows(self) -> list[list[object]]:
        header = [f"{measure}{end}" for measure in MEASURES for end in ("", ", low", ", high")]
        summary = self.summary()
        return [
            ["method", "questions", *header],
            *(
                [workspace.value, asked, *summary[:, k, asked].T.ravel().tolist()]
                for k, workspace in enumerate(Workspace)
                for asked in range(summary.shape[2])
            ),
        ]


def run_trial(study: Study, truth: Graph, terms: Terms, progress: Progress = silent) -> Trial:
    from joblib import Parallel, delayed

    from agfn.posterior.effects import graph_effects
    from agfn.posterior.simulation import following, simulate_interview, wrong_pairs

    table, query = study.require_table(), study.require_query()
    require_consistent(truth)
    if lines := truth.marked(Mark.UNDIRECTED):
        raise InputError(
            f"The true graph must say which way each edge points, and it has {lines[0]}."
        )
    truth = Document(truth).renamed(match_nodes(truth.nodes, table.names)).graph
    require_names(query, truth.nodes, "the true graph")
    study = replace(study, log=()).leaving_out(
        c.name for c in table.used if c.name not in truth.index
    )
    difference = replace(study.options.outcome, scale=Scale.DIFFERENCE)
    study = study.with_options(replace(study.options, outcome=difference))
    study = deterministic.with_graph(study, progress)
    study = bayesian.with_belief(study, Plan(terms.seconds), progress)
    first, subject = (
        bayesian.belief(study),
        bayesian.subject(study, deterministic.quick_regression(study)),
    )
    require_names(first.nodes, study.require_start().graph.nodes, "the study's graph")
    if subject is None:
        raise InputError(f"The table allows no comparison of {query.y} across {query.x}.")
    regression, shown = subject.regression, ancestral_graph(truth, first.nodes)
    measured = [column.name for column in study.require_table().used]
    # The study's graph may name a hidden cause, and then its links can be asked about.
    named = [name for name in study.variables if name in truth.index]
    true_effect = _quick_effect(study, regression, _true_estimand(study, truth, measured))

    def bayesian_effect(estimates: np.ndarray) -> float:
        known = estimates[~np.isnan(estimates)]
        return float(known.mean()) if len(known) else 0.0

    def one_run(rng: np.random.Generator) -> np.ndarray:
        expert = SimulatedExpert.knowing(truth, measured, terms.accuracy, rng)
        naming = SimulatedExpert.knowing(truth, named, terms.accuracy, rng)
        states = deterministic.simulate(study, naming, regression, to_whole_graph=True)
        ask = following(study.settings.strategy, subject, expert)
        results = (
            (
                (_wrong_pairs(now.state.graph, shown), _mean_effect(study, regression, now))
                for now in (found.interview for _, found in states)
            ),
            (
                (wrong_pairs(now, shown), bayesian_effect(graph_effects(now, subject).estimates))
                for now in simulate_interview(first, expert, ask)
            ),
        )
        errors = []
        for result in results:
            course = [
                (wrong, abs(effect - true_effect))
                for wrong, effect in islice(result, terms.questions + 1)
            ]
            # A method that has run out of questions stays where it is.
            errors.append(course + course[-1:] * (terms.questions + 1 - len(course)))
        return np.array(errors)

    rngs = np.random.default_rng(study.settings.seed).spawn(terms.runs)
    runs = []
    for errors in Parallel(-1, prefer="threads", return_as="generator")(
        map(delayed(one_run), rngs)
    ):
        runs.append(errors)
        progress("Interviewing a simulated expert", len(runs) / terms.runs)
    return Trial(terms, true_effect, np.array(runs))


def _wrong_pairs(graph: Graph, truth: Graph) -> float:
    """An undirected edge is half right where the truth has an arrow."""
    lines = {edge.pair for edge in graph.marked(Mark.UNDIRECTED)}
    if len(graph.nodes) > len(truth.nodes):
        graph = ancestral_graph(extend(graph)[0], truth.nodes)
    wrong = 0.0
    for a, b in combinations(truth.nodes, 2):
        true = relation_in(truth, a, b)
        if pair(a, b) in lines:
            wrong += 0.5 if true in (Relation.FORWARD, Relation.BACKWARD) else 1
        else:
            wrong += relation_in(graph, a, b) is not true
    return wrong


def _true_estimand(study: Study, truth: Graph, measured: list[str]) -> Estimand:
    projected = project(truth, set(truth.nodes) - set(measured))
    if not (found := identify(Diagram(projected), study.require_query()).estimands):
        raise InputError("The true graph does not identify the effect, so its size is not known.")
    return found[0]


def _mean_effect(study: Study, regression: QuickRegression, now: Interview) -> float:
    """Over the estimands that remain."""
    estimands = filter(
        None, [now.estimand] if now.estimand else (e.estimand for e in now.estimands)
    )
    return float(np.mean([_quick_effect(study, regression, each) for each in estimands] or 0))


def _quick_effect(study: Study, regression: QuickRegression, estimand: Estimand) -> float:
    """Both methods and the truth are fitted alike, so that they differ only in their graphs."""
    if isinstance(estimand, BackDoor) and (fit := regression.adjusting(estimand.adjust).fit):
        return fit.estimate
    options = replace(study.options, estimator=Estimator.LINEAR)
    return estimate(study.require_table(), study.require_query(), estimand, options).estimate
