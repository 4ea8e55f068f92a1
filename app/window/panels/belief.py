"""The Bayesian belief in detail: each pair, the likeliest graphs, and how far to trust it."""

from functools import partial

from PySide6.QtWidgets import QStackedWidget, QWidget

from app.reporting import plots
from app.reporting.phrases.belief import convergence, policy_contribution
from app.reporting.phrases.learning import evidence_notes
from app.reporting.phrases.wording import spell
from app.session.conversation import Conversation
from app.session.results import Results
from app.window.lines import Lines
from app.window.panels.matrix import MatrixPanel
from app.window.plot_view import PlotView
from app.window.widgets import button, column, label, row, say, scrolling
from core.errors import listed
from core.graph import Graph


class BeliefPanel(QWidget):
    def __init__(self, conversation: Conversation) -> None:
        super().__init__()
        self.matrix, self.graphs = MatrixPanel(conversation), GraphsPanel(conversation)
        self.training = TrainingPanel(conversation.results)
        self._pages = self.matrix, self.graphs, self.training
        self._stack = QStackedWidget()
        self._links = []
        for number, title in enumerate(("Matrix", "Graphs", "Training")):
            self._stack.addWidget(self._pages[number])
            self._links.append(button(title, partial(self._turn_to, number), "link"))
            self._links[number].setCheckable(True)
        links = row(*self._links, None, spacing=14)
        links.setContentsMargins(8, 8, 8, 0)
        self.setLayout(column(links, (self._stack, 1), spacing=0))

    def refresh(self) -> None:
        for number, link in enumerate(self._links):
            link.setChecked(number == self._stack.currentIndex())
        self._pages[self._stack.currentIndex()].refresh()

    def _turn_to(self, number: int) -> None:
        self._stack.setCurrentIndex(number)
        self.refresh()


class GraphsPanel(QWidget):
    def __init__(self, conversation: Conversation) -> None:
        super().__init__()
        self._conversation = conversation
        self.lines = Lines("The most probable graphs", self._browse)
        self.setLayout(
            column(
                label("The likeliest graphs, and how each differs. Pick one to see it.", "muted"),
                (self.lines, 1),
                margin=6,
            )
        )

    def refresh(self) -> None:
        results = self._conversation.results
        posterior, lines = results.posterior.value, [("The summary graph", Graph())]
        usual = posterior.summary.edges if posterior else ()
        for share, graph in posterior.likeliest if posterior else ():
            linked = {edge.pair for edge in graph.edges}
            changes = [
                spell(edge, results.study.label) for edge in graph.edges if edge not in usual
            ]
            changes += [
                f"no {spell(edge, results.study.label)}"
                for edge in usual
                if edge.pair not in linked
            ]
            chance = f"{share:.1%}" if share >= 0.001 else "under 0.1%"
            title = f"Graph {len(lines)}, with a chance of {chance}"
            lines.append((f"{title}\n{listed(changes, 3) or 'The same as the summary'}", graph))
        self.lines.offer(lines)

    def _browse(self, graph: Graph) -> None:
        self._conversation.browsing = graph if graph.nodes else None
        self._conversation.results.notify()


class TrainingPanel(QWidget):
    def __init__(self, results: Results) -> None:
        super().__init__()
        self._results = results
        self.state, self.policy = label(), label(role="muted")
        self._notes = label(role="muted")
        self.toggle = button("Pause", self._toggle)
        self.plot = PlotView(results.pool.drawing, "The training curve")
        self.plot.setMaximumHeight(300)
        content = column(
            row((self.state, 1), self.toggle),
            self.policy,
            (self.plot, 100),
            self._notes,
            None,
            margin=8,
        )
        self.setLayout(column(scrolling(content)))

    def refresh(self) -> None:
        results = self._results
        sampler, posterior = results.study.draws, results.posterior.value
        self.state.setText(
            convergence(posterior) if posterior else "No graphs have been weighed yet."
        )
        say(self.policy, policy_contribution(sampler.policy) if sampler else "")
        idle = "Train more" if sampler and sampler.finished else "Resume"
        self.toggle.setText("Pause" if results.training.busy else idle)
        self.toggle.setEnabled(results.study.table is not None)
        notes = evidence_notes(sampler.target.evidence, results.study.label) if sampler else []
        say(self._notes, " ".join(notes))
        self.plot.show_plot(plots.training_curve, sampler)

    def _toggle(self) -> None:
        if self._results.training.busy:
            self._results.training.cancel()
        else:
            self._results.train()
