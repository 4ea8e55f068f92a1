"""Whichway for Python: the command line's functions, on a study that is a value.

    study = whichway.Study.from_frame(frame).answer("sleep -> coffee")
    study.effect("coffee", "alertness").estimate

A result's attributes are the keys of the JSON that the matching command prints.
"""

import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

from agfn.sampling.plan import Plan
from app import study as model
from app.cli.bayesian import DEFAULT_SECONDS
from app.cli.effect_options import AnalysisOptions
from app.cli.options import GraphOptions, Output, StudyOptions
from app.methods import bayesian, deterministic, drivers, what_if
from app.reporting import exports, facts, plots, resolution
from app.reporting import model as reports
from app.reporting.notebook import Record, Result, figure_of
from app.reporting.phrases import belief, effect
from app.reporting.phrases import what_if as phrases
from app.reporting.phrases.questions import asking
from app.study import Workspace, file, mending, opening
from core.effects import Estimator, Population, Scale
from core.effects.design import Pattern
from core.effects.options import parse_value
from core.errors import InputError
from core.formats import Document, dot
from core.formats.network import from_network, to_network
from core.formats.timeline_file import parse_timeline
from core.identification import Query
from core.interview.assumptions import ChoiceIsValid
from core.interview.questions import Question
from core.knowledge.answers import DEFAULT_CONFIDENCE, parse_answers
from core.knowledge.timeline import placement
from core.tables.layout import Dialect
lazy from core.tables.reading import read_frame

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd

__all__ = ["Drivers", "Effect", "Graph", "InputError", "Study", "WhatIf", "open"]

type File = str | PathLike[str]
type Names = str | Sequence[str]
type Method = Literal["deterministic", "bayesian"]
type Value = float | str


class Graph(Result):
    """As `whichway resolve` gives it."""

    edges: list[Record]
    resolved: bool
    expected_wrong: float | None
    questions: list[Record]
    _document: Document

    def to_networkx(self) -> nx.DiGraph:
        """An open link runs both ways, and a hidden cause is a node with `observed="no"`."""
        return to_network(self._document)


class Effect(Result):
    """As `whichway effect` gives it, or in the Bayesian workspace, `whichway sample`."""

    estimate: float | None
    interval: tuple[float, float] | None
    settled: bool
    assumptions: list[Record]
    questions: list[Record]


class WhatIf(Result):
    """As `whichway whatif` gives it."""

    variables: list[Record]


class Drivers(Result):
    """As `whichway drivers` gives it."""

    drivers: list[Record]


def open(path: File, *, missing: Names = (), not_missing: Names = ()) -> Study:
    """A table, a graph or a saved study. A code is written as "-999" or as "income=-1"."""
    study = opening.open_any(Path(path), _dialect(missing, not_missing))
    if opening.is_study(Path(path)):
        study = mending.with_codes(study, _listed(missing), _listed(not_missing))
    return Study(study)


