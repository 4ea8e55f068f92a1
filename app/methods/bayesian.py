"""The Bayesian workspace, as functions of the study. Compiled code is loaded on first use."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from agfn.posterior.results import EffectDistribution, Question, Strategy
from agfn.sampling.draws import Draws
from agfn.sampling.plan import Plan
from agfn.score.evidence import MOST_VARIABLES, around, gather, usable
from agfn.target import Target
from app.study import Settings, Study
from core.effects import default_contrast
from core.effects.options import Contrast
from core.graph import Graph, Pair
from core.identification import Query
from core.interview.analysis import change, figure, outcome
from core.knowledge.answers import DEFAULT_CONFIDENCE, Answer
from core.knowledge.log import standing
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
    doubted: dict[Answer, str]
    """The answers that the belief overrules, each with a sentence that says so."""
    notes: tuple[str, ...]
    effect: EffectDistribution | None
    sentence: str
    """The effect in words, or why there is none."""

    @property
    def caveat(self) -> str:
        if self.effect is None:
            return ""
        return (
            f"This takes each arrow as unconfounded, and {percent(self.effect.identified)} of the "
            "belief identifies the effect without that assumption."
        )

    def is_for(self, study: Study) -> bool:
        return (self.answers, self.query, self.settings) == (
            study.answers,
            study.query,
            study.settings,
        )

    def chances(self, a: str, b: str) -> np.ndarray:
        return self.probabilities[self.nodes.index(a), self.nodes.index(b)]

    def pairs(self) -> Iterator[tuple[Pair, list[float]]]:
        for a, b in combinations(range(len(self.nodes)), 2):
            yield (self.nodes[a], self.nodes[b]), self.probabilities[a, b].tolist()


def target(study: Study) -> Target:
    _require_compatible(study)
    table, count = study.require_table(), study.settings.around
    if study.draws and study.draws_are_current:
        evidence = study.draws.target.evidence
    elif study.query and (count or len(usable(table)) > MOST_VARIABLES):
        evidence = gather(table, around(table, study.query, count or WIDE_TABLE_VARIABLES))
        note = (
            f"The Bayesian method takes the {len(evidence.nodes)} variables nearest to the query."
        )
        evidence = replace(evidence, notes=(*evidence.notes, note))
    else:
        evidence = gather(table)
    return Target.of(evidence, study.knowledge, study.answers, study.settings.temperature)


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
            study = replace(study, draws=sampler, trained_on=study.sampler_inputs)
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
    effect, sentence = None, "Choose a cause and an outcome to see the effect."
    if query:
        effect = effect_distribution(belief, query, step(study, query))
        sentence = _sentence(study, query, effect)
    elif study.query:
        sentence = (
            "The Bayesian method has no effect here: it needs a numeric or binary cause and "
            "outcome."
        )
    strategy = study.settings.strategy or Strategy.QUERY_AIMED
    if strategy is Strategy.QUERY_AIMED and not query:
        strategy = Strategy.INFORMATION_GAIN
    credences = belief.credences()
    return Posterior(
        study.answers,
        study.query,
        study.settings,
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
        credences,
        {x: _doubt(study, x) for x, chance in credences.items() if chance < OVERRULED},
        belief.draws.target.evidence.notes,
        effect,
        sentence,
    )


def samples(study: Study, most: int = 10_000) -> list[tuple[float, Graph]]:
    from agfn.posterior.belief import Belief

    return Belief(study.require_draws(), study.answers).likeliest(most)


def contrast(study: Study, query: Query) -> Contrast:
    """The same one as in the deterministic workspace."""
    return study.settings.effect.contrast or default_contrast(study.require_table()[query.x])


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
    if certain := [answer for answer in standing(study.answers) if answer.confidence == 1]:
        orient(Graph(study.variables), study.knowledge, certain)


def _doubt(study: Study, answer: Answer) -> str:
    cause = "data strongly contradicts" if study.knowledge.admits(answer) else "knowledge rules out"
    return f"The {cause} “{answer.sentence(study.label)}”."


def percent(chance: float) -> str:
    """A sample can't show certainty, so rounding must not."""
    return "under 1%" if chance < 0.005 else "over 99%" if chance >= 0.995 else f"{chance:.0%}"


def _sentence(study: Study, query: Query, effect: EffectDistribution) -> str:
    x, y = (study.require_table()[name] for name in query)
    chance = f"The chance that {x.title} causes {y.title} is {percent(effect.causes)}."
    if effect.causes < 0.005:
        return chance
    given = effect.given_any()
    low, high = map(figure, given.interval)
    overall = f" With the chance of no effect, the mean is {figure(effect.mean)}."
    return (
        f"{chance} If it does, changing {change(x, contrast(study, query))} changes {outcome(y)} "
        f"by {figure(given.mean)} (95% interval: {low} to {high})."
        f"{overall * (effect.causes < 0.995)}"
    )
