"""What the user is trying out on the graph: some settings, or the causes of one outcome.

None of it is part of the study, and nothing is computed while it is not on show.
"""

from collections.abc import Iterator
from dataclasses import replace
from enum import Enum, auto

from app.methods import drivers, what_if
from app.methods.what_if import GraphModel
from app.reporting.model import DriverChart, driver_chart
from app.session.results import Results, View
from app.session.tasks import Task
from app.study import Study, Workspace
from core.identification import Query
from core.progress import Progress, silent


class Topic(Enum):
    WHAT_IF = auto()
    DRIVERS = auto()


class Exploration:
    def __init__(self, results: Results) -> None:
        self.results = results
        self.topic: Topic | None = None
        self.settings: dict[str, float] = {}
        self.outcome: str | None = None
        self.model = Task[GraphModel](results.pool.heavy, results.notify)
        self.drivers = Task[DriverChart](results.pool.idle, results.notify)
        self._shown_from: object = None
        self._table_inputs = ""
        results.tasks += self.model, self.drivers
        results.session.replaced.connect(self._start_afresh)
        results.due.connect(self._follow)

    def show(self, topic: Topic | None) -> None:
        if topic != self.topic:
            self.topic = topic
            self.results.notify()

    def set(self, name: str, value: float | None) -> None:
        """None lets the variable be as it was."""
        entries = (self.settings | {name: value}).items()
        self.settings = {each: to for each, to in entries if to is not None}
        self.results.notify()

    def add(self, name: str) -> None:
        if name not in self.settings:
            self.set(name, what_if.first_setting(self.results.study.require_table()[name]))

    def choose_outcome(self, name: str | None) -> None:
        self.outcome = name
        self.results.notify()

    def open_analysis(self, cause: str) -> None:
        """Turn the study to a driver's own analysis."""
        study, query = self.results.study, Query(cause, self.outcome or "")
        turned = drivers.asking(study, query, drivers.shared_options(study, query.y))
        self.results.session.edit("Choose the cause and the outcome", turned)

    def _start_afresh(self) -> None:
        self.settings, self.outcome = {}, None

    def _follow(self, study: Study) -> None:
        if study.table_inputs != self._table_inputs:  # A value's code may now mean another.
            self._table_inputs, self.settings = study.table_inputs, {}
        if self.outcome not in study.variables:
            self.outcome = study.query.y if study.query else None
        start = study.start and replace(study.start, stability=())
        inputs = study.table, start, study.knowledge, study.answers, study.settings
        self._follow_settings(study, inputs)
        self._follow_outcome(study.deriving(draws=None), inputs)

    def _follow_settings(self, study: Study, inputs: object) -> None:
        """A scenario takes hundredths of a second, so it is found here and not in a worker."""
        results, bayesian = self.results, self.results.view == View.BAYESIAN
        if not (self.topic is Topic.WHAT_IF and self.settings):
            results.scenario = self._shown_from = None
            return
        study = study if bayesian else study.deriving(draws=None)
        if (results.training if bayesian else results.learning).busy:
            self.model.expire()
        else:
            workspace = Workspace.BAYESIAN if bayesian else Workspace.DETERMINISTIC
            names = frozenset(self.settings)
            key = inputs, study.draws, study.options.design, names
            self.model.want(key, what_if.graph_model, study, workspace, names, None)
        model = self.model.current
        if (model, self.settings) != self._shown_from:
            self._shown_from = model, self.settings
            results.scenario = what_if.scenario(model, self.settings) if model else None

    def _follow_outcome(self, study: Study, inputs: object) -> None:
        if self.topic is Topic.DRIVERS and self.outcome and study.graph_is_current:
            shared = drivers.shared_options(study, self.outcome)
            own = [each for each in study.analyses if each.query.y == self.outcome]
            chosen = [each for each in own if each.options != shared]
            self.drivers.keep_to((inputs, self.outcome, shared, chosen))
            self.drivers.want(True, _charts, study, self.outcome)
        elif self.drivers.busy or self.topic is Topic.DRIVERS:
            self.drivers.reset()


def _charts(study: Study, y: str, progress: Progress = silent) -> Iterator[DriverChart]:
    for ranked in drivers.refining(study, y, progress):
        yield driver_chart(ranked, y, study)
