"""Both methods against a known truth, answered by a simulated expert over many runs."""

from dataclasses import dataclass, replace
from itertools import combinations, islice

import numpy as np

from agfn.sampling.plan import Plan
from app.methods import bayesian, deterministic
from app.study import Study, Workspace
from core.effects import EffectOptions, Estimator
from core.effects.estimate import estimate
from core.errors import InputError, require_names
from core.formats import Document
from core.formats.matching import match_nodes
from core.graph import Graph, Mark
from core.graph.equivalence import require_consistent
from core.graph.projection import ancestral_graph
from core.interview.interview import Interview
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
        margin = 1.96 * self.errors.std(axis=0) / np.sqrt(max(1, len(self.errors) - 1))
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

    from agfn.posterior.belief import Belief
    from agfn.posterior.effects import fit_slopes, slopes
    from agfn.posterior.simulation import following, simulate_interview, wrong_pairs
    from agfn.space import pack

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
    study = deterministic.with_graph(study, progress)
    study = bayesian.with_belief(study, Plan(terms.seconds), progress)
    first = Belief(study.require_draws(), ())
    require_names(first.nodes, study.require_start().graph.nodes, "the study's graph")
    evidence, step = first.draws.target.evidence, bayesian.step(study, query)
    shown = ancestral_graph(truth, evidence.nodes)
    true_effect = step * float(fit_slopes(pack(shown)[None], evidence, query)[0][0])
    seen_by_all = ancestral_graph(truth, (name for name in study.variables if name in truth.index))

    regression = deterministic.screening(study)

    def one_run(rng: np.random.Generator) -> np.ndarray:
        states = deterministic.simulate(
            study,
            SimulatedExpert(seen_by_all, terms.accuracy, rng),
            regression,
            to_whole_graph=True,
        )
        expert = SimulatedExpert(shown, terms.accuracy, rng)
        beliefs = simulate_interview(
            first, expert, following(study.settings.strategy, query, expert)
        )
        results = (
            ((_wrong_pairs(now.state.graph, shown), _mean_effect(study, now)) for _, now in states),
            (
                (wrong_pairs(b, shown), step * b.weights @ slopes(b.draws, query)[0])
                for b in beliefs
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
    lines = {frozenset(edge.pair) for edge in graph.marked(Mark.UNDIRECTED)}
    wrong = 0.0
    for a, b in combinations(truth.nodes, 2):
        true = relation_in(truth, a, b)
        if {a, b} in lines:
            wrong += 0.5 if true in (Relation.FORWARD, Relation.BACKWARD) else 1
        else:
            wrong += relation_in(graph, a, b) is not true
    return wrong


def _mean_effect(study: Study, now: Interview) -> float:
    """Over the readings that remain. It is linear, like the truth that it is set against."""
    table, query = study.require_table(), study.require_query()
    options = EffectOptions(study.options.contrast, estimator=Estimator.LINEAR)
    estimands = now.estimands[:1] if now.estimable else now.estimands
    effects = [estimate(table, query, estimand, options).estimate for estimand in estimands]
    return float(np.mean(effects or 0))
