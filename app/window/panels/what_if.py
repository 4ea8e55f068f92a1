"""Putting the graph to work: setting some variables, and ranking the causes of one."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QSlider, QWidget

from app.methods.what_if import common_levels
from app.reporting import model
from app.reporting.phrases import what_if as phrases
from app.reporting.phrases.effect import value_of
from app.reporting.phrases.wording import joined
from app.session.exploration import Exploration, Topic
from app.session.results import View
from app.window.plot_view import PlotView
from app.window.widgets import (
    button,
    choice,
    column,
    label,
    panel,
    refill,
    row,
    say,
    scrolling,
)
from core.tables import Column, Kind

_STOPS = 101
_ROW_PIXELS, _AXIS_PIXELS = 26, 44
"""The height of one driver in the plot, and of the axis under them all."""


class WhatIfPanel(QWidget):
    analysis_opened = Signal()

    def __init__(self, exploration: Exploration) -> None:
        super().__init__()
        self._exploration, self._results = exploration, exploration.results
        self.topic = Topic.WHAT_IF
        titles = {Topic.WHAT_IF: "Set a variable", Topic.DRIVERS: "Rank the causes"}
        self.links = {
            t: button(text, partial(self.turn_to, t), "link") for t, text in titles.items()
        }
        for link in self.links.values():
            link.setCheckable(True)
        self.settings = _Settings(exploration)
        self.drivers = _Drivers(exploration, self.analysis_opened.emit)
        links = row(*self.links.values(), None, spacing=14)
        self.setLayout(
            column(scrolling(column(links, self.settings, self.drivers, None, margin=8)))
        )

    def turn_to(self, topic: Topic) -> None:
        self.topic = topic
        self._results.notify()

    def refresh(self) -> None:
        """The causes are ranked by the deterministic interview, so only its workspace has them."""
        both = self._results.view == View.DETERMINISTIC
        topic = self.topic if both else Topic.WHAT_IF
        self._exploration.show(topic)
        for each, link in self.links.items():
            link.setVisible(both)
            link.setChecked(each is topic)
        self.settings.setVisible(topic is Topic.WHAT_IF)
        self.drivers.setVisible(topic is Topic.DRIVERS)
        (self.settings if topic is Topic.WHAT_IF else self.drivers).refresh()


class _Settings(QWidget):
    def __init__(self, exploration: Exploration) -> None:
        super().__init__()
        self._exploration, self._results = exploration, exploration.results
        self.controls: dict[Column, _Control] = {}
        self._rows = column()
        self.adder = choice("A variable to set", chosen=self._add)
        self.summary, self.warnings, self.note = label(), label(role="warning"), label(role="muted")
        self.figures = label()
        parts = self._rows, self.adder, self.summary, self.warnings, self.figures, self.note
        self.setLayout(column(*parts, spacing=8))

    def _add(self, name: str | None) -> None:
        if name:
            self._exploration.add(name)

    def refresh(self) -> None:
        study, settings, task = (
            self._results.study,
            self._exploration.settings,
            self._exploration.model,
        )
        table = study.require_table()
        if (columns := [table[name] for name in settings]) != list(self.controls):
            self.controls = {
                each: _Control(each, settings[each.name], partial(self._exploration.set, each.name))
                for each in columns
            }
            refill(self._rows, self.controls.values())
        others = [(c.title, c.name) for c in table.used if c.name not in settings and c.varies]
        self.adder.offer([("And also set…" if settings else "Choose a variable…", None), *others])
        summary, warnings, note, lines = "", list[str](), "", list[str]()
        if not settings:
            summary = "Give a variable one value in every row, and see what would change."
        elif task.error:
            summary = str(task.error.args[0])
        elif (scenario := self._results.scenario) and task.value:
            summary = phrases.headline(scenario, study)
            warnings = phrases.warnings(task.value, scenario, study)
            note = phrases.grounds(task.value, scenario, study)
            for each in scenario.reached:
                lines += phrases.response_lines(each, study)
        else:
            summary = "The calculation was cancelled." if task.stopped else "Fitting the model…"
        say(self.summary, summary)
        say(self.warnings, joined(*warnings))
        say(self.note, note)
        say(self.figures, "\n".join(lines))


class _Control(QWidget):
    """A slider over a number's quantiles, or a list of a category's values."""

    def __init__(self, own: Column, value: float, set_to: Callable[[float | None], None]) -> None:
        super().__init__()
        title, shown = label(own.title, "heading"), label(wrap=False)
        self.input: QWidget
        if own.kind is Kind.CONTINUOUS:
            shares = np.linspace(0, 1, _STOPS)
            stops = np.union1d(np.nanquantile(own.values, shares, method="nearest"), value).tolist()
            self.input = slider = QSlider(Qt.Orientation.Horizontal, maximum=len(stops) - 1)
            slider.setAccessibleName(own.title)
            slider.setValue(stops.index(value))
            slider.valueChanged.connect(lambda k: shown.setText(value_of(own, stops[k])))
            slider.valueChanged.connect(lambda k: set_to(stops[k]))
            shown.setText(value_of(own, value))
        else:
            levels = [(own.wording(level), level) for level in common_levels(own)]
            self.input = listing = choice(own.title, levels, set_to)
            listing.select(value)
        self.release = button("Remove", lambda: set_to(None), "link", "Let it be as it was.")
        self.setLayout(
            column(row((title, 1), shown, self.release, spacing=10), self.input, spacing=2)
        )


class _Drivers(QWidget):
    def __init__(self, exploration: Exploration, opened: Callable[[], object]) -> None:
        super().__init__()
        self._exploration, self._opened = exploration, opened
        self.outcome = choice("The outcome", chosen=exploration.choose_outcome)
        self.summary = label()
        self.plot = _RowsPlot(exploration.results.pool.drawing, "The causes, by their effects")
        self.plot.setCursor(Qt.CursorShape.PointingHandCursor)
        self.plot.clicked.connect(self._open_at)
        self.causes = choice("The cause to analyse", chosen=self._open)
        chooser = panel(row(label("What drives", wrap=False), (self.outcome, 1)))
        self.setLayout(column(chooser, self.summary, self.plot, self.causes, spacing=8))

    def refresh(self) -> None:
        exploration, task = self._exploration, self._exploration.drivers
        columns = exploration.results.study.require_table().used
        self.outcome.offer([("Choose an outcome…", None), *((c.title, c.name) for c in columns)])
        if not self.outcome.view().isVisible():
            self.outcome.select(exploration.outcome)
        chart = task.current
        rows = chart.rows if chart else ()
        waiting = "The calculation was cancelled." if task.stopped else "Fitting each cause…"
        if task.error or not chart:
            summary = str(task.error.args[0]) if task.error else waiting
        else:
            summary = chart.headline if task.finished else "These are first estimates."
        say(self.summary, summary if exploration.outcome else "")
        self.plot.setFixedHeight(_ROW_PIXELS * len(rows) + _AXIS_PIXELS)
        self.plot.show_plot(model.drivers_plot, chart if rows else None)
        named = ((exploration.results.study.label(each.name), each.name) for each in rows)
        self.causes.offer([("Click a cause to open its analysis", None), *named])
        self.causes.setVisible(bool(rows))

    def _open_at(self, height: float) -> None:
        chart, position = self._exploration.drivers.current, int(height // _ROW_PIXELS)
        if chart and position < len(chart.rows):
            self._open(chart.rows[position].name)

    def _open(self, cause: str | None) -> None:
        self.causes.select(None)
        if cause:
            self._exploration.open_analysis(cause)
            self._opened()


class _RowsPlot(PlotView):
    clicked = Signal(float)
    """How far down."""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.clicked.emit(event.position().y())