class Study:
    """A table, perhaps a graph, and a log of answers. What changes it gives a new study."""

    def __init__(self, study: model.Study) -> None:
        self._study = study
        """It is replaced only to keep a graph or a belief that has been computed."""

    def __repr__(self) -> str:
        study = self._study
        rows = study.table.rows if study.table else 0
        return (
            f"<Study {study.title!r}: {rows:,} rows, {len(study.variables)} variables, "
            f"{len(study.answers)} answers>"
        )

    @classmethod
    def from_frame(
        cls, frame: pd.DataFrame, *, missing: Names = (), not_missing: Names = ()
    ) -> Self:
        """The frame is read by the same rules as a file."""
        table, dialect = read_frame(frame, _dialect(missing, not_missing))
        return cls(opening.with_table(model.Study(dialect=dialect), table))

    @property
    def variables(self) -> tuple[str, ...]:
        return self._study.variables

    @property
    def answers(self) -> tuple[str, ...]:
        """Those in force."""
        return tuple(map(str, self._study.answers))

    def with_graph(self, graph: File | nx.DiGraph) -> Study:
        """Start from your own graph, in place of a learned one."""
        is_file = isinstance(graph, str | PathLike)
        document = GraphOptions().read(Path(graph)) if is_file else from_network(graph)
        return Study(opening.with_graph(self._study, document))

    def with_counts(self, column: str) -> Study:
        """Each row stands for as many identical ones as that column says."""
        return Study(mending.with_counts(self._study, column))

    def answer(
        self,
        *answers: str,
        expert: str = "",
        confidence: float = DEFAULT_CONFIDENCE,
        outcome: str | None = None,
    ) -> Study:
        """Each is written as for `--answer`. "* before X" leaves out the `outcome`."""
        study = self._study
        outcome = outcome or (study.query.y if study.query else None)
        said = (
            replace(each, expert=expert, confidence=confidence)
            for text in answers
            for each in parse_answers(text, study.variables, outcome, study.answerable)
        )
        return Study(study.answered(*said))

    def randomised(self, *names: str) -> Study:
        """Say that these variables were set by chance."""
        return Study(StudyOptions(randomised=list(names)).apply(self._study))

    def timeline(
        self,
        stages: Mapping[str, float | Literal["input", "output"]],
        *,
        expert: str = "",
        confidence: float = DEFAULT_CONFIDENCE,
    ) -> Study:
        """Place variables in stages. Nothing causes a variable of an earlier one."""
        rows = ((name, str(stage)) for name, stage in stages.items())
        placed = parse_timeline(rows, self.variables, "the timeline").items()
        said = (replace(placement(*each), expert=expert, confidence=confidence) for each in placed)
        return Study(self._study.answered(*said))

    def sample(self, seconds: float = DEFAULT_SECONDS) -> Study:
        """With a Bayesian belief, trained for at most so long. It is else trained on first use."""
        unfinished = bool(self._study.draws and not self._study.draws.finished)
        return Study(bayesian.with_belief(self._study, Plan(seconds), resume=unfinished))

    def graph(self, workspace: Method = "deterministic") -> Graph:
        """The whole graph so far, who stands behind each edge, and what to ask."""
        study = self._ready(None, space := Workspace(workspace))
        if space is Workspace.BAYESIAN:
            found = resolution.of_belief(study, bayesian.posterior(study))
        else:
            found = resolution.of_interview(study, deterministic.interview(study))
        (document, _), lines = exports.resolved(study, space), map(str, found.edges)
        graph = Graph(
            _worded(found.facts, found.questions), lines, partial(dot.draw, document, "png")
        )
        graph._document = document
        return graph

    def next_question(
        self, x: str | None = None, y: str | None = None, workspace: Method = "deterministic"
    ) -> Record | None:
        """For the effect of X on Y, or else for the whole graph. None if no question is left."""
        if bool(x) != bool(y):
            raise InputError("Give both the cause and the outcome, or neither.")
        found = self.effect(x, y, workspace) if x and y else self.graph(workspace)
        return next(iter(found.questions), None)

    def effect(
        self,
        x: str,
        y: str,
        workspace: Method = "deterministic",
        *,
        contrast: tuple[Value, Value] | None = None,
        adjust: Names | None = None,
        through: Names = (),
        instrument: str | None = None,
        front_door: Names = (),
        event: Value | None = None,
        scale: Literal["difference", "ratio", "odds"] | None = None,
        population: Literal["all", "treated", "untreated", "overlap"] | None = None,
        estimator: Literal["debiased", "linear", "boosting", "forest"] | None = None,
        where: Names = (),
        by: str | None = None,
        cluster: str | None = None,
        weights: str | None = None,
        time: str | None = None,
        horizon: float | None = None,
        unit: str | None = None,
        period: str | None = None,
        rule_out: Names = (),
    ) -> Effect:
        """The effect of X on Y. The options are the command's, and `front_door` is `--mediator`."""
        choices = AnalysisOptions(
            contrast=contrast and (str(contrast[0]), str(contrast[1])),
            adjust=_listed(adjust or ()),
            through=_listed(through),
            instrument=instrument,
            mediator=_listed(front_door),
            event=None if event is None else str(event),
            scale=Scale(scale) if scale else None,
            population=Population(population) if population else None,
            estimator=Estimator(estimator) if estimator else None,
            where=_listed(where),
            by=by,
            cluster=cluster,
            weights=weights,
            time=time,
            horizon=horizon,
            unit=unit,
            period=period,
            rule_out=list(map(Pattern, _listed(rule_out))),
        )
        study = self._ready(Query(x, y), space := Workspace(workspace), choices)
        if adjust is not None:  # Here, unlike on the command line, the set can be empty.
            study = study.with_options(replace(study.options, adjust=tuple(_listed(adjust))))
        if space is Workspace.DETERMINISTIC:
            return _found_effect(study)
        if study.options.chooses_route or study.options.through or by:
            raise InputError(
                "Only the deterministic workspace takes a route, a split or subgroups."
            )
        return _believed_effect(study)

    def what_if(self, settings: Mapping[str, Value], workspace: Method = "deterministic") -> WhatIf:
        """Set some variables for everyone, and see how the mean of each other would change."""
        study = self._ready(self._study.query, space := Workspace(workspace))
        table = study.require_table()
        values = {name: parse_value(table[name], str(value)) for name, value in settings.items()}
        fitted, scenario = what_if.one_scenario(study, space, values)
        lines = (line for each in scenario.reached for line in phrases.response_lines(each, study))
        plot = partial(reports.scenario_plot, fitted, scenario, study)
        return WhatIf(reports.of_scenario(fitted, scenario, study), lines, figure_of(plot))

    def drivers(self, y: str, *, event: Value | None = None) -> Drivers:
        """The causes of Y, ranked by their total effects."""
        study = self._ready(self._study.query, Workspace.DETERMINISTIC)
        shared = drivers.shared_options(study, y, None if event is None else str(event))
        ranked = drivers.drivers(study, y, shared)
        plot = partial(reports.drivers_plot, reports.driver_chart(ranked, y, study))
        lines = map(phrases.driver_line, ranked)
        return Drivers(reports.of_drivers(ranked, y, study), lines, figure_of(plot))

    def save(self, path: File, *, force: bool = False) -> None:
        """Unless by `force`, it won't overwrite a file whose answers would be lost."""
        Output(save=Path(path), force=force).write(self._study, Path(path))

    def show(self) -> Study:
        """Open the window on the study, wait until it is closed, and give what was saved there."""
        with tempfile.TemporaryDirectory() as folder:
            file.save(self._study, path := Path(folder, f"study{file.SUFFIX}"))
            command = [sys.executable, "-P", "-m", "app", "open", str(path)]
            ended = subprocess.run(command, capture_output=True, text=True, errors="replace")
            if ended.returncode:
                raise InputError(f"The window did not run. {ended.stderr.strip()}")
            return Study(file.load(path))

    def _ready(
        self, query: Query | None, workspace: Workspace, choices: AnalysisOptions | None = None
    ) -> model.Study:
        """Turned to the query, with the workspace's graph or belief, which are kept."""
        study = self._study.asking(query)
        study = choices.apply(study) if choices else study
        if workspace is Workspace.BAYESIAN:
            study = bayesian.with_belief(study, Plan(DEFAULT_SECONDS))
        else:
            study = deterministic.with_graph(study)
        self._study = replace(self._study, derived=study.derived)
        return study


