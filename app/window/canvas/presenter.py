"""What each view of the canvas shows, and where, given the study and its results."""

from dataclasses import replace

from app.session import jobs
from app.session.conversation import Conversation
from app.session.focus import Focus
from app.session.layout import LARGE, route
from app.session.results import View
from app.study import Layout
from app.window.canvas import picture
from app.window.canvas.nodes import node_sizes
from app.window.canvas.picture import Picture
from core.graph import Pair, Point, pair

_MOST_MARKED = 8


class Presenter:
    def __init__(self, conversation: Conversation) -> None:
        self._conversation, self._results = conversation, conversation.results
        self.focus = Focus(conversation)
        self.measuring = False
        """Whether each link shows its sign and strength."""
        self.marks_only_some = False
        """Whether the compared graphs differ in too many links to mark them all."""
        self._routed_for: dict[str, Point] = {}

    def pictures(self, asked: Pair | None) -> tuple[list[Picture], Layout]:
        """One picture for each view. `asked` is the pair on the card."""
        whole = self._workspaces()
        pictures = self._measured(whole)
        if self.focus.on:
            self.focus.follow(whole[0].graph, asked)
            places = self.focus.arrangement.positions if self.focus.arrangement else {}
            pictures = [each.among(places, self.focus.omitted) for each in pictures]
            pictures, layout = self._with_question(pictures, asked), Layout(places)
        else:
            pictures = self._with_question(pictures, asked)
            layout = self._routed(pictures)
        return [each.previewing(self._conversation.preview) for each in pictures], layout

    def neighbours(self, name: str) -> tuple[str, ...]:
        """A variable, and all that are linked to it."""
        graph = self._workspaces()[0].graph
        return name, *graph.names(graph.adjacent[graph.index[name]])

    def _workspaces(self) -> list[Picture]:
        results, study = self._results, self._results.study
        interview, posterior = results.interview.value, results.posterior.value
        ours = theirs = Picture()
        if results.view != View.BAYESIAN and interview:
            effect = results.finding.effect if results.finding else None
            ours = picture.deterministic(study, interview, effect.estimand if effect else None)
        elif results.view != View.BAYESIAN and study.start and results.interview.error:
            ours = picture.plain(study, study.start.graph)
        if results.view != View.DETERMINISTIC and posterior:
            comparing = results.view == View.COMPARE
            graph = posterior.summary if comparing else self._conversation.browsing
            theirs = picture.bayesian(study, posterior, graph)
        if results.view == View.COMPARE:
            return [ours, theirs]
        return [theirs if results.view == View.BAYESIAN else ours]

    def _with_question(self, pictures: list[Picture], asked: Pair | None) -> list[Picture]:
        results, conversation, shown = self._results, self._conversation, pictures[0]
        if results.view == View.COMPARE:
            both, query = results.comparison.value, results.study.query
            pairs = list(both.disagreements if both else ())
            self.marks_only_some = query is not None and len(pairs) > _MOST_MARKED
            if self.marks_only_some:
                pairs = [ends for ends in pairs if set(ends) & set(query or ())]
            return [each.disputing(pairs) for each in pictures]
        if asked and set(asked) <= shown.nodes.keys() and not conversation.browsing:
            neutral = results.view == View.BAYESIAN and not conversation.revealed
            return [shown.asking(pair(*asked), neutral=neutral)]
        return pictures

    def _measured(self, pictures: list[Picture]) -> list[Picture]:
        task, study = self._results.strengths, self._results.study
        if not (self.measuring and study.table):
            task.reset()
            return pictures
        inputs = study.table, study.query or (), [each.graph for each in pictures]
        task.want(inputs, jobs.edge_strengths, *inputs)
        if task.current is None:
            return pictures
        return [each.measuring(found) for each, found in zip(pictures, task.current, strict=True)]

    def _routed(self, pictures: list[Picture]) -> Layout:
        """The study's layout, with curves added for the links that it has none for."""
        task, study = self._results.link_routes, self._results.study
        layout = study.layout
        nodes = {name for each in pictures for name in each.nodes}
        places = {name: at for name, at in layout.positions.items() if name in nodes}
        links = {edge.pair for each in pictures for edge in each.among(places).edges}
        links -= {pair(a, b) for a, b, _ in layout.routes}
        if places != self._routed_for:
            self._routed_for = places
            task.reset()
        if links and len(places) <= LARGE:
            task.want(links, route, sorted(links), places, node_sizes(study, places))
        return replace(layout, routes=layout.routes + (task.value or ()))
