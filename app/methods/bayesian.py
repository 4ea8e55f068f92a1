"""The Bayesian workspace, as functions of the study. Compiled code is loaded on first use."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from agfn.posterior.misfit import counted_rows, measure_misfit
from agfn.posterior.results import RankedQuestion, Readings, Strategy, Trust
from agfn.sampling.draws import Draws
from agfn.sampling.plan import Plan
from agfn.score.evidence import MOST_VARIABLES, Evidence, around, gather
from agfn.target import DEFAULT_TEMPERATURE, Target
from app.methods import mixture
from app.methods.deterministic import screening
from app.methods.mixture import EffectDistribution
from app.methods.testimony import Objection, objections, testimony
from app.study import Settings, Start, Study
from core.effects import EffectOptions
from core.effects.effect import Effect
from core.graph import Graph, Pair, pair
from core.identification import Query
from core.interview.screening import Regression
from core.knowledge.answers import DEFAULT_CONFIDENCE, SIDE_CLAIMS, Answer, Claim, Relation
from core.knowledge.orientation import orient
from core.progress import Progress, silent

if TYPE_CHECKING:
    from agfn.posterior.belief import Belief
    from agfn.posterior.effects import Subject

WIDE_TABLE_VARIABLES = 30
SUREST_EFFECT = 0.99
RELATION_SIGNS = ("none", "->", "<-", "<->")


@dataclass(frozen=True, eq=False)
class Posterior:
    """What is believed, given the data and the answers, and what to ask next."""

    answers: tuple[Answer, ...]
    query: Query | None
    settings: Settings
    options: EffectOptions
    given: Start | None
    nodes: tuple[str, ...]
    probabilities: np.ndarray
    """[a, b, relation]"""
    summary: Graph
    likeliest: list[tuple[float, Graph]]
    strategy: Strategy
    questions: list[RankedQuestion]
    ess: float
    disagreement: float
    converged: bool
    stale: bool
    credences: dict[Answer, float]
    objections: list[Objection]
    trust: Trust | None
    """None where the model is taken at its word."""
    notes: tuple[str, ...]
    readings: Readings | None
    """None without a query, or with one that the Bayesian method can't take."""
    effect: EffectDistribution | None
    """Rough, or even None, until the estimands have been fitted."""

    def is_for(self, study: Study) -> bool:
        inputs = study.answers, study.query, study.settings, study.options, study.given
        return (self.answers, self.query, self.settings, self.options, self.given) == inputs

    def chances(self, a: str, b: str) -> np.ndarray:
        return self.probabilities[self.nodes.index(a), self.nodes.index(b)]

    def pairs(self) -> Iterator[tuple[Pair, list[float]]]:
        for a, b in combinations(range(len(self.nodes)), 2):
            yield (self.nodes[a], self.nodes[b]), self.probabilities[a, b].tolist()


def target(study: Study) -> Target:
    from agfn.posterior.belief import aimed_at

    _require_compatible(study)
    if study.draws and study.draws_are_current:
        return replace(study.draws.target, answered=belief(study).answered)
    evidence, temperature, misfit = _evidence(study), study.settings.temperature, None
    if temperature is None:
        misfit = measure_misfit([study.require_table()[name] for name in evidence.nodes])
        evidence = replace(evidence, rows=round(counted_rows(evidence.rows, misfit)))
        temperature = DEFAULT_TEMPERATURE
    unaided = replace(Target.of(evidence, study.certainties, (), temperature), misfit=misfit)
    return replace(unaided, answered=aimed_at(unaided, testimony(study, evidence.nodes)))


def train(study: Study, plan: Plan, progress: Progress = silent) -> Iterator[Draws]:
    """Ever better samplers for the study as it stands, resuming its own if that is current."""
    progress("Preparing the sampler (the first run compiles it)", 0)
    from agfn.posterior.belief import replaces
    from agfn.sampling import training

    earlier = study.draws if study.draws_are_current else None
    before = earlier.seconds if earlier else 0
    goal = target(study)
    said = testimony(study, goal.evidence.nodes)
    samplers = training.train(goal, replace(plan, seed=study.settings.seed), earlier)
    for sampler in samplers:
        stage = f"Sampling graphs: two runs differ by {sampler.disagreement:.2f}"
        progress(stage, min(1, (sampler.seconds - before) / plan.seconds))
        if earlier is None or plan.recipe.alone or replaces(sampler, earlier, said):
            earlier = None
            yield sampler


def with_belief(
    study: Study, plan: Plan, progress: Progress = silent, *, resume: bool = False
) -> Study:
    """The study with a sampler that serves its answers, trained only if need be or if asked."""
    if resume or not study.draws_are_current or belief(study).stale:
        for sampler in train(study, plan, progress):
            study = study.deriving(draws=sampler, trained_on=study.sampler_inputs)
    return study


