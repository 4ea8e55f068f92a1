"""All that is computed from the open study, kept in step with it."""

from collections.abc import Callable
from dataclasses import replace
from enum import StrEnum
from typing import Any

from agfn.sampling.draws import Draws
from agfn.sampling.plan import Plan
from app.methods import bayesian, deterministic
from app.methods.bayesian import Posterior
from app.methods.comparison import Comparison, compare
from app.methods.mixture import EffectDistribution
from app.methods.trial import Trial
from app.reporting.phrases.learning import too_dense
from app.session import jobs
from app.session.events import Event, Post
from app.session.layout import arrange, is_outgrown
from app.session.session import Session
from app.session.tasks import Task
from app.session.workers import Worker
from app.study import Layout, Start, Study
from app.study.parts import Route
from core.design import Moments
from core.design.strength import Strength
from core.graph import Edge, Graph, Point
from core.identification import Query
from core.identification.routes import Routes
from core.independence import GraphCheck
from core.interview.checks import Check
from core.interview.contradictions import confronted
from core.interview.finding import Finding, Fits, Request, fit
from core.interview.interview import Interview
from core.interview.screening import Regression
from core.knowledge.answers import DEFAULT_CONFIDENCE
from core.problems import Problem

_MOST_SETS = 40
_FIRST_RANKING_SECONDS = 0.08
"""The card waits no longer for an exact ranking. A longer search follows in the background."""


class View(StrEnum):
    DETERMINISTIC = "deterministic"
    BAYESIAN = "bayesian"
    COMPARE = "compare"