def _found_effect(study: model.Study) -> Effect:
    finding = deterministic.finding(study)
    found = _worded(facts.of_finding(finding, study), finding.questions)
    if finding.assumptions.first(ChoiceIsValid):
        raise InputError(found["summary"])
    fits = finding.fits
    plot = figure_of(partial(plots.effect_curves, fits, study)) if fits and fits.effects else None
    return Effect(found, effect.details(finding, study), plot)


def _believed_effect(study: model.Study) -> Effect:
    posterior = bayesian.conclusion(study)
    whole, mixture = facts.of_posterior(posterior, study), posterior.effect
    if not (mixture and whole["effect"]):
        raise InputError(belief.headline(posterior, study))
    found = whole["effect"] | {key: whole[key] for key in ("assumptions", "converged", "warnings")}
    plot = figure_of(partial(plots.effect_distribution, mixture)) if mixture.known else None
    found = _worded(found, posterior.assumptions.questions)
    return Effect(found, [belief.details(posterior, study)], plot)


def _worded(found: facts.Facts, questions: Sequence[Question]) -> facts.Facts:
    """With these questions, each with its `text`."""
    pairs = zip(facts.of_questions(questions), questions, strict=True)
    return found | {"questions": [each | {"text": asking(asked, str)} for each, asked in pairs]}


def _dialect(missing: Names, not_missing: Names) -> Dialect:
    return Dialect(missing=tuple(_listed(missing)), not_missing=tuple(_listed(not_missing)))


def _listed(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names)
