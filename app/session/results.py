"""All that is computed from the open study, and the calls to compute it again."""

from collections.abc import Callable
from dataclasses import replace
from enum import StrEnum
from typing import Any

from agfn.sampling.draws import Draws
from agfn.sampling.plan import Plan
from app.methods import bayesian, deterministic
from app.methods.bayesian import Posterior
from app.methods.comparison import Comparison
from app.methods.retrospect import Snapshot
from app.methods.trial import Trial
from app.methods.truth import Truth
from app.methods.what_if import Scenario
from app.reporting.phrases.learning import too_dense
from app.reporting.report import AtHand
from app.session import jobs
from app.session.events import Event, Post
from app.session.pool import WorkerPool
from app.session.session import Session
from app.session.tasks import Task
from app.study import Layout, Start, Study
from app.study.examples import model_of
from core.features import Moments
from core.features.strength import Strength
from core.graph import Edge, Graph, Point
from core.identification import Query
from core.identification.routes import Routes
from core.independence import GraphCheck, IndependenceTest
from core.interview.checks import Check
from core.interview.finding import Finding
from core.interview.fits import Fits
from core.interview.interview import Interview
from core.interview.questions import (
    LinkQuestion,
    Question,
)
from core.interview.quick_regression import QuickRegression
from core.interview.summary import Summary
from core.knowledge.answers import DEFAULT_CONFIDENCE
from core.problems import TableProblem


class View(StrEnum):
    DETERMINISTIC = "deterministic"
    BAYESIAN = "bayesian"
    COMPARE = "compare"


class Results:
    """A `Schedule` keeps these in step with the study."""

    def __init__(self, session: Session, post: Post, node_size: Callable[[str], Point]) -> None:
        """`node_size` says how much room a label takes on the canvas."""
        self.session, self._post, self.node_size = session, post, node_size
        self.due = Event[[Study]]()
        """The tasks may have more to do."""
        self.changed = Event[[]]()
        """Once for any number of changes in one turn of the front's loop."""
        self.told = Event[[str]]()
        self.view = View.DETERMINISTIC
        self.confidence = DEFAULT_CONFIDENCE
        self.device = "auto"
        self.true_graph: Graph | None = None
        self.scenario: Scenario | None = None
        """The what-if on show. An `Exploration` keeps it up."""
        self._settling = self._closed = False

        self.pool = pool = WorkerPool(post)
        quick, drawing, heavy, idle = pool.quick, pool.drawing, pool.heavy, pool.idle
        notify = self.notify
        self.problems = Task[list[TableProblem]](drawing, notify)
        self.layout = Task[Layout](drawing, notify, self._take_layout)
        self.strengths = Task[dict[Edge, Strength]](drawing, notify)
        self.learning = Task[deterministic.Learning](heavy, notify, self._take_learning)
        self.quick_regression = Task[QuickRegression | None](quick, notify)
        self.interview = Task[Interview](quick, notify)
        self.refinement = Task[Interview](idle, notify, self._take_refinement)
        self.fits = Task[Fits](heavy, notify)
        self.views = Task[dict[str, Finding]](heavy, notify)
        self.stability = Task[Start](idle, notify, self._take_graph)
        self.checks = Task[list[Check]](idle, notify)
        self.routes = Task[Routes](quick, notify)
        self.graph_check = Task[GraphCheck](heavy, notify)
        self.training = Task[Draws](pool.sampling, notify, self._take_draws)
        self.posterior = Task[Posterior](quick, notify)
        self.mixture = Task[Summary](heavy, notify)
        self.comparison = Task[Comparison](quick, notify)
        self.retrospect = Task[tuple[Snapshot, ...]](idle, notify)
        self.trial = Task[Trial](idle, notify)
        self.overview = Task[dict[Query, str]](heavy, notify)
        self.changes = Task[str](idle, notify, self.told.emit)
        self.tasks: list[Task[Any]] = [
            self.learning, self.training, self.trial, self.fits, self.mixture, self.views,
            self.refinement, self.stability, self.quick_regression, self.interview, self.posterior,
            self.checks, self.layout, self.problems, self.graph_check, self.routes,
            self.strengths, self.changes, self.overview, self.comparison, self.retrospect,
        ]  # fmt: skip
        """In the order in which their progress is worth showing."""
        session.replaced.connect(self._start_afresh)
        session.changed.connect(self._follow)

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
        # A failed test must come before the estimate.
        fits = None if self.graph_check.busy or self.graph_check.stopped else self.fits.current
        check, views = self.graph_check.current, self.views.current or {}
        return Finding(interview, self.study.options, fits, check, self.study.agreed, views)

    def failed_test(self, question: Question | None) -> IndependenceTest | None:
        """The test that the graph fails for lack of the link that is asked about."""
        failures = self.graph_check.value.failures if self.graph_check.value else ()
        return next((test for test in failures if question == LinkQuestion(test.pair)), None)

    @property
    def belief(self) -> Posterior | None:
        """The posterior, with the estimators' own effect once that has followed."""
        posterior, effect = self.posterior.value, self.mixture.current
        return replace(posterior, effect=effect) if posterior and effect else posterior

    @property
    def truth(self) -> Truth | None:
        graph, table = self.true_graph, self.study.table
        return Truth.within(graph, table) if graph and table else None

    @property
    def moments(self) -> Moments | None:
        """Those that the graph was last learned from, while they are still the study's."""
        return self.learning.value.moments if self.learning.value else None

    @property
    def at_hand(self) -> AtHand:
        """What is final, and so need not be computed again for the report."""
        finding, belief = self.finding, self.belief
        fitted = finding and finding.fits and self.fits.finished and not self.views.busy
        # The belief is only kept up while it is on show.
        believed = self.view != View.DETERMINISTIC and self.study.draws_are_current
        mixed = self.mixture.finished or not (belief and belief.by_graph)
        concluded = believed and self.posterior.finished and mixed
        return AtHand(finding if fitted else None, belief if concluded else None, self.moments)

    def notify(self) -> None:
        if not self._settling:
            self._settling = True
            self._post(self._settle)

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
        self.training.expire()
        job = bayesian.train, self.study, Plan(device=self.device)
        self.training.want(self.study.sampler_inputs, *job)

    def compare_with(self, before: Study) -> None:
        """Tell, in due course, what the study's new table has changed."""
        studies = (study.deriving(draws=None) for study in (before, self.study))
        self.changes.run(jobs.what_changed, *studies)

    def score_against(self, true_graph: Graph) -> None:
        self.true_graph = true_graph
        self.notify()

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
        self.pool.close()

    def _start_afresh(self) -> None:
        for task in self.tasks:
            task.reset()
        model = model_of(self.study)
        self.true_graph = model.graph if model else None
        # A saved study goes on where its last answer was given.
        last = self.study.answers[-1].workspace if self.study.answers else ""
        self.view = View.BAYESIAN if last == View.BAYESIAN else View.DETERMINISTIC

    def _settle(self) -> None:
        if not self._closed:
            try:
                self._follow()
            finally:
                self._settling = False
            self.changed.emit()

    def _follow(self) -> None:
        if self.session.is_open:
            self.due.emit(self.study)
        self.notify()

    def _take_layout(self, layout: Layout) -> None:
        self.session.absorb(replace(self.study, layout=layout))

    def _take_learning(self, learning: deterministic.Learning) -> None:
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

    def _take_draws(self, draws: Draws) -> None:
        self.session.absorb(self.study.deriving(draws=draws, trained_on=self.study.sampler_inputs))
