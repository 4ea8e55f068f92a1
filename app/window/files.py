"""What the File menu does."""

import shutil
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QSettings, Signal
from PySide6.QtWidgets import QWidget

from app.reporting import exports
from app.reporting.plots import Plot
from app.reporting.report import write_report
from app.study import Origin, Start, Study, Workspace, file
from app.study.examples import open_example
from app.study.opening import is_study, open_any, open_table, with_graph, with_new_data
from app.study.recovery import recover
from app.window import dialogs
from app.window.results import Results, View
from app.window.tasks import Task
from core.errors import InputError
from core.formats import Coding, read_graph
from core.formats.knowledge_file import read_knowledge
from core.formats.matching import NearMisses
from core.formats.matrix import WhichCoding
from core.graph import Graph
from core.tables.layout import Reading
from core.tables.numbers import WhichDecimal

_PICTURES = {".png": "PNG", ".svg": "SVG", ".pdf": "PDF"}
_GRAPHS = {
    ".dagitty": "DAGitty",
    ".txt": "Tetrad",
    ".dot": "DOT",
    ".graphml": "GraphML",
    ".json": "JSON",
    ".csv": "Edge list",
}
_CSV = {".csv": "CSV"}


class Files(QObject):
    told = Signal(str)
    failed = Signal(object)

    def __init__(self, window: QWidget, results: Results, settings: QSettings) -> None:
        super().__init__(window)
        self._window, self._results, self._session = window, results, results.session
        self._settings = settings
        self._table_path: Path | None = None
        self.tasks: list[Task[Any]] = []
        """One for each file on its way in or out."""
        self._opening: Task[Any] | None = None

    @property
    def recent(self) -> list[Path]:
        names = self._settings.value("recent", [], list)
        return [
            path for path in map(Path, names if isinstance(names, list) else []) if path.is_file()
        ]

    def browse(self) -> None:
        if path := dialogs.file_to_open(self._window, "Open a table, a graph or a study"):
            self.open(path)

    def open(self, path: Path) -> None:
        if self.may_leave():
            self._read(path, Reading(), None, partial(self._opened, path))

    def open_example(self, key: str) -> None:
        if self.may_leave():
            self._load(self._session.open, self.failed.emit, open_example, key)

    def draw(self) -> None:
        if self.may_leave():
            self._session.open(Study(start=Start(Graph(), Origin.DRAWN)))

    def attach(self) -> None:
        if path := dialogs.file_to_open(self._window, "Attach a table", dialogs.TABLE_FILES):
            self._read(path, Reading(), None, partial(self._attached, path), open_table)

    def reread(self) -> None:
        path = self._table_path or dialogs.file_to_open(
            self._window, f"Where is {self._session.study.source}?", dialogs.TABLE_FILES
        )
        if path and (reading := dialogs.edit_reading(self._window, self._session.study.reading)):
            self._read(path, reading, None, partial(self._attached, path), open_table)

    def import_graph(self, as_cpdag: bool) -> None:
        if not (path := dialogs.file_to_open(self._window, "Import a graph", dialogs.GRAPH_FILES)):
            return
        try:
            document = read_graph(path)
        except WhichCoding:
            if not (coding := dialogs.choose_coding(self._window)):
                return
            document = read_graph(path, coding)
        try:
            study = with_graph(self._session.study, document, as_cpdag=as_cpdag)
        except NearMisses as near:
            if not dialogs.decide(self._window, str(near), ["Match them"]):
                return
            study = with_graph(
                self._session.study, document.renamed(near.guesses), as_cpdag=as_cpdag
            )
        self._session.edit("Import a graph", study)

    def import_knowledge(self) -> None:
        study = self._session.study
        if path := dialogs.file_to_open(self._window, "Import knowledge in Tetrad's format"):
            self._session.edit("Import knowledge", study.knowing(read_knowledge(path, study.names)))

    def save(self, choose: bool = False) -> None:
        if path := self._where_to_save(choose):
            self.save_to(path)

    def save_to(self, path: Path) -> None:
        """In the background. What is edited meanwhile stays unsaved."""
        study, mark = self._session.study, self._session.mark()

        def saved(_: None) -> None:
            self._session.saved(path, mark)
            self._remember(path)

        self._start(saved, self.failed.emit, file.save, study, path)

    def _where_to_save(self, choose: bool) -> Path | None:
        if self._session.path and not choose:
            return self._session.path
        return dialogs.file_to_write(
            self._window, "Save the study", self._stem, {file.SUFFIX: "Whichway study"}
        )

    def may_leave(self) -> bool:
        if not self._session.unsaved:
            return True
        decision = dialogs.decide(
            self._window, f"Save your work on “{self._session.study.title}”?", ["Save", "Discard"]
        )
        if decision == "Save" and (path := self._where_to_save(choose=False)):
            file.save(self._session.study, path)  # Here and now, since the study is about to go.
            self._session.saved(path, self._session.mark())
            self._remember(path)
            return True
        return decision == "Discard"

    def begin(self, path: Path | None) -> None:
        """Reopen any work that a crash interrupted, and then the file that was asked for."""
        for folder in self._session.orphans()[:1]:
            self._session.open(recover(folder), unsaved=True)
            if self._session.is_backed_up():
                shutil.rmtree(folder, ignore_errors=True)
            self.told.emit(
                "Whichway did not close properly. Your work has been recovered, and is "
                "not yet saved."
            )
        if path:
            self.open(path)

    def export_graph(self, dag: bool = False) -> None:
        self._write(
            "Export the graph",
            _GRAPHS | _PICTURES,
            exports.export_graph,
            self._session.study,
            self._workspace,
            dag,
            None,
        )

    def export_matrix(self) -> None:
        if coding := dialogs.choose_coding(self._window):
            self._write(
                "Export the matrix",
                _CSV,
                exports.export_graph,
                self._session.study,
                self._workspace,
                False,
                coding,
            )

    def export_plot(self, plot: Plot | None) -> None:
        self._write(
            "Export the plot",
            _PICTURES,
            exports.export_plot,
            _needed(plot, "Show the plot that you want first."),
        )

    def export_curve(self) -> None:
        analysis = _needed(self._results.analysis.current, "There is no effect curve yet.")
        self._write("Export the curve", _CSV, exports.export_curve, self._session.study, analysis)

    def export_probabilities(self) -> None:
        self._write(
            "Export the probabilities", _CSV, exports.export_probabilities, self._session.study
        )

    def export_samples(self) -> None:
        self._write("Export the sampled graphs", _CSV, exports.export_samples, self._session.study)

    def export_trial(self) -> None:
        trial = _needed(self._results.trial.value, "Run the comparison with a known truth first.")
        self._write("Export the errors", _CSV, exports.export_trial, trial)

    def export_report(self) -> None:
        self._write(
            "Write the report",
            {".html": "Web page", ".pdf": "PDF"},
            write_report,
            self._session.study,
        )

    @property
    def _workspace(self) -> Workspace:
        return (
            Workspace.BAYESIAN if self._results.view == View.BAYESIAN else Workspace.DETERMINISTIC
        )

    @property
    def _stem(self) -> str:
        # Never the table's own name, which an exported CSV or text file would then overwrite.
        return f"{self._session.study.title} study"

    def _read(
        self,
        path: Path,
        reading: Reading,
        coding: Coding | None,
        then: Callable[[Study], None],
        reader: Callable[..., Study] = open_any,
    ) -> None:
        def ask(error: Exception) -> None:
            if isinstance(error, WhichCoding):
                if chosen := dialogs.choose_coding(self._window):
                    self._read(path, reading, chosen, then, reader)
            elif isinstance(error, WhichDecimal):
                if revised := dialogs.edit_reading(self._window, reading, str(error)):
                    self._read(path, revised, coding, then, reader)
            else:
                self.failed.emit(error)

        self._load(then, ask, reader, path, reading, *([coding] if coding else []))

    def _load(
        self, then: Callable[[Study], None], otherwise: Callable[[Exception], None], *job: Any
    ) -> None:
        if self._opening:
            self._opening.cancel()
        self._opening = self._start(then, otherwise, *job)

    def _opened(self, path: Path, study: Study) -> None:
        self._table_path = None if is_study(path) or study.table is None else path
        self._session.open(study, path if is_study(path) else None)
        self._remember(path)

    def _attached(self, path: Path, loaded: Study) -> None:
        self._table_path = path
        self._session.edit("Change the table", with_new_data(self._session.study, loaded))

    def _write(self, title: str, kinds: Mapping[str, str], *job: Any) -> None:
        if path := dialogs.file_to_write(self._window, title, self._stem, kinds):
            self._start(
                lambda notes: self.told.emit(" ".join([f"Wrote {path.name}.", *notes])),
                self.failed.emit,
                *job,
                path,
            )

    def _start(
        self, then: Callable[[Any], None], otherwise: Callable[[Exception], None], *job: Any
    ) -> Task[Any]:
        def notify() -> None:
            self._results.notify()
            if not task.busy and task in self.tasks:
                self.tasks.remove(task)
                if task.error:
                    otherwise(task.error)

        task = Task[Any](self._results.filing, notify, then)
        task.run(*job)
        self.tasks.append(task)
        return task

    def _remember(self, path: Path) -> None:
        paths = dict.fromkeys([path.resolve(), *self.recent])
        self._settings.setValue("recent", list(map(str, paths))[:8])


def _needed(value: Any, otherwise: str) -> Any:
    if value is None:
        raise InputError(otherwise)
    return value
