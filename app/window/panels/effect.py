"""The effect: a curve in the deterministic workspace, and a distribution in the Bayesian one."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from app.reporting import plots
from app.window.dialogs import edit_effect_options
from app.window.plot_view import PlotView
from app.window.results import Results, View
from app.window.widgets import button, column, label, row, say, scrolling
from core.effects import EffectOptions


class EffectPanel(QWidget):
    def __init__(self, results: Results) -> None:
        super().__init__()
        self._results = results
        self.summary, self.details, self.warnings = (
            label(role="heading"),
            label(role="muted"),
            label(role="warning"),
        )
        self.plot = PlotView(results.drawing, "Plot of the effect", 200)
        self.plot.setMaximumHeight(420)
        self.offer = button("Show what the data can answer", self._take_offer)
        self.options = button("Contrast, population and model…", self._edit_options, "link")
        content = column(
            self.summary,
            self.offer,
            self.warnings,
            (self.plot, 100),
            self.details,
            row(self.options, None),
            None,
            margin=8,
        )
        self.setLayout(column(scrolling(content)))

    def refresh(self) -> None:
        results = self._results
        study, analysis, outlook = (
            replace(results.study, sampler=None),
            results.analysis.value,
            results.outlook.value,
        )
        task = results.outlook if results.view == View.BAYESIAN else results.analysis
        summary, details, warnings, plot, shown = "", "", "", None, None
        if study.query is None:
            summary = "Choose a cause and an outcome at the top to see the effect."
        elif study.table is None:
            summary = "Attach a table from the File menu to estimate the effect."
        elif task.error:
            summary = str(task.error.args[0])
        elif results.view == View.BAYESIAN and outlook:
            summary, details, shown = outlook.sentence, outlook.caveat, outlook.effect
            plot = shown and partial(plots.effect_distribution, shown)
        elif results.view != View.BAYESIAN and analysis and analysis.query == study.query:
            summary, details, shown = (
                analysis.summary,
                f"{analysis.basis} {analysis.sensitivity}".strip(),
                analysis,
            )
            warnings = " ".join(analysis.warnings) if analysis.effects else ""
            plot = partial(plots.effect_curves, study, analysis) if analysis.unadjusted else None
        waiting = (
            "Working out the effect…" if task.busy else "The effect appears once there is a graph."
        )
        outdated = task.busy and results.view != View.BAYESIAN and summary
        say(
            self.summary,
            "Updating the effect…" if outdated else summary or waiting,
        )
        say(self.details, details)
        say(self.warnings, warnings)
        self.plot.show_plot(shown, plot)
        self.offer.setVisible(bool(shown is analysis and analysis and analysis.offer))
        self.options.setVisible(bool(study.query and study.table))

    def _take_offer(self) -> None:
        if analysis := self._results.analysis.value:
            self._use(analysis.offer)

    def _edit_options(self) -> None:
        self._use(edit_effect_options(self, self._results.study))

    def _use(self, options: EffectOptions | None) -> None:
        if options:
            self._results.session.edit(
                "Change the effect", self._results.study.configured(effect=options)
            )
