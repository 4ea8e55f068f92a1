"""The open study, with its undo history, its file and its working copy."""

import shutil
import tempfile
import uuid
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from app.session.events import Event, Post
from app.session.mapped import remove_all
from app.study import Study, file
from app.study.recovery import WorkingCopy
from app.study.sharing import with_entries
from core.effects import EffectOptions
from core.files import private_folder
from core.identification import Query
from core.knowledge.log import Log


class Step(NamedTuple):
    """An edit that can be undone or redone, and the study that this leads to."""

    text: str
    study: Study
    version: int


class Session:
    def __init__(self, folder: Path, post: Post) -> None:
        """Working copies go under `folder`. Each has a lock, which a crash releases."""
        self.changed, self.trouble = Event[[]](), Event[[str]]()
        self.replaced = Event[[]]()
        """Another study was opened."""
        self.study = Study()
        self.is_open = False
        self.path: Path | None = None
        self.past: list[Step] = []
        self.future: list[Step] = []
        self._opened = self._version = self._versions = 0
        self._saved_version: int | None = 0
        self._saved_training: dict[str, float] = {}
        self.seen: frozenset[str] = frozenset()
        """The ids of the entries that have been in the file. Others there came from elsewhere."""
        self._tentative: list[tuple[Query | None, Log, EffectOptions]] = []
        """Each analysis as it was when it was added. Undo returns to these states too."""
        self._spare: tempfile.TemporaryDirectory[str] | None = None
        self._post, name = post, uuid.uuid4().hex
        try:
            self._lock = _locked(folder, name)
        except OSError as error:
            warning = (
                f"Can't write in {folder} ({error.strerror}), so a crash would lose unsaved work."
            )
            post(lambda: self.trouble.emit(warning))
            self._spare = tempfile.TemporaryDirectory(
                prefix="whichway-", ignore_cleanup_errors=True
            )
            folder = Path(self._spare.name)
            self._lock = _locked(folder, name)
        self._folder = folder
        self._copy = WorkingCopy(folder / name, self._copy_failed)
        self.tables = (folder / name).with_suffix(".tables")
        """Where large tables are mapped from."""
        for left in filter(Path.is_dir, list(folder.iterdir())):
            # Remove what a crash left behind, unless it holds work to recover.
            if not (left / file.MANIFEST).exists() and _is_abandoned(left):
                shutil.rmtree(left, ignore_errors=True)

    @property
    def unsaved(self) -> bool:
        # Training can always go on, so only a large increase counts as unsaved work.
        draws, saved = self.study.draws, self._saved_training.get(self.study.derived.trained_on, 0)
        return self._version != self._saved_version or bool(
            draws and draws.seconds > 20 + 3 * saved
        )

    def open(self, study: Study, path: Path | None = None, *, unsaved: bool = False) -> None:
        self._copy.discard()
        self._opened += 1
        self.study, self.path, self.is_open = study, path, True
        self.past, self.future = [], []
        self.seen = frozenset(entry.id for entry in study.log)
        is_new = not (path or unsaved or study.log or study.options.chooses_route)
        self._tentative = [_work_on(study)] if is_new else []
        self._count_as_saved()
        self._saved_version = None if unsaved else self._version
        self.replaced.emit()
        self._set_study(study)

    def edit(self, text: str, study: Study) -> None:
        """A change that the user made, and can undo."""
        if study is not self.study:
            self._versions += 1
            self.future = [Step(text, study, self._versions)]
            self.redo()

    def asking(self, query: Query | None) -> Study:
        """The study with another query. An analysis that was never worked on is not kept."""
        before = self.study
        tentative = _work_on(before) in self._tentative
        study = before.asking_instead(query) if tentative else before.asking(query)
        if query not in [analysis.query for analysis in before.analyses]:
            self._tentative.append(_work_on(study))
        return study

    def keep_analysis(self) -> None:
        """Keep the current analysis on the list, even if it is never worked on."""
        self._tentative = [each for each in self._tentative if each[0] != self.study.query]

    def undo(self) -> None:
        self._step(self.past, self.future)

    def redo(self) -> None:
        self._step(self.future, self.past)

    def absorb(self, study: Study) -> None:
        """Take the study with a newly computed result, without adding an undo step."""
        self._set_study(study)

    def mark(self) -> tuple[int, int]:
        """Which study is open, and at which step of its history."""
        return self._opened, self._version

    def saved(self, path: Path, mark: tuple[int, int], study: Study, theirs: Log = ()) -> None:
        """Record that `study`, as of `mark`, was saved along with others' entries, `theirs`."""
        if mark[0] != self._opened:
            return
        self.path, self._saved_version = path, mark[1]
        self.seen |= {entry.id for entry in (*study.log, *theirs)}
        # Merge into every step, so that undo never removes somebody else's answers.
        for steps in self.past, self.future:
            steps[:] = [step._replace(study=with_entries(step.study, theirs)) for step in steps]
        if mark == self.mark():
            self._count_as_saved()
            self._copy.discard()
        self._set_study(with_entries(self.study, theirs))

    def supersede(self, folder: Path) -> Future[None]:
        """Remove the working copy that the study was recovered from, once it has its own."""
        return self._copy.supersede(folder, self.study)

    def orphans(self) -> list[Path]:
        """The working copies that a crash left behind, newest first."""
        found = sorted(
            self._folder.glob(f"*/{file.MANIFEST}"), key=lambda path: -path.stat().st_mtime
        )
        return [path.parent for path in found if _is_abandoned(path.parent)]

    def close(self) -> None:
        self.past, self.future = [], []
        self._copy.close()
        remove_all(self.tables)
        _release(self._lock)
        if self._spare:
            self._spare.cleanup()

    def _step(self, source: list[Step], destination: list[Step]) -> None:
        """Go to another step of the history, keeping whatever has been computed that fits it."""
        if not source:
            return
        text, study, version = source.pop()
        destination.append(Step(text, self.study, self._version))
        self._version, now = version, self.study.derived
        if now.learned_from == study.graph_inputs and not study.graph_is_current:
            study = study.deriving(learned=now.learned, learned_from=now.learned_from)
        if now.trained_on == study.sampler_inputs:
            study = study.deriving(draws=now.draws, trained_on=now.trained_on)
        self._set_study(study, edited=True)

    def _count_as_saved(self) -> None:
        draws = self.study.draws
        self._saved_training = {self.study.derived.trained_on: draws.seconds} if draws else {}

    def _set_study(self, study: Study, *, edited: bool = False) -> None:
        self.study = study
        if edited or self.unsaved:
            self._copy.keep(study)
        self.changed.emit()

    def _copy_failed(self, error: Exception) -> None:
        warning = f"Autosave failed, so save the study yourself. {error}"
        self._post(lambda: self.trouble.emit(warning))


def _work_on(study: Study) -> tuple[Query | None, Log, EffectOptions]:
    """What changes when the current analysis is worked on."""
    return study.query, study.log, study.options


def _locked(folder: Path, name: str) -> FileLock:
    private_folder(folder)
    lock = FileLock(folder / f"{name}.lock")
    lock.acquire()
    return lock


def _is_abandoned(folder: Path) -> bool:
    """Whether the process that made it is gone."""
    lock = FileLock(folder.with_suffix(".lock"))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return False
    _release(lock)
    return True


def _release(lock: FileLock) -> None:
    lock.release()
    with suppress(OSError):
        Path(lock.lock_file).unlink()
