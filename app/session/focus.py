"""Whether the canvas shows the whole graph or an excerpt, and which variables stay in that."""

from collections.abc import Iterable

from app.methods import arrangement, excerpt
from app.methods.arrangement import Arrangement
from app.session.conversation import Conversation
from app.session.results import View
from core.graph import Edge, Graph, Pair, Point
from core.interview.interview import Interview
from core.knowledge.log import Log

_NEXT_QUESTIONS = 3


class Focus:
    def __init__(self, conversation: Conversation) -> None:
        self._conversation, self._results = conversation, conversation.results
        self.arrangement: Arrangement | None = None
        """The excerpt's places, once they are known."""
        self.omitted: set[Edge] = set()
        """The links between its variables that the excerpt leaves out."""
        self.unseen = 0
        """How many variables of the adjustment set it has no room for."""
        self._sorted_from: Log | None = None
        self._chosen: bool | None = None
        self._requests: tuple[tuple[str, ...], ...] = ((),)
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
        self._requests = (*self._requests, tuple(names))

    def move(self, name: str, place: Point) -> None:
        if self.arrangement:
            self.arrangement = self.arrangement.moving(name, place)

    def tidy(self) -> None:
        self.arrangement, self._requests, self._inputs = None, ((),), None

    def follow(self, graph: Graph, asked: Pair | None) -> None:
        """Bring in what now bears on the query, and let go of what no longer does."""
        results, study = self._results, self._results.study
        query, interview = study.require_query(), results.interview.value
        if self._conversation.sorting:
            self._sorted_from = study.log if self._sorted_from is None else self._sorted_from
            return
        # A sorting changes too much to follow, and the canvas is out of sight while it lasts.
        sorted_anew, self._sorted_from = self._sorted_from not in (None, study.log), None
        if sorted_anew or (self.arrangement and self.arrangement.query != query):
            self.tidy()
        # Places are for keeps, so the first are not chosen for a graph that is about to change.
        if self._unsettled and not self.arrangement:
            return
        if not graph.index.keys() >= {*query} or (interview and interview.query != query):
            return
        inputs = graph, interview, asked, self._requests, study.table, results.view, self._unsettled
        if inputs != self._inputs:
            self._inputs = inputs
            self._place(graph, None if results.view == View.BAYESIAN else interview, asked)

    @property
    def _unsettled(self) -> bool:
        results = self._results
        return results.learning.busy or results.quick_regression.busy or results.interview.busy

    def _place(self, graph: Graph, interview: Interview | None, asked: Pair | None) -> None:
        study, names = self._results.study, self._names(graph, interview, asked)
        part = excerpt.subgraph(graph, names, interview)
        self.omitted = set(graph.among(names).edges).difference(part.edges)
        self.unseen = len(set(excerpt.adjusted(interview)).difference(names))
        order = excerpt.chronology(study, graph, self._results.interview.value, names)
        sizes = {name: self._results.node_size(study.label(name)) for name in names}
        relabelled = any(self._sizes.get(name, size) != size for name, size in sizes.items())
        self._sizes = sizes
        if self.arrangement and not relabelled:
            self.arrangement = arrangement.extended(self.arrangement, part, sizes, order)
        else:
            self.arrangement = arrangement.lay_out(part, study.require_query(), sizes, order)

    def _names(self, graph: Graph, interview: Interview | None, asked: Pair | None) -> list[str]:
        results, posterior = self._results, self._results.posterior.value
        wanted: list[Iterable[str]] = [asked or (), *([name] for name in self._requests[-1])]
        if results.view == View.BAYESIAN and posterior:
            wanted += [
                q.question.names for q in posterior.questions[:_NEXT_QUESTIONS] if q.worthwhile
            ]
        bearing = excerpt.excerpt(graph, results.study.require_query(), interview, wanted)
        # What a person has named stays while there is room. The newest are the last to go.
        named = set().union(*self._requests, *(answer.names for answer in results.study.answers))
        in_sight = reversed(self.arrangement.positions) if self.arrangement else ()
        staying = (name for name in in_sight if name in named or self._unsettled)
        names = dict.fromkeys([*bearing, *(name for name in staying if name in graph.index)])
        return list(names)[: excerpt.MOST_READABLE]

    def _start_afresh(self) -> None:
        self._chosen = self._sorted_from = None
        self.tidy()
