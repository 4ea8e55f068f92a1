"""The effect: a curve in the deterministic workspace, and a distribution in the Bayesian one."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from app.reporting import plots
from app.reporting.diagnostics import DIAGNOSTICS, GROUPS, Diagnostic, diagnostics_of
from app.reporting.phrases import belief, disputes, effect
from app.reporting.phrases.wording import joined
from app.session.results import Results, View
from app.session.tasks import Task
from app.study import Study
from app.window.dialogs import edit_effect_options
from app.window.plot_view import PlotView
from app.window.widgets import button, column, label, literal, row, say, scrolling
from core.effects.cautions import PossibleClusters
from core.interview.finding import Finding


class EffectPanel(QWidget):
    def __init__(self, results: Results) -> None:
        super().__init__()
        self._results = results
        self.summary, self.details, self.warnings = (
            label(),
            label(role="muted"),
            label(role="warning"),
        )
        self.plot = PlotView(results.pool.drawing, "Plot of the effect", 200)
        self.plot.setMaximumHeight(420)
        self.offer = button("Show what the data can answer", self._take_offer)
        self.clusters = button("Clusters", self._answer_clusters)
        self.resume = button("Start again", results.update_all)
        self.options = button("Options…", self._edit_options, "link")
        self._chosen: Diagnostic | None = None
        self.views = {
            view: button(view.title if view else "Estimate", partial(self._choose, view), "link")
            for view in (None, *DIAGNOSTICS)
        }
        for link in self.views.values():
            link.setCheckable(True)
        content = column(
            self.summary,
            self.offer,
            self.resume,
            self.warnings,
            row(*self.views.values(), None, self.options, spacing=10),
            (self.plot, 100),
            self.details,
            self.clusters,
            None,
            margin=8,
        )
        self.setLayout(column(scrolling(content)))

    def refresh(self) -> None:
        results, study = self._results, self._results.study
        bayesian = results.view == View.BAYESIAN
        task: Task[Any] = results.fits
        if bayesian:
            task = results.mixture if results.posterior.fresh else results.posterior
        view = self._offer_views(None if bayesian else results.finding)
        summary, details, warnings = self._show_belief() if bayesian else self._show_curves(view)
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
        noticed = None if bayesian or view else self._noticed
        self.clusters.setVisible(noticed is not None)
        if noticed:
            grouped = f"Cluster by {study.label(noticed.column)}"
            self.clusters.setText(
                literal("The rows are independent" if noticed.assumed else grouped)
            )
        self.resume.setVisible(task.stopped)
        self.options.setVisible(bool(study.query and study.table))

    def _offer_views(self, finding: Finding | None) -> Diagnostic | None:
        """Gives the diagnostic to show in place of the estimate's own plot, if any."""
        offered = diagnostics_of(finding.effect if finding else None)
        shown = self._chosen if self._chosen in offered else None
        for view, link in self.views.items():
            link.setVisible(view in offered if view else bool(offered))
            link.setChecked(view == shown)
        return shown

    def _choose(self, view: Diagnostic | None) -> None:
        self._chosen = view
        self.refresh()

    def _show_curves(self, view: Diagnostic | None) -> tuple[str, str, str]:
        results, study = self._results, self._results.study.deriving(draws=None)
        # The last plot stays while the next is on its way, so that the panel doesn't jump.
        fits, finding = None if results.fits.stopped else results.fits.value, results.finding
        if view and finding and finding.effect:
            self.plot.show_plot(view.plot, finding.effect, study)
            return effect.headline(finding, study), view.sentence(finding.effect, study), ""
        self.plot.show_plot(plots.effect_curves, fits if fits and fits.unadjusted else None, study)
        if not (finding and study.query and study.table):
            return "", "", ""
        return (
            effect.headline(finding, study),
            joined(
                *disputes.consequences(finding),
                *effect.details(finding, study),
                *effect.cautions(finding, study),
            ),
            "",
        )

    def _show_belief(self) -> tuple[str, str, str]:
        posterior, study = self._results.belief, self._results.study
        found = posterior.effect if posterior else None
        self.plot.show_plot(plots.effect_distribution, found if found and found.known else None)
        if posterior is None or study.table is None:
            return "", "", ""
        doubt = "This is provisional: two independent runs of the sampler don't agree yet."
        current = (posterior.query, posterior.options) == (study.query, study.options)
        return (
            belief.headline(posterior, study) if current else "",
            joined(
                belief.trust(posterior, study),
                belief.details(posterior, study) if current else "",
                *posterior.notes,
            ),
            doubt if found and not posterior.converged else "",
        )

    @property
    def _noticed(self) -> PossibleClusters | None:
        fits = self._results.fits.current
        cautions = fits.effects[0].cautions if fits and fits.effects else ()
        return next((each for each in cautions if isinstance(each, PossibleClusters)), None)

    def _answer_clusters(self) -> None:
        """Take the other view of the groups that were noticed."""
        if noticed := self._noticed:
            study, cluster = self._results.study, "" if noticed.assumed else noticed.column
            self._use(study.with_options(replace(study.options, cluster=cluster)))

    def _take_offer(self) -> None:
        if (fits := self._results.fits.value) and fits.offer:
            self._use(self._results.study.with_options(fits.offer))

    def _edit_options(self) -> None:
        before = self._results.study
        if edited := edit_effect_options(self, before):
            self._chosen = GROUPS if edited.options.by != before.options.by else self._chosen
            # Results may have arrived while the dialog was open.
            self._use(replace(edited, derived=self._results.study.derived))

    def _use(self, study: Study) -> None:
        self._results.session.edit("Change the effect", study)
