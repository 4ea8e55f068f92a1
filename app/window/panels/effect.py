"""The effect: a curve in the deterministic workspace, and a distribution in the Bayesian one."""

from dataclasses import replace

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
            label(),
            label(role="muted"),
            label(role="warning"),
        )
        self.plot = PlotView(results.drawing, "Plot of the effect", 200)
        self.plot.setMaximumHeight(420)
        self.offer = button("Show what the data can answer", self._take_offer)
        self.resume = button("Start again", results.update_all)
        self.options = button("Contrast, population and model…", self._edit_options, "link")
        content = column(
            self.summary,
            self.offer,
            self.resume,
            self.warnings,
            (self.plot, 100),
            self.details,
            row(self.options, None),
            None,
            margin=8,
        )
        self.setLayout(column(scrolling(content)))

    def refresh(self) -> None:
        results, study = self._results, self._results.study
        bayesian = results.view == View.BAYESIAN
        task = results.posterior if bayesian else results.analysis
        summary, details, warnings = self._show_belief() if bayesian else self._show_curves()
        if study.query is None:
            summary = "Choose a cause and an outcome at the top to see the effect."
        elif study.table is None:
            summary = "Attach a table from the File menu to estimate the effect."
        elif task.error:
            summary = str(task.error.args[0])
        elif task.stopped:
            summary, details, warnings = "The fit was cancelled.", "", ""
        elif task.busy and not (bayesian and summary):
            summary = "Working out the effect…"
        say(self.summary, summary or "The effect appears once there is a graph.")
        say(self.details, details)
        say(self.warnings, warnings)
        analysis = results.analysis.current
        self.offer.setVisible(bool(not bayesian and analysis and analysis.offer))
        self.resume.setVisible(task.stopped)
        self.options.setVisible(bool(study.query and study.table))

    def _show_curves(self) -> tuple[str, str, str]:
        study, analysis = replace(self._results.study, draws=None), self._results.analysis.value
        if analysis is None or analysis.query != study.query or self._results.analysis.stopped:
            self.plot.show_plot(plots.effect_curves, None)
            return "", "", ""
        self.plot.show_plot(plots.effect_curves, analysis if analysis.unadjusted else None, study)
        warnings = " ".join(analysis.warnings) if analysis.effects else ""
        return analysis.summary, f"{analysis.basis} {analysis.sensitivity}".strip(), warnings

    def _show_belief(self) -> tuple[str, str, str]:
        posterior = self._results.posterior.value
        self.plot.show_plot(plots.effect_distribution, posterior.effect if posterior else None)
        if posterior is None:
            return "", "", ""
        doubt = "This is provisional: two independent runs of the sampler don't agree yet."
        return (
            posterior.sentence,
            " ".join([posterior.caveat, *posterior.notes]).strip(),
            doubt * bool(posterior.effect and not posterior.converged),
        )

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
