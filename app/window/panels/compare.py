"""The two methods side by side: on this study, and against a known truth."""

from PySide6.QtWidgets import QFormLayout, QSpinBox, QWidget

from app.methods.trial import Terms, run_trial
from app.reporting import plots
from app.study import Workspace
from app.study.examples import truth_of
from app.window.dialogs import GRAPH_FILES, file_to_open
from app.window.plot_view import PlotView
from app.window.results import Results
from app.window.widgets import button, column, label, row, say, scrolling
from core.explanation import spell
from core.formats import read_graph
from core.graph import Edge, Graph


class ComparisonPanel(QWidget):
    def __init__(self, results: Results) -> None:
        super().__init__()
        self._results = results
        self.verdict, self.differences, self.questions = label(role="heading"), label(), label()
        self.plot = PlotView(results.drawing, "Both effects on one axis", 130)
        self.plot.setMaximumHeight(170)
        self._headings = (
            label("Where the graphs differ", "progress"),
            label("Questions", "progress"),
        )
        content = column(
            self.verdict,
            self.plot,
            self._headings[0],
            self.differences,
            self._headings[1],
            self.questions,
            None,
            margin=10,
            spacing=8,
        )
        self.setLayout(column(scrolling(content)))

    def refresh(self) -> None:
        results, both = self._results, self._results.comparison
        study, outlook = results.study, results.outlook.value
        for part in *self._headings, self.differences, self.questions:
            part.setVisible(both is not None)
        if not (both and outlook):
            errors = (
                task.error
                for task in (results.learning, results.interview, results.training, results.outlook)
            )
            waiting = (
                "Waiting for both methods…"
                if study.table
                else "Attach a table from the File menu to compare the methods."
            )
            self.verdict.setText(next((str(error.args[0]) for error in errors if error), waiting))
            self.plot.show_plot(plots.both_effects, None)
            return

        def said(edge: Edge | None) -> str:
            return spell(edge, study.label) if edge else "no link"

        self.verdict.setText(
            both.verdict + (" The belief is still provisional." * (not outlook.converged))
        )
        self.plot.show_plot(plots.both_effects, both if study.query else None)
        lines = [
            f"{said(ours)},  against  {said(theirs)}"
            for ours, theirs in both.disagreements.values()
        ]
        self.differences.setText(
            "\n".join(["Deterministic, against Bayesian:", *lines]) if lines else "Nowhere."
        )
        self.questions.setText("\n\n".join(both.account(each, study.label) for each in Workspace))


class TrialPanel(QWidget):
    def __init__(self, results: Results) -> None:
        super().__init__()
        self._results = results
        self._truth: Graph | None = None
        self._inputs: object = None
        self._about, self.outcome = label(role="muted"), label(role="warning")
        self.accuracy = QSpinBox(
            minimum=25,
            maximum=100,
            value=90,
            suffix="%",
            accessibleName="The simulated expert's accuracy",
        )
        self.runs = QSpinBox(minimum=2, maximum=1000, value=Terms.runs, accessibleName="Runs")
        self.questions = QSpinBox(
            minimum=1, maximum=100, value=Terms.questions, accessibleName="Questions in each run"
        )
        form = QFormLayout()
        for text, field in (
            ("Accuracy", self.accuracy),
            ("Runs", self.runs),
            ("Questions", self.questions),
        ):
            form.addRow(text, field)
        self.start = button("Run", self._run, "primary")
        self.plot = PlotView(results.drawing, "Errors against the number of questions", 220)
        self.plot.setMaximumHeight(340)
        controls = row(button("Choose the true graph…", self._choose), None, self.start)
        self.setLayout(
            column(
                scrolling(
                    column(
                        self._about, form, controls, self.outcome, (self.plot, 100), None, margin=10
                    )
                )
            )
        )
        results.session.replaced.connect(self._forget)

    def refresh(self) -> None:
        task, study = self._results.trial, self._results.study
        inputs = study.query, study.graph_inputs, study.sampler_inputs, study.settings, self._truth
        if inputs != self._inputs:
            self._inputs = inputs
            task.reset()
        need = (
            "Choose a file with the true graph."
            if not self._truth
            else ""
            if study.query
            else "Choose a cause and an outcome."
        )
        self._about.setText(
            "Where the true graph is known, a simulated expert can answer both methods "
            f"many times over. {need}"
        )
        self.start.setEnabled(bool(not need and study.table and not task.busy))
        say(self.outcome, str(task.error.args[0]) if task.error else "")
        self.plot.show_plot(plots.trial_errors, task.value)

    def _forget(self) -> None:
        self._truth = truth_of(self._results.study)

    def _choose(self) -> None:
        if path := file_to_open(self, "The true graph", GRAPH_FILES):
            self._truth = read_graph(path).graph
            self._results.notify()

    def _run(self) -> None:
        terms = Terms(self.accuracy.value() / 100, self.runs.value(), self.questions.value())
        self._results.trial.run(run_trial, self._results.study, self._truth, terms)
