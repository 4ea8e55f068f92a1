"""The Bayesian workspace, as functions of the study. Compiled code is loaded on first use."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from agfn.posterior.results import EffectDistribution, Question, Strategy
from agfn.sampling.draws import Draws
from agfn.sampling.plan import Plan
from agfn.score.evidence import MOST_VARIABLES, around, gather
from agfn.target import Target
from app.study import Settings, Study
from core.effects import EffectOptions
from core.effects.options import Contrast, contrast_for
from core.graph import Graph, Pair
from core.identification import Query
from core.knowledge.answers import DEFAULT_CONFIDENCE, Answer
from core.knowledge.orientation import orient
from core.progress import Progress, silent
from core.tables import Kind

WIDE_TABLE_VARIABLES = 30
OVERRULED = 0.1
"""An answer is pointed out if, even once given, it is less likely than this."""
RELATION_SIGNS = ("none", "->", "<-", "<->")


@dataclass(frozen=True, eq=False)
class Posterior:
    """What is believed, given the data and the answers, and what to ask next."""

    answers: tuple[Answer, ...]
    query: Query | None
    settings: Settings
    options: EffectOptions
    nodes: tuple[str, ...]
    probabilities: np.ndarray
    """[a, b, relation]"""
    summary: Graph
    likeliest: list[tuple[float, Graph]]
    strategy: Strategy
    questions: list[Question]
    ess: float
    disagreement: float
    converged: bool
    stale: bool
    credences: dict[Answer, float]
    notes: tuple[str, ...]
    effect: EffectDistribution | None
    """None without a query, or with one that the Bayesian method can't take."""

    @property
    def doubted(self) -> list[Answer]:
        """The answers that the belief overrules."""
        return [answer for answer, chance in self.credences.items() if chance < OVERRULED]

    def is_for(self, study: Study) -> bool:
        inputs = study.answers, study.query, study.settings, study.options
        return (self.answers, self.query, self.settings, self.options) == inputs

    def chances(self, a: str, b: str) -> np.ndarray:
        return self.probabilities[self.nodes.index(a), self.nodes.index(b)]

    def pairs(self) -> Iterator[tuple[Pair, list[float]]]:
        for a, b in combinations(range(len(self.nodes)), 2):
            yield (self.nodes[a], self.nodes[b]), self.probabilities[a, b].tolist()


def target(study: Study) -> Target:
    _require_compatible(study)
    table, count = study.require_table(), study.settings.around
    randomised = study.constraints.randomised
    if study.draws and study.draws_are_current:
        evidence = study.draws.target.evidence
    elif study.query and (count or len(table.used) > MOST_VARIABLES):
        names = around(table, study.query, count or WIDE_TABLE_VARIABLES)
        evidence = gather(table, names, study.query, randomised)
        note = (
            f"The Bayesian method takes the {len(evidence.nodes)} variables nearest to the query."
        )
        evidence = replace(evidence, notes=(*evidence.notes, note))
    else:
        evidence = gather(table, (), study.query or (), randomised)
    return Target.of(evidence, study.certainties, study.answers, study.settings.temperature)


def train(study: Study, plan: Plan, progress: Progress = silent) -> Iterator[Draws]:
    """Ever better samplers for the study as it stands, resuming its own if that is current."""
    progress("Preparing the sampler (the first run compiles it)", 0)
    from agfn.posterior.belief import replaces
    from agfn.sampling import training

    earlier = study.draws if study.draws_are_current else None
    before = earlier.seconds if earlier else 0
    samplers = training.train(target(study), replace(plan, seed=study.settings.seed), earlier)
    for sampler in samplers:
        stage = f"Sampling graphs: two runs differ by {sampler.disagreement:.2f}"
        progress(stage, min(1, (sampler.seconds - before) / plan.seconds))
        if earlier is None or plan.recipe.alone or replaces(sampler, earlier, study.answers):
            earlier = None
            yield sampler


def with_belief(
    study: Study, plan: Plan, progress: Progress = silent, *, resume: bool = False
) -> Study:
    """The study with a sampler that serves its answers, trained only if need be or if asked."""
    from agfn.posterior.belief import Belief

    if (
        resume
        or not (study.draws and study.draws_are_current)
        or Belief(study.draws, study.answers).stale
    ):
        for sampler in train(study, plan, progress):
            study = study.deriving(draws=sampler, trained_on=study.sampler_inputs)
    return study


def posterior(
    study: Study, confidence: float = DEFAULT_CONFIDENCE, progress: Progress = silent
) -> Posterior:
    from agfn.posterior.belief import Belief
    from agfn.posterior.effects import effect_distribution
    from agfn.posterior.questions import rank_questions

    _require_compatible(study)
    belief = Belief(study.require_draws(), study.answers)
    query = study.query if study.query and set(study.query) <= set(belief.nodes) else None
    effect = effect_distribution(belief, query, step(study, query)) if query else None
    strategy = study.settings.strategy or Strategy.QUERY_AIMED
    if strategy is Strategy.QUERY_AIMED and not query:
        strategy = Strategy.INFORMATION_GAIN
    return Posterior(
        study.answers,
        study.query,
        study.settings,
        study.options,
        belief.nodes,
        belief.probabilities,
        belief.summary(),
        belief.likeliest(20),
        strategy,
        rank_questions(belief, strategy, query, confidence, study.settings.seed),
        belief.ess,
        belief.disagreement,
        belief.converged,
        belief.stale,
        belief.credences(),
        belief.draws.target.evidence.notes,
        effect,
    )


def samples(study: Study, most: int = 10_000) -> list[tuple[float, Graph]]:
    from agfn.posterior.belief import Belief

    return Belief(study.require_draws(), study.answers).likeliest(most)


def contrast(study: Study, query: Query) -> Contrast:
    """The same one as in the deterministic workspace."""
    return contrast_for(study.require_table(), query.x, study.options)


def step(study: Study, query: Query) -> float:
    """The contrast in the units of the linear model, where a binary variable is 0/1."""
    low, high = contrast(study, query)
    return (
        float(np.sign(high - low))
        if study.require_table()[query.x].kind is Kind.BINARY
        else high - low
    )


def _require_compatible(study: Study) -> None:
    """Fallible answers may disagree. Those given as certain may not."""
    if certain := [answer for answer in study.answers if answer.confidence == 1]:
        orient(Graph(study.variables), study.knowledge, certain)