def belief(study: Study) -> Belief:
    from agfn.posterior.belief import Belief

    draws = study.require_draws()
    return Belief(draws, testimony(study, draws.target.evidence.nodes))


def subject(study: Study, regression: Regression | None) -> Subject | None:
    """The effect that is asked about, if the belief can speak of it."""
    from agfn.posterior.effects import Subject

    nodes = study.require_draws().target.evidence.nodes
    if not (regression and study.query and set(study.query) <= set(nodes)):
        return None
    return Subject(study.query, regression, study.certainties)


def posterior(
    study: Study,
    confidence: float = DEFAULT_CONFIDENCE,
    regression: Regression | None = None,
    progress: Progress = silent,
) -> Posterior:
    """Quickly, with the effect in the rough. `regression` is the `screening`, if at hand."""
    from agfn.posterior.effects import read_effect
    from agfn.posterior.questions import rank_questions

    _require_compatible(study)
    now, effect = belief(study), subject(study, regression or screening(study))
    readings = read_effect(now, effect) if effect else None
    strategy = study.settings.strategy or Strategy.QUERY_AIMED
    if strategy is Strategy.QUERY_AIMED and not readings:
        strategy = Strategy.INFORMATION_GAIN
    shown = _beside_the_effect(now, readings) if readings else now
    credences, index = now.credences(), now.nodes.index
    unlinked = {x: now.account[index(x.a), index(x.b), Relation.NONE] for x in credences}
    return Posterior(
        study.answers,
        study.query,
        study.settings,
        study.options,
        study.given,
        now.nodes,
        shown.probabilities,
        shown.summary(),
        shown.likeliest(20),
        strategy,
        rank_questions(now, strategy, readings, confidence, study.settings.seed, study.answers),
        now.ess,
        now.disagreement,
        now.converged,
        now.stale,
        credences,
        objections(study, credences, unlinked),
        now.trust,
        now.draws.target.evidence.notes,
        readings,
        mixture.rough(study.require_table(), readings, study.options) if readings else None,
    )


def effects(
    study: Study,
    readings: Readings,
    regression: Regression,
    known: Iterable[Effect] = (),
    progress: Progress = silent,
) -> Iterator[EffectDistribution]:
    """Ever steadier ones. `known` are earlier fits to the same table, query and options."""
    table, options = study.require_table(), replace(study.options, by=None)
    yield from mixture.fitted(table, readings, regression, options, known, progress)


def conclusion(
    study: Study, confidence: float = DEFAULT_CONFIDENCE, progress: Progress = silent
) -> Posterior:
    """The posterior, with the effect's final fits."""
    regression = screening(study)
    found = posterior(study, confidence, regression)
    if not (found.readings and regression):
        return found
    fits = effects(study, found.readings, regression, (), progress)
    return replace(found, effect=deque(fits, maxlen=1).pop())


def samples(study: Study, most: int = 10_000) -> list[tuple[float, Graph]]:
    return belief(study).likeliest(most)


def _beside_the_effect(now: Belief, readings: Readings) -> Belief:
    """The belief to show, whose graph has an effect where its headline finds one likely.

    A table that counts as fewer rows hides a faint link, while the estimate uses all of them.
    """
    from agfn.posterior.belief import Belief

    (x, y), chance = readings.query, min(float(readings.causes.mean()), SUREST_EFFECT)
    arrow = now.probabilities[now.nodes.index(x), now.nodes.index(y), Relation.FORWARD]
    said = any(answer.pair == pair(x, y) and answer.claim not in SIDE_CLAIMS for answer in now.log)
    if said or not chance > 0.5 > now.chance_of_path(x, y) or not 0 < arrow < 0.5:
        return now
    # The answer that takes the arrow's odds to the effect's.
    ratio = chance / (1 - chance) * (1 - arrow) / arrow
    confidence = ratio / (ratio + len(Relation) - 1)
    return Belief(now.draws, (*now.log, Answer(x, Claim.CAUSES, y, float(confidence))))


def _evidence(study: Study) -> Evidence:
    table, count = study.require_table(), study.settings.around
    randomised = study.constraints.randomised
    if not (study.query and (count or len(table.used) > MOST_VARIABLES)):
        return gather(table, (), study.query or (), randomised)
    names = around(table, study.query, count or WIDE_TABLE_VARIABLES)
    evidence = gather(table, names, study.query, randomised)
    note = f"The Bayesian method takes the {len(evidence.nodes)} variables nearest to the query."
    return replace(evidence, notes=(*evidence.notes, note))


def _require_compatible(study: Study) -> None:
    """Fallible answers may disagree. Those given as certain may not."""
    if certain := [answer for answer in study.answers if answer.confidence == 1]:
        orient(Graph(study.variables), study.knowledge, certain)
