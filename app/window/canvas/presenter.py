"""What the canvas shows, and where, given the study and its results."""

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
from core.interview.questions import CausesQuestion, DesignQuestion, FormulaQuestion, Question

_MOST_CELLS = 2_000_000
"""On a larger table, strengths take too long to find unasked."""


class Presenter:
    def __init__(self, conversation: Conversation) -> None:
        self._conversation, self._results = conversation, conversation.results
        self.focus = Focus(self._results)
        self.measuring = False
        """Whether each link shows its sign and strength."""

    def drawing(self, asked: Question | None) -> tuple[Picture, dict[str, Point]]:
        """The picture, and the variables' places. `asked` is the question on the card."""
        whole, study = self._workspace(), self._results.study
        both = self._results.comparison.value
        shown = self._measured(whole.comparing(both) if both else whole, whole.graph)
        places = study.layout.positions
        if self.focus.on:
            self.focus.follow(whole.graph, asked.names if asked else ())
            places = self.focus.layout.positions
            shown = shown.among(places, self.focus.omitted)
        if scenario := self._results.scenario:
            notes = {
                name: Note(text, "accent" if name in scenario.settings else "outcome")
                for name, text in node_notes(scenario, study).items()
            }
            shown, asked = shown.following(notes), None
        shown = self._with_question(shown, asked).previewing(self._conversation.preview)
        return replace(shown, lanes=lanes_of(study)), places

    def neighbours(self, name: str) -> tuple[str, ...]:
        """A variable, and all that are linked to it."""
        graph = self._workspace().graph
        return name, *graph.names(graph.adjacent[graph.index[name]])

    def _workspace(self) -> Picture:
        """Until a method has a graph, its picture has the variables alone."""
        results, study = self._results, self._results.study
        if results.view == View.BAYESIAN:
            if posterior := results.posterior.value:
                return picture.bayesian(study, posterior, self._conversation.browsing)
        elif interview := results.interview.value:
            effect = results.finding.effect if results.finding else None
            return picture.deterministic(study, interview, effect.estimand if effect else None)
        elif study.start and results.interview.error:
            return picture.in_conflict(study)
        return picture.plain(study, Graph(study.variables))

    def _with_question(self, shown: Picture, asked: Question | None) -> Picture:
        results, conversation = self._results, self._conversation
        if isinstance(asked, FormulaQuestion | DesignQuestion | None) or conversation.browsing:
            return shown
        if isinstance(asked, CausesQuestion):
            return shown.listing(asked)
        if len(asked.names) != 2 or not set(asked.names) <= shown.nodes.keys():
            return shown.lighting(asked.names)
        neutral = results.view != View.DETERMINISTIC and not conversation.revealed
        return shown.asking(pair(*asked.names), neutral=neutral)

    def _measured(self, shown: Picture, graph: Graph) -> Picture:
        """With the strengths as figures on request, and as shades wherever links are many."""
        task, study = self._results.strengths, self._results.study
        table = study.table
        quick = table and table.rows * len(table.used) <= _MOST_CELLS
        if not (table and (self.measuring or (shown.crowded and quick))):
            task.reset()
            return shown
        task.keep_to((table, self._results.view))
        inputs = table, study.query or (), graph
        task.want(inputs, jobs.edge_strengths, *inputs)
        if self.measuring and task.current:
            return shown.measuring(task.current)
        return shown.shading(task.value) if task.value else shown
