"""The effect: a curve in the deterministic workspace, and a distribution in the Bayesian one."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtWidgets import QWidget

from app.reporting import plots
from app.reporting.diagnostics import DIAGNOSTICS, GROUPS, Diagnostic, diagnostics_of
from app.reporting.phrases import assumptions, belief, effect, glance
from app.reporting.phrases.wording import joined
from app.session.results import Results, View
from app.session.tasks import Task
from app.study import Study
from app.window.dialogs.effect import edit_effect_options, measures, measuring
from app.window.plot_view import PlotView
from app.window.widgets import Fold, button, choice, column, label, row, say, scrolling
from core.effects.cautions import Clustered
from core.effects.options import event_of
from core.interview.finding import Finding


class _Texts(NamedTuple):
    summary: str = ""
    answer: str = ""
    """The figure, in large type."""
    note: str = ""
    details: Sequence[str] = ()
    """Shown on request."""
    warning: str = ""


class EffectPanel(QWidget):
    def __init__(self, results: Results) -> None:
        super().__init__()
        self._results = results
        self.answer, self.summary = label(role="answer"), label()
        self.warnings, self.note = label(role="warning"), label(role="muted")
        self.details = label(role="muted")
        self.fold = Fold("Details", self.details)
        self.event_choice = choice("Which value of the outcome counts", chosen=self._count)
        self.plot = PlotView(results.pool.drawing, "Plot of the effect", 180)
        self.plot.setMaximumHeight(420)
        self.offer = button("Show what the data can answer", self._take_offer)
        self.clusters = button("The rows are independent", self._deny_clusters)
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
            self.answer,
            self.summary,
            self.offer,
            self.resume,
            self.warnings,
            row(*self.views.values(), None, self.options, spacing=10),
            (self.plot, 100),
            self.note,
            self.event_choice,
            self.clusters,
            self.fold,
            None,
            margin=8,
        )
        self.setLayout(column(scrolling(content)))
        results.session.replaced.connect(self._start_afresh)

    def _start_afresh(self) -> None:
        self._chosen = None

    def refresh(self) -> None:
        results, study = self._results, self._results.study
        bayesian = results.view == View.BAYESIAN
        task: Task[Any] = results.fits
        if bayesian:
            task = results.mixture if results.posterior.fresh else results.posterior
        view = self._offer_views(None if bayesian else results.finding)
        texts = self._show_belief() if bayesian else self._show_curves(view)
        if study.query is None:
            texts = _Texts("The effect appears once there is a cause and an outcome.")
        elif study.table is None:
            texts = _Texts("Attach a table from the File menu to estimate the effect.")
        elif error := task.error or (None if bayesian else results.interview.error):
            texts = _Texts(str(error.args[0]))
        elif task.stopped:
            texts = _Texts("The calculation was cancelled.")
        elif not texts.summary and (task.busy or results.interview.value):
            texts = texts._replace(summary="Working out the effect…")
        say(self.answer, texts.answer)
        say(self.summary, texts.summary or "The effect appears once there is a graph.")
        say(self.warnings, texts.warning)
        say(self.note, texts.note)
        self.details.setText("\n\n".join(filter(None, texts.details)))
        self.fold.setVisible(any(texts.details))
        self._offer_events()
        fits = results.fits.current
        self.offer.setVisible(bool(not bayesian and fits and fits.offer))
        noticed = None if bayesian or view else self._noticed
        self.clusters.setVisible(noticed is not None)
        self.resume.setVisible(task.stopped)
        self.options.setVisible(bool(study.query and study.table))

    def _offer_events(self) -> None:
        """Offer the choice of event, since a numeric code doesn't say which value is meant."""
        study = self._results.study
        columns = study.table.used if study.table else ()
        y = next((each for each in columns if study.query and each.name == study.query.y), None)
        event = event_of(y, study.options) if y else None
        self.event_choice.offer(measures(y) if y and event is not None else ())
        if not self.event_choice.view().isVisible():
            self.event_choice.select(event)
        self.event_choice.setVisible(self.event_choice.count() > 1)

    def _count(self, event: float | None) -> None:
        study = self._results.study
        y = study.require_table()[study.require_query().y]
        self._use(study.with_options(measuring(study.options, y, event)))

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

    def _show_curves(self, view: Diagnostic | None) -> _Texts:
        results, study = self._results, self._results.study.deriving(draws=None)
        # The last plot stays while the next is on its way, so that the panel doesn't jump.
        fits, finding = None if results.fits.stopped else results.fits.value, results.finding
        if view and finding and finding.effect:
            self.plot.show_plot(view.plot, finding.effect, study)
        else:
            drawn = fits if fits and fits.unadjusted else None
            self.plot.show_plot(plots.effect_curves, drawn, study)
        if not (finding and study.query and study.table):
            return _Texts()
        summary = joined(effect.headline(finding, study), glance.by_unit(finding, study))
        answer = glance.answer(finding, study)
        if view and finding.effect:
            return _Texts(summary, answer, view.sentence(finding.effect, study))
        pressing, routine = glance.remarks(finding, study)
        return _Texts(summary, answer, joined(glance.in_brief(finding, study), *pressing), routine)

    def _show_belief(self) -> _Texts:
        posterior, study = self._results.belief, self._results.study
        found = posterior.effect if posterior else None
        self.plot.show_plot(plots.effect_distribution, found if found and found.known else None)
        if posterior is None or study.table is None:
            return _Texts()
        if (posterior.query, posterior.options) != (study.query, study.options):
            return _Texts()
        doubt = "This is provisional: the chances are still shifting."
        trust, poor = belief.trust(posterior, study), belief.fits_poorly(posterior, study)
        rests_on = assumptions.grounds(posterior.assumptions, study.label)
        return _Texts(
            belief.headline(posterior, study),
            glance.believed_answer(posterior, study),
            joined(*posterior.notes),
            ["" if poor else trust, belief.details(posterior, study), *rests_on],
            joined(doubt if found and not posterior.converged else "", trust if poor else ""),
        )

    @property
    def _noticed(self) -> Clustered | None:
        fits = self._results.fits.current
        cautions = fits.effects[0].cautions if fits and fits.effects else ()
        return next((each for each in cautions if isinstance(each, Clustered)), None)

    def _deny_clusters(self) -> None:
        study = self._results.study
        design = replace(study.options.design, cluster="")
        self._use(study.with_options(replace(study.options, design=design)))

    def _take_offer(self) -> None:
        if (fits := self._results.fits.value) and fits.offer:
            self._use(self._results.study.with_options(fits.offer))

    def _edit_options(self) -> None:
        before, finding = self._results.study, self._results.finding
        adjusted = finding.effect.estimand.covariates if finding and finding.effect else ()
        if edited := edit_effect_options(self, before, adjusted):
            self._chosen = GROUPS if edited.options.by != before.options.by else self._chosen
            # Results may have arrived while the dialog was open.
            self._use(replace(edited, derived=self._results.study.derived))

    def _use(self, study: Study) -> None:
        self._results.session.edit("Change the effect", study)
