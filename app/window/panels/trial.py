"""The two methods against a known truth, with a simulated expert."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QSpinBox, QWidget

from agfn.posterior.results import Strategy
from app.methods.trial import Terms, trials
from app.methods.truth import Truth
from app.reporting import comparison_plots
from app.reporting.phrases.trial import outcome, paragraph
from app.session.results import Results
from app.study.examples import model_of
from app.window.dialogs import GRAPH_FILES, file_to_open
from app.window.plot_view import PlotView
from app.window.widgets import Fold, button, captioned, column, label, panel, row, say, scrolling
from core.formats import read_graph
from core.knowledge.answers import LEAST_CONFIDENCE

_ABOUT = (
    "Where the true graph is known, a simulated expert can answer both methods many times over."
)
_SIDE = 290


class TrialPanel(QWidget):
    def __init__(self, results: Results, export: Callable[[], None]) -> None:
        super().__init__()
        self._results = results
        least = round(100 * LEAST_CONFIDENCE)
        self.accuracy = QSpinBox(minimum=least, maximum=100, suffix="%")
        self.accuracy.setValue(round(100 * Terms.accuracy))
        self.confidence = QSpinBox(
            minimum=least - 1, maximum=99, suffix="%", specialValueText="Its accuracy"
        )
        self.dont_know = QSpinBox(maximum=100, suffix="%")
        self.runs = QSpinBox(minimum=2, maximum=1000, value=Terms.runs)
        self.judgements = QSpinBox(minimum=1, maximum=1000, value=Terms.judgements)
        self.persistent = QCheckBox("Errors persist when asked again")
        self.timeline = QCheckBox("Give a timeline first")
        self.timeline.setToolTip("The study's own, or else one read off the true graph.")
        self.fresh = QCheckBox("Draw a fresh table for each run")
        self.strategies = QCheckBox("Add the other Bayesian strategies")
        self._source, self.failure = label(role="muted"), label(role="warning")
        self.choose = button("Choose the true graph…", self._choose)
        self.start = button("Run", self._run_or_stop, "primary")
        self.export = button("Export…", export, hint="The figure, the CSV and the paragraph.")
        self.summary, self.paragraph = label(role="heading"), label()
        self.paragraph.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.details = Fold("Methods and results", self.paragraph)
        self.plot = PlotView(results.pool.drawing, "Errors against the number of judgements", 400)

        fields = {"Accuracy": self.accuracy, "Runs": self.runs, "Judgements": self.judgements}
        rarer = {"Stated confidence": self.confidence, "“Don't know”": self.dont_know}
        more = column(captioned(rarer), self.persistent, self.fresh, self.strategies)
        settings = panel(
            column(
                self.choose,
                self._source,
                captioned(fields),
                self.timeline,
                Fold("More settings", panel(more)),
                row((self.start, 1), self.export),
                None,
                spacing=8,
            )
        )
        settings.setFixedWidth(_SIDE)
        found = column(self.summary, self.failure, (self.plot, 100), self.details, None)
        self.setLayout(column(scrolling(row(settings, (found, 1), margin=12, spacing=24))))
        results.session.replaced.connect(self._start_afresh)

    def refresh(self) -> None:
        results, task = self._results, self._results.trial
        study = results.study
        task.keep_to(
            (study.query, study.options, study.sampler_inputs, study.given, results.true_graph)
        )
        if study.table is None:
            waiting = "Attach a table from the File menu to compare the methods."
        else:
            waiting = "Running the first interviews…" if task.busy else _ABOUT
        say(self.summary, outcome(trial) if (trial := task.value) else waiting)
        say(self.failure, str(task.error.args[0]) if task.error else "")
        self.paragraph.setText(paragraph(trial) if trial else "")
        self.details.setVisible(trial is not None)
        for control in self.choose, self.start:
            control.setEnabled(study.table is not None)
        self.start.setText("Stop" if task.busy else "Run")
        self.export.setEnabled(trial is not None)
        self.plot.show_plot(comparison_plots.trial_curves, trial)

    def _start_afresh(self) -> None:
        simulated = model_of(self._results.study) is not None
        self._source.setText("The example's own" * simulated)
        self.fresh.setChecked(simulated)

    def _choose(self) -> None:
        if path := file_to_open(self, "The true graph", GRAPH_FILES):
            study = self._results.study
            graph = read_graph(path, columns=study.names).graph
            self._results.score_against(Truth.of(graph, study).graph)
            self._source.setText(path.name)

    def _run_or_stop(self) -> None:
        results = self._results
        if results.trial.busy:
            results.trial.cancel()
            return
        if not results.truth:
            self._choose()
        if truth := results.truth:
            terms = self._terms()
            self.refresh()  # A new truth resets the task, which must come before the run.
            results.training.cancel()  # It would take the cores, and can be resumed.
            results.retrospect.reset()  # The trial would wait behind it.
            results.trial.reset()
            results.trial.run(trials, results.study.deriving(draws=None), truth, terms)

    def _terms(self) -> Terms:
        stated = self.confidence.value()
        more = (Strategy.CROSS_ENTROPY, Strategy.INFORMATION_GAIN)
        # With no query, the Bayesian method asks by information gain itself.
        others = more[: 1 + bool(self._results.study.query)] if self.strategies.isChecked() else ()
        return Terms(
            self.accuracy.value() / 100,
            self.runs.value(),
            self.judgements.value(),
            confidence=stated / 100 if stated > self.confidence.minimum() else None,
            dont_know=self.dont_know.value() / 100,
            persistent=self.persistent.isChecked(),
            timeline=self.timeline.isChecked(),
            fresh=self.fresh.isChecked(),
            methods=(*Terms.methods, *others),
        )
