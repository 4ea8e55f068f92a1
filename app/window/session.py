"""The open study: the one way to change it, and its undo, its file and its working copy."""

import shutil
import uuid
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QLockFile, QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from app.study import Study, file
from app.study.recovery import WorkingCopy
from core.errors import InputError


class Session(QObject):
    changed = Signal()
    replaced = Signal()
    """Another study was opened."""
    trouble = Signal(str)

    def __init__(self, folder: Path, parent: QObject) -> None:
        """Working copies are kept under `folder`, each with a lock that a crash lets go of."""
        super().__init__(parent)
        self.study: Study = Study()
        self.is_open = False
        self.path: Path | None = None
        self.history = QUndoStack(self)
        self._saved_training: dict[str, float] = {}
        self._opened = self._edits = 0
        self._folder, name = folder, uuid.uuid4().hex
        folder.mkdir(parents=True, exist_ok=True)
        self._lock = _lock(folder / name)
        self._lock.tryLock(0)
        self._copy = WorkingCopy(folder / name)
        self.tables = (folder / name).with_suffix(".tables")
        """Where large tables are mapped from."""
        for left in filter(Path.is_dir, folder.iterdir()):
            # What a crash left, other than work to recover.
            if not (left / file.MANIFEST).exists() and _lock(left.with_suffix("")).tryLock(0):
                shutil.rmtree(left, ignore_errors=True)

    @property
    def unsaved(self) -> bool:
        # Training never quite ends, so only a good deal more of it is worth a prompt.
        sampler, saved = self.study.draws, self._saved_training.get(self.study.trained_on, 0)
        return not self.history.isClean() or bool(sampler and sampler.seconds > 20 + 3 * saved)

    def open(self, study: Study, path: Path | None = None, *, unsaved: bool = False) -> None:
        self.history.clear()
        self._copy.discard()
        self._opened += 1
        self.study, self.path, self.is_open = study, path, True
        self._count_as_saved()
        if unsaved:
            self.history.resetClean()
        self.replaced.emit()
        self._become(study)

    def edit(self, text: str, study: Study) -> None:
        """A change that the user made, and can undo."""
        if study is not self.study:
            self.history.push(_Edit(self, text, study))

    def absorb(self, **results: Any) -> None:
        """Results that were computed from the study. They are no step of its history."""
        self._become(replace(self.study, **results))

    def mark(self) -> tuple[int, int]:
        """Which study is open, and how many times it has been edited."""
        return self._opened, self._edits

    def saved(self, path: Path, mark: tuple[int, int]) -> None:
        """The study, as it was at `mark`, is now in a file."""
        if mark[0] == self._opened:
            self.path = path
            if mark == self.mark():
                self._count_as_saved()
                self.history.setClean()
                self._copy.discard()
            else:
                self.history.resetClean()
            self.changed.emit()

    def is_backed_up(self) -> bool:
        return self._copy.is_complete()

    def orphans(self) -> list[Path]:
        """The working copies that a crash left behind, newest first."""
        found = sorted(
            self._folder.glob(f"*/{file.MANIFEST}"), key=lambda path: -path.stat().st_mtime
        )
        return [path.parent for path in found if _lock(path.parent).tryLock(0)]

    def close(self) -> None:
        self.history.clear()
        self._copy.close()
        shutil.rmtree(self.tables, ignore_errors=True)
        self._lock.unlock()

    def restore(self, study: Study) -> None:
        """Go to another step of the history, keeping whatever has been computed that fits it."""
        now = self.study
        self._edits += 1
        if now.start and now.start.inputs == study.graph_inputs and not study.graph_is_current:
            study = replace(study, start=now.start)
        if now.trained_on == study.sampler_inputs:
            study = replace(study, draws=now.draws, trained_on=now.trained_on)
        self._become(study, edited=True)

    def _count_as_saved(self) -> None:
        sampler = self.study.draws
        self._saved_training = {self.study.trained_on: sampler.seconds} if sampler else {}

    def _become(self, study: Study, *, edited: bool = False) -> None:
        self.study = study
        if edited or self.unsaved:
            try:
                self._copy.keep(study)
            except (InputError, OSError) as error:
                self.trouble.emit(f"Autosave failed, so save the study yourself. {error}")
        self.changed.emit()


class _Edit(QUndoCommand):
    def __init__(self, session: Session, text: str, study: Study) -> None:
        super().__init__(text)
        self._session, self._other = session, study

    def redo(self) -> None:
        study, self._other = self._other, self._session.study
        self._session.restore(study)

    def undo(self) -> None:
        self.redo()


def _lock(folder: Path) -> QLockFile:
    lock = QLockFile(f"{folder}.lock")
    lock.setStaleLockTime(0)  # It is stale only once its process is gone, however old it is.
    return lock
