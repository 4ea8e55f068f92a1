"""The Bayesian workspace, as functions of the study. Compiled code is loaded on first use."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import combinations, islice
from typing import TYPE_CHECKING

import numpy as np

from agfn.posterior.misfit import counted_rows, measure_misfit
from agfn.posterior.results import GraphEffects, RankedQuestion, Strategy, Trust
from agfn.sampling.draws import Draws
from agfn.sampling.plan import Plan
from agfn.score.evidence import MOST_VARIABLES, Evidence, around, gather
from agfn.target import DEFAULT_TEMPERATURE, Target
from app.methods import bayesian_effect, designs
from app.methods.deterministic import quick_regression
from app.methods.flexible_fit import flexible_fit
from app.methods.testimony import Objection, objections, testimony
from app.study import Settings, Start, Study
from app.study.designs import taken_as_plain
from core.effects import EffectOptions
from core.graph import Edge, Graph, Mark, Pair, pair
from core.identification import Query
from core.identification.estimand import BackDoor
from core.interview.assumptions import (
    Assumption,
    Assumptions,
    Candidate,
    CausesAreKnown,
    Converged,
    LinkIsKnown,
    LinksMayErr,
    PlainDesign,
    Premise,
    ResultIsKnown,
    RouteHolds,
    State,
    Unsorted,
)
from core.interview.finding import after_fits, hinges, spanning
from core.interview.questions import (
    CausesQuestion,
    ConfoundingQuestion,
    DesignQuestion,
    ExclusionQuestion,
    FormulaQuestion,
    LinkQuestion,
    OrderQuestion,
    Question,
    RepeatQuestion,
)
from core.interview.quick_regression import QuickRegression
from core.interview.summary import Span, Summary
from core.knowledge.answers import (
    DEFAULT_CONFIDENCE,
    Answer,
    Relation,
    unknown_pairs,
)
from core.knowledge.orientation import orient
from core.progress import Progress, silent
from core.simulation import SimulatedExpert

if TYPE_CHECKING:
    from agfn.posterior.belief import Belief
    from agfn.posterior.effects import Subject

WIDE_TABLE_VARIABLES = 30
RELATION_SIGNS = ("none", "->", "<-", "<->")


@dataclass(frozen=True, eq=False)
class Posterior:
    """What is believed, given the data and the answers, and what to ask next."""

    answers: tuple[Answer, ...]
    statements: tuple[Answer, ...]
    query: Query | None
    settings: Settings
    options: EffectOptions
    given: Start | None
    nodes: tuple[str, ...]
    probabilities: np.ndarray
    """[a, b, relation]"""
    summary: Graph
    doubt: LinksMayErr
    """In the summary."""
    likeliest: list[tuple[float, Graph]]
    strategy: Strategy
    ranked: list[RankedQuestion]
    """By the strategy."""
    before_fits: Assumptions
    ess: float
    disagreement: float
    unsteady: frozenset[Pair]
    """The pairs whose chances more sampling may yet move."""
    converged: bool
    stale: bool
    credences: dict[Answer, float]
    objections: list[Objection]
    trust: Trust | None
    """None where the model is taken at its word."""
    notes: tuple[str, ...]
    by_graph: GraphEffects | None
    """None without a query, or with one that the Bayesian method can't take."""
    effect: Summary | None
    """Rough, or even None, until the estimands have been fitted."""

    @cached_property
    def assumptions(self) -> Assumptions:
        fits = self.effect.fits if self.effect else None
        return Assumptions(after_fits(self.before_fits, fits, unknown_pairs(self.answers)))

    @cached_property
    def questions(self) -> list[RankedQuestion]:
        """The ranking, in which a question is worthwhile if an open assumption raises it."""
        raised, values = self.assumptions.questions, {q: value for q, value, _ in self.ranked}
        values |= {question: 0.0 for question in raised if question not in values}
        every = [RankedQuestion(q, value, q in raised) for q, value in values.items()]
        aimed = self.strategy is Strategy.QUERY_AIMED
        every.sort(key=lambda each: aimed and not each.worthwhile)
        return sorted(every, key=lambda each: not isinstance(each.question, DesignQuestion))

    @property
    def if_one_wrong(self) -> Span | None:
        """It spans the 95% intervals that follow if any one answer on order is wrong."""
        if not (self.effect and self.effect.known):
            return None
        others = hinges(self.assumptions, self.effect)
        return spanning(self.effect.interval, *(each.interval for each in others))

    @property
    def resolved(self) -> bool:
        return not self.assumptions.questions

    def is_for(self, study: Study) -> bool:
        inputs = study.statements, study.query, study.settings, study.options, study.given
        return (self.statements, self.query, self.settings, self.options, self.given) == inputs

    def chances(self, a: str, b: str) -> np.ndarray:
        return self.probabilities[self.nodes.index(a), self.nodes.index(b)]

    def chance(self, edge: Edge) -> float:
        """That an edge of the summary is right. An undirected one may point either way."""
        relations = {
            Mark.DIRECTED: [Relation.FORWARD],
            Mark.BIDIRECTED: [Relation.HIDDEN],
            Mark.UNDIRECTED: [Relation.FORWARD, Relation.BACKWARD],
        }
        return float(self.chances(edge.a, edge.b)[relations[edge.mark]].sum())

    def pairs(self) -> Iterator[tuple[Pair, list[float]]]:
        for a, b in combinations(range(len(self.nodes)), 2):
            yield (self.nodes[a], self.nodes[b]), self.probabilities[a, b].tolist()


