"""The open study: the one way to change it, and its undo, its file and its working copy."""

import shutil
import uuid
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from app.session.events import Event
from app.study import Study, file
from app.study.recovery import WorkingCopy
from core.errors import InputError


class Step(NamedTuple):
    """An edit that can be undone or redone, and the study that this leads to."""

    text: str
    study: Study
    version: int


class Session:
    def __init__(self, folder: Path) -> None:
        """Working copies are kept under `folder`, each with a lock that a crash lets go of."""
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
        self._folder, name = folder, uuid.uuid4().hex
        folder.mkdir(parents=True, exist_ok=True)
        self._lock = FileLock(folder / f"{name}.lock")
        self._lock.acquire()
        self._copy = WorkingCopy(folder / name)
        self.tables = (folder / name).with_suffix(".tables")
        """Where large tables are mapped from."""
        for left in filter(Path.is_dir, list(folder.iterdir())):
            # What a crash left, other than work to recover.
            if not (left / file.MANIFEST).exists() and _is_abandoned(left):
                shutil.rmtree(left, ignore_errors=True)

    @property
    def unsaved(self) -> bool:
        # Training never quite ends, so only a good deal more of it is worth a prompt.
        draws, saved = self.study.draws, self._saved_training.get(self.study.derived.trained_on, 0)
        return self._version != self._saved_version or bool(
            draws and draws.seconds > 20 + 3 * saved
        )

    def open(self, study: Study, path: Path | None = None, *, unsaved: bool = False) -> None:
        self._copy.discard()
        self._opened += 1
        self.study, self.path, self.is_open = study, path, True
        self.past, self.future = [], []
        self._count_as_saved()
        self._saved_version = None if unsaved else self._version
        self.replaced.emit()
        self._become(study)

    def edit(self, text: str, study: Study) -> None:
        """A change that the user made, and can undo."""
        if study is not self.study:
            self._versions += 1
            self.future = [Step(text, study, self._versions)]
            self.redo()

    def undo(self) -> None:
        self._step(self.past, self.future)

    def redo(self) -> None:
        self._step(self.future, self.past)

    def absorb(self, study: Study) -> None:
        """The study with a result that was computed from it. That is no step of its history."""
        self._become(study)

    def mark(self) -> tuple[int, int]:
        """Which study is open, and at which step of its history."""
        return self._opened, self._version

    def saved(self, path: Path, mark: tuple[int, int]) -> None:
        """The study, as it was at `mark`, is now in a file."""
        if mark[0] == self._opened:
            self.path, self._saved_version = path, mark[1]
            if mark == self.mark():
                self._count_as_saved()
                self._copy.discard()
            self.changed.emit()

    def is_backed_up(self) -> bool:
        return self._copy.is_complete()

    def orphans(self) -> list[Path]:
        """The working copies that a crash left behind, newest first."""
        found = sorted(
            self._folder.glob(f"*/{file.MANIFEST}"), key=lambda path: -path.stat().st_mtime
        )
        return [path.parent for path in found if _is_abandoned(path.parent)]

    def close(self) -> None:
        self.past, self.future = [], []
        self._copy.close()
        shutil.rmtree(self.tables, ignore_errors=True)
        _let_go(self._lock)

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
        self._become(study, edited=True)

    def _count_as_saved(self) -> None:
        draws = self.study.draws
        self._saved_training = {self.study.derived.trained_on: draws.seconds} if draws else {}

    def _become(self, study: Study, *, edited: bool = False) -> None:
        self.study = study
        if edited or self.unsaved:
            try:
                self._copy.keep(study)
            except (InputError, OSError) as error:
                self.trouble.emit(f"Autosave failed, so save the study yourself. {error}")
        self.changed.emit()


def _is_abandoned(folder: Path) -> bool:
    """Whether the process that made it is gone."""
    lock = FileLock(folder.with_suffix(".lock"))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return False
    _let_go(lock)
    return True


def _let_go(lock: FileLock) -> None:
    lock.release()
    with suppress(OSError):
        Path(lock.lock_file).unlink()
