"""Whether the canvas shows the whole graph or an excerpt, and which variables stay in that."""

from collections.abc import Iterable, Sequence

from app.methods import excerpt
from app.methods.layout.arranging import arrange, largest
from app.session.results import Results, View
from app.study import Layout
from core.graph import Edge, Graph, Pair, Point
from core.interview.interview import Interview

_NEXT_QUESTIONS = 3
_MOST_STAYING = 16


class Focus:
    def __init__(self, results: Results) -> None:
        self._results = results
        self.layout = Layout()
        """The excerpt's places."""
        self.omitted: set[Edge] = set()
        """The links between its variables that the excerpt leaves out."""
        self.unseen = 0
        """How many variables of the adjustment set it has no room for."""
        self._chosen: bool | None = None
        self._requests: tuple[tuple[str, ...], ...] = ((),)
        self._query = results.study.query
        self._inputs: object = None
        results.session.replaced.connect(self._start_afresh)

    @property
    def offered(self) -> bool:
        study = self._results.study
        return study.query is not None or excerpt.is_large(study)

    @property
    def on(self) -> bool:
        """Until the user says otherwise, a large graph is shown in part and a small one whole."""
        wanted = excerpt.is_large(self._results.study) if self._chosen is None else self._chosen
        return wanted and self.offered

    def toggle(self) -> None:
        if not self.offered:
            self._results.study.require_query()
        self._chosen = not self.on

    def include(self, names: Iterable[str]) -> None:
        self._requests = (*self._requests, tuple(names))

    def move(self, name: str, place: Point) -> None:
        self.layout = self.layout.placing(name, place)

    def tidy(self) -> None:
        self.layout, self._requests, self._inputs = Layout(), ((),), None

    def follow(self, graph: Graph, asked: Sequence[str]) -> None:
        """Bring in what now matters, and let go of what no longer does."""
        results, study = self._results, self._results.study
        if study.query != self._query:
            self._query = study.query
            self.tidy()
        between_cards = study.reviews_graph and self._unsettled and self.layout.positions
        if between_cards and results.view == View.DETERMINISTIC:
            return  # The next card brings other variables, and must not wait for this layout.
        interview = results.interview.value
        interview = interview if interview and interview.query == study.query else None
        wanted = asked, self._requests, self._differing
        inputs = graph, interview, wanted, study.table, study.log, results.view
        if (inputs, self._unsettled) != self._inputs:
            self._inputs = inputs, self._unsettled
            self._place(graph, None if results.view == View.BAYESIAN else interview, asked)

    @property
    def _unsettled(self) -> bool:
        results = self._results
        return results.learning.busy or results.quick_regression.busy or results.interview.busy

    @property
    def _differing(self) -> list[Pair]:
        """In Compare, the first pairs on which the two graphs differ."""
        both = self._results.comparison.value if self._results.view == View.COMPARE else None
        return list(both.disagreements)[:_NEXT_QUESTIONS] if both else []

    def _place(self, graph: Graph, interview: Interview | None, asked: Sequence[str]) -> None:
        study, names = self._results.study, self._names(graph, interview, asked)
        part = excerpt.subgraph(graph, names, interview)
        self.omitted = set(graph.among(names).edges).difference(part.edges)
        self.unseen = len(set(excerpt.adjusted(interview)).difference(names))
        box = largest(self._results.node_size(study.label(name)) for name in names)
        order = excerpt.chronology(study, interview, names)
        self.layout = arrange(part, box, order, self.layout)

    def _names(self, graph: Graph, interview: Interview | None, asked: Sequence[str]) -> list[str]:
        results, study = self._results, self._results.study
        posterior = results.posterior.value
        query = study.query if graph.index.keys() >= {*(study.query or ())} else None
        wanted: list[Sequence[str]] = [(name,) for name in (*asked, *self._requests[-1])]
        wanted += self._differing
        if query and results.view == View.BAYESIAN and posterior:
            upcoming = posterior.questions[:_NEXT_QUESTIONS]
            wanted += [each.question.names for each in upcoming if each.worthwhile]
        bearing = excerpt.excerpt(graph, query, interview if query else None, wanted)
        # What a person has named stays while there is room. The newest are the last to go.
        named = set().union(*self._requests, *(answer.names for answer in study.answers if query))
        waiting = self._unsettled and self.layout.links
        staying = (name for name in reversed(self.layout.positions) if name in named or waiting)
        names = dict.fromkeys([*bearing, *(name for name in staying if name in graph.index)])
        return list(names)[: max(len(bearing), _MOST_STAYING)]

    def _start_afresh(self) -> None:
        self._chosen = None
        self.tidy()
