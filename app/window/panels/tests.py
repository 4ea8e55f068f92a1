"""The graph's tests against the table, with the plot of the failure that is being asked about."""

from PySide6.QtWidgets import QWidget

from app.reporting import graph_plots
from app.reporting.phrases.contradictions import claim, outcome_of, tally
from app.session.conversation import Conversation
from app.window.lines import Lines
from app.window.panels.card import Card
from app.window.plot_view import PlotView
from app.window.widgets import column, label, say
from core.independence import IndependenceTest
from core.interview.questions import (
    LinkQuestion,
)

_MOST_LISTED = 60


class GraphTestsPanel(QWidget):
    def __init__(self, conversation: Conversation, card: Card) -> None:
        super().__init__()
        self._conversation, self._results, self._card = conversation, conversation.results, card
        self.summary = label()
        self.plot = PlotView(self._results.pool.drawing, "Plot of the failed test", 150)
        self.plot.setMaximumHeight(300)
        self.lines = Lines("Tests, worst first", self._ask)
        self.lines.setMinimumHeight(45)
        self.setLayout(column(self.summary, (self.plot, 3), (self.lines, 1), margin=6))

    def refresh(self) -> None:
        task, study = self._results.graph_check, self._results.study
        check, failed = task.current, self._results.failed_test(self._card.prompt.question)
        if task.error:
            say(self.summary, str(task.error.args[0]))
        else:
            waiting = "Testing the graph…" if task.busy else "The graph has not been tested."
            say(self.summary, tally(check) if check else waiting)
        tests = check.tests[:_MOST_LISTED] if check else ()
        self.lines.offer([(f"{claim(t, study.label)}\n{outcome_of(t)}", t) for t in tests])
        shown = failed if failed and failed.profile else None
        self.plot.show_plot(graph_plots.failed_test, shown, study.deriving(draws=None))

    def _ask(self, test: IndependenceTest) -> None:
        self._conversation.ask(LinkQuestion(test.pair))
