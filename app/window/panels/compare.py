"""The two methods side by side, on this study's own answers."""

from PySide6.QtWidgets import QWidget

from app.methods.retrospect import retrospect
from app.reporting import comparison_plots, plots
from app.reporting.phrases.comparison import account, agreement, difference, scored, verdict
from app.session.conversation import Conversation
from app.study import Workspace
from app.window.lines import Lines
from app.window.plot_view import PlotView
from app.window.widgets import Fold, button, column, label, panel, row, say, scrolling
from core.interview.questions import Question


class ComparisonPanel(QWidget):
    def __init__(self, conversation: Conversation) -> None:
        super().__init__()
        results = conversation.results
        self._conversation, self._results = conversation, results
        self.agreement, self.score = label(role="heading"), label()
        self._hint = label("Click a pair to ask the expert about it.", "muted")
        self.differences = Lines("Where the graphs differ", lambda ab: conversation.ask_about(*ab))
        self.differences.setMinimumHeight(130)
        self.verdict, self.ask = label(), button("Put this to the expert", self._ask)
        self.plot = PlotView(results.pool.drawing, "Both effects on one axis", 130)
        self.plot.setMaximumHeight(150)
        self.questions = label()
        self.course = PlotView(results.pool.drawing, "What each method held after each answer", 280)
        self.course.setMaximumHeight(340)
        self._past = panel(column(self.course, self.questions, spacing=8))
        self.details = Fold("The course of the interview", self._past)
        self.details.link.clicked.connect(lambda: results.notify())
        content = column(
            self.verdict,
            row(self.ask, None),
            self.plot,
            self.agreement,
            self.score,
            self._hint,
            (self.differences, 100),
            self.details,
            None,
            margin=10,
            spacing=8,
        )
        self.setLayout(column(scrolling(content)))

    def refresh(self) -> None:
        results, both = self._results, self._results.comparison.value
        study, truth = results.study, results.truth
        self.details.setVisible(both is not None)
        self.ask.setVisible(self._assumption is not None)
        self.plot.show_plot(plots.both_effects, both if study.query else None)
        self._look_back()
        self.course.show_plot(comparison_plots.own_course, results.retrospect.value)
        for part in self._hint, self.differences:
            part.setVisible(bool(both and both.disagreements))
        say(self.agreement, agreement(both) if both else self._obstacle())
        say(self.score, scored(both, truth) if both and truth else "")
        say(self.verdict, verdict(both, study) if both and study.query else "")
        if both is None:
            return
        self.questions.setText("\n".join(account(both, each, study.label) for each in Workspace))
        # Those that touch the cause or the outcome come first.
        pairs = sorted(both.disagreements, key=lambda ends: -len({*ends} & {*(study.query or ())}))
        self.differences.offer([(difference(both, ends, study.label), ends) for ends in pairs])

    def _look_back(self) -> None:
        """Only on request, since each answer takes a graph and a belief of its own."""
        results = self._results
        task, study, truth = results.retrospect, results.study, results.truth
        task.keep_to((study.query, study.options, study.given, study.sampler_inputs, truth))
        if self._past.isHidden() or not study.log:
            task.reset()
        elif study.graph_is_current and study.draws_are_current:
            # Once with the first sample, and again when the sampler has come to rest.
            task.want((study.log, results.training.busy), retrospect, study, truth)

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
