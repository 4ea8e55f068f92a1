"""The effect: a curve in the deterministic workspace, and a distribution in the Bayesian one."""

from PySide6.QtWidgets import QWidget

from app.reporting import plots
from app.reporting.phrases import belief, effect
from app.reporting.phrases.wording import joined
from app.session.results import Results, View
from app.window.dialogs import edit_effect_options
from app.window.plot_view import PlotView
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
        task = results.posterior if bayesian else results.fits
        summary, details, warnings = self._show_belief() if bayesian else self._show_curves()
        if study.query is None:
            summary = "Choose a cause and an outcome at the top to see the effect."
        elif study.table is None:
            summary = "Attach a table from the File menu to estimate the effect."
        elif error := task.error or (None if bayesian else results.interview.error):
            summary = str(error.args[0])
        elif task.stopped:
            summary, details, warnings = "The fit was cancelled.", "", ""
        elif not summary and (task.busy or results.interview.value):
            summary = "Working out the effect…"
        say(self.summary, summary or "The effect appears once there is a graph.")
        say(self.details, details)
        say(self.warnings, warnings)
        fits = results.fits.current
        self.offer.setVisible(bool(not bayesian and fits and fits.offer))
        self.resume.setVisible(task.stopped)
        self.options.setVisible(bool(study.query and study.table))

    def _show_curves(self) -> tuple[str, str, str]:
        results, study = self._results, self._results.study.deriving(draws=None)
        # The last plot stays while the next is on its way, so that the panel doesn't jump.
        fits, finding = None if results.fits.stopped else results.fits.value, results.finding
        self.plot.show_plot(plots.effect_curves, fits if fits and fits.unadjusted else None, study)
        if not (finding and study.query and study.table):
            return "", "", ""
        return (
            effect.headline(finding, study),
            joined(*effect.details(finding, study), *effect.cautions(finding, study)),
            "",
        )

    def _show_belief(self) -> tuple[str, str, str]:
        posterior = self._results.posterior.value
        self.plot.show_plot(plots.effect_distribution, posterior.effect if posterior else None)
        if posterior is None:
            return "", "", ""
        doubt = "This is provisional: two independent runs of the sampler don't agree yet."
        return (
            belief.headline(posterior, self._results.study),
            joined(belief.caveat(posterior), *posterior.notes),
            doubt if posterior.effect and not posterior.converged else "",
        )

    def _take_offer(self) -> None:
        if fits := self._results.fits.value:
            self._use(fits.offer)

    def _edit_options(self) -> None:
        self._use(edit_effect_options(self, self._results.study))

    def _use(self, options: EffectOptions | None) -> None:
        if options:
            self._results.session.edit(
                "Change the effect", self._results.study.with_options(options)
            )
