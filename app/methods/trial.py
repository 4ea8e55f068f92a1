"""Both methods against a known truth, answered by a simulated expert over many runs."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from agfn.posterior.results import Strategy
from app.methods import bayesian, deterministic
from app.methods.course import REFRESH, Held, Method, course, quick_fit, without_data
from app.methods.truth import Truth
from app.study import Study, Workspace
from app.study.parts import Derived
from core.effects import Scale
from core.errors import InputError, require_names
from core.identification import Query
from core.intervals import mean_interval, share_interval
from core.knowledge.answers import DEFAULT_CONFIDENCE, PLACEMENTS, Claim
from core.knowledge.constraints import Knowledge
from core.knowledge.timeline import placement
from core.progress import Progress, silent
from core.simulation import SimulatedExpert

ONE_TABLE_SECONDS, FRESH_TABLE_SECONDS = 5.0, 0.25
"""Of sampling before the first question, unless the terms say otherwise."""


class Baseline(StrEnum):
    ANSWERS_ALONE = "answers_alone"
    """The deterministic interview's answers, with no data."""


type Arm = Method | Baseline


class Measure(StrEnum):
    WRONG = "wrong pairs"
    MISSING = "missing"
    EXTRA = "extra"
    TURNED = "turned"
    ERROR = "effect error"
    COVERAGE = "coverage"
    WIDTH = "width"


OF_THE_EFFECT = Measure.ERROR, Measure.COVERAGE, Measure.WIDTH


@dataclass(frozen=True)
class Terms:
    accuracy: float = DEFAULT_CONFIDENCE
    runs: int = 20
    judgements: int = 40
    seconds: float | None = None
    """Of sampling for each table, before the first question."""
    confidence: float | None = None
    """This and the next two are as in `SimulatedExpert`."""
    dont_know: float = 0
    persistent: bool = False
    timeline: bool = False
    """Whether one is given at the start: the study's own, or else one read off the truth."""
    fresh: bool = False
    """Whether each run draws a table of its own."""
    methods: tuple[Method, ...] = (*Workspace, Strategy.RANDOM)

    def __post_init__(self) -> None:
        if self.confidence == 1 and self.accuracy < 1:
            raise InputError("An expert who errs can't be certain: the answers could not all hold.")

    @property
    def arms(self) -> tuple[Arm, ...]:
        return (*self.methods, *(Baseline if Workspace.DETERMINISTIC in self.methods else ()))

    @property
    def sampling(self) -> float:
        return self.seconds or (FRESH_TABLE_SECONDS if self.fresh else ONE_TABLE_SECONDS)


@dataclass(frozen=True)
class Setting:
    """What a reader must be told of the study, to repeat the trial."""

    title: str
    rows: int
    truth: Truth
    unnamed: tuple[str, ...]
    """The columns that are left out because the true graph lacks them."""
    query: Query | None
    """By the variables' labels."""
    own_graph: bool
    own_rules: bool
    own_timeline: bool
    seed: int


@dataclass(frozen=True, eq=False)
class Trial:
    terms: Terms
    setting: Setting
    runs: int
    """Those that are finished."""
    targets: tuple[float, ...]
    """The effect in each run: the true one in a fresh table, or else the true graph's estimate."""
    curves: dict[Arm, dict[Measure, np.ndarray]]
    """Each [(the mean, and the ends of its 95% interval), judgements]"""
    lead: np.ndarray | None
    """Likewise: the deterministic method's wrong pairs less the Bayesian one's, run by run."""

    @property
    def target(self) -> float | None:
        """The effect, if it is the same in every run."""
        return self.targets[0] if self.targets and np.ptp(self.targets) == 0 else None

    def records(self, arm: Arm) -> list[dict[str, float]]:
        """One for each number of judgements."""
        columns = {
            f"{measure}{end}": values.tolist()
            for measure, curve in self.curves[arm].items()
            for end, values in zip(("", ", low", ", high"), curve, strict=True)
        }
        return [
            {"questions": count} | {name: values[count] for name, values in columns.items()}
            for count in range(self.terms.judgements + 1)
        ]


def trials(
    study: Study, truth: Truth, terms: Terms, progress: Progress = silent
) -> Iterator[Trial]:
    """The trial so far, after each run. Nothing but the seed decides it."""
    require_names(study.query or (), truth.measured, "the true graph")
    setting = Setting(
        study.title,
        study.require_table().rows,
        truth,
        tuple(c.title for c in study.require_table().used if c.name not in truth.measured),
        study.query and Query(*map(study.label, study.query)),
        study.has_own_graph,
        study.knowledge != Knowledge(),
        bool(study.timeline),
        study.settings.seed,
    )
    study = _before_any_question(study, truth, terms)
    shared = None if terms.fresh else _prepared(study, truth, terms, None, progress)
    runs, targets = [], []
    for run, rng in enumerate(np.random.default_rng(setting.seed).spawn(terms.runs)):

        def report(stage: str, share: float, run: int = run) -> None:
            progress(f"Simulating interviews: run {run + 1} of {terms.runs}", run / terms.runs)

        seed = int(rng.integers(2**31))
        start, target = shared or _prepared(study, truth, terms, rng, report)
        runs.append(_run(start, truth, target, terms, seed, report))
        targets += [] if target is None else [target]
        yield _summarised(terms, setting, runs, tuple(targets))