class Results:
    def __init__(self, session: Session, post: Post, node_size: Callable[[str], Point]) -> None:
        """`node_size` says how much room a label takes on the canvas."""
        self.session, self._post, self.node_size = session, post, node_size
        self.changed = Event[[]]()
        """Once for any number of changes in one turn of the front's loop."""
        self.told = Event[[str]]()
        self.view = View.DETERMINISTIC
        self.confidence = DEFAULT_CONFIDENCE
        self.device = "auto"
        self._due = self._closed = False

        # What follows an answer never waits behind a fit, a resampling or the sampler.
        quick, self.drawing = Worker(post, grace=30), Worker(post, grace=5)
        heavy, self.filing = Worker(post, grace=1.5), Worker(post, grace=1.5)
        idle, sampling = Worker(post, grace=1.5, niceness=19), Worker(post, grace=30, niceness=13)
        self._workers = quick, self.drawing, heavy, self.filing, idle, sampling

        notify = self.notify
        self.problems = Task[list[Problem]](self.drawing, notify)
        self.layout = Task[Layout](self.drawing, notify, self._take_layout)
        self.link_routes = Task[tuple[Route, ...]](self.drawing, notify)
        self.strengths = Task[list[dict[Edge, Strength]]](self.drawing, notify)
        self.learning = Task[deterministic.Learning](heavy, notify, self._take_learning)
        self.screening = Task[Regression | None](quick, notify)
        self.interview = Task[Interview](quick, notify)
        self.refinement = Task[Interview](idle, notify, self._take_refinement)
        self.fits = Task[Fits](heavy, notify)
        self.views = Task[dict[str, Finding]](heavy, notify)
        self.stability = Task[Start](idle, notify, self._take_graph)
        self.checks = Task[list[Check]](idle, notify)
        self.routes = Task[Routes](quick, notify)
        self.graph_check = Task[GraphCheck](heavy, notify)
        self.training = Task[Draws](sampling, notify, self._take_draws)
        self.posterior = Task[Posterior](quick, notify)
        self.mixture = Task[EffectDistribution](heavy, notify, self._take_mixture)
        self.trial = Task[Trial](idle, notify)
        self.overview = Task[dict[Query, str]](heavy, notify)
        self.changes = Task[str](idle, notify, self.told.emit)
        self.tasks: list[Task[Any]] = [
            self.learning, self.training, self.trial, self.fits, self.mixture, self.views,
            self.refinement, self.stability, self.screening, self.interview, self.posterior,
            self.checks, self.layout, self.problems, self.graph_check, self.routes,
            self.link_routes, self.strengths, self.changes, self.overview,
        ]  # fmt: skip
        """In the order in which their progress is worth showing."""
        self._posterior_inputs: object = None
        self._mixed_for: object = None
        self._new_table = ""
        self._moments: tuple[object, Moments | None] = None, None
        self._refreshed_for: object = None
        self._compared: tuple[object, Comparison | None] = None, None
        self._believed: tuple[object, Posterior | None] = None, None
        self._training_inputs = ""
        session.replaced.connect(self._start_afresh)
        session.changed.connect(self._follow)

        self._first: list[tuple[Any, ...]] = [
            (self.filing, jobs.preload, "core.tables.reading"),
            (heavy, jobs.preload, "core.discovery.search"),
            (quick, jobs.preload),
            (self.drawing, jobs.preload, "pygraphviz"),
        ]
        self._later: list[tuple[Any, ...]] = [
            (heavy, jobs.preload, "core.effects.fitting"),
            (self.drawing, jobs.preload, "matplotlib.figure"),
            (sampling, jobs.compile_sampler),
        ]
        """What to load once a graph is on show, while the expert reads the first question."""

    @property
    def study(self) -> Study:
        return self.session.study

    @property
    def out_of_date(self) -> bool:
        """Whether the table or the settings have changed under the results on show."""
        study = self.study
        graph = study.start and not study.graph_is_current and not self.learning.busy
        belief = study.draws and not study.draws_are_current and not self.training.busy
        return bool(
            (graph and self.view != View.BAYESIAN) or (belief and self.view != View.DETERMINISTIC)
        )

    @property
    def finding(self) -> Finding | None:
        if not (interview := self.interview.current):
            return None
        if check := self.graph_check.current:
            interview = confronted(interview, check, self.study.agreed)
        # A failed test must come before the estimate.
        fits = None if self.graph_check.busy else self.fits.current
        return Finding(interview, self.study.options, fits, self.views.current or {})

    @property
    def belief(self) -> Posterior | None:
        """The posterior, with the estimators' own effect once that has followed."""
        posterior, effect = self.posterior.value, self.mixture.value
        if not (posterior and effect and self._mixed_for == self._posterior_inputs):
            return posterior
        if (posterior, effect) != self._believed[0]:
            self._believed = (posterior, effect), replace(posterior, effect=effect)
        return self._believed[1]

    @property
    def comparison(self) -> Comparison | None:
        interview, fits, posterior = self.interview.value, self.fits.current, self.belief
        if (inputs := (interview, fits, posterior)) != self._compared[0]:
            both = compare(interview, fits, posterior) if interview and posterior else None
            self._compared = inputs, both
        return self._compared[1]

    def notify(self) -> None:
        if not self._due:
            self._due = True
            self._post(self._settle)

    def warm_up(self) -> None:
        """Start the workers, while the user chooses a file."""
        self._prepare(self._first)

    def show(self, view: View) -> None:
        self.view = view
        self._follow()

    def update_all(self) -> None:
        """Bring up to date all that is out of date, was cancelled or has failed."""
        for task in self.tasks:
            if task.stopped or task.error:
                task.reset()
        self.notify()
        if self.view != View.DETERMINISTIC and not self.study.draws_are_current:
            self.train()

    def train(self) -> None:
        """Start the sampler, or resume it."""
        self._training_inputs = self.study.sampler_inputs
        self.training.run(bayesian.train, self.study, Plan(device=self.device))

    def compare_with(self, before: Study) -> None:
        """Tell, in due course, what the study's new table has changed."""
        studies = (study.deriving(draws=None) for study in (before, self.study))
        self.changes.run(jobs.what_changed, *studies)
        self._new_table = self.study.fingerprint

    def tidy(self) -> None:
        """Lay the graph out afresh."""
        self.layout.reset()
        self.session.edit("Tidy the layout", replace(self.study, layout=Layout()))

    def learn_afresh(self) -> None:
        """From the table, in place of any graph that was imported or drawn."""
        self.study.require_table()
        self.session.edit("Learn the graph", replace(self.study, given=None).deriving(learned=None))

    def close(self) -> None:
        self._closed = True
        for worker in self._workers:
            worker.close()

    def _prepare(self, errands: list[tuple[Any, ...]]) -> None:
        while errands:
            worker, *job = errands.pop(0)
            Task[None](worker, lambda: None).run(*job)

    def _start_afresh(self) -> None:
        for task in self.tasks:
            task.reset()
        self._training_inputs, self._refreshed_for = "", None
        # A saved study goes on where its last answer was given.
        last = self.study.answers[-1].workspace if self.study.answers else ""
        self.view = View.BAYESIAN if last == View.BAYESIAN else View.DETERMINISTIC

    def _settle(self) -> None:
        if not self._closed:
            try:
                self._follow()
            finally:
                self._due = False
            self.changed.emit()

    def _follow(self) -> None:
        """Ask for whatever the study now calls for. A task with the same inputs does nothing."""
        if self.session.is_open:
            light = self.study.deriving(draws=None)
            if light.table:
                self.problems.want((light.table, light.query), jobs.problems, light)
            if light.fingerprint != self._new_table:
                self.changes.reset()
            self._follow_graph(light)
            self._follow_interview(light)
            self._examine_graph(light)
            self._follow_effect(light)
            self._follow_belief(self.study)
            self._follow_layout(light)
            if light.table and light.layout.positions and self.interview.value:
                self._prepare(self._later)
        self.notify()

    def _follow_graph(self, study: Study) -> None:
        if study.table and not study.graph_is_current:
            subject, moments = self._moments
            moments = moments if subject == _subject_of_moments(study) else None
            inputs = study.graph_inputs, study.query
            self.learning.want(inputs, deterministic.learning, study, moments)
        else:
            self.learning.reset()
        # Resampling is slow, so it waits until the graph has come to rest.
        now, learned = self.interview.current, None if study.given else study.derived.learned
        at_rest = now and (now.trusted or not now.questions) and not self.fits.busy
        if not (learned and study.graph_is_current and not learned.stability):
            self.stability.reset()
        elif at_rest:
            self.stability.want(learned, deterministic.resampled, study)

    def _follow_interview(self, study: Study) -> None:
        """The last graph serves while a new one is learned, so that the card needn't wait."""
        start = study.start
        subject = study.table, study.query, study.options, study.trusts_graph
        if self.view == View.DETERMINISTIC and study.trusts_graph:
            self.screening.reset()
        else:
            self.screening.want(subject, deterministic.screening, study)
        if start is None:
            self.interview.reset()
        elif self.screening.busy:
            self.interview.expire()
        else:
            inputs = subject, replace(start, stability=()), study.knowledge, study.answers
            regression = self.screening.current
            self.interview.want(
                inputs, deterministic.interview, study, _FIRST_RANKING_SECONDS, regression
            )
            if (now := self.interview.current) and study.query and not now.ranking.exact:
                self.refinement.want(inputs, jobs.refine, study, regression)
            if now and study.offers_checks:
                self.checks.want((inputs, start.stability), deterministic.doubtful_links, study)
        if not self.interview.fresh:
            self.refinement.reset()
        if not (self.interview.fresh and study.offers_checks):
            self.checks.reset()

    def _examine_graph(self, study: Study) -> None:
        now = self.interview.current
        inputs = now and (deterministic.diagram(study, now.state), study.query)
        if not (study.table and study.has_own_graph) or self.interview.error:
            self.graph_check.reset()
        elif inputs:
            self.graph_check.want((inputs, study.table), deterministic.graph_check, study)
        if not (study.query and study.trusts_graph) or self.interview.error:
            self.routes.reset()
        elif inputs:
            self.routes.want(inputs, deterministic.routes, study, _MOST_SETS)

    def _follow_effect(self, study: Study) -> None:
        now = self.interview.current
        if not (study.table and study.query and study.start) or self.interview.error:
            self.fits.reset()
        elif now:
            request = Request.of(now, study.options)
            self.fits.keep_to((study.table, study.query, study.options))
            known = self.fits.value.effects if self.fits.value else ()
            self.fits.want(request, fit, study.table, request, known)
        if now and now.divided and study.table:
            self.views.want(now, deterministic.views, study, now)
        else:
            self.views.reset()

    def _follow_belief(self, study: Study) -> None:
        if self._training_inputs != study.sampler_inputs:
            self.training.reset()
            self._training_inputs = ""
            if study.table and not study.draws and self.view != View.DETERMINISTIC:
                self.train()
        if study.draws is None or self.view == View.DETERMINISTIC:
            return
        subject = study.table, study.query, study.options
        said = study.answers, study.given, study.knowledge
        inputs = subject, said, study.settings, self.confidence
        self.mixture.keep_to(subject)
        changed, self._posterior_inputs = inputs != self._posterior_inputs, inputs
        if changed:
            self.mixture.expire()
        if self.screening.busy:
            self.posterior.expire()
            return
        # Better draws wait their turn, or a quick succession of them would never be shown.
        regression = self.screening.current
        if changed or not self.posterior.busy:
            self.posterior.want(
                (inputs, study.draws), bayesian.posterior, study, self.confidence, regression
            )
        if not (now := self.posterior.current):
            return
        if now.readings and regression and not self.mixture.busy:
            known = self.mixture.value.fits if self.mixture.value else ()
            light = study.deriving(draws=None)
            self.mixture.want(now, bayesian.effects, light, now.readings, regression, known)
        if now.stale and study.draws_are_current and self._refreshed_for != (said, study.settings):
            self._refreshed_for = said, study.settings
            self.train()

    def _follow_layout(self, study: Study) -> None:
        posterior = self.posterior.value
        graph = study.start.graph if study.start else posterior.summary if posterior else None
        names = tuple(dict.fromkeys([*(graph.nodes if graph else ()), *study.variables]))
        outgrown = is_outgrown(study.layout, names) and not self.learning.busy
        earlier = Layout() if outgrown else study.layout
        if graph is None or earlier.positions.keys() >= set(names):
            self.layout.reset()
            return
        shown = self.interview.current.state.graph if self.interview.current else graph
        sizes = {name: self.node_size(study.label(name)) for name in names}
        whole = Graph.of(shown.edges, names).among(names)
        self.layout.want((names, earlier), arrange, whole, sizes, study.constraints, earlier)

    def _take_layout(self, layout: Layout) -> None:
        self.session.absorb(replace(self.study, layout=layout))

    def _take_learning(self, learning: deterministic.Learning) -> None:
        self._moments = _subject_of_moments(self.study), learning.moments
        factors, last = learning.start.remarks.factors, self.study.derived.learned
        if factors and not (last and last.remarks.factors):
            self.told.emit(too_dense(factors))
        if learning.final:
            self._take_graph(learning.start)
        else:  # It goes on show, but as out of date, so that the search goes on.
            self.session.absorb(self.study.deriving(learned=learning.start, learned_from=""))

    def _take_graph(self, start: Start) -> None:
        self.session.absorb(
            self.study.deriving(learned=start, learned_from=self.study.graph_inputs)
        )

    def _take_refinement(self, interview: Interview) -> None:
        self.interview.value = interview

    def _take_mixture(self, effect: EffectDistribution) -> None:
        self._mixed_for = self._posterior_inputs

    def _take_draws(self, draws: Draws) -> None:
        self.session.absorb(self.study.deriving(draws=draws, trained_on=self._training_inputs))


def _subject_of_moments(study: Study) -> object:
    return study.table, study.query, study.constraints.randomised
