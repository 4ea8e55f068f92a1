"""What the File menu does."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QSettings, Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from app.session import jobs
from app.session.mapped import remove_unused
from app.session.results import Results
from app.session.tasks import Task
from app.study import Layout, Origin, Start, Study, file
from app.study.examples import open_example
from app.study.mending import with_next_table
from app.study.opening import (
    is_study,
    names_in_use,
    open_any,
    open_table,
    with_graph,
    with_new_data,
)
from app.study.sharing import answers_lost, save_merged
from app.window import dialogs
from core.errors import InputError, counted, listed
from core.files import WhichEncoding
from core.formats import Coding, read_graph
from core.formats.knowledge_file import read_knowledge
from core.formats.matching import NearMisses
from core.formats.matrix import WhichCoding
from core.graph import Graph
from core.knowledge.log import Log
from core.tables.codebook import read_codebook
from core.tables.layout import Dialect
from core.tables.numbers import WhichDecimal


class Files(QObject):
    told = Signal(str)
    done = Signal(str)
    """A brief confirmation, for the status bar."""
    failed = Signal(object)
    table_opened = Signal()
    list_opened = Signal()

    def __init__(self, window: QWidget, results: Results, settings: QSettings) -> None:
        super().__init__(window)
        self._window, self._results, self._session = window, results, results.session
        self._settings = settings
        self._table_paths: dict[str, Path] = {}
        self.tasks: list[Task[Any]] = []
        """One for each file that is being read or written."""
        self._opening: Task[Any] | None = None

    @property
    def recent(self) -> list[Path]:
        names = self._settings.value("recent", [], list)
        return [
            path for path in map(Path, names if isinstance(names, list) else []) if path.is_file()
        ]

    def browse(self) -> None:
        if path := self.to_open("Open a table, a graph or a study"):
            self.open(path)

    def open(self, path: Path) -> None:
        if self.may_leave():
            self._read(path, Dialect(), None, partial(self._opened, self._session.mark(), path))

    def open_example(self, key: str) -> None:
        if self.may_leave():
            opened = partial(self._opened, self._session.mark(), None)
            self._load(opened, self.failed.emit, open_example, key)

    def draw(self) -> None:
        if self.may_leave():
            self._session.open(Study(given=Start(Graph(), Origin.DRAWN)))

    def start_from_list(self) -> None:
        if self.may_leave() and (study := dialogs.list_variables(self._window, Study())):
            self._session.open(study, unsaved=True)
            self.list_opened.emit()

    def attach(self) -> None:
        if path := self.to_open("Attach a table", dialogs.TABLE_FILES):
            attached = partial(self._attached, with_next_table, path)
            reader = partial(open_table, once_real=self._session.study.dialect.not_missing)
            self._read(path, Dialect(), None, attached, reader)

    def reread(self) -> None:
        path = self._table_paths.get(self._session.study.source) or self.to_open(
            f"Where is {self._session.study.source}?", dialogs.TABLE_FILES
        )
        if path and (dialect := dialogs.edit_dialect(self._window, self._session.study.dialect)):
            attached = partial(self._attached, with_new_data, path)
            self._read(path, dialect, None, attached, open_table)

    def import_graph(self, as_cpdag: bool) -> None:
        if not (path := dialogs.file_to_open(self._window, "Import a graph", dialogs.GRAPH_FILES)):
            return
        try:
            document = read_graph(path, columns=self._session.study.names)
        except WhichCoding:
            if not (coding := dialogs.choose_coding(self._window)):
                return
            document = read_graph(path, coding)
        self._match(
            "Import a graph", partial(with_graph, self._session.study, document, as_cpdag=as_cpdag)
        )

    def import_knowledge(self) -> None:
        study = self._session.study
        if path := dialogs.file_to_open(self._window, "Import knowledge in Tetrad's format"):
            self._session.edit("Import knowledge", study.knowing(read_knowledge(path, study.names)))

    def import_codebook(self) -> None:
        study = self._session.study
        names = study.require_table().names
        if path := dialogs.file_to_open(self._window, "Import labels and descriptions"):
            entries = read_codebook(path, names)
            for name, fields in entries.items():
                study = study.with_column(name, **fields)
            if any("label" in fields for fields in entries.values()) and study.layout.automatic:
                study = replace(study, layout=Layout())
            self._session.edit("Import a codebook", study)
            self.done.emit(f"Described {len(entries)} of {len(names)} variables.")

    def save(self, choose: bool = False) -> None:
        self._finish_typing()
        if path := self._where_to_save(choose):
            self.save_to(path)

    def save_to(self, path: Path) -> None:
        """Save in the background. Edits made meanwhile stay unsaved."""
        saved = partial(self._saved, path, self._session.mark(), self._session.study)
        if job := self._saving(path):
            self.start(saved, self.failed.emit, *job)

    def _saving(self, path: Path) -> tuple[Any, ...] | None:
        """The function that saves and its arguments, or None if the user cancels."""
        session = self._session
        if session.path and path.resolve() == session.path.resolve():
            return save_merged, session.study, path, session.seen
        lost = []
        with suppress(InputError):  # There is no such file yet, or it is no study.
            lost = answers_lost(session.study, path)
        if not lost:
            return file.save, session.study, path
        question = f"{path.name} holds {counted(len(lost), 'answer')} that this study lacks."
        ways = {"Keep them too": save_merged, "Discard them": file.save}
        decision = dialogs.decide(self._window, question, list(ways))
        return (ways[decision], session.study, path) if decision else None

    def _saved(self, path: Path, mark: tuple[int, int], study: Study, theirs: Log | None) -> None:
        self._session.saved(path, mark, study, theirs or ())
        self.done.emit(f"Saved {path.name}.")
        if theirs:
            self.told.emit(
                f"{path.name} had been saved from elsewhere meanwhile. Its "
                f"{counted(len(theirs), 'change')} to the answers and yours are all kept."
            )
        self._remember(path)

    def _finish_typing(self) -> None:
        """Commit a half-typed field. A shortcut doesn't move the focus, which would do so."""
        if isinstance(field := self._window.focusWidget(), QLineEdit) and field.isModified():
            field.editingFinished.emit()

    def _where_to_save(self, choose: bool) -> Path | None:
        if self._session.path and not choose:
            return self._session.path
        return self.to_write("Save the study", self.stem, {file.SUFFIX: "Whichway study"})

    def to_open(self, title: str, kinds: str = "") -> Path | None:
        """Ask for a file, and start the worker meanwhile."""
        self._results.pool.prepare_to_read()
        return dialogs.file_to_open(self._window, title, kinds)

    def to_write(self, title: str, stem: str, kinds: Mapping[str, str], *needs: str) -> Path | None:
        """Ask for a file name, while the worker starts and imports the modules that it `needs`."""
        self._results.pool.prepare_to_write(*needs)
        return dialogs.file_to_write(self._window, title, stem, kinds)

    def may_leave(self) -> bool:
        self._finish_typing()
        if not self._session.unsaved:
            return True
        decision = dialogs.decide(
            self._window, f"Save your work on “{self._session.study.title}”?", ["Save", "Discard"]
        )
        path = self._where_to_save(choose=False) if decision == "Save" else None
        if path and (job := self._saving(path)):
            save, *arguments = job  # Not in the background, since the study is closing.
            self._saved(path, self._session.mark(), self._session.study, save(*arguments))
            return True
        return decision == "Discard"

    def recover(self, folder: Path) -> None:
        """Reopen the work that a crash interrupted."""
        opened = partial(self._recovered, self._session.mark(), folder)
        self._load(opened, self.failed.emit, jobs.recovered, folder)

    def _recovered(self, mark: tuple[int, int], folder: Path, study: Study) -> None:
        if mark != self._session.mark() and not self.may_leave():
            return  # It stays where it is, and is offered at the next start.
        self._session.open(study, unsaved=True)
        self._session.supersede(folder)
        outcome = "Your work has been recovered, and is not yet saved."
        if study.fingerprint and study.table is None:
            outcome = (
                "Your answers have been recovered, but not the table, of which no copy could be "
                f"made. Attach {study.source or 'it'} again, and then save."
            )
        self.told.emit(f"Whichway did not close properly. {outcome}")

    @property
    def stem(self) -> str:
        # Never the table's own name, which an exported CSV or text file would then overwrite.
        return f"{self._session.study.title} study"

    def _read(
        self,
        path: Path,
        dialect: Dialect,
        coding: Coding | None,
        then: Callable[[Study], None],
        reader: Callable[..., Study] = open_any,
    ) -> None:
        def ask(error: Exception) -> None:
            if isinstance(error, WhichCoding):
                if chosen := dialogs.choose_coding(self._window):
                    self._read(path, dialect, chosen, then, reader)
            elif isinstance(error, WhichDecimal | WhichEncoding):
                if revised := dialogs.edit_dialect(self._window, dialect, str(error)):
                    self._read(path, revised, coding, then, reader)
            else:
                self.failed.emit(error)

        self._load(then, ask, reader, path, dialect, *([coding] if coding else []))

    def _load(
        self, then: Callable[[Study], None], otherwise: Callable[[Exception], None], *job: Any
    ) -> None:
        if self._opening:
            self._opening.cancel()
        self._opening = self.start(then, otherwise, jobs.load, self._session.tables, *job)

    def _opened(self, mark: tuple[int, int], path: Path | None, study: Study) -> None:
        # A large file takes a while, and the old study may have gained answers meanwhile.
        if mark == self._session.mark() or self.may_leave():
            self._session.open(study, path if path and is_study(path) else None)
            remove_unused(self._session.tables)
            if path:
                self._remember(path)
                self._table_paths |= {} if is_study(path) else {study.source: path}
            if path and study.table and not is_study(path):
                self.table_opened.emit()

    def _attached(self, combine: Callable[..., Study], path: Path, loaded: Study) -> None:
        before = self._session.study
        self._match("Change the table", partial(combine, before, loaded))
        if (study := self._session.study) is not before:
            self._table_paths[loaded.source] = path
            if before.table:
                self._results.compare_with(before)
            if gone := [name for name in names_in_use(before) if name not in study.names]:
                self.told.emit(
                    f"The new table lacks {listed(gone)}, so what you said of them no longer "
                    "applies. Undo brings the old table back."
                )

    def _match(self, text: str, combine: Callable[[bool | None], Study]) -> None:
        """Bring a graph and a table together, asking about names that nearly match."""
        try:
            self._session.edit(text, combine(None))
        except NearMisses as near:
            if decision := dialogs.decide(
                self._window, str(near), ["Match them", "Keep as unmeasured"]
            ):
                self._session.edit(text, combine(decision == "Match them"))

    def start(
        self, then: Callable[[Any], None], otherwise: Callable[[Exception], None], *job: Any
    ) -> Task[Any]:
        def notify() -> None:
            self._results.notify()
            if not task.busy and task in self.tasks:
                self.tasks.remove(task)
                if task.error:
                    otherwise(task.error)

        task = Task[Any](self._results.pool.filing, notify, then)
        task.run(*job)
        self.tasks.append(task)
        return task

    def _remember(self, path: Path) -> None:
        paths = dict.fromkeys([path.resolve(), *self.recent])
        self._settings.setValue("recent", list(map(str, paths))[:8])
