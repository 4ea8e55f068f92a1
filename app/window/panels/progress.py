"""How much of the whole graph has been confirmed, and which arrows are left."""

from collections.abc import Callable

from PySide6.QtWidgets import QProgressBar, QWidget

from app.methods.provenance import edge_sources
from app.reporting.phrases import review
from app.reporting.phrases.belief import trust
from app.reporting.phrases.wording import joined, spell
from app.session.conversation import Conversation
from app.session.results import View
from app.window.lines import Lines
from app.window.widgets import Fold, button, column, label, row, say, scrolling
from core.graph import Edge, Graph
from core.knowledge.provenance import Provenance, coverage


class ProgressPanel(QWidget):
    def __init__(self, conversation: Conversation, export: Callable[[], object]) -> None:
        super().__init__()
        self._results = conversation.results
        self._inputs: object = None
        self.count, self.note = label(role="answer"), label(role="muted")
        self.bar = QProgressBar(textVisible=False, accessibleName="Arrows confirmed")
        self.lines = Lines("Unconfirmed arrows", lambda edge: conversation.ask_about(*edge.pair))
        self.fold = Fold("Still unconfirmed", self.lines)
        self.export = button("Export the graph…", export)
        parts = self.count, self.bar, self.note, row(self.export, None), (self.fold, 100), None
        self.setLayout(column(scrolling(column(*parts, margin=8, spacing=8))))

    def refresh(self) -> None:
        results, study = self._results, self._results.study
        inputs = study, results.view, results.interview.value, results.posterior.value
        if inputs == self._inputs:
            return
        self._inputs, (graph, sources) = inputs, self._shown()
        covered = coverage(graph, sources, study.link_constraints)
        left = [edge for edge, each in sources.items() if not each.confirmed]
        say(self.count, review.progress(covered) if graph.nodes else "")
        say(self.note, self._doubt() or (review.absences(covered) if graph.edges else ""))
        self.bar.setRange(0, max(covered.edges, 1))
        self.bar.setValue(covered.confirmed)
        self.bar.setVisible(bool(graph.edges))
        self.lines.offer([(spell(edge, study.label), edge) for edge in left])
        self.fold.setVisible(bool(left))
        self.export.setVisible(bool(graph.edges) and not left)

    def _doubt(self) -> str:
        """How wrong the belief expects its graph to be, and how far it trusts the table."""
        results, posterior = self._results, self._results.posterior.value
        if not (posterior and results.view == View.BAYESIAN and results.study.table):
            return ""
        return joined(review.expected_wrong(posterior.doubt), trust(posterior, results.study))

    def _shown(self) -> tuple[Graph, dict[Edge, Provenance]]:
        results = self._results
        interview, posterior = results.interview.value, results.posterior.value
        if results.view == View.BAYESIAN:
            graph = posterior.summary if posterior else Graph()
            return graph, edge_sources(results.study, graph)
        if interview is None:
            return Graph(), {}
        state = interview.state
        return state.graph, edge_sources(results.study, state.graph, state.reasons)