def target(study: Study) -> Target:
    _require_compatible(study)
    if study.draws and study.draws_are_current:
        return _aimed(study, study.draws.target)
    evidence, temperature, misfit = _evidence(study), study.settings.temperature, None
    if temperature is None:
        misfit = measure_misfit([study.require_table()[name] for name in evidence.nodes])
        evidence = replace(evidence, rows=round(counted_rows(evidence.rows, misfit)))
        temperature = DEFAULT_TEMPERATURE
    unaided = replace(Target.of(evidence, study.certainties, (), temperature), misfit=misfit)
    return _aimed(study, unaided)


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
    study: Study,
    plan: Plan,
    progress: Progress = silent,
    *,
    resume: bool = False,
    enough: float = np.inf,
) -> Study:
    """The study with a sampler that serves its answers, trained only if need be or if asked.

    A sample that the answers have moved away from still serves if it is worth `enough` draws.
    """
    now = belief(study) if study.draws_are_current and not resume else None
    if now is None or (now.stale and now.ess < enough):
        for sampler in train(study, plan, progress):
            study = study.deriving(draws=sampler, trained_on=study.sampler_inputs)
    return study


def belief(study: Study) -> Belief:
    draws = study.require_draws()
    drawn = draws.target
    if drawn.misfit is not None and drawn.fit is None and study.draws_are_current:
        draws = replace(draws, target=_judged(study, drawn))  # An older study has no such fit.
    return _belief(draws, testimony(study, draws.target.evidence.nodes))


@lru_cache(maxsize=1)
def _belief(draws: Draws, said: tuple[Answer, ...]) -> Belief:
    """It is asked for twice in a row: whether the sample still serves, and then what it says."""
    from agfn.posterior.belief import Belief

    return Belief(draws, said)


def subject(study: Study, regression: QuickRegression | None) -> Subject | None:
    """The effect that is asked about, if the belief can speak of it."""
    from agfn.posterior.effects import Subject

    nodes = study.require_draws().target.evidence.nodes
    if not (regression and study.query and set(study.query) <= set(nodes)):
        return None
    return Subject(study.query, regression, study.certainties)


def posterior(
    study: Study,
    confidence: float = DEFAULT_CONFIDENCE,
    regression: QuickRegression | None = None,
    progress: Progress = silent,
    *,
    checklists: bool = True,
) -> Posterior:
    """Quickly, with the effect in the rough. `regression` is the `quick_regression`, if at hand."""
    from agfn.posterior.effects import graph_effects
    from agfn.posterior.questions import rank_questions

    _require_compatible(study)
    regression = regression or quick_regression(study)
    now, effect = belief(study), subject(study, regression)
    by_graph = graph_effects(now, effect) if effect else None
    strategy = study.settings.strategy or Strategy.QUERY_AIMED
    if strategy is Strategy.QUERY_AIMED and not by_graph:
        strategy = Strategy.INFORMATION_GAIN
    seed, said = study.settings.seed, study.statements
    ranked = rank_questions(now, strategy, by_graph, confidence, seed, said, checklists=checklists)
    summary = now.summary()
    assumptions = [_raising(each.question, now, summary) for each in ranked if each.worthwhile]
    arrows = LinksMayErr(len(summary.edges), now.expected_wrong(summary))
    if not by_graph:
        assumptions.append(Assumption(arrows, State.UNKNOWABLE))
    if by_graph and regression:
        assumptions += bayesian_effect.assumptions(study, by_graph, regression, assumptions)
    assumptions.append(Assumption(Converged(), State.MET if now.converged else State.OPEN))
    credences, index = now.credences(), now.nodes.index
    unlinked = {x: now.account[index(x.a), index(x.b), Relation.NONE] for x in credences}
    return Posterior(
        study.answers,
        study.statements,
        study.query,
        study.settings,
        study.options,
        study.given,
        now.nodes,
        now.probabilities,
        summary,
        arrows,
        now.likeliest(20),
        strategy,
        ranked,
        Assumptions([*designs.assumptions(study), *assumptions]),
        now.ess,
        now.disagreement,
        frozenset(
            pair(now.nodes[a], now.nodes[b]) for a, b in np.argwhere(np.tril(now.unsteady, -1))
        ),
        now.converged,
        now.stale,
        credences,
        objections(study, credences, unlinked),
        now.witness.trust(now.account) if now.witness else None,
        now.draws.target.evidence.notes,
        by_graph,
        bayesian_effect.rough(study, by_graph) if by_graph else None,
    )


