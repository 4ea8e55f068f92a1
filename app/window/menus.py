"""Every command of the window, in one table."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from importlib import resources
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QMessageBox

from app.study.examples import catalogue
from app.window import dialogs
from app.window.files import Files
from app.window.results import View
from app.window.widgets import literal

if TYPE_CHECKING:
    from app.window.main_window import MainWindow

Key = QKeySequence.StandardKey


class Command(NamedTuple):
    text: str
    action: Callable[[], object]
    shortcut: str | Key = ""
    needs_study: bool = True


def build_menus(window: "MainWindow") -> list[QAction]:
    """Returns the actions that need an open study."""
    files, results, board, history = (
        window.files,
        window.results,
        window.board,
        window.session.history,
    )
    exports = window.exports
    recent = QMenu("Open &recent", window)
    recent.aboutToShow.connect(partial(_list_recent, recent, files))
    table: dict[str, list[Command | QMenu | None]] = {
        "&File": [
            Command("&Open…", files.browse, Key.Open, False),
            recent,
            Command("&New drawn graph", files.draw, Key.New, False),
            *(
                Command(f"Example: {e['title']}", partial(files.open_example, k), "", False)
                for k, e in catalogue().items()
            ),
            None,
            Command("Attach a &table…", files.attach),
            Command("Import a &graph…", partial(files.import_graph, False)),
            Command("Import a DAG as its &CPDAG…", partial(files.import_graph, True)),
            Command("Import &knowledge…", files.import_knowledge),
            Command("Import a code&book…", files.import_codebook),
            None,
            Command("&Save", files.save, Key.Save),
            Command("Save &as…", partial(files.save, True), Key.SaveAs),
            None,
            Command("&Quit", window.close, Key.Quit, False),
        ],
        "&Edit": [
            Command("&Undo", history.undo, Key.Undo),
            Command("&Redo", history.redo, Key.Redo),
            None,
            Command("Add a &variable…", board.name_variable),
            Command("Required and forbidden &arrows…", partial(_edit_knowledge, window)),
            Command("&Learn the graph from the table", partial(_relearn, window)),
            Command("&Settings…", partial(_edit_settings, window), Key.Preferences),
        ],
        "&View": [
            *(
                Command(f"&{view.capitalize()}", partial(results.show, view), f"Ctrl+{k}")
                for k, view in enumerate(View, 1)
            ),
            None,
            Command("&Find a variable", board.finder.setFocus, Key.Find),
            Command("Zoom &in", partial(board.zoom, 1.25), Key.ZoomIn),
            Command("Zoom &out", partial(board.zoom, 0.8), Key.ZoomOut),
            Command("Fi&t", board.fit, "Ctrl+0"),
            Command("Tidy the &layout", results.tidy, "Ctrl+L"),
            None,
            Command("Show or hide the data&set", window.toggle_dataset, "Ctrl+D"),
            Command("Light or dar&k", window.toggle_theme, "Ctrl+T", False),
        ],
        "E&xport": [
            Command("&Report…", exports.report, "Ctrl+R"),
            None,
            Command("&Graph…", exports.graph, "Ctrl+E"),
            Command("Graph as one &DAG, for DoWhy…", partial(exports.graph, True)),
            Command("Graph as a &matrix…", exports.matrix),
            None,
            Command("The &plot on show…", lambda: exports.plot(window.visible_plot())),
            Command("Effect &curve…", exports.curve),
            Command("Pair pro&babilities…", exports.probabilities),
            Command("&Sampled graphs…", exports.samples),
            Command("&Errors against a known truth…", exports.trial),
        ],
        "&Help": [
            Command("&How it works", partial(_guide, window), Key.HelpContents, False),
            Command("&About Whichway", partial(_about, window), "", False),
        ],
    }
    dependent = []
    for title, commands in table.items():
        menu = window.menuBar().addMenu(title)
        for command in commands:
            if command is None:
                menu.addSeparator()
                continue
            if isinstance(command, QMenu):
                menu.addMenu(command)
                continue
            action = menu.addAction(command.text)
            action.triggered.connect(partial(_run, command))
            keys = command.shortcut
            action.setShortcuts(
                QKeySequence.keyBindings(keys) if isinstance(keys, Key) else [QKeySequence(keys)]
            )
            dependent += [action] * command.needs_study
    return dependent


def _list_recent(menu: QMenu, files: Files) -> None:
    menu.clear()
    for path in files.recent:
        menu.addAction(literal(f"{path.name}   ({path.parent})"), partial(files.open, path))
    if menu.isEmpty():
        menu.addAction("Nothing yet").setEnabled(False)


def _run(command: Command, checked: bool = False) -> None:
    command.action()


def _edit_knowledge(window: "MainWindow") -> None:
    if (knowledge := dialogs.edit_knowledge(window, window.session.study)) is not None:
        window.session.edit("Change the knowledge", window.session.study.knowing(knowledge))


def _relearn(window: "MainWindow") -> None:
    window.session.study.require_table()
    window.results.learning.reset()
    window.session.edit("Learn the graph", replace(window.session.study, start=None))


def _edit_settings(window: "MainWindow") -> None:
    if chosen := dialogs.edit_settings(
        window, window.session.study.settings, window.results.device
    ):
        settings, window.results.device = chosen
        window.session.edit("Change the settings", replace(window.session.study, settings=settings))


def _guide(window: "MainWindow") -> None:
    dialogs.page(
        window, "How it works", resources.files("resources").joinpath("guide.md").read_text("utf-8")
    )


def _about(window: "MainWindow") -> None:
    from importlib.metadata import version

    about = "Settles causal questions with an expert, offline."
    QMessageBox.about(window, "About Whichway", f"Whichway {version('whichway')}\n\n{about}")
