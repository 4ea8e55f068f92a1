"""The two methods side by side: on this study, and against a known truth."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QSpinBox, QWidget

from app.methods.trial import Terms, run_trial
from app.reporting import plots
from app.reporting.phrases.comparison import account, trial_outcome, verdict
from app.reporting.phrases.wording import spell
from app.session.conversation import Conversation
from app.session.results import Results
from app.study import Workspace
from app.study.examples import truth_of
from app.window.dialogs import GRAPH_FILES, file_to_open
from app.window.lines import Lines
from app.window.plot_view import PlotView
from app.window.widgets import Fold, button, column, label, panel, row, say, scrolling
from core.errors import counted
from core.formats import read_graph
from core.graph import Edge, Graph
from core.interview.questions import (
    Question,
)
from core.knowledge.answers import LEAST_CONFIDENCE


class ComparisonPanel(QWidget):
    pair_chosen = Signal(object)

    def __init__(self, conversation: Conversation) -> None:
        super().__init__()
        results = conversation.results
        self._conversation, self._results = conversation, results
        self.ask = button("Put this to the expert", self._ask)
        self.verdict, self.questions = label(role="heading"), label()
        self.plot = PlotView(results.pool.drawing, "Both effects on one axis", 130)
        self.plot.setMaximumHeight(150)
        self._count = label(role="progress")
        self.differences = Lines("Where the graphs differ", self.pair_chosen.emit)
        self.differences.setMinimumHeight(220)
        rest = column(self.questions, self._count, (self.differences, 1), spacing=8)
        self.details = Fold("Details", panel(rest))
        content = column(
            self.verdict,
            row(self.ask, None),
            self.plot,
            (self.details, 100),
            None,
            margin=10,
            spacing=8,
        )
        self.setLayout(column(scrolling(content)))

    def refresh(self) -> None:
        results, both = self._results, self._results.comparison.value
        study = results.study
        self.details.setVisible(both is not None)
        self.ask.setVisible(self._assumption is not None)
        self.plot.show_plot(plots.both_effects, both if study.query else None)
        if both is None:
            self.verdict.setText(self._obstacle())
            return

        def said(edge: Edge | None) -> str:
            return spell(edge, study.label)

        self.questions.setText("\n".join(account(both, each, study.label) for each in Workspace))
        # Those that touch the cause or the outcome come first.
        pairs = sorted(both.disagreements, key=lambda ends: -len({*ends} & {*(study.query or ())}))
        count = (
            f"The graphs differ on {counted(len(pairs), 'pair')}" if pairs else "The graphs agree"
        )
        self.verdict.setText(verdict(both, study) if study.query else f"{count}.")
        say(self._count, count if study.query else "")
        entry = "{} and {}\nDeterministic: {}\nBayesian: {}".format
        self.differences.offer(
            [(entry(*map(study.label, ab), *map(said, both.disagreements[ab])), ab) for ab in pairs]
        )

    @property
    def _assumption(self) -> Question | None:
        both = self._results.comparison.value
        return both.survival.assumption if both and both.survival else None

    def _ask(self) -> None:
        if question := self._assumption:
            self._conversation.ask_for_the_belief(question)

    def _obstacle(self) -> str:
        results = self._results
        if results.study.table is None:
            return "Attach a table from the File menu to compare the methods."
        tasks = results.learning, results.interview, results.training, results.posterior
        return next((str(t.error.args[0]) for t in tasks if t.error), "Waiting for both methods…")


class TrialPanel(QWidget):
    def __init__(self, results: Results) -> None:
        super().__init__()
        self._results = results
        self._truth: Graph | None = None
        self._inputs: object = None
        self._about, self.outcome = label(role="muted"), label(role="warning")
        self.accuracy = QSpinBox(
            minimum=round(100 * LEAST_CONFIDENCE),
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
        self._source, self.summary = label(), label()
        self.start = button("Run", self._run, "primary")
        self.plot = PlotView(results.pool.drawing, "Errors against the number of questions", 220)
        self.plot.setMaximumHeight(340)
        controls = row(
            button("Choose the true graph…", self._choose), (self._source, 1), self.start
        )
        content = column(
            self._about,
            form,
            controls,
            self.outcome,
            self.summary,
            (self.plot, 100),
            None,
            margin=10,
        )
        self.setLayout(column(scrolling(content)))
        results.session.replaced.connect(self._forget)

    def refresh(self) -> None:
        task, study = self._results.trial, self._results.study
        inputs = study.query, study.options, study.sampler_inputs, study.settings, self._truth
        if inputs != self._inputs:
            self._inputs = inputs
            task.reset()
        need = "" if study.query else "Choose a cause and an outcome."
        need = need if self._truth else "Choose a file with the true graph."
        self._about.setText(
            "Where the true graph is known, a simulated expert can answer both methods "
            f"many times over. {need}"
        )
        self.start.setEnabled(bool(not need and study.table and not task.busy))
        self.start.setText("Running…" if task.busy else "Run")
        say(self.summary, trial_outcome(task.value) if task.value else "")
        say(self.outcome, str(task.error.args[0]) if task.error else "")
        self.plot.show_plot(plots.trial_errors, task.value)

    def _forget(self) -> None:
        self._truth = truth_of(self._results.study)
        self._source.setText("The example's own" if self._truth else "")

    def _choose(self) -> None:
        if path := file_to_open(self, "The true graph", GRAPH_FILES):
            self._truth = read_graph(path).graph
            self._source.setText(path.name)
            self._results.notify()

    def _run(self) -> None:
        terms = Terms(self.accuracy.value() / 100, self.runs.value(), self.questions.value())
        if self._results.study.draws:
            self._results.training.cancel()  # It would take the cores, and can be resumed.
        self._results.trial.run(run_trial, self._results.study, self._truth, terms)
