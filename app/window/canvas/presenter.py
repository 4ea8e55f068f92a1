"""What each view of the canvas shows, and where, given the study and its results."""

from dataclasses import replace

from app.methods.layout.lanes import lanes_of
from app.reporting.phrases.what_if import node_notes
from app.session import jobs
from app.session.conversation import Conversation
from app.session.focus import Focus
from app.session.results import View
from app.window.canvas import picture
from app.window.canvas.picture import Note, Picture
from core.graph import Graph, Point, pair
from core.interview.questions import CausesQuestion, FormulaQuestion, Question

_MOST_CELLS = 2_000_000
"""On a larger table, strengths take too long to find unasked."""


class Presenter:
    def __init__(self, conversation: Conversation) -> None:
        self._conversation, self._results = conversation, conversation.results
        self.focus = Focus(self._results)
        self.measuring = False
        """Whether each link shows its sign and strength."""

    def pictures(self, asked: Question | None) -> tuple[list[Picture], dict[str, Point]]:
        """One picture for each view, and the places. `asked` is the question on the card."""
        whole, study = self._workspaces(), self._results.study
        pictures, places = self._measured(whole), study.layout.positions
        if self.focus.on:
            self.focus.follow(whole[0].graph, asked.names if asked else ())
            places = self.focus.layout.positions
            pictures = [each.among(places, self.focus.omitted) for each in pictures]
        if scenario := self._results.scenario:
            notes = {
                name: Note(text, "accent" if name in scenario.settings else "outcome")
                for name, text in node_notes(scenario, study).items()
            }
            pictures, asked = [each.noting(notes) for each in pictures], None
        pictures, lanes = self._with_question(pictures, asked), lanes_of(study)
        preview = self._conversation.preview
        return [replace(each.previewing(preview), lanes=lanes) for each in pictures], places

    def neighbours(self, name: str) -> tuple[str, ...]:
        """A variable, and all that are linked to it."""
        graph = self._workspaces()[0].graph
        return name, *graph.names(graph.adjacent[graph.index[name]])

    def _workspaces(self) -> list[Picture]:
        """Until a method has a graph, its picture has the variables alone."""
        results, study = self._results, self._results.study
        interview, posterior = results.interview.value, results.posterior.value
        ours = theirs = picture.plain(study, Graph(study.variables))
        if results.view != View.BAYESIAN and interview:
            effect = results.finding.effect if results.finding else None
            ours = picture.deterministic(study, interview, effect.estimand if effect else None)
        elif results.view != View.BAYESIAN and study.start and results.interview.error:
            ours = picture.in_conflict(study)
        if results.view != View.DETERMINISTIC and posterior:
            comparing = results.view == View.COMPARE
            graph = posterior.summary if comparing else self._conversation.browsing
            theirs = picture.bayesian(study, posterior, graph)
        if results.view == View.COMPARE:
            return [ours, theirs]
        return [theirs if results.view == View.BAYESIAN else ours]

    def _with_question(self, pictures: list[Picture], asked: Question | None) -> list[Picture]:
        results, conversation, shown = self._results, self._conversation, pictures[0]
        if results.view == View.COMPARE:
            both = results.comparison.value
            return [each.disputing(both.disagreements if both else ()) for each in pictures]
        if asked is None or isinstance(asked, FormulaQuestion) or conversation.browsing:
            return pictures
        if isinstance(asked, CausesQuestion):
            return [shown.listing(asked)]
        if len(asked.names) != 2 or not set(asked.names) <= shown.nodes.keys():
            return [shown.lighting(asked.names)]
        neutral = results.view == View.BAYESIAN and not conversation.revealed
        return [shown.asking(pair(*asked.names), neutral=neutral)]

    def _measured(self, pictures: list[Picture]) -> list[Picture]:
        """With the strengths as figures on request, and as shades wherever links are many."""
        task, study = self._results.strengths, self._results.study
        table, crowded = study.table, any(each.crowded for each in pictures)
        quick = table and table.rows * len(table.used) <= _MOST_CELLS
        if not (table and (self.measuring or (crowded and quick))):
            task.reset()
            return pictures
        task.keep_to((table, self._results.view))
        inputs = table, study.query or (), [each.graph for each in pictures]
        task.want(inputs, jobs.edge_strengths, *inputs)
        if self.measuring and task.current:
            return list(map(Picture.measuring, pictures, task.current, strict=True))
        if task.value:
            return list(map(Picture.shading, pictures, task.value, strict=True))
        return pictures
