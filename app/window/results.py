"""All that is computed from the open study, kept in step with it."""

from dataclasses import replace
from enum import StrEnum
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from agfn.sampling.draws import Draws
from agfn.sampling.plan import Plan
from app import jobs
from app.layout import arrange
from app.methods import bayesian, deterministic
from app.methods.bayesian import Posterior
from app.methods.comparison import Comparison, compare
from app.methods.deterministic import Interview
from app.methods.trial import Trial
from app.study import Layout, Origin, Start, Study
from app.window.canvas.nodes import node_sizes
from app.window.session import Session
from app.window.tasks import Task, Worker
from core.discovery.stability import Check
from core.graph import Graph
from core.interview.analysis import Analysis
from core.knowledge.answers import DEFAULT_CONFIDENCE
from core.problems import Problem


class View(StrEnum):
    DETERMINISTIC = "deterministic"
    BAYESIAN = "bayesian"
    COMPARE = "compare"


class Results(QObject):
    changed = Signal()
    """Once for any number of changes in one turn of the event loop."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.session = session
        self.view = View.DETERMINISTIC
        self.confidence = DEFAULT_CONFIDENCE
        self.device = "auto"
        self._timer = QTimer(self, singleShot=True, interval=0)
        self._timer.timeout.connect(self._settle)
        self.notify = notify = self._timer.start

        # What follows an answer never waits behind a fit, a resampling or the sampler.
        quick, self.drawing = Worker(self, grace=30), Worker(self, grace=5)
        heavy, self.filing = Worker(self, grace=1.5), Worker(self, grace=1.5)
        idle, sampling = Worker(self, grace=1.5, niceness=19), Worker(self, grace=30, niceness=13)
        self._lanes = quick, self.drawing, heavy, self.filing, idle, sampling

        self.problems = Task[list[Problem]](self.drawing, notify)
        self.layout = Task[Layout](
            self.drawing, notify, lambda layout: session.absorb(layout=layout)
        )
        self.learning = Task[Start](heavy, notify, lambda start: session.absorb(start=start))
        self.interview = Task[Interview](quick, notify)
        self.refinement = Task[Interview](idle, notify, self._take_refinement)
        self.analysis = Task[Analysis](heavy, notify)
        self.stability = Task[Start](idle, notify, lambda start: session.absorb(start=start))
        self.checks = Task[list[Check]](idle, notify)
        self.training = Task[Draws](sampling, notify, self._take_sampler)
        self.posterior = Task[Posterior](quick, notify)
        self.trial = Task[Trial](idle, notify)
        self.tasks: list[Task[Any]] = [
            self.learning,
            self.training,
            self.trial,
            self.analysis,
            self.refinement,
            self.stability,
            self.interview,
            self.posterior,
            self.checks,
            self.layout,
            self.problems,
        ]
        self._posterior_inputs: object = None
        self._refreshed_for: object = None
        self._training_inputs = ""
        session.replaced.connect(self._start_afresh)
        session.changed.connect(self._follow)

        self._first: list[tuple[Any, ...]] = [
            (self.filing, jobs.preload, "core.tables.reading"),
            (heavy, jobs.preload, "core.discovery.order_search"),
            (quick, jobs.preload),
            (self.drawing, jobs.preload, "pygraphviz"),
        ]
        self._later: list[tuple[Any, ...]] = [
            (heavy, jobs.preload, "core.effects.regression"),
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
    def comparison(self) -> Comparison | None:
        interview, posterior = self.interview.value, self.posterior.value
        return (
            compare(interview, self.analysis.current, posterior)
            if interview and posterior
            else None
        )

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
        if self.study.table and not self.study.graph_is_current:
            self._learn()
        self.notify()
        if self.view != View.DETERMINISTIC and not self.study.draws_are_current:
            self.train()

    def train(self) -> None:
        """Start the sampler, or resume it."""
        self._training_inputs = self.study.sampler_inputs
        self.training.run(bayesian.train, self.study, Plan(device=self.device))

    def tidy(self) -> None:
        """Lay the graph out afresh."""
        self.layout.reset()
        self.session.edit("Tidy the layout", replace(self.study, layout=Layout()))

    def close(self) -> None:
        self._timer.stop()
        for lane in self._lanes:
            lane.close()

    def _prepare(self, errands: list[tuple[Any, ...]]) -> None:
        while errands:
            lane, *job = errands.pop(0)
            Task[None](lane, lambda: None).run(*job)

    def _start_afresh(self) -> None:
        for task in self.tasks:
            task.reset()
        self._training_inputs, self._refreshed_for = "", None
        # A saved study goes on where its last answer was given.
        last = self.study.answers[-1].workspace if self.study.answers else ""
        self.view = View.BAYESIAN if last == View.BAYESIAN else View.DETERMINISTIC

    def _settle(self) -> None:
        self._follow()
        self._timer.stop()
        self.changed.emit()

    def _follow(self) -> None:
        """Ask for whatever the study now calls for.

        A task whose inputs are the same does nothing.
        """
        if self.session.is_open:
            light = replace(self.study, draws=None)
            if light.table:
                self.problems.want((light.graph_inputs, light.query), jobs.problems, light)
            self._follow_graph(light)
            self._follow_belief(self.study)
            self._follow_layout(light)
            if light.table and light.layout.positions and self.interview.value:
                self._prepare(self._later)
        self.notify()

    def _follow_graph(self, study: Study) -> None:
        start = study.start
        if start and not start.inputs:
            self.learning.reset()
        elif study.table and (start is None or self.learning.busy):
            self._learn()
        if start is None:
            self.interview.reset()
            self.analysis.reset()
            return
        inputs = start.graph, study.knowledge, study.answers, study.query
        bare = replace(study, table=None)
        self.interview.want(inputs, deterministic.interview, bare, 0.08)
        now = self.interview.current
        if study.query and now and not now.ranking.exact:
            self.refinement.want(inputs, jobs.refine, bare)
        elif not now:
            self.refinement.reset()
        if study.table and study.query:
            self.analysis.want(
                (inputs, study.table, study.settings.effect), deterministic.effect, study
            )
        else:
            self.analysis.reset()
        if start.origin is Origin.LEARNED and study.graph_is_current and not start.stability:
            if now and not self.analysis.busy:
                self.stability.want(start, deterministic.resampled, study)
        else:
            self.stability.reset()
        if study.query and now:
            self.checks.want((inputs, start.stability), deterministic.doubts, bare)
        else:
            self.checks.reset()

    def _learn(self) -> None:
        if not self.learning.busy and self.study.start:
            self.learning.reset()
        self.learning.want(
            self.study.graph_inputs, deterministic.learn, replace(self.study, draws=None)
        )

    def _follow_belief(self, study: Study) -> None:
        if self._training_inputs != study.sampler_inputs:
            self.training.reset()
            self._training_inputs = ""
            if study.table and not study.draws and self.view != View.DETERMINISTIC:
                self.train()
        if study.draws is None or self.view == View.DETERMINISTIC:
            return
        inputs = study.answers, study.query, study.settings, study.table, self.confidence
        # A better sampler waits its turn, or a quick succession of them would never be shown.
        if inputs != self._posterior_inputs or not self.posterior.busy:
            self._posterior_inputs = inputs
            self.posterior.want((inputs, study.draws), bayesian.posterior, study, self.confidence)
        now = self.posterior.current
        if now and now.stale and study.draws_are_current and self._refreshed_for != study.answers:
            self._refreshed_for = study.answers
            self.train()

    def _follow_layout(self, study: Study) -> None:
        posterior = self.posterior.value
        graph = study.start.graph if study.start else posterior.summary if posterior else None
        names = tuple(dict.fromkeys([*(graph.nodes if graph else ()), *study.variables]))
        if graph is None or study.layout.positions.keys() >= set(names):
            self.layout.reset()
            return
        shown = self.interview.current.state.graph if self.interview.current else graph
        sizes = node_sizes(study, names)
        self.layout.want(
            (names, study.layout), arrange, Graph.of(shown.edges, names), sizes, study.layout
        )

    def _take_refinement(self, interview: Interview) -> None:
        self.interview.value = interview

    def _take_sampler(self, sampler: Draws) -> None:
        self.session.absorb(draws=sampler, trained_on=self._training_inputs)
