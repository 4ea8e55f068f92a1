"""Whether the canvas shows the whole graph or an excerpt, and which variables stay in that."""

from collections.abc import Iterable, Sequence

from app.methods import excerpt, timeline
from app.methods.timeline import Timeline
from app.session.conversation import Conversation
from app.session.results import View
from core.graph import Graph, Pair, Point

_NEXT_QUESTIONS = 3


class Focus:
    def __init__(self, conversation: Conversation) -> None:
        self._conversation, self._results = conversation, conversation.results
        self.timeline: Timeline | None = None
        """The excerpt's places, once they are known."""
        self._chosen: bool | None = None
        self._requested: tuple[str, ...] = ()
        self._sizes: dict[str, Point] = {}
        self._inputs: object = None
        self._results.session.replaced.connect(self._start_afresh)

    @property
    def on(self) -> bool:
        """Until the user says otherwise, a large graph is shown in part and a small one whole."""
        study = self._results.study
        wanted = excerpt.is_large(study) if self._chosen is None else self._chosen
        return wanted and study.query is not None

    def toggle(self) -> None:
        self._results.study.require_query()
        self._chosen = not self.on

    def include(self, names: Iterable[str]) -> None:
        self._requested = tuple(names)

    def move(self, name: str, place: Point) -> None:
        if self.timeline:
            self.timeline = self.timeline.moving(name, place)

    def tidy(self) -> None:
        self.timeline, self._requested, self._inputs = None, (), None

    def follow(self, graph: Graph, asked: Pair | None) -> None:
        """Bring in what now bears on the query. What is in sight stays while there is room."""
        results, study = self._results, self._results.study
        query, interview = study.require_query(), results.interview.value
        if self.timeline and self.timeline.query != query:
            self.tidy()
        # Places are for keeps, so the first are not chosen for a graph that is about to change.
        unsettled = results.learning.busy or results.screening.busy or results.interview.busy
        if self._conversation.sorting or (unsettled and not self.timeline):
            return
        if not graph.index.keys() >= {*query} or (interview and interview.query != query):
            return
        inputs = graph, interview, asked, self._requested, study.table, study.knowledge
        if inputs == self._inputs:
            return
        self._inputs = inputs

        names = self._names(graph, asked)
        sizes = {name: results.node_size(study.label(name)) for name in names}
        order = excerpt.chronology(study, graph, interview, names)
        relabelled = any(self._sizes.get(name, size) != size for name, size in sizes.items())
        self._sizes = sizes
        if self.timeline and not relabelled:
            self.timeline = timeline.extended(self.timeline, graph.among(names), sizes, order)
        else:
            self.timeline = timeline.lay_out(graph.among(names), query, sizes, order)

    def _names(self, graph: Graph, asked: Pair | None) -> Sequence[str]:
        results = self._results
        interview, posterior = results.interview.value, results.posterior.value
        wanted: list[Iterable[str]] = [asked or (), *([name] for name in self._requested)]
        if results.view == View.BAYESIAN and posterior:
            wanted += [q.pair for q in posterior.questions[:_NEXT_QUESTIONS] if q.worthwhile]
            interview = None
        bearing = excerpt.excerpt(graph, results.study.require_query(), interview, wanted)
        # The newest come last among the positions, and are the last to go.
        in_sight = reversed(self.timeline.positions) if self.timeline else ()
        names = dict.fromkeys([*bearing, *(name for name in in_sight if name in graph.index)])
        return list(names)[: excerpt.MOST_READABLE]

    def _start_afresh(self) -> None:
        self._chosen = None
        self.tidy()
