"""Every action of the menu bar and the context menus, in one table."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from importlib import resources
from typing import NamedTuple
lazy from importlib.metadata import version

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QMessageBox

from app.reporting.plots import Plot
from app.session.conversation import Conversation
from app.session.exploration import Topic
from app.session.prompt import KEYS, Reply, replies
from app.session.results import View
from app.session.roles import edits_of_role
from app.study import Study
from app.study.drawing import is_drawn, without_variable
from app.study.examples import catalogue
from app.window import dialogs
from app.window.bars import QueryBar
from app.window.canvas.board import Board
from app.window.exports import Exports
from app.window.files import Files
from app.window.panels.variables import VariableList
from app.window.questionnaires import Questionnaires
from app.window.widgets import literal, shorten
from core.graph import Edge
from core.interview.questions import (
    LinkQuestion,
    Question,
)
from core.knowledge.answers import Answer, Claim

Key = QKeySequence.StandardKey
_NAME_WIDTH = 260


class Action(NamedTuple):
    text: str
    run: Callable[[], object]
    shortcut: str | Key = ""
    needs_study: bool = True
    enabled: bool = True


class Submenu(NamedTuple):
    text: str
    entries: list[Entry] | Callable[[], list[Entry]]
    """A function lists them anew each time that the menu opens."""


type Entry = Action | Submenu | None
"""None is a separator."""


@dataclass(frozen=True)
class Actions:
    window: QMainWindow
    conversation: Conversation
    files: Files
    exports: Exports
    questionnaires: Questionnaires
    board: Board
    query: QueryBar
    variables: VariableList
    visible_plot: Callable[[], Plot | None]
    toggle_dataset: Callable[[], None]
    toggle_theme: Callable[[], None]
    explore: Callable[[Topic, str], None]

    def menu_bar(self) -> dict[str, list[Entry]]:
        files, exports, board, results = (
            self.files,
            self.exports,
            self.board,
            self.conversation.results,
        )
        return {
            "&File": [
                Action("&Open…", files.browse, Key.Open, False),
                Submenu("Open &recent", self._recent),
                Action("&New drawn graph", files.draw, Key.New, False),
                Action("New from a &list of variables…", files.start_from_list, "", False),
                Submenu(
                    "&Examples",
                    [
                        Action(e["title"], partial(files.open_example, key), "", False)
                        for key, e in catalogue().items()
                    ],
                ),
                None,
                Action("Attach a &table…", files.attach),
                Submenu(
                    "I&mport",
                    [
                        Action("A code&book…", files.import_codebook),
                        Action("A &graph…", partial(files.import_graph, False)),
                        Action(
                            "A graph as data would show it (&CPDAG)…",
                            partial(files.import_graph, True),
                        ),
                        Action("&Knowledge…", files.import_knowledge),
                    ],
                ),
                None,
                Action("&Write questions for an absent expert…", self.questionnaires.send),
                Action("&Import an expert's answers…", self.questionnaires.receive),
                None,
                Action("&Save", files.save, Key.Save),
                Action("Save &as…", partial(files.save, True), Key.SaveAs),
                None,
                Action("&Quit", self.window.close, Key.Quit, False),
            ],
            "&Edit": [
                Action("&Undo", results.session.undo, Key.Undo),
                Action("&Redo", results.session.redo, Key.Redo),
                None,
                Action("Choose the &cause", self.query.ends[0].showPopup, "Ctrl+J"),
                Action("Choose the &outcome", self.query.ends[1].showPopup, "Ctrl+Shift+J"),
                Action("&Map the whole system", self.conversation.map_system),
                Action("&Timeline…", self.conversation.start_sorting, "Ctrl+B"),
                Action("Add a &variable…", board.name_variable),
                Action("Required and forbidden &arrows…", self._edit_knowledge),
                Action("&Learn the graph from the table", results.learn_afresh),
                Action("&Settings…", self._edit_settings, Key.Preferences),
            ],
            "&View": [
                *(
                    Action(f"&{view.capitalize()}", partial(results.show, view), f"Ctrl+{number}")
                    for number, view in enumerate(View, 1)
                ),
                None,
                Action("The study's a&nalyses", self.query.show_analyses, "Ctrl+K"),
                Action("&Find a variable", board.start_finding, Key.Find),
                Action("Zoom &in", partial(board.zoom, 1.25), Key.ZoomIn),
                Action("Zoom &out", partial(board.zoom, 0.8), Key.ZoomOut),
                Action("Fi&t", board.fit, "Ctrl+0"),
                Action("Tidy the &layout", board.tidy, "Ctrl+L"),
                Action("&Whole graph, or what bears on the effect", board.toggle_focus, "Ctrl+G"),
                Action("Show or hide the st&rengths", board.toggle_strengths, "Ctrl+I"),
                None,
                Action("&Show or hide the table", self.toggle_dataset, "Ctrl+D"),
                Action("Light or dar&k", self.toggle_theme, "Ctrl+T", False),
            ],
            "E&xport": [
                Action("&Report…", exports.report, "Ctrl+R"),
                Action("&Graph…", lambda: exports.graph(whole=not board.focus.on), "Ctrl+E"),
                Action("The &plot on show…", lambda: exports.plot(self.visible_plot())),
                Submenu(
                    "&More",
                    [
                        Action(
                            "Graph with every link &directed, for DoWhy…",
                            partial(exports.graph, True),
                        ),
                        Action("Graph as a &matrix…", exports.matrix),
                        Action("&Fitted model, as BIF…", exports.model),
                        None,
                        Action("Effect &curve…", exports.curve),
                        Action("Table of &links…", exports.edges),
                        Action("Pair pro&babilities…", exports.probabilities),
                        Action("&Sampled graphs…", exports.samples),
                        Action("&Errors against a known truth…", exports.errors),
                    ],
                ),
            ],
            "&Help": [
                Action("&How it works", self._guide, Key.HelpContents, False),
                Action("&About Whichway", self._about, "", False),
            ],
        }

    def on_canvas(self, target: str | Edge | None) -> list[Entry]:
        """The context menu of a variable, an edge or the background."""
        results = self.conversation.results
        if isinstance(target, Edge):
            return self.replies(LinkQuestion((target.a, target.b)))
        if target is None:
            return [
                Action("Add a variable…", self.board.name_variable),
                Action("Tidy the layout", self.board.tidy),
            ]
        entries: list[Entry] = [
            Action("Make this the cause", partial(self.query.choose, 0, target)),
            Action("Make this the outcome", partial(self.query.choose, 1, target)),
            *self._on_exploring(target),
            None,
            *self._on_timing(target),
            Submenu("Ask about its link with", partial(self._links_of, target)),
            Action("Show its neighbours", partial(self.board.show_neighbours, target)),
            None,
            *self._on_role(target),
            None,
        ]
        if is_drawn(results.study, target):
            entries.append(Action("Rename…", partial(self.board.name_variable, target)))
            entries.append(Action("Remove, with its links", partial(self._remove, target)))
        elif not results.study.given:
            entries.append(Action("Leave out", partial(self.variables.use, [target], False)))
        return entries

    def on_variables(self) -> list[Entry]:
        """The context menu of the dataset panel's list."""
        variables, names = self.variables, self.variables.selected
        entries: dict[str, Callable[[], object]] = {
            "Use the selected": partial(variables.use, names, True),
            "Leave out the selected": partial(variables.use, names, False),
            "Use only the selected, the cause and the outcome": variables.keep_only,
        }
        return [
            *(Action(text, run, enabled=bool(names)) for text, run in entries.items()),
            None,
            Action("Select all", variables.selectAll),
        ]

    def replies(self, question: Question, rare_only: bool = False) -> list[Entry]:
        conversation = self.conversation
        return [
            Action(
                literal(r.sentence), partial(conversation.reply, r), enabled=conversation.admits(r)
            )
            for r in replies(question, self._short)[KEYS if rare_only else 0 :]
            if r
        ]

    def install(self) -> list[QAction]:
        """Fill the menu bar. Returns the actions that need an open study."""
        bar = self.window.menuBar()
        menus = self.menu_bar().items()
        return [each for title, entries in menus for each in _fill(bar.addMenu(title), entries)]

    def pop_up(self, entries: Iterable[Entry], place: QPoint) -> None:
        menu = QMenu(self.window)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        _fill(menu, entries)
        menu.popup(place)

    def _on_timing(self, name: str) -> list[Entry]:
        conversation, study = self.conversation, self.conversation.results.study
        x = study.query.x if study.query and study.query.x != name else None
        answers = {"This was randomised": [Answer(name, Claim.RANDOMISED)]}
        answers["Nothing here causes this"] = [Answer(name, Claim.INPUT)]
        if x:
            answers[f"This came before {self._short(x)}"] = [Answer(name, Claim.BEFORE, x)]
            answers[f"This came after {self._short(x)}"] = [Answer(x, Claim.BEFORE, name)]
        return [
            Action(literal(text), partial(conversation.reply, Reply(tuple(said), text)))
            for text, said in answers.items()
            if said
        ]

    def _links_of(self, name: str) -> list[Entry]:
        """The keyboard's alternative to drawing an arrow."""
        ask = partial(self.conversation.ask_about, name)
        others = sorted(self.board.view.graph.nodes.keys() - {name}, key=self._short)
        return [Action(literal(self._short(other)), partial(ask, other)) for other in others]

    def _on_exploring(self, name: str) -> list[Entry]:
        results = self.conversation.results
        columns = results.study.table.used if results.study.table else ()
        if results.view == View.COMPARE or not any(c.name == name and c.varies for c in columns):
            return []
        ranked = results.view == View.DETERMINISTIC
        return [
            Action("What if this were set?", partial(self.explore, Topic.WHAT_IF, name)),
            Action("What drives this?", partial(self.explore, Topic.DRIVERS, name), enabled=ranked),
        ]

    def _on_role(self, name: str) -> list[Entry]:
        session = self.conversation.results.session

        def apply(text: str, edit: Callable[[Study], Study]) -> None:
            session.edit(text, edit(session.study))

        edits = edits_of_role(session.study, name)
        return [Action(text, partial(apply, text, edit)) for text, edit in edits.items()]

    def _short(self, name: str) -> str:
        return shorten(self.window, self.conversation.results.study.label(name), _NAME_WIDTH)

    def _recent(self) -> list[Entry]:
        return [
            Action(literal(f"{path.name}   ({path.parent})"), partial(self.files.open, path))
            for path in self.files.recent
        ] or [Action("Nothing yet", lambda: None, enabled=False)]

    def _remove(self, name: str) -> None:
        session = self.conversation.results.session
        session.edit(f"Remove {name}", without_variable(session.study, name))

    def _edit_knowledge(self) -> None:
        session = self.conversation.results.session
        if (knowledge := dialogs.edit_knowledge(self.window, session.study)) is not None:
            session.edit("Change the knowledge", session.study.knowing(knowledge))

    def _edit_settings(self) -> None:
        results = self.conversation.results
        if chosen := dialogs.edit_settings(self.window, results.study.settings, results.device):
            settings, results.device = chosen
            results.session.edit("Change the settings", replace(results.study, settings=settings))

    def _guide(self) -> None:
        guide = resources.files("resources").joinpath("guide.md").read_text("utf-8")
        dialogs.page(self.window, "How it works", guide)

    def _about(self) -> None:
        about = "Settles causal questions with an expert, offline."
        QMessageBox.about(
            self.window, "About Whichway", f"Whichway {version('whichway')}\n\n{about}"
        )


def _fill(menu: QMenu, entries: Iterable[Entry]) -> list[QAction]:
    """Returns the actions that need an open study."""
    menu.clear()
    dependent = []
    for entry in entries:
        if entry is None:
            menu.addSeparator()
        elif isinstance(entry, Submenu):
            submenu = menu.addMenu(entry.text)
            if callable(entry.entries):
                submenu.aboutToShow.connect(partial(_refill, submenu, entry.entries))
            else:
                dependent += _fill(submenu, entry.entries)
        else:
            action, keys = menu.addAction(entry.text), entry.shortcut
            action.triggered.connect(partial(_run, entry))
            action.setEnabled(entry.enabled)
            action.setShortcuts(
                QKeySequence.keyBindings(keys) if isinstance(keys, Key) else [QKeySequence(keys)]
            )
            if entry.needs_study:
                dependent.append(action)
    return dependent


def _refill(menu: QMenu, entries: Callable[[], list[Entry]]) -> None:
    _fill(menu, entries())


def _run(action: Action, checked: bool = False) -> None:
    action.run()