def scores(held: Held, truth: Truth, target: float | None) -> dict[Measure, float]:
    """With no estimate there is no error or width, and nothing covers the target."""
    found = truth.mistakes(held.graph)
    values = [found.wrong, *found]
    if target is not None and held.effect:
        value, (low, high) = held.effect
        values += [abs(value - target), low <= target <= high, high - low]
    elif target is not None:
        values += [np.nan, 0, np.nan]
    return dict(zip(Measure, values, strict=False))


def _before_any_question(study: Study, truth: Truth, terms: Terms) -> Study:
    """Of the answers, only what was randomised stays, and the timeline if it is to be given."""
    kept = (Claim.RANDOMISED, *(PLACEMENTS if terms.timeline else ()))
    log = tuple(answer for answer in study.answers if answer.claim in kept)
    unnamed = [name for name in study.require_table().names if name not in truth.graph.index]
    study = replace(study, log=log, derived=Derived()).leaving_out(unnamed)
    if terms.timeline and not study.timeline:
        study = study.answered(*(placement(*each) for each in truth.timeline().items()))
    if not study.query:
        return study
    difference = replace(study.options.outcome, scale=Scale.DIFFERENCE)
    return study.with_options(replace(study.options, outcome=difference))


def _prepared(
    study: Study, truth: Truth, terms: Terms, rng: np.random.Generator | None, progress: Progress
) -> tuple[Study, float | None]:
    """With its first graph and belief, and the effect to aim at. With `rng`, on a fresh table."""
    target = None
    if rng:
        study, target = truth.redrawn(study, rng)
    elif query := study.query:
        regression = deterministic.quick_regression(study)
        if not (fit := regression and quick_fit(study, truth.estimand(study), regression)):
            raise InputError(f"The table allows no comparison of {query.y} across {query.x}.")
        target = fit.estimate
    if Workspace.DETERMINISTIC in terms.methods:
        study = deterministic.with_graph(study, progress)
    if set(terms.methods) - {Workspace.DETERMINISTIC}:
        study = bayesian.with_belief(study, replace(REFRESH, seconds=terms.sampling), progress)
    return study, target


type _Run = dict[Arm, list[dict[Measure, float]]]


def _run(
    study: Study, truth: Truth, target: float | None, terms: Terms, seed: int, progress: Progress
) -> _Run:
    # The study's graph may name a hidden cause, and then its links can be asked about.
    named = [name for name in study.answerable if name in truth.graph.index]
    require_names(study.variables, named, "the true graph")
    knowing = SimulatedExpert.knowing(truth.graph, named, terms.accuracy, np.random.default_rng())
    # The first graph and belief are shared, and all later chance is the run's own.
    study = study.configured(seed=seed)
    study = study.deriving(learned_from=study.graph_inputs, trained_on=study.sampler_inputs)
    run: _Run = {}
    for method in terms.methods:
        expert = replace(
            knowing,
            rng=np.random.default_rng(seed),
            confidence=terms.confidence,
            dont_know=terms.dont_know,
            persistent=terms.persistent,
            seed=seed,
        )
        for held in course(method, study, expert, terms.judgements):
            progress("", 0)
            run.setdefault(method, []).append(scores(held, truth, target))
            if method is Workspace.DETERMINISTIC:
                alone = scores(without_data(held.study), truth, None)
                run.setdefault(Baseline.ANSWERS_ALONE, []).append(alone)
    return run


def _summarised(
    terms: Terms, setting: Setting, runs: list[_Run], targets: tuple[float, ...]
) -> Trial:
    def values(arm: Arm, measure: Measure) -> np.ndarray:
        return np.array([[step[measure] for step in run[arm]] for run in runs], float)

    def curve(arm: Arm, measure: Measure) -> np.ndarray:
        interval = share_interval if measure is Measure.COVERAGE else mean_interval
        return interval(values(arm, measure)).clip(min=0)

    curves = {arm: {each: curve(arm, each) for each in runs[0][arm][0]} for arm in terms.arms}
    wrong = [values(each, Measure.WRONG) for each in Workspace if each in terms.methods]
    lead = mean_interval(wrong[0] - wrong[1]) if wrong[1:] else None
    return Trial(terms, setting, len(runs), targets, curves, lead)