def conclusion(
    study: Study, confidence: float = DEFAULT_CONFIDENCE, progress: Progress = silent
) -> Posterior:
    """The posterior, with the effect's final fits, and questions on single pairs."""
    found = posterior(study, confidence, checklists=False)
    if not found.by_graph:
        return found
    summaries = bayesian_effect.fitted(study, found.by_graph, found.before_fits, None, progress)
    return replace(found, effect=deque(summaries, maxlen=1).pop())


def simulate(
    study: Study,
    expert: SimulatedExpert,
    refresh: Plan,
    enough: float = np.inf,
    *,
    pair_by_pair: bool = False,
) -> Iterator[tuple[Study, Posterior]]:
    """The study before any question, and after each. The effect is fitted once none is left.

    `pair_by_pair` puts no checklist, and with no query it goes on past what is worth asking.
    """
    study, regression = taken_as_plain(study), quick_regression(study)
    while True:
        study = with_belief(study, refresh, enough=enough)
        now = posterior(study, expert.stated_confidence, regression, checklists=not pair_by_pair)
        if now.by_graph and not now.assumptions.questions:
            summaries = bayesian_effect.fitted(study, now.by_graph, now.before_fits)
            now = replace(now, effect=deque(islice(summaries, 2), maxlen=1).pop())
        yield study, now
        questions = now.assumptions.questions
        if pair_by_pair and not study.query:
            questions = tuple(each.question for each in now.ranked)
        if not questions:
            return
        study = study.answered(*expert.reply(questions[0]))


def samples(study: Study, most: int = 10_000) -> list[tuple[float, Graph]]:
    return belief(study).likeliest(most)


def _raising(question: Question, now: Belief, summary: Graph) -> Assumption:
    """The open assumption behind a question that is worth asking."""
    premise: Premise
    match question:
        case LinkQuestion(ends):
            premise = LinkIsKnown(ends)
        case OrderQuestion(variable, anchor) | RepeatQuestion(pair=(variable, anchor)):
            premise = Unsorted(variable, anchor)
        case ConfoundingQuestion(cause, effect):
            premise = RouteHolds(BackDoor(), Query(cause, effect))
        case ExclusionQuestion(instrument, query):
            premise = RouteHolds(instrument, query)
        case CausesQuestion(effect, names):
            shown = summary.names(summary.parents[summary.index[effect]])
            into = now.probabilities[:, now.nodes.index(effect), Relation.FORWARD].tolist()
            lines = (Candidate(name, name in shown, into[now.nodes.index(name)]) for name in names)
            premise = CausesAreKnown(effect, tuple(lines))
        case DesignQuestion(sign, query):
            premise = PlainDesign(sign, query)
        case FormulaQuestion(formula):
            premise = ResultIsKnown(formula)
    return Assumption(premise, State.OPEN, question)


def _aimed(study: Study, target: Target) -> Target:
    """With the study's answers."""
    from agfn.posterior.belief import aimed_at

    target = target if target.misfit is None else _judged(study, target)
    return replace(target, answered=aimed_at(target, testimony(study, target.evidence.nodes)))


def _judged(study: Study, target: Target) -> Target:
    """Under the order alone, since an answer on a link must not come back as evidence for it."""
    order = study.constraints.among(target.evidence.nodes)
    return replace(target, fit=flexible_fit(study.require_table(), target.evidence, order))


def _evidence(study: Study) -> Evidence:
    table, count = study.require_table(), study.settings.around
    randomised = study.constraints.randomised
    if not (study.query and (count or len(table.used) > MOST_VARIABLES)):
        return gather(table, (), study.query or (), randomised)
    names = around(table, study.query, count or WIDE_TABLE_VARIABLES)
    evidence = gather(table, names, study.query, randomised)
    note = f"The Bayesian method takes the {len(evidence.nodes)} variables nearest to the effect."
    return replace(evidence, notes=(*evidence.notes, note))


def _require_compatible(study: Study) -> None:
    """Fallible answers may disagree. Those given as certain may not."""
    if certain := [answer for answer in study.statements if answer.confidence == 1]:
        orient(Graph(study.variables), study.knowledge, certain)
